"""The player that blends forecasts, in doubles."""

from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import ndarray

from reference.algorithm import State, expected_cost
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.arithmetic.rigorous import at_bits
from reference.fast import pairs
from reference.fast.daily.drawing import FloatPlayer
from reference.fast.daily.rows import DOUBLE, PLAIN, Amounts
from reference.fast.isolation import isolated
from reference.fast.paths import means
from reference.fast.scaled import MARGIN, Floats, around
from reference.fast.weights.weigher import PRECISE_BITS
from reference.feedback import Day


class Blending(FloatPlayer):
    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        self._losses: Any = self.history.losses
        self._amounts = Amounts(settings.columns, *settings.range)
        self._point = np.zeros(())  # NumPy is quicker with this than with a float
        self._known: bytes | None = None  # the row last blended, which needs no second check

    def _scores(self, weights: Floats) -> tuple[Floats, float]:
        forecasts, outcomes = self.history.latest(len(weights))
        error = 2 * self._losses.blend_error(self._drift, len(self._ones)) + self._losses.error
        return self._losses.of(means(weights, forecasts), outcomes), error

    def _exactly(self, values: Any) -> tuple[Any, Floats]:
        """The row scaled to [0, 1], and its nearest doubles."""
        row = self.settings.feedback.row(self.settings, values)
        return row, np.array(self._in_units(row.fractions()), np.float64)

    def _in_units(self, scaled: list[Any]) -> list[Any]:
        return self.settings.feedback.in_units(self.settings, scaled)

    def update(self, values: Any, outcome: Any) -> None:
        amounts, point = self._amounts, self._point
        is_array = type(values) is ndarray and values.dtype is DOUBLE and values.ndim == 1
        forecasts = values if is_array and values.tobytes() == self._known else amounts.read(values)
        is_plain = type(outcome) in PLAIN and amounts.lowest <= outcome <= amounts.highest
        if is_plain and forecasts is not None:
            point[()] = outcome = float(outcome)
        else:
            row, forecasts = self._exactly(values)
            day = Day(row, self.settings.feedback.outcome(self.settings, outcome))
            self.history.exact[self.days], (outcome,) = day, self._in_units([day.outcome])
            point[()] = float(outcome)
        self.history.outcomes.append(outcome)
        self._play(forecasts, self._losses.of(forecasts, point))

    def blend(self, forecasts: Any) -> Real:
        values = self._amounts.read(forecasts)
        if values is None:
            row, values = self._exactly(forecasts)
        else:
            row = self._known = values.tobytes()
        weights, blend = self._weights, _Blend.__new__(_Blend)
        blend.estimate = float(weights.dot(values)) / float(weights.dot(self._ones))
        blend.origin = self, row, len(self.history.outcomes), self._drift
        return blend

    @isolated
    def enclose(self, estimate: float, row: Any, days: int, drift: float, bits: int) -> Interval:
        width, columns = float(self._losses.width), len(self._ones)
        if bits <= FIRST_BITS:
            return around(estimate, MARGIN * width * self._losses.blend_error(drift, columns))
        if bits > PRECISE_BITS:
            scaled = self._exactly(np.frombuffer(row))[0] if type(row) is bytes else row
            blend = self.settings.predict(State(self.weights(days, bits), 0), scaled, at_bits(bits))
            return Interval.around(self._in_units([blend])[0], bits)
        weights, drift = self._weigher.precise_weights(days)
        if type(row) is bytes:
            values = pairs.of_entries(np.frombuffer(row))
        else:
            values = pairs.numbers(self._in_units(row.fractions()))
        rounding = self._losses.reach * (4 * pairs.summing_error(columns) + 2.0**-96)
        radius = mpq(MARGIN * width * (drift + rounding))
        return around(expected_cost(weights, values).exact(), radius, bits)


class _Blend(Real):
    """Made at next to no cost, since most are read only through `estimate`."""

    estimate: float = 0.0
    origin: tuple[Any, ...]

    @cached_property
    def _enclosures(self) -> dict[int, Interval]:  # type: ignore[override]
        return {}

    def _enclose(self, bits: int) -> Interval:
        player, *day = self.origin
        enclosure: Interval = player.enclose(self.estimate, *day, bits)
        return enclosure

    def _solve(self) -> None:
        return None
