"""A case with the answer that it got, and float models of what might have given that answer.

Floats only explain failures here. They never decide a verdict.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import ROWS, TOTALS, Answer, shares_of_logs
from proofs.conformance.judging.examine import Result
from proofs.conformance.suite.plan import Array, log_factors, rate_of

_LONG = 2000  # days, after which a run that has gone wrong tells little more


class MissingError(Exception):
    """A model hangs on something that this scene lacks."""


class Model(NamedTuple):
    """Shares for each day, where NaN means that anything may come of them."""

    shown: Array
    acting: Array  # for the vote or the draw
    daily_costs: Array


class Scene:
    """A result, up to the day `last`."""

    def __init__(self, result: Result, last: int | None = None) -> None:
        self.result, self.truth, self.settings = result, result.truth, result.probe.case.settings
        self.answer = result.answer or Answer({}, {}, False, False)
        self.costs, self.rate = self.truth.costs[:last], rate_of(self.settings)
        self.horizon, (self.days, self.n) = self.truth.days, self.costs.shape
        self.day, self.expert = np.arange(1, self.days + 1)[:, None], np.arange(self.n)
        self.values = self.answer.values
        if self.days < self.horizon:
            daily = (name for name in self.values if name not in TOTALS)
            self.values = {name: self.values[name][: self.days + (name in ROWS)] for name in daily}

    @property
    def rows(self) -> Array | None:
        return next((self.values[name] for name in ROWS if name in self.values), None)

    def given(self, *names: str) -> Array:
        """The first of these fields that the answer has."""
        for name in names:
            if name in self.values:
                return self.values[name]
        raise MissingError

    @property
    def advice(self) -> Array:
        return np.asarray(self.truth.case.values[: self.days], float)

    @property
    def chosen(self) -> Array:
        return np.asarray(self.given("choices")[:, None] == self.expert)

    @property
    def erred(self) -> Array:
        if "choices" in self.values:
            return np.asarray((self.costs * self.chosen).any(axis=1))
        return np.asarray(self.given("predictions") != self.truth.case.outcomes[: self.days])

    @cached_property
    def start(self) -> Array:
        """The logarithms of the starting weights."""
        if self.settings.prior is None and self.settings.counts is None:
            return np.zeros(self.n)
        weights = self.settings.starting_weights
        return np.array([math.log(w.numerator) - math.log(w.denominator) for w in weights])

    def logs(self, costs: Array | None = None, rate: Array | float | None = None) -> Array:
        """The logarithms of the right rule's factors, but for other costs or at another rate."""
        costs = self.costs if costs is None else costs
        return log_factors(self.settings, costs, self.rate if rate is None else rate)

    def applied(self, logs: Array) -> Array:
        """These logarithms of factors, on the days on which weights change."""
        updated = self.truth.updated
        return logs if updated is None else np.where(updated[: self.days, None], logs, 0)

    def log_weights(self, logs: Array) -> Array:
        return np.asarray(np.cumsum(np.vstack([self.start, self.applied(logs)]), axis=0))

    def product(self, logs: Array) -> Array:
        """The shares as each day begins and after the last, given the factors' logarithms."""
        return shares_of_logs(self.log_weights(logs))

    def play(self, costs: Array | None = None, rate: Array | float | None = None) -> Array:
        """The right rule's shares, but for other costs or at another rate."""
        return self.product(self.logs(costs, rate))

    def amended(self, amend: Callable[[Array], Array], logs: Array | None = None) -> Array:
        """The shares, if the logarithms of the weights are amended after each update."""
        rows = [self.start]
        for daily in self.applied(self.logs() if logs is None else logs):
            rows.append(amend(rows[-1] + daily))
        return shares_of_logs(np.array(rows))

    def model(self, shares: Array) -> Model:
        return Model(shares, shares[:-1], (shares[:-1] * self.costs).sum(axis=1))

    @cached_property
    def right(self) -> Model:
        return self.model(self.truth.shares[: self.days + 1])

    def numbers(self, model: Model) -> dict[str, Array]:
        """What the model gives for each field of the answer that holds real numbers."""
        given = self.values
        modelled = {name: model.shown[: len(given[name])] for name in ROWS if name in given}
        modelled |= {"expected_costs": model.daily_costs, "expected_cost": model.daily_costs.sum()}
        return {name: np.asarray(value) for name, value in modelled.items() if name in given}

    def gaps(self, model: Model, tolerance: float) -> dict[str, Array]:
        """For each field that is not sampled, how far each entry is from the model's.

        A vote is off by the lead that it goes against. An entry that is no number is off by ∞.
        """
        gaps = {}
        for name, modelled in self.numbers(model).items():
            gap = np.nan_to_num(abs(self.values[name] - modelled), nan=math.inf, posinf=math.inf)
            gaps[name] = np.where(np.isnan(modelled), 0, gap)
        if not self.settings.votes:
            return gaps
        leads = (model.acting * (1 - 2 * self.costs)).sum(axis=1)  # of those who were right
        leads = np.where(abs(leads) > tolerance, leads, 0)
        if "predictions" in self.values:
            against = np.where(self.erred, leads, -leads).clip(0)
            gaps["predictions"] = np.where(np.isin(self.values["predictions"], (0, 1)), against, 1)
        elif "mistakes" in self.values:
            got = np.nan_to_num(self.values["mistakes"], nan=math.inf)
            gaps["mistakes"] = abs(got - got.clip((leads < 0).sum(), (leads <= 0).sum()))
        return gaps

    def fits(self, model: Model, tolerance: float, precision: float) -> bool:
        """`tolerance` frees a vote, and numbers must be within `precision`."""
        return all(
            gaps.max() <= precision * (self.days if name == "expected_cost" else 1)
            for name, gaps in self.gaps(model, tolerance).items()
        )


def scenes_of(results: Iterable[Result]) -> list[Scene]:
    """Of those that were answered. A long run is cut a while after it goes wrong."""

    def last(result: Result) -> int | None:
        days = [f.day for f in result.findings.values() if f.day and not f.is_sampled]
        return max(days) + _LONG if days else None

    return [Scene(result, last(result)) for result in results if result.answer]


Reshape = Callable[[Array, Scene], Array]


def _same(shares: Array, _: Scene) -> Array:
    return shares


@dataclass(frozen=True)
class Variant:
    """A departure from the algorithm: in its shares, or in how they are shown or used."""

    cause: str
    text: str
    shares: Callable[[Scene], Array] = lambda scene: scene.right.shown
    shown: Reshape = _same
    acting: Reshape = _same
    scoring: Reshape = _same
    checked_as: tuple[str, ...] = ()  # for a valid variant, what `mwu verify` needs to be told

    def model(self, scene: Scene) -> Model:
        shares = self.shares(scene)
        daily_costs = (self.scoring(shares, scene)[: scene.days] * scene.costs).sum(axis=1)
        acting = self.acting(shares, scene)[: scene.days]
        return Model(self.shown(shares, scene), acting, daily_costs)


RIGHT = Variant("right", "")


class Family(NamedTuple):
    """Variants that differ in one positive number, which the answers may give away."""

    at: Callable[[float], Variant]
    lowest: float
    highest: float
    usual: tuple[float, ...] = ()  # tried where only votes or samples are given


def normalised(weights: Array) -> Array:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
