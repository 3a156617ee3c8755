"""Fixed share: Hedge, after which a part α of the total weight is shared out evenly."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from reference.algorithm import Algorithm, State, expected_cost, register
from reference.algorithms.hedge import exponential_factors
from reference.arithmetic import reals
from reference.bounds import Facts, Math, Wordings, positive_rate, some_days, unit_costs
from reference.feedback import COSTS, Day, PerExpert, Scalar
from reference.forms import Product
from reference.parameters import Gains, Number, Rate

Share = Annotated[Any, Number("the part of the weight that is shared out each day", "α", 0, 1)]


def shared(kept: PerExpert, alpha: Scalar, n: Scalar) -> PerExpert:
    return (1 - alpha) * kept + alpha * kept.total() / n


@register
class ShareRule(Algorithm):
    name = "share"
    feedback = COSTS
    summary = (
        "The algorithm plays a day of Hedge, and then shares out the part α of the total weight "
        "evenly."
    )

    eta: Rate
    alpha: Share
    gains: Gains = False

    def factors(self, costs: PerExpert, math: Math) -> PerExpert:
        return exponential_factors(costs, self.eta, math)

    def day(self, state: State, today: Day, math: Math) -> State:
        costs = self.costs(today, math)
        paid = state.score + expected_cost(state.weights, costs)
        kept = state.weights * self.factors(costs, math)
        return State(shared(kept, self.alpha, self.n), paid)

    def fast_form(self) -> Product:
        return Product(self.factors, mixing=self.alpha)

    @classmethod
    def tuned(cls, n: int, days: int, given: Mapping[str, Any], *, signed: bool) -> dict[str, Any]:
        """For one switch of the best expert, where the bound's numerator is about ln(e·n²·T)."""
        days = max(days, 2)
        rate = reals.sqrt(8 * (1 + reals.ln(n * n * days)) / days) / (2 if signed else 1)
        return {"eta": reals.rounded_down(rate, 3), "alpha": Fraction(1, days)}


def proper_share(run: Facts, math: Math) -> Wordings:
    yield "α > 0", run.alpha > 0
    yield "α < 1", run.alpha < 1


def switch_price(run: Facts, math: Math) -> Scalar:
    return math.ln(run.n / run.alpha)


def stay_price(run: Facts, math: Math) -> Scalar:
    return math.ln(1 / (1 - run.alpha))


def best_sequence(run: Facts) -> dict[str, Any]:
    """The sequence of experts that makes the bound least: its total cost, and its switches."""
    if not (0 < run.alpha < 1 and run.eta and run.days):
        return {}
    price = (switch_price(run, reals) - stay_price(run, reals)) / run.eta
    cost, switches = run.run.best_sequence(price)
    return {"sequence_score": cost, "switches": switches}


@ShareRule.bound(
    "share.tracking", unit_costs, positive_rate, proper_share, some_days, given=best_sequence
)
def tracking_limit(run: Facts, math: Math) -> Scalar:
    switching = run.switches * switch_price(run, math)
    staying = (run.days - 1 - run.switches) * stay_price(run, math)
    lost = math.ln(run.n) + switching + staying
    return run.sequence_score + lost / run.eta + run.eta * run.days / 8
