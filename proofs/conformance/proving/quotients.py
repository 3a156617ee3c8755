"""Each term as a quotient of two polynomials in lowest terms, with the kernel's proof of that.

sympy finds the polynomials. The solver is asked only whether two of them are the same.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import sympy
from sympy import Add, Mul, Pow

from proofs.conformance.proving import laws
from proofs.conformance.proving.laws import Reasoner
from proofs.kernel import rules, terms
from proofs.kernel.rules import Theorem
from proofs.kernel.terms import Node, build
from proofs.language import Eq, Ne, Term, real, term

_MOST_TERMS = 200
_HIGHEST_POWER = 16


class LeftError(Exception):
    """The message says what was left to show."""


class Quotient(NamedTuple):
    top: Any  # a polynomial of sympy's, in symbols that stand for atoms
    bottom: Any
    theorem: Theorem

    @property
    def whole(self) -> Any:
        return self.top / self.bottom


class Quotients(ABC):
    def __init__(self, reasoner: Reasoner) -> None:
        self.use, self.follows, self.cite = reasoner.use, reasoner.follows, reasoner.cite
        self.atoms: dict[Any, Node] = {}  # by their symbols
        self._symbols: dict[Node, Any] = {}
        self.known: dict[Node, Quotient] = {}

    @abstractmethod
    def rewriting(self, node: Node) -> Theorem | None:
        """That an application, a sum or a case equals something simpler. None makes it an atom."""

    @abstractmethod
    def must(self, claim: Term) -> Theorem:
        """That a term is positive, or is not 0. Raises `LeftError`."""

    def spelled(self, expression: Any) -> Term:
        return Term(
            terms.substitute(expression, {s: self.atoms[s] for s in expression.free_symbols})
        )

    def equal(self, left: Any, right: Any) -> Theorem:
        sides = term(left), term(right)
        difference = self.value((sides[0] + sides[1] * -1).node)
        if difference.top != 0:
            raise LeftError(str(Eq(*map(self._simplest, sides))))
        return self.use(laws.EQUAL, difference.theorem)

    def _simplest(self, side: Term) -> Term:
        top, bottom, _ = self.value(side.node)
        above, below = (self.spelled(sympy.factor(each)) for each in (top, bottom))
        return above if bottom == 1 else above / below

    def value(self, node: Node) -> Quotient:
        if node not in self.known:
            self.known[node] = self._value(node)
        return self.known[node]

    def _value(self, node: Node) -> Quotient:
        kind, parts = type(node), terms.operands(node)
        if kind in (Add, Mul) and len(parts) == 2:
            a, b = map(self.value, parts)
            top = a.top * b.top if kind is Mul else a.top * b.bottom + b.top * a.bottom
            law = laws.MULTIPLY if kind is Mul else laws.ADD
            return self._cancelled(top, a.bottom * b.bottom, self.use(law, a.theorem, b.theorem))
        if kind is Pow and node.exp == -1:
            nonzero, base = self.must(Ne(Term(node.base), 0)), self.value(node.base)
            return self._cancelled(
                base.bottom, base.top, self.use(laws.INVERT, base.theorem, nonzero)
            )
        if kind in (Add, Mul, Pow):
            same: Theorem | None = self._regrouped(node)
        else:
            same = self.rewriting(node) if parts else None
        if same:
            top, bottom, theorem = self.value(same.formula.rhs)
            return Quotient(top, bottom, self.use(laws.REWRITE, same, theorem))
        return Quotient(self._symbol(node), terms.ONE, self.use(laws.ATOM, x=Term(node)))

    def _regrouped(self, node: Node) -> Theorem:
        operands = node.args[:1] if type(node) is Pow else node.args
        values = {real(f"operand {k}").node: each for k, each in enumerate(operands)}
        general = build(terms.kind_of(node), *values, *node.args[len(values) :])
        same = self.follows(Eq(Term(general), _in_pairs(general)), [], lambda part: False)
        return rules.instantiate(same, values)

    def _symbol(self, node: Node) -> Any:
        if node.is_Rational:
            return node
        if node not in self._symbols:
            self._symbols[node] = symbol = sympy.Symbol(f"atom {len(self.atoms):04}")
            self.atoms[symbol] = node
        return self._symbols[node]

    def _cancelled(self, top: Any, bottom: Any, theorem: Theorem) -> Quotient:
        if bottom == 1:
            least_top, least_bottom, common = sympy.expand(top), bottom, bottom
        else:
            least_top, least_bottom = sympy.fraction(sympy.cancel(top / bottom))
            common = sympy.cancel(bottom / least_bottom)
        if max(len(Add.make_args(each)) for each in (least_top, least_bottom)) > _MOST_TERMS:
            raise LeftError(f"an equation of more than {_MOST_TERMS} terms")
        parts = map(self.spelled, (least_top, least_bottom, common))
        return Quotient(least_top, least_bottom, self.restated(theorem, *parts))

    def restated(self, theorem: Theorem, top: Term, bottom: Term, common: Term) -> Theorem:
        """The same quotient, where the old top and bottom are these times a common factor."""
        equation, nonzero = theorem.formula.args
        sides = ((equation.rhs, top), (nonzero.lhs, bottom))
        is_atom = self._symbols.__contains__
        identities = (self.follows(Eq(Term(old), new * common), [], is_atom) for old, new in sides)
        return self.use(laws.CANCEL, theorem, *identities)


def _in_pairs(node: Node) -> Term:
    """A long sum, a long product or a power, with operations of two operands only."""
    kind: Any = type(node)
    if kind is not Pow:
        *others, last = node.args
        return Term(build(kind, build(kind, *others) if others[1:] else others[0], last))
    base, exponent = Term(node.base), int(node.exp)
    if abs(exponent) > _HIGHEST_POWER:
        raise LeftError(f"an equation with a power above {_HIGHEST_POWER}")
    if exponent < 0:
        return (base**-1) ** -exponent
    return base if exponent == 1 else base ** (exponent - 1) * base
