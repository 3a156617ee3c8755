"""The right answer to a case: floats with a known error, and exact values where those are close."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import compress, islice
from typing import Any

import numpy as np
from gmpy2 import mpq

from proofs.conformance.suite.rates import Array, Motion, is_lazy, log_factors
from reference import play, runs
from reference.algorithm import TOTAL_LOSS, expected_cost
from reference.arithmetic import floats
from reference.arithmetic.intervals import Interval
from reference.arithmetic.rigorous import at_bits
from reference.cases import Case
from reference.errors import UndecidedError
from reference.feedback import FORECASTS, Day

BITS = 400  # for enclosures, which then are narrower than:
IRRATIONAL_ERROR = mpq(1, 2**256)
ROUNDING = 2.0**-50  # covers a few roundings of a number of size at most 1
_MOST_EXACT_DAYS = 5000
UNDERFLOW_NATS = 746  # the least double is e⁻⁷⁴⁵


class Truth:
    """`updated` marks the days on which lazy weights change; by default, the reference's own.

    A trial is not worth the exact reference: what is too close to call is let pass.
    """

    def __init__(self, case: Case, updated: Array | None = None, *, is_trial: bool = False) -> None:
        self.is_trial = is_trial
        self.case, settings = case, case.settings
        self.days = len(case.values)
        if is_lazy(settings) and updated is None:
            updated = np.asarray(self.run.predictions) != case.outcomes
        self.updated = updated
        # Forecasts are scaled from their range to [0, 1], which magnifies their rounding.
        ends = vars(settings)["range"] if settings.feedback is FORECASTS else (0, 1)
        self.low, self.span = Fraction(ends[0]), Fraction(ends[1] - ends[0])
        rounding = ROUNDING * (settings.columns + float(abs(self.low) / self.span))
        # How far a share can be off, and a sum of shares times numbers of size at most 1.
        self.error = runs.PROBABILITY_ERROR + rounding
        # A sum of probabilities drifts with its own weights and with the total: 2.1 covers both.
        self.sum_error = 2.1 * runs.PROBABILITY_DRIFT + rounding
        self._sides: dict[Fraction, Array] = {}

    @cached_property
    def exact_error(self) -> Any:
        """0 where the exact values are fractions, and short enough or needed to find a tie."""
        settings = self.case.settings
        is_product = Motion.of(settings) is Motion.PRODUCT and settings.scored != TOTAL_LOSS
        is_short = is_product and (settings.votes or self.days <= _MOST_EXACT_DAYS)
        return 0 if is_short and play.is_rational(settings) else IRRATIONAL_ERROR

    @cached_property
    def run(self) -> runs.Run:
        return self.case.run()

    @cached_property
    def _updates(self) -> tuple[runs.Run, Array]:
        """A run with these weights, and which of its rows is in force on each day."""
        case, updated = self.case, self.updated
        if updated is None:
            return self.run, np.arange(self.days + 1)
        # Lazy weights are those of the eager algorithm on the days of its mistakes.
        eager = case.settings.but(lazy=False)
        run = runs.Run(eager, case.values[updated], case.outcomes[updated])
        return run, np.concatenate([[0], np.cumsum(updated)])

    def following(self, erred: Array) -> "Truth":
        """The truth for an implementation that erred on these days."""
        if self.updated is None or np.array_equal(erred, self.updated):
            return self
        return Truth(self.case, erred, is_trial=self.is_trial)

    def scaled(self, values: Any) -> Array:
        """Values in a forecast's units, as parts of its range. Any others stay as they are."""
        doubles = np.asarray(values, float)
        is_unit = self.low == 0 and self.span == 1
        return doubles if is_unit else (doubles - float(self.low)) / float(self.span)

    def _costs_of(self, values: Array) -> Array:
        outcomes = self.case.outcomes
        today = Day(values, None if outcomes is None else self.scaled(outcomes)[:, None])
        return np.asarray(self.case.settings.costs(today, floats))

    @cached_property
    def costs(self) -> Array:
        return self._costs_of(self.scaled(self.case.values))

    @cached_property
    def shares(self) -> Array:
        run, rows = self._updates
        return np.asarray(run.probabilities()[rows])

    @cached_property
    def daily_costs(self) -> Array:
        return np.asarray((self.shares[:-1] * self.costs).sum(axis=1))

    @cached_property
    def blends(self) -> Array:
        """Of an algorithm that takes forecasts, as parts of their range."""
        return self.scaled(self.run.predictions)

    @property
    def daily_error(self) -> float:
        """How far a blend, or a day's expected cost, can be off."""
        blends = self.case.settings.scored == TOTAL_LOSS
        own = self.run.prediction_error / float(self.span) if blends else 0
        return max(self.sum_error, own) + ROUNDING

    @property
    def daily_scores(self) -> Array:
        """What each day adds to a total that is no count."""
        if self.case.settings.scored == TOTAL_LOSS:
            return self._costs_of(self.blends[:, None])[:, 0]
        return self.daily_costs

    def log_weights(self) -> Array:
        """Roughly. A product of factors is never rescaled, and any other rule's are its shares'."""
        settings = self.case.settings
        if (motion := Motion.of(settings)) is not Motion.OTHER:
            factors = log_factors(settings, self.costs)
            if self.updated is not None:
                factors = np.where(self.updated[:, None], factors, 0)
            given = settings.prior or settings.counts
            start = np.zeros(settings.columns)
            start[:] = [math.log(w.numerator) - math.log(w.denominator) for w in given or (1,)]
            logs = np.cumsum(np.vstack([start, factors]), axis=0)
            if motion is Motion.PRODUCT or np.allclose(shares_of_logs(logs), self.shares):
                return np.asarray(logs)
        gone = np.full(self.shares.shape, -UNDERFLOW_NATS - 0.5)
        return np.asarray(np.log(self.shares, out=gone, where=self.shares > 0))

    def depths(self) -> Array:
        """Roughly how many nats each weight is behind the greatest."""
        logs = self.log_weights()
        return np.asarray(logs.max(axis=1, keepdims=True) - logs)

    def extremes(self) -> Array:
        """Roughly how many nats a weight, or the ratio of two, has been from 1 up to each row."""
        return self._extremes

    @cached_property
    def _extremes(self) -> Array:
        logs = np.nan_to_num(self.log_weights(), neginf=0)
        return np.maximum.accumulate(np.maximum(abs(logs).max(axis=1), np.ptp(logs, axis=1)))

    def _exact_states(self, days: Iterable[int]) -> Iterator[Any]:
        run, rows = self._updates
        bits = BITS if self.exact_error else None
        return _picked(play.states(run.settings, run.each_day(), bits), (rows[day] for day in days))

    def exact_shares(self, days: Iterable[int]) -> Iterator[list[Any]]:
        """For rising indices from 0. These and the other exact values are within `exact_error`."""
        for state in self._exact_states(days):
            total = state.weights.total()
            yield [_point(weight / total) for weight in state.weights.entries]

    def exact_daily_costs(self, days: Iterable[int]) -> Iterator[Any]:
        days, settings = list(days), self.case.settings
        for state, today in zip(self._exact_states(days), self._exact_days(days), strict=True):
            yield _point(expected_cost(state.weights, settings.costs(today, at_bits(BITS))))

    def exact_blends(self, days: Iterable[int]) -> Iterator[Any]:
        days, settings = list(days), self.case.settings
        for state, today in zip(self._exact_states(days), self._exact_days(days), strict=True):
            yield _point(settings.predict(state, today.values, at_bits(BITS)))

    def exact_total(self) -> Any:
        """Of a total that is no count."""
        if self.exact_error:
            return _point(next(self._exact_states([self.days])).score)
        return sum(self.exact_daily_costs(range(self.days)))

    def _exact_days(self, days: Iterable[int]) -> Iterator[Day]:
        return _picked(self.run.each_day(), days)

    def _exact_leads(self, days: Array) -> Iterator[tuple[Any, Any]]:
        """By how much the right side of a vote is heavier, and the total weight, on one scale."""
        rule: Any = self.case.settings
        if self.run.is_replayed or not days.size:
            yield from ((1 - 2 * cost, 1) for cost in self.exact_daily_costs(days))
            return
        # A weight is a power of one factor, which is far quicker to take than to replay.
        top, bottom = mpq(rule.factors(1, at_bits(BITS))).as_integer_ratio()
        charged = self.costs if self.updated is None else self.costs * self.updated[:, None]
        counts = (np.cumsum(charged, axis=0) - charged).astype(int)
        for day in days:
            gaps, level = np.unique(counts[day] - counts[day].min(), return_inverse=True)
            powers = [top**gap * bottom ** int(gaps[-1] - gap) for gap in gaps.tolist()]
            weights = [
                start * powers[k] for start, k in zip(rule.starting_weights, level, strict=True)
            ]
            yield sum(weights) - 2 * sum(compress(weights, self.costs[day])), sum(weights)

    def sides(self, tolerance: Fraction) -> Array:
        """For each day: 1 where the vote must be right, −1 where wrong, and 0 where it is free."""
        if tolerance not in self._sides:
            leads = 1 - 2 * self.daily_costs
            sides = np.sign(leads) * (abs(leads) > float(tolerance))
            unsure = np.flatnonzero(abs(abs(leads) - float(tolerance)) <= 2 * self.sum_error)
            sides[unsure] = 0
            unsure = unsure[: 0 if self.is_trial else None]
            for day, (lead, total) in zip(unsure, self._exact_leads(unsure), strict=True):
                lead, margin = lead * tolerance.denominator, total * tolerance.numerator
                sides[day] = (lead > margin) - (lead < -margin)
            self._sides[tolerance] = sides
        return self._sides[tolerance]


class Imagined(Truth):
    """The truth about a rule that the reference does not have, which these shares define."""

    def __init__(self, truth: Truth, shares: Array) -> None:
        super().__init__(truth.case, truth.updated, is_trial=True)
        self.updated, self.run, self.costs, self.shares = None, truth.run, truth.costs, shares

    @cached_property
    def blends(self) -> Array:
        return np.asarray((self.shares[:-1] * self.scaled(self.case.values)).sum(axis=1))


def shares_of_logs(logs: Array) -> Array:
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _picked(items: Iterator[Any], indices: Iterable[int]) -> Iterator[Any]:
    """The indices never fall, and may repeat."""
    reached, item = -1, None
    for index in indices:
        for item in islice(items, int(index) - reached):  # noqa: B007
            reached += 1
        yield item


def _point(value: Any) -> Any:
    if not isinstance(value, Interval):
        return mpq(value)
    if not (value.is_finite and mpq(value.upper) - mpq(value.lower) <= IRRATIONAL_ERROR):
        raise UndecidedError("the answer is at the edge of the tolerance, and enclosures grow wide")
    return mpq(value.lower)
