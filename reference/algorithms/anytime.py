"""Hedge with a falling rate: day t plays exp(−(η/√t)·each expert's total cost so far)."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from reference.algorithm import Algorithm, expected_cost, register
from reference.algorithms.hedge import exponential_factors
from reference.arithmetic import reals
from reference.bounds import Facts, Math, positive_rate, unit_costs
from reference.feedback import COSTS, Day, PerExpert, Scalar
from reference.forms import OnTotals
from reference.parameters import Gains, Rate


class AnytimeState(NamedTuple):
    weights: PerExpert
    score: Scalar
    totals: PerExpert
    days: Scalar


@register
class AnytimeRule(Algorithm):
    name = "anytime"
    feedback = COSTS
    summary = (
        "On day t the algorithm follows one of n experts, drawn in proportion to exp(−(η/√t)·its "
        "total cost so far)."
    )

    eta: Rate
    gains: Gains = False

    def rate(self, day: Scalar, math: Math) -> Scalar:
        return self.eta / math.sqrt(day)

    def start(self, weights: PerExpert, math: Math) -> AnytimeState:
        return AnytimeState(weights, score=0, totals=0 * weights, days=0)

    def day(self, state: AnytimeState, today: Day, math: Math) -> AnytimeState:
        costs = self.costs(today, math)
        paid = state.score + expected_cost(state.weights, costs)
        totals, days = state.totals + costs, state.days + 1
        weights = exponential_factors(totals, self.rate(days + 1, math), math)
        return AnytimeState(weights, paid, totals, days)

    def fast_form(self) -> OnTotals:
        return OnTotals(self.rate)

    @classmethod
    def tuned(cls, n: int, days: int, given: Mapping[str, Any], *, signed: bool) -> dict[str, Any]:
        return {"eta": default_rate(n)}

    @classmethod
    def settled(cls, n: int, values: dict[str, Any]) -> dict[str, Any]:
        return values if "eta" in values else values | {"eta": default_rate(n)}


def default_rate(n: int) -> Fraction:
    """2√(ln n), which makes the bound least, to three digits. It needs no number of days."""
    return reals.rounded_down(2 * reals.sqrt(reals.ln(n)), 3) if n > 1 else Fraction(1)


@AnytimeRule.bound("anytime.regret", unit_costs, positive_rate)
def anytime_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.sqrt(run.days) * (math.ln(run.n) / run.eta + run.eta / 4)
