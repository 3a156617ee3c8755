"""A case with the answer that it got, and float models of what might have given that answer.

Floats only explain failures here. They never decide a verdict.
"""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import ROWS, TOTALS, Answer
from proofs.conformance.judging.examine import Assessment
from proofs.conformance.suite.rates import (
    Array,
    Motion,
    at_rate,
    log_factors,
    rate_name,
    rate_of,
)
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import EXPECTED_COST, TOTAL_LOSS, Algorithm
from reference.arithmetic import floats
from reference.feedback import COSTS, Day

_LONG = 500  # days, after which a run that has gone wrong tells little more


class MissingError(Exception):
    """A model hangs on something that this scene lacks."""


class Model(NamedTuple):
    """Shares for each day, where NaN means that anything may come of them."""

    shown: Array
    acted_on: Array  # by the vote, the draw or the blend
    scored: Array  # each day's expected cost, or the loss of its blend


class Scene:
    """A result, up to the day `last`."""

    def __init__(self, result: Assessment, last: int | None = None) -> None:
        self.result, self.truth, self.settings = result, result.truth, result.probe.case.settings
        self.answer = result.answer or Answer({}, {}, False, False)
        self.costs, self.horizon = self.truth.costs[:last], self.truth.days
        self.days, self.n = self.costs.shape
        self.day, self.expert = np.arange(1, self.days + 1)[:, None], np.arange(self.n)
        self.values, self.rows = self.answer.values, self.answer.rows
        self._states: list[Any] = []  # of the right run by its own day, as far as was needed
        if self.days < self.horizon:
            daily = (name for name in self.values if name not in TOTALS)
            self.values = {name: self.values[name][: self.days + (name in ROWS)] for name in daily}
            self.rows = None if self.rows is None else self.rows[: self.days + 1]

    # What was asked and answered

    @cached_property
    def totals(self) -> Array:
        """Each expert's cost before each day, and after the last."""
        return np.cumsum(np.vstack([np.zeros(self.n), self.costs]), axis=0)

    def given(self, *names: str) -> Array:
        """The first of these fields that the answer has."""
        for name in names:
            if name in self.values:
                return self.values[name]
        raise MissingError

    @property
    def told(self) -> Array:
        """The advice or the forecasts."""
        return np.asarray(self.truth.case.values[: self.days], float)

    @property
    def chosen(self) -> Array:
        return np.asarray(self.given("choices")[:, None] == self.expert)

    @property
    def erred(self) -> Array:
        if "choices" in self.values:
            return np.asarray((self.costs * self.chosen).any(axis=1))
        return np.asarray(self.given("predictions") != self.truth.case.outcomes[: self.days])

    # The rule, played otherwise

    @property
    def rate(self) -> float:
        if not (self.settings.votes or rate_name(self.settings)):
            raise MissingError
        return rate_of(self.settings)

    def under(self, settings: Algorithm) -> "Scene":
        """The same case, put to another algorithm that is told the same things."""
        other = Scene(self.result, self.days)
        other.settings = settings
        if settings.scored == TOTAL_LOSS:
            other.costs = other.losses(self.told)
        return other

    def losses(self, forecasts: Array) -> Array:
        outcomes = self.truth.scaled(self.truth.case.outcomes[: self.days])
        today = Day(self.truth.scaled(forecasts), outcomes[:, None])
        return np.asarray(self.settings.costs(today, floats))

    @cached_property
    def start(self) -> Array:
        """The logarithms of the starting weights."""
        if not (weights := self.settings.prior or self.settings.counts):
            return np.zeros(self.n)
        return np.array([math.log(w.numerator) - math.log(w.denominator) for w in weights])

    @property
    def multiplies(self) -> bool:
        return Motion.of(self.settings) is Motion.PRODUCT

    def logs(self, costs: Array | None = None, rate: Array | float | None = None) -> Array:
        """The logarithms of the rule's factors, but for other costs or at another rate."""
        if Motion.of(self.settings) is Motion.OTHER:
            raise MissingError
        costs = self.costs if costs is None else costs
        return log_factors(self.settings, costs, rate)

    def applied(self, logs: Array) -> Array:
        """These logarithms of factors, on the days on which weights change."""
        updated = self.truth.updated
        return logs if updated is None else np.where(updated[: self.days, None], logs, 0)

    def log_weights(self, logs: Array) -> Array:
        return np.asarray(np.cumsum(np.vstack([self.start, self.applied(logs)]), axis=0))

    def play(self, costs: Array | None = None, rate: Array | float | None = None) -> Array:
        """The shares as each day begins and after the last, for these costs and at this rate."""
        if self.multiplies:
            return self.with_factors(self.logs(costs, rate))
        costs = self.costs if costs is None else costs
        # A day takes long, so the days before the first change are played only once.
        same = (costs == self.costs[: len(costs)]).all(axis=1) & np.all(
            rate is None or rate == self.rate
        )
        days = int(np.logical_and.accumulate(same).sum())
        self._states = self.own_days(_in_range, self.costs[:days], self._states)
        states = self.own_days(_in_range, costs, self._states[: days + 1], rate)
        return normalised(np.array([state.weights for state in states]))

    def with_factors(self, logs: Array) -> Array:
        """The shares, if these were the logarithms of the factors."""
        if self.multiplies:
            return shares_of_logs(self.log_weights(logs))
        costs = -logs / self.rate  # which have those factors, if the rule's are exponential
        if not np.allclose(self.logs(costs), logs, equal_nan=True):
            raise MissingError
        return self.play(costs)

    def amended(self, amend: Callable[[Array], Array], start: Array | None = None) -> Array:
        """The shares, if the logarithms of the weights were amended after each update."""
        if not self.multiplies:
            raise MissingError
        rows = [self.start if start is None else start]
        for daily in self.applied(self.logs()):
            rows.append(amend(rows[-1] + daily))
        return shares_of_logs(np.array(rows))

    def own_days(
        self, keep: Callable[[Array], Array], costs: Array, known: list[Any], rate: Any = None
    ) -> list[Any]:
        """The states that the algorithm's own day gives in doubles, going on from those `known`.

        `keep` says what is kept of each day's weights.
        """
        if self.settings.feedback is not COSTS:
            raise MissingError
        rule = self.settings.on(floats).but(gains=False)
        rule = rule if rate is None else at_rate(rule, floats.number(rate))
        states = known[:] or [rule.start(floats.vector(np.exp(self.start)), floats)]
        for today in floats.vector(costs[len(states) - 1 :]):
            state = rule.day(states[-1], Day(today), floats)
            states.append(state._replace(weights=floats.vector(keep(np.asarray(state.weights)))))
        return states

    # Models beside the answer

    @property
    def shares(self) -> Array:
        """The right ones."""
        return self.truth.shares[: self.days + 1]

    def model(self, shares: Array) -> Model:
        daily = shares[: self.days]
        if self.settings.scored != TOTAL_LOSS:
            return Model(shares, daily, (daily * self.costs).sum(axis=1))
        blends = (daily * self.told).sum(axis=1, keepdims=True)
        return Model(shares, daily, self.losses(blends)[:, 0])

    @cached_property
    def right(self) -> Model:
        return self.model(self.shares)

    def numbers(self, model: Model) -> dict[str, Array]:
        """What the model gives for each field of the answer that holds real numbers."""
        given = self.values
        modelled = {name: model.shown[: len(given[name])] for name in ROWS if name in given}
        modelled["expected_costs"] = model.scored
        modelled[EXPECTED_COST] = modelled[TOTAL_LOSS] = model.scored.sum()
        if self.settings.scored == TOTAL_LOSS:
            modelled["predictions"] = (model.acted_on * self.told).sum(axis=1)
        return {name: np.asarray(value) for name, value in modelled.items() if name in given}

    def gaps(self, model: Model, tolerance: float) -> dict[str, Array]:
        """For each field that is not sampled, how far each entry is from the model's.

        A vote is off by the lead that it goes against. An entry that is no number is off by ∞.
        """
        gaps = {}
        for name, modelled in self.numbers(model).items():
            gap = np.fmin(abs(self.values[name] - modelled), math.inf)
            gaps[name] = np.where(np.isnan(modelled), 0, gap)
        if not self.settings.votes:
            return gaps
        leads = self._leads(model, tolerance)
        if "predictions" in self.values:
            against = np.where(self.erred, leads, -leads).clip(0)
            gaps["predictions"] = np.where(np.isin(self.values["predictions"], (0, 1)), against, 1)
        elif "mistakes" in self.values:
            got = np.nan_to_num(self.values["mistakes"], nan=math.inf)
            gaps["mistakes"] = abs(got - got.clip((leads < 0).sum(), (leads <= 0).sum()))
        return gaps

    def _leads(self, model: Model, tolerance: float) -> Array:
        """Of those who were right, or 0 where the vote is free."""
        leads = (model.acted_on * (1 - 2 * self.costs)).sum(axis=1)
        return np.where(abs(leads) > tolerance, leads, 0)

    def frees_a_vote(self, model: Model, tolerance: float) -> bool:
        """Whether the model leaves open a vote that was given, and that the right rule settles."""
        if not (self.settings.votes and self.values.keys() & {"predictions", "mistakes"}):
            return False
        return bool(self._leads(self.right, tolerance)[self._leads(model, tolerance) == 0].any())

    def errors(self, tolerance: float) -> dict[str, Array]:
        """The gaps from the right answer that count and have a size, for each field with any."""
        gaps = self.gaps(self.right, tolerance).items()
        counted = {name: np.where((tolerance / 2 < g) & (g < math.inf), g, 0) for name, g in gaps}
        return {name: errors for name, errors in counted.items() if errors.any()}

    def fits(self, model: Model, tolerance: float, precision: float) -> bool:
        """`tolerance` frees a vote, and numbers must be within `precision`."""
        return all(
            gaps.max() <= precision * (self.days if name in (EXPECTED_COST, TOTAL_LOSS) else 1)
            for name, gaps in self.gaps(model, tolerance).items()
        )


def normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _in_range(weights: Array) -> Array:
    """Rescaled only when they must be, since a user's rule may depend on their scale."""
    return weights if 1e-100 < weights.max() < 1e100 else normalised(weights)


def scenes_of(results: Iterable[Assessment]) -> list[Scene]:
    """Of those that were answered. A long run is cut a while after it goes wrong."""

    def last(result: Assessment) -> int | None:
        days = [f.day for f in result.findings.values() if f.day and not f.is_sampled]
        return max(days) + _LONG if days else None

    return [Scene(result, last(result)) for result in results if result.answer]
