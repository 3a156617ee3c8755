"""On advice: randomized weighted majority.

It is multiplicative weights, where wrong advice costs 1.
"""

from proofs.language import And, Eq, Fact, Proof, Sum, Term, lemma
from proofs.lemmas import linear, mwu
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, assume_labels, bound, errs, eta, i, j, n, over_experts, t
from reference.algorithms.randomized import RandomizedRule

_coded = played("rwm")
run = _coded.with_costs(errs)
FACTS = run.facts

A_DAY = And(
    Eq(run.weights(j, t + 1), run.weights(j, t) * (1 - eta * errs(j, t))),
    Eq(run.score(t + 1), run.score(t) + run.expected(t)),
)


@lemma("rwm.day")
def day(proof: Proof) -> Fact:
    """A wrong expert loses the share η of its weight, and the day adds the chance of a mistake."""
    assume_labels(proof)
    weight, paid = run.weights, run.score
    same = proof.add_up(
        j,
        Eq(over_experts(weight(j, t) * _coded.cost(j, t)), run.weighted_cost),
        "For labels 0 and 1, the code's a(1 − 2o) + o is the error e.",
        errs,
    )
    return proof.have(A_DAY, "Read it off the code.", same, weight, paid, run.expected, errs)


@lemma("rwm.potential")
def one_day(proof: Proof) -> Fact:
    """The potential falls by the share η times the chance of a mistake."""
    assume_labels(proof)
    proof.assume(eta < 1, n >= 1)
    proof.example(eta=HALF, n=2)
    mwu.positive(proof, run, errs)
    return proof.have(
        Eq(run.potential(t + 1), run.potential(t) * (1 - eta * run.expected(t))),
        "The errors are the costs.",
        day,
        linear.fall.at(**linear.of(run)),
        run.weights,
        run.expected,
        errs,
    )


@lemma("rwm.mistakes", notes="Maheshwari, “Randomization”")
def mistakes(proof: Proof) -> Fact:
    """Following a drawn expert's advice errs, in expectation, little more than any expert."""
    assume_labels(proof)
    goal = bound(proof, "rwm.mistakes", FACTS)
    proof.example(eta=HALF)
    mwu.positive(proof, run, errs)
    with proof.aside():
        coded = proof.have(A_DAY, "An error is the code's cost.", day)
    least, why = -eta * (1 + eta) * errs(i, t), ", and an error of 0 or 1 is its own square"

    def loss(days: Term) -> Term:
        return eta * (1 + eta) * Sum(errs(i, t), t, days)

    return mwu.tell(proof, run, goal, one_day, loss, least, why, coded, errs)


@lemma("rwm.unrounded")
def unrounded(proof: Proof) -> Fact:
    """The same for randomized weighted majority."""
    assume_labels(proof)
    return mwu.tell_unrounded(proof, run, day, run.expected, errs)


_TOTALS = drawn(run, mwu.positive, errs, day, run.expected)
ACCOUNTS = {
    RandomizedRule: lambda _: [Account(FACTS, _TOTALS, assume_labels, (unrounded,), (one_day,))]
}
