"""Checks the lemmas behind the bounds, as the library states them, on each day of a run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy
from gmpy2 import mpq

from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language import Checker, Lemma, Result
from proofs.library import accounts_of
from proofs.search.standings import Array
from proofs.search.tabulation import Tabulator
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
    lemmas = [lemma for account in accounts_of(settings) for lemma in account.daily]
    if not lemmas or not days:
        return
    copies = settings.counts or (1,) * settings.n
    tables, experts = _tables(settings, days, states), np.arange(len(copies))[None, :]
    places = {"T": len(days), "t": np.arange(len(days))[:, None], "i": experts, "j": experts}
    readings = [
        (names, Tabulator(names | places, tables, copies)) for names in _parameters(settings)
    ]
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
    own["absolute"] = own.get("loss") == "absolute"
    yield (own := {name: value for name, value in own.items() if value is not None})
    for bound in settings.own_bounds if settings.spellings else ():
        if more := bound.given(Facts(**own)):
            yield own | more


def _tables(settings: Algorithm, days: Sequence[Day], states: Sequence[Any]) -> Mapping[str, Array]:
    """By the library's names for the sequences: an expert's index first, and then the day's."""

    def table(values: Iterable[Any]) -> Array:
        return np.array([getattr(each, "entries", each) for each in values], object).T

    math = at_bits(WORKING_BITS)
    tables = dict(zip(states[0]._fields, map(table, zip(*states, strict=True)), strict=True))
    if settings.counts:
        tables["weights"] /= np.array(settings.counts, object)[:, None]
    return tables | {
        **dict.fromkeys(("advice", "forecast"), table(day.values for day in days)),
        "cost": table(settings.costs(day, math) for day in days),
        "outcome": table(day.outcome for day in days),
        "tie": table(getattr(settings, "tie", None) for _ in days),
    }


def _share(read: Tabulator, statement: Node) -> Any:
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
