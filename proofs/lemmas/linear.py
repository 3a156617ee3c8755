"""The factor 1 − η·cost, on any sequences."""

from typing import Any

from proofs.language import And, Eq, Fact, Proof, Sum, Term, lemma, ln, sequence
from proofs.language.syntax import Notation
from proofs.lemmas import logarithm, potential, setting, sums
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.playing import Played
from proofs.lemmas.potential import weight
from proofs.lemmas.setting import HALF, T, assume_an_expert, cost, eta, i, j, n, t, total, weighted

paid = sequence("paid", shown=Notation("C_{0}", "the expected cost in the first t days"))

mean = setting.mean(weight)
head_start = ln(total(weight, 0)) - ln(weight(i, 0))


def of(run: Played) -> dict[str, Any]:
    """What a run puts for the sequences here. Cite its definitions too."""
    return {"weight": run.weights, "cost": run.cost, "paid": run.score}


def factor(expert: Term, days: Term) -> Term:
    return 1 - eta * cost(expert, days)


def expert_cost(days: Term, power: int = 1) -> Term:
    return Sum(cost(i, t) ** power if power > 1 else cost(i, t), t, days)


def _assume_play(proof: Proof) -> None:
    proof.assume(Eq(weight(j, t + 1), weight(j, t) * factor(j, t)), for_all=(j, t))
    proof.assume(Eq(paid(t + 1), paid(t) + mean), for_all=t)
    proof.example(weight=1, cost=0, paid=0, eta=HALF, n=1)


def _positive(proof: Proof) -> None:
    with proof.aside():
        proof.have(factor(j, t) > 0, "No day takes the whole of a weight.")
        proof.have(weight(j, t) > 0, "So it stays positive.", potential.positive.at(factor=factor))
    proof.defined(*(potential.part.at(i=0, t=days) for days in (0, t, t + 1)))


def _assume_small_steps(proof: Proof) -> None:
    setting.assume_costs(proof, -1, 1)
    proof.assume(Eq(paid(0), 0), eta > 0, eta <= HALF)
    assume_an_expert(proof)
    _assume_play(proof)
    _positive(proof)


@lemma("linear.day")
def day(proof: Proof) -> Fact:
    """The factors take from the potential the share η of the mean cost."""
    proof.assume(weight(j, t) > 0, factor(j, t) > 0, for_all=j)
    proof.assume(n >= 1)
    proof.example(weight=1, cost=0, n=2, eta=HALF)
    before, kept = total(weight, t), weighted(weight, factor)
    with proof.aside():
        alive = proof.have(
            And(before > 0, kept > 0),
            "Both are sums of positive terms.",
            sums.positive.at(a=lambda j: weight(j, t)),
            sums.positive.at(a=lambda j: weight(j, t) * factor(j, t)),
        )
    proof.defined(alive)
    summed = proof.add_up(j, Eq(kept, before - eta * weighted(weight)), "Multiply out.")
    share = Eq(kept, before * (1 - eta * mean))
    factored = proof.have(share, "Take the potential out as a factor.", summed, alive)
    return proof.have(
        And(kept > 0, share, ln(kept) <= ln(before) - eta * mean),
        "ln(1 − x) ≤ −x.",
        factored,
        alive,
        logarithm.shrink_upper.at(x=eta * mean, y=before, z=kept),
    )


@lemma("linear.fall")
def fall(proof: Proof) -> Fact:
    """Each day the logarithm of the potential falls by at least η times what is paid."""
    proof.assume(weight(j, 0) > 0, factor(j, t) > 0, for_all=(j, t))
    proof.assume(n >= 1)
    _assume_play(proof)
    _positive(proof)
    before, after = total(weight, t), total(weight, t + 1)
    same = Eq(after, weighted(weight, factor))
    return proof.have(
        And(
            Eq(after, before * (1 - eta * mean)),
            ln(after) <= ln(before) - (eta * paid(t + 1) - eta * paid(t)),
        ),
        "The day is paid for at the mean cost.",
        proof.add_up(j, same, "Add up the experts' updates."),
        day,
    )


@lemma("linear.regret")
def regret(proof: Proof) -> Fact:
    """The algorithm pays for the expert's cost, its squares, and the expert's small start."""
    proof.assume(weight(j, 0) > 0, for_all=j)
    _assume_small_steps(proof)

    def loss(days: Term) -> Term:
        return eta * expert_cost(days) + CURVATURE * eta**2 * expert_cost(days, 2)

    lost = eta * cost(i, t)
    estimate = proof.have(
        ln(factor(i, t)) >= -lost - CURVATURE * lost**2,
        "η·cost lies in [−½, ½], where this estimate holds.",
        logarithm.one_minus_sharp.at(x=lost),
    )
    return proof.have(
        eta * paid(T) <= loss(T) + head_start,
        "That is what the expert's weight loses in a day. Apply the potential method.",
        estimate,
        fall,
        potential.method.at(factor=factor, fall=lambda days: eta * paid(days), loss=loss),
    )


@lemma("linear.sharp")
def sharp(proof: Proof) -> Fact:
    """From an even start, with 9/10 in front of the squares."""
    proof.assume(Eq(weight(j, 0), 1), for_all=j)
    _assume_small_steps(proof)
    c, squares = expert_cost(T), expert_cost(T, 2)
    scaled = proof.have(
        eta * paid(T) <= eta * c + CURVATURE * eta**2 * squares + ln(n),
        "The potential starts at n, and the expert's weight at 1.",
        regret,
        potential.even,
        logarithm.one,
    )
    return proof.have(
        paid(T) <= c + CURVATURE * eta * squares + ln(n) / eta, "Divide by η.", scaled
    )


@lemma("linear.unrounded")
def unrounded(proof: Proof) -> Fact:
    """For costs in [0, 1] and any rate below 1, before ln(1 − η) is estimated."""
    proof.assume(Eq(weight(j, 0), 1), cost(j, t) >= 0, cost(j, t) <= 1, for_all=(j, t))
    proof.assume(Eq(paid(0), 0), eta >= 0, eta < 1)
    assume_an_expert(proof)
    _assume_play(proof)
    _positive(proof)
    slope = ln(1 - eta)
    chord = proof.have(
        ln(factor(i, t)) >= cost(i, t) * slope,
        "Both ends of the chord lie below the tangent at the factor.",
        logarithm.one,
        logarithm.ratio_upper.at(x=factor(i, t), y=1),
        logarithm.ratio_upper.at(x=factor(i, t), y=1 - eta),
    )
    return proof.have(
        eta * paid(T) <= ln(n) - expert_cost(T) * slope,
        "Apply the potential method. The potential starts at n, and the expert's weight at 1.",
        chord,
        fall,
        potential.even,
        logarithm.one,
        potential.method.at(
            factor=factor,
            fall=lambda days: eta * paid(days),
            loss=lambda days: -expert_cost(days) * slope,
        ),
    )
