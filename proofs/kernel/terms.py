"""Terms: sympy trees over a short list of node types, built so that nothing is rewritten.

Every operation is total. 1/0, ln 0 and √−1 are real numbers about which nothing is known.
"""

from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy import Abs, Add, Eq, Ge, Gt, Implies, Le, Lt, Mul, Ne, Not, Pow, Symbol
from sympy.logic.boolalg import Boolean

Node: TypeAlias = Any


class KernelError(Exception):
    """A rule refused."""


class Sort(IntEnum):
    """Each sort of number contains those before it."""

    NATURAL = 0
    INTEGER = 1
    REAL = 2
    TRUTH = 3

    def fits(self, place: "Sort") -> bool:
        return self == place or self < place < Sort.TRUTH


class Natural(Symbol):
    """A variable over 0, 1, 2, …; a plain `Symbol` ranges over the reals."""


class Flag(Symbol):
    """A variable that is true or false."""


class FunctionSymbol(sympy.Dummy):
    """A function symbol, unlike any other. It is arbitrary unless built in or given `equations`."""

    domain: tuple[Sort, ...]
    result: Sort
    equations: tuple[Node, ...] = ()


def function(name: str, domain: tuple[Sort, ...], result: Sort) -> FunctionSymbol:
    symbol = FunctionSymbol(name)
    symbol.domain, symbol.result = domain, result
    return symbol


LN, EXP, SQRT = (function(name, (Sort.REAL,), Sort.REAL) for name in ("ln", "exp", "sqrt"))
FLOOR = function("floor", (Sort.REAL,), Sort.NATURAL)
BUILT_IN = (LN, EXP, SQRT, FLOOR)  # these have no equations, and yet are not arbitrary


class _Number(sympy.Expr):
    is_commutative = True


class Apply(_Number):
    """Apply(f, *arguments)."""


class Where(_Number):
    """Where(condition, then, otherwise)."""


class Total(_Number):
    """Total(count, body): the sum of `body` as Index(0) runs over 0, …, count − 1."""


class Index(_Number):
    """Index(k): the variable of the k-th enclosing Total. Having no name, it is never captured."""


class All(Boolean):
    """sympy's And would reorder and simplify."""


class AnyOf(Boolean):
    """sympy's Or would too."""


_OWN_TYPE = {sympy.And: All, sympy.Or: AnyOf}
ZERO, ONE, MINUS_ONE = map(sympy.Integer, (0, 1, -1))
COMPARISONS = (Eq, Ne, Lt, Le, Gt, Ge)
_RATIONALS = {type(sympy.Rational(text)) for text in ("0", "1", "-1", "2", "1/2", "1/3")}


def kind_of(node: Node) -> Any:
    """The node's type, with sympy's own And and Or taken for ours."""
    return _OWN_TYPE.get(type(node), type(node))


@cache
def build(kind: Any, *arguments: Node) -> Node:
    if issubclass(kind, _Number | All | AnyOf):
        return kind(*arguments)
    return kind(*arguments, evaluate=False)


class Shape(NamedTuple):
    sort: Sort
    variables: frozenset[Node] = frozenset()
    open_sums: int = 0  # how many enclosing Totals its indices need


@cache
def shape(node: Node) -> Shape:
    """Refuses anything that is not a well-sorted term."""
    kind = type(node)
    if kind in _RATIONALS:
        return Shape(Sort.REAL if node.q > 1 else Sort.NATURAL if node.p >= 0 else Sort.INTEGER)
    if kind in (Symbol, Natural, Flag):
        if node != kind(node.name):
            raise KernelError(f"{node.name} carries sympy assumptions; state them as hypotheses")
        sort = {Symbol: Sort.REAL, Natural: Sort.NATURAL, Flag: Sort.TRUTH}[kind]
        return Shape(sort, frozenset([node]))
    if kind is Index and node.args[0].is_Integer and node.args[0].p >= 0:
        return Shape(Sort.NATURAL, open_sums=node.args[0].p + 1)
    places, result = _signature(node)
    parts = [shape(operand) for operand in operands(node)]
    if len(parts) != len(places):
        raise KernelError(f"{node} needs {len(places)} arguments")
    for operand, part, place in zip(operands(node), parts, places, strict=True):
        if not part.sort.fits(place):
            raise KernelError(f"{operand} is {part.sort.name}, where {place.name} is needed")
    if result is None:
        result = max(part.sort for part in (parts[1:] if kind in (Where, Total) else parts))
    open_sums = [part.open_sums for part in parts]
    if kind is Total:
        open_sums[1] -= 1
    variables = frozenset().union(*(part.variables for part in parts))
    return Shape(result, variables, max(open_sums, default=0))


def _signature(node: Node) -> tuple[tuple[Sort, ...], Sort | None]:
    """The operands' sorts and the result's. None is the widest sort among the values."""
    kind, number, truth = kind_of(node), Sort.REAL, Sort.TRUTH
    if kind in (Add, Mul):
        return (number,) * len(node.args), None
    if kind in (All, AnyOf) and node.args:
        return (truth,) * len(node.args), truth
    if kind in COMPARISONS:
        return (number, number), truth
    if kind is Pow and node.exp.is_Integer and node.exp.p != 0:
        return (number, number), number if node.exp.p < 0 else None
    if kind is Apply and type(node.args[0]) is FunctionSymbol:
        return node.args[0].domain, node.args[0].result
    fixed: dict[type, tuple[tuple[Sort, ...], Sort | None]] = {
        Abs: ((number,), None),
        Not: ((truth,), truth),
        Implies: ((truth, truth), truth),
        Where: ((truth, number, number), None),
        Total: ((Sort.NATURAL, number), None),
    }
    if kind not in fixed:
        raise KernelError(f"{node} ({kind.__name__}) is not allowed in a statement")
    return fixed[kind]


def operands(node: Node) -> tuple[Node, ...]:
    return () if type(node) is Index else node.args[1:] if type(node) is Apply else node.args


@cache
def functions(node: Node) -> frozenset[FunctionSymbol]:
    """The function symbols that a term mentions."""
    if type(node) is FunctionSymbol:
        return frozenset([node])
    return frozenset().union(*map(functions, node.args))


def require(node: Node, sort: Sort) -> Node:
    found = shape(node)
    if found.open_sums or not found.sort.fits(sort):
        raise KernelError(f"{node} is not a complete {sort.name} term")
    return node


def _rewrite(node: Node, replacement: Callable[[Node, int], Node | None], depth: int = 0) -> Node:
    if (replaced := replacement(node, depth)) is not None:
        return replaced
    kind = kind_of(node)
    if kind is Total:
        count, body = node.args
        return build(
            Total, _rewrite(count, replacement, depth), _rewrite(body, replacement, depth + 1)
        )
    parts = (_rewrite(operand, replacement, depth) for operand in operands(node))
    return build(kind, node.args[0], *parts) if kind is Apply else build(kind, *parts)


class Meaning(NamedTuple):
    """The function that takes `parameters` to `body`. With no parameters, just a term."""

    parameters: tuple[Node, ...]
    body: Node

    @property
    def variables(self) -> frozenset[Node]:
        return shape(self.body).variables.difference(self.parameters)


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """Replace variables by terms of their sorts, all at once."""
    for variable, value in values.items():
        require(value, variable_sort(variable))
    return _plug(node, frozenset(values.items()))


def interpret(node: Node, meanings: Mapping[Node, Meaning]) -> Node:
    """Replace variables and functions by meanings of their sorts, all at once."""
    for symbol, (parameters, body) in meanings.items():
        is_function = type(symbol) is FunctionSymbol
        require(body, symbol.result if is_function else variable_sort(symbol))
        if tuple(map(variable_sort, parameters)) != (symbol.domain if is_function else ()):
            raise KernelError(f"the parameters do not fit {symbol.name}")
    symbols = frozenset(meanings)

    def put(part: Node, _: int) -> Node | None:
        head = part.args[0] if type(part) is Apply else part
        if head not in meanings:
            untouched = (shape(part).variables | functions(part)).isdisjoint(symbols)
            return part if untouched else None
        parameters, body = meanings[head]
        arguments = (_rewrite(operand, put) for operand in operands(part))
        return _plug(body, frozenset(zip(parameters, arguments, strict=True)))

    return _rewrite(node, put)


@cache
def _plug(node: Node, pairs: frozenset[tuple[Node, Node]]) -> Node:
    values = dict(pairs)
    variables = frozenset(values)

    def put(part: Node, depth: int) -> Node | None:
        if shape(part).variables.isdisjoint(variables):
            return part
        return _lifted(values[part], depth) if part.is_Symbol else None

    return _rewrite(node, put)


@cache
def _lifted(node: Node, sums: int) -> Node:
    """The same term inside so many more Totals, which its open indices have to reach past."""

    def lift(part: Node, depth: int) -> Node | None:
        if shape(part).open_sums <= depth:
            return part
        return build(Index, part.args[0] + sums) if type(part) is Index else None

    return _rewrite(node, lift)


@cache
def variable_sort(variable: Node) -> Sort:
    if shape(variable).variables != {variable}:
        raise KernelError(f"{variable} is not a variable")
    return shape(variable).sort


def total(variable: Node, count: Node, body: Node) -> Node:
    """The sum of `body` as `variable` runs over 0, …, count − 1."""

    def bind(part: Node, depth: int) -> Node | None:
        if variable not in shape(part).variables:
            return part
        return build(Index, sympy.Integer(depth)) if part == variable else None

    return build(Total, count, _rewrite(require(body, Sort.REAL), bind))


def summand(node: Node, position: Node) -> Node:
    """A Total's body at one position."""

    def place(part: Node, depth: int) -> Node | None:
        if shape(part).open_sums <= depth:
            return part
        return position if type(part) is Index else None

    require(position, Sort.NATURAL)
    return _rewrite(require(node, Sort.REAL).args[1], place)
