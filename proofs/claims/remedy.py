"""For a claim that is not proved as it stands: a further condition under which it is."""

from collections.abc import Callable, Iterator, Sequence
from time import process_time
from typing import TypeAlias

from proofs.claims.formula.parse import parse
from proofs.claims.formula.tree import SYMBOLIC, Relation, Symbolic
from proofs.claims.question import Question
from reference.bounds import Facts

# What a proof of the question still lacks: nothing, or some conditions. None if there is no proof.
Lacking: TypeAlias = Callable[[Question], list[Relation] | None]

_CAPS = ("eta <= 1", "eta <= 1/2", "eta <= 1/4")
_SECONDS = 6  # of processor time, after which no other candidate is tried


def remedy(question: Question, suggested: Sequence[Relation], lacking: Lacking) -> list[Relation]:
    """Conditions that are proved to be enough, with none to spare; or none, if none were found."""
    deadline = process_time() + _SECONDS
    for candidate in _candidates(question, suggested):
        if process_time() > deadline:
            break
        if (more := lacking(question.given(candidate))) is None:
            continue
        kept = [*candidate, *more]
        if more and lacking(question.given(kept)) != []:
            continue
        for condition in kept.copy():
            others = [each for each in kept if each != condition]
            if others and lacking(question.given(others)) == []:
                kept = others
        return kept
    return []


def _candidates(question: Question, suggested: Sequence[Relation]) -> list[tuple[Relation, ...]]:
    """Caps on the rate, and the conditions of each of the algorithm's bounds."""
    # A condition on a parameter would replace its usual range, which may then have to be restated.
    usual = [each for each in question.conditions if each not in question.givens]
    lists = [suggested, [*suggested, *usual]] if suggested else []
    lists += [*map(parse, _CAPS), *_conditions_of_bounds(question)]
    open_names = {"n", "T", *question.free}

    def is_useful(each: Relation) -> bool:
        return each not in question.givens and each.names <= open_names

    found = dict.fromkeys(tuple(filter(is_useful, each)) for each in lists)
    narrowing = [each for each in found if not set(each).issubset(question.conditions)]
    # Where a formula gives the rate, a condition on n and T says more than one on the rate.
    pinned = question.pin and question.pin.name
    return sorted(narrowing, key=lambda each: all(pinned in one.names for one in each))


class _Names(Facts):
    """Each fact as a claim's name for it. A claim cannot speak of the others."""

    def __getattr__(self, name: str) -> Symbolic:
        return Symbolic({"days": "T", "expert_score": "c"}.get(name, name))


def _conditions_of_bounds(question: Question) -> Iterator[list[Relation]]:
    for bound in question.model.own_bounds:
        conditions = (condition for _, condition in bound.hypotheses(_Names(), SYMBOLIC))
        yield [condition for condition in conditions if isinstance(condition, Relation)]
