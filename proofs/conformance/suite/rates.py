"""How fast an algorithm's weights move, in plain floats. It sizes cases, and decides no verdict."""

import math
from enum import Enum, auto
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reference.algorithm import EXPECTED_COST, MISTAKES, Algorithm
from reference.algorithms.majority import subtracting_beta
from reference.arithmetic import floats
from reference.errors import InputError, UndecidedError
from reference.feedback import Day
from reference.parameters import MAX_RATE
from reference.runs import Run

Array: TypeAlias = NDArray[Any]


class Motion(Enum):
    """What a day does to the weights."""

    PRODUCT = auto()  # it multiplies each by one of the rule's `factors`
    MIXED = auto()  # it does that, and then moves weight between the experts
    OTHER = auto()

    @classmethod
    def of(cls, settings: Algorithm) -> "Motion":
        if not hasattr(settings, "factors"):
            return cls.OTHER
        return cls.PRODUCT if settings.is_product or settings.scored != EXPECTED_COST else cls.MIXED


def rate_name(settings: Algorithm | type[Algorithm]) -> str | None:
    """The parameter that holds the rate, if there is one: for a vote it is the factor β."""
    name = "beta" if settings.scored == MISTAKES else "eta"
    return name if name in settings.numbers() else None


def exact_rate(settings: Any) -> Any:
    """η, or 1 − β, or 0 where there is neither."""
    if settings.votes:
        return subtracting_beta(settings.beta)
    return settings.eta if rate_name(settings) else 0


def rate_of(settings: Algorithm) -> float:
    return float(exact_rate(settings))


def at_rate(settings: Algorithm, rate: Any) -> Algorithm:
    if settings.votes:
        return settings.but(beta=subtracting_beta(rate))
    return settings.but(eta=rate) if rate_name(settings) else settings


def is_lazy(settings: Any) -> bool:
    return bool(settings.votes and settings.lazy)


@lru_cache(maxsize=16)
def _in_floats(settings: Algorithm) -> Algorithm:
    return at_rate(settings.on(floats), rate_of(settings))


@np.errstate(all="ignore")
def log_factors(settings: Algorithm, costs: Array, rate: Any = None) -> Array:
    """Of an algorithm that has `factors`. An exponential is never formed, as it may underflow."""
    exponents = {}

    def exp(exponent: Any) -> Any:
        power = np.exp(exponent)
        exponents[id(power)] = exponent, power
        return power

    rule: Any = _in_floats(settings) if rate is None else at_rate(_in_floats(settings), rate)
    factors = rule.factors(costs, SimpleNamespace(**vars(floats) | {"exp": exp}))
    return np.asarray(exponents[id(factors)][0] if id(factors) in exponents else np.log(factors))


def log_steps(settings: Algorithm, values: Any, outcomes: Any = 0) -> Array:
    """What days with these values add to the logarithms of the weights, before any sharing."""
    costs = np.asarray(settings.costs(Day(values, outcomes), floats), float)
    if Motion.of(settings) is not Motion.OTHER:
        return log_factors(settings, costs)
    return np.asarray(-costs * (rate_of(settings) if rate_name(settings) else 1))


def trial_run(settings: Algorithm, value: float = 1, days: int = 1) -> Run:
    """Two experts, of whom the second has this cost every day."""
    pair = settings.but(n=2, prior=None, counts=None, gains=False)
    outcomes = [0] * days if settings.feedback.has_outcomes else None
    return Run(pair, np.tile([0, value], (days, 1)), outcomes)


def nats_a_day(settings: Algorithm, value: float) -> float:
    """How far a day with this cost, gain or error moves the logarithm of a weight."""
    step = abs(float(log_steps(settings, np.float64(value))))
    if Motion.of(settings) is not Motion.OTHER:
        return step
    # Day one may show less than the rule does inside, as under a floor.
    cost = settings.costs(Day(np.float64(value), 0), floats)
    first, second = trial_run(settings, float(cost)).probabilities()[1]
    return max(step, abs(math.log(first / second)) if first and second else 0)


@lru_cache(maxsize=16)
def takes_any_rate(settings: Algorithm) -> bool:
    """Otherwise some rate takes a weight to zero or below, as 1 does in the linear rule."""
    try:
        return not settings.votes and bool(trial_run(at_rate(settings, MAX_RATE)))
    except (InputError, UndecidedError):
        return False
