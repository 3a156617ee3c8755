"""Checks the lemmas behind the bounds, as the library states them, on each day of a run."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy
from gmpy2 import mpq

from proofs import library
from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language import Checker, Lemma, Result
from proofs.search.standings import Array
from proofs.search.statements import Reading
from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.bounds import Facts
from reference.feedback import Day


class Outcome(NamedTuple):
    """One theorem on one run. `share` is how much of what it allows the run took."""

    theorem: str
    holds: bool | None  # None where enclosures could not tell
    share: float | None = None


def _lemmas(settings: Algorithm) -> list[Lemma]:
    names = {
        "halving": "potential.initial halving.drop",
        "wm": "potential.initial wm.drop wm.half.drop wm.eta.drop wm.divide.drop "
        "wm.sandwich wm.alternating",
        "rwm": "rwm.potential",
        "mwu": "" if settings.prior or settings.selected_by else "mwu.potential",
    }
    return [library.lemmas()[name] for name in names.get(settings.name, "").split()]


@cache
def _stated(lemma: Lemma) -> Result:
    return _CHECKER.check(lemma)


_CHECKER = Checker()


def daily_outcomes(
    settings: Algorithm, days: Sequence[Day], states: Sequence[Any]
) -> Iterator[Outcome]:
    """`states` are those that the rule gave: as each day began, and after the last.

    Enclosures cannot confirm an equation, so a lemma holds here unless they contradict it.
    """
    if not (lemmas := _lemmas(settings)) or not days:
        return
    copies = settings.counts or (1,) * settings.n
    tables, experts = _tables(settings, days, states), np.arange(len(copies))[None, :]
    places = {"T": len(days), "t": np.arange(len(days))[:, None], "i": experts, "j": experts}
    readings = [(names, Reading(names | places, tables, copies)) for names in _parameters(settings)]
    for result in map(_stated, lemmas):
        formulas = [*(each.formula for each in result.hypotheses), result.conclusion]
        needed = {v.name for each in formulas for v in terms.shape(each).variables} - places.keys()
        for names, read in readings:
            if needed <= names.keys() and all(np.min(read(each)) == 1 for each in formulas[:-1]):
                holds = bool(np.min(read(result.conclusion)) > 0)
                yield Outcome(
                    result.lemma.name, holds, float(np.max(_share(read, result.conclusion)))
                )
                break


def _parameters(settings: Algorithm) -> Iterator[dict[str, Any]]:
    """The settings; then also with what a bound makes of them, such as the η that gives wm's β."""
    own = {k: mpq(v) if isinstance(v, Fraction) else v for k, v in vars(settings).items()}
    yield (own := {name: value for name, value in own.items() if value is not None})
    for bound in settings.own_bounds if settings.spellings else ():
        if more := bound.given(Facts(**own)):
            yield own | more


def _tables(settings: Algorithm, days: Sequence[Day], states: Sequence[Any]) -> Mapping[str, Array]:
    """By the library's names for the sequences: an expert's index first, and then the day's."""

    def by_expert(vectors: Iterator[Any]) -> Array:
        return np.array([vector.entries for vector in vectors], object).T

    math = at_bits(WORKING_BITS)
    weights, scores = by_expert(state.weights for state in states), [s.score for s in states]
    return {
        "weight": weights / np.array(settings.counts, object)[:, None]
        if settings.counts
        else weights,
        **dict.fromkeys(("paid", "mistakes"), np.array(scores, object)),
        **dict.fromkeys(("advice", "gain", "forecast"), by_expert(day.values for day in days)),
        "cost": by_expert(settings.costs(day, math) for day in days),
        "outcome": np.array([day.outcome for day in days], object),
        "tie": np.full(len(days), getattr(settings, "tie", None), object),
        "prior": np.array(settings.starting_weights, object),
    }


def _share(read: Reading, statement: Node) -> Any:
    """The smaller side over the larger, in its last comparison. An equation has 1."""
    kind = terms.kind_of(statement)
    if kind is terms.All:
        return _share(read, statement.args[-1])
    if kind is sympy.Implies:
        return read(statement.args[0]) * _share(read, statement.args[1])
    if kind not in (sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt):
        return 1
    return np.frompyfunc(_ratio, 2, 1)(read(statement.lts), read(statement.gts))


def _ratio(smaller: Any, larger: Any) -> float:
    smaller = smaller.lower if isinstance(smaller, Interval) else smaller
    larger = larger.upper if isinstance(larger, Interval) else larger
    return float(smaller / larger) if 0 < smaller <= larger else 0.0
