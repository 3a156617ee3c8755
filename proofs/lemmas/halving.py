"""Halving: the weighted vote with the factor 0, so that a wrong expert is dropped for good."""

from proofs.language import Eq, Fact, Implies, Proof, Term, lemma, ln, where
from proofs.lemmas import logarithm, voting
from proofs.lemmas.setting import T, beta, bound, is_label, j, n, over_experts, power, t
from proofs.lemmas.voting import M, mistaken, potential, weight
from reference import rules


def remaining(days: Term) -> Term:
    return over_experts(where(weight(j, days) > 0, 1, 0))


def assume_halving(proof: Proof) -> None:
    voting.assume_votes(proof)
    proof.assume(Eq(beta, rules.HALVING_BETA))
    proof.example(beta=0, T=1)


@lemma("halving.remaining")
def counts_remaining(proof: Proof) -> Fact:
    """The potential is the number of experts who remain."""
    assume_halving(proof)
    first = proof.have(Eq(weight(j, 0), 1), "The weight starts at 1.", weight)
    in_or_out = proof.induct(
        T, is_label(weight(j, T)), "A weight stays, or drops to 0.", first, voting.update.at(t=T)
    )
    return proof.add_up(
        j, Eq(remaining(T), potential(T)), "Each remaining expert weighs 1.", in_or_out
    )


@lemma("halving.drop", notes="Liu, section 1")
def drop(proof: Proof) -> Fact:
    """A mistake removes at least half of the remaining experts."""
    assume_halving(proof)
    return proof.have(
        Implies(mistaken, remaining(t + 1) <= remaining(t) / 2),
        "With β = 0 a mistake leaves at most half of the potential, which counts them.",
        voting.day,
        counts_remaining.at(T=t),
        counts_remaining.at(T=t + 1),
    )


@lemma("halving.mistakes", notes="Maheshwari, “≥ 1 Real Experts”; Liu, section 1")
def mistakes(proof: Proof) -> Fact:
    """If some expert is never wrong, halving errs at most log₂ n times."""
    assume_halving(proof)
    goal = bound(proof, "halving.mistakes", voting.FACTS)
    proof.defined(logarithm.positive.at(x=2))
    half = (1 + beta) / 2
    survivor = proof.have(
        power(half, M) * n >= 1,
        "The perfect expert keeps the potential at 1 or more, while each mistake halves it.",
        voting.potential_floor,
        voting.potential_ceiling,
        voting.empty_power.at(x=beta),
    )
    logarithms = proof.have(
        M * ln(half) + ln(n) >= 0,
        "Take logarithms.",
        survivor,
        logarithm.nonnegative.at(x=power(half, M) * n),
        logarithm.product.at(x=power(half, M), y=n),
        logarithm.of_power.at(x=half, k=M),
    )
    negated = proof.have(
        Eq(ln(half), -ln(2)), "ln ½ is −ln 2.", logarithm.quotient.at(x=1, y=2), logarithm.one
    )
    return proof.have(goal, "Divide by ln 2.", logarithms, negated, logarithm.positive.at(x=2))
