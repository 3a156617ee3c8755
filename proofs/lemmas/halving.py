"""Halving.

Follow the majority of the experts who have never been wrong. Each mistake then removes half of
them or more, so if one expert is perfect, the mistakes soon stop. Halving is a weighted vote in
which a wrong expert's weight is multiplied by 0, so its lemmas are about the vote, for every
factor at once.
"""

from proofs.language import And, Eq, Fact, Implies, Proof, Term, lemma, ln, term, where
from proofs.lemmas import logarithm, potential, voting
from proofs.lemmas.setting import HALF, T, beta, bound, i, is_label, j, n, over_experts, power, t
from proofs.lemmas.voting import M, mistaken, weight
from reference.algorithms.halving import HALVING_BETA

HEADLINE = ("halving.mistakes",)
SAMPLES = [{"n": 4, "advice": [(0, 1, 0, 1), (0, 0, 1, 1), (0, 1, 1, 1)], "outcome": [0]}]


def remaining(days: Term) -> Term:
    return over_experts(where(weight(j, days) > 0, 1, 0))


def assume_halving(proof: Proof) -> None:
    voting.assume_votes(proof)
    proof.assume(Eq(beta, HALVING_BETA))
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
        j, Eq(remaining(T), voting.potential(T)), "Each remaining expert weighs 1.", in_or_out
    )


@lemma("halving.drop", notes="Liu, section 1")
def drop(proof: Proof) -> Fact:
    """A mistake removes at least half of the remaining experts."""
    assume_halving(proof)
    counted = proof.have(
        Eq(remaining(t), voting.potential(t)),
        "Each remaining expert weighs 1 and the others 0, so the potential counts them.",
        counts_remaining.at(T=t),
    )
    return proof.have(
        Implies(mistaken, remaining(t + 1) <= remaining(t) / 2),
        "Read the potential as that count.",
        voting.tell_drop(proof, term(1), term(HALF)),
        counted,
        counted.at(t=t + 1),
    )


@lemma("halving.mistakes", notes="Maheshwari, “≥ 1 Real Experts”; Liu, section 1")
def mistakes(proof: Proof) -> Fact:
    """If some expert is never wrong, halving errs at most log₂ n times."""
    assume_halving(proof)
    goal = bound(proof, "halving.mistakes", voting.FACTS)
    proof.defined(logarithm.positive.at(x=2))
    remain, ceiling = voting.potential, power(HALF, M) * n
    first = proof.have(
        Eq(remain(0), n), "Φ counts the experts who remain: at first, all.", voting.initial
    )
    dropped = proof.have(
        Implies(mistaken, remain(t + 1) <= remain(t) / 2),
        "A mistake means that half of them or more were wrong, and those go.",
        drop,
        counts_remaining.at(T=t),
        counts_remaining.at(T=t + 1),
    )
    shrunk = voting.tell_ceiling(proof, term(HALF), dropped, voting.loss.at())
    squeezed = proof.have(
        And(1 <= remain(T), remain(T) <= ceiling),
        "The expert who is never wrong remains.",
        first,
        shrunk,
        voting.weight_floor.at(j=i),
        voting.potential_floor,
        potential.empty_power.at(x=beta),
    )
    logarithms = proof.have(
        M * ln(2) <= ln(n),
        "Take logarithms: ln ½ is −ln 2.",
        squeezed,
        potential.logarithms.at(x=1, k=0, y=HALF, L=M),
        potential.empty_power.at(x=1),
        logarithm.quotient.at(x=1, y=2),
        logarithm.one,
    )
    return proof.have(goal, "Divide by ln 2.", logarithms, logarithm.positive.at(x=2))
