"""Weights that come from the experts' running totals, at a rate that falls by the day."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy import add, exp2, multiply

from reference import forms
from reference.arithmetic.numbers import nearest_double
from reference.arithmetic.rigorous import at_bits
from reference.arithmetic.vectors import Vector
from reference.fast import entries, pairs
from reference.fast.factors import EXP2_ERROR, LOG2_E, SPREAD
from reference.fast.pairs import Pair
from reference.fast.scaled import DEPTH, MAX_ROWS, UNIT, Floats, across, running
from reference.fast.tracing import NoBoundError, Power, traced
from reference.fast.weights.weigher import Mark, Stretch, Weigher, Weights, by_step
from reference.parameters import MAX_RATE

_GRID = 2.0**16  # sums of multiples of its inverse are exact, for any number of days that fits
_LONGEST_STRETCH = 512  # since the error of its totals grows as the square of its length
_LARGEST_SHIFT = 2**53


class Falling(Weigher):
    """The totals are kept in two parts, so that an expert who falls far behind keeps its digits."""

    def __init__(self, source: Any, form: forms.OnTotals) -> None:
        super().__init__(source)
        self._form, rate = form, traced(form.rate)
        is_falling = isinstance(rate, Power) and rate.exponent in (-0.5, -1)
        if not (is_falling and 0 <= rate.scale <= MAX_RATE and 0 <= rate.shift <= _LARGEST_SHIFT):
            raise NoBoundError
        self._rate, self._is_root = rate, rate.exponent == -0.5
        self._scale, self._shift = nearest_double(-rate.scale * LOG2_E), nearest_double(rate.shift)
        self._coarse = self._fine = np.zeros((1, self._rule.n))
        self._day = 0
        self._today, self._longest = np.zeros(()), 1  # NumPy is quicker with this than with a float

    def _doublings(self, days: Any) -> Any:
        """What a cost of 1 does to a weight's logarithm to base 2, on those days from 1."""
        return self._scale / (np.sqrt(days + self._shift) if self._is_root else days + self._shift)

    def _reach(self, days: int) -> float:
        """Bounds a logarithm to base 2 over so many days: it is the rate times a total."""
        return -float(self._doublings(days or 1)) * days

    def _longest_segment(self, day: int) -> int:
        return 1 + int(SPREAD / (1e-3 - self._doublings(day + 1)))

    def _drift(self, days: int, length: int, roundings: float = 7) -> float:
        """After at most so many days, whose totals are taken `length` days at a time."""
        reach, daily = self._reach(days), UNIT * (length + 2) / 2 + self._cost_error
        exponent = min(2 * reach, DEPTH + 2 * SPREAD)
        return EXP2_ERROR + 0.7 * reach * daily + roundings * UNIT * exponent

    def _gaps_after(self, additions: Floats) -> Floats:
        """Adds each row. Gives how far each expert is behind, before each row and after all."""
        rounded = np.rint(additions * _GRID) / _GRID
        coarse = running(add, np.concatenate([self._coarse, rounded]))
        fine = running(add, np.concatenate([self._fine, additions - rounded]))
        carried = np.rint(fine[-1:] * _GRID) / _GRID
        self._coarse, self._fine = coarse[-1:] + carried, fine[-1:] - carried
        gaps: Floats = coarse - across(np.minimum, coarse) + fine
        return gaps

    def blocks(self, days: int, most_drift: float) -> Iterator[Weights]:
        if 2 * self._drift(days, 1) > most_drift:
            yield from self.precise_blocks(days)
            return
        longest = self._longest_segment(0)
        while longest > 1 and self._drift(days, longest) > most_drift / 2:
            longest //= 2
        for span, room in self._segmented(range(days), days, longest):
            length, segments = len(room) - 1, room.shape[1]
            costs = entries.doubles(self._source.costs(span)).reshape(segments, length, -1)
            room[0] = 0
            for before, today, after in zip(room, by_step(costs, room[1:]), room[1:], strict=False):
                add(before, today, after)
            gaps, weights = self._gaps_after(room[-1]), room[:-1]
            weights += gaps[:-1]
            numbers = np.arange(span.start + 1.0, span.stop + 1).reshape(segments, length, 1)
            weights *= self._doublings(numbers).swapaxes(0, 1)
            exp2(weights, weights)
            yield Weights(span, room, costs, self._drift(span.stop, min(longest, span.stop)))

    def stretch(self, weights: Floats, longest: int, most_drift: float) -> Stretch:
        """Its days add up the gaps as they go, and the next stretch takes them afresh."""
        day = self._source.days
        added = self._source.latest_costs(day - self._day).sum(axis=0, dtype=np.float64)
        self._day, self._gaps = day, self._gaps_after(added[None])[-1]
        length = min(longest, _LONGEST_STRETCH, self._longest_segment(day))
        self._longest = max(self._longest, length)
        self._rates = [0.0, *self._doublings(np.arange(day + length, day, -1.0)).tolist()]
        self._step(weights, 0 * added, weights)
        drift = self._drift(day + length, self._longest, 7 + 0.7 * length)
        return Stretch(length, drift, self._step)

    def _step(self, weights: Floats, costs: Floats, after: Floats) -> None:
        gaps, today = self._gaps, self._today
        today[()] = self._rates.pop()
        exp2(multiply(add(gaps, costs, gaps), today, after), after)

    def exactly(self, days: int, bits: int) -> Vector:
        math = at_bits(bits)
        rate = self._form.rate(math.number(days + 1), math)
        weights: Vector = math.exp(-self._exact_totals(range(days)) * rate)
        return weights.enclose(bits)

    @cached_property
    def _opening(self) -> Pair:
        return pairs.number(np.zeros((1, self._rule.n)))

    def _move(self, before: Mark, span: slice, costs: Pair, rows: slice) -> tuple[Any, float]:
        daily = pairs.summing_error(MAX_ROWS) + 2.0**-97 * span.stop + 2.0**-45 * self._cost_error
        return before.carried + costs.running_totals(0)[rows], self._reach(span.stop) * daily

    def _shown(self, carried: Pair, first_day: int) -> Pair:
        days = pairs.number(np.arange(len(carried.high))[:, None] + (first_day + 1.0))
        days += self._rate.shift
        scale = pairs.number(-self._rate.scale * LOG2_E)
        rates = scale / (pairs.sqrt(days) if self._is_root else days)
        return pairs.exp2(carried * rates).relative()
