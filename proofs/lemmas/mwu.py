"""Multiplicative weights on costs, and randomized weighted majority: the factor 2 is gone."""

from proofs.language import Eq, Fact, Proof, Term, lemma, ln
from proofs.lemmas import logarithm
from proofs.lemmas.linear import LinearArgument
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.randomized import RandomizedRun
from proofs.lemmas.setting import (
    HALF,
    T,
    advice,
    assume_all,
    assume_an_expert,
    assume_labels,
    bound,
    cost,
    errs,
    eta,
    j,
    n,
    ones,
    outcome,
    t,
    todays_advice,
    todays_costs,
)
from reference import bounds, rules

run = RandomizedRun(
    "mwu", rules.start(ones), lambda state: rules.mwu_day(state, todays_costs, eta), cost
)
argument = LinearArgument(run)
initial = run.uniform_start()

FACTS = run.facts
C, c, squares, magnitudes = FACTS.score, FACTS.expert_score, FACTS.squares, FACTS.magnitudes


def mwu_bound(proof: Proof, theorem: str) -> Term:
    proof.example(eta=HALF, cost=0)
    return bound(proof, theorem, FACTS)


@lemma("mwu.sharp")
def sharp(proof: Proof) -> Fact:
    """The second-order bound, with 9/10 in front of the squares."""
    argument.assume_small_steps(proof)
    assume_an_expert(proof)
    scaled = proof.have(
        eta * C <= eta * c + CURVATURE * eta**2 * squares + ln(n),
        "The potential starts at n, and the expert's weight at 1.",
        argument.regret,
        initial,
        logarithm.one,
    )
    return proof.have(C <= c + CURVATURE * eta * squares + ln(n) / eta, "Divide by η.", scaled)


@lemma("mwu.second_order")
def second_order(proof: Proof) -> Fact:
    """The regret against an expert is at most η times its squared costs, plus ln n / η."""
    goal = mwu_bound(proof, "mwu.second_order")
    nonnegative = proof.induct(T, squares >= 0, "No square is negative.")
    return proof.have(goal, "Round 9/10 up to 1.", sharp, nonnegative)


@lemma("mwu.absolute")
def absolute(proof: Proof) -> Fact:
    """The same with the sizes of the costs in place of their squares."""
    goal = mwu_bound(proof, "mwu.absolute")
    smaller = proof.induct(T, squares <= magnitudes, "Within [−1, 1], squaring shrinks a size.")
    return proof.have(goal, "Put this into the second-order bound.", second_order, smaller)


@lemma("mwu.unit_costs", notes="Maheshwari, “Randomization”")
def unit_costs(proof: Proof) -> Fact:
    """With costs in [0, 1], the algorithm pays at most 1 + η times any expert, plus ln n / η."""
    goal = mwu_bound(proof, "mwu.unit_costs")
    proof.have(cost(j, t) >= -1, "These costs are among the signed ones.")
    smaller = proof.induct(T, squares <= c, "Within [0, 1], a square is at most the number.")
    return proof.have(goal, "Put this into the second-order bound.", second_order, smaller)


@lemma("mwu.squares")
def few_squares(proof: Proof) -> Fact:
    """An expert's squared costs add up to at most T."""
    assume_all(proof, bounds.signed_costs, FACTS)
    proof.example(cost=0)
    return proof.induct(T, squares <= T, "Each day's square is at most 1.")


@lemma("mwu.signed_costs", notes="Maheshwari, “MWU with ±1-costs”")
def signed_costs(proof: Proof) -> Fact:
    """With costs in [−1, 1], the regret is at most ln n / η + ηT."""
    goal = mwu_bound(proof, "mwu.signed_costs")
    return proof.have(
        goal, "Bound the squares in the second-order bound.", second_order, few_squares
    )


following = RandomizedRun(
    "rwm",
    rules.start(ones),
    lambda state: rules.rwm_day(state, todays_advice, outcome(t), eta),
    errs,
)
following_argument = LinearArgument(
    following, assume_labels, coded_cost=rules.wrong(advice(j, t), outcome(t)), spelled=(errs,)
)
following_initial = following.uniform_start()


@lemma("rwm.mistakes", notes="Maheshwari, “Randomization”")
def rwm_mistakes(proof: Proof) -> Fact:
    """Following a drawn expert's advice errs, in expectation, little more than any expert."""
    assume_labels(proof)
    facts = following.facts
    goal = bound(proof, "rwm.mistakes", facts)
    proof.example(eta=HALF)
    m = facts.expert_score
    same = proof.induct(T, Eq(facts.squares, m), "A cost of 0 or 1 is its own square.", errs)
    scaled = proof.have(
        eta * facts.score <= eta * m + eta**2 * m + ln(n),
        "The potential starts at n, and the expert's weight at 1.",
        following_argument.regret,
        following_initial,
        logarithm.one,
        same,
    )
    return proof.have(goal, "Divide by η.", scaled)
