"""The days that a learner has played, kept so that any answer can be worked out exactly."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic.numbers import fraction, rational
from reference.fast import entries
from reference.fast.pairs import Pair
from reference.fast.table import Table
from reference.feedback import Day


class History:
    """A row is the bytes of its doubles or labels, or else a `Day`."""

    def __init__(self, settings: Algorithm) -> None:
        self.settings = settings
        self.rows: list[bytes | Day] = []
        self.outcomes: list[Any] = []  # if the algorithm is told any
        self._dtype = np.uint8 if settings.takes_advice else np.float64
        self._latest: dict[int | None, tuple[int, Any]] = {}

    @cached_property
    def working_bits(self) -> int | None:
        return play.working_bits(self.settings)

    def day(self, index: int) -> Day:
        row = self.rows[index]
        if isinstance(row, Day):
            return row
        outcome = self.outcomes[index] if self.outcomes else None
        return self.settings.read(np.frombuffer(row, self._dtype).tolist(), outcome)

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
        """Records a day, unless the algorithm refuses it."""
        days, bits = len(self.rows), self.working_bits
        state = play.advance(self.settings, self.state(days, bits), day, bits)
        self.rows.append(day)
        self._latest[bits] = days + 1, state

    def table(self, span: slice) -> Table:
        return self._table(self.rows[span], self.outcomes[span])

    def alone(self, row: bytes | Day, outcome: Any) -> Table:
        """A day that is not recorded yet."""
        return self._table([row], [outcome])

    def _table(self, rows: list[Any], outcomes: list[Any]) -> Table:
        has_outcomes = self.settings.feedback.has_outcomes
        if Day in set(map(type, rows)):
            values = np.array(list(map(self._fractions, rows)))
            outcomes = list(map(rational, outcomes)) if has_outcomes else []
        else:
            values = np.frombuffer(b"".join(rows), self._dtype).reshape(-1, self.settings.columns)
        return Table(self.settings, values, np.array(outcomes) if has_outcomes else None)

    def _fractions(self, row: bytes | Day) -> list[Any]:
        if isinstance(row, Day):
            return self.settings.feedback.in_units(self.settings, row.values.fractions())
        return [fraction(value) for value in entries.exact(np.frombuffer(row))]

    def costs(self, span: slice) -> NDArray[Any]:
        return self.table(span).costs(slice(0, span.stop - span.start))

    def pairs(self, span: slice) -> Pair:
        return self.table(span).pairs(slice(0, span.stop - span.start))
