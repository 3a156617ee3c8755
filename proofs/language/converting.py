"""Between the kernel's terms and ordinary sympy expressions. No proof relies on this.

sympy simplifies as it builds, so a term keeps its value on the way, but not always its form.
"""

from collections.abc import Mapping
from functools import reduce
from itertools import count
from typing import Any

import sympy
from sympy import Abs, Add, Gt, Implies, Lt, Mul, Not, Pow
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from proofs.kernel import terms
from proofs.kernel.terms import (
    All,
    AnyOf,
    Apply,
    Flag,
    FunctionSymbol,
    KernelError,
    Natural,
    Node,
    Sort,
    Total,
    Where,
    build,
    shape,
)

# sympy knows a function by its name alone. As in Python, a name means what it was last given to.
NAMED: dict[str, FunctionSymbol] = {}

_IN_SYMPY = {
    terms.LN: sympy.log,
    terms.EXP: sympy.exp,
    terms.SQRT: sympy.sqrt,
    terms.FLOOR: sympy.floor,
    All: sympy.And,
    AnyOf: sympy.Or,
}
_OURS = {theirs: ours for ours, theirs in _IN_SYMPY.items()}
_FRAGILE = 2
_INDICES = count()
_WHOLE = {"integer": True, "nonnegative": True}


class Choice(sympy.Function):
    """Choice(condition, then, otherwise), for the places where a Piecewise would change its value.

    sympy pulls a Piecewise out of a condition or an inner sum, even away from its index.
    """

    @classmethod
    def eval(cls, condition: Any, then: Any, otherwise: Any) -> Any:
        return {sympy.true: then, sympy.false: otherwise}.get(condition)

    def _eval_is_commutative(self) -> bool:
        return True

    def _pythoncode(self, printer: Any) -> str:
        return "({1} if {0} else {2})".format(*map(printer._print, self.args))

    _mpmathcode = _pythoncode

    def _numpycode(self, printer: Any) -> str:
        function = printer._module_format("numpy.where")
        return f"{function}({', '.join(map(printer._print, self.args))})"


def to_sympy(node: Node) -> Any:
    """A natural variable becomes a nonnegative integer symbol, and any other a plain one."""
    symbols = [*shape(node).variables, *terms.functions(node)]
    names = [symbol.name for symbol in symbols]
    if twice := {name for name in names if names.count(name) > 1}:
        raise KernelError(f"two different things are both called {min(twice)}")
    return _exported(node, frozenset(names))


def _exported(node: Node, taken: frozenset[str], depth: int = 0) -> Any:
    """`depth` counts the enclosing sums, and is at least _FRAGILE within a condition."""
    kind = terms.kind_of(node)
    if node.is_Rational:
        return node
    if node.is_Symbol:
        return sympy.Symbol(node.name, **(_WHOLE if kind is Natural else {}))
    if kind is Total:
        name = next(name for k in count() if (name := f"j{k or ''}") not in taken)
        body = _exported(terms.summand(node, Natural(name)), taken | {name}, depth + 1)
        last = _exported(node.args[0], taken, _FRAGILE) - 1
        return sympy.Sum(body, (sympy.Symbol(name, **_WHOLE), 0, last))
    if kind is Where:
        condition = _exported(node.args[0], taken, _FRAGILE)
        then, otherwise = (_exported(branch, taken, depth) for branch in node.args[1:])
        if depth >= _FRAGILE:
            return Choice(condition, then, otherwise)
        return sympy.Piecewise((then, condition), (otherwise, True))
    parts = [_exported(operand, taken, depth) for operand in terms.operands(node)]
    head = node.args[0] if kind is Apply else kind
    if kind is Apply and head not in _IN_SYMPY:
        NAMED[head.name] = head
        return sympy.Function(head.name, **(_WHOLE if head.result is Sort.NATURAL else {}))(*parts)
    return _IN_SYMPY.get(head, head)(*parts)


def from_sympy(expression: Any, bound: Mapping[Any, Node] = {}) -> Node:
    """The term with the expression's value. The kernel's own terms come back as they are."""

    def convert(part: Any) -> Node:
        return from_sympy(part, bound)

    def claim(part: Any) -> Node:
        return Flag(part.name) if type(part) is sympy.Symbol else convert(part)

    kind: Any = type(expression)
    parts = expression.args
    if expression in bound:
        return bound[expression]
    if kind is sympy.Symbol:
        return _variable(expression)
    if kind in (Add, Mul, Abs, *terms.COMPARISONS):
        return build(kind, *map(convert, parts))
    if kind in (sympy.And, sympy.Or, Not, Implies):
        return build(_OURS.get(kind, kind), *map(claim, parts))
    if isinstance(expression, BooleanFunction):
        return claim(expression.to_nnf(simplify=False))
    if isinstance(expression, BooleanAtom):
        return build(sympy.Eq if expression else sympy.Ne, terms.ZERO, terms.ZERO)
    if kind is Pow:
        return power(*map(convert, parts))
    if expression is sympy.E:
        return build(Apply, terms.EXP, terms.ONE)
    if kind in _OURS:
        return build(Apply, _OURS[kind], *map(convert, parts))
    if isinstance(expression, AppliedUndef):
        return build(Apply, _function(expression), *map(convert, parts))
    if kind in (sympy.Min, sympy.Max):
        better = Lt if kind is sympy.Min else Gt
        return reduce(lambda a, b: build(Where, build(better, a, b), a, b), map(convert, parts))
    if kind is Choice:
        return build(Where, claim(parts[0]), *map(convert, parts[1:]))
    if kind is sympy.Piecewise:
        *cases, (last, always) = parts
        if always is not sympy.true:
            raise KernelError(f"{expression} needs a last case whose condition is True")
        return reduce(
            lambda rest, case: build(Where, claim(case[1]), convert(case[0]), rest),
            reversed(cases),
            convert(last),
        )
    if kind is sympy.Sum:
        return _total(expression.function, expression.limits, bound)
    return expression  # a number, a term of ours, or something that the kernel will refuse


def _variable(symbol: Any) -> Node:
    if symbol == sympy.Symbol(symbol.name, **_WHOLE):
        return Natural(symbol.name)
    plain = sympy.Symbol(symbol.name)
    return plain if symbol == sympy.Symbol(symbol.name, real=True) else symbol


def power(base: Node, exponent: Node) -> Node:
    if exponent.is_Integer:
        return build(Pow, base, exponent) if exponent else terms.ONE
    if exponent.is_Rational and exponent.q.bit_count() == 1:
        root = build(Apply, terms.SQRT, base)
        return root if 2 * exponent == 1 else power(root, 2 * exponent)
    return build(Apply, terms.EXP, build(Mul, exponent, build(Apply, terms.LN, base)))


def _function(application: Any) -> FunctionSymbol:
    """The sequence or definition of that name, or else a new arbitrary sequence."""
    if (name := application.name) not in NAMED:
        result = (
            Sort.NATURAL if application.is_integer and application.is_nonnegative else Sort.REAL
        )
        NAMED[name] = terms.function(name, (Sort.NATURAL,) * len(application.args), result)
    return NAMED[name]


def _total(body: Any, limits: Any, bound: Mapping[Any, Node]) -> Node:
    if not limits:
        return from_sympy(body, bound)
    *inner, (symbol, first, last) = limits
    length = from_sympy(last - first + 1, bound)
    if shape(length).sort is not Sort.NATURAL:
        raise KernelError(
            f"the sum over {symbol} has {last - first + 1} terms, which need not be a natural "
            "number: make its symbols with integer=True, nonnegative=True"
        )
    index = Natural(f"index {next(_INDICES)}")
    position = index if first == 0 else build(Add, index, from_sympy(first, bound))
    return terms.total(index, length, _total(body, inner, {**bound, symbol: position}))
