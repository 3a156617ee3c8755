"""The player that blends forecasts, in doubles."""

from typing import Any

import numpy as np
from gmpy2 import mpq

from reference.algorithm import State, expected_cost
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.arithmetic.rigorous import at_bits
from reference.fast import pairs
from reference.fast.daily.drawing import FloatPlayer
from reference.fast.daily.rows import PLAIN, Amounts
from reference.fast.forecasts import Losses
from reference.fast.isolation import isolated
from reference.fast.paths import COST_DRIFT
from reference.fast.scaled import MARGIN, around
from reference.fast.weights.weigher import PRECISE_BITS
from reference.feedback import Day


class Blending(FloatPlayer):
    def __init__(self, settings: Any) -> None:
        self._losses, self._amounts = Losses(settings), Amounts(settings.columns, *settings.range)
        self._point = np.zeros(())  # NumPy is quicker with this than with a float
        self._row: Any = None
        self._forecasts = np.zeros(0)
        super().__init__(settings)

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        self._row = None  # its blend had the old drift
        super()._next_stretch(most_drift)

    def _daily_error(self) -> float:
        return 2 * self._losses.blend_error(self._drift, len(self._ones)) + self._losses.error

    def _read(self, values: Any) -> None:
        """Keeps the row as doubles, as bytes or an exact vector, and its blend."""
        forecasts = self._amounts.read(values)
        if forecasts is None:
            self._row = self.settings.feedback.row(self.settings, values)
            forecasts = np.array(self._in_units(self._row.fractions()), np.float64)
        else:
            self._row = forecasts.tobytes()
        weights, self._forecasts = self._weigher.weights, forecasts
        self._blend = float(weights.dot(forecasts)) / float(weights.dot(self._ones))

    def _in_units(self, scaled: list[Any]) -> list[Any]:
        return self.settings.feedback.in_units(self.settings, scaled)

    def update(self, values: Any, outcome: Any) -> None:
        if values is not self._forecasts or values.tobytes() != self._row:  # as it was blended
            self._read(values)
        row, forecasts, amounts, day = self._row, self._forecasts, self._amounts, None
        is_plain = type(outcome) in PLAIN and amounts.lowest <= outcome <= amounts.highest
        if not is_plain or type(row) is not bytes:
            day = Day(self._scaled(row), self.settings.feedback.outcome(self.settings, outcome))
            (outcome,) = self._in_units([day.outcome])
        self._point[()] = point = float(outcome)
        self.history.record(forecasts, outcome if day else point, day)
        self._row = None
        lost = self._losses.of_one(self._blend, point)
        self._play(self._losses.of(forecasts, self._point), lost)

    def _scaled(self, row: Any) -> Any:
        if type(row) is not bytes:
            return row
        return self.settings.feedback.row(self.settings, np.frombuffer(row).tolist())

    def blend(self, forecasts: Any) -> Real:
        self._read(forecasts)
        return _Blend(self._blend, (self, self._row, self.history.days, self._drift))

    @isolated
    def enclose(self, estimate: float, row: Any, days: int, drift: float, bits: int) -> Interval:
        width, columns = float(self._losses.width), len(self._ones)
        if bits <= FIRST_BITS:
            return around(estimate, MARGIN * width * self._losses.blend_error(drift, columns))
        if bits > PRECISE_BITS:
            blend = self.settings.predict(
                State(self.weights(days, bits), 0), self._scaled(row), at_bits(bits)
            )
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

    def __init__(self, estimate: float, origin: tuple[Any, ...]) -> None:
        self._estimate, self._origin, self._enclosures = estimate, origin, {}

    @property
    def estimate(self) -> float:
        return self._estimate

    def _enclose(self, bits: int) -> Interval:
        player, *day = self._origin
        enclosure: Interval = player.enclose(self._estimate, *day, bits)
        return enclosure

    def _solve(self) -> None:
        return None
