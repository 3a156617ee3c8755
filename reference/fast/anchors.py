"""A product rule's weights, worked out afresh from the days so far once drift has built up."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reference.fast import pairs, precise
from reference.fast.factors import LOG2_E, Factors, Linear
from reference.fast.pairs import Pair
from reference.fast.scaled import UNIT, Floats, Scaled
from reference.fast.table import Source

_EXACT_DAYS = 2**10  # at a time, so that their products stay short
_TILE_CELLS = 2**18

# Adding 3 to a number in [−1, 1] leaves it in the mantissa, in steps of 2⁻⁵¹.
_SHIFT, _STEP = np.array(3.0), 2.0**-51
_FIXED_POINT_ERROR = 2 * UNIT


class _Mark(NamedTuple):
    """The weights' logarithms to base 2, as a day begins."""

    day: int
    logs: Pair
    drift: float
    alive: Any = True  # which weights are not 0


class Anchor:
    """One cheap pass over the days often serves. Otherwise it takes them precisely."""

    def __init__(self, source: Source, factors: Factors, day: int) -> None:
        self._source, self._factors, self._first_day = source, factors, day

    @cached_property
    def _precise(self) -> _Mark:
        return _Mark(self._first_day, precise.starting_logarithms(self._source.settings), 0.0)

    @cached_property
    def _latest(self) -> _Mark:
        return self._precise

    def weights_on(self, day: int, most_drift: float) -> tuple[Scaled, float]:
        """The weights and their drift, which is at most `most_drift` or about one rounding."""
        factors = self._factors
        daily = factors.log_error + factors.log_unit_size * _FIXED_POINT_ERROR
        is_steep = isinstance(factors, Linear) and not factors.plain_days
        if is_steep or self._latest.drift + (day - self._latest.day) * daily > most_drift:
            while self._precise.day < day:
                self._precise = (self._exactly if is_steep else self._precisely)(self._precise, day)
            self._latest = self._precise
        while self._latest.day < day:
            self._latest = self._roughly(self._latest, day, daily)
        mantissas, exponents = pairs.scaled_exp2(self._latest.logs)
        return Scaled(mantissas * self._latest.alive, exponents), self._latest.drift + 2 * UNIT

    def _roughly(self, mark: _Mark, day: int, daily: float) -> _Mark:
        day = min(day, mark.day + max(1, 64 * _TILE_CELLS // len(mark.logs.high)))
        height, steps = max(1, _TILE_CELLS // len(mark.logs.high)), np.zeros((2, 1), np.int64)
        for first in range(mark.day, day, height):
            costs = self._source.costs(slice(first, min(first + height, day)))
            steps = steps + _fixed_point_totals(self._factors.rough_logarithms(costs))
        added = pairs.sum_of(steps[0] * 2.0**32 * _STEP, steps[1] * _STEP)
        logs = mark.logs + added * (self._factors.log_unit * LOG2_E)
        return _Mark(day, logs, mark.drift + (day - mark.day) * daily)

    def _precisely(self, mark: _Mark, day: int) -> _Mark:
        rule = self._source.settings
        day = min(day, mark.day + precise.block_days(rule.columns))
        costs = precise.costs_of(rule, self._source.pairs(slice(mark.day, day)))
        rows, added = precise.logarithms(mark.logs, self._factors, costs)
        return _Mark(day, rows[-1], mark.drift + added)

    def _exactly(self, mark: _Mark, day: int) -> _Mark:
        assert isinstance(self._factors, Linear)
        day = min(day, mark.day + _EXACT_DAYS)
        products = self._factors.products(self._source.costs(slice(mark.day, day)))
        # A negative factor only ever meets a weight of 0.
        logs = mark.logs + precise.logarithms_of(abs(product) or 1 for product in products)
        return _Mark(day, logs, mark.drift, mark.alive & np.array(products, np.bool_))


def _fixed_point_totals(block: Floats) -> Any:
    """Each column's, in steps: a row of their upper bits, and a row of the lower 32."""
    days, columns = block.shape
    steps, shift = np.add(block, _SHIFT, order="C").view(np.int64), _SHIFT.view(np.int64)[None]
    height = min(days, max(math.isqrt(days), 64))
    even = days - days % height
    # Rows laid side by side are added faster. The sums wrap around, but their differences fit.
    wide = steps[:even].reshape(height, -1).sum(axis=0) - shift * height
    rows = np.concatenate([wide.reshape(-1, columns), steps[even:] - shift])
    return np.array([rows >> 32, rows & 2**32 - 1]).sum(axis=1)
