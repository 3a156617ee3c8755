"""What a check found, by name, and which lemmas cite which."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from proofs import library
from proofs.checking import Checkup
from proofs.language import Checker, Fact, Lemma, Proof, Result
from proofs.language.facts import Citable
from proofs.study.contents import MAIN


class Shelf:
    def __init__(self, report: Checkup) -> None:
        self.report = report
        self.results = {result.lemma.name: result for result in report.results}
        self.errata = {checked.name: checked for checked in report.errata}
        self._uses = {name: _uses(result) for name, result in self.results.items()}

    @property
    def failed(self) -> list[str]:
        results = [name for name, result in self.results.items() if result.failure]
        return results + [name for name, checked in self.errata.items() if checked.failure]

    def uses(self, name: str) -> list[str]:
        """Of a failed proof too, as far as it got."""
        return sorted(self._uses[name] & self.results.keys())

    def used_by(self, name: str) -> list[str]:
        """Among the library's lemmas too, whether or not they were checked."""
        return [user for user, cited in self._citations.items() if name in cited]

    def below(self, name: str) -> list[str]:
        """All that a lemma rests on, each after what it cites."""
        reached = {name}
        for other in reversed(self.results):
            reached |= self._uses[other] if other in reached else set()
        return [other for other in self.results if other in reached and other != name]

    def kind(self, name: str) -> str:
        if self.results[name].lemma.argument is None:
            return "axiom"
        return "theorem" if name in MAIN else "lemma"

    @cached_property
    def _citations(self) -> dict[str, set[str]]:
        listed = library.lemmas().items()
        return {
            name: set() if name in self._uses else skim(each) for name, each in listed
        } | self._uses


def lemmas_among(cited: Iterable[object]) -> set[str]:
    sources = (each.source if isinstance(each, Fact) else each for each in cited)
    return {source.name for source in sources if isinstance(source, Citable)}


def _uses(result: Result) -> set[str]:
    in_steps = (fact for step in result.steps for fact in step.cited)
    besides = (*result.proof.definedness_facts, *result.proof.example_facts) if result.proof else ()
    return lemmas_among((*in_steps, *besides)).union(result.uses)


def skim(lemma: Lemma) -> set[str]:
    """The lemmas that its proof cites. Nothing is checked."""
    proof = _Unchecked()
    with suppress(Exception):  # a check reports what is wrong with it
        proof.given.append(lemma.argument and lemma.argument(proof))
    return lemmas_among((*proof.given, *proof.definedness_facts, *proof.example_facts))


class _Unchecked(Proof):
    """Takes no step, and only keeps what the steps are given."""

    def __init__(self) -> None:
        super().__init__(Checker())
        self.given: list[object] = []

    def have(self, *given: Any, **_: Any) -> Fact:
        self.given += given
        return Fact(Citable(""))

    induct = add_up = have
