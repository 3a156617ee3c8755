"""Every day's weights under a product rule, a block of days at a time.

A block is cut into segments of equal length. A weight is the one that its segment starts with,
times the product of the segment's factors so far. Those products grow in all segments at once.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.arithmetic.vectors import ExactVector
from reference.errors import located
from reference.fast import entries
from reference.fast.anchors import Anchor
from reference.fast.factors import Factors, period_of
from reference.fast.precise import Precise
from reference.fast.scaled import MAX_ROWS, SHORT_ROW, UNIT, Floats, Scaled, running
from reference.fast.table import CheckedTable


class Weights(NamedTuple):
    """After `step` days of a segment, the weights are `growth[step, segment] * starts[segment]`.

    The next block overwrites `growth`.
    """

    span: slice
    growth: Floats
    costs: NDArray[Any]  # by segment, step and expert
    drift: float  # bounds |ln(computed / true)| of each weight, up to a scale common to the day
    starts: Floats | None = None
    factors: Factors | None = None

    def multiplied_out(self) -> Floats:
        """By segment, step and expert. It uses `growth` up."""
        daily = self.growth[:-1]
        if self.starts is not None:
            daily *= self.starts
        return daily.swapaxes(0, 1)


# The weights as each of so many days begins, within that drift.
Weigh = Callable[[CheckedTable, int, float], Iterator[Weights]]


def weigh(table: CheckedTable, days: int, most_drift: float) -> Iterator[Weights]:
    day = 0
    while day < days:
        period, factors = period_of(table.settings, day)
        yield from _weigh_period(table, period[: days - day], factors, most_drift)
        day = period.stop


def weigh_precisely(table: CheckedTable, days: int, most_drift: float) -> Iterator[Weights]:
    """For any rule, where doubles would drift too far."""
    precise = Precise(table)
    while (first := precise.progress.days) < days:
        weights = precise.play(days).high
        span = slice(first, precise.progress.days)
        if table.on_reaching:
            table.on_reaching(span)
        growth, costs = np.vstack([weights, weights[-1:]]), entries.doubles(table.costs(span))
        yield Weights(span, growth[:, None], costs[None], precise.progress.drift + 2 * UNIT)


def _weigh_period(
    table: CheckedTable, period: range, factors: Factors, most_drift: float
) -> Iterator[Weights]:
    settings, daily = table.settings, factors.error + UNIT
    anchor = Anchor(table, factors, period.start)
    weights, drift = starting_weights(settings), UNIT
    ceiling = most_drift
    most_days = min(table.block_days, int(most_drift / daily / 4))
    for span, growth in segmented(table, period, most_days, factors.plain_days):
        block, (length, segments) = table.costs(span), growth[1:].shape[:2]
        added = len(block) * daily + segments * UNIT
        if drift + added > ceiling:
            weights, drift = anchor.weights_on(span.start, most_drift * 3 / 8)
            ceiling = most_drift - drift  # so that the mean drift stays at half the limit
        costs = entries.doubles(block).reshape(segments, length, -1)
        growth[0] = 1
        if factors.plain_days:
            factors.fill(growth[1:], by_step(costs, growth[1:]))
            starts = weights.times_each(Scaled.of(running(np.multiply, growth[1:])[-1]))
        else:
            starts = weights.times_each(factors.scaled(block))
            _check(settings, starts, span.start)
        # The last day's factors are in none of these weights, which matters in a block of one day.
        within = drift + added - (daily if len(block) == 1 else 0)
        weights, drift = starts.rows(-1), drift + added
        yield Weights(span, growth, costs, within, starts.rows(slice(-1)).relative(), factors)


def segmented(
    table: CheckedTable, period: range, most_days: int, longest: int
) -> Iterator[tuple[slice, Floats]]:
    """Blocks of at most so many days, each with room for a row more than its segments have steps.

    Longer segments take more calls, and shorter ones more work on their starts.
    """
    days, columns = max(1, min(len(period), most_days)), table.settings.columns
    length = max(1, min(days, longest, max(64, isqrt(days * columns) // 6)))
    segments = min(days // length, MAX_ROWS)
    room = np.empty((length + 1, segments, columns))
    even = len(period) - len(period) % length
    spans = table.spans(length * segments, period[:even]), table.spans(length, period[even:])
    for span in chain(*spans):
        steps = min(length, span.stop - span.start)
        yield span, room[: steps + 1, : (span.stop - span.start) // steps]


def by_step(costs: NDArray[Any], room: Floats) -> NDArray[Any]:
    """The costs with segments and steps swapped. Short rows move faster as single items."""
    if costs.shape[-1] >= SHORT_ROW or costs.dtype != room.dtype or not costs.flags.c_contiguous:
        return costs.swapaxes(0, 1)
    row = np.dtype((np.void, costs.shape[-1] * costs.itemsize))
    room.view(row)[:] = costs.view(row).swapaxes(0, 1)
    return room


def starting_weights(settings: Algorithm) -> Scaled:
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
