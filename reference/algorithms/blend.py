"""The exponentially weighted average: predict the weighted mean of the forecasts, then Hedge."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from reference.algorithm import TOTAL_LOSS, Algorithm, State, register
from reference.algorithms.hedge import exponential_factors, hoeffding_limit, tuned_rate
from reference.bounds import HALF, Facts, Math, positive_rate, small_rate
from reference.feedback import FORECASTS, LOSSES, Day, PerExpert, Scalar
from reference.forms import Product
from reference.parameters import Counts, OneOf, Rate, Span

Loss = Annotated[
    str, OneOf("the loss (default square)", tuple(LOSSES), "{} loss", is_always_written=True)
]
Range = Annotated[Any, Span("the least and the greatest value that a forecast or outcome can be")]


def blend(weights: PerExpert, forecasts: PerExpert) -> Scalar:
    return weights.dot(forecasts) / weights.total()


@register
class BlendRule(Algorithm):
    """Its day sees forecasts and outcomes scaled from `range` to [0, 1]."""

    name = "ewa"
    feedback = FORECASTS
    scored = TOTAL_LOSS
    summary = (
        "Each day the algorithm predicts the weighted mean of n experts' forecasts. Each weight "
        "is then multiplied by exp(−η·loss)."
    )

    eta: Rate
    loss: Loss = "square"
    range: Range = (Fraction(0), Fraction(1))
    counts: Counts = None

    def predict(self, state: State, values: PerExpert, math: Math) -> Scalar:
        return blend(state.weights, values)

    def loss_of(self, error: Any, math: Math) -> Any:
        return LOSSES[self.loss](error, math)

    def factors(self, costs: PerExpert, math: Math) -> PerExpert:
        return exponential_factors(costs, self.eta, math)

    def day(self, state: State, today: Day, math: Math) -> State:
        error = self.predict(state, today.values, math) - today.outcome
        lost = state.score + self.loss_of(error, math)
        return State(state.weights * self.factors(self.costs(today, math), math), lost)

    def fast_form(self) -> Product:
        return Product(self.factors)

    @classmethod
    def tuned(cls, n: int, days: int, given: Mapping[str, Any], *, signed: bool) -> dict[str, Any]:
        return {"eta": tuned_rate(n, days) if given.get("loss") == "absolute" else HALF}


BlendRule.bound("ewa.convex", positive_rate)(hoeffding_limit)


@BlendRule.bound("ewa.square", small_rate, speaks_of=lambda rule: rule.loss == "square")
def square_limit(run: Facts, math: Math) -> Scalar:
    return run.expert_score + math.ln(run.n) / run.eta
