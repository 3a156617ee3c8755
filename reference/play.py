"""Runs the rule that the settings name, on exact vectors or on enclosures."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from gmpy2 import mpq

from reference import rules
from reference.days import Day
from reference.errors import InputError
from reference.intervals import Interval, IntervalVector
from reference.numbers import exact_text, fraction
from reference.rates import tuned_rate
from reference.reals import Real, where
from reference.rules import DoublingState, State, Vector
from reference.settings import TIES, Settings
from reference.vectors import ExactVector

MAX_EXACT_DAYS = 3000  # an exact total's digits grow as the square of the days
WORKING_BITS = 128

AnyState: TypeAlias = State | DoublingState


def working_bits(settings: Settings) -> int | None:
    """None where the weights are rational, and so kept exact."""
    return WORKING_BITS if settings.algorithm == "hedge" else None


def _lift(vector: ExactVector, bits: int | None) -> Vector:
    return vector if bits is None else vector.enclose(bits)


def _starting_weights(settings: Settings, bits: int | None) -> Vector:
    return _lift(ExactVector.of(settings.starting_weights), bits)


def opening(settings: Settings, bits: int | None = None) -> AnyState:
    """The state before day one. Its weights are exact, or enclosed to so many bits."""
    start = rules.doubling_start if settings.doubling else rules.start
    state = start(_starting_weights(settings, bits))
    if settings.votes:
        return state
    return state._replace(score=Interval.around(state.score, bits or WORKING_BITS))


def predict(settings: Settings, weights: ExactVector, advice: ExactVector) -> int:
    prediction: int = rules.vote(weights, advice, TIES[settings.ties], where)
    return prediction


def advance(settings: Settings, state: AnyState, day: Day, bits: int | None = None) -> AnyState:
    """The state after `day`. With exact weights, refuses a day that leaves no distribution."""
    after = _apply_rule(settings, state, _lift(day.values, bits), day.outcome, bits)
    if bits is None:
        check_weights(settings, after.weights)
    return after


def _apply_rule(
    settings: Settings, state: AnyState, values: Vector, outcome: int | None, bits: int | None
) -> AnyState:
    if settings.gains:
        values = rules.as_costs(values)
    if isinstance(state, DoublingState):
        rate, fresh = partial(tuned_rate, settings.n), _starting_weights(settings, bits)
        return rules.doubling_day(state, values, rate, fresh, where)
    if settings.votes:
        tie = TIES[settings.ties]
        return rules.majority_day(state, values, outcome, settings.beta, tie, settings.lazy, where)
    if settings.algorithm == "rwm":
        return rules.rwm_day(state, values, outcome, settings.eta)
    if settings.algorithm == "mwu":
        return rules.mwu_day(state, values, settings.eta)
    return rules.hedge_day(state, values, settings.eta, IntervalVector.exp)


def check_weights(settings: Settings, weights: ExactVector) -> None:
    if settings.eta is not None and settings.eta > 1 and min(weights.numerators) < 0:
        expert = next(index for index, top in enumerate(weights.numerators) if top < 0)
        raise InputError(
            f"expert {expert}: eta = {exact_text(settings.eta)} would make its weight negative"
        )
    if not any(weights.numerators):
        raise InputError(no_weight_left(settings))


def no_weight_left(settings: Settings) -> str:
    if settings.votes:
        return (
            "no expert would be left: every one has been wrong. Halving needs an expert who never "
            "is; weighted majority with a factor above 0 does not"
        )
    return "every weight would be zero: use a rate below 1"


def states(settings: Settings, days: Iterable[Day], bits: int | None = None) -> Iterator[AnyState]:
    """The state as each day begins, and after the last."""
    state = opening(settings, bits)
    yield state
    for number, day in enumerate(days, 1):
        try:
            state = advance(settings, state, day, bits)
        except InputError as error:
            raise InputError(f"day {number}: {error}") from None
        yield state


def last_state(settings: Settings, days: Iterable[Day], bits: int | None = None) -> AnyState:
    for state in states(settings, days, bits):
        last = state
    return last


def total_cost(
    settings: Settings, count: int, days: Callable[[], Iterable[Day]], known: Interval
) -> Real:
    """The expected cost of `count` days, first as `known`, and replayed when more is asked."""

    def enclose(bits: int) -> Interval:
        if bits <= known.bits:
            return known
        score: Interval = last_state(settings, days(), bits).score
        return score

    def solve() -> Fraction | None:
        if settings.algorithm == "hedge":
            return None
        if count > MAX_EXACT_DAYS:
            raise InputError(
                f"an exact total is limited to {MAX_EXACT_DAYS:,} days, and this run has "
                f"{count:,}: use .lower and .upper"
            )
        return _exact_total(settings, days())

    return Real(enclose, solve)


def _exact_total(settings: Settings, days: Iterable[Day]) -> Fraction:
    state, terms = opening(settings), [mpq(0)]
    for day in days:
        state = advance(settings, state._replace(score=0), day)
        terms.append(mpq(state.score))
    while len(terms) > 1:  # in pairs, so that only the last few additions are large
        terms = [sum(terms[index : index + 2]) for index in range(0, len(terms), 2)]
    return fraction(terms[0])
