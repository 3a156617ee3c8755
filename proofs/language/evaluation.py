"""The value of a term at given numbers."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy

from proofs.kernel import terms
from proofs.kernel.terms import All, AnyOf, Apply, Node, Total, Where
from reference.arithmetic import reals
from reference.errors import InputError

MAX_SUMMANDS = 100_000

_COMPARE = {
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
}


def _floor(value: Any) -> int:
    whole = math.floor(reals.Real.of(value).upper)
    while value < whole:
        whole -= 1
    return whole


class Evaluator:
    """Evaluates in exact rationals, and in rigorous enclosures past ln, exp and √.

    `variables` gives a value by name, and `sequences(symbol, arguments)` that of a function with
    no definition. A defined function is computed from its equations.
    """

    built_in: Mapping[Node, Callable[[Any], Any]] = {
        terms.LN: reals.ln,
        terms.EXP: reals.exp,
        terms.SQRT: reals.sqrt,
        terms.FLOOR: _floor,
    }

    def __init__(
        self, variables: Mapping[str, Any], sequences: Callable[[Node, tuple[Any, ...]], Any]
    ) -> None:
        self.variables, self.sequences = variables, sequences
        self._calls: dict[tuple[Any, ...], Any] = {}
        self._summands = 0

    def __call__(self, node: Node, **more: Any) -> Any:
        return self._value(node, {**self.variables, **more}, ())

    def compare(self, kind: type, left: Any, right: Any) -> bool:
        return bool(_COMPARE[kind](left, right))

    def apply(self, symbol: Node, arguments: tuple[Any, ...]) -> Any:
        if symbol in self.built_in:
            return self.built_in[symbol](*arguments)
        if not symbol.equations:
            return self.sequences(symbol, arguments)
        # An enclosure has no hash; the entry holds on to it, so that its id stays its own.
        key = (
            symbol,
            *(id(each) if isinstance(each, reals.Real) else (each,) for each in arguments),
        )
        if key not in self._calls:
            self._calls[key] = self._unfold(symbol, arguments), arguments
        return self._calls[key][0]

    def _unfold(self, symbol: Node, arguments: tuple[Any, ...]) -> Any:
        onward = len(symbol.equations) > 1 and arguments[-1] > 0
        equation = symbol.equations[onward]
        places = list(terms.operands(equation.lhs))
        if onward:
            places[-1], arguments = places[-1].args[0], (*arguments[:-1], arguments[-1] - 1)
        pairs = zip(places, arguments, strict=True)
        return self._value(equation.rhs, {p.name: value for p, value in pairs if p.is_Symbol}, ())

    def _value(self, node: Node, variables: Mapping[str, Any], indices: tuple[int, ...]) -> Any:
        def value(part: Node) -> Any:
            return self._value(part, variables, indices)

        kind, parts = terms.kind_of(node), terms.operands(node)
        if node.is_Rational:
            return node.p if node.q == 1 else Fraction(node.p, node.q)
        if node.is_Symbol:
            return variables[node.name]
        if kind is terms.Index:
            return indices[node.args[0].p]
        if kind is Total:
            count = int(value(parts[0]))
            self._summands += count
            if self._summands > MAX_SUMMANDS:
                raise InputError(f"evaluation is limited to {MAX_SUMMANDS:,} summands")
            return sum(self._value(parts[1], variables, (k, *indices)) for k in range(count))
        if kind is Apply:
            return self.apply(node.args[0], tuple(map(value, parts)))
        if kind is Where:
            return value(parts[1] if value(parts[0]) else parts[2])
        if kind is sympy.Implies:
            return not value(parts[0]) or value(parts[1])
        if kind in _COMPARE:
            left = value(parts[0])
            # Enclosures cannot show that an irrational equals itself, unless it is one object.
            return self.compare(kind, left, left if parts[0] == parts[1] else value(parts[1]))
        if kind is sympy.Pow:
            base = value(parts[0])
            return (Fraction(base) if isinstance(base, int) else base) ** node.exp.p
        if kind is sympy.Abs:
            return size if (size := value(parts[0])) >= 0 else -size
        if kind is sympy.Not:
            return not value(parts[0])
        combine: dict[type, Any] = {sympy.Add: sum, sympy.Mul: math.prod, All: all, AnyOf: any}
        return combine[kind](map(value, parts))
