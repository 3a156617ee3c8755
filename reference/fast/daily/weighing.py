"""Players that keep their weights as doubles, and bound the drift of those.

A day takes about two microseconds, so each call and each attribute on its way shows.
"""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import ndarray
from numpy.typing import NDArray

from reference.algorithm import Algorithm, State, expected_cost
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.arithmetic.vectors import Vector
from reference.fast import isolated, pairs
from reference.fast.daily.players import DIGITS, Player, random_digits
from reference.fast.daily.rows import DOUBLE, PLAIN, Amounts, labels
from reference.fast.paths import COST_DRIFT, PROBABILITY_DRIFT, means, normalise
from reference.fast.scaled import MARGIN, UNIT, Floats, around
from reference.fast.weights import weigher_for
from reference.fast.weights.weigher import PRECISE_BITS, narrowed
from reference.feedback import Day, as_costs, wrong

LONGEST_STRETCH = 384  # days. The error of a sum of costs grows as the square of this
_FEWEST_DAYS, _STRETCH_CELLS = 32, 2**17
_CELL = 2.0**-DIGITS
_CLOSER = 2  # a cheap anchor is tried first, if it drifts so many times less
_NEGLIGIBLE = mpq(1, 2**190)  # of the total: a lighter weight may be held as any other such

_accumulate: Any = np.add.accumulate


class _Views:
    """An array with views that are quick to index. A copy has to make its own."""

    def __init__(self, array: Floats) -> None:
        self.array = array
        self.parts: Any = array.data if array.ndim == 1 else list(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Views, (self.array,)


class FloatPlayer(Player):
    """The days go by in stretches, within which the weights stay in range and need no care.

    `_seen` has the weights as each day of the stretch began, so that all are scored together.
    """

    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._weigher, self._ones = weigher_for(self.history), np.ones(settings.columns)
        longest = min(LONGEST_STRETCH, max(_FEWEST_DAYS, _STRETCH_CELLS // settings.columns))
        self._seen = _Views(np.zeros((longest + 1, settings.columns)))
        self._ends = _Views(np.zeros(settings.columns))  # of each expert's share
        self._total, self._radius = mpq(0), 0.0  # of the days that have been scored
        self._played = self._scored = 0  # days of this stretch
        self._weights = self._ones
        self._next_stretch()

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        self._score_days()
        rows = self._seen.parts
        rows[0][:] = self._weights
        self._weights, self._played, self._scored = rows[0], 0, 0
        stretch = self._weigher.stretch(rows[0], len(rows) - 1, most_drift)
        self._length, self._drift, self._step = stretch
        self._margin = MARGIN * (self._drift / 2 + UNIT * (2 * len(self._ones) + 6))
        self.history.make_room(self._length)

    def _play(self, row: NDArray[Any], costs: Floats) -> None:
        history, played, step = self.history, self._played + 1, self._step
        history.chunk[history.used] = row
        history.used += 1
        step(self._weights, costs, after := self._seen.parts[played])
        self._weights, self._played = after, played
        if played == self._length:
            self._next_stretch()

    def _score_days(self) -> None:
        if days := self._played - self._scored:
            scores, error = self._scores(self._seen.array[self._scored : self._played])
            self._total += mpq(scores.sum())
            self._radius += days * (error + UNIT * days)
            self._scored = self._played

    def _scores(self, weights: Floats) -> tuple[Floats, float]:
        """Of the latest days, and what each can be off by."""
        scores = means(weights, self.history.latest_costs(len(weights)))
        return scores, self._drift + UNIT * (2 * len(self._ones) + 4)

    @isolated
    def score(self) -> Interval:
        self._score_days()
        return around(self._total, MARGIN * self._radius)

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
        return normalise(self._weights.copy())

    def choose(self, rng: Any) -> int:
        drawn = rng.getrandbits(DIGITS) if type(rng) is Random else random_digits(rng)
        _accumulate(self._weights, out=self._ends.array)
        total = (ends := self._ends.parts)[-1]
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
        costs = self._amounts.read(values)
        if costs is None:
            self.history.exact[self.days] = day = self.settings.read(values)
            bottom = int(day.values.denominator)
            costs = np.array([int(top) / bottom for top in day.values.numerators])
        self._play(costs, as_costs(costs) if self._gains else costs)


class Following(FloatPlayer):
    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._costs = [wrong(np.array([0.0, 1.0]), outcome) for outcome in (0, 1)]

    def advice(self, values: Any) -> bytes:
        return labels(values, len(self._ones)) or super().advice(values)

    def update(self, values: Any, outcome: Any) -> None:
        advice = np.frombuffer(self.advice(values), np.uint8)
        outcome = self.settings.feedback.outcome(self.settings, outcome)
        self.history.outcomes.append(outcome)
        self._play(advice, self._costs[outcome].take(advice))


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
