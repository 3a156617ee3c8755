"""Multiplying any weights by exp(−η·cost): what a day does to the potential, and what T days do.

The weights and costs here are arbitrary sequences. Hedge and its relatives put in their own.
"""

from typing import Any

from proofs.language import And, Eq, Fact, Proof, Term, exp, lemma, ln, sequence
from proofs.language.syntax import Notation
from proofs.lemmas import exponential, logarithm, sums
from proofs.lemmas.setting import (
    WEIGHT,
    T,
    assume_an_expert,
    cost,
    eta,
    i,
    j,
    n,
    over_days,
    over_experts,
    t,
    x,
    y,
)

weight = sequence("weight", 2, shown=WEIGHT)
paid = sequence("paid", shown=Notation("P_{0}", "what has been paid in the first t days"))
fallen = sequence("fallen", shown=Notation("F_{0}", "how far ln Φ has fallen in t days, at least"))


class Weighing:
    """Some weights, on the costs of the day after t days."""

    def __init__(self, weight: Any, cost: Any = cost, rate: Term = eta) -> None:
        self.weight, self.cost = weight, cost
        self.factor = exp(-rate * cost(j, t))
        self.weighted_cost = over_experts(weight(j, t) * cost(j, t))
        self.mean = self.weighted_cost / self.potential(t)
        self.kept = over_experts(weight(j, t) * self.factor)
        self.sequences = {"weight": weight, "cost": cost}

    def potential(self, days: Term | int) -> Term:
        return over_experts(self.weight(j, days))


_any = Weighing(weight)
potential, mean, kept = _any.potential, _any.mean, _any.kept


def _assume_weights(proof: Proof) -> None:
    proof.assume(weight(j, t) > 0, for_all=(j, t))
    proof.assume(n >= 1)
    proof.example(weight=1, cost=0, n=2)
    proof.defined(alive)


def _assume_unit_costs(proof: Proof) -> None:
    proof.assume(cost(j, t) >= 0, cost(j, t) <= 1, for_all=(j, t))


def _assume_updates(proof: Proof) -> None:
    proof.assume(weight(j, 0) > 0, for_all=j)
    proof.assume(Eq(weight(j, t + 1), weight(j, t) * _any.factor), for_all=(j, t))
    proof.example(weight=1, cost=0, paid=0, fallen=lambda t: -t, eta=1, by=[exponential.zero])


@lemma("weights.alive")
def alive(proof: Proof) -> Fact:
    """Positive weights have a positive potential, before and after they take their factors."""
    proof.assume(weight(j, t) > 0, for_all=(j, t))
    proof.assume(n >= 1)
    proof.example(weight=1, n=2)
    each = proof.have(
        weight(j, t) * _any.factor > 0,
        "An exponential is positive.",
        exponential.inverse.at(x=-eta * cost(j, t)),
    )
    return proof.have(
        And(potential(t) > 0, kept > 0),
        "Both are sums of positive terms.",
        each,
        sums.positive.at(a=lambda j: weight(j, t)),
        sums.positive.at(a=lambda j: weight(j, t) * exp(-eta * cost(j, t))),
    )


@lemma("weights.mean")
def between(proof: Proof) -> Fact:
    """A weighted mean lies within the range of its terms."""
    _assume_weights(proof)
    proof.assume(cost(j, t) >= x, cost(j, t) <= y, for_all=(j, t))
    proof.example(x=0, y=1)
    summed = proof.add_up(
        j,
        And(x * potential(t) <= _any.weighted_cost, _any.weighted_cost <= y * potential(t)),
        "Multiply each cost's range by its weight.",
    )
    return proof.have(And(x <= mean, mean <= y), "Divide by the potential.", summed, alive)


@lemma("weights.chord")
def chord(proof: Proof) -> Fact:
    """The weights keep no more than if each cost were 0 or 1, with the same mean."""
    _assume_weights(proof)
    _assume_unit_costs(proof)
    lost = 1 - exp(-eta)
    each = proof.have(
        weight(j, t) * _any.factor <= weight(j, t) - lost * (weight(j, t) * cost(j, t)),
        "Each factor lies below the exponential's chord.",
        exponential.chord.at(x=cost(j, t)),
    )
    summed = proof.add_up(
        j, kept <= potential(t) - lost * _any.weighted_cost, "Add up the experts.", each
    )
    return proof.have(
        kept <= potential(t) * (1 - lost * mean),
        "Take the potential out as a factor.",
        summed,
        alive,
    )


@lemma("weights.hoeffding_day")
def hoeffding_day(proof: Proof) -> Fact:
    """In a day, the logarithm of the potential falls by η times the mean cost, less η²/8."""
    _assume_weights(proof)
    _assume_unit_costs(proof)
    share = 1 - mean + mean * exp(-eta)
    coin = proof.have(
        And(share > 0, ln(share) <= -eta * mean + eta**2 / 8),
        "The share that is kept is at most that of a coin with the same mean.",
        between.at(x=0, y=1),
        exponential.hoeffding.at(mu=mean),
    )
    return proof.have(
        ln(kept) <= ln(potential(t)) - eta * mean + eta**2 / 8,
        "Take logarithms.",
        chord,
        alive,
        coin,
        logarithm.monotone.at(x=kept, y=potential(t) * share),
        logarithm.product.at(x=potential(t), y=share),
    )


@lemma("weights.logarithm")
def log_weight(proof: Proof) -> Fact:
    """A weight stays positive, and its logarithm falls by η times the expert's cost."""
    _assume_updates(proof)
    exponent, total = -eta * cost(j, T), over_days(cost(j, t))
    shown = proof.induct(
        T,
        And(weight(j, T) > 0, Eq(ln(weight(j, T)), ln(weight(j, 0)) - eta * total)),
        "Each day adds the exponent to its logarithm.",
        exponential.inverse.at(x=exponent),
        logarithm.product.at(x=weight(j, T), y=exp(exponent)),
    )
    proof.defined(shown)
    return shown


def _positive(proof: Proof) -> Fact:
    """From the updates, so that the lemmas about positive weights apply."""
    positive = proof.have(weight(j, t) > 0, "Every weight is positive.", log_weight.at(T=t))
    proof.defined(alive, alive.at(t=0))
    return positive


@lemma("weights.sandwich")
def sandwich(proof: Proof) -> Fact:
    """The logarithm of the potential cannot fall further than that of any one expert's weight."""
    _assume_updates(proof)
    proof.assume(ln(kept) <= ln(potential(t)) - (fallen(t + 1) - fallen(t)), for_all=t)
    assume_an_expert(proof)
    _positive(proof)
    summed = proof.add_up(j, Eq(potential(t + 1), kept), "Add up the experts' updates.")
    ceiling = proof.induct(
        T,
        ln(potential(T)) <= ln(potential(0)) - (fallen(T) - fallen(0)),
        "Add up the days.",
        summed.at(t=T),
    )
    below = proof.have(
        ln(weight(i, T)) <= ln(potential(T)),
        "The weight is part of the potential.",
        log_weight.at(j=i),
        sums.term_at_most.at(a=lambda j: weight(j, T)),
        logarithm.monotone.at(x=weight(i, T), y=potential(T)),
    )
    start = ln(potential(0)) - ln(weight(i, 0))
    return proof.have(
        fallen(T) - fallen(0) <= eta * over_days(cost(i, t)) + start,
        "So the floor under the weight lies below the ceiling over the potential.",
        log_weight.at(j=i),
        below,
        ceiling,
    )


@lemma("weights.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """Whoever pays at most the mean cost each day has little regret."""
    _assume_updates(proof)
    _assume_unit_costs(proof)
    proof.assume(paid(t + 1) - paid(t) <= mean, for_all=t)
    proof.assume(Eq(paid(0), 0), eta > 0)
    assume_an_expert(proof)
    _positive(proof)

    def fall(days: Term) -> Term:
        return eta * paid(days) - eta**2 * days / 8

    daily = proof.have(
        ln(kept) <= ln(potential(t)) - (fall(t + 1) - fall(t)),
        "The day's payment is at most the mean.",
        hoeffding_day,
    )
    start = ln(potential(0)) - ln(weight(i, 0))
    return proof.have(
        paid(T) <= over_days(cost(i, t)) + start / eta + eta * T / 8,
        "Put this into the sandwich, and divide by η.",
        daily,
        sandwich.at(fallen=fall),
    )


def even_start(proof: Proof, weights: Any) -> Fact:
    """Of weights whose definition starts them at 1."""
    whole = over_experts(weights(j, 0))
    count = proof.add_up(j, Eq(whole, n), "n weights of 1 make n.", weights)
    return proof.have(
        And(Eq(whole, n), Eq(weights(i, 0), 1), Eq(ln(weights(i, 0)), 0)),
        "The logarithm of 1 is 0.",
        count,
        weights,
        logarithm.one,
    )
