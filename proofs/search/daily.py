"""Checks the lemmas behind the bounds, as the library states them, on each day of a run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import gmpy2
import numpy as np
import sympy

from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language import Checker, Lemma
from proofs.lemmas.playing import variables_of
from proofs.library import accounts_of
from proofs.search.costs import Array
from proofs.search.tabulation import RIGOROUS, ROUNDED, Tabulator
from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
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
    """`states` are those that the rule gave: as each day began, and after the last.

    Enclosures cannot confirm an equation, so a lemma holds here unless they contradict it.
    """
    lemmas = [lemma for account in accounts_of(settings) for lemma in account.daily]
    if not lemmas or not days:
        return
    copies = settings.counts or (1,) * settings.n
    t, i = np.arange(len(days))[:, None], np.arange(len(copies))[None, :]
    # Two experts are now one and the same, and now each other pair.
    places = {"T": len(days), "t": t, "i": i, "j": (i + t) % len(copies)}
    sequences = _sequences(settings, days, states)
    table, points = (_Recorded(sequences, settings.counts, read) for read in (_entries, _points))
    for given in _parameters(settings):
        exact = Tabulator(given | places, table, copies, RIGOROUS)
        rounded = Tabulator(given | places, points, copies, ROUNDED)
        for lemma in lemmas.copy():
            names, hypotheses, conclusion = _statement(lemma)
            if names <= exact.variables.keys() and all(exact.truth(h) == 1 for h in hypotheses):
                lemmas.remove(lemma)
                with gmpy2.context(precision=WORKING_BITS):
                    read = rounded if rounded.truth(conclusion) == 1 else exact
                    holds, share = read.truth(conclusion) > 0, np.max(_share(read, conclusion))
                yield Outcome(lemma.name, holds, float(share))


def _parameters(settings: Algorithm) -> Iterator[dict[str, Any]]:
    """The settings; then also with what a bound makes of them, such as the η that gives wm's β."""
    own = variables_of(settings)
    own |= {name: gmpy2.mpq(value) for name, value in own.items() if isinstance(value, Fraction)}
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
    """Each sequence as an array, made when it is first asked for. `read` gives a day's numbers."""

    sequences: dict[str, Any]
    counts: Any
    read: Callable[[Any], Any]

    def __missing__(self, name: str) -> Array | None:
        if name not in self.sequences:
            return None
        rows = {value: self.read(value) for value in set(self.sequences[name])}
        array = np.array([rows[value] for value in self.sequences[name]], object)
        if name == "weights" and self.counts:
            array *= self.read(ExactVector.of_ratios([(1, count) for count in self.counts]))
        return self.setdefault(name, array.T)


def _entries(value: Any) -> Any:
    is_whole = type(value) is ExactVector and value.denominator == 1
    return value.numerators if is_whole else getattr(value, "entries", value)


def _points(value: Any) -> Any:
    """A vector or a number, in MPFR's floats."""
    if type(value) is ExactVector:
        unit = 1 / gmpy2.mpfr(value.denominator)
        return [top * unit for top in value.numerators]
    if type(value) is Vector:
        return [each.lower if type(each) is Interval else each for each in value.entries]
    return value.lower if type(value) is Interval else value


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
    smaller = smaller.lower if type(smaller) is Interval else smaller
    larger = larger.upper if type(larger) is Interval else larger
    return min(float(smaller / larger), 1) if smaller > 0 < larger else 0
