"""Symbolic vectors, on which `reference.rules` yields definitions that hold for every n."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from proofs.kernel.terms import KernelError
from proofs.language import syntax
from proofs.language.syntax import Sum, Term, natural, term

_INDEX = natural("entry")


class SymbolicVector:
    """`size` entries, given by a function from an index to a term."""

    def __init__(self, size: Term, entry: Callable[[Term], Any]) -> None:
        self.size, self._entry = size, entry

    def __call__(self, index: Any) -> Term:
        return term(self._entry(term(index)))

    def _map(self, operation: Callable[..., Any], *operands: Any) -> "SymbolicVector":
        def entry(index: Term) -> Any:
            return operation(*(x(index) if isinstance(x, SymbolicVector) else x for x in operands))

        return SymbolicVector(self.size, entry)

    def __add__(self, other: Any) -> "SymbolicVector":
        return self._map(operator.add, self, other)

    def __rsub__(self, other: Any) -> "SymbolicVector":
        return self._map(operator.sub, other, self)

    def __mul__(self, other: Any) -> "SymbolicVector":
        return self._map(operator.mul, self, other)

    def __rmul__(self, other: Any) -> "SymbolicVector":
        return self._map(operator.mul, other, self)

    def __neg__(self) -> "SymbolicVector":
        return self._map(operator.neg, self)

    def exp(self) -> "SymbolicVector":
        return self._map(syntax.exp, self)

    def total(self) -> Term:
        return Sum(self(_INDEX), _INDEX, self.size)

    def dot(self, other: "SymbolicVector") -> Term:
        return (self * other).total()

    def _refuse(self, *_: object) -> NoReturn:
        raise KernelError("a symbolic vector has no truth value and no ==: branch with where")

    __bool__ = __eq__ = __ne__ = _refuse


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    """`where` for scalars and vectors alike."""
    for branch in (then, otherwise):
        if isinstance(branch, SymbolicVector):
            return branch._map(syntax.where, condition, then, otherwise)
    return syntax.where(condition, then, otherwise)
