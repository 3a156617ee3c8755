"""The weighted vote.

This is what halving and weighted majority share, for any factor β from 0 to 1. The weights and the
count of mistakes are whatever the reference's day makes them. The first lemmas read off what that
is; each tie may go either way, and the updates may be lazy.
"""

from proofs.language import And, Eq, Fact, Implies, Ne, Not, Or, Proof, Term, flag, lemma, symbolic
from proofs.language.definitions import define
from proofs.language.syntax import Notation, sequence, where
from proofs.lemmas import potential as method
from proofs.lemmas import setting, sums
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, T, advice, beta, errs, i, j, n, outcome, power, t
from reference.algorithm import State
from reference.algorithms.majority import MajorityRule

lazy = flag("lazy")
tie = sequence("tie", shown=Notation("tie^{0:day}", "the vote on that day, should it be a tie"))


class AnyTies(MajorityRule):
    @property
    def tie(self) -> Term:
        return tie(t)


run = played(AnyTies, lazy=lazy).with_costs(errs)
weight, mistakes, potential = run.weights, run.score, run.potential
prediction = define(
    "wm_prediction",
    (t,),
    run.algorithm.predict(
        State(setting.each_expert(lambda expert: weight(expert, t)), 0),
        setting.each_expert(lambda expert: advice(expert, t)),
        symbolic,
    ),
    given=weight.given,
    shown=Notation("v^{0:day}", "the algorithm's prediction on that day"),
)

mistaken = Ne(prediction(t), outcome(t))
weight_up = setting.weighted(weight, advice)
weight_down = setting.weighted(weight, lambda j, t: 1 - advice(j, t))
weight_wrong = run.weighted_cost
updates = Or(Not(lazy), mistaken)

A_DAY = And(
    potential(t + 1) <= potential(t),
    Implies(mistaken, potential(t + 1) <= (1 + beta) / 2 * potential(t)),
)

M, m = mistakes(T), setting.over_days(errs(i, t))
FACTS = run.facts


def assume_votes(proof: Proof) -> None:
    setting.assume_labels(proof)
    proof.assume(setting.is_label(tie(t)), for_all=(t,))
    proof.example(tie=1, beta=HALF)


def assume_factor(proof: Proof) -> None:
    assume_votes(proof)
    proof.assume(beta >= 0, beta <= 1)


@lemma("wm.vote", notes="Maheshwari, “Warmup”, step 1; Liu, Algorithm 1, line 8")
def vote(proof: Proof) -> Fact:
    """The prediction is the side with more weight, up being 1 and down 0."""
    return proof.have(
        And(
            Implies(weight_up > weight_down, Eq(prediction(t), 1)),
            Implies(weight_up < weight_down, Eq(prediction(t), 0)),
            Implies(Eq(weight_up, weight_down), Eq(prediction(t), tie(t))),
        ),
        "Read it off the code of the vote.",
        prediction,
    )


@lemma("wm.count")
def count(proof: Proof) -> Fact:
    """The count starts at 0, and goes up by one on each day with a wrong prediction."""
    assume_votes(proof)
    return proof.have(
        And(Eq(mistakes(0), 0), Eq(mistakes(t + 1), mistakes(t) + where(mistaken, 1, 0))),
        "Read it off the code of a day. For labels 0 and 1, v(1 − 2o) + o is 1 where v differs "
        "from o, and otherwise 0.",
        mistakes,
        prediction,
    )


@lemma("wm.update", notes="Maheshwari, “Warmup”, step 3; Liu, Algorithm 1, line 10")
def update(proof: Proof) -> Fact:
    """A wrong expert's weight is multiplied by β; with lazy updates, only after a mistake."""
    assume_votes(proof)
    penalised = And(Eq(errs(j, t), 1), updates)
    return proof.have(
        Eq(weight(j, t + 1), where(penalised, beta * weight(j, t), weight(j, t))),
        "Read it off the code of a day. For labels 0 and 1, a(1 − 2o) + o is the error e, so the "
        "factor 1 − (1 − β)e is β for a wrong expert and 1 for a right one.",
        weight,
        prediction,
        errs,
    )


@lemma("potential.initial", notes="Maheshwari, “Potential Function”, 1; Liu, proof, step 1")
def initial(proof: Proof) -> Fact:
    """The potential, which is the total weight, starts at the number of experts."""
    first = proof.have(
        Eq(weight(j, 0), 1), "Read it off the code: every weight starts at 1.", weight
    )
    return proof.add_up(j, Eq(potential(0), n), "There are n experts.", first)


@lemma("wm.weight_floor", notes="Maheshwari, “Bounds on Potential Function”")
def weight_floor(proof: Proof) -> Fact:
    """An expert's weight takes the factor β at most once for each of its mistakes."""
    assume_factor(proof)
    own = setting.over_days(errs(j, t))
    floor = power(beta, own)
    first = proof.have(Eq(weight(j, 0), 1), "The weight starts at 1.", weight)
    return proof.induct(
        T,
        And(weight(j, T) >= floor, floor >= 0),
        "On a day when the expert is wrong the floor takes a factor β, and the weight takes "
        "that factor at worst. On other days neither changes.",
        update.at(t=T),
        first,
        method.empty_power.at(x=beta),
        method.next_power.at(x=beta, k=own),
        errs,
    )


@lemma("wm.wrong_half")
def wrong_half(proof: Proof) -> Fact:
    """When the algorithm errs, at least half of the weight was wrong."""
    assume_votes(proof)
    sides = proof.add_up(
        j, Eq(potential(t), weight_up + weight_down), "Each expert says either up or down."
    )
    losers = proof.add_up(
        j,
        Eq(weight_wrong, where(Eq(outcome(t), 1), weight_down, weight_up)),
        "The wrong experts are those on the side that did not come true.",
        errs,
    )
    return proof.have(
        Implies(mistaken, weight_wrong >= potential(t) / 2),
        "The algorithm followed a side that weighed at least as much as the other.",
        vote,
        sides,
        losers,
    )


@lemma("wm.loss")
def loss(proof: Proof) -> Fact:
    """An update takes the share 1 − β of the wrong weight, so no day raises the potential."""
    assume_factor(proof)
    taken = Eq(potential(t + 1), potential(t) - where(updates, (1 - beta) * weight_wrong, 0))
    lost = proof.add_up(j, taken, "Each wrong expert loses that share.", update, errs)
    nonnegative = proof.add_up(j, weight_wrong >= 0, "No weight is negative.", weight_floor.at(T=t))
    return proof.have(
        And(taken, potential(t + 1) <= potential(t)), "Nor is what is taken.", lost, nonnegative
    )


def tell_drop(proof: Proof, share: Term, left: Term) -> Fact:
    """A mistake takes `share` of the wrong weight, and so leaves at most `left` of Φ."""
    before, after = potential(t), potential(t + 1)
    half = proof.have(
        Implies(mistaken, weight_wrong >= before / 2),
        "The algorithm followed the heavier side, so half of the weight or more was wrong.",
        wrong_half,
    )
    lost = proof.have(
        Implies(mistaken, Eq(after, before - share * weight_wrong)),
        "Each wrong expert loses this share of its weight, and the others lose nothing.",
        loss,
    )
    return proof.have(
        Implies(mistaken, after <= left * before), "Put in Φ/2 for the wrong weight.", half, lost
    )


@lemma("wm.day")
def day(proof: Proof) -> Fact:
    """One day of the potential, for every factor from 0 to 1."""
    assume_factor(proof)
    reason = "After a mistake, half of the weight or more loses the share 1 − β."
    return proof.have(A_DAY, reason, wrong_half, loss)


def tell_ceiling(proof: Proof, left: Term, *drop: Fact) -> Fact:
    """From what a mistake leaves of Φ, to what M mistakes do."""
    return proof.have(
        potential(T) <= power(left, M) * potential(0),
        "That happens M times, and no other day raises the potential.",
        *drop,
        count,
        method.power_ceiling.at(weight=weight, drops=mistakes, x=left),
    )


@lemma("wm.potential_ceiling", notes="Maheshwari, “Potential Function”, 3")
def potential_ceiling(proof: Proof) -> Fact:
    """Each mistake leaves at most (1 + β)/2 of the potential, and no day raises it."""
    assume_factor(proof)
    left = (1 + beta) / 2
    shrunk = tell_ceiling(proof, left, day.at())
    return proof.have(potential(T) <= power(left, M) * n, "It starts at n.", shrunk, initial)


@lemma("wm.potential_floor", notes="Liu, proof, step 2")
def potential_floor(proof: Proof) -> Fact:
    """The potential is at least any one expert's weight."""
    assume_factor(proof)
    setting.assume_an_expert(proof)
    return proof.have(
        weight(i, T) <= potential(T),
        "No weight is negative.",
        weight_floor,
        sums.term_at_most.at(a=lambda j: weight(j, T)),
    )


@lemma("totals.votes")
def votes(proof: Proof) -> Fact:
    """Neither a vote nor an expert errs more than once a day."""
    assume_votes(proof)
    return proof.induct(
        T, And(M <= T, m <= T), "A day adds at most one.", count.at(t=0), count.at(t=T), errs
    )
