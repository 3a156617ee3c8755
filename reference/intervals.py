# OLD
from typing import Any

from reference.arithmetic.intervals import Interval
from reference.arithmetic.vectors import Vector

__all__ = ["Interval", "IntervalVector"]
IntervalVector: Any = Vector
IntervalVector.exp = lambda self: Vector([entry.rising("exp") for entry in self.entries])
