"""Players that keep their weights as doubles, and bound the drift of those."""

from bisect import bisect
from collections.abc import Iterator
from typing import Any

import numpy as np
from gmpy2 import mpq

from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS
from reference.arithmetic.vectors import Vector
from reference.fast import precise
from reference.fast.daily.exact import Gathered
from reference.fast.daily.players import DIGITS, Player, random_digits
from reference.fast.daily.rows import Amounts, labels
from reference.fast.daily.weighers import Shared, Weigher
from reference.fast.isolation import isolated
from reference.fast.scaled import MARGIN, UNIT, Floats, around
from reference.fast.shares import COST_DRIFT, PROBABILITY_DRIFT, normalise
from reference.feedback import as_costs, wrong

_CELL = 2.0**-DIGITS
_CLOSER = 2  # a cheap anchor is tried first, if it drifts so many times less
_NEGLIGIBLE = mpq(1, 2**190)  # of the total: a lighter weight may be held as any other such

_accumulate: Any = np.add.accumulate


class FloatPlayer(Player):
    """The days go by in stretches, within which the weights stay in range and need no care."""

    def __init__(self, settings: Algorithm, weigher: Weigher) -> None:
        super().__init__(settings)
        self._weigher, self._ones = weigher, np.ones(settings.columns)
        self._ends = np.empty(settings.columns)  # of each expert's share
        self._gathered = None if isinstance(weigher, Shared) else Gathered(self.history)
        self._precise: precise.Precise | None = None
        self._total, self._radius = mpq(0), 0.0  # of the stretches before this one
        self._paid, self._length, self._left, self._potential = 0.0, 0, 0, 0.0
        self._drift = self._margin = 0.0
        self._next_stretch()

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        self._total, self._radius = self._total + mpq(self._paid), self._error()
        self._length, self._drift = self._weigher.stretch(self.history, most_drift)
        self._paid, self._left, self._potential = 0.0, self._length, 0.0
        self._margin = MARGIN * (self._drift / 2 + UNIT * (2 * len(self._ones) + 6))

    def _daily_error(self) -> float:
        return self._drift + UNIT * (2 * len(self._ones) + 4)

    def _error(self) -> float:
        days = self._length - self._left
        return self._radius + days * (self._daily_error() + UNIT * days)

    def _play(self, costs: Floats, score: float | None = None) -> None:
        """The day is in the history already. Its score is by default its expected cost."""
        if score is None:
            weights = self._weigher.weights
            score = float(weights.dot(costs)) / (self._potential or float(weights.dot(self._ones)))
        self._weigher.step(costs)
        self._paid += score
        self._potential = 0.0
        self._left -= 1
        if not self._left:
            self._next_stretch()

    def score(self) -> Interval:
        return around(self._total + mpq(self._paid), MARGIN * self._error())

    @isolated
    def weights(self, days: int, bits: int) -> Vector:
        if self._gathered is None:
            return super().weights(days, bits)
        return self._gathered.weights(days, max(bits, WORKING_BITS))

    def precisely(self) -> precise.Precise:
        self._precise = self._precise or precise.Precise(self.history)
        return self._precise

    def total(self) -> Real:
        return precise.narrowed(super().total(), self.settings, self.precisely, self.days)

    def shares(self) -> Floats:
        if self._drift > PROBABILITY_DRIFT:
            self._next_stretch(PROBABILITY_DRIFT)
        if self._drift > PROBABILITY_DRIFT:  # it keeps no anchor
            return normalise(self._weigher.anchored(self.history, 0)[0].copy())
        return normalise(self._weigher.weights.copy())

    def choose(self, rng: Any) -> int:
        drawn, ends = random_digits(rng), _accumulate(self._weigher.weights, out=self._ends).data
        self._potential = total = ends[-1]
        point, margin = drawn * _CELL * total, self._margin * total
        expert: int = bisect(ends, point - margin)
        return expert if ends[expert] > point + margin else self._choose_exactly(rng, drawn)

    def _enclosures(self) -> Iterator[list[Any]]:
        yield self._enclosure(self._drift / _CLOSER)
        yield self._enclosure(0)

    @isolated
    def _enclosure(self, most_drift: float) -> list[Interval]:
        weights, drift = self._weigher.anchored(self.history, most_drift)
        slack = Interval.around(mpq(MARGIN * drift), WORKING_BITS)
        spread, floor = 1 + slack.hull(-slack), _NEGLIGIBLE * mpq(weights.max())
        least = Interval.around(floor, WORKING_BITS).hull(Interval.around(-floor, WORKING_BITS))
        return [spread * mpq(weight) + least for weight in weights.tolist()]


class Paying(FloatPlayer):
    def __init__(self, settings: Algorithm, weigher: Weigher) -> None:
        super().__init__(settings, weigher)
        self._amounts, self._gains = Amounts(settings.columns, -1, 1), settings.gains

    def update(self, values: Any, outcome: Any) -> None:
        costs, day = self._amounts.read(values), None
        if costs is None:
            day = self.settings.read(values)
            bottom = int(day.values.denominator)
            costs = np.array([int(top) / bottom for top in day.values.numerators])
        self.history.record(costs, None, day)
        self._play(as_costs(costs) if self._gains else costs)


class Following(FloatPlayer):
    def __init__(self, settings: Algorithm, weigher: Weigher) -> None:
        super().__init__(settings, weigher)
        self._costs = [wrong(np.array([0.0, 1.0]), outcome) for outcome in (0, 1)]

    def advice(self, values: Any) -> bytes:
        return labels(values, len(self._ones)) or super().advice(values)

    def update(self, values: Any, outcome: Any) -> None:
        advice = np.frombuffer(self.advice(values), np.uint8)
        outcome = self.settings.feedback.outcome(self.settings, outcome)
        self.history.record(advice, outcome)
        self._play(self._costs[outcome].take(advice))
