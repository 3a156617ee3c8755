"""Runs an algorithm's own day: exactly, or on enclosures of so many bits."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from gmpy2 import mpq

from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS, at_bits, digits, enclosed
from reference.arithmetic.vectors import ExactVector
from reference.errors import InputError
from reference.feedback import Day

MAX_EXACT_DAYS = 3000  # an exact total's digits grow as the square of the days
MAX_EXACT_BITS = 2**22  # of a weight in an exact total: some rules double its digits each day
_EXACT_PER_BIT = 4  # on enclosures, a number stays exact while it has so many times their bits


def is_rational(settings: Algorithm) -> bool:
    """Whether its day takes no exp, logarithm or root. It never branches, so one day shows that."""
    import numpy as np

    from reference.arithmetic import floats

    taken = []

    def noted(value: Any, *_: Any) -> Any:
        taken.append(True)
        return value

    math = SimpleNamespace(**vars(floats) | dict.fromkeys(("exp", "ln", "sqrt", "power"), noted))
    small, ones = settings.but(n=2).on(math), floats.vector([1, 1])
    with np.errstate(all="ignore"):
        small.day(small.start(ones, math), Day(ones, 1), math)
    return not taken


def working_bits(settings: Algorithm) -> int | None:
    """None where the weights are rational, and so kept exact."""
    return None if is_rational(settings) else WORKING_BITS


def opening(settings: Algorithm, bits: int | None = None) -> Any:
    """The state before day one. Its weights are enclosed to so many bits, or else kept exact."""
    math = at_bits(bits or WORKING_BITS)
    state = _kept(settings, settings.start(ExactVector.of(settings.starting_weights), math), bits)
    return state if settings.votes else state._replace(score=enclosed(state.score, math.bits))


def advance(settings: Algorithm, state: Any, day: Day, bits: int | None = None) -> Any:
    """The state after `day`. Refuses a day that leaves no distribution."""
    return _kept(settings, settings.day(state, day, at_bits(bits or WORKING_BITS)), bits)


def _kept(settings: Algorithm, state: Any, bits: int | None) -> Any:
    settings.check(state.weights)
    if bits is None:
        return state
    weights = state.weights.enclose(bits)
    return _shortened(state if weights is state.weights else state._replace(weights=weights), bits)


def _shortened(parts: tuple[Any, ...], bits: int) -> Any:
    kept, longest = [], _EXACT_PER_BIT * bits
    for part in parts:
        if isinstance(part, tuple):
            part = _shortened(part, bits)
        elif type(part) is not Interval and digits(part) > longest:
            part = enclosed(part, bits)
        kept.append(part)
    return tuple.__new__(type(parts), kept)


def states(settings: Algorithm, days: Iterable[Day], bits: int | None = None) -> Iterator[Any]:
    """The state as each day begins, and after the last."""
    settings = settings.on(at_bits(bits or WORKING_BITS))
    yield (state := opening(settings, bits))
    for number, day in enumerate(days, 1):
        try:
            state = advance(settings, state, day, bits)
        except InputError as error:
            raise InputError(f"day {number}: {error}") from None
        yield state


def last_state(settings: Algorithm, days: Iterable[Day], bits: int | None = None) -> Any:
    for state in states(settings, days, bits):
        last = state
    return last


def total_cost(
    settings: Algorithm, count: int, days: Callable[[], Iterable[Day]], known: Interval
) -> Real:
    """The total of `count` days, first as `known`, and replayed when more is asked."""

    def enclose(bits: int) -> Interval:
        if bits <= known.bits:
            return known
        score: Interval = last_state(settings, days(), bits).score
        return score if score.is_finite else known

    return Real(enclose, lambda: _exact_total(settings, count, days))


def _exact_total(
    settings: Algorithm, count: int, days: Callable[[], Iterable[Day]]
) -> Fraction | None:
    terms = None if settings.votes else _even_costs(settings, days())
    if terms is None:
        terms = _daily_scores(settings, count, days())
    if terms is None:
        return None
    while len(terms) > 1:  # in pairs, so that only the last few additions are large
        terms = [sum(terms[index : index + 2]) for index in range(0, len(terms), 2)]
    return fraction(sum(terms))


def _even_costs(settings: Algorithm, days: Iterable[Day]) -> list[Any] | None:
    """If on each day all experts are alike, their cost is what the day costs at any weights."""
    terms: list[Any] = []
    for day in days:
        if len(set(day.values.entries)) > 1:
            return None
        terms.append(settings.costs(day, at_bits(WORKING_BITS)).entries[0])
    return terms


def _daily_scores(settings: Algorithm, count: int, days: Iterable[Day]) -> list[Any] | None:
    """Each exactly, unless one is irrational."""
    if count > MAX_EXACT_DAYS:
        if not is_rational(settings):
            return None
        raise InputError(
            f"an exact total is limited to {MAX_EXACT_DAYS:,} days, and this run has "
            f"{count:,}: use .lower and .upper"
        )
    state, terms = opening(settings), []
    for day in days:
        state = advance(settings, state._replace(score=0), day)
        if isinstance(state.score, Interval):
            return None
        if digits(state.score) > MAX_EXACT_BITS:
            raise InputError("the exact total has too many digits: use .lower and .upper")
        terms.append(mpq(state.score))
    return terms
