"""The days that a learner has played, kept so that any answer can be worked out exactly."""

from bisect import bisect
from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic.numbers import fraction, rational
from reference.arithmetic.vectors import Vector
from reference.fast import entries
from reference.fast.forecasts import losses_of
from reference.fast.pairs import Pair
from reference.fast.table import CheckedTable
from reference.fast.totals import exact_totals
from reference.feedback import Day

_MOST_BYTES = 2**26  # of a chunk. The system maps large ones in large pages, which is quicker


class History:
    """Rows of doubles or labels, in chunks. A day that those do not hold exactly is kept too."""

    def __init__(self, settings: Algorithm) -> None:
        self.settings, self.losses, self.days = settings, losses_of(settings), 0
        self._chunks = [
            np.zeros((0, settings.columns), np.uint8 if settings.takes_advice else float)
        ]
        self._firsts, self._end = [0], 0  # the days on which the chunks begin, and the last ends
        self._outcomes: list[Any] = []
        self._exact: dict[int, Day] = {}
        self._latest: dict[int | None, tuple[int, Any]] = {}

    def record(self, row: NDArray[Any], outcome: Any, exact: Day | None = None) -> None:
        day = self.days
        if day == self._end:
            height = max(1, min(day + 16, _MOST_BYTES // row.nbytes))
            self._chunks.append(np.zeros((height, len(row)), self._chunks[0].dtype))
            self._firsts.append(day)
            self._end += height
        self._chunks[-1][day - self._end] = row
        if outcome is not None:
            self._outcomes.append(outcome)
        if exact is not None:
            self._exact[day] = exact
        self.days = day + 1

    def forget_last(self) -> None:
        self.days -= 1
        del self._outcomes[self.days :]
        self._exact.pop(self.days, None)

    @cached_property
    def working_bits(self) -> int | None:
        return play.working_bits(self.settings)

    def day(self, index: int) -> Day:
        return self._exact.get(index) or self.table(slice(index, index + 1)).day(0)

    def state(self, days: int, bits: int | None) -> Any:
        """After so many days, by the algorithm's own day. It goes on from the last it gave."""
        reached, state = self._latest.get(bits, (days + 1, None))
        if reached > days:
            reached, state = 0, play.opening(self.settings, bits)
        for index in range(reached, days):
            state = play.advance(self.settings, state, self.day(index), bits)
        self._latest[bits] = days, state
        return state

    def play(self, day: Day) -> None:
        """Records a day only exactly, unless the algorithm refuses it."""
        days, bits = self.days, self.working_bits
        state = play.advance(self.settings, self.state(days, bits), day, bits)
        self._exact[days], self._latest[bits], self.days = day, (days + 1, state), days + 1

    def table(self, span: slice) -> CheckedTable:
        reached = range(bisect(self._firsts, span.start) - 1, bisect(self._firsts, span.stop - 1))
        pieces = ((self._chunks[index], self._firsts[index]) for index in reached)
        values = np.concatenate(
            [chunk[max(span.start - first, 0) : span.stop - first] for chunk, first in pieces]
        )
        outcomes = self._outcomes[span]
        if self._exact and not self._exact.keys().isdisjoint(range(span.start, span.stop)):
            values = np.array([self._fractions(*row) for row in enumerate(values, span.start)])
            outcomes = list(map(rational, outcomes))
        return CheckedTable(self.settings, values, np.array(outcomes) if outcomes else None)

    def _fractions(self, day: int, row: NDArray[Any]) -> list[Any]:
        if day not in self._exact:
            return list(map(fraction, entries.exact(row)))
        return self.settings.feedback.in_units(self.settings, self._exact[day].values.fractions())

    def costs(self, span: slice) -> NDArray[Any]:
        return self.table(span).costs(slice(0, span.stop - span.start))

    def last_costs(self) -> NDArray[Any]:
        return np.asarray(self.costs(slice(self.days - 1, self.days))[0])

    def totals(self, span: slice) -> Vector:
        return Vector(list(map(mpq, exact_totals(self.table(span)).costs)))

    def pairs(self, span: slice) -> Pair:
        return self.table(span).pairs(slice(0, span.stop - span.start))
