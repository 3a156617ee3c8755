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
from reference.fast.pairs import Pair
from reference.fast.scaled import Floats
from reference.fast.table import CheckedTable, losses_of
from reference.fast.totals import exact_totals
from reference.feedback import Day, as_costs

_MOST_BYTES = 2**26  # of a chunk. The system maps large ones in large pages, which is quicker


class History:
    """A player writes a day's labels or doubles to `chunk[used]`, and then counts it in `used`.

    It adds the outcome to `outcomes`, and a day that doubles do not hold exactly to `exact`.
    """

    def __init__(self, settings: Algorithm) -> None:
        self.settings, self.losses = settings, losses_of(settings)
        self.chunk = np.zeros((0, settings.columns), np.uint8 if settings.takes_advice else float)
        self.used = 0
        self.outcomes: list[Any] = []
        self.exact: dict[int, Day] = {}
        self._chunks, self._firsts = [self.chunk], [0]  # and the day on which each begins
        self._latest: dict[int | None, tuple[int, Any]] = {}

    @property
    def days(self) -> int:
        return self._firsts[-1] + self.used

    def make_room(self, days: int) -> None:
        """For so many more in one chunk."""
        if self.used + days > len(self.chunk):
            columns, dtype = self.settings.columns, self.chunk.dtype
            height = max(days, min(2 * self.days, _MOST_BYTES // (columns * dtype.itemsize)))
            self._chunks[-1], self.chunk = (
                self.chunk[: self.used],
                np.zeros((height, columns), dtype),
            )
            self._chunks.append(self.chunk)
            self._firsts.append(self.days)
            self.used = 0

    def forget_last(self) -> None:
        self.used -= 1
        del self.outcomes[self.days :]
        self.exact.pop(self.days, None)

    @cached_property
    def working_bits(self) -> int | None:
        return play.working_bits(self.settings)

    def day(self, index: int) -> Day:
        return self.exact.get(index) or self.table(slice(index, index + 1)).day(0)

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
        self.exact[days], self._latest[bits], self.used = day, (days + 1, state), days + 1

    def table(self, span: slice) -> CheckedTable:
        reached = slice(bisect(self._firsts, span.start) - 1, bisect(self._firsts, span.stop - 1))
        chunks = zip(self._chunks[reached], self._firsts[reached], strict=True)
        pieces = [chunk[max(span.start - first, 0) : span.stop - first] for chunk, first in chunks]
        values, outcomes = np.concatenate(pieces), self.outcomes[span]
        if self.exact and not self.exact.keys().isdisjoint(range(span.start, span.stop)):
            values = np.array([self._fractions(*row) for row in enumerate(values, span.start)])
            outcomes = list(map(rational, outcomes))
        return CheckedTable(self.settings, values, np.array(outcomes) if outcomes else None)

    def _fractions(self, day: int, row: NDArray[Any]) -> list[Any]:
        if day not in self.exact:
            return list(map(fraction, entries.exact(row)))
        return self.settings.feedback.in_units(self.settings, self.exact[day].values.fractions())

    def costs(self, span: slice) -> NDArray[Any]:
        return self.table(span).costs(slice(0, span.stop - span.start))

    def latest(self, days: int) -> tuple[NDArray[Any], Floats]:
        """The rows and the outcomes of so many days of this stretch, as the nearest doubles."""
        outcomes = np.array(self.outcomes[len(self.outcomes) - days :], self.chunk.dtype)
        return self.chunk[self.used - days : self.used], outcomes

    def latest_costs(self, days: int) -> NDArray[Any]:
        rows, outcomes = self.latest(days)
        if self.losses:
            return self.losses.of(rows, outcomes[:, None])
        if self.settings.takes_advice:
            return np.asarray(rows ^ outcomes[:, None])
        return np.asarray(as_costs(rows)) if self.settings.gains else rows

    def last_costs(self) -> NDArray[Any]:
        """As exact as they were given."""
        day = self.days - 1
        costs = self.costs(slice(day, day + 1)) if day in self.exact else self.latest_costs(1)
        return np.asarray(costs[0])

    def totals(self, span: slice) -> Vector:
        return Vector(list(map(mpq, exact_totals(self.table(span)).costs)))

    def pairs(self, span: slice) -> Pair:
        return self.table(span).pairs(slice(0, span.stop - span.start))
