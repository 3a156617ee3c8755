"""Weighted majority: follow the heavier side, and multiply a wrong expert's weight by β."""

from fractions import Fraction
from typing import Annotated, Any

from reference.algorithm import MISTAKES, Algorithm, State, register
from reference.bounds import HALF, Facts, Math, Wordings, positive_rate, small_rate
from reference.errors import InputError
from reference.feedback import ADVICE, DOWN, UP, Day, PerExpert, Scalar, wrong
from reference.forms import Majority
from reference.parameters import MAX_RATE, Counts, Number, OneOf, Switch

DEFAULT_BETA = Fraction(1, 2)
TIES = {"up": UP, "down": DOWN}


def subtracting_beta(eta: Scalar) -> Scalar:
    return 1 - eta


def dividing_beta(eta: Scalar) -> Scalar:
    return 1 / (1 + eta)


BETA_RULES = {"subtract": subtracting_beta, "divide": dividing_beta}

Beta = Annotated[Any, Number("the factor on a wrong expert's weight (default 1/2)", "β", 0, 1)]
Lazy = Annotated[Any, Switch("update only on the algorithm's own mistakes")]
Ties = Annotated[str, OneOf("the vote on a tie (default up)", tuple(TIES), "ties predict {}")]


def vote(weights: PerExpert, advice: PerExpert, tie: Scalar, math: Math) -> Scalar:
    up = weights.dot(advice)
    down = weights.dot(1 - advice)
    return math.where(up > down, UP, math.where(up < down, DOWN, tie))


def majority_factors(costs: PerExpert, beta: Scalar) -> PerExpert:
    return 1 - (1 - beta) * costs


class VotingRule(Algorithm):
    """What weighted majority and halving share: all but β."""

    feedback = ADVICE
    scored = MISTAKES
    summary = (
        "Each day n experts advise up (1) or down (0), and the algorithm predicts the side with "
        "more weight. A wrong expert's weight is then multiplied by β."
    )

    beta: Scalar
    lazy: Lazy = False
    ties: Ties = "up"
    counts: Counts = None

    @property
    def tie(self) -> Scalar:
        return TIES[self.ties]

    def predict(self, state: State, values: PerExpert, math: Math) -> Scalar:
        return vote(state.weights, values, self.tie, math)

    def factors(self, costs: PerExpert, math: Math) -> PerExpert:
        return majority_factors(costs, self.beta)

    def after_vote(self, state: State, prediction: Scalar, today: Day, math: Math) -> State:
        """Count the mistake, then penalise the wrong experts; if lazy, only after a mistake."""
        erred = wrong(prediction, today.outcome) > 0
        mistakes = state.score + math.where(erred, 1, 0)
        factors = self.factors(self.costs(today, math), math)
        applied = math.where(self.lazy, math.where(erred, factors, 1), factors)
        return State(state.weights * applied, mistakes)

    def day(self, state: State, today: Day, math: Math) -> State:
        return self.after_vote(state, self.predict(state, today.values, math), today, math)

    def fast_form(self) -> Majority:
        return Majority(self.factors, self.tie, self.lazy)

    def why_no_weight(self) -> str:
        return (
            "no expert would be left: every one has been wrong. Halving needs an expert who never "
            "is; weighted majority with a factor above 0 does not"
        )


@register
class MajorityRule(VotingRule):
    name = "wm"
    spellings = {  # noqa: RUF012
        "eta": Number("makes the factor 1−η", "η", 0, MAX_RATE, usual=HALF),
        "rule": OneOf("divide makes the factor 1/(1+η)", tuple(BETA_RULES)),
    }

    beta: Beta = DEFAULT_BETA

    @classmethod
    def settled(cls, n: int, values: dict[str, Any]) -> dict[str, Any]:
        eta, rule = values.pop("eta", None), values.pop("rule", None)
        if eta is None:
            if rule:
                raise InputError("a rule turns eta into the factor, so it needs eta")
            return values
        if "beta" in values:
            raise InputError("give beta or eta, not both")
        beta = BETA_RULES[rule or "subtract"](eta)
        if isinstance(beta, Fraction) and beta < 0:  # a claim also passes formulas and arrays
            raise InputError("eta is above 1, so the factor 1 − eta would make a weight negative")
        return values | {"beta": beta}


def proper_beta(run: Facts, math: Math) -> Wordings:
    yield "β > 0", run.beta > 0
    yield "β < 1", run.beta < 1


def lazy_updates(run: Facts, math: Math) -> Wordings:
    yield "lazy updates", run.lazy


def default_beta(run: Facts, math: Math) -> Wordings:
    yield "β = ½", math.equal(run.beta, DEFAULT_BETA)


def subtracted_rate(run: Facts, math: Math) -> Wordings:
    yield from small_rate(run, math)
    yield "β = 1 − η", math.equal(run.beta, subtracting_beta(run.eta))


def divided_rate(run: Facts, math: Math) -> Wordings:
    yield from positive_rate(run, math)
    yield "η < 1", run.eta < 1
    yield "β = 1/(1 + η)", math.equal(run.beta, dividing_beta(run.eta))


# A run has only its factor, so each theorem's η is the one that gives that factor.


def rate_by_subtracting(run: Facts) -> dict[str, Any]:
    return {"eta": 1 - run.beta}


def rate_by_dividing(run: Facts) -> dict[str, Any]:
    return {"eta": 1 / run.beta - 1 if run.beta else Fraction(1)}


@MajorityRule.bound("wm.lazy", proper_beta, lazy_updates, speaks_of=lambda rule: rule.lazy)
@MajorityRule.bound("wm.mistakes", proper_beta)
def majority_limit(run: Facts, math: Math) -> Scalar:
    lost = math.ln(run.n) + run.expert_score * math.ln(1 / run.beta)
    return lost / math.ln(2 / (1 + run.beta))


@MajorityRule.bound("wm.half.mistakes", default_beta)
def half_limit(run: Facts, math: Math) -> Scalar:
    return Fraction(241, 100) * (run.expert_score + math.log2(run.n))


@MajorityRule.bound("wm.eta.mistakes", subtracted_rate, given=rate_by_subtracting)
def subtracting_limit(run: Facts, math: Math) -> Scalar:
    return 2 * (1 + run.eta) * run.expert_score + 2 / run.eta * math.ln(run.n)


@MajorityRule.bound("wm.divide.mistakes", divided_rate, given=rate_by_dividing)
def dividing_limit(run: Facts, math: Math) -> Scalar:
    return 2 * (1 + run.eta) * (run.expert_score + math.ln(run.n) / run.eta)
