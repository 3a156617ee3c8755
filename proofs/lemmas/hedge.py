"""Hedge: the same potential argument with the factor exp(−η·cost)."""

from proofs.language import And, Eq, Fact, Proof, Term, exp, lemma, ln, natural
from proofs.language.symbolic import SymbolicVector
from proofs.lemmas import exponential, logarithm
from proofs.lemmas.randomized import RandomizedRun
from proofs.lemmas.setting import (
    HALF,
    T,
    assume_an_expert,
    bound,
    cost,
    eta,
    i,
    j,
    n,
    ones,
    over_days,
    over_experts,
    t,
    todays_costs,
)
from reference import rules

run = RandomizedRun(
    "hedge",
    rules.start(ones),
    lambda state: rules.hedge_day(state, todays_costs, eta, SymbolicVector.exp),
    cost,
)
initial = run.uniform_start()
weight, potential, expected = run.weight, run.potential, run.expected

weighted_square = over_experts(weight(j, t) * cost(j, t) ** 2)
expected_square = weighted_square / potential(t)
FACTS = run.facts._replace(expected_squares=over_days(expected_square))
C, c = FACTS.score, FACTS.expert_score


@lemma("hedge.update")
def update(proof: Proof) -> Fact:
    """Each weight is multiplied by exp(−η·cost)."""
    return proof.have(
        Eq(weight(j, t + 1), weight(j, t) * exp(-eta * cost(j, t))),
        "Read it off the code of a day.",
        weight,
    )


@lemma("hedge.payment")
def payment(proof: Proof) -> Fact:
    """Each day adds the average of its costs, under the weights that it began with."""
    return run.pays(proof)


@lemma("hedge.weight")
def log_weight(proof: Proof) -> Fact:
    """A weight is positive, and its logarithm is −η times the expert's cost."""
    factor = -eta * cost(j, T)
    shown = proof.induct(
        T,
        And(weight(j, T) > 0, Eq(ln(weight(j, T)), -eta * over_days(cost(j, t)))),
        "It starts at 1, and each day adds the exponent to its logarithm.",
        initial.at(i=j),
        logarithm.one,
        update.at(t=T),
        exponential.inverse.at(x=factor),
        logarithm.product.at(x=weight(j, T), y=exp(factor)),
    )
    proof.defined(shown)
    return shown


@lemma("hedge.potential_floor")
def floor(proof: Proof) -> Fact:
    """The potential is positive, and its logarithm is at least −η times any expert's cost."""
    assume_an_expert(proof)
    positive = proof.have(weight(j, T) > 0, "Every weight is positive.", log_weight)
    within = run.within_potential(proof, positive)
    proof.defined(within)
    return proof.have(
        And(potential(T) > 0, ln(potential(T)) >= -eta * c),
        "The weight is part of the potential.",
        within,
        log_weight.at(j=i),
        logarithm.monotone.at(x=weight(i, T), y=potential(T)),
    )


def conclude(proof: Proof, goal: Term, one_day: Fact, remainder: Term) -> Fact:
    """From a day's fall of ln Φ, by η·E less a remainder, to the bound."""
    ceiling = proof.induct(
        T,
        ln(potential(T)) <= ln(n) - eta * C + remainder,
        "The potential starts at n. Add up the days.",
        initial,
        one_day.at(t=T),
        payment.at(t=0),
        payment.at(t=T),
    )
    scaled = proof.have(
        eta * C <= eta * c + remainder + ln(n), "The floor lies below the ceiling.", ceiling, floor
    )
    return proof.have(goal, "Divide by η.", scaled)


@lemma("hedge.regret")
def regret(proof: Proof) -> Fact:
    """Hedge's regret is at most η times its own expected squared costs, plus ln n / η."""
    goal = bound(proof, "hedge.regret", FACTS)
    proof.example(eta=HALF, cost=0)
    proof.defined(floor.at(T=natural("index")))
    today = cost(j, t)
    parabola = proof.have(
        exp(-eta * today) <= 1 - eta * today + eta**2 * today**2,
        "The exponent lies in [−1, 1], where the exponential is below a parabola.",
        exponential.quadratic.at(x=eta * today),
    )
    positive = proof.have(weight(j, t) > 0, "Every weight is positive.", log_weight.at(T=t))
    each = proof.have(
        weight(j, t + 1) <= weight(j, t) * (1 - eta * today + eta**2 * today**2),
        "Multiply by the weight.",
        parabola,
        positive,
        update,
    )
    before, after = potential(t), potential(t + 1)
    summed = proof.add_up(
        j,
        after <= before - eta * run.weighted_cost + eta**2 * weighted_square,
        "Add up the experts.",
        each,
    )
    lost = eta * expected(t) - eta**2 * expected_square
    alive = proof.have(
        And(before > 0, after > 0), "The potential is positive.", floor.at(T=t), floor.at(T=t + 1)
    )
    factored = proof.have(
        after <= before * (1 - lost), "Take it out as a factor.", summed, alive, expected
    )
    one_day = proof.have(
        ln(after) <= ln(before) - lost,
        "ln(1 − x) ≤ −x.",
        factored,
        alive,
        logarithm.shrink_upper.at(x=lost, y=before, z=after),
    )
    return conclude(proof, goal, one_day, eta**2 * FACTS.expected_squares)


@lemma("hedge.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """With costs in [0, 1], at any rate, Hedge's regret is at most ln n / η + ηT/8."""
    goal = bound(proof, "hedge.hoeffding", FACTS)
    proof.example(eta=HALF, cost=0)
    today, end, paid = cost(j, t), exp(-eta), run.weighted_cost
    before, after = potential(t), potential(t + 1)
    positive = proof.have(weight(j, t) > 0, "Every weight is positive.", log_weight.at(T=t))
    each = proof.have(
        weight(j, t + 1) <= weight(j, t) * (1 - today + today * end),
        "Each factor lies below the exponential's chord.",
        exponential.chord.at(x=today),
        positive,
        update,
    )
    summed = proof.add_up(j, after <= before - paid + paid * end, "Add up the experts.", each)
    between = proof.add_up(j, And(paid >= 0, paid <= before), "Each cost lies in [0, 1].", positive)
    alive = proof.have(
        And(before > 0, after > 0), "The potential is positive.", floor.at(T=t), floor.at(T=t + 1)
    )
    mean = 1 - expected(t) + expected(t) * end
    factored = proof.have(
        And(expected(t) >= 0, expected(t) <= 1, after <= before * mean),
        "Take it out as a factor.",
        summed,
        between,
        alive,
        expected,
    )
    coin = proof.have(
        And(mean > 0, ln(mean) <= -eta * expected(t) + eta**2 / 8),
        "The other factor is that of a coin with the same expected cost.",
        factored,
        exponential.hoeffding.at(mu=expected(t)),
    )
    one_day = proof.have(
        ln(after) <= ln(before) - eta * expected(t) + eta**2 / 8,
        "Take logarithms.",
        factored,
        alive,
        coin,
        logarithm.monotone.at(x=after, y=before * mean),
        logarithm.product.at(x=before, y=mean),
    )
    return conclude(proof, goal, one_day, eta**2 * T / 8)
