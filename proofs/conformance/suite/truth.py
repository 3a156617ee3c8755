"""The right answer to a case: floats with a known error, and exact values where those are close."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any

import numpy as np
from gmpy2 import mpq

from proofs.conformance.suite.plan import Array, log_factors, rate_of
from reference import play, rules, runs
from reference.cases import Case
from reference.numbers import rational

BITS = 400  # for exponentials, which then are off by far less than:
IRRATIONAL_ERROR = mpq(1, 2**256)
ROUNDING = 2.0**-50  # covers a few roundings of a number of size at most 1
UNDERFLOW_NATS = 746  # the least double is e⁻⁷⁴⁵


class Truth:
    """`updated` marks the days on which lazy weights change; by default, the reference's own.

    A trial is not worth the exact reference: what is too close to call is let pass.
    """

    def __init__(self, case: Case, updated: Array | None = None, *, is_trial: bool = False) -> None:
        self.is_trial = is_trial
        self.case, settings = case, case.settings
        self.days = len(case.values)
        if settings.lazy and updated is None:
            updated = np.asarray(self.run.predictions) != case.outcomes
        self.updated = updated
        # How far a share can be off, and a sum of shares times numbers of size at most 1.
        self.error = runs.PROBABILITY_ERROR + settings.columns * ROUNDING
        # A sum of probabilities drifts with its own weights and with the total: 2.1 covers both.
        self.sum_error = 2.1 * runs.PROBABILITY_DRIFT + settings.columns * ROUNDING
        self.exact_error = IRRATIONAL_ERROR if settings.algorithm == "hedge" else 0
        self._sides: dict[Fraction, Array] = {}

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
        eager = replace(case.settings, lazy=False)
        run = runs.Run(eager, case.values[updated], case.outcomes[updated])
        return run, np.concatenate([[0], np.cumsum(updated)])

    def following(self, erred: Array) -> "Truth":
        """The truth for an implementation that erred on these days."""
        if self.updated is None or np.array_equal(erred, self.updated):
            return self
        return Truth(self.case, erred, is_trial=self.is_trial)

    @cached_property
    def costs(self) -> Array:
        case, values = self.case, np.asarray(self.case.values, float)
        if case.settings.takes_advice:
            values = rules.wrong(values, case.outcomes[:, None].astype(float))
        return np.asarray(rules.as_costs(values) if case.settings.gains else values)

    @cached_property
    def shares(self) -> Array:
        run, rows = self._updates
        return np.asarray(run.probabilities()[rows])

    @cached_property
    def daily_costs(self) -> Array:
        return np.asarray((self.shares[:-1] * self.costs).sum(axis=1))

    def log_weights(self, factors: Array | None = None) -> Array:
        """Roughly, and never rescaled. `factors` are logarithms, by default the right ones."""
        settings = self.case.settings
        if factors is None:
            factors = log_factors(settings, self.costs, rate_of(settings))
        if self.updated is not None:
            factors = np.where(self.updated[:, None], factors, 0)
        given = settings.prior or settings.counts
        start = np.zeros(settings.columns)
        start[:] = [math.log(w.numerator) - math.log(w.denominator) for w in given or (1,)]
        return np.asarray(np.cumsum(np.vstack([start, factors]), axis=0))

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

    def exact_shares(self, days: Iterable[int]) -> Iterator[list[Any]]:
        """For rising indices from 0. Within `exact_error`."""
        run, rows = self._updates
        bits = BITS if self.exact_error else None
        states, reached = play.states(run.settings, run.each_day(), bits), -1
        for day in days:
            while reached < rows[day]:
                weights, reached = next(states).weights, reached + 1
            parts = [entry.lower for entry in weights.entries] if bits else weights.numerators
            tops = [mpq(part) for part in parts]
            total = sum(tops)
            yield [top / total for top in tops]

    def exact_daily_costs(self, days: Iterable[int]) -> Iterator[Any]:
        days, settings = list(days), self.case.settings
        for day, shares in zip(days, self.exact_shares(days), strict=True):
            row = (self.costs if settings.takes_advice else self.case.values)[day].tolist()
            cost = sum(map(mul, shares, (mpq(rational(value)) for value in row)))
            yield rules.as_costs(cost) if settings.gains else cost

    def sides(self, tolerance: Fraction) -> Array:
        """For each day: 1 where the vote must be right, −1 where wrong, and 0 where it is free."""
        if tolerance not in self._sides:
            leads = 1 - 2 * self.daily_costs
            sides = np.sign(leads) * (abs(leads) > float(tolerance))
            unsure = np.flatnonzero(abs(abs(leads) - float(tolerance)) <= 2 * self.sum_error)
            sides[unsure] = 0
            unsure = unsure[: 0 if self.is_trial else None]
            for day, cost in zip(unsure, self.exact_daily_costs(unsure), strict=True):
                lead = 1 - 2 * cost
                sides[day] = (lead > tolerance) - (lead < -tolerance)
            self._sides[tolerance] = sides
        return self._sides[tolerance]


class Imagined(Truth):
    """The truth about a rule that the reference does not have, which these shares define."""

    def __init__(self, truth: Truth, shares: Array) -> None:
        super().__init__(truth.case, truth.updated, is_trial=True)
        self.updated, self.run, self.costs, self.shares = None, truth.run, truth.costs, shares
