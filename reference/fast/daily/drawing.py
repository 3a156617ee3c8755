"""Players that keep their weights as doubles, and bound the drift of those.

A day takes about two microseconds, so each call and each attribute on its way shows.
"""

from bisect import bisect
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from gmpy2 import mpq

from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS
from reference.arithmetic.vectors import Vector
from reference.fast.daily.players import DIGITS, Player, random_digits
from reference.fast.daily.rows import Amounts, labels
from reference.fast.isolation import isolated
from reference.fast.paths import COST_DRIFT, PROBABILITY_DRIFT, normalise
from reference.fast.scaled import MARGIN, UNIT, Floats, around
from reference.fast.weights.choice import weigher_for
from reference.fast.weights.weigher import narrowed
from reference.feedback import as_costs, wrong

_CELL = 2.0**-DIGITS
_CLOSER = 2  # a cheap anchor is tried first, if it drifts so many times less
_NEGLIGIBLE = mpq(1, 2**190)  # of the total: a lighter weight may be held as any other such

_accumulate: Any = np.add.accumulate


class FloatPlayer(Player):
    """The days go by in stretches, within which the weights stay in range and need no care."""

    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._weigher, self._ones = weigher_for(self.history), np.ones(settings.columns)
        self._ends = np.empty(settings.columns)  # of each expert's share
        self._total, self._radius = mpq(0), 0.0  # of the stretches before this one
        self._paid, self._length, self._left, self._potential = 0.0, 0, 0, 0.0
        self._drift = self._margin = 0.0
        self._next_stretch()

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        self._total, self._radius = self._total + mpq(self._paid), self._error()
        self._length, self._drift = self._weigher.stretch(most_drift)
        self._paid, self._left, self._potential = 0.0, self._length, 0.0
        self._margin = MARGIN * (self._drift / 2 + UNIT * (2 * len(self._ones) + 6))

    def _daily_error(self) -> float:
        return self._drift + UNIT * (2 * len(self._ones) + 4)

    def _error(self) -> float:
        days = self._length - self._left
        return self._radius + days * (self._daily_error() + UNIT * days)

    def _play(self, costs: Floats, score: float | None = None) -> None:
        """The day is in the history already. Its score is by default its expected cost."""
        weigher = self._weigher
        if score is None:
            weights = weigher.weights
            score = weights.dot(costs) / (self._potential or weights.dot(self._ones))
        weigher.step(costs)
        self._paid += score
        self._potential = 0.0
        self._left -= 1
        if not self._left:
            self._next_stretch()

    def score(self) -> Interval:
        return around(self._total + mpq(self._paid), MARGIN * self._error())

    @isolated
    def weights(self, days: int, bits: int) -> Vector:
        weights = self._weigher.exactly(days, max(bits, WORKING_BITS))
        return super().weights(days, bits) if weights is None else weights

    def total(self) -> Real:
        return narrowed(super().total(), lambda: self._weigher, self.days)

    def shares(self) -> Floats:
        if self._drift > PROBABILITY_DRIFT:
            self._next_stretch(PROBABILITY_DRIFT)
        if self._drift > PROBABILITY_DRIFT:  # it keeps no anchor
            return normalise(self._weigher.anchored(self.days, 0)[0].relative()[0])
        return normalise(self._weigher.weights.copy())

    def choose(self, rng: Any) -> int:
        drawn = rng.getrandbits(DIGITS) if type(rng) is Random else random_digits(rng)
        ends = _accumulate(self._weigher.weights, out=self._ends).data
        self._potential = total = ends[-1]
        point, margin = drawn * _CELL * total, self._margin * total
        expert: int = bisect(ends, point - margin)
        return expert if ends[expert] > point + margin else self._choose_exactly(rng, drawn)

    def _enclosures(self) -> Iterator[list[Any]]:
        yield self._enclosure(self._drift / _CLOSER)
        yield self._enclosure(0)

    @isolated
    def _enclosure(self, most_drift: float) -> list[Interval]:
        anchored, drift = self._weigher.anchored(self.days, most_drift)
        (weights,) = anchored.relative().tolist()
        spread, least = around(1, MARGIN * drift, WORKING_BITS), around(0, _NEGLIGIBLE)
        return [spread * mpq(weight) + least for weight in weights]


class Paying(FloatPlayer):
    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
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
    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._costs = [wrong(np.array([0.0, 1.0]), outcome) for outcome in (0, 1)]

    def advice(self, values: Any) -> bytes:
        return labels(values, len(self._ones)) or super().advice(values)

    def update(self, values: Any, outcome: Any) -> None:
        advice = np.frombuffer(self.advice(values), np.uint8)
        outcome = self.settings.feedback.outcome(self.settings, outcome)
        self.history.record(advice, outcome)
        self._play(self._costs[outcome].take(advice))
