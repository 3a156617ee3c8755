"""The player that blends forecasts, in doubles."""

from fractions import Fraction
from typing import Any

import numpy as np
from gmpy2 import mpq

from reference.algorithm import expected_cost
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.fast import pairs, precise
from reference.fast.daily.drawing import Weighing
from reference.fast.daily.rows import PLAIN, Amounts
from reference.fast.daily.weighers import Weigher
from reference.fast.forecasts import Losses
from reference.fast.isolation import isolated
from reference.fast.scaled import MARGIN, Floats, around
from reference.feedback import Day


class Blending(Weighing):
    def __init__(self, settings: Any, weigher: Weigher) -> None:
        self._losses, self._amounts = Losses(settings), Amounts(settings.columns, *settings.range)
        self._point = np.zeros(())  # NumPy is quicker with this than with a float
        super().__init__(settings, weigher)

    def _daily_error(self) -> float:
        return 2 * self._losses.blend_error(self._drift, len(self._ones)) + self._losses.error

    def _read(self, values: Any) -> tuple[Any, Floats]:
        """The row as it is kept, without its outcome, and as doubles."""
        forecasts = self._amounts.read(values)
        if forecasts is not None:
            return forecasts.tobytes(), forecasts
        scaled = self.settings.feedback.row(self.settings, values)
        return scaled, np.array(self._in_units(scaled.fractions()), np.float64)

    def _in_units(self, scaled: list[Any]) -> list[Any]:
        return self.settings.feedback.in_units(self.settings, scaled)

    def _mean(self, forecasts: Floats) -> float:
        weights = self._weigher.weights
        self._potential = self._potential or weights.dot(self._ones)
        return float(weights.dot(forecasts) / self._potential)

    def update(self, values: Any, outcome: Any) -> None:
        (row, forecasts), amounts = self._read(values), self._amounts
        if type(outcome) in PLAIN and amounts.lowest <= outcome <= amounts.highest:
            point = outcome = float(outcome)
        else:
            (outcome,) = self._in_units([self.settings.feedback.outcome(self.settings, outcome)])
            point = float(outcome)
        if type(row) is not bytes or type(outcome) is Fraction:
            row = Day(self._scaled(row), self.settings.feedback.outcome(self.settings, outcome))
        if self._weigher.may_refuse:
            self._weigher.admit(self.history.alone(row, outcome))
        self._rows.append(row)
        self._outcomes.append(outcome)
        self._point[()] = point
        lost = self._losses.of_one(self._mean(forecasts), point)
        self._play(self._losses.of(forecasts, self._point), lost)

    def _scaled(self, row: Any) -> Any:
        if type(row) is not bytes:
            return row
        return self.settings.feedback.row(self.settings, np.frombuffer(row).tolist())

    def blend(self, forecasts: Any) -> Real:
        row, doubles = self._read(forecasts)
        return _Blend(self._mean(doubles), (self, row, len(self._rows), self._drift))

    @isolated
    def enclose(self, estimate: float, row: Any, days: int, drift: float, bits: int) -> Interval:
        width, columns = float(self._losses.width), len(self._ones)
        if bits <= FIRST_BITS:
            return around(estimate, MARGIN * width * self._losses.blend_error(drift, columns))
        if bits > precise.BITS:
            return self.exact_blend(self._scaled(row), days, bits)
        weights, drift = self.precisely().weights(days)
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
