"""The factor exp(−η·cost), on any sequences."""

from collections.abc import Callable
from typing import Any, TypeAlias

from proofs.language import And, Eq, Fact, Proof, Sum, Term, exp, lemma, ln, term
from proofs.language.facts import Citation
from proofs.lemmas import exponential, logarithm, potential, sums, totals
from proofs.lemmas.playing import Played
from proofs.lemmas.potential import weight
from proofs.lemmas.setting import T, cost, eta, i, j, n, over_experts, t

Fall: TypeAlias = Callable[[Term], Term]  # what ln Φ loses in so many days, at least


class WeightedDay:
    """Some weights, on some costs of the day after t days, at some rate."""

    def __init__(self, weight: Any, cost: Any = cost, rate: Term = eta) -> None:
        self.weight, self.cost, self._rate = weight, cost, rate
        self.whole = potential.total(weight, t)
        self.weighted_cost = over_experts(weight(j, t) * cost(j, t))
        self.mean = self.weighted_cost / self.whole
        self.kept = over_experts(self.left(j, t))
        self.sequences = {"weight": weight, "cost": cost}

    def factor(self, expert: Term, days: Term) -> Term:
        return exp(-self._rate * self.cost(expert, days))

    def left(self, expert: Term, days: Term = t) -> Term:
        return term(self.weight(expert, days) * self.factor(expert, days))


_any = WeightedDay(weight)
whole, mean, kept = _any.whole, _any.mean, _any.kept


def _assume_a_day(proof: Proof) -> Fact:
    potential.assume_positive_weights(proof)
    proof.assume(cost(j, t) >= 0, cost(j, t) <= 1, for_all=(j, t))
    proof.assume(n >= 1)
    proof.example(cost=0, n=2)
    with proof.aside():
        alive = proof.have(
            And(whole > 0, kept > 0),
            "Both are sums of positive terms.",
            exponential.inverse.at(x=-eta * cost(j, t)),
            potential.part.at(i=0),
            sums.positive.at(a=_any.left),
        )
    proof.defined(alive)
    return alive


@lemma("weights.chord")
def chord(proof: Proof) -> Fact:
    """The weights keep no more than if each cost were 0 or 1, with the same mean."""
    alive, lost = _assume_a_day(proof), 1 - exp(-eta)
    each = proof.have(
        _any.left(j) <= weight(j, t) - lost * (weight(j, t) * cost(j, t)),
        "Each factor lies below the exponential's chord.",
        exponential.chord.at(x=cost(j, t)),
    )
    summed = proof.add_up(j, kept <= whole - lost * _any.weighted_cost, "Add up the experts.", each)
    return proof.have(
        kept <= whole * (1 - lost * mean), "Take the potential out as a factor.", summed, alive
    )


@lemma("weights.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """In a day, the logarithm of the potential falls by η times the mean cost, less η²/8."""
    alive, share = _assume_a_day(proof), 1 - mean + mean * exp(-eta)
    coin = proof.have(
        And(share > 0, ln(share) <= -eta * mean + eta**2 / 8),
        "The share that is kept is at most that of a coin with the same mean.",
        totals.between.at(x=0, y=1),
        exponential.hoeffding.at(mu=mean),
    )
    return proof.have(
        ln(kept) <= ln(whole) - eta * mean + eta**2 / 8,
        "Take logarithms.",
        chord,
        alive,
        coin,
        logarithm.monotone.at(x=kept, y=whole * share),
        logarithm.product.at(x=whole, y=share),
    )


def positive(proof: Proof, run: Played, *by: Citation) -> Fact:
    """The side conditions of a run whose weights only take the factors exp(−η·cost)."""
    today = WeightedDay(run.weights, run.cost)
    with proof.aside():
        proof.have(
            today.factor(j, t) > 0,
            "An exponential is positive.",
            exponential.inverse.at(x=-eta * run.cost(j, t)),
        )
        proof.have(
            run.weights(j, t) > 0,
            "So every weight stays positive.",
            potential.positive.at(weight=run.weights, factor=today.factor),
            run.weights,
            *by,
        )
        summed = proof.add_up(j, Eq(run.potential(t + 1), today.kept), "Add them up.", run.weights)
        alive = proof.have(
            And(run.potential(t) > 0, today.kept > 0, Eq(run.potential(t + 1), today.kept)),
            "The potential is positive too.",
            summed,
            *(potential.part.at(weight=run.weights, i=0, t=days) for days in (t, t + 1)),
        )
    proof.defined(alive)
    return alive


def even_start(proof: Proof, run: Played) -> Fact:
    return proof.have(
        Eq(run.potential(0), n),
        "Every weight starts at 1.",
        potential.even.at(weight=run.weights),
        run.weights,
    )


def hoeffding_day(proof: Proof, run: Played, *by: Citation) -> Fact:
    return proof.have(
        ln(run.potential(t + 1)) <= ln(run.potential(t)) - eta * run.expected(t) + eta**2 / 8,
        "By Hoeffding's lemma, ln Φ falls by η times the mean cost, less η²/8.",
        *by,
        hoeffding.at(weight=run.weights, cost=run.cost),
        run.expected,
    )


def hoeffding_fall(run: Played) -> Fall:
    return lambda days: eta * run.score(days) - eta**2 * days / 8


def ceiling(
    proof: Proof, run: Played, fallen: Fall, *by: Citation, start: Any = n
) -> tuple[Term, Fact]:
    """The claim and its step, from a potential that starts at `start` and from a day's fall."""
    claim = ln(run.potential(T)) <= ln(start) - fallen(T)
    added = potential.ceiling.at(weight=run.weights, fall=fallen)
    return claim, proof.have(claim, "Add up the days.", *by, added, run.score, run.expected)


def sandwich(proof: Proof, run: Played, over: tuple[Term, Fact], start: Term | None = None) -> Fact:
    """With the ceiling `over` the potential. Expert i's weight starts at `start`, or else at 1."""
    today, last = WeightedDay(run.weights, run.cost), ln(run.potential(T))
    lost = eta * run.facts.expert_score
    under = -lost if start is None else ln(start) - lost
    floor = proof.have(
        ln(run.weights(i, T)) >= under,
        "Each day takes η times its cost from the logarithm of expert i's weight.",
        exponential.inverse.at(x=-eta * run.cost(i, t)),
        logarithm.one,
        potential.floor.at(
            weight=run.weights,
            factor=today.factor,
            loss=lambda days: eta * Sum(run.cost(i, t), t, days),
        ),
        run.weights,
    )
    return proof.have(
        And(under <= last, over[0]),
        "The weight is part of the potential.",
        floor,
        potential.part.at(weight=run.weights, t=T),
        over[1],
    )


def conclude(
    proof: Proof, run: Played, goal: Term, day: Callable[[], Fact], fallen: Fall, *by: Citation
) -> Fact:
    """The whole argument from an even start. `day` takes the steps to a day's fall."""
    over = ceiling(proof, run, fallen, even_start(proof, run), day())
    return proof.have(goal, "Compare the two ends, and divide.", sandwich(proof, run, over), *by)
