"""Asks z3 and cvc5. Only the answer `unsat` closes a query."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import z3

from proofs.kernel.smt import Query
from proofs.kernel.terms import KernelError, Node


class StepFailedError(KernelError):
    """A solver did not close a query. A counterexample gives each unknown a value."""

    def __init__(self, message: str, counterexample: dict[Node, Any] | None = None) -> None:
        super().__init__(message)
        self.counterexample = counterexample


@cache
def _nlsat() -> Any:
    return z3.Tactic("qfnra-nlsat")


def _z3(query: Query, limits: "Solvers") -> None:
    # nlsat is complete, and quickest on small queries. The general solver copes with many unknowns.
    attempts = ((_nlsat().solver, 20), (z3.SimpleSolver, 20), (_nlsat().solver, 1))
    for make, divisor in attempts:
        solver = make()
        solver.set("rlimit", max(limits.work // divisor, 1), "timeout", limits.milliseconds)
        solver.set("ctrl_c", False)  # or z3 would swallow it, and answer unknown
        solver.from_string(query.body)
        answer = solver.check()
        if answer == z3.unsat:
            return
        if answer == z3.sat:
            model = solver.model()
            found = {query.unknowns.get(name.name()): _plain(model[name]) for name in model}
            raise StepFailedError("z3 found a counterexample", found)
    raise StepFailedError(f"z3 answered unknown ({solver.reason_unknown()})")


def _plain(value: Any) -> Any:
    if z3.is_bool(value):
        return z3.is_true(value)
    return Fraction(value.as_fraction()) if z3.is_rational_value(value) else str(value)


def _cvc5(query: Query, limits: "Solvers") -> None:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    # Straight to its complete procedure, and on the relevant assertions only: twice as quick here.
    options = {"nl-ext": "none", "nl-rlv": "always"}
    options |= {"rlimit-per": str(limits.work), "tlimit-per": str(limits.milliseconds)}
    for option, value in options.items():
        solver.setOption(option, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query.script, "query")
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer += command.invoke(solver, parser.getSymbolManager())
    if answer.strip() != "unsat":
        raise StepFailedError(f"cvc5 answered {answer.strip()}")


_ASK = {"z3": _z3, "cvc5": _cvc5}


@dataclass(frozen=True)
class Solvers:
    """The solvers that must each close every query, and who is told once they have."""

    names: tuple[str, ...] = ("z3",)
    work: int = 2_000_000  # in a solver's own units, so that no answer depends on the machine
    milliseconds: int = 20_000  # for each attempt, against work that those units miss
    observer: Callable[[Query], None] = lambda query: None

    def close(self, query: Query) -> None:
        if not self.names:
            raise KernelError("a step needs a solver")
        for name in self.names:
            _ASK[name](query, self)
        self.observer(query)
