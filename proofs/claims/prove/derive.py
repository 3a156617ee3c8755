"""Derives a claim in the kernel from the library's theorems, for all n and T."""

from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from time import process_time
from types import SimpleNamespace
from typing import Any, NamedTuple

from proofs.claims.formula.tree import SIGNS, Relation
from proofs.claims.prove.deduce import Deducer
from proofs.claims.prove.subjects import Opening, Subject, approaches
from proofs.claims.question import Question
from proofs.kernel.solvers import Solvers, StepFailedError
from proofs.kernel.terms import KernelError
from proofs.language import Checker, Eq, Fact, Ne, Not, Proof, Term, syntax, term

_TERMS = SimpleNamespace(
    ln=syntax.ln,
    log2=syntax.log2,
    sqrt=syntax.sqrt,
    exp=syntax.exp,
    min=lambda a, b: syntax.where(a < b, a, b),
    max=lambda a, b: syntax.where(a > b, a, b),
    number=term,
)


class Deduction(NamedTuple):
    """The claim holds on every run that meets its conditions and `unshown`."""

    theorems: list[str]  # the library's bounds that it follows from
    lemmas: list[str]  # all else that it cites
    axioms: list[str]
    unshown: list[Relation]  # what keeps the algorithm and the claim defined, if not derived


class Prover:
    """Checks each lemma of the library once, however many claims it derives."""

    def __init__(self) -> None:
        self._checker = Checker(Solvers(milliseconds=3000))
        self.failure: str | None = None  # why the library failed, if it did

    def derive(self, question: Question, rounds: int = 16, seconds: float = 5) -> Deduction | None:
        """No query is begun after `seconds` of processor time.

        This does not show that the conditions can be met; `instances` does.
        """
        deadline = process_time() + seconds
        for cases in approaches(question):
            each = (
                _derive_case(question, opening, Deducer(Proof(self._checker), rounds, deadline))
                for opening in cases
            )
            try:
                shown = list(takewhile(bool, each))
            except KernelError as error:
                self.failure = str(error)
                return None
            if len(shown) == len(cases):
                return Deduction(*map(_union, zip(*shown, strict=True)))
        return None


def _union(lists: Iterable[list[Any]]) -> list[Any]:
    return list(dict.fromkeys(chain.from_iterable(lists)))


def _stated(relation: Relation, subject: Subject) -> Term:
    signs = SIGNS | {"=": Eq, "!=": Ne}
    return term(signs[relation.sign](*relation.sides(subject.values, _TERMS)))


def _derive_case(question: Question, opening: Opening, deducer: Deducer) -> Deduction | None:
    proof = deducer.proof
    subject = opening(question, proof)
    for given in question.conditions:
        # A run meets a condition only where the condition is defined.
        proof.assume(*(_stated(part, subject) for part in (*given.requirements(), given)))
    derived: list[Fact] = []
    unshown = []
    requirements = (need for claim in question.claims for need in claim.requirements())
    for need in dict.fromkeys([*question.playable, *requirements]):
        if found := deducer.derive(_stated(need, subject), [subject.totals]):
            derived.append(found[1])
        else:
            unshown.append(need)
            proof.assume(_stated(need, subject))
    ways = dict(_ways(subject, proof))
    theorems: list[str] = []
    for claim in question.claims:
        found = deducer.derive(_stated(claim, subject), [*ways.values()])
        if found is None:
            return None
        theorems += filter(None, [[*ways][found[0]]])
        derived.append(found[1])
    checked = [proof.theorem(fact) for fact in derived]
    if not all(theorem.assumptions.issubset(proof.hypotheses) for theorem in checked):
        raise KernelError("the claim's proof rests on an assumption that the claim does not make")
    lemmas = {name for theorem in checked for name in theorem.lemmas}.difference(theorems)
    axioms = {name for theorem in checked for name in theorem.axioms}
    return Deduction(theorems, sorted(lemmas), sorted(axioms), unshown)


def _ways(subject: Subject, proof: Proof) -> Iterator[tuple[str | None, list[Fact]]]:
    """The totals alone, and with each theorem whose conditions the settings do not rule out."""
    yield None, subject.totals
    for name, cited in subject.theorems.items():
        conditions = proof.theorem(cited[0]).formula.args[0]
        try:
            proof.derive(Not(conditions).node, [])
        except StepFailedError:
            yield name, [*subject.totals, *cited]
