"""Translates a step into SMT-LIB, as plain real arithmetic with no quantifier and no function.

Each variable, application, sum and reciprocal becomes an unknown, and what the logic knows of the
unknowns is asserted beside the step. Knowing too little can lose a proof, never make a false one.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from math import prod
from typing import TypeAlias

from sympy import Abs, Add, Eq, Ge, Gt, Implies, Le, Lt, Mul, Ne, Not, Pow

from proofs.kernel import terms
from proofs.kernel.terms import All, AnyOf, Apply, KernelError, Node, Sort, Total, Where, shape

Value: TypeAlias = Fraction | str  # a known number, or SMT-LIB text

_OPERATORS = {
    Add: "+",
    Mul: "*",
    Eq: "=",
    Ne: "distinct",
    Lt: "<",
    Le: "<=",
    Gt: ">",
    Ge: ">=",
    All: "and",
    AnyOf: "or",
    Not: "not",
    Implies: "=>",
    Where: "ite",
}


class Query:
    """Unsatisfiable only if the premises imply the goal."""

    def __init__(self, premises: Sequence[Node], goal: Node) -> None:
        self.unknowns: dict[str, Node] = {}
        self._assertions: list[str] = []
        self._values: dict[Node, Value] = {}
        self._uses: dict[Hashable, dict[tuple[Value, ...], str]] = {}
        self._named: dict[str, Node] = {}
        claims = [*map(self._value, premises), _call("not", self._value(goal))]
        lines = [
            f"(declare-const {name} {'Bool' if shape(node).sort is Sort.TRUTH else 'Real'})"
            for name, node in self.unknowns.items()
        ]
        lines += [f"(assert {claim})" for claim in (*self._assertions, *claims)]
        self.body = "\n".join(lines)

    @property
    def script(self) -> str:
        return f"(set-logic QF_NRA)\n{self.body}\n(check-sat)\n"

    def _value(self, node: Node) -> Value:
        if (value := self._values.get(node)) is None:
            value = self._values[node] = self._translate(node)
        return value

    def _translate(self, node: Node) -> Value:
        kind = terms.kind_of(node)
        if node.is_Rational:
            return Fraction(node.p, node.q)
        if node.is_Symbol:
            return self._unknown(node, self._unambiguous(node), ())
        if kind is Total:
            return self._unknown(node, ("sum", node.args[1]), (self._value(node.args[0]),))
        parts = tuple(map(self._value, terms.operands(node)))
        if kind is Apply:
            return self._unknown(node, self._unambiguous(node.args[0]), parts)
        if kind is Pow:
            base = parts[0] if node.exp.p > 0 else self._reciprocal(node.base, parts[0])
            return _combine(Mul, [base] * abs(node.exp.p))
        if kind is Abs:
            return _call("ite", _call(">=", parts[0], "0"), parts[0], _call("-", parts[0]))
        if kind in terms.COMPARISONS and all(shape(side).sort < Sort.REAL for side in node.args):
            self._whole(_call("-", *parts))
        return _combine(kind, parts)

    def _unambiguous(self, symbol: Node) -> Node:
        if self._named.setdefault(symbol.name, symbol) != symbol:
            raise KernelError(f"two different things are both called {symbol.name}")
        return symbol

    def _reciprocal(self, node: Node, value: Value) -> Value:
        if type(value) is Fraction and value:
            return 1 / value
        return self._unknown(terms.build(Pow, node, terms.MINUS_ONE), "reciprocal", (value,))

    def _unknown(self, node: Node, head: Hashable, arguments: tuple[Value, ...]) -> str:
        uses = self._uses.setdefault(head, {})
        if arguments in uses:
            return uses[arguments]
        name = f"v{len(self.unknowns)}"
        self.unknowns[name] = node
        for others, other in uses.items():  # equal arguments give equal results
            pairs = [pair for pair in zip(arguments, others, strict=True) if pair[0] != pair[1]]
            if not any(type(a) is type(b) is Fraction for a, b in pairs):
                same = _combine(All, [_call("=", *pair) for pair in pairs])
                self._assertions.append(f"(=> {same} (= {name} {other}))")
        uses[arguments] = name
        if shape(node).sort is Sort.NATURAL:
            self._assertions.append(f"(or (= {name} 0) (>= {name} 1))")
        if head in _BUILT_IN:
            self._assertions.append(_BUILT_IN[head].format(x=_text(arguments[0]), y=name))
        return name

    def _whole(self, integer: str) -> None:
        self._assertions.append(f"(or (<= {integer} (- 1)) (= {integer} 0) (>= {integer} 1))")


# All that is known of y = head(x), beyond its sort.
_BUILT_IN: dict[Hashable, str] = {
    "reciprocal": "(or (= {x} 0) (= (* {x} {y}) 1))",
    terms.SQRT: "(=> (>= {x} 0) (and (>= {y} 0) (= (* {y} {y}) {x})))",
    terms.FLOOR: "(=> (>= {x} 0) (and (<= {y} {x}) (< {x} (+ {y} 1))))",
}


def _combine(kind: type, parts: Sequence[Value]) -> Value:
    known = [part for part in parts if type(part) is Fraction]
    if kind in (Add, Mul) and len(known) == len(parts):
        return Fraction(sum(known) if kind is Add else prod(known))
    if kind in (Mul, All, AnyOf) and len(parts) == 1:
        return parts[0]
    return _call(_OPERATORS[kind], *parts)


def _call(operator: str, *parts: Value) -> str:
    return f"({operator} {' '.join(map(_text, parts))})"


def _text(value: Value) -> str:
    if isinstance(value, str):
        return value
    size = str(abs(value.numerator))
    size = size if value.denominator == 1 else f"(/ {size} {value.denominator})"
    return f"(- {size})" if value < 0 else size
