"""Checks the lemmas behind the bounds, as the library states them, on each day of a run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy
from gmpy2 import mpq

from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language import Checker, Lemma
from proofs.lemmas.playing import variables_of
from proofs.library import accounts_of
from proofs.search.costs import Array
from proofs.search.tabulation import Tabulator
from reference.algorithm import Algorithm
from reference.arithmetic.intervals import ends
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.arithmetic.vectors import ExactVector, Vector
from reference.bounds import Facts
from reference.feedback import Day

_CHECKER = Checker()


class Outcome(NamedTuple):
    """One theorem on one run. `share` is how much of what it allows the run took."""

    theorem: str
    holds: bool | None  # None where enclosures could not tell
    share: float | None = None
    is_lemma: bool = False


@cache
def _statement(lemma: Lemma) -> tuple[set[str], list[Node], Node]:
    """Its variables, its hypotheses and its conclusion."""
    result = _CHECKER.check(lemma)
    hypotheses = [each.formula for each in result.hypotheses]
    shapes = map(terms.shape, (*hypotheses, result.conclusion))
    names = {each.name for shape in shapes for each in shape.variables}
    return names, hypotheses, result.conclusion


def daily_outcomes(
    settings: Algorithm, days: Sequence[Day], states: Sequence[Any]
) -> Iterator[Outcome]:
    """`states` are those that the rule gave: as each day began, and after the last."""
    lemmas = [lemma for account in accounts_of(settings) for lemma in account.daily]
    if not lemmas or not days:
        return
    kept, copies = _columns(settings, days)
    t, i = np.arange(len(days))[:, None], np.arange(len(kept))[None, :]
    # Two experts are now one and the same, and now each other pair.
    places = {"T": len(days), "t": t, "i": i, "j": (i + t) % len(copies)}
    tables = _Recorded(_sequences(settings, days, states), settings.counts, kept)
    known: dict[Any, Any] = {}
    for given in _parameters(settings):
        read = Tabulator(given | places, tables, copies, known)
        for lemma in lemmas.copy():
            names, hypotheses, conclusion = _statement(lemma)
            if names <= read.variables.keys() and all(read.truth(h) == 1 for h in hypotheses):
                lemmas.remove(lemma)
                holds = {0.0: False, 1.0: True}.get(read.truth(conclusion))
                share = float(np.max(_share(read, conclusion)))
                yield Outcome(lemma.name, holds, share, is_lemma=True)


def _columns(settings: Algorithm, days: Sequence[Day]) -> tuple[list[int], list[int]]:
    """The columns to read, and how many experts each stands for. Two of like columns are enough."""
    counts = settings.counts or (1,) * settings.n
    rows = (values.numerators for values in {day.values for day in days})
    alike: dict[Any, list[int]] = {}
    copies = Counter[int]()
    for column, story in enumerate(zip(settings.starting_weights, *rows, strict=True)):
        if len(kept := alike.setdefault(story, [])) < 2:
            kept.append(column)
        copies[kept[-1]] += counts[column]
    return list(copies), list(copies.values())


def _parameters(settings: Algorithm) -> Iterator[dict[str, Any]]:
    """The settings; then also with what a bound makes of them, such as the η that gives wm's β."""
    own = variables_of(settings)
    own |= {name: mpq(value) for name, value in own.items() if isinstance(value, Fraction)}
    yield own
    for bound in settings.own_bounds if settings.spellings else ():
        if more := bound.given(Facts(**own)):
            yield own | more


def _sequences(settings: Algorithm, days: Sequence[Day], states: Sequence[Any]) -> dict[str, Any]:
    """A value for each day, by the library's name for the sequence."""
    values, outcomes = zip(*days, strict=True)
    costs = {day: settings.costs(day, at_bits(WORKING_BITS)) for day in set(days)}
    return dict(zip(states[0]._fields, zip(*states, strict=True), strict=True)) | {
        "advice": values,
        "forecast": values,
        "outcome": outcomes,
        "cost": [costs[day] for day in days],
        "tie": [getattr(settings, "tie", None)] * len(days),
    }


@dataclass
class _Recorded(dict[str, Array | None]):
    """Each sequence as an array, made when it is first asked for."""

    sequences: dict[str, Any]
    counts: Any
    columns: list[int]

    def __missing__(self, name: str) -> Array | None:
        if name not in self.sequences:
            return None
        rows = {value: self._entries(value) for value in set(self.sequences[name])}
        array = np.array([rows[value] for value in self.sequences[name]], object)
        if name == "weights" and self.counts:
            array *= [mpq(1, count) for count in map(self.counts.__getitem__, self.columns)]
        return self.setdefault(name, array.T)

    def _entries(self, value: Any) -> Any:
        if type(value) is ExactVector:
            tops, bottom = map(value.numerators.__getitem__, self.columns), value.denominator
            return list(tops) if bottom == 1 else [mpq(top, bottom) for top in tops]
        return [value.entries[each] for each in self.columns] if type(value) is Vector else value


def _share(read: Tabulator, statement: Node) -> Array | int:
    """The smaller side over the larger, in its last comparison. An equation has 1."""
    kind = terms.kind_of(statement)
    if kind is terms.All:
        return _share(read, statement.args[-1])
    if kind is sympy.Implies:
        return np.asarray(read(statement.args[0]) * _share(read, statement.args[1]))
    if kind not in (sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt):
        return 1
    return np.asarray(np.frompyfunc(_ratio, 2, 1)(read(statement.lts), read(statement.gts)))


def _ratio(smaller: Any, larger: Any) -> float:
    smaller, larger = ends(smaller)[0], ends(larger)[1]
    return min(float(smaller / larger), 1) if smaller > 0 < larger else 0
