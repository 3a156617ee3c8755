"""The `Math` of symbols. On its vectors an algorithm's day yields formulas for every n."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from proofs.kernel.terms import KernelError, Node
from proofs.language import converting, syntax
from proofs.language.printing import maximum
from proofs.language.syntax import Eq, Sum, Term, term


def entrywise(operation: Callable[..., Any]) -> Callable[..., Any]:
    """The operation on terms, for numbers and vectors alike."""

    def apply(*operands: Any) -> Any:
        def at(index: Term | None) -> Any:
            return operation(*(x(index) if isinstance(x, SymbolicVector) else x for x in operands))

        sizes = [each.size for each in operands if isinstance(each, SymbolicVector)]
        return SymbolicVector(sizes[0], at) if sizes else at(None)

    return apply


def _reflected(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return entrywise(lambda right, left: operation(left, right))


class SymbolicVector:
    """`size` entries, given by a function from an index to a term."""

    def __init__(self, size: Term, entry: Callable[[Term], Any]) -> None:
        self.size, self._entry = size, entry
        self._known: dict[Node, Term] = {}  # or a vector that is used twice doubles the work

    def __call__(self, index: Any) -> Term:
        index = term(index)
        if index.node not in self._known:
            self._known[index.node] = term(self._entry(index))
        return self._known[index.node]

    __add__, __radd__ = entrywise(operator.add), _reflected(operator.add)
    __sub__, __rsub__ = entrywise(operator.sub), _reflected(operator.sub)
    __mul__, __rmul__ = entrywise(operator.mul), _reflected(operator.mul)
    __truediv__, __rtruediv__ = entrywise(operator.truediv), _reflected(operator.truediv)
    __lt__, __le__ = entrywise(operator.lt), entrywise(operator.le)
    __gt__, __ge__ = entrywise(operator.gt), entrywise(operator.ge)
    __neg__, __abs__, __pow__ = entrywise(operator.neg), entrywise(abs), entrywise(operator.pow)
    exp = entrywise(syntax.exp)

    def total(self) -> Term:
        index = Term(maximum.fresh_index())
        return Sum(self(index), index, self.size)

    def dot(self, other: "SymbolicVector") -> Term:
        return term((self * other).total())

    def largest(self) -> Term:
        return Term(maximum.largest(self.size.node, lambda index: self(Term(index)).node))

    def _refuse(self, *_: object) -> NoReturn:
        raise KernelError("a symbolic vector has no truth value and no ==: branch with where")

    __bool__ = __eq__ = __ne__ = _refuse


def _power(base: Any, exponent: Any) -> Term:
    """Unless the exponent is a whole numeral, the base has to be positive."""
    return Term(converting.power(term(base).node, term(exponent).node))


def _where(condition: Any, then: Any, otherwise: Any) -> Term:
    """A condition on plain numbers has been decided by Python already."""
    if isinstance(condition, bool):
        return term(then if condition else otherwise)
    return syntax.where(condition, then, otherwise)


number = term
exp, sqrt = entrywise(syntax.exp), entrywise(syntax.sqrt)
ln, log2 = entrywise(syntax.ln), entrywise(syntax.log2)
power, where, equal = entrywise(_power), entrywise(_where), entrywise(Eq)
