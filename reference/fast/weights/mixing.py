"""Weights that are mixed with the uniform ones. Each day's hang on a sum, so this is a loop."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import add, multiply
from numpy.typing import NDArray

from reference import forms
from reference.fast import entries, pairs
from reference.fast.factors import SPREAD, Linear, factors_of
from reference.fast.pairs import Pair
from reference.fast.scaled import UNIT, Floats
from reference.fast.tracing import NoBoundError
from reference.fast.weights.weigher import Mark, Stretch, Weigher, Weights

_LEAST_SHARE = 2.0**-300  # that mixing leaves an expert, so that none that matters underflows
_BLOCK_CELLS = 2**15
_PRECISE_DAYS = 2**8
_SUMMED_AT_ONCE = 100  # more experts than this are added up in groups, for a smaller error


class Mixing(Weigher):
    """After the first day the weights sum to 1."""

    def __init__(self, source: Any, form: forms.Product) -> None:
        super().__init__(source)
        n, self._mixing = self._rule.n, form.mixing
        factors = self._factors = factors_of(form.factors, n, self._cost_error)
        may_vanish = isinstance(factors, Linear) and not factors.plain_days
        if may_vanish or not _LEAST_SHARE * n <= form.mixing <= 1:
            raise NoBoundError
        self._kept, self._least = float(1 - form.mixing), np.array(float(form.mixing / n))
        group = 1 if n <= _SUMMED_AT_ONCE else math.isqrt(n)
        self._edges = np.arange(0, n, group) if group > 1 else None
        self._ones, self._scale = np.ones(-(-n // group)), np.zeros(())
        roundings = 4 * abs(float(factors.log_unit)) + group + len(self._ones) + 6
        self._daily = factors.error + UNIT * roundings
        self._day, self._drift = 0, 0.0

    def _fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        if not self._factors.plain_days:  # so that the largest factor is 1
            costs = costs - costs.min(axis=-1, keepdims=True).astype(np.float64)
        self._factors.fill(factors, costs)

    def _mix(self, weights: Floats, after: Floats) -> None:
        """`after` comes with the factors."""
        multiply(weights, after, after)
        parts = after if self._edges is None else add.reduceat(after, self._edges)
        self._scale[()] = self._kept / parts.dot(self._ones)
        add(multiply(after, self._scale, after), self._least, after)

    def blocks(self, days: int, most_drift: float) -> Iterator[Weights]:
        if days * self._daily > most_drift:
            yield from self.precise_blocks(days)
            return
        height = max(1, min(days, self._source.block_days, _BLOCK_CELLS // self._rule.n))
        room = np.ones((height + 1, self._rule.n))
        rows, mix = list(room), self._mix
        for span in self._source.spans(height, range(days)):
            costs = entries.doubles(self._source.costs(span))
            room[0] = room[-1]
            self._fill(room[1 : len(costs) + 1], costs)
            for before, after in pairwise(rows[: len(costs) + 1]):
                mix(before, after)
            yield Weights(span, room[: len(costs) + 1, None], costs[None], span.stop * self._daily)

    def stretch(self, weights: Floats, longest: int, most_drift: float) -> Stretch:
        day = self._source.days
        self._day, self._drift = day, self._drift + (day - self._day) * self._daily
        length = max(1, min(longest, int(most_drift / self._daily / 4)))
        if self._drift + length * self._daily > most_drift:
            anchored, self._drift = self.anchored(day, 0)
            weights[:] = anchored.relative()
        return Stretch(length, self._drift + length * self._daily, self._step)

    def _step(self, weights: Floats, costs: Floats, after: Floats) -> None:
        self._fill(after, costs)
        self._mix(weights, after)

    @cached_property
    def _opening(self) -> Pair:
        return pairs.number(np.ones((1, self._rule.n)))

    def _most_precise_days(self, day: int) -> int:
        """A day shrinks the sum by at most the factors' ratio, and at most to the least share."""
        in_range = max(1, self._factors.plain_days // 2, int(SPREAD / (1 - math.log2(self._least))))
        return min(super()._most_precise_days(day), _PRECISE_DAYS, in_range)

    def _move(self, before: Mark, span: slice, costs: Pair, rows: slice) -> tuple[Any, float]:
        """A day is linear, so its errors in doubles follow the same rule as its weights do."""
        (days, n), first = costs.high.shape, self._shown(before.carried, before.day)
        factors = self._factors.precise(costs, partial(self._source.costs, span)).relative()
        kept, portions = np.array(self._kept), np.full(n, self._least)

        def sweep(start: Floats, additions: Floats) -> Floats:
            swept = np.concatenate([start, additions])
            for row, today, after in zip(swept, factors.high, swept[1:], strict=False):
                weights = row * today
                after += weights * kept + weights.dot(portions)
            return swept

        rough = sweep(first.high, np.zeros((days, n)))
        grown = factors * rough[:-1]
        missed = grown * (1 - self._mixing) + grown.total() * (self._mixing / n) - rough[1:]
        daily = self._factors.precise_error + pairs.summing_error(n) + 2.0**-96
        drift = before.drift + days * daily + 2 * ((days + 1) * (n + 8) * UNIT) ** 2
        return pairs.sum_of(rough, sweep(first.low, missed.high))[rows], drift

    def _shown(self, carried: Pair, first_day: int) -> Pair:
        scales = np.ldexp(1.0, -np.frexp(carried.high.max(axis=1, keepdims=True))[1])
        return Pair(carried.high * scales, carried.low * scales)
