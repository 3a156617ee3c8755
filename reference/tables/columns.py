"""Which columns are experts, which is the outcome, and which only name the days."""

import re

_DAY_NAME = re.compile(r"(date|day|datetime|timestamp|index|unnamed: \d+)")


def names_days(name: str) -> bool:
    return bool(_DAY_NAME.fullmatch(name.strip().casefold()))
