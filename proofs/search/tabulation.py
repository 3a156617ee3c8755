"""The value of a lemma's statement on a run that the reference played, on all days at once.

A term's value is an array of numbers, and a statement's an array of degrees: 1 for true, 0 for
false, and ½ where enclosures cannot tell. The last two axes are for the day t and for an expert,
and each sum adds an axis in front while it is worked out.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
import sympy
from gmpy2 import mpq

from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language.evaluation import Evaluator
from proofs.search.costs import Array
from reference.arithmetic.intervals import Interval
from reference.arithmetic.rigorous import WORKING_BITS, at_bits

Reader: TypeAlias = Callable[["Tabulator", tuple[Array, ...]], Any]  # takes the sums' indices

_ONE, _MATH = mpq(1), at_bits(WORKING_BITS)


def _where(truth: Any, then: Any, otherwise: Any) -> Any:
    unknown: Any = Interval.everything(WORKING_BITS)
    return np.where(truth == 1, then, np.where(truth == 0, otherwise, unknown))


def _at_most(left: Any, right: Any) -> Array:
    return np.asarray(np.less_equal(left, right, dtype=object), float)


def _equal(left: Any, right: Any) -> Array:
    return np.asarray(np.minimum(_at_most(left, right), _at_most(right, left)))


# By a term's kind, or its function.
_OPERATIONS: Mapping[Any, Callable[..., Any]] = {
    terms.LN: np.frompyfunc(_MATH.ln, 1, 1),
    terms.EXP: np.frompyfunc(_MATH.exp, 1, 1),
    terms.SQRT: np.frompyfunc(_MATH.sqrt, 1, 1),
    sympy.Add: lambda *parts: reduce(operator.add, parts),
    sympy.Mul: lambda *parts: reduce(operator.mul, parts),
    sympy.Pow: lambda base, power: base**power if power > 0 else _ONE / base**-power,
    sympy.Abs: abs,
    sympy.Eq: _equal,
    sympy.Ne: lambda left, right: 1 - _equal(left, right),
    sympy.Le: _at_most,
    sympy.Ge: lambda left, right: _at_most(right, left),
    sympy.Lt: lambda left, right: 1 - _at_most(right, left),
    sympy.Gt: lambda left, right: 1 - _at_most(left, right),
    sympy.Not: lambda truth: 1 - truth,
    sympy.Implies: lambda premise, truth: np.maximum(1 - premise, truth),
    terms.All: lambda *parts: reduce(np.minimum, parts),
    terms.AnyOf: lambda *parts: reduce(np.maximum, parts),
    terms.Where: _where,
}


@dataclass
class Tabulator:
    """`tables` has each sequence that the run has recorded by its name, and None for any other.

    A table is indexed by a sequence's last arguments. An expert is a column, which in a sum over
    the n experts counts so many `copies`.
    """

    variables: Mapping[str, Any]
    tables: Mapping[str, Array | None]
    copies: Sequence[int]
    known: dict[Any, Any] = field(default_factory=dict)  # may be shared under other variables

    def __call__(self, node: Node) -> Any:
        return _compiled(node)(self, ())

    def truth(self, statement: Node) -> float:
        """Its least degree, over the days and the experts."""
        return float(np.asarray(self(statement)).min())


@cache
def _compiled(node: Node) -> Reader:
    """Each part of it is worked out once for a run."""
    if node.is_Rational:
        number = node.p if node.q == 1 else mpq(node.p, node.q)
        return lambda run, indices: number
    if node.is_Symbol:
        return lambda run, indices: run.variables[node.name]
    if (kind := terms.kind_of(node)) is terms.Index:
        depth = node.args[0].p
        return lambda run, indices: indices[depth]
    parts = list(map(_compiled, terms.operands(node)))
    names = [variable.name for variable in terms.shape(node).variables]
    is_in_a_sum = terms.shape(node).open_sums
    head = node.args[0] if kind is terms.Apply else kind

    def afresh(run: Tabulator, indices: tuple[Array, ...]) -> Any:
        if kind is terms.Total:
            return _total(run, node, indices)
        operands = [part(run, indices) for part in parts]
        operation = _OPERATIONS.get(head)
        return operation(*operands) if operation else _applied(run, head, operands)

    def remembered(run: Tabulator, indices: tuple[Array, ...]) -> Any:
        values, indices = list(map(run.variables.get, names)), indices if is_in_a_sum else ()
        key = (afresh, *map(id, values), *map(len, indices))
        if (entry := run.known.get(key)) is None:
            entry = run.known[key] = afresh(run, indices), values  # which keeps their ids their own
        return entry[0]

    return remembered


def _total(run: Tabulator, node: Node, indices: tuple[Array, ...]) -> Any:
    count, body = node.args
    is_over_experts = count.is_Symbol and count.name == "n"
    copies = run.copies if is_over_experts else [1] * int(run(count))
    shape = (-1, *[1] * (len(indices) + 2))
    summands = _compiled(body)(run, (np.arange(len(copies)).reshape(shape), *indices))
    if max(copies) > 1 or np.shape(summands)[: -len(shape) + 1] != (len(copies),):
        summands = summands * np.array(copies, object).reshape(shape)
    return summands.sum(axis=0)


def _applied(run: Tabulator, symbol: Node, arguments: list[Any]) -> Any:
    if (table := run.tables[symbol.name.rpartition("_")[2]]) is not None:
        return table[tuple([np.asarray(each, int) for each in arguments[-table.ndim :]])]
    if len(symbol.equations) == 1:
        (equation,) = symbol.equations
        names = (parameter.name for parameter in terms.operands(equation.lhs))
        variables = dict(zip(names, arguments, strict=True))
        return replace(run, variables=variables)(equation.rhs)
    *given, last = arguments
    recursion = Evaluator({}, lambda *_: None)
    # From 0 up, which keeps the stack short.
    values = [recursion.apply(symbol, (*given, k)) for k in range(int(np.max(last)) + 1)]
    return np.array(values, object)[np.asarray(last, int)]
