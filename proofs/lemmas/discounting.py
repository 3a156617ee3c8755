"""The factor exp(−η·cost), on any sequences."""

from collections.abc import Callable

from proofs.language import And, Eq, Fact, Proof, Sum, Term, exp, lemma, ln
from proofs.language.facts import Citation
from proofs.lemmas import exponential, logarithm, potential, setting, sums, totals
from proofs.lemmas.playing import Played
from proofs.lemmas.potential import weight
from proofs.lemmas.setting import HALF, T, Table, cost, eta, i, j, n, t, total, weighted, x, y
from proofs.lemmas.totals import c, mean, whole
from reference.arithmetic import reals

_COSTS = (0, 1, HALF)
SAMPLES = [{"cost": [_COSTS], "weight": lambda j, t: reals.exp(-HALF * t * _COSTS[j])}]


def factors(costs: Table = cost, rate: Term = eta) -> Table:
    return lambda expert, days: exp(-rate * costs(expert, days))


factor = factors()
kept, _undone = weighted(weight, factor), exponential.inverse.at(x=-eta * cost(j, t))


def _assume_play(proof: Proof) -> None:
    proof.assume(weight(j, 0) > 0, for_all=j)
    proof.assume(Eq(weight(j, t + 1), weight(j, t) * factor(j, t)), for_all=(j, t))
    proof.example(weight=1, cost=0, eta=1, n=2)


@lemma("weights.positive")
def positive(proof: Proof) -> Fact:
    """Weights that start positive stay so."""
    _assume_play(proof)
    reason = "An exponential is positive."
    return proof.have(weight(j, t) > 0, reason, _undone, potential.positive.at(factor=factor))


@lemma("weights.potential")
def following(proof: Proof) -> Fact:
    """The potential is positive, and tomorrow's is what the weights keep."""
    _assume_play(proof)
    proof.assume(n >= 1)
    summed = proof.add_up(j, Eq(total(weight, t + 1), kept), "Add up the experts.")
    return proof.have(
        And(whole > 0, kept > 0, Eq(total(weight, t + 1), kept)),
        "Each is a sum of positive terms.",
        summed,
        positive,
        *(potential.part.at(i=0, t=days) for days in (t, t + 1)),
    )


@lemma("weights.floor")
def floor(proof: Proof) -> Fact:
    """The potential is at least what expert i has kept."""
    _assume_play(proof)
    setting.assume_an_expert(proof)
    within = positive, potential.part.at(t=T)
    proof.defined(*within)
    own = proof.have(
        ln(weight(i, T)) >= ln(weight(i, 0)) - eta * c,
        "Each day takes η times its cost from the logarithm of the weight.",
        _undone,
        exponential.inverse.at(x=-eta * cost(i, t)),
        potential.floor.at(factor=factor, loss=lambda days: eta * Sum(cost(i, t), t, days)),
    )
    reason = "The weight is part of the potential."
    return proof.have(ln(total(weight, T)) >= ln(weight(i, 0)) - eta * c, reason, own, *within)


def _assume_a_day(proof: Proof, low: Term | int, high: Term | int) -> Fact:
    potential.assume_positive_weights(proof)
    setting.assume_costs(proof, low, high)
    proof.assume(n >= 1)
    proof.example(n=2, x=0, y=1)
    with proof.aside():
        left = sums.positive.at(a=lambda j: weight(j, t) * factor(j, t))
        reason = "Both are sums of positive terms."
        alive = proof.have(And(whole > 0, kept > 0), reason, _undone, potential.part.at(i=0), left)
    proof.defined(alive)
    return alive


@lemma("weights.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """In a day, the logarithm of the potential falls by η times the mean cost, less η²/8."""
    alive, share = _assume_a_day(proof, 0, 1), 1 - mean + mean * exp(-eta)
    chord = proof.have(
        kept <= whole * share,
        "Each factor lies below the exponential's chord, so the weights keep no more than if each "
        "cost were 0 or 1, with the same mean.",
        exponential.chord.at(x=cost(j, t)),
        totals.line.at(b=factor, z=1, x=1, y=exp(-eta) - 1),
    )
    coin = proof.have(
        ln(share) <= -eta * mean + eta**2 / 8,
        "This is Hoeffding's lemma for a coin.",
        totals.between.at(x=0, y=1),
        exponential.hoeffding.at(mu=mean),
    )
    goal, scaled = ln(kept) <= ln(whole) - eta * mean + eta**2 / 8, logarithm.scaled.at
    return proof.have(
        goal, "Take logarithms.", chord, alive, coin, scaled(z=kept, y=whole, x=share)
    )


@lemma("weights.spread")
def spread(proof: Proof) -> Fact:
    """Hoeffding's lemma for costs anywhere from x to y."""
    proof.assume(x < y)
    alive, rate, shift = _assume_a_day(proof, x, y), eta * (y - x), exp(eta * x)

    def moved(expert: Term, days: Term) -> Term:
        return (cost(expert, days) - x) / (y - x)

    left = weighted(weight, factors(moved, rate))
    unit = proof.have(
        ln(left) <= ln(whole) - rate * setting.mean(weight, moved) + rate**2 / 8,
        "Move the costs to [0, 1], and scale the rate to match.",
        hoeffding.at(eta=rate, cost=moved),
    )
    each = proof.have(
        Eq(factors(moved, rate)(j, t), shift * factor(j, t)),
        "That multiplies every factor by exp(ηx).",
        exponential.of_sum.at(x=eta * x, y=-eta * cost(j, t)),
    )
    charged = Eq((y - x) * weighted(weight, moved), weighted(weight) - x * whole)
    summed = proof.add_up(j, And(Eq(left, shift * kept), charged), "Add up the experts.", each)
    back = proof.have(
        And(Eq(ln(left), ln(kept) + eta * x), Eq((y - x) * setting.mean(weight, moved), mean - x)),
        "Take logarithms, and divide by the potential.",
        summed,
        alive,
        exponential.inverse.at(x=eta * x),
        logarithm.product.at(x=shift, y=kept),
    )
    goal = ln(kept) <= ln(whole) - eta * mean + rate**2 / 8
    return proof.have(goal, "The two terms in ηx cancel.", unit, back)


def tell_positive(proof: Proof, run: Played, *_: Citation) -> Fact:
    """The side conditions of a run whose weights only take these factors."""
    own = {"weight": run.weights, "cost": run.cost}
    with proof.aside():
        reason = "The weights start positive, and take these factors."
        proof.have(run.weights(j, t) > 0, reason, positive.at(**own), run.weights)
    proof.defined(following.at(**own))
    return following.at(**own)


def tell_hoeffding(proof: Proof, run: Played, *by: Citation) -> Fact:
    return proof.have(
        ln(run.potential(t + 1)) <= ln(run.potential(t)) - eta * run.expected(t) + eta**2 / 8,
        "By Hoeffding's lemma, ln Φ falls by η times the mean cost, less η²/8.",
        *by,
        hoeffding.at(weight=run.weights, cost=run.cost),
        run.expected,
    )


def hoeffding_fall(run: Played) -> Callable[[Term], Term]:
    return lambda days: eta * run.score(days) - eta**2 * days / 8


def tell_floor(proof: Proof, run: Played, least: Term) -> Fact:
    return proof.have(
        ln(run.potential(T)) >= least,
        "Expert i's weight is part of the potential, and its logarithm loses η times each cost.",
        floor.at(weight=run.weights, cost=run.cost),
        logarithm.one,
        run.weights,
    )


def conclude(
    proof: Proof, run: Played, goal: Term, day: Fact, fallen: Callable[[Term], Term], *by: Citation
) -> Fact:
    """The argument from an even start. By the step `day`, ln Φ loses `fallen` in so many days."""
    over = potential.tell_ceiling(proof, run, fallen, day, potential.tell_start(proof, run))
    under = tell_floor(proof, run, -eta * run.facts.expert_score)
    return proof.have(goal, "Compare the floor with the ceiling, and divide.", under, over, *by)
