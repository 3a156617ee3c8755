"""Finite sums.

They are of arbitrary sequences. Cite one as `term_at_most.at(a=lambda j: …, i=…, n=…)`.
"""

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, Term, lemma, sequence
from proofs.language.syntax import Notation
from proofs.lemmas.setting import T, i, j, k, n, t

a = sequence("a", shown=Notation("a({0})", "any sequence"))
b = sequence("b", 2, shown=Notation("b({0}, {1})", "any table"))


def _assume_nonnegative(proof: Proof) -> None:
    proof.assume(Implies(j < n, a(j) >= 0), for_all=j)
    proof.example(a=1, n=2)


@lemma("sum.term_at_most")
def term_at_most(proof: Proof) -> Fact:
    """A term is at most its sum, if no term is negative."""
    _assume_nonnegative(proof)
    so_far = Sum(a(j), j, k)
    claim = And(Sum(a(j), j, n) >= 0, Implies(i < n, a(i) <= Sum(a(j), j, n)))
    partly = Implies(k <= n, And(so_far >= 0, Implies(i < k, a(i) <= so_far)))
    grown = proof.induct(k, partly, "One more term never lowers the sum.")
    return proof.have(claim, "Take all n terms.", grown.at(k=n))


@lemma("sum.nonnegative")
def nonnegative(proof: Proof) -> Fact:
    """A sum with no negative term is not negative."""
    _assume_nonnegative(proof)
    return proof.have(Sum(a(j), j, n) >= 0, "That is shown along the way.", term_at_most)


@lemma("sum.positive")
def positive(proof: Proof) -> Fact:
    """A sum of positive terms is positive, unless it is empty."""
    proof.assume(Implies(j < n, a(j) > 0), for_all=j)
    proof.assume(n >= 1)
    proof.example(a=1, n=2)
    return proof.have(Sum(a(j), j, n) > 0, "It is at least its first term.", term_at_most.at(i=0))


@lemma("sum.swap")
def swap(proof: Proof) -> Fact:
    """A double sum may be taken in either order."""

    def by_rows(days: Term | int) -> Term:
        return Sum(Sum(b(j, t), t, days), j, n)

    empty = proof.add_up(j, Eq(by_rows(0), 0), "Each row is empty.")
    longer = proof.add_up(
        j, Eq(by_rows(T + 1), by_rows(T) + Sum(b(j, T), j, n)), "Each row gains one term."
    )
    by_columns = Sum(Sum(b(j, t), j, n), t, T)
    return proof.induct(T, Eq(by_rows(T), by_columns), "Add a column at a time.", empty, longer)
