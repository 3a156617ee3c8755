"""Every day's weights, a block of days at a time.

A block is cut into segments of equal length. A weight is the one that its segment starts with,
times the product of the segment's factors so far. Those products grow in all segments at once.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from math import isqrt
from operator import add
from typing import Any, NamedTuple

import gmpy2
import numpy as np
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.algorithms.doubling import DoublingRule
from reference.arithmetic import reals
from reference.arithmetic.vectors import ExactVector
from reference.errors import located
from reference.fast import entries
from reference.fast.factors import Exponential, Linear, factors_of
from reference.fast.scaled import MAX_ROWS, SHORT_ROW, UNIT, Floats, Scaled, running
from reference.fast.table import Table

Factors = Linear | Exponential
Costs = Callable[[slice], NDArray[Any]]

_ANCHOR_BITS = 192
_ANCHOR_DAYS = 2**14  # so that a product of factors stays within MPFR's exponents


class Weights(NamedTuple):
    """After `step` days of a segment, the weights are `starts[segment] * growth[segment, step]`.

    The next block overwrites `growth`.
    """

    span: slice
    starts: Floats
    growth: Floats
    costs: NDArray[Any]  # by segment, step and expert
    factors: Factors
    drift: float  # bounds |ln(computed / true)| of each weight, up to a scale common to the day


def weigh(table: Table, costs: Costs, days: int, most_drift: float) -> Iterator[Weights]:
    """The weights as each of so many days begins."""
    for period, factors in _periods(table.settings, days):
        yield from _weigh_period(table, costs, period, factors, most_drift)


def _periods(settings: Algorithm, days: int) -> Iterator[tuple[range, Factors]]:
    """The stretches of days that begin with fresh weights."""
    if not isinstance(settings, DoublingRule):
        yield range(days), factors_of(settings)
        return
    for length in (1 << power for power in range(days.bit_length())):
        period = range(length - 1, min(2 * length - 1, days))
        yield period, factors_of(settings.period(length, reals).but(counts=settings.counts))


def _weigh_period(
    table: Table, costs_on: Costs, period: range, factors: Factors, most_drift: float
) -> Iterator[Weights]:
    settings, columns = table.settings, table.settings.columns
    daily = factors.error + UNIT
    length, segments = _layout(min(len(period), int(most_drift / daily / 4)), table, factors)
    room = np.empty((length + 1, segments, columns))
    anchor = _Anchor(settings, costs_on, factors, period.start)
    weights, drift = _starting_weights(settings), UNIT
    even = len(period) - len(period) % length
    spans = table.spans(length * segments, period[:even]), table.spans(length, period[even:])
    for span in chain(*spans):
        block = costs_on(span)
        length = min(length, len(block))
        segments = len(block) // length
        added = len(block) * daily + segments * UNIT
        if drift + added > most_drift:
            weights, drift = anchor.weights_on(span.start), 2 * UNIT
        costs = entries.doubles(block).reshape(segments, length, columns)
        growth = room[: length + 1, :segments]
        growth[0] = 1
        if factors.plain_days:
            factors.fill(growth[1:], _by_step(costs, growth[1:]))
            starts = weights.times_each(Scaled.of(running(np.multiply, growth[1:])[-1]))
        else:
            starts = weights.times_each(factors.scaled(block))
            _check(settings, starts, span.start)
        weights, drift = starts.rows(-1), drift + added
        relative = starts.rows(slice(-1)).relative()
        yield Weights(span, relative, growth.swapaxes(0, 1), costs, factors, drift)


def _layout(days: int, table: Table, factors: Factors) -> tuple[int, int]:
    """The length and number of the segments in a block of at most so many days.

    Longer segments take more calls, and shorter ones more work on exponents.
    """
    days = max(1, min(days, table.block_days))
    best = max(64, isqrt(days * table.settings.columns) // 6)
    length = max(1, min(days, factors.plain_days, best))
    return length, min(days // length, MAX_ROWS)


def _by_step(costs: NDArray[Any], room: Floats) -> NDArray[Any]:
    """The costs with segments and steps swapped. Short rows move faster as single items."""
    if costs.shape[-1] >= SHORT_ROW or costs.dtype != room.dtype or not costs.flags.c_contiguous:
        return costs.swapaxes(0, 1)
    row = np.dtype((np.void, costs.shape[-1] * costs.itemsize))
    room.view(row)[:] = costs.view(row).swapaxes(0, 1)
    return room


def _starting_weights(settings: Algorithm) -> Scaled:
    if settings.prior or settings.counts:
        return Scaled.nearest(settings.starting_weights)
    return Scaled.of(np.ones(settings.n))


def _check(settings: Algorithm, weights: Scaled, first: int) -> None:
    """Refuse the first day that leaves no distribution, as the learners do."""
    signs = np.sign(weights.mantissas).astype(np.int8)
    bad = (signs.min(axis=1) < 0) | (signs.max(axis=1) == 0)
    if bad.any():
        with located(f"day {first + bad.argmax()}"):
            settings.check(ExactVector(signs[bad.argmax()].tolist()))


class _Anchor:
    """The weights' logarithms at high precision, brought up to date when drift has built up."""

    def __init__(self, settings: Algorithm, costs: Costs, factors: Factors, day: int) -> None:
        self._settings, self._costs, self._factors, self._day = settings, costs, factors, day
        self._logs: list[Any] = []

    def weights_on(self, day: int) -> Scaled:
        with gmpy2.context(precision=_ANCHOR_BITS):
            fresh = self._settings.starting_weights
            self._logs = self._logs or [gmpy2.log(gmpy2.mpq(weight)) for weight in fresh]
            for first in range(self._day, day, _ANCHOR_DAYS):
                costs = self._costs(slice(first, min(first + _ANCHOR_DAYS, day)))
                self._logs = list(map(add, self._logs, self._factors.logarithms(costs)))
            self._day = day
            powers = [log / gmpy2.const_log2() for log in self._logs]
            wholes = [int(power) if gmpy2.is_finite(power) else 0 for power in powers]
            parts = [float(gmpy2.exp2(p - whole)) for p, whole in zip(powers, wholes, strict=True)]
        return Scaled.of(np.array(parts), np.array(wholes))
