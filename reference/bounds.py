"""Each theorem's bound and its conditions.

On symbols, a bound's conditions are the theorem's hypotheses and its formula is the theorem's
conclusion. On enclosures they are the check on a run. So `ln` and `sqrt` come from the caller.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, TypeAlias

from reference import rules
from reference.rules import Scalar

HALF = Fraction(1, 2)
SLOWEST_SHARE = Fraction(4, 5)  # of the ideal rate, at which the tuned bounds still hold


class Math(Protocol):
    def ln(self, value: Scalar, /) -> Scalar: ...
    def log2(self, value: Scalar, /) -> Scalar: ...
    def sqrt(self, value: Scalar, /) -> Scalar: ...
    def equal(self, left: Scalar, right: Scalar, /) -> Any: ...
    def where(self, condition: Any, then: Scalar, otherwise: Scalar, /) -> Scalar: ...


class Facts(NamedTuple):
    """What the bounds speak of: a run, and one expert to compare it with."""

    n: Scalar
    days: Scalar
    score: Scalar  # M or C: the algorithm's mistakes or expected cost
    expert_score: Scalar  # m or c: the expert's
    eta: Scalar = None
    beta: Scalar = None
    lazy: Any = None
    lowest_cost: Scalar = None
    highest_cost: Scalar = None
    squares: Scalar = None  # Σₜ cost² of the expert
    magnitudes: Scalar = None  # Σₜ |cost| of the expert
    gain: Scalar = None
    expert_gain: Scalar = None
    prior: Scalar = None  # the expert's starting probability
    epsilon: Scalar = None
    expected_squares: Scalar = None  # Σₜ Σᵢ pᵢ·costᵢ²
    mixture_score: Scalar = None  # Σₜ Σᵢ qᵢ·costᵢ
    mixture_magnitudes: Scalar = None  # Σₜ Σᵢ qᵢ·|costᵢ|
    divergence: Scalar = None  # KL(q‖p)


# Each condition comes with its wording, and may count on those before it.
Wordings: TypeAlias = Iterator[tuple[str, Any]]
Conditions: TypeAlias = Callable[[Facts, Math], Wordings]
Formula: TypeAlias = Callable[[Facts, Math], Scalar]


class Bound(NamedTuple):
    theorem: str
    conditions: tuple[Conditions, ...]
    limit: Formula
    measured: Formula
    is_floor: bool

    def hypotheses(self, facts: Facts, math: Math) -> Wordings:
        for conditions in self.conditions:
            yield from conditions(facts, math)

    def conclusion(self, facts: Facts, math: Math) -> Any:
        measured, limit = self.measured(facts, math), self.limit(facts, math)
        return measured >= limit if self.is_floor else measured <= limit


BOUNDS: dict[str, Bound] = {}


def total_score(run: Facts, math: Math) -> Scalar:
    return run.score


def daily_score(run: Facts, math: Math) -> Scalar:
    return run.score / run.days


def total_gain(run: Facts, math: Math) -> Scalar:
    return run.gain


def bound(
    theorem: str, *conditions: Conditions, on: Formula = total_score, is_floor: bool = False
) -> Callable[[Formula], Formula]:
    def register(limit: Formula) -> Formula:
        BOUNDS[theorem] = Bound(theorem, conditions, limit, on, is_floor)
        return limit

    return register


def ideal_rate(n: Scalar, days: Scalar, math: Math) -> Scalar:
    return math.sqrt(math.ln(n) / days)


def capped_rate(n: Scalar, days: Scalar, math: Math) -> Scalar:
    ideal = ideal_rate(n, days, math)
    return math.where(ideal < HALF, ideal, HALF)


def divergence_term(share: Scalar, prior: Scalar, math: Math) -> Scalar:
    return math.where(share > 0, share * math.ln(share / prior), 0)


# Conditions


def perfect_expert(run: Facts, math: Math) -> Wordings:
    yield "β = 0", math.equal(run.beta, rules.HALVING_BETA)
    yield "an expert who is never wrong", math.equal(run.expert_score, 0)


def proper_beta(run: Facts, math: Math) -> Wordings:
    yield "β > 0", run.beta > 0
    yield "β < 1", run.beta < 1


def lazy_updates(run: Facts, math: Math) -> Wordings:
    yield "lazy updates", run.lazy


def default_beta(run: Facts, math: Math) -> Wordings:
    yield "β = ½", math.equal(run.beta, rules.DEFAULT_BETA)


def subtracted_rate(run: Facts, math: Math) -> Wordings:
    yield from small_rate(run, math)
    yield "β = 1 − η", math.equal(run.beta, rules.subtracting_beta(run.eta))


def divided_rate(run: Facts, math: Math) -> Wordings:
    yield from positive_rate(run, math)
    yield "η < 1", run.eta < 1
    yield "β = 1/(1 + η)", math.equal(run.beta, rules.dividing_beta(run.eta))


def positive_rate(run: Facts, math: Math) -> Wordings:
    yield "η > 0", run.eta > 0


def small_rate(run: Facts, math: Math) -> Wordings:
    yield from positive_rate(run, math)
    yield "η ≤ ½", run.eta <= HALF


def rate_up_to_one(run: Facts, math: Math) -> Wordings:
    yield from positive_rate(run, math)
    yield "η ≤ 1", run.eta <= 1


def unit_costs(run: Facts, math: Math) -> Wordings:
    yield "costs of at least 0", run.lowest_cost >= 0
    yield "costs of at most 1", run.highest_cost <= 1


def signed_costs(run: Facts, math: Math) -> Wordings:
    yield "costs of at least −1", run.lowest_cost >= -1
    yield "costs of at most 1", run.highest_cost <= 1


def several_experts(run: Facts, math: Math) -> Wordings:
    yield "n ≥ 2", run.n >= 2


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


# Halving and weighted majority


@bound("halving.mistakes", perfect_expert)
def halving_limit(run: Facts, math: Math) -> Scalar:
    return math.log2(run.n)


@bound("wm.lazy", proper_beta, lazy_updates)
@bound("wm.mistakes", proper_beta)
def majority_limit(run: Facts, math: Math) -> Scalar:
    lost = math.ln(run.n) + run.expert_score * math.ln(1 / run.beta)
    return lost / math.ln(2 / (1 + run.beta))


@bound("wm.half.mistakes", default_beta)
def half_limit(run: Facts, math: Math) -> Scalar:
    return Fraction(241, 100) * (run.expert_score + math.log2(run.n))


@bound("wm.eta.mistakes", subtracted_rate)
def subtracting_limit(run: Facts, math: Math) -> Scalar:
    return 2 * (1 + run.eta) * run.expert_score + 2 / run.eta * math.ln(run.n)


@bound("wm.divide.mistakes", divided_rate)
def dividing_limit(run: Facts, math: Math) -> Scalar:
    return 2 * (1 + run.eta) * (run.expert_score + math.ln(run.n) / run.eta)


# The linear rule


@bound("mwu.second_order", signed_costs, small_rate)
def second_order_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.squares + math.ln(run.n) / run.eta


@bound("mwu.absolute", signed_costs, small_rate)
def absolute_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.magnitudes + math.ln(run.n) / run.eta


@bound("rwm.mistakes", small_rate)
@bound("mwu.unit_costs", unit_costs, small_rate)
def unit_limit(run: Facts, math: Math) -> Scalar:
    return math.ln(run.n) / run.eta + (1 + run.eta) * run.expert_score


@bound("mwu.signed_costs", signed_costs, small_rate)
def signed_limit(run: Facts, math: Math) -> Scalar:
    return math.ln(run.n) / run.eta + run.eta * run.days + run.expert_score


@bound("mwu.tuned_rational", signed_costs, nearly_tuned)
@bound("mwu.tuned", signed_costs, exactly_tuned)
def tuned_limit(run: Facts, math: Math) -> Scalar:
    return 2 * math.sqrt(run.days * math.ln(run.n)) + run.expert_score


@bound("mwu.average", signed_costs, nearly_tuned, on=daily_score)
def average_limit(run: Facts, math: Math) -> Scalar:
    return 2 * math.sqrt(math.ln(run.n) / run.days) + run.expert_score / run.days


@bound("mwu.no_regret", signed_costs, nearly_tuned, long_enough_for_epsilon, on=daily_score)
def no_regret_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score / run.days + run.epsilon


@bound("mwu.gains", signed_costs, small_rate, on=total_gain, is_floor=True)
def gains_floor(run: Facts, math: Math) -> Scalar:
    return run.expert_gain - run.eta * run.magnitudes - math.ln(run.n) / run.eta


@bound("mwu.prior", signed_costs, small_rate)
def prior_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.squares + math.ln(1 / run.prior) / run.eta


@bound("mwu.relative_entropy", signed_costs, small_rate)
def relative_entropy_limit(run: Facts, math: Math) -> Scalar:
    return run.mixture_score + run.eta * run.mixture_magnitudes + run.divergence / run.eta


@bound("mwu.doubling", signed_costs, several_experts)
def doubling_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + 7 * math.sqrt(run.days * math.ln(run.n)) + 3 * math.ln(run.n)


# Hedge


@bound("hedge.regret", signed_costs, rate_up_to_one)
def hedge_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + run.eta * run.expected_squares + math.ln(run.n) / run.eta


@bound("hedge.hoeffding", unit_costs, positive_rate)
def hoeffding_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.ln(run.n) / run.eta + run.eta * run.days / 8
