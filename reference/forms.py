"""The shapes of a day that floats can play within an error bound.

An algorithm's `fast_form` gives one of these, which says how its weights move. Its `scored` says
what it does with them: it draws an expert, blends the forecasts, or votes.
"""

from collections.abc import Callable
from functools import cache
from inspect import getmembers, isfunction
from typing import Any, NamedTuple, TypeAlias

from reference.feedback import PerExpert, Scalar

Factors: TypeAlias = Callable[[PerExpert, Any], PerExpert]  # from the costs and a `Math`

_ONLY_WORDS = {"why_negative", "why_no_weight", "described", "written", "own_bounds"}


class Product(NamedTuple):
    """Each weight is multiplied by a factor. The part `mixing` of their sum is then spread evenly.

    The factors are 1 − η·cost, or exp(−η·cost).
    """

    factors: Factors
    mixing: Scalar = 0


class Restarting(NamedTuple):
    """A `Product` that starts afresh. `period` gives the days around one, from 0, and factors."""

    period: Callable[[int], tuple[range, Factors]]


class OnTotals(NamedTuple):
    """On day t, from 1, a weight is exp(−rate(t)·the expert's total cost so far).

    The rate is c/√(t + s) or c/(t + s).
    """

    rate: Callable[[Scalar, Any], Scalar]


class Majority(NamedTuple):
    """The heavier side wins, and linear factors follow: if `lazy`, only after a mistake."""

    factors: Factors
    tie: int
    lazy: bool


Form: TypeAlias = Product | Restarting | OnTotals | Majority


def form_of(rule: Any) -> Form | None:
    """A form speaks for the class that declares it.

    A subclass keeps the form only if it replaces no method but those that the form is made of.
    """
    form: Form | None = rule.fast_form()
    kind, owner = type(rule), declarer(rule)
    replaced = [name for name in _playing(owner) if getattr(kind, name) is not getattr(owner, name)]
    return form if form and all(getattr(rule, name) in form for name in replaced) else None


def declarer(rule: Any) -> type:
    return next(base for base in type(rule).__mro__ if "fast_form" in base.__dict__)


@cache
def _playing(kind: type) -> list[str]:
    """The names of all that may take part in its day."""
    return [
        name
        for name, member in getmembers(kind)
        if name in ("feedback", "scored") or isfunction(member) or isinstance(member, property)
        if not name.startswith("__") and name not in _ONLY_WORDS
    ]
