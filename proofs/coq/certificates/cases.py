"""Refutes a step's negation by splitting its disjunctions, until only algebra is left."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import TypeAlias

from proofs.coq.certificates.algebra import Algebra
from proofs.coq.certificates.facts import (
    Disjunction,
    Known,
    Literal,
    NoCertificateError,
    Script,
    SignFact,
    by_cases,
    by_linear_arithmetic,
)
from proofs.coq.certificates.opening import Opening
from proofs.coq.certificates.oracle import Oracle, complexity
from proofs.coq.names import Names
from proofs.coq.printer import CoqPrinter, Level
from proofs.kernel.terms import Node

Path: TypeAlias = dict[str, int]  # which side of each choice has been taken


def certificate(hypotheses: Sequence[Node], goal: Node) -> Script:
    """Tactics that prove False from h0, h1, … and from `denial`, the goal's negation."""
    opening = Opening([*hypotheses, goal])
    known = [
        part for k, node in enumerate(hypotheses) for part in opening.open(f"h{k}", node, True)
    ]
    known += opening.open("denial", goal, False)
    search = _Search(opening)
    return search.with_conflicts(search.refute(known, {}))


@dataclass
class _Conflict:
    """Sides that cannot be taken together. It is proved once, however often it comes up."""

    name: str
    sides: Path
    script: Script
    recurs: bool = False

    @property
    def use(self) -> Script:
        return f"exact ({' '.join([self.name, *self.sides])})."


class _Search:
    def __init__(self, opening: Opening) -> None:
        self.opening, self.oracle = opening, Oracle()
        self.algebra = Algebra(self.oracle, opening.squared)
        self.conflicts: list[_Conflict] = []

    def refute(self, known: Sequence[Known], path: Path) -> Script:
        if conflict := self._conflict(path):
            conflict.recurs = True
            return conflict.use
        script = self._refute_anew(known, path)
        sides = {name: side for name, side in path.items() if _mentions(script, name)}
        self.conflicts.append(_Conflict(f"conflict{len(self.conflicts)}", sides, script))
        return self.conflicts[-1].use

    def with_conflicts(self, script: Script) -> Script:
        printer = CoqPrinter(Names())
        for conflict in reversed(self.conflicts):
            if not conflict.recurs:
                script = script.replace(conflict.use, conflict.script)
            elif conflict.use in script:
                sides = (self.opening.sides[name][side] for name, side in conflict.sides.items())
                claim = "".join(f"{printer.real(side).within(Level.OR)} -> " for side in sides)
                proof = f"intros {' '.join(conflict.sides)}.\n{conflict.script}"
                script = f"assert ({conflict.name} : {claim}False).\n{{ {proof} }}\n{script}"
        return script

    def _conflict(self, path: Path) -> _Conflict | None:
        return next((each for each in self.conflicts if each.sides.items() <= path.items()), None)

    def _refute_anew(self, known: Sequence[Known], path: Path) -> Script:
        linear = self.oracle.linear_core(known)
        known = linear or known
        plain, choices = _plain(known), _choices(known)
        if linear and not choices:
            return _contradiction(linear)
        # A choice with one side left costs nothing, and what it yields may be the author's hint.
        for k, choice in enumerate(choices):
            if self._open_sides(choice, plain, path, self.oracle.linear_core) < 2:
                return self._split(choice, [*plain, *choices[k:], *choices[:k]], path)
        if linear:
            return self._split(min(choices, key=complexity), known, path)
        if self.oracle.consistent(known):
            raise NoCertificateError
        core = self.oracle.core(known)
        if not _choices(core):
            return self.algebra.refute([each for each in plain if isinstance(each, SignFact)])

        def cost(choice: Disjunction) -> tuple[int, ...]:
            left = self._open_sides(choice, _plain(core), path, self.oracle.contradictory)
            return left, *complexity(choice)

        return self._split(min(_choices(core), key=cost), [*plain, *_choices(core)], path)

    def _open_sides(
        self,
        choice: Disjunction,
        plain: list[Known],
        path: Path,
        closes: Callable[[list[Known]], object],
    ) -> int:
        return sum(
            not (self._conflict(path | {choice.name: k}) or closes(plain + side))
            for k, side in enumerate(choice.sides)
        )

    def _split(self, choice: Disjunction, known: Sequence[Known], path: Path) -> Script:
        others = [each for each in known if each is not choice]
        branches = []
        for k, side in enumerate(choice.sides):
            branches.append(self.refute(others + side, path | {choice.name: k}))
            if not _mentions(branches[-1], choice.name):
                return branches[-1]
        return by_cases(choice.proof, choice.name, branches)


def _contradiction(core: Sequence[Known]) -> Script:
    literals = [each for each in core if isinstance(each, Literal)]
    for true, false in permutations(literals, 2):
        if true.name == false.name and true.holds and not false.holds:
            return f"exact ({false.proof} {true.proof})."
    return by_linear_arithmetic(each for each in core if isinstance(each, SignFact))


def _mentions(script: Script, name: str) -> bool:
    return re.search(rf"\b{name}\b", script) is not None


def _choices(known: Sequence[Known]) -> list[Disjunction]:
    return [each for each in known if isinstance(each, Disjunction)]


def _plain(known: Sequence[Known]) -> list[Known]:
    return [each for each in known if not isinstance(each, Disjunction)]
