"""Why randomize.

However small the rate, the majority bounds keep a factor 2 on the expert's mistakes. That is no
weakness of their proofs: an adversary who can foresee each prediction can make it wrong. The way
out is to draw an expert at random.
"""

from proofs.language import And, Eq, Fact, Ne, Or, Proof, lemma, where
from proofs.language.definitions import define, recursive
from proofs.language.syntax import Notation, Sum, sequence
from proofs.lemmas import setting, voting
from proofs.lemmas.setting import HALF, T, advice, beta, errs, is_label, j, k, n, outcome, t
from proofs.lemmas.voting import M, mistaken, tie, weight

HEADLINE = ("wm.alternating",)
# This predictor expects yesterday's outcome again.
SAMPLES = [{"n": 2, "advice": [(0, 1), (1, 0)], "outcome": [0], "predictor": [0, 1]}]

even = recursive(
    "even",
    (t,),
    0,
    lambda even: where(Eq(even(t), 0), 1, 0),
    whole=True,
    shown=Notation("even^{0:day}", "1 on the days 2, 4, 6, … and 0 on the others"),
)


@lemma("wm.alternating.parity")
def parity(proof: Proof) -> Fact:
    """A day is even or it is not."""
    return proof.induct(t, is_label(even(t)), "The mark flips between 0 and 1.", even)


def assume_alternating(proof: Proof) -> None:
    voting.assume_votes(proof)
    proof.assume(Eq(n, 2), beta > 0, beta < 1)
    proof.assume(
        Eq(where(Ne(advice(0, t), outcome(t)), 1, 0), even(t)),
        Ne(advice(1, t), advice(0, t)),
        Ne(tie(t), outcome(t)),
        for_all=(t,),
    )
    proof.example(
        n=2,
        beta=HALF,
        advice=lambda expert, day: where(Eq(expert, 0), even(day), 1 - even(day)),
        by=[parity],
    )


@lemma("wm.alternating.day")
def alternating_day(proof: Proof) -> Fact:
    """On each day of the example the wrong expert weighs as much as the other, or more."""
    assume_alternating(proof)
    proof.assume(weight(0, t) > 0, Eq(weight(1, t), where(Eq(even(t), 0), 1, beta) * weight(0, t)))
    proof.example(t=0, lazy=Eq(0, 1))
    sides = proof.have(
        And(
            Eq(voting.weight_up, Sum(weight(j, t) * advice(j, t), j, 2)),
            Eq(voting.weight_down, Sum(weight(j, t) * (1 - advice(j, t)), j, 2)),
        ),
        "There are two experts.",
    )
    erred = proof.have(
        mistaken,
        "On odd days it is a tie, which goes wrong. On even days the heavier expert is wrong.",
        sides,
        voting.vote,
    )
    return proof.have(
        And(
            mistaken,
            weight(0, t + 1) > 0,
            Eq(weight(1, t + 1), where(Eq(even(t + 1), 0), 1, beta) * weight(0, t + 1)),
        ),
        "The wrong expert takes the factor β, which breaks the tie or restores it.",
        erred,
        voting.update.at(j=0),
        voting.update.at(j=1),
        errs,
        even,
    )


@lemma("wm.alternating", notes="Maheshwari, “An Example”")
def alternating(proof: Proof) -> Fact:
    """Two experts are right on alternate days, and every tie goes against the algorithm.

    Then it errs on every day, and the better expert on at most half of them.
    """
    assume_alternating(proof)
    first_errors = setting.over_days(errs(0, t))
    halves = proof.induct(
        T,
        And(is_label(even(T)), Eq(2 * first_errors + even(T), T)),
        "Expert 0 errs on every second day.",
        even,
        errs,
    )
    with proof.aside():
        level = And(Eq(weight(0, 0), 1), Eq(weight(1, 0), 1), Eq(even(0), 0))
        first = proof.have(level, "They start level.", weight, even)
    always = proof.induct(
        T,
        And(
            Eq(M, T),
            weight(0, T) > 0,
            Eq(weight(1, T), where(Eq(even(T), 0), 1, beta) * weight(0, T)),
        ),
        "Each day brings a mistake, and hands the same position to the next.",
        first,
        voting.count.at(t=0),
        voting.count.at(t=T),
        alternating_day.at(t=T),
    )
    return proof.have(And(first_errors <= T / 2, Eq(M, T)), "Put the two together.", halves, always)


# A deterministic predictor is a function of what it has seen. The advice never changes here, so
# that is the outcomes so far: the binary digits of a number, after a leading 1.
predictor = sequence("predictor", shown=Notation("f({0})", "any prediction, from a history"))
contrary = define(
    "contrary",
    (k,),
    where(Eq(predictor(k), 0), 1, 0),
    shown=Notation("o({0})", "the outcome that the adversary picks after a history"),
)
history = recursive(
    "history",
    (t,),
    1,
    lambda history: 2 * history(t) + contrary(history(t)),
    whole=True,
    shown=Notation("h^{0:day}", "the outcomes before that day, as binary digits after a 1"),
)


@lemma("deterministic.lower_bound", notes="Maheshwari, “An Example”")
def lower_bound(proof: Proof) -> Fact:
    """One expert always says up, the other down, and each outcome contradicts the prediction.

    Any deterministic predictor then errs on every day, and the better expert on at most half.
    """
    came_true = contrary(history(t))
    own, up, down = (
        setting.over_days(where(Ne(said, came_true), 1, 0))
        for said in (predictor(history(t)), 1, 0)
    )
    split = proof.induct(
        T, Eq(up + down, T), "Each day exactly one of the two experts is wrong.", contrary
    )
    always = proof.induct(T, Eq(own, T), "The outcome is never the prediction.", contrary)
    return proof.have(
        And(Eq(own, T), Or(2 * up <= T, 2 * down <= T)),
        "The smaller of two counts is at most half of their sum.",
        always,
        split,
    )
