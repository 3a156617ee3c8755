"""The doubling trick: MWU starts afresh on periods of 1, 2, 4, … days, each at its own rate."""

from functools import partial
from typing import Annotated, NamedTuple

from reference.algorithm import Algorithm, State, register
from reference.algorithms.linear import LinearRule, tuned_rate
from reference.arithmetic import reals
from reference.bounds import Facts, Math, several_experts, signed_costs
from reference.feedback import COSTS, Day, PerExpert, Scalar
from reference.forms import Factors, Restarting
from reference.parameters import Counts, Gains, Switch


class DoublingState(NamedTuple):
    weights: PerExpert
    score: Scalar
    length: Scalar  # of the current period
    days: Scalar  # played since the very start
    fresh_weights: PerExpert


@register
class DoublingRule(Algorithm):
    name = "mwu"
    selected_by = "doubling"
    feedback = COSTS
    summary = (
        "The algorithm plays MWU on periods of doubling length. Each period starts with every "
        "weight at 1, and has a rate of its own."
    )

    doubling: Annotated[bool, Switch("restart, retuned, on periods of doubling length")]
    gains: Gains = False
    counts: Counts = None

    def rate(self, length: Scalar, math: Math) -> Scalar:
        return math.tabulated(tuned_rate, self.n, length)

    def period(self, length: Scalar, math: Math) -> LinearRule:
        return LinearRule(n=self.n, eta=self.rate(length, math), gains=self.gains)

    def start(self, weights: PerExpert, math: Math) -> DoublingState:
        return DoublingState(weights, score=0, length=1, days=0, fresh_weights=weights)

    def day(self, state: DoublingState, today: Day, math: Math) -> DoublingState:
        rule = self.period(state.length, math)
        weights, paid = rule.day(State(state.weights, state.score), today, math)
        days = state.days + 1
        over = days >= 2 * state.length - 1  # 1 + 2 + … + length days have gone by
        return state._replace(
            weights=math.where(over, state.fresh_weights, weights),
            score=paid,
            length=math.where(over, 2 * state.length, state.length),
            days=days,
        )

    def fast_form(self) -> Restarting:
        return Restarting(partial(period_around, self))


def period_around(rule: DoublingRule, day: int) -> tuple[range, Factors]:
    length = 1 << (day + 1).bit_length() - 1
    return range(length - 1, 2 * length - 1), rule.period(length, reals).factors


@DoublingRule.bound("mwu.doubling", signed_costs, several_experts)
def doubling_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + 7 * math.sqrt(run.days * math.ln(run.n)) + 3 * math.ln(run.n)
