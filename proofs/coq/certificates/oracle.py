"""z3 as a guide: which of the things known contradict each other."""

from collections.abc import Sequence
from typing import Any, TypeVar

import z3

from proofs.coq.certificates.facts import Disjunction, Known, Literal, NoCertificateError, SignFact

SomeKnown = TypeVar("SomeKnown", bound=Known)

# Work is counted and not timed, so that the export does not depend on the machine's load.
MAX_QUESTIONS = 20_000
_MILLISECONDS = 20_000  # against work that z3's own count misses


class Oracle:
    def __init__(self) -> None:
        self._context = z3.Context()  # of its own, so that no answer depends on earlier steps
        self._linear = z3.SimpleSolver(self._context)
        self._nlsat = z3.Tactic("qfnra-nlsat", self._context)
        self._guards: dict[Known, Any] = {}
        self._formulas: dict[Known, Any] = {}
        self._answers: dict[frozenset[Known], Any] = {}
        self.questions = 0

    def spend(self, questions: int = 1) -> None:
        self.questions += questions
        if self.questions > MAX_QUESTIONS:
            raise NoCertificateError

    def linear_core(self, known: Sequence[SomeKnown]) -> list[SomeKnown]:
        """Some that contradict each other with each monomial as an unknown, or else none."""
        self.spend()
        for each in known:
            if each not in self._guards:
                self._guards[each] = z3.Bool(f"guard{len(self._guards)}", self._context)
                self._linear.add(z3.Implies(self._guards[each], self._parse(each, linear=True)))
        guards = (z3.Ast * len(known))(*(self._guards[each].ast for each in known))
        # Solver.check would spend longer on checking its arguments than z3 does on the question.
        answer = z3.Z3_solver_check_assumptions(
            self._context.ref(), self._linear.solver, len(known), guards
        )
        if answer != z3.Z3_L_FALSE:
            return []
        core = {guard.ast.value for guard in self._linear.unsat_core()}
        return [each for each in known if self._guards[each].ast.value in core]

    def contradictory(self, known: Sequence[Known]) -> bool:
        """False also where z3 cannot tell."""
        return bool(self._answer(known) == z3.unsat)

    def consistent(self, known: Sequence[Known]) -> bool:
        return bool(self._answer(known) == z3.sat)

    def core(self, known: Sequence[SomeKnown]) -> list[SomeKnown]:
        """Drops what a contradiction can do without, the most complicated first."""
        kept: list[SomeKnown] = []
        rest = sorted(known, key=complexity, reverse=True)
        chunk = max(1, len(rest) // 4)
        while rest:
            if self.contradictory(kept + rest[chunk:]):
                del rest[:chunk]
            elif chunk > 1:
                chunk //= 2
            else:
                kept.append(rest.pop(0))
                chunk = max(1, len(rest) // 6)
        return kept

    def _answer(self, known: Sequence[Known]) -> Any:
        if (key := frozenset(known)) not in self._answers:
            self._answers[key] = self._ask(known)
        return self._answers[key]

    def _ask(self, known: Sequence[Known]) -> Any:
        for each in known:
            if each not in self._formulas:
                self._formulas[each] = self._parse(each, linear=False)
        # nlsat is quickest on small questions. The general solver copes with many unknowns.
        for is_general, work in ((False, 20_000), (True, 60_000), (False, 200_000)):
            self.spend(work // 20_000)
            solver = z3.SimpleSolver(self._context) if is_general else self._nlsat.solver()
            solver.set("rlimit", work, "timeout", _MILLISECONDS, "ctrl_c", False)
            for each in known:
                z3.Z3_solver_assert(self._context.ref(), solver.solver, self._formulas[each].ast)
            if (answer := solver.check()) != z3.unknown:
                break
        return answer

    def _parse(self, known: Known, linear: bool) -> Any:
        sorts: dict[str, str] = {}
        formula = _smtlib(known, linear, sorts)
        declarations = "".join(f"(declare-const {name} {sort})" for name, sort in sorts.items())
        return z3.parse_smt2_string(f"{declarations}(assert {formula})", ctx=self._context)[0]


def complexity(known: Known) -> tuple[int, int, int]:
    """The number of cases, the degree and the length."""
    if isinstance(known, Disjunction):
        parts = [complexity(each) for side in known.sides for each in side]
        cases, degrees, lengths = zip(*parts, strict=True)
        return sum(cases), max(degrees), sum(lengths)
    return (1, known.degree, len(known.polynomial)) if isinstance(known, SignFact) else (1, 0, 0)


def _smtlib(known: Known, linear: bool, sorts: dict[str, str]) -> str:
    if isinstance(known, Literal):
        sorts[known.name] = "Bool"
        return known.name if known.holds else f"(not {known.name})"
    if isinstance(known, Disjunction):
        sides = (" ".join(_smtlib(each, linear, sorts) for each in side) for side in known.sides)
        return f"(or {' '.join(f'(and {side})' for side in sides)})"
    monomials = []
    for powers, coefficient in known.polynomial.terms():
        factors = [f"x{k}" for k, power in enumerate(powers) for _ in range(power)]
        if linear and factors:
            factors = ["".join(factors)]
        sorts |= dict.fromkeys(factors, "Real")
        size = f"(/ {abs(coefficient.numerator)}.0 {coefficient.denominator}.0)"
        monomials.append(f"(* {size if coefficient > 0 else f'(- {size})'} {' '.join(factors)})")
    return f"({known.sign.value} (+ 0.0 {' '.join(monomials)}) 0.0)"
