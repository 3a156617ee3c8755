"""Shows that terms are positive or not 0, as a logarithm, a root or a division needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from math import prod
from typing import Any

import sympy

from proofs.conformance.proving import laws
from proofs.conformance.proving.laws import Reasoner
from proofs.conformance.proving.quotients import LeftError, Quotients
from proofs.kernel import rules, terms
from proofs.kernel.rules import Theorem
from proofs.kernel.solvers import StepFailedError
from proofs.kernel.terms import Apply, Node, Total
from proofs.language import Ne, Term, term, walking
from proofs.language.printing import maximum
from proofs.lemmas import maxima, sums
from proofs.lemmas.setting import j


def is_leaf(node: Node) -> bool:
    return type(node) in (Apply, Total)


@cache
def leaves(node: Node) -> tuple[Node, ...]:
    inner = (leaf for part in terms.operands(node) for leaf in leaves(part))
    return (node,) if is_leaf(node) else tuple(dict.fromkeys(inner))


def entry_of(total: Node) -> Term:
    return Term(terms.summand(total, j.node))


def at_each(entry: Term) -> Any:
    """The entry at j, as the function that a lemma's sequence takes."""
    return lambda index: Term(terms.substitute(entry.node, {j.node: index.node}))


class Signs(Quotients):
    def __init__(self, reasoner: Reasoner, given: Sequence[Theorem]) -> None:
        """`given` are inequalities, of the parameters, the costs and the state."""
        super().__init__(reasoner)
        self._given = given
        self.shown: dict[Node, Theorem | None] = {}
        self._leaf_signs: dict[Node, list[Theorem]] = {}
        self._factor_signs: dict[Any, Theorem] = {}  # of polynomials, from the terms that had them
        self._counterexamples: dict[Node, dict[Node, Any]] = {}
        self.suspects: list[tuple[Node, Any]] = []  # values at which the code may go wrong

    def must(self, claim: Term) -> Theorem:
        if (theorem := self.holds(claim)) is None:
            self.suspect(claim)
            raise LeftError(str(claim))
        if not claim.node.lhs.is_Rational:
            self.learn(theorem)
        return theorem

    def suspect(self, claim: Term) -> None:
        """Keeps the solver's counterexample to a claim, as far as the claim speaks of it."""
        values = self._counterexamples.get(claim.node, {})
        spoken_of = walking.replace(claim.node, lambda part: terms.ZERO if is_leaf(part) else None)
        within = {*leaves(claim.node), *terms.shape(spoken_of).variables}
        self.suspects += [(node, value) for node, value in values.items() if node in within]

    def holds(self, claim: Term) -> Theorem | None:
        """The claim compares a term with 0."""
        if claim.node not in self.shown:
            self.shown[claim.node] = self.plainly(claim) or self._by_factors(claim)
        return self.shown[claim.node]

    def plainly(self, claim: Term) -> Theorem | None:
        """From the signs of the applications and sums in it."""
        within = leaves(claim.node)
        known = [each for each in self._given if set(leaves(each.formula)).issubset(within)]
        known += [theorem for leaf in within for theorem in self._signs_of(leaf)]
        try:
            return self.follows(claim, known, is_leaf)
        except StepFailedError as failure:
            self._counterexamples[claim.node] = failure.counterexample or {}
            return None

    def _signs_of(self, leaf: Node) -> list[Theorem]:
        if leaf not in self._leaf_signs:
            is_given = any(leaf in leaves(each.formula) for each in self._given)
            self._leaf_signs[leaf] = [] if is_given else list(self._find_signs(leaf))
        return self._leaf_signs[leaf]

    def _find_signs(self, leaf: Node) -> Iterator[Theorem]:
        head, last = leaf.args[0], Term(leaf.args[-1])
        if type(leaf) is Total:
            yield from self._signs_of_total(leaf)
        elif head == terms.EXP:
            yield self.use(laws.EXP_POSITIVE, x=last)
        elif head == terms.SQRT and (inner := self.holds(last > 0)):
            yield self.use(laws.ROOT_POSITIVE, inner)
        elif head == terms.LN and not leaves(last.node) and (inner := self.plainly(last > 1)):
            yield self.use(laws.LN_POSITIVE, inner)
        elif head not in terms.BUILT_IN and (same := self.rewriting(leaf)):
            other = same.formula.rhs
            if inner := self.holds(Term(other) > 0):
                yield self.follows(Term(leaf) > 0, [same, inner], {leaf, other}.__contains__)

    def _signs_of_total(self, total: Node) -> Iterator[Theorem]:
        whole, entry, is_largest = Term(total), entry_of(total), maximum.is_largest(total)
        if is_largest:
            entry = Term(entry.node.args[1])
        claim, facts = whole > 0, []
        if positive := self.holds(entry > 0):
            if is_largest:
                first = self.cite(maxima.above.at(a=at_each(entry), i=0))
                facts = [first, _at_first(positive)]
            else:
                facts = [self.cite(sums.positive.at(a=at_each(entry)), positive)]
        elif is_largest and (negative := self.holds(entry < 0)):
            claim, facts = whole < 0, [self.cite(maxima.below.at(a=at_each(entry), x=0), negative)]
        if facts:
            hidden = {total, at_each(entry)(term(0)).node}
            sizes = [each for each in self._given if not leaves(each.formula)]
            yield self.follows(claim, facts + sizes, hidden.__contains__)

    def factor_sign(self, factor: Any) -> Theorem | None:
        """That an irreducible polynomial is positive, or negative, or at least is not 0."""
        if factor in self._factor_signs:
            return self._factor_signs[factor]
        spelled = self.spelled(factor)
        return self.plainly(spelled > 0) or self.plainly(spelled < 0)

    def learn(self, sign: Theorem) -> None:
        """What the sign of a term says of its factors, since sums of both signs may make one up."""
        factors, premises, is_hidden = self._factored(sign.formula.lhs)
        for factor in factors:
            if self.factor_sign(factor) is None:
                spelled = self.spelled(factor)
                for claim in (spelled > 0, spelled < 0, Ne(spelled, 0)):
                    with suppress(StepFailedError):
                        self._factor_signs[factor] = self.follows(
                            claim, [sign, *premises], is_hidden
                        )
                        break

    def _by_factors(self, claim: Term) -> Theorem | None:
        _, premises, is_hidden = self._factored(claim.node.lhs)
        with suppress(StepFailedError):
            return self.follows(claim, premises, is_hidden)
        return None

    def _factored(self, node: Node) -> tuple[list[Any], list[Theorem], Any]:
        """The term's factors, what is known of it and of them, and what to hide of them all."""
        top, bottom, theorem = self.value(node)
        sides = [sympy.factor_list(each) for each in (top, bottom)]
        factors = [factor for _, powers in sides for factor, _ in powers]
        above, below = (
            prod(
                (self.spelled(factor) ** int(power) for factor, power in powers), start=term(number)
            )
            for number, powers in sides
        )
        premises = [self.restated(theorem, above, below, term(1))]
        premises += filter(None, map(self.factor_sign, factors))
        return (
            factors,
            premises,
            {node, *(self.spelled(each).node for each in factors)}.__contains__,
        )


def _at_first(theorem: Theorem) -> Theorem:
    return rules.instantiate(theorem, {j.node: terms.ZERO})
