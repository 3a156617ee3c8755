"""Gains in place of costs.

A gain is a negative cost, so the factor is 1 + η·gain.
"""

from proofs.language import And, Eq, Fact, Proof, lemma, ln, sequence
from proofs.language.syntax import Notation
from proofs.lemmas import linear
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, T, bound, eta, i, n, over_days, t

gain = sequence(
    "gain",
    2,
    shown=Notation(
        "g_{0}^{1:day}",
        "an expert's gain on a day",
        over_days=Notation("g", "the expert's total gain"),
    ),
)

run = played("mwu", name="gains", values=gain, gains=True)

FACTS = run.facts.but(
    gain=-run.facts.score, expert_gain=over_days(gain(i, t)), magnitudes=over_days(abs(gain(i, t)))
)


@lemma("mwu.gains")
def gains(proof: Proof) -> Fact:
    """The expected gain, which is minus the expected cost, is nearly any expert's gain."""
    goal = bound(proof, "mwu.gains", FACTS)
    proof.example(eta=HALF, gain=0)
    C, c, squares = FACTS.score, FACTS.expert_score, FACTS.squares
    on_costs = proof.have(
        C <= c + CURVATURE * eta * squares + ln(n) / eta,
        "The negatives of the gains are costs.",
        linear.sharp.at(**linear.of(run)),
        run.weights,
        run.score,
    )
    sums = proof.induct(
        T,
        And(Eq(c, -FACTS.expert_gain), squares >= 0, squares <= FACTS.magnitudes),
        "The expert's cost is minus its gain, and within [−1, 1] squaring shrinks a size.",
    )
    return proof.have(goal, "Turn the bound on costs round.", on_costs, sums)
