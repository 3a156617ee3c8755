"""A step's formulas as facts about polynomials, and choices between such facts."""

from collections.abc import Sequence
from math import prod

import sympy
from sympy import QQ, Add, Eq, Ge, Gt, Implies, Le, Lt, Mul, Ne, Not

from proofs.coq.certificates.facts import Disjunction, Known, Literal, Polynomial, Sign, SignFact
from proofs.kernel import terms
from proofs.kernel.terms import All, Node, build, shape

# What a comparison, or its negation, says of left − right or of its opposite.
_SIGNS = {
    (Lt, True): (-1, Sign.POSITIVE),
    (Le, True): (-1, Sign.NONNEGATIVE),
    (Gt, True): (1, Sign.POSITIVE),
    (Ge, True): (1, Sign.NONNEGATIVE),
    (Eq, True): (1, Sign.ZERO),
    (Lt, False): (1, Sign.NONNEGATIVE),
    (Le, False): (1, Sign.POSITIVE),
    (Gt, False): (-1, Sign.NONNEGATIVE),
    (Ge, False): (-1, Sign.POSITIVE),
    (Ne, False): (1, Sign.ZERO),
}
_NAMES = {Lt: "lt", Le: "le", Gt: "gt", Ge: "ge", Eq: "eq", Ne: "ne"}
# The lemma of Coq's Classical that pushes a negation inwards.
_NEGATIONS = {All: "not_and_or", terms.AnyOf: "not_or_and", Implies: "imply_to_and"}


class Opening:
    def __init__(self, formulas: Sequence[Node]) -> None:
        symbols = {variable for formula in formulas for variable in shape(formula).variables}
        ordered = sorted(symbols, key=lambda symbol: (len(symbol.name), symbol.name))
        self.ring, *generators = sympy.ring(ordered or "unused", QQ)
        self.polynomials: dict[Node, Polynomial] = dict(zip(ordered, generators, strict=False))
        self.squared: list[Polynomial] = []  # what the step's author squared
        self.sides: dict[str, list[Node]] = {}  # of each choice, by its name

    def polynomial(self, node: Node) -> Polynomial:
        if node not in self.polynomials:
            self.polynomials[node] = self._expand(node)
        return self.polynomials[node]

    def _expand(self, node: Node) -> Polynomial:
        if node.is_Rational:
            return self.ring(QQ(node.p, node.q))
        parts = [self.polynomial(part) for part in node.args]
        if type(node) in (Add, Mul):
            return sum(parts) if type(node) is Add else prod(parts)
        if node.exp.p < 0:
            return self.ring(QQ(node.base.q, node.base.p))
        if node.exp.p % 2 == 0 and len(parts[0]) > 1 and parts[0] not in self.squared:
            self.squared.append(parts[0])
        return parts[0] ** node.exp.p

    def open(self, proof: str, node: Node, holds: bool) -> list[Known]:
        """What follows from a proof of a formula, or of its negation."""
        kind = terms.kind_of(node)
        if kind is terms.Flag:
            return [Literal(proof, node.name, holds)]
        if kind is Not:
            return self.open(proof if holds else f"(NNPP _ {proof})", node.args[0], not holds)
        if (kind, holds) in _SIGNS:
            direction, sign = _SIGNS[kind, holds]
            difference = self.polynomial(node.lhs) - self.polynomial(node.rhs)
            lemma = f"from_{'' if holds else 'not_'}{_NAMES[kind]}"
            return [SignFact(f"({lemma} {proof})", direction * difference, sign)]
        if kind in (Eq, Ne):
            return self._choice(
                f"(apart {proof})", [(build(each, *node.args), True) for each in (Lt, Gt)]
            )
        first, *others = node.args
        if not others:
            return self.open(proof, first, holds)
        rest = others[0] if len(others) == 1 else build(kind, *others)
        sides = [(first, holds != (kind is Implies)), (rest, holds)]
        if not holds or kind is Implies:
            proof = f"({'imply_to_or' if holds else _NEGATIONS[kind]} _ _ {proof})"
        if (kind is All) != holds:
            return self._choice(proof, sides)
        return self.open(f"(proj1 {proof})", *sides[0]) + self.open(f"(proj2 {proof})", *sides[1])

    def _choice(self, proof: str, sides: Sequence[tuple[Node, bool]]) -> list[Known]:
        name = f"side{len(self.sides)}"
        self.sides[name] = [node if holds else build(Not, node) for node, holds in sides]
        return [Disjunction(proof, name, tuple(self.open(name, *side) for side in sides))]
