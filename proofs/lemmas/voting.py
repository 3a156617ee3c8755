"""The weighted vote, for any factor β from 0 to 1: what halving and weighted majority share.

The weights and the count of mistakes are whatever `rules.majority_day` makes them. The first
lemmas read off what that is; each tie may go either way, and the updates may be lazy.
"""

from proofs.language import And, Eq, Fact, Implies, Ne, Not, Or, Proof, Sum, Term, flag, lemma
from proofs.language.definitions import define, recursive
from proofs.language.symbolic import where
from proofs.language.syntax import Notation, Sequence, sequence
from proofs.lemmas import sums
from proofs.lemmas.setting import (
    HALF,
    WEIGHT,
    T,
    advice,
    assume_an_expert,
    assume_labels,
    beta,
    each_expert,
    errs,
    i,
    is_label,
    j,
    k,
    n,
    ones,
    outcome,
    over_days,
    over_experts,
    power,
    t,
    todays_advice,
    x,
)
from reference import rules
from reference.bounds import Facts

lazy = flag("lazy")
tie = sequence("tie", shown=Notation("tie^{0:day}", "the vote on that day, should it be a tie"))
_GIVEN = (n, beta, lazy)


def _day(weight: Sequence, mistakes: object) -> rules.State:
    state = rules.State(each_expert(lambda expert: weight(expert, t)), mistakes)
    return rules.majority_day(state, todays_advice, outcome(t), beta, tie(t), lazy, where)


weight = recursive(
    "wm.weight",
    (j, t),
    rules.start(ones).weights(j),
    lambda weight: _day(weight, 0).weights(j),
    given=_GIVEN,
    shown=WEIGHT,
)
mistakes = recursive(
    "wm.mistakes",
    (t,),
    rules.start(ones).score,
    lambda mistakes: _day(weight, mistakes(t)).score,
    given=_GIVEN,
    whole=True,
    shown=Notation(
        "M_{0}",
        "the algorithm's mistakes in the first t days",
        final=Notation("M", "the algorithm's mistakes in all"),
    ),
)
prediction = define(
    "wm.prediction",
    (t,),
    rules.vote(each_expert(lambda expert: weight(expert, t)), todays_advice, tie(t), where),
    given=_GIVEN,
    shown=Notation("v^{0:day}", "the algorithm's prediction on that day"),
)

mistaken = Ne(prediction(t), outcome(t))
weight_up = over_experts(weight(j, t) * advice(j, t))
weight_down = over_experts(weight(j, t) * (1 - advice(j, t)))
weight_wrong = over_experts(weight(j, t) * errs(j, t))
updates = Or(Not(lazy), mistaken)

M, m = mistakes(T), over_days(errs(i, t))
FACTS = Facts(n, T, M, m, beta=beta, lazy=lazy)


def potential(days: Term | int) -> Term:
    return over_experts(weight(j, days))


def assume_votes(proof: Proof) -> None:
    assume_labels(proof)
    proof.assume(is_label(tie(t)), for_all=(t,))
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
    first = proof.induct(
        k, Eq(Sum(weight(j, 0), j, k), k), "Every weight starts at 1, so k of them make k.", weight
    )
    return proof.have(Eq(potential(0), n), "There are n experts.", first.at(k=n))


@lemma("power.empty")
def empty_power(proof: Proof) -> Fact:
    """The empty product is 1."""
    return proof.have(Eq(power(x, 0), 1), "By definition.", power)


@lemma("power.next")
def next_power(proof: Proof) -> Fact:
    """Raising the exponent by one adds a factor."""
    return proof.have(Eq(power(x, k + 1), power(x, k) * x), "By definition.", power)


@lemma("wm.weight_floor", notes="Maheshwari, “Bounds on Potential Function”")
def weight_floor(proof: Proof) -> Fact:
    """An expert's weight takes the factor β at most once for each of its mistakes."""
    assume_factor(proof)
    own = over_days(errs(j, t))
    floor = power(beta, own)
    first = proof.have(Eq(weight(j, 0), 1), "The weight starts at 1.", weight)
    return proof.induct(
        T,
        And(weight(j, T) >= floor, floor >= 0),
        "On a day when the expert is wrong the floor takes a factor β, and the weight takes "
        "that factor at worst. On other days neither changes.",
        update.at(t=T),
        first,
        empty_power.at(x=beta),
        next_power.at(x=beta, k=own),
        errs,
    )


@lemma("wm.potential_floor", notes="Liu, proof, step 2")
def potential_floor(proof: Proof) -> Fact:
    """The potential is at least any one expert's weight."""
    assume_factor(proof)
    assume_an_expert(proof)
    nonnegative = proof.have(weight(j, T) >= 0, "No weight is negative.", weight_floor)
    below = sums.one_below_total(proof, lambda expert: weight(expert, T), nonnegative)
    return proof.have(
        power(beta, m) <= potential(T),
        "Expert i's weight lies between the two.",
        below,
        weight_floor.at(j=i),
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


@lemma("wm.day")
def day(proof: Proof) -> Fact:
    """One day of the potential, for every factor from 0 to 1."""
    assume_factor(proof)
    lost = proof.add_up(
        j,
        Eq(potential(t + 1), potential(t) - where(updates, (1 - beta) * weight_wrong, 0)),
        "An update takes the share 1 − β from each wrong expert.",
        update,
        errs,
    )
    nonnegative = proof.add_up(j, weight_wrong >= 0, "No weight is negative.", weight_floor.at(T=t))
    return proof.have(
        And(
            potential(t + 1) <= potential(t),
            Implies(mistaken, potential(t + 1) <= (1 + beta) / 2 * potential(t)),
        ),
        "What is taken is never negative. After a mistake there is an update, and the wrong weight "
        "is at least Φ/2, so at most Φ − (1 − β)Φ/2 is left.",
        lost,
        nonnegative,
        wrong_half,
    )


@lemma("wm.potential_ceiling", notes="Maheshwari, “Potential Function”, 3")
def potential_ceiling(proof: Proof) -> Fact:
    """Each mistake leaves at most (1 + β)/2 of the potential, and no day raises it."""
    assume_factor(proof)
    share = (1 + beta) / 2
    return proof.induct(
        T,
        potential(T) <= power(share, M) * n,
        "It starts at n. A mistake puts one more factor on both sides; another day puts none.",
        initial,
        count.at(t=0),
        count.at(t=T),
        day.at(t=T),
        empty_power.at(x=share),
        next_power.at(x=share, k=M),
    )
