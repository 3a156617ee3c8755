"""Randomized MWU: draw an expert by weight, and multiply each weight by 1 − η·cost."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any

from reference.algorithm import ProductRule, register
from reference.arithmetic import reals
from reference.arithmetic.numbers import exact_text, rounded
from reference.bounds import (
    HALF,
    Facts,
    Math,
    Wordings,
    several_experts,
    signed_costs,
    small_rate,
    starts_from_prior,
    unit_costs,
)
from reference.errors import InputError
from reference.feedback import COSTS, PerExpert, Scalar
from reference.parameters import RATE, Counts, Gains, Prior, distribution

SLOWEST_SHARE = Fraction(4, 5)  # of the ideal rate, at which the tuned bounds still hold

LinearRate = Annotated[Any, replace(RATE, safe_below=1, usual=HALF)]


def linear_factors(costs: PerExpert, eta: Scalar) -> PerExpert:
    return 1 - eta * costs


class LinearFactors(ProductRule):
    """What MWU and randomized weighted majority share: all but the feedback."""

    eta: LinearRate

    def factors(self, costs: PerExpert, math: Math) -> PerExpert:
        return linear_factors(costs, self.eta)

    @classmethod
    def tuned(cls, n: int, days: int, given: Mapping[str, Any], *, signed: bool) -> dict[str, Any]:
        return {"eta": tuned_rate(n, days)}

    @classmethod
    def why_needed(cls, name: str) -> str:
        return f"{cls.name} needs a rate eta; tuned_rate(n, days) gives a good one"

    def why_negative(self) -> str:
        return f"eta = {exact_text(self.eta)} would make its weight negative"

    def why_no_weight(self) -> str:
        return "every weight would be zero: use a rate below 1"


@register
class LinearRule(LinearFactors):
    name = "mwu"
    feedback = COSTS
    summary = (
        "Each day the algorithm follows one of n experts, drawn in proportion to its weight, and "
        "pays that expert's cost. Each weight is then multiplied by 1 − η·cost."
    )

    eta: LinearRate
    gains: Gains = False
    prior: Prior = None
    counts: Counts = None


def ideal_rate(n: Scalar, days: Scalar, math: Math) -> Scalar:
    return math.sqrt(math.ln(n) / days)


def capped_rate(n: Scalar, days: Scalar, math: Math) -> Scalar:
    ideal = ideal_rate(n, days, math)
    return math.where(ideal < HALF, ideal, HALF)


@lru_cache
def tuned_rate(n: int, days: int) -> Fraction:
    """min(½, √(ln n / days)), rounded down to two digits.

    That loses under a tenth of it, and `mwu.tuned_rational` allows a fifth. With one expert or no
    days the rate changes nothing, and is ½.
    """
    if n < 1 or days < 0:
        raise InputError(f"a tuned rate needs n ≥ 1 and days ≥ 0, not n = {n} and days = {days}")
    return HALF if n == 1 or days == 0 else reals.rounded_down(capped_rate(n, days, reals), 2)


def long_run(run: Facts, math: Math) -> Wordings:
    yield from several_experts(run, math)
    yield "T ≥ 4 ln n", run.days >= 4 * math.ln(run.n)


def exactly_tuned(run: Facts, math: Math) -> Wordings:
    yield from long_run(run, math)
    ideal = ideal_rate(run.n, run.days, math)
    yield "η = √(ln n / T), which is irrational", math.equal(run.eta, ideal)


def nearly_tuned(run: Facts, math: Math) -> Wordings:
    yield from long_run(run, math)
    ideal = ideal_rate(run.n, run.days, math)
    yield "η ≥ 0.8 √(ln n / T)", run.eta >= SLOWEST_SHARE * ideal
    yield "η ≤ √(ln n / T)", run.eta <= ideal


def long_enough_for_epsilon(run: Facts, math: Math) -> Wordings:
    yield "ε > 0", run.epsilon > 0
    yield "T ≥ 4 ln n / ε²", run.days >= 4 * math.ln(run.n) / run.epsilon**2


@LinearRule.bound("mwu.second_order", signed_costs, small_rate)
def second_order_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.squares + math.ln(run.n) / run.eta


@LinearRule.bound("mwu.absolute", signed_costs, small_rate)
def absolute_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.magnitudes + math.ln(run.n) / run.eta


@LinearRule.bound("mwu.unit_costs", unit_costs, small_rate)
def unit_limit(run: Facts, math: Math) -> Scalar:
    return math.ln(run.n) / run.eta + (1 + run.eta) * run.expert_score


@LinearRule.bound("mwu.signed_costs", signed_costs, small_rate)
def signed_limit(run: Facts, math: Math) -> Scalar:
    return math.ln(run.n) / run.eta + run.eta * run.days + run.expert_score


@LinearRule.bound("mwu.tuned_rational", signed_costs, nearly_tuned)
@LinearRule.bound("mwu.tuned", signed_costs, exactly_tuned)
def tuned_limit(run: Facts, math: Math) -> Scalar:
    return 2 * math.sqrt(run.days * math.ln(run.n)) + run.expert_score


def daily_score(run: Facts, math: Math) -> Scalar:
    return run.score / run.days


PER_DAY: dict[str, Any] = {"measured": daily_score, "subject": "daily cost"}


@LinearRule.bound("mwu.average", signed_costs, nearly_tuned, **PER_DAY)
def average_limit(run: Facts, math: Math) -> Scalar:
    return 2 * math.sqrt(math.ln(run.n) / run.days) + run.expert_score / run.days


def least_epsilon(run: Facts) -> dict[str, Any]:
    least = 2 * ideal_rate(run.n, run.days or 1, reals)
    return {"epsilon": Fraction(rounded(least.upper, 2, up=True))}


@LinearRule.bound(
    "mwu.no_regret",
    signed_costs,
    nearly_tuned,
    long_enough_for_epsilon,
    given=least_epsilon,
    **PER_DAY,
)
def no_regret_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score / run.days + run.epsilon


@LinearRule.bound(
    "mwu.gains",
    signed_costs,
    small_rate,
    measured=lambda run, math: run.gain,
    subject="gain",
    is_floor=True,
    speaks_of=lambda rule: rule.gains and not rule.prior,
)
def gains_floor(run: Facts, math: Math) -> Scalar:
    return run.expert_gain - run.eta * run.magnitudes - math.ln(run.n) / run.eta


@LinearRule.bound("mwu.prior", signed_costs, small_rate, speaks_of=starts_from_prior)
def prior_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.squares + math.ln(1 / run.prior) / run.eta


def divergence_term(share: Scalar, prior: Scalar, math: Math) -> Scalar:
    return math.where(share > 0, share * math.ln(share / prior), 0)


def against_mixture(facts: Facts) -> dict[str, Any]:
    """Σₜ Σᵢ qᵢ·costᵢ, the same of |costᵢ|, and KL(q‖p), for the comparator q."""
    run, n = facts.run, facts.run.settings.n
    shares = None if facts.comparator is None else distribution("comparator", facts.comparator, n)

    def divergence() -> reals.Real:
        pairs = zip(shares or [Fraction(1, n)] * n, run.settings.prior, strict=True)
        return reals.total(divergence_term(q, p, reals) for q, p in pairs)

    names = "mixture_score", "mixture_magnitudes", "divergence"
    return dict(zip(names, run.experts.mixed(shares, divergence), strict=True))


@LinearRule.bound(
    "mwu.relative_entropy",
    signed_costs,
    small_rate,
    speaks_of=starts_from_prior,
    given=against_mixture,
)
def relative_entropy_limit(run: Facts, math: Math) -> Scalar:
    return run.mixture_score + run.eta * run.mixture_magnitudes + run.divergence / run.eta
