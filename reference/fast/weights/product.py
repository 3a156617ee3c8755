"""Weights that are only ever multiplied by factors.

A block is cut into segments of equal length. A weight is the one that its segment starts with,
times the product of the segment's factors so far. Those products grow in all segments at once.
"""

import math
import sys
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import multiply

from reference import forms
from reference.arithmetic.rigorous import at_bits
from reference.arithmetic.vectors import ExactVector, Vector
from reference.errors import located
from reference.fast import entries, pairs
from reference.fast.factors import LOG2_E, Factors, Linear, factors_of
from reference.fast.pairs import Pair, ScaledPair
from reference.fast.scaled import DEPTH, UNIT, Floats, Scaled, running
from reference.fast.weights.weigher import LAST, Mark, Stretch, Weigher, Weights, by_step

_STEPS_TO_LIMIT = 20  # a block or a stretch adds at most such a part of the limit on drift
_TILE_CELLS = 2**18
_HALVINGS = np.ldexp(1.0, -np.arange(DEPTH + 1))

# Adding 3 to a number in [−1, 1] leaves it in the mantissa, in steps of 2⁻⁵¹.
_SHIFT, _STEP = np.array(3.0), 2.0**-51
_FIXED_POINT_ERROR = 2 * UNIT


class Multiplying(Weigher):
    """In a stretch, a weight far below the heaviest is held higher, by `_hidden` doublings."""

    def __init__(self, source: Any, form: forms.Product | forms.Restarting) -> None:
        super().__init__(source)
        self._form = form
        self._latest: Any = range(0), None
        self._factors, self._period = self._period_of(0)[1], range(0)
        self._rough: Mark | None = None

    def _period_of(self, day: int) -> tuple[range, Factors]:
        if day not in self._latest[0]:
            if isinstance(self._form, forms.Restarting):
                days, declared = self._form.period(day)
            else:
                days, declared = range(sys.maxsize), self._form.factors
            self._latest = days, factors_of(declared, self._rule.columns, self._cost_error)
        latest: tuple[range, Factors] = self._latest
        return latest

    @cached_property
    def _starting(self) -> Scaled:
        if self._rule.prior or self._rule.counts:
            return Scaled.nearest(self._rule.starting_weights)[None]
        return Scaled.of(np.ones((1, self._rule.n)))

    def blocks(self, days: int, most_drift: float) -> Iterator[Weights]:
        day = 0
        while day < days:
            period, factors = self._period_of(day)
            yield from self._period_blocks(period[: days - day], factors, most_drift)
            day = period.stop

    def _period_blocks(self, days: range, factors: Factors, most_drift: float) -> Iterator[Weights]:
        weights, drift, daily, ceiling = self._starting, UNIT, factors.error + UNIT, most_drift
        most_days = int(most_drift / daily / _STEPS_TO_LIMIT)
        for span, growth in self._segmented(days, most_days, factors.plain_days):
            block, (length, segments) = self._source.costs(span), growth[1:].shape[:2]
            added = len(block) * daily + segments * UNIT
            if drift + added > ceiling:
                weights, drift = self.anchored(span.start, most_drift * 3 / 8)
                ceiling = most_drift - drift  # so that the mean drift stays at half the limit
            costs = entries.doubles(block).reshape(segments, length, -1)
            growth[0] = 1
            if factors.plain_days:
                factors.fill(growth[1:], by_step(costs, growth[1:]))
                starts = weights.times_each(Scaled.of(running(multiply, growth[1:])[-1]))
            else:
                starts = weights.times_each(factors.scaled(costs[:, 0], block.view))
                if (bad := _first_without_shares(starts.mantissas)) is not None:
                    with located(f"day {span.start + bad}"):
                        self._refuse(starts.mantissas[bad])
            # The last day's factors are in none of these weights, which matters in a block of one.
            within = drift + added - (daily if len(block) == 1 else 0)
            weights, drift = starts[LAST], drift + added
            yield Weights(span, growth, costs, within, starts[:-1].relative(), factors)

    def _refuse(self, mantissas: Floats) -> None:
        self._rule.check(ExactVector(np.sign(mantissas).astype(int).tolist()))

    def stretch(self, weights: Floats, longest: int, most_drift: float) -> Stretch:
        day = self._source.days
        if day in self._period:
            scaled = Scaled.of(weights, self._hidden)
        else:
            self._period, self._factors = self._period_of(day)
            self._day, self._drift, scaled = day, UNIT, self._starting[0]
        factors, daily = self._factors, self._factors.error + UNIT
        self._day, self._drift = day, self._drift + (day - self._day) * daily
        length = min(longest, factors.plain_days or longest, self._period.stop - day)
        length = max(1, min(length, int(most_drift / daily / _STEPS_TO_LIMIT)))
        if self._drift + (length - 1) * daily > most_drift:
            rows, self._drift = self.anchored(day, most_drift * 3 / 4)
            scaled = rows[0]
        self._hold(scaled, weights)
        step = factors.step if factors.plain_days else self._steep_step
        return Stretch(length, self._drift + (length - 1) * daily, step)

    def _hold(self, scaled: Scaled, weights: Floats) -> None:
        depths = scaled.depths()
        shown = np.minimum(depths, DEPTH)
        multiply(scaled.mantissas, _HALVINGS.take(shown), weights)
        self._hidden = shown - depths

    def _steep_step(self, weights: Floats, costs: Floats, after: Floats) -> None:
        factors = self._factors.scaled(costs, self._source.last_costs)
        multiply(weights, factors.mantissas, after)
        if after.item(after.argmin()) < 0 or not after.item(after.argmax()):
            self._source.forget_last()
            self._refuse(after)
        self._hold(Scaled.of(after, self._hidden + factors.exponents), after)

    def exactly(self, days: int, bits: int) -> Vector:
        (period, factors), math = self._period_of(days), at_bits(bits)
        start, played = Vector(list(map(mpq, self._rule.starting_weights))), range(period[0], days)
        if isinstance(factors, Linear):

            def multiplied(weights: Vector, span: slice) -> Vector:
                return weights * Vector(factors.products(self._source.costs(span)))

            return self._gather(played, start, multiplied)
        grown: Vector = start * math.exp(self._exact_totals(played) * factors.log_unit)
        return grown.enclose(bits)

    def anchored(self, day: int, most_drift: float) -> tuple[Scaled, float]:
        """One cheap pass over the days often serves. Otherwise it takes them in pairs."""
        period, factors = self._period_of(day)
        daily = factors.log_error + abs(float(factors.log_unit)) * _FIXED_POINT_ERROR
        mark = self._rough
        if mark is None or not period.start <= mark.day <= day:
            mark = Mark(period.start, self._opening)
        is_steep = isinstance(factors, Linear) and not factors.plain_days
        if is_steep or mark.drift + (day - mark.day) * daily > most_drift:
            mark = self._mark_on(day)
        while mark.day < day:
            mark = self._roughly(mark, day, factors, daily)
        self._rough = mark
        return mark.carried.rounded(), mark.drift + 2 * UNIT

    def _roughly(self, mark: Mark, day: int, factors: Factors, daily: float) -> Mark:
        height = max(1, _TILE_CELLS // self._rule.columns)
        day, steps = min(day, mark.day + 64 * height), np.zeros((2, 1), np.int64)
        for first in range(mark.day, day, height):
            costs = entries.doubles(self._source.costs(slice(first, min(first + height, day))))
            steps = steps + _fixed_point_totals(factors.rough_logarithms(costs))
        logs = pairs.sum_of(steps[0] * 2.0**32 * _STEP, steps[1] * _STEP)
        grown = mark.carried * pairs.exp2(logs * (mpq(factors.log_unit) * LOG2_E))
        return Mark(day, grown, mark.drift + (day - mark.day) * daily + 2 * pairs.EXP2_ERROR)

    @cached_property
    def _opening(self) -> ScaledPair:
        if self._rule.prior or self._rule.counts:
            return ScaledPair.nearest(self._rule.starting_weights)[None]
        return ScaledPair.of(pairs.number(np.ones((1, self._rule.n))))

    def _most_precise_days(self, day: int) -> int:
        return min(super()._most_precise_days(day), self._period_of(day)[0].stop - day)

    def _move(self, before: Mark, span: slice, costs: Pair, rows: slice) -> tuple[Any, float]:
        period, factors = self._period_of(span.start)
        grown = factors.grown(before.carried, costs, rows, partial(self._source.costs, span))
        if span.stop == period.stop:
            grown[LAST] = self._opening
        return grown, before.drift + len(costs.high) * factors.precise_error

    def _shown(self, carried: ScaledPair, first_day: int) -> Pair:
        return carried.relative()


def _first_without_shares(mantissas: Floats) -> int | None:
    """The first row with a negative weight, or with none above 0."""
    if mantissas.min() >= 0 and mantissas[-1].any():
        return None
    return int(((mantissas.min(axis=1) < 0) | (mantissas.max(axis=1) == 0)).argmax())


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
