"""Takes sums, exponentials, logarithms and cases apart, so that equal terms come out alike."""

from collections.abc import Sequence
from typing import Any

import sympy

from proofs.conformance.proving import laws
from proofs.conformance.proving.laws import Reasoner, added
from proofs.conformance.proving.signs import Signs, at_each, entry_of
from proofs.kernel import terms
from proofs.kernel.rules import Theorem
from proofs.kernel.terms import Node, Total, Where, shape
from proofs.language import Not, Term
from proofs.language.definitions import DEFINITIONS
from proofs.language.printing import forms, maximum
from proofs.lemmas.setting import j

_LARGEST_MULTIPLE = 8  # exp(k·x) is taken as exp(x)ᵏ up to this k


class Rewriter(Signs):
    def __init__(self, reasoner: Reasoner, given: Sequence[Theorem]) -> None:
        super().__init__(reasoner, given)
        self._meanings: dict[Node, Theorem | None] = {}

    def substitute(self, node: Node, equation: Theorem | None) -> None:
        """From now on the node is the equation's right side, or without one is left whole."""
        self._meanings[node] = equation
        self.known.clear()

    def rewriting(self, node: Node) -> Theorem | None:
        if node in self._meanings:
            return self._meanings[node]
        if type(node) is Where:
            return self._case(node)
        if type(node) is Total:
            return None if maximum.is_largest(node) else self._sum(node)
        head, argument = node.args[0], Term(node.args[-1])
        if head == terms.SQRT:
            positive = self.holds(argument > 0)
            return positive and self.use(laws.ROOT, positive)
        if head in (terms.EXP, terms.LN):
            return (self._exp if head == terms.EXP else self._ln)(argument)
        return DEFINITIONS[head].unfold(node) if head in DEFINITIONS else None

    def _case(self, node: Node) -> Theorem | None:
        """A case that cannot be decided is a blend of its branches, by a weight of 0 or 1."""
        condition, then, otherwise = map(Term, node.args)
        for claim, law in ((condition, laws.CASE_TAKEN), (Not(condition), laws.CASE_PASSED)):
            if decided := self.plainly(claim):
                return self.use(law, decided, x=then, y=otherwise)
        self.suspect(condition)
        self.suspect(Not(condition))
        if forms.is_indicator(node):
            return None
        return self.use(laws.CASE_BLENDED, condition=condition, x=then, y=otherwise)

    def _sum(self, node: Node) -> Theorem | None:
        entry = entry_of(node)
        if entry.node == terms.ONE:
            return self.cite(laws.ONES)
        top, bottom, _ = self.value(entry.node)
        own = {s for s in (top / bottom).free_symbols if j.node in shape(self.atoms[s]).variables}
        _, varying = sympy.factor(bottom).as_independent(*own, as_Add=False) if own else (1, 1)
        parts = []
        for monomial, factor in _collected(top, own):
            scale, each = sympy.cancel(monomial / varying).as_coeff_Mul()
            parts.append(
                (self.spelled(sympy.cancel(scale * factor * varying / bottom)), self.spelled(each))
            )
        if [(factor.node, each.node) for factor, each in parts] == [(terms.ONE, entry.node)]:
            return None
        values: dict[str, Any] = {"f": at_each(entry)}
        for number, (factor, each) in enumerate(parts):
            values |= {f"x{number}": factor, f"f{number}": at_each(each)}
        termwise = self.equal(entry, added(factor * each for factor, each in parts))
        return self.cite(laws.linearity(len(parts)).at(**values), termwise)

    def _exp(self, exponent: Term) -> Theorem | None:
        top, bottom, _ = self.value(exponent.node)
        if top == 0:
            return self.use(laws.EXP_ZERO, self.equal(exponent, 0))
        tangled = {
            s
            for factor, _ in sympy.factor_list(bottom)[1]
            if factor.is_Add
            for s in factor.free_symbols
        }
        (monomial, factor), *others = _collected(top, top.free_symbols - tangled)
        first = sympy.factor(monomial * factor / bottom)
        multiple, unit = first.as_coeff_Mul()
        if not others and multiple < 0:
            return self.use(laws.EXP_NEGATIVE, self.equal(exponent, self.spelled(-first) * -1))
        if not others and 1 < multiple.p <= _LARGEST_MULTIPLE:
            first, others = unit / multiple.q, [first]
        if others:
            rest = self.spelled(sympy.cancel(top / bottom - first))
            return self.use(laws.EXP_SUM, self.equal(exponent, self.spelled(first) + rest))
        if (inner := self._argument(first, terms.LN)) is not None:
            return self.use(
                laws.EXP_LN, self.equal(exponent, self.spelled(first)), self.must(inner > 0)
            )
        return self._tidied(laws.EXP_SAME, exponent, first)

    def _ln(self, number: Term) -> Theorem | None:
        positive, whole = self.must(number > 0), sympy.factor(self.value(number.node).whole)
        if whole == 1:
            return self.use(laws.LN_ONE, self.equal(number, 1))
        if self._argument(whole, terms.EXP) is not None:
            return self.use(laws.LN_EXP, self.equal(number, self.spelled(whole)))
        factor, power = self._positive_factor(whole)
        if factor is None or sympy.cancel(whole - factor) == 0:
            return self._tidied(laws.LN_SAME, number, whole)
        part = self.spelled(factor) if power > 0 else self.spelled(factor) ** -1
        if (rest := sympy.factor(whole / factor**power)) == 1:
            return self.use(
                laws.LN_RECIPROCAL, self.equal(number, part), self.must(self.spelled(factor) > 0)
            )
        product, sign = self.equal(number, part * self.spelled(rest)), self.must(part > 0)
        other = self.use(laws.COFACTOR_POSITIVE, product, positive, sign)
        self.shown[other.formula] = other
        return self.use(laws.LN_PRODUCT, product, sign, other)

    def _positive_factor(self, whole: Any) -> tuple[Any, int]:
        """One of known sign, made positive, and whether it is above the line or below."""
        for side, power in zip(sympy.fraction(whole), (1, -1), strict=True):
            number, factors = sympy.factor_list(side)
            if abs(number) != 1:
                return abs(number), power
            for factor, _ in factors:
                sign = self.factor_sign(factor)
                if sign and type(sign.formula) is not sympy.Ne:
                    return (factor if type(sign.formula) is sympy.Gt else -factor), power
        return None, 0

    def _argument(self, expression: Any, function: Node) -> Term | None:
        atom = self.atoms.get(expression)
        return Term(atom.args[1]) if atom is not None and atom.args[:1] == (function,) else None

    def _tidied(self, law: laws.Law, argument: Term, expression: Any) -> Theorem | None:
        tidy = self.spelled(expression)
        return None if tidy.node == argument.node else self.use(law, self.equal(argument, tidy))


def _collected(polynomial: Any, symbols: set[Any]) -> list[tuple[Any, Any]]:
    """Its monomials in these symbols, each with its factor in the others."""
    if not symbols or polynomial == 0:
        return [(terms.ONE, polynomial)]
    poly = sympy.Poly(polynomial, *sorted(symbols, key=str))
    return [(sympy.Monomial(powers).as_expr(*poly.gens), factor) for powers, factor in poly.terms()]
