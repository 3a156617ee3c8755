"""The exact worst case over all sequences of two-valued costs."""

from fractions import Fraction
from math import floor
from typing import Any, NamedTuple

from proofs.search import by_standings, by_states
from proofs.search.costs import case_of, cost_range, needs_perfect_expert
from proofs.search.irrational import simplest
from reference.algorithm import Algorithm
from reference.arithmetic.numbers import rational
from reference.arithmetic.reals import Real
from reference.cases import Case
from reference.errors import InputError, UndecidedError

MAX_EXPERTS = MAX_DAYS = 1000


class WorstCase(NamedTuple):
    value: int | Fraction | Real  # a count, a fraction, or an enclosed real where it is irrational
    witness: Case


def worst(settings: Algorithm, days: int, *, best: Any = None, signed: bool = False) -> WorstCase:
    """The largest regret in so many days; or the largest total when an expert costs at most `best`.

    Costs are 0 or 1, or with `signed` −1 or 1. Under halving some expert is never wrong.
    """
    if settings.counts:
        raise InputError("a worst case needs a column for each expert, so it takes no counts")
    if days < 0:
        raise InputError(f"the days must be at least 0, not {days}")
    if settings.n > MAX_EXPERTS:
        raise InputError(f"a worst case is limited to {MAX_EXPERTS:,} experts")
    low, high = costs = cost_range(settings, signed)
    ration = None
    if best is not None:
        ration = min(days, floor((rational(best) - low * days) / (high - low)))
        if ration < 0:
            raise InputError(f"no expert can cost less than {low * days} in {days} days")
    if needs_perfect_expert(settings):
        ration = 0
    method = by_standings if by_standings.covers(settings) else by_states
    reach = next(
        (t for t in range(days) if t == MAX_DAYS or not method.reaches(settings, t + 1, ration)),
        days,
    )
    if reach < days:
        raise InputError(
            f"{days:,} days are beyond reach: for n = {settings.n} the limit is {reach:,}"
        )
    rows, expected = method.worst_play(settings, costs, days, ration)
    witness = case_of(settings, rows, "worst")
    run = witness.run()
    value = Real.of(run.regret if best is None else run.score)
    if abs(value.estimate - expected) > 1e-6:
        raise UndecidedError("the reference does not give the worst case's value on its witness")
    return WorstCase(int(value.exact()) if settings.votes else simplest(value), witness)
