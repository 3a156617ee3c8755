"""What a bound is made of, and the conditions that several algorithms' bounds share.

On symbols, a bound's conditions are the theorem's hypotheses and its formula is the theorem's
conclusion. On enclosures they are the check on a run. So `ln` and `sqrt` come from the caller.
"""

from collections.abc import Callable, Iterator
from copy import copy
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeAlias

from reference.feedback import Scalar

HALF = Fraction(1, 2)

# Has number, exp, ln, sqrt, where and equal. A bound may also use log2, and a day power.
Math: TypeAlias = Any


class Facts:
    """What a bound speaks of: a run, one expert to compare it with, and the parameters by name.

    `reference.certify.RunFacts` lists the facts of a run, and works each out when it is read.
    """

    def __init__(self, **given: Any) -> None:
        vars(self).update(given)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the bound speaks of {name}, which is not among its facts")

    def but(self, **given: Any) -> Self:
        changed = copy(self)
        vars(changed).update(given)
        return changed


# Each condition comes with its wording, and may count on those before it.
Wordings: TypeAlias = Iterator[tuple[str, Any]]
Conditions: TypeAlias = Callable[[Facts, Math], Wordings]
Formula: TypeAlias = Callable[[Facts, Math], Scalar]


def total_score(run: Facts, math: Math) -> Scalar:
    return run.score


def starts_even(settings: Any) -> bool:
    return not settings.prior


def starts_from_prior(settings: Any) -> bool:
    return bool(settings.prior)


class Bound(NamedTuple):
    theorem: str
    conditions: tuple[Conditions, ...]
    limit: Formula
    measured: Formula = total_score
    is_floor: bool = False
    subject: str = ""  # what `measured` is called, unless it is the total
    speaks_of: Callable[[Any], bool] = starts_even  # which settings of its algorithm
    given: Callable[[Facts], dict[str, Any]] = lambda run: {}  # its own facts of a real run

    def hypotheses(self, facts: Facts, math: Math) -> Wordings:
        for conditions in self.conditions:
            yield from conditions(facts, math)

    def conclusion(self, facts: Facts, math: Math) -> Any:
        measured, limit = self.measured(facts, math), self.limit(facts, math)
        return measured >= limit if self.is_floor else measured <= limit


BOUNDS: dict[str, Bound] = {}  # of all algorithms, by theorem


def positive_rate(run: Facts, math: Math) -> Wordings:
    yield "η > 0", run.eta > 0


def small_rate(run: Facts, math: Math) -> Wordings:
    yield from positive_rate(run, math)
    yield "η ≤ ½", run.eta <= HALF


def unit_costs(run: Facts, math: Math) -> Wordings:
    yield "costs of at least 0", run.lowest_cost >= 0
    yield "costs of at most 1", run.highest_cost <= 1


def signed_costs(run: Facts, math: Math) -> Wordings:
    yield "costs of at least −1", run.lowest_cost >= -1
    yield "costs of at most 1", run.highest_cost <= 1


def several_experts(run: Facts, math: Math) -> Wordings:
    yield "n ≥ 2", run.n >= 2


def some_days(run: Facts, math: Math) -> Wordings:
    yield "T ≥ 1", run.days >= 1
