"""Hedge: draw an expert by weight, and multiply each weight by exp(−η·cost)."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from reference.algorithm import ProductRule, register
from reference.arithmetic import reals
from reference.bounds import (
    Facts,
    Math,
    Wordings,
    positive_rate,
    several_experts,
    signed_costs,
    some_days,
    starts_from_prior,
    unit_costs,
)
from reference.feedback import COSTS, PerExpert, Scalar
from reference.parameters import Counts, Gains, Prior, Rate

SLOWEST_SHARE = Fraction(99, 100)  # of the ideal rate, which rounding to three digits keeps
ROUNDING_PRICE = Fraction(10001, 10000)  # of the regret, at such a rate


def exponential_factors(costs: PerExpert, eta: Scalar, math: Math) -> PerExpert:
    return math.exp(-eta * costs)


@register
class HedgeRule(ProductRule):
    name = "hedge"
    feedback = COSTS
    summary = (
        "Each day the algorithm follows one of n experts, drawn in proportion to its weight, and "
        "pays that expert's cost. Each weight is then multiplied by exp(−η·cost)."
    )

    eta: Rate
    gains: Gains = False
    prior: Prior = None
    counts: Counts = None

    def factors(self, costs: PerExpert, math: Math) -> PerExpert:
        return exponential_factors(costs, self.eta, math)

    @classmethod
    def tuned(cls, n: int, days: int, given: Mapping[str, Any], *, signed: bool) -> dict[str, Any]:
        return {"eta": tuned_rate(n, days, signed=signed)}


def ideal_rate(n: Scalar, days: Scalar, math: Math) -> Scalar:
    return math.sqrt(8 * math.ln(n) / days)


def tuned_rate(n: int, days: int, *, signed: bool = False) -> Fraction:
    """√(8 ln n / days), or half of it for costs of twice the spread, rounded down to three digits.

    With one expert or no days the rate changes nothing, and is 1.
    """
    if n == 1 or days == 0:
        return Fraction(1)
    return reals.rounded_down(ideal_rate(n, days, reals) / (2 if signed else 1), 3)


def rate_up_to_one(run: Facts, math: Math) -> Wordings:
    yield from positive_rate(run, math)
    yield "η ≤ 1", run.eta <= 1


def exactly_tuned(run: Facts, math: Math) -> Wordings:
    ideal = ideal_rate(run.n, run.days, math)
    yield "η = √(8 ln n / T), which is irrational", math.equal(run.eta, ideal)


def nearly_tuned(run: Facts, math: Math) -> Wordings:
    ideal = ideal_rate(run.n, run.days, math)
    yield "η ≥ 0.99 √(8 ln n / T)", run.eta >= SLOWEST_SHARE * ideal
    yield "η ≤ √(8 ln n / T)", run.eta <= ideal


@HedgeRule.bound("hedge.regret", signed_costs, rate_up_to_one)
def hedge_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.expected_squares + math.ln(run.n) / run.eta


@HedgeRule.bound("hedge.hoeffding", unit_costs, positive_rate)
def hoeffding_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.ln(run.n) / run.eta + run.eta * run.days / 8


@HedgeRule.bound("hedge.small_loss", unit_costs, positive_rate)
def small_loss_limit(run: Facts, math: Math) -> Scalar:
    return (run.eta * run.expert_score + math.ln(run.n)) / (1 - math.exp(-run.eta))


@HedgeRule.bound("hedge.signed", signed_costs, positive_rate)
def signed_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.ln(run.n) / run.eta + run.eta * run.days / 2


@HedgeRule.bound("hedge.prior", unit_costs, positive_rate, speaks_of=starts_from_prior)
def prior_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.ln(1 / run.prior) / run.eta + run.eta * run.days / 8


@HedgeRule.bound("hedge.tuned", unit_costs, several_experts, some_days, exactly_tuned)
def tuned_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.sqrt(run.days * math.ln(run.n) / 2)


@HedgeRule.bound("hedge.tuned_rational", unit_costs, several_experts, some_days, nearly_tuned)
def rounded_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + ROUNDING_PRICE * math.sqrt(run.days * math.ln(run.n) / 2)
