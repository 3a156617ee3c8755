"""A whole run of any algorithm, by its own day on enclosures. It is what has no fast path."""

from math import ulp
from typing import Any

import gmpy2
import numpy as np

from reference import play
from reference.algorithm import EXPECTED_COST, Algorithm
from reference.arithmetic.numbers import nearest_double
from reference.arithmetic.rigorous import WORKING_BITS, at_bits, enclosed
from reference.arithmetic.vectors import Vector
from reference.errors import TooWideError
from reference.fast.scaled import Floats
from reference.fast.table import CheckedTable

BITS = (WORKING_BITS, 512, 2048, 8192)
_WIDTH = 2.0**-50  # of the potential's enclosure, as a part of it
_DOUBLES = gmpy2.context(precision=53)


class Replayed:
    """Raises `TooWideError` where the most bits do not give the day's probabilities."""

    def __init__(self, table: CheckedTable) -> None:
        settings = self._settings = table.settings
        self._ends = settings.feedback.in_units(settings, [0, 1])
        self._rows = np.empty((len(table) + 1, settings.columns))
        self.predictions: list[Any] = []
        # A tie between two sides shows only in exact weights.
        for bits in (None,) if settings.votes and play.is_rational(settings) else BITS:
            if (reached := self._play(table, bits)) > len(table):
                return
        raise TooWideError(reached)

    def _play(self, table: CheckedTable, bits: int | None) -> int:
        """How many rows of probabilities so many bits settle."""
        settings, math = table.settings, at_bits(bits or WORKING_BITS)
        days = (table.day(span.start) for span in table.spans(1))
        self.predictions.clear()
        for index, state in enumerate(play.states(settings, days, bits)):
            shares = shares_of(state.weights, math.bits)
            if shares is None or (settings.votes and type(state.score) is not int):
                return index
            self._rows[index] = shares
            self.total = state.score
            if settings.scored != EXPECTED_COST and index < len(table):
                said = settings.predict(state, table.day(index).values, math)
                self.predictions.append(said if settings.votes else _double(settings, said))
        return len(self._rows)

    @property
    def prediction_error(self) -> float:
        return (
            0.0 if self._settings.votes else 8 * _WIDTH * float(max(map(abs, self._ends))) + ulp(0)
        )

    def probabilities(self, table: CheckedTable, first: int) -> Floats:
        return self._rows[first:].copy()


def shares_of(weights: Vector, bits: int) -> list[float] | None:
    """None if the weights are not enclosed closely enough."""
    weights = weights.enclose(bits)
    least, most = weights.total().lower, weights.total().upper
    # The total's width is the sum of the weights' widths, so it bounds the error in all the shares.
    if not (least > 0 and float(_DOUBLES.div(_DOUBLES.sub(most, least), least)) <= _WIDTH):
        return None
    return [float(_DOUBLES.div(each.upper, most)) for each in weights.entries]


def _double(settings: Algorithm, blend: Any) -> float:
    (in_units,) = settings.feedback.in_units(settings, [enclosed(blend, WORKING_BITS)])
    return nearest_double(in_units.upper)
