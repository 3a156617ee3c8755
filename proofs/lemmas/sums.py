"""An argument about sums that every algorithm needs."""

from collections.abc import Callable

from proofs.language import And, Fact, Implies, Proof, Sum, Term
from proofs.lemmas.setting import i, j, k, n


def one_below_total(proof: Proof, entry: Callable[[Term], Term], nonnegative: Fact) -> Fact:
    """Entry i is at most the sum of n entries, given that no entry j is negative."""
    partial = Sum(entry(j), j, k)
    return proof.induct(
        k,
        And(partial >= 0, Implies(i < k, entry(i) <= partial)),
        "Taking in one more weight never lowers the sum.",
        nonnegative.at(j=k),
    ).at(k=n)
