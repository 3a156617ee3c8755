# OLD
from typing import Any

from reference.feedback import Day

__all__ = ["Day", "read_day"]


def read_day(settings: Any, values: Any, outcome: Any = None) -> Day:
    day: Day = settings.read(values, outcome)
    return day
