# OLD
"""One day of each algorithm, as pure functions.

This is the only statement of the algorithms. On exact vectors it is the reference; on symbolic
vectors it yields the definitions that the theorems are about. So it branches through `where`,
never through `if`, and takes `exp` from its caller.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

# A number, an enclosure or a symbolic term, as the caller chooses.
Scalar: TypeAlias = Any
# One scalar an expert, with + − × (by a scalar or a vector), `total()` and `dot(other)`.
Vector: TypeAlias = Any
Where: TypeAlias = Callable[[Any, Any, Any], Any]

UP = 1
DOWN = 0


class State(NamedTuple):
    weights: Vector
    score: Scalar  # mistakes so far, or expected cost so far


def start(weights: Vector) -> State:
    return State(weights, 0)


def wrong(advice: Vector, outcome: Scalar) -> Vector:
    """1 where the advice differs from the outcome, and 0 where it agrees."""
    return advice * (1 - 2 * outcome) + outcome


# Halving and weighted majority: a wrong expert's weight is multiplied by β.

HALVING_BETA = Fraction(0)
DEFAULT_BETA = Fraction(1, 2)


def subtracting_beta(eta: Scalar) -> Scalar:
    return 1 - eta


def dividing_beta(eta: Scalar) -> Scalar:
    return 1 / (1 + eta)


def vote(weights: Vector, advice: Vector, tie: Scalar, where: Where) -> Scalar:
    up = weights.dot(advice)
    down = weights.dot(1 - advice)
    return where(up > down, UP, where(up < down, DOWN, tie))


def majority_factors(advice: Vector, outcome: Scalar, beta: Scalar) -> Vector:
    return 1 - (1 - beta) * wrong(advice, outcome)


def after_vote(
    state: State,
    prediction: Scalar,
    advice: Vector,
    outcome: Scalar,
    beta: Scalar,
    lazy: Any,
    where: Where,
) -> State:
    """Count the mistake, then penalise the wrong experts; if lazy, only after a mistake."""
    erred = wrong(prediction, outcome) > 0
    mistakes = state.score + where(erred, 1, 0)
    factors = majority_factors(advice, outcome, beta)
    return State(state.weights * where(lazy, where(erred, factors, 1), factors), mistakes)


def majority_day(
    state: State,
    advice: Vector,
    outcome: Scalar,
    beta: Scalar,
    tie: Scalar,
    lazy: Any,
    where: Where,
) -> State:
    prediction = vote(state.weights, advice, tie, where)
    return after_vote(state, prediction, advice, outcome, beta, lazy, where)


# The randomized algorithms: follow an expert drawn in proportion to its weight.


def expected_cost(weights: Vector, costs: Vector) -> Scalar:
    return weights.dot(costs) / weights.total()


def as_costs(gains: Vector) -> Vector:
    return -gains


def linear_factors(costs: Vector, eta: Scalar) -> Vector:
    return 1 - eta * costs


def exponential_factors(costs: Vector, eta: Scalar, exp: Callable[[Vector], Vector]) -> Vector:
    return exp(-eta * costs)


def pay_and_update(state: State, costs: Vector, factors: Vector) -> State:
    """The day is paid for at the weights that it began with."""
    paid = state.score + expected_cost(state.weights, costs)
    return State(state.weights * factors, paid)


def mwu_day(state: State, costs: Vector, eta: Scalar) -> State:
    return pay_and_update(state, costs, linear_factors(costs, eta))


def rwm_day(state: State, advice: Vector, outcome: Scalar, eta: Scalar) -> State:
    return mwu_day(state, wrong(advice, outcome), eta)


def hedge_day(state: State, costs: Vector, eta: Scalar, exp: Callable[[Vector], Vector]) -> State:
    return pay_and_update(state, costs, exponential_factors(costs, eta, exp))


# Doubling: MWU starts afresh on periods of 1, 2, 4, … days, each at a rate of its own.


class DoublingState(NamedTuple):
    weights: Vector
    score: Scalar
    length: Scalar  # of the current period
    days: Scalar  # played since the very start


def doubling_start(weights: Vector) -> DoublingState:
    return DoublingState(*start(weights), length=1, days=0)


def doubling_day(
    state: DoublingState,
    costs: Vector,
    rate: Callable[[Scalar], Scalar],
    fresh_weights: Vector,
    where: Where,
) -> DoublingState:
    weights, paid = mwu_day(State(state.weights, state.score), costs, rate(state.length))
    days = state.days + 1
    over = days >= 2 * state.length - 1  # 1 + 2 + … + length days have gone by
    return DoublingState(
        where(over, fresh_weights, weights), paid, where(over, 2 * state.length, state.length), days
    )
