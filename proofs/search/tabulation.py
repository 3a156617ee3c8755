"""The value of a lemma's statement on a run that the reference played, on all days at once.

A term's value is an array of numbers, and a statement's an array of degrees: 1 for true, 0 for
false, and ½ where enclosures cannot tell. The last two axes are for the day t and for an expert,
and each sum adds an axis in front while it is worked out.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import Any, TypeAlias

import gmpy2
import numpy as np
import sympy
from gmpy2 import mpq

from proofs.kernel import terms
from proofs.kernel.terms import Node
from proofs.language.evaluation import Evaluator
from proofs.search.costs import Array
from reference.arithmetic.intervals import Interval
from reference.arithmetic.rigorous import WORKING_BITS, at_bits

Operations: TypeAlias = Mapping[Any, Callable[..., Any]]  # by a term's kind, or its function
Comparing: TypeAlias = Callable[[Any, Any], Array]
Reader: TypeAlias = Callable[["Tabulator", tuple[Array, ...]], Any]  # takes the sums' indices

_ONE, _NOISE = mpq(1), gmpy2.mpfr(2) ** (24 - WORKING_BITS)


def _where(truth: Any, then: Any, otherwise: Any) -> Any:
    unknown: Any = Interval.everything(WORKING_BITS)
    return np.where(truth == 1, then, np.where(truth == 0, otherwise, unknown))


def _operations(at_most: Comparing, equal: Comparing, *functions: Callable[..., Any]) -> Operations:
    """From two comparisons, and ln, exp and √."""
    entrywise = (np.frompyfunc(function, 1, 1) for function in functions)
    return dict(zip((terms.LN, terms.EXP, terms.SQRT), entrywise, strict=True)) | {
        sympy.Add: lambda *parts: reduce(operator.add, parts),
        sympy.Mul: lambda *parts: reduce(operator.mul, parts),
        sympy.Pow: lambda base, power: base**power if power > 0 else _ONE / base**-power,
        sympy.Abs: abs,
        sympy.Eq: equal,
        sympy.Ne: lambda left, right: 1 - equal(left, right),
        sympy.Le: at_most,
        sympy.Ge: lambda left, right: at_most(right, left),
        sympy.Lt: lambda left, right: 1 - at_most(right, left),
        sympy.Gt: lambda left, right: 1 - at_most(left, right),
        sympy.Not: lambda truth: 1 - truth,
        sympy.Implies: lambda premise, truth: np.maximum(1 - premise, truth),
        terms.All: lambda *parts: reduce(np.minimum, parts),
        terms.AnyOf: lambda *parts: reduce(np.maximum, parts),
        terms.Where: _where,
    }


def _at_most(left: Any, right: Any) -> Array:
    return np.asarray(np.less_equal(left, right, dtype=object), float)


_MATH = at_bits(WORKING_BITS)
RIGOROUS = _operations(
    _at_most,
    lambda left, right: np.minimum(_at_most(left, right), _at_most(right, left)),
    _MATH.ln,
    _MATH.exp,
    _MATH.sqrt,
)
# On MPFR's floats, which take a tenth of the time. The caller sets their precision.
ROUNDED = _operations(
    lambda left, right: np.asarray(left - right <= _NOISE * abs(right), float),
    lambda left, right: np.asarray(abs(left - right) <= _NOISE * abs(right), float),
    gmpy2.log,
    gmpy2.exp,
    gmpy2.sqrt,
)


@dataclass
class Tabulator:
    """`tables` has each sequence that the run has recorded by its name, and None for any other.

    A table is indexed by a sequence's last arguments. An expert is a column, which in a sum over
    the n experts counts so many `copies`.
    """

    variables: Mapping[str, Any]
    tables: Mapping[str, Array | None]
    copies: Sequence[int]
    operations: Operations
    known: dict[Any, Any] = field(default_factory=dict, init=False)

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
    is_in_a_sum = terms.shape(node).open_sums
    head = node.args[0] if kind is terms.Apply else kind

    def afresh(run: Tabulator, indices: tuple[Array, ...]) -> Any:
        if kind is terms.Total:
            return _total(run, node, indices)
        operands = [part(run, indices) for part in parts]
        operation = run.operations.get(head)
        return operation(*operands) if operation else _applied(run, head, operands)

    def remembered(run: Tabulator, indices: tuple[Array, ...]) -> Any:
        key = (afresh, *map(len, indices)) if is_in_a_sum else afresh
        if (value := run.known.get(key)) is None:
            value = run.known[key] = afresh(run, indices if is_in_a_sum else ())
        return value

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
        return Tabulator(variables, run.tables, run.copies, run.operations)(equation.rhs)
    *given, last = arguments
    recursion = Evaluator({}, lambda *_: None)
    # From 0 up, which keeps the stack short.
    values = [recursion.apply(symbol, (*given, k)) for k in range(int(np.max(last)) + 1)]
    return np.array(values, object)[np.asarray(last, int)]
