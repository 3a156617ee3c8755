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

LONGEST_STRETCH = 1024
_FEWEST_DAYS, _STRETCH_CELLS = 32, 2**19
_CELL = 2.0**-DIGITS
_CLOSER = 2  # a cheap anchor is tried first, if it drifts so many times less
_NEGLIGIBLE = mpq(1, 2**190)  # of the total: a lighter weight may be held as any other such

_accumulate: Any = np.add.accumulate


class FloatPlayer(Player):
    """The days go by in stretches, within which the weights stay in range and need no care.

    A stretch's days are scored together, when it ends or when the total is read.
    """

    def __init__(self, settings: Algorithm, longest: int, seen: Any = None) -> None:
        super().__init__(settings)
        self._seen = seen  # rows for the weights as each day begins, if the scores need them
        self._plain: Amounts | None = None  # reads a row that is all there is to its day
        self._weigher, self._longest = weigher_for(self.history), longest
        self._weights, self._ones = np.ones(settings.columns), np.ones(settings.columns)
        self._total, self._radius = mpq(0), 0.0  # of the days that have been scored
        self._played = self._scored = 0  # days of this stretch
        self._next_stretch()

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        self._score_days()
        stretch = self._weigher.stretch(self._weights, self._longest, most_drift)
        self._length, self._drift, self._step = stretch
        self._played = self._scored = 0
        self.history.make_room(self._length)

    def update(self, values: Any, outcome: Any) -> None:
        row = costs = None if self._plain is None else self._plain.read(values)
        if costs is None:
            row, costs = self._day(values, outcome)
        history, played, step = self.history, self._played + 1, self._step
        history.chunk[history.used] = row
        history.used += 1
        step(self._weights, costs, after := costs if self._seen is None else self._seen[played])
        self._weights, self._played = after, played
        if played == self._length:
            self._next_stretch()

    def _day(self, values: Any, outcome: Any) -> tuple[NDArray[Any], Floats]:
        """The row and the costs. All else that there is to keep of the day goes in the history."""
        raise NotImplementedError

    def _score_days(self) -> None:
        if days := self._played - self._scored:
            scores, error = self._scores(days)
            self._total += mpq(scores.sum())
            self._radius += days * (error + UNIT * days)
            self._scored = self._played

    def _scores(self, days: int) -> tuple[Floats, float]:
        """Of the latest days, and what each can be off by."""
        raise NotImplementedError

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


class _Ends:
    """Where each expert's share ends. `bisect` is quick on the view, which cannot be copied."""

    def __init__(self, columns: int) -> None:
        self.array = np.empty(columns)
        self.view: Any = self.array.data

    def __reduce__(self) -> tuple[Any, ...]:
        return _Ends, self.array.shape


class Drawing(FloatPlayer):
    def __init__(self, settings: Algorithm) -> None:
        longest = min(LONGEST_STRETCH, max(_FEWEST_DAYS, _STRETCH_CELLS // settings.columns))
        super().__init__(settings, longest, np.zeros((longest + 1, settings.columns)))
        self._ends = _Ends(settings.columns)

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        super()._next_stretch(most_drift)
        self._seen[0] = self._weights
        self._weights = self._seen[0]
        self._margin = MARGIN * (self._drift / 2 + UNIT * (2 * len(self._ones) + 6))

    def _scores(self, days: int) -> tuple[Floats, float]:
        scores = means(self._seen[self._scored : self._played], self.history.latest_costs(days))
        return scores, self._drift + UNIT * (2 * len(self._ones) + 4)

    def choose(self, rng: Any) -> int:
        drawn = rng.getrandbits(DIGITS) if type(rng) is Random else random_digits(rng)
        _accumulate(self._weights, out=self._ends.array)
        total = (ends := self._ends.view)[-1]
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


class Paying(Drawing):
    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._amounts = Amounts(settings.columns, -1, 1)
        self._plain = None if settings.gains else self._amounts

    def _day(self, values: Any, outcome: Any) -> tuple[NDArray[Any], Floats]:
        costs = self._amounts.read(values)
        if costs is None:
            self.history.exact[self.days] = day = self.settings.read(values)
            bottom = int(day.values.denominator)
            costs = np.array([int(top) / bottom for top in day.values.numerators])
        return costs, as_costs(costs) if self.settings.gains else costs


class Following(Drawing):
    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._costs = [wrong(np.array([0.0, 1.0]), outcome) for outcome in (0, 1)]

    def advice(self, values: Any) -> bytes:
        return labels(values, len(self._ones)) or super().advice(values)

    def _day(self, values: Any, outcome: Any) -> tuple[NDArray[Any], Floats]:
        advice = np.frombuffer(self.advice(values), np.uint8)
        outcome = self.settings.feedback.outcome(self.settings, outcome)
        self.history.outcomes.append(outcome)
        return advice, self._costs[outcome].take(advice)


class Blending(FloatPlayer):
    """`_blend` is today's blend of `_row`: the bytes of doubles, or else an exact vector."""

    def __init__(self, settings: Any) -> None:
        super().__init__(settings, LONGEST_STRETCH)
        self._losses: Any = self.history.losses
        self._amounts = Amounts(settings.columns, *settings.range)
        self._point = np.zeros(())  # NumPy is quicker with this than with a float
        self._blends: list[float] = []  # that have not been scored

    def _next_stretch(self, most_drift: float = COST_DRIFT / 2) -> None:
        self._row: Any = None  # its blend had the old drift
        super()._next_stretch(most_drift)

    def _scores(self, days: int) -> tuple[Floats, float]:
        blends, self._blends = np.array(self._blends), []
        error = 2 * self._losses.blend_error(self._drift, len(self._ones)) + self._losses.error
        return self._losses.of(blends, self.history.latest(days)[1]), error

    def _read(self, values: Any) -> Floats:
        forecasts: Floats | None = self._amounts.read(values)
        if forecasts is None:
            row: Any = self.settings.feedback.row(self.settings, values)
            forecasts = np.array(self._in_units(row.fractions()), np.float64)
        elif (row := forecasts.tobytes()) == self._row:
            return forecasts
        weights, self._row = self._weights, row
        self._blend = float(weights.dot(forecasts)) / float(weights.dot(self._ones))
        return forecasts

    def _scaled(self, row: Any) -> Any:
        if type(row) is not bytes:
            return row
        return self.settings.feedback.row(self.settings, np.frombuffer(row).tolist())

    def _in_units(self, scaled: list[Any]) -> list[Any]:
        return self.settings.feedback.in_units(self.settings, scaled)

    def _day(self, values: Any, outcome: Any) -> tuple[NDArray[Any], Floats]:
        is_array = type(values) is ndarray and values.dtype is DOUBLE and values.ndim == 1
        forecasts = values if is_array and values.tobytes() == self._row else self._read(values)
        amounts, point = self._amounts, self._point
        is_plain = type(outcome) in PLAIN and amounts.lowest <= outcome <= amounts.highest
        if is_plain and type(self._row) is bytes:
            point[()] = outcome = float(outcome)
        else:
            day = Day(
                self._scaled(self._row), self.settings.feedback.outcome(self.settings, outcome)
            )
            self.history.exact[self.days], (outcome,) = day, self._in_units([day.outcome])
            point[()] = float(outcome)
        self.history.outcomes.append(outcome)
        self._blends.append(self._blend)
        self._row = None
        return forecasts, self._losses.of(forecasts, point)

    def blend(self, forecasts: Any) -> Real:
        self._read(forecasts)
        blend = _Blend.__new__(_Blend)
        blend.estimate = self._blend
        blend.origin = self, self._row, len(self.history.outcomes), self._drift
        return blend

    @isolated
    def enclose(self, estimate: float, row: Any, days: int, drift: float, bits: int) -> Interval:
        width, columns = float(self._losses.width), len(self._ones)
        if bits <= FIRST_BITS:
            return around(estimate, MARGIN * width * self._losses.blend_error(drift, columns))
        if bits > PRECISE_BITS:
            state = State(self.weights(days, bits), 0)
            blend = self.settings.predict(state, self._scaled(row), at_bits(bits))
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
