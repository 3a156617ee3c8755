"""What the weights of every form offer, and a play in pairs of doubles for when drift is too large.

A *drift* bounds |ln(computed / true)| of each weight, up to a scale common to the day.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.algorithm import expected_cost
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.arithmetic.vectors import Vector
from reference.fast import entries, isolated, pairs
from reference.fast.factors import Factors
from reference.fast.pairs import Pair
from reference.fast.scaled import MARGIN, MAX_ROWS, SHORT_ROW, UNIT, Floats, Scaled, around
from reference.fast.table import ALL
from reference.feedback import LOSSES

PRECISE_BITS = 96  # a `Real` that is asked for so many takes its enclosure from pairs
LAST = slice(-1, None)

_PRECISE_CELLS = 2**14


class Weights(NamedTuple):
    """After `step` days of a segment, the weights are `growth[step, segment] * starts[segment]`.

    The next block overwrites `growth`.
    """

    span: slice
    growth: Floats
    costs: NDArray[Any]  # by segment, step and expert
    drift: float
    starts: Floats | None = None
    factors: Factors | None = None

    def multiplied_out(self) -> Floats:
        """By segment, step and expert. It uses `growth` up."""
        daily = self.growth[:-1]
        if self.starts is not None:
            daily *= self.starts
        return daily.swapaxes(0, 1)


class Stretch(NamedTuple):
    """`step(weights, costs, after)` plays one of its days, which is in the history already.

    `after` may be the array of the costs.
    """

    days: int
    drift: float  # on all of them
    step: Callable[[Floats, Floats, Floats], object]


class Mark(NamedTuple):
    """Where a play in pairs stands as a day begins."""

    day: int
    carried: Any  # a row of whatever the form's weights come from
    drift: float = 0.0


class Weigher:
    """`source` is a `CheckedTable` for `blocks`, and a learner's `History` for `stretch`."""

    def __init__(self, source: Any) -> None:
        self._source, self._rule = source, source.settings
        self._cost_error: float = source.losses.error if source.losses else UNIT
        self._room = np.empty(0)  # for blocks. Fresh memory is slow, so all periods share it
        self._marked: Mark | None = None
        self._scored: tuple[Mark, Any, float] | None = None
        self._gathered: tuple[int, Any] = (-1, None)

    # What each form says

    def blocks(self, days: int, most_drift: float) -> Iterator[Weights]:
        """The weights as each of so many days begins, within that drift."""
        raise NotImplementedError

    def stretch(self, weights: Floats, longest: int, most_drift: float) -> Stretch:
        """Prepares today's weights, in place, for at most so many more days."""
        raise NotImplementedError

    def exactly(self, days: int, bits: int) -> Vector | None:
        """The true weights after so many days, if there is a quicker way than a replay."""
        return None

    @cached_property
    def _opening(self) -> Any:
        """What is carried into day one."""
        raise NotImplementedError

    def _move(self, before: Mark, span: slice, costs: Pair, rows: slice) -> tuple[Any, float]:
        """Those rows of what is carried into each day and out of the last, and their drift."""
        raise NotImplementedError

    def _shown(self, carried: Any, first_day: int) -> Pair:
        """The weights from those rows, off by at most `pairs.EXP2_ERROR` more."""
        raise NotImplementedError

    def _most_precise_days(self, day: int) -> int:
        return max(1, min(MAX_ROWS, _PRECISE_CELLS // self._rule.columns))

    # What follows from that

    def anchored(self, day: int, most_drift: float) -> tuple[Scaled, float]:
        """A row of weights worked out afresh, and their drift: that much, or about one rounding."""
        weights, drift = self.precise_weights(day)
        return Scaled.of(weights.high), drift + UNIT

    def precise_weights(self, day: int) -> tuple[Pair, float]:
        mark = self._mark_on(day)
        return self._shown(mark.carried, day), mark.drift + pairs.EXP2_ERROR

    def precise_total(self, days: int) -> Interval:
        """Of the expected costs, or of the blends' losses. It goes on from the last it gave."""
        if self._scored is None or self._scored[0].day > days:
            self._scored = Mark(0, self._opening), 0, 0.0
        mark, total, radius = self._scored
        reach = self._source.losses.reach if self._source.losses else 1
        daily = pairs.EXP2_ERROR + 4 * pairs.summing_error(self._rule.columns) + 2.0**-96 * reach
        for values, carried, after in self._in_pairs(mark, days, ALL):
            scores = self._costs(expected_cost(self._shown(carried[:-1], mark.day), values))
            total, count, mark = total + scores[:, 0].total().exact(), after.day - mark.day, after
            radius += count * (after.drift + daily + pairs.summing_error(count))
        self._scored = mark, total, radius
        return around(total, MARGIN * radius, PRECISE_BITS)

    def precise_blocks(self, days: int) -> Iterator[Weights]:
        first = 0
        for _, carried, after in self._in_pairs(Mark(0, self._opening), days, ALL):
            span = next(self._source.spans(days, range(first, after.day)))
            growth = self._shown(carried, first).high[:, None]
            costs = entries.doubles(self._source.costs(span))
            yield Weights(span, growth, costs[None], after.drift + 2 * UNIT)
            first = after.day

    def _mark_on(self, day: int) -> Mark:
        if self._marked is None or self._marked.day > day:
            self._marked = Mark(0, self._opening)
        for *_, mark in self._in_pairs(self._marked, day, LAST):
            self._marked = mark
        return self._marked

    def _in_pairs(self, mark: Mark, days: int, rows: slice) -> Iterator[tuple[Pair, Any, Mark]]:
        while mark.day < days:
            span = slice(mark.day, min(days, mark.day + self._most_precise_days(mark.day)))
            values = self._source.pairs(span)
            carried, drift = self._move(mark, span, self._costs(values), rows)
            yield values, carried, (mark := Mark(span.stop, carried[LAST], drift))

    def _costs(self, values: Pair) -> Pair:
        """From the source's pairs, which for forecasts are their errors."""
        return LOSSES[self._rule.loss](values, pairs) if self._source.losses else values

    def _gather(
        self, days: range, fresh: Vector, take: Callable[[Vector, slice], Vector]
    ) -> Vector:
        """What `take` makes of those days. It goes on from the last that it gave."""
        reached, value = self._gathered
        if not days.start < reached <= days.stop:
            reached, value = days.start, fresh
        gathered: Vector = take(value, slice(reached, days.stop)) if reached < days.stop else value
        self._gathered = days.stop, gathered
        return gathered

    def _exact_totals(self, days: range) -> Vector:
        zeros = Vector([0] * self._rule.columns)
        return self._gather(days, zeros, lambda totals, span: totals + self._source.totals(span))

    def _segmented(
        self, period: range, most_days: int, longest: int
    ) -> Iterator[tuple[slice, Floats]]:
        """Blocks of at most so many days, each with room for a row more than a segment has steps.

        Longer segments take more calls, and shorter ones more work on their starts.
        """
        table, columns = self._source, self._rule.columns
        days = max(1, min(len(period), most_days, table.block_days))
        usual = days if days <= 256 else max(64, isqrt(days * columns) // 6)
        length = max(1, min(days, longest, usual))
        segments = min(days // length, MAX_ROWS)
        if len(self._room) < (rows := (length + 1) * segments):
            ample = min(len(table), table.block_days) * 33 // 32
            self._room = np.empty((max(rows, ample), columns))
        room = self._room[:rows].reshape(-1, segments, columns)
        even = len(period) - len(period) % length
        spans = table.spans(length * segments, period[:even]), table.spans(length, period[even:])
        for span in chain(*spans):
            steps = min(length, span.stop - span.start)
            yield span, room[: steps + 1, : (span.stop - span.start) // steps]


def narrowed(total: Real, weigher: Callable[[], Weigher], days: int) -> Real:
    """The same total, with a quick step between its first enclosure and a replay."""

    @isolated
    def enclose(bits: int) -> Interval:
        is_quick = FIRST_BITS < bits <= PRECISE_BITS
        return weigher().precise_total(days) if is_quick else total.enclose(bits)

    return Real(enclose, total._solve)


def by_step(costs: NDArray[Any], room: Floats) -> NDArray[Any]:
    """The costs with segments and steps swapped. Short rows move faster as single items."""
    if not costs.flags.c_contiguous:  # as a frame's are not. NumPy would pick a slow order
        for segment, days in enumerate(costs):
            room[:, segment] = days
    elif costs.shape[-1] < SHORT_ROW and costs.dtype == room.dtype:
        row = np.dtype((np.void, costs.shape[-1] * costs.itemsize))
        room.view(row)[:] = costs.view(row).swapaxes(0, 1)
    else:
        return costs.swapaxes(0, 1)
    return room
