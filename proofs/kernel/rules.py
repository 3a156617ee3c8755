"""Theorems, and the only ways to make one.

A theorem says: whatever the variables and the arbitrary functions are, if the assumptions hold,
then so does the formula.

    axiom        one of the three facts about ln and exp
    define       the equations of a new function, explicit or by primitive recursion
    split_total  the same for a sum
    assume       a formula, on the assumption of itself
    instantiate  terms in place of variables
    interpret    terms in place of arbitrary functions and variables, in the assumptions too
    step         whatever the solvers derive from earlier theorems
    induct       from 0, and from k to k + 1, to every natural number; other variables may vary
    discharge    a plain assumption becomes a premise of the formula
    cut          an assumption goes away, because a theorem proves it
    named        the same theorem, recorded as a lemma
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, NoReturn

from sympy import Add, Eq, Gt, Implies, Le, Mul, Symbol

from proofs.kernel import terms
from proofs.kernel.smt import Query
from proofs.kernel.solvers import Solvers
from proofs.kernel.terms import (
    EXP,
    LN,
    MINUS_ONE,
    ONE,
    ZERO,
    All,
    Apply,
    FunctionSymbol,
    KernelError,
    Meaning,
    Node,
    Sort,
    Total,
    build,
    functions,
    require,
    shape,
    substitute,
    variable_sort,
)


class Assumption(NamedTuple):
    """A formula that holds for all values of `for_all`. It fixes its other variables."""

    formula: Node
    for_all: frozenset[Node] = frozenset()

    @property
    def fixed(self) -> frozenset[Node]:
        return shape(self.formula).variables - self.for_all


class Theorem:
    __slots__ = ("assumptions", "axioms", "formula", "lemmas")
    formula: Node
    assumptions: frozenset[Assumption]
    axioms: frozenset[str]
    lemmas: frozenset[str]  # those that it cites directly

    def __new__(cls, *arguments: object, **fields: object) -> "Theorem":
        raise KernelError("a Theorem comes only from a rule of the kernel")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise KernelError("a Theorem cannot be changed")

    @property
    def fixed(self) -> set[Node]:
        return {variable for assumption in self.assumptions for variable in assumption.fixed}


def _derive(formula: Node, *premises: Theorem, **replaced: Iterable[object]) -> Theorem:
    """A theorem that rests on all that its premises rest on, but for the fields `replaced`."""
    if any(type(premise) is not Theorem for premise in premises):
        raise KernelError("only a Theorem can be a premise")
    theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "formula", require(formula, Sort.TRUTH))
    for field in ("assumptions", "axioms", "lemmas"):
        inherited = frozenset().union(*[getattr(premise, field) for premise in premises])
        object.__setattr__(theorem, field, frozenset(replaced.get(field, inherited)))
    return theorem


def _axioms() -> dict[str, Node]:
    x, y = Symbol("x"), Symbol("y")
    ln_x, ln_y, exp_x = build(Apply, LN, x), build(Apply, LN, y), build(Apply, EXP, x)
    x_positive, y_positive = build(Gt, x, ZERO), build(Gt, y, ZERO)
    product = build(Eq, build(Apply, LN, build(Mul, x, y)), build(Add, ln_x, ln_y))
    return {
        "ln.product": build(Implies, build(All, x_positive, y_positive), product),
        "ln.tangent": build(Implies, x_positive, build(Le, ln_x, build(Add, x, MINUS_ONE))),
        "exp.inverse": build(All, build(Gt, exp_x, ZERO), build(Eq, build(Apply, LN, exp_x), x)),
    }


def axiom(name: str) -> Theorem:
    if name not in _axioms():
        raise KernelError(f"axiom: there is no {name}, and none can be added")
    return _derive(_axioms()[name], axioms=[name], lemmas=[name])


def define(
    name: str,
    parameters: Sequence[Node],
    result: Sort,
    value: Node,
    step: Callable[[FunctionSymbol], Node] | None = None,
) -> tuple[FunctionSymbol, tuple[Theorem, ...]]:
    """A new function f with f(parameters) = value.

    With a `step`, f is recursive in its last parameter t: `value` is f at t = 0, and `step(f)` is
    f at t + 1, in which f may appear at t only, but with any other arguments.
    """
    if len(set(parameters)) != len(parameters):
        raise KernelError(f"define: {name} has a parameter twice")
    symbol = terms.function(name, tuple(map(variable_sort, parameters)), result)
    cases = [(tuple(parameters), value)]
    if step is not None:
        *others, counter = parameters
        _require_natural("define", counter)
        cases = [((*others, ZERO), value), ((*others, build(Add, counter, ONE)), step(symbol))]
        _require_descent(symbol, cases[1][1], counter)
    equations = []
    for arguments, right in cases:
        left = build(Apply, symbol, *arguments)
        if stray := shape(require(right, result)).variables - shape(left).variables:
            raise KernelError(f"define: {min(map(str, stray))} is not a parameter of {left}")
        equations.append(build(Eq, left, right))
    symbol.equations = tuple(equations)
    return symbol, tuple(map(_derive, equations))


def _require_descent(symbol: FunctionSymbol, step: Node, counter: Node) -> None:
    calls = step.atoms(Apply)
    if any(call.args[0] == symbol and call.args[-1] != counter for call in calls):
        raise KernelError(f"define: {symbol.name} is circular; it may use itself at {counter} only")
    if symbol in beneath(step):
        raise KernelError(f"define: {symbol.name} is circular, through another definition")


def beneath(*nodes: Node) -> set[FunctionSymbol]:
    """The functions in the equations of those in the terms, and so on down."""
    reached: set[FunctionSymbol] = set()
    pending = {symbol for node in nodes for symbol in functions(node)}
    while pending:
        found = {f for equation in pending.pop().equations for f in functions(equation)}
        pending |= found - reached
        reached |= found
    return reached


def split_total(total: Node) -> Theorem:
    """A sum of 0 terms is 0, and a sum of k + 1 terms is the sum of k and one more."""
    if isinstance(require(total, Sort.REAL), Total):
        count, body = total.args
        if count == ZERO:
            return _derive(build(Eq, total, ZERO))
        if count.is_Add and count.args[1:] == (ONE,):
            before, last = build(Total, count.args[0], body), terms.summand(total, count.args[0])
            return _derive(build(Eq, total, build(Add, before, last)))
    raise KernelError(f"split_total: {total} is not a sum of 0 or of k + 1 terms")


def assume(assumption: Assumption) -> Theorem:
    for variable in assumption.for_all:
        variable_sort(variable)
    return _derive(assumption.formula, assumptions=[assumption])


def instantiate(theorem: Theorem, values: Mapping[Node, Node]) -> Theorem:
    _require_free("instantiate", values, theorem)
    return _derive(substitute(theorem.formula, values), theorem)


def interpret(theorem: Theorem, meanings: Mapping[Node, Meaning]) -> Theorem:
    """What holds of arbitrary functions and variables holds of these in particular."""
    stated = [theorem.formula, *(assumption.formula for assumption in theorem.assumptions)]
    hidden = beneath(*stated)
    for symbol in meanings:
        if symbol in terms.BUILT_IN or (type(symbol) is FunctionSymbol and symbol.equations):
            raise KernelError(f"interpret: {symbol.name} is not arbitrary")
        if symbol in hidden:
            raise KernelError(f"interpret: a definition in the theorem depends on {symbol.name}")
    assumptions = []
    for formula, for_all in theorem.assumptions:
        free = (shape(formula).variables - for_all) | functions(formula)
        used = {symbol: meanings[symbol] for symbol in meanings if symbol in free}
        if captured := {v for meaning in used.values() for v in meaning.variables & for_all}:
            raise KernelError(f"interpret: an assumption would capture {min(map(str, captured))}")
        assumptions.append(Assumption(terms.interpret(formula, used), for_all))
    return _derive(terms.interpret(theorem.formula, meanings), theorem, assumptions=assumptions)


def step(goal: Node, premises: Sequence[Theorem], solvers: Solvers) -> Theorem:
    theorem = _derive(goal, *premises)
    Solvers.close(solvers, Query([premise.formula for premise in premises], goal))
    return theorem


def induct(hypothesis: Assumption, variable: Node, base: Theorem, onward: Theorem) -> Theorem:
    """`onward` has the formula at k + 1, and may assume the hypothesis: the formula at k."""
    formula, for_all = hypothesis
    _require_natural("induct", variable)
    if variable in for_all:
        raise KernelError(f"induct: the hypothesis cannot be about every {variable}")
    if base.formula != substitute(formula, {variable: ZERO}):
        raise KernelError(f"induct: the base is not the formula at {variable} = 0")
    if onward.formula != substitute(formula, {variable: build(Add, variable, ONE)}):
        raise KernelError(f"induct: the step does not lead from {variable} to {variable} + 1")
    remaining = base.assumptions | (onward.assumptions - {hypothesis})
    theorem = _derive(formula, base, onward, assumptions=remaining)
    _require_free("induct", [variable, *for_all], theorem)
    return theorem


def discharge(theorem: Theorem, assumptions: Sequence[Assumption]) -> Theorem:
    if any(assumption.for_all for assumption in assumptions):
        raise KernelError("discharge: an assumption about every value is no plain premise")
    premise = build(All, *(assumption.formula for assumption in assumptions))
    remaining = theorem.assumptions.difference(assumptions)
    return _derive(build(Implies, premise, theorem.formula), theorem, assumptions=remaining)


def cut(theorem: Theorem, assumption: Assumption, proof: Theorem) -> Theorem:
    if proof.formula != assumption.formula:
        raise KernelError("cut: the proof is of another formula")
    _require_free("cut", assumption.for_all, proof)
    remaining = (theorem.assumptions - {assumption}) | proof.assumptions
    return _derive(theorem.formula, theorem, proof, assumptions=remaining)


def named(name: str, theorem: Theorem) -> Theorem:
    return _derive(theorem.formula, theorem, lemmas=[name])


def _require_natural(rule: str, variable: Node) -> None:
    if variable_sort(variable) is not Sort.NATURAL:
        raise KernelError(f"{rule}: {variable} is not a natural number")


def _require_free(rule: str, variables: Iterable[Node], theorem: Theorem) -> None:
    if fixed := theorem.fixed.intersection(variables):
        raise KernelError(f"{rule}: an open assumption fixes {min(map(str, fixed))}")
