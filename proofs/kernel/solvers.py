"""Asks z3 and cvc5. Only the answer `unsat` closes a query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import z3

from proofs.kernel.smt import Query
from proofs.kernel.terms import KernelError, Node


class StepFailedError(KernelError):
    """A solver did not close a query. A counterexample gives each unknown a value."""

    def __init__(self, message: str, counterexample: dict[Node, Any] | None = None) -> None:
        super().__init__(message)
        self.counterexample = counterexample


class _Answer(NamedTuple):
    """Plain data, so that none of a solver's objects outlives the lock."""

    word: str
    counterexample: dict[Node, Any] | None = None


_LOCK = Lock()  # neither solver's objects are safe across threads
_z3_context = cache(z3.Context)  # apart from whatever else uses z3


def _z3_attempts(body: str, limits: "Solvers") -> Iterator[Any]:
    """Solvers that hold just this query, in the order to try them.

    nlsat is complete, and quickest on small queries, the more so with little preparation. The
    general solver copes with many unknowns.
    """
    context, share = _z3_context(), max(limits.work // 20, 1)
    quick = _quick_solver(share, limits.milliseconds)
    quick.pop(quick.num_scopes())  # the last query's assertions, however that query ended
    quick.push()
    quick.from_string(f"(pop) (push) {body}")  # and its declarations
    yield quick
    general, full = z3.SimpleSolver(context), z3.Tactic("qfnra-nlsat", context).solver()
    for solver, work in [(general, share), (full, limits.work)]:
        _limited(solver, work, limits.milliseconds).from_string(body)
        yield solver


@cache  # making a solver costs more than most queries do
def _quick_solver(work: int, milliseconds: int) -> Any:
    tidy = z3.With("simplify", elim_and=True, blast_distinct=True, ctx=_z3_context())
    stages = (tidy, "propagate-values", "solve-eqs", "elim-term-ite", tidy, "tseitin-cnf-core")
    solver = z3.Then(*stages, "nlsat", ctx=_z3_context()).solver()
    solver.from_string("(push)")
    return _limited(solver, work, milliseconds)


def _limited(solver: Any, work: int, milliseconds: int) -> Any:
    # With ctrl_c, z3 would swallow the key, and answer unknown.
    solver.set(rlimit=work, timeout=milliseconds, ctrl_c=False)
    return solver


def _z3(query: Query, limits: "Solvers") -> _Answer:
    for solver in _z3_attempts(query.body, limits):
        answer = solver.check()
        if answer == z3.unsat:
            return _Answer("unsat")
        if answer == z3.sat:
            model = solver.model()  # it may also hold functions of z3's own, such as /0
            ours = [each for each in model if each.name() in query.unknowns]
            values = {query.unknowns[each.name()]: _plain(model[each]) for each in ours}
            return _Answer("sat", values)
    return _Answer(f"unknown ({solver.reason_unknown()})")


def _plain(value: Any) -> Any:
    if z3.is_bool(value):
        return z3.is_true(value)
    return Fraction(value.as_fraction()) if z3.is_rational_value(value) else str(value)


def _cvc5(query: Query, limits: "Solvers") -> _Answer:
    import cvc5

    budget = {"rlimit-per": str(limits.work), "tlimit-per": str(limits.milliseconds)}
    # Its complete procedure on the relevant assertions only is twice as quick, but can give up.
    for options in ({"nl-ext": "none", "nl-rlv": "always"}, {}):
        solver = cvc5.Solver(cvc5.TermManager())
        for option, value in (options | budget).items():
            solver.setOption(option, value)
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, query.script, "query")
        answer = ""
        while not (command := parser.nextCommand()).isNull():
            answer += command.invoke(solver, parser.getSymbolManager()).strip()
        if answer in ("sat", "unsat"):
            break
    return _Answer(answer)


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
            with _LOCK:
                word, counterexample = _ASK[name](query, self)
            if word != "unsat":
                said = f"answered {word}" if counterexample is None else "found a counterexample"
                raise StepFailedError(f"{name} {said}", counterexample)
        self.observer(query)
