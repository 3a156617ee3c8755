"""Every day's weights, a block of days at a time.

A block is cut into segments of equal length. A weight is the one that its segment starts with,
times the product of the segment's factors so far. Those products grow in all segments at once.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import gmpy2
import numpy as np
from numpy.typing import NDArray

from reference import play
from reference.errors import located
from reference.fast.factors import Exponential, Linear, Majority
from reference.fast.scaled import MAX_ROWS, UNIT, Floats, Scaled, running
from reference.fast.table import BLOCK_CELLS, Block, Table, exact
from reference.rates import tuned_rate
from reference.settings import Settings
from reference.vectors import ExactVector

Factors = Linear | Exponential
Blocks = Callable[[slice], Block]

_ANCHOR_BITS = 192


class Weights(NamedTuple):
    """On day `step` of a segment, the weights are `starts[segment] * growth[step, segment]`."""

    span: slice
    starts: Floats
    growth: Floats
    costs: Floats  # laid out as `growth` is, and 0 past the block's end
    largest: float  # of the costs' sizes
    drift: float  # bounds |ln(computed / true)| of each weight, up to the segment's scale


def weigh(table: Table, blocks: Blocks, days: int, most_drift: float) -> Iterator[Weights]:
    """The weights as each of so many days begins. A day past the table's end costs nothing."""
    for period, factors in _periods(table.settings, days):
        yield from _weigh_period(table, blocks, period, factors, most_drift)


def _periods(settings: Settings, days: int) -> Iterator[tuple[range, Factors]]:
    """The stretches of days that begin with fresh weights."""
    if settings.beta is not None:
        yield range(days), Majority(settings.beta)
    elif settings.eta is not None:
        yield range(days), (Exponential if settings.algorithm == "hedge" else Linear)(settings.eta)
    else:
        for length in (1 << power for power in range(days.bit_length())):
            period = range(length - 1, min(2 * length - 1, days))
            yield period, Linear(tuned_rate(settings.n, length))


def _weigh_period(
    table: Table, blocks: Blocks, period: range, factors: Factors, most_drift: float
) -> Iterator[Weights]:
    settings = table.settings
    daily = factors.error + UNIT
    days = max(1, min(len(period), BLOCK_CELLS // settings.columns, int(most_drift / daily / 4)))
    length = max(
        1, min(factors.plain_days, days, 8 + math.isqrt(days) // 2 if days > 256 else days)
    )
    segments = min(-(-days // length), MAX_ROWS)
    anchor = _Anchor(settings, blocks, factors, period.start)
    weights, drift = Scaled.nearest(settings.starting_weights), UNIT
    for span in table.spans(length * segments, period):
        segments = -(-(span.stop - span.start) // length)
        added = segments * (length * daily + UNIT)
        if drift + added > most_drift:
            weights, drift = anchor.weights_on(span.start), 2 * UNIT
        block = blocks(span)
        costs = _in_segments(block.costs, length, segments)
        growth = np.empty((length + 1, *costs.shape[1:]))
        growth[0] = 1
        if factors.plain_days:
            growth[1:] = factors.plain(costs)
            starts = weights.times_each(Scaled.of(running(np.multiply, growth)[-1]))
        else:
            starts = weights.times_each(factors.scaled(_padded(block.costs, segments)))
            _check(settings, starts, span.start)
        weights, drift = starts.rows(-1), drift + added
        relative = starts.rows(slice(-1)).relative()
        yield Weights(span, relative, growth[:-1], costs, block.largest, drift)


def _padded(costs: NDArray[Any], days: int) -> NDArray[Any]:
    if len(costs) == days:
        return costs
    return np.concatenate([costs, np.zeros((days - len(costs), costs.shape[1]), costs.dtype)])


def _in_segments(costs: NDArray[Any], length: int, segments: int) -> Floats:
    by_segment = _padded(costs, length * segments).reshape(segments, length, -1)
    return np.ascontiguousarray(by_segment.swapaxes(0, 1), np.float64)


def _check(settings: Settings, weights: Scaled, first: int) -> None:
    """Refuse the first day that leaves no distribution, as the learners do."""
    signs = np.sign(weights.mantissas).astype(np.int8)
    bad = (signs.min(axis=1) < 0) | (signs.max(axis=1) == 0)
    if bad.any():
        with located(f"day {first + bad.argmax()}"):
            play.check_weights(settings, ExactVector(signs[bad.argmax()].tolist()))


class _Anchor:
    """The weights' logarithms at high precision, brought up to date when drift has built up."""

    def __init__(self, settings: Settings, blocks: Blocks, factors: Factors, day: int) -> None:
        self._settings, self._blocks, self._factors, self._day = settings, blocks, factors, day
        self._logs: list[Any] = []

    def weights_on(self, day: int) -> Scaled:
        with gmpy2.context(precision=_ANCHOR_BITS):
            fresh = self._settings.starting_weights
            self._logs = self._logs or [gmpy2.log(gmpy2.mpq(weight)) for weight in fresh]
            for first in range(self._day, day, BLOCK_CELLS):
                self._take_in(self._blocks(slice(first, min(first + BLOCK_CELLS, day))).costs)
            self._day = day
            powers = [log / gmpy2.const_log2() for log in self._logs]
            wholes = [int(power) if gmpy2.is_finite(power) else 0 for power in powers]
            parts = [float(gmpy2.exp2(p - whole)) for p, whole in zip(powers, wholes, strict=True)]
        return Scaled.of(np.array(parts), np.array(wholes))

    def _take_in(self, costs: NDArray[Any]) -> None:
        @cache
        def logarithm(cost: Fraction | float) -> Any:
            return self._factors.logarithm(exact(cost))

        for expert, column in enumerate(costs.T):
            distinct, counts = (part.tolist() for part in np.unique(column, return_counts=True))
            pairs = zip(distinct, counts, strict=True)
            self._logs[expert] += sum(count * logarithm(cost) for cost, count in pairs)
