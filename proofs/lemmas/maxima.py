"""The largest of n terms."""

from collections.abc import Callable
from typing import Any

from proofs.kernel import terms
from proofs.kernel.terms import Total, build
from proofs.language import And, Eq, Fact, Implies, Ne, Or, Proof, Term, lemma, recursive, where
from proofs.language.printing import maximum
from proofs.language.printing.names import Notation
from proofs.language.symbolic import SymbolicVector
from proofs.lemmas.setting import assume_an_expert, i, j, k, n, x
from proofs.lemmas.sums import a, term_at_most

best_of = recursive(
    "best",
    (k,),
    0,
    lambda best: where(a(k) > a(best(k)), k, best(k)),
    whole=True,
    shown=Notation("best({0})", "the first index at which so many terms of a are largest"),
)


def largest_of(entry: Callable[[Term], Any], count: Term = n) -> Term:
    """What a rule's `max` is on symbols."""
    return SymbolicVector(count, entry).largest()


@lemma("max.first_largest")
def first_largest(proof: Proof) -> Fact:
    """Going through the terms, and moving on only to a larger one, finds the first largest."""
    best = best_of(n)
    leads = Implies(j < n, And(a(j) <= a(best), Implies(j < best, a(j) < a(best))))
    return proof.induct(
        n,
        And(Or(Eq(best, 0), best < n), leads),
        "A new term takes the lead only if it beats all before it.",
        best_of,
    )


@lemma("max.unrivalled")
def unrivalled(proof: Proof) -> Fact:
    """The sum that spells a maximum picks out the first largest term."""
    proof.assume(n >= 1)
    proof.example(n=1)
    best = best_of(n)

    def rivals(index: Term) -> Term:
        return Term(maximum.rivals(n.node, lambda at: a(Term(at)).node, index.node))

    unbeaten = Implies(Eq(i, best), Eq(rivals(i), 0))
    none = proof.add_up(j, unbeaten, "No term beats the first largest.", first_largest)
    beaten = Implies(And(i < n, Ne(i, best)), rivals(i) >= 1)
    counted = term_at_most.at(a=lambda at: Term(terms.summand(rivals(i).node, at.node)), i=best)
    some = proof.have(beaten, "It beats every other.", counted, first_largest.at(j=i))
    so_far = Term(build(Total, k.node, largest_of(a).node.args[1]))
    only = proof.induct(
        k,
        Implies(k <= n, Eq(so_far, where(best < k, a(best), 0))),
        "So every other term of the sum is 0.",
        none.at(i=k),
        some.at(i=k),
    )
    return proof.have(Eq(largest_of(a), a(best)), "It is among the n.", only.at(k=n), first_largest)


@lemma("max.above")
def above(proof: Proof) -> Fact:
    """No term exceeds the maximum."""
    assume_an_expert(proof)
    return proof.have(
        a(i) <= largest_of(a), "It is the largest term.", unrivalled, first_largest.at(j=i)
    )


@lemma("max.below")
def below(proof: Proof) -> Fact:
    """What exceeds every term exceeds the maximum."""
    proof.assume(n >= 1)
    proof.assume(Implies(j < n, a(j) < x), for_all=j)
    proof.example(a=0, x=1, n=2)
    return proof.have(largest_of(a) < x, "It is one of the terms.", unrivalled, first_largest)
