"""The value of a lemma's statement on a run that the reference played, on all days at once.

A term's value is an array of rationals or intervals. Its last two axes are for the day t and for an
expert, and each sum adds an axis in front while it is worked out.
"""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy
from gmpy2 import mpq

from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language.evaluation import Evaluator
from proofs.search.standings import Array
from reference.arithmetic.intervals import UNSURE
from reference.arithmetic.rigorous import WORKING_BITS, at_bits

_MATH = at_bits(WORKING_BITS)
_FUNCTIONS = {terms.LN: _MATH.ln, terms.EXP: _MATH.exp, terms.SQRT: _MATH.sqrt}


def _each(function: Callable[..., Any], *operands: Any) -> Any:
    return np.frompyfunc(function, len(operands), 1)(*operands)


def _truth(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Array]:
    """1 for true and 0 for false, and ½ where enclosures cannot tell."""

    def degree(left: Any, right: Any) -> float:
        return 0.5 if (answer := compare(left, right)) is UNSURE else answer

    return lambda left, right: np.asarray(_each(degree, left, right), float)


_OPERATIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *parts: reduce(operator.add, parts),
    sympy.Mul: lambda *parts: reduce(operator.mul, parts),
    sympy.Pow: lambda base, exponent: (base * mpq(1)) ** int(exponent),
    sympy.Abs: abs,
    sympy.Eq: _truth(_MATH.equal),
    sympy.Ne: lambda left, right: 1 - _truth(_MATH.equal)(left, right),
    sympy.Le: _truth(operator.le),
    sympy.Lt: _truth(operator.lt),
    sympy.Ge: _truth(operator.ge),
    sympy.Gt: _truth(operator.gt),
    sympy.Not: lambda truth: 1 - truth,
    sympy.Implies: lambda premise, truth: np.maximum(1 - premise, truth),
    terms.All: lambda *parts: reduce(np.minimum, parts),
    terms.AnyOf: lambda *parts: reduce(np.maximum, parts),
    terms.Where: lambda *parts: _each(
        lambda truth, *both: _MATH.where(UNSURE if truth == 0.5 else bool(truth), *both), *parts
    ),
}


class Tabulator:
    """`variables` gives values by name, and `tables` each sequence that the run has recorded.

    A table is indexed by a sequence's last arguments. An expert is a column, which in a sum over
    the n experts counts so many `copies`.
    """

    def __init__(
        self, variables: Mapping[str, Any], tables: Mapping[str, Array], copies: Any
    ) -> None:
        self._variables, self._tables, self._copies = variables, tables, np.array(copies, object)
        self._known: dict[Any, Any] = {}
        self._recursion = Evaluator({}, lambda *_: None)

    def __call__(self, node: Node, indices: tuple[Array, ...] = ()) -> Any:
        if terms.shape(node).open_sums:
            return self._value(node, indices)
        if node not in self._known:
            self._known[node] = self._value(node, ())
        return self._known[node]

    def _value(self, node: Node, indices: tuple[Array, ...]) -> Any:
        kind = terms.kind_of(node)
        if node.is_Rational:
            return node.p if node.q == 1 else mpq(node.p, node.q)
        if node.is_Symbol:
            return self._variables[node.name]
        if kind is terms.Index:
            return indices[node.args[0].p]
        if kind is terms.Total:
            count, body = node.args
            is_over_experts = count.is_Symbol and count.name == "n"
            copies = self._copies if is_over_experts else np.ones(int(self(count)), object)
            shape = (-1, *[1] * (len(indices) + 2))
            summands = self(body, (np.arange(len(copies)).reshape(shape), *indices))
            return (summands * copies.reshape(shape)).sum(axis=0)
        parts = [self(part, indices) for part in terms.operands(node)]
        return (
            self._apply(node.args[0], parts) if kind is terms.Apply else _OPERATIONS[kind](*parts)
        )

    def _apply(self, symbol: Node, arguments: list[Any]) -> Any:
        if symbol in _FUNCTIONS:
            return _each(_FUNCTIONS[symbol], *arguments)
        if (table := self._tables.get(symbol.name.rpartition("_")[2])) is not None:
            return table[tuple(np.asarray(each, int) for each in arguments[-table.ndim :])]
        if len(symbol.equations) > 1:
            return _each(lambda *each: self._recur(symbol, *each), *arguments)
        (equation,) = symbol.equations
        names = (parameter.name for parameter in terms.operands(equation.lhs))
        return Tabulator(dict(zip(names, arguments, strict=True)), self._tables, self._copies)(
            equation.rhs
        )

    def _recur(self, symbol: Node, *arguments: Any) -> Any:
        """From 0 up, which keeps the stack short."""
        *given, last = arguments
        return [self._recursion.apply(symbol, (*given, k)) for k in range(int(last) + 1)][-1]
