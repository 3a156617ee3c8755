"""A product rule's weights, worked out afresh from the table once drift has built up."""

import math
from functools import cached_property
from operator import add
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from reference.fast.factors import Costs, Factors
from reference.fast.scaled import UNIT, Floats, Scaled
from reference.fast.table import Table

_BITS = 192
_EXACT_DAYS = 2**14  # at a time, so that a product of factors stays within MPFR's exponents
_TILE_CELLS = 2**16

# Adding 3 to a number in [−1, 1] leaves it in the mantissa, in steps of 2⁻⁵¹.
_SHIFT, _STEP_BITS = np.array(3.0), 51
_MOST_TERMS = 2**11  # whose sum in such steps fits 64 bits
_FIXED_POINT_ERROR = 2 * UNIT


class Anchor:
    """Keeps the weights' logarithms, both roughly and precisely, as far as each was needed."""

    def __init__(self, factors: Factors, starting_weights: tuple[Any, ...], day: int) -> None:
        self._factors, self._starting_weights = factors, starting_weights
        self._precise_day = self._rough_day = day
        self._since: Any = 0  # the rough logarithms of the factors between those two days

    @cached_property
    def _logs(self) -> list[Any]:
        return [gmpy2.log(gmpy2.mpq(weight)) for weight in self._starting_weights]

    def weights_on(
        self, day: int, table: Table, costs: Costs, most_drift: float
    ) -> tuple[Scaled, float]:
        """The weights, and their drift: at most `most_drift`, or else two roundings."""
        factors = self._factors
        daily = factors.log_error + factors.log_unit_size * _FIXED_POINT_ERROR
        with gmpy2.context(precision=_BITS):
            if not factors.plain_days or (day - self._precise_day) * daily > most_drift:
                for first in range(self._precise_day, day, _EXACT_DAYS):
                    span = slice(first, min(first + _EXACT_DAYS, day))
                    self._logs = list(map(add, self._logs, factors.logarithms(table, costs, span)))
                self._precise_day, self._rough_day, self._since = day, day, 0
            height = max(1, _TILE_CELLS // len(self._logs))
            for first in range(self._rough_day, day, height):
                logs = factors.rough_logarithms(costs(slice(first, min(first + height, day))))
                self._since = self._since + _fixed_point_totals(logs)
            self._rough_day = day
            logs = np.array(self._logs) + self._since * (factors.log_unit / 2**_STEP_BITS)
            return _exponentials(logs), 2 * UNIT + (day - self._precise_day) * daily


def _fixed_point_totals(block: Floats) -> NDArray[Any]:
    """Of each column, as Python's integers."""
    days, columns = block.shape
    steps = np.add(block, _SHIFT, order="C").view(np.int64)
    height = max(1, min(_MOST_TERMS, math.isqrt(days) // 8))
    even = days - days % height
    # Rows laid side by side are added faster. The sums wrap around, but their differences fit.
    wide = steps[:even].reshape(height, -1).sum(axis=0) - _SHIFT.view(np.int64)[None] * height
    rows = np.concatenate([wide.reshape(-1, columns), steps[even:] - _SHIFT.view(np.int64)])
    high, low = (part.sum(axis=0).astype(object) for part in (rows >> 32, rows & 2**32 - 1))
    return np.asarray((high << 32) + low)


def _exponentials(logs: NDArray[Any]) -> Scaled:
    powers = logs / gmpy2.const_log2()
    wholes = [int(power) if gmpy2.is_finite(power) else 0 for power in powers]
    parts = [float(gmpy2.exp2(power - whole)) for power, whole in zip(powers, wholes, strict=True)]
    return Scaled.of(np.array(parts), np.array(wholes))
