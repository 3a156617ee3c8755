"""Priors and mixtures.

The experts need not start level. From a distribution p, the price of finding expert i is ln(1/pᵢ)
in place of ln n. The algorithm can also be compared with a whole distribution q of experts, at the
price of the relative entropy from p to q.
"""

from functools import partial

from proofs.language import (
    And,
    Eq,
    Fact,
    Implies,
    Or,
    Proof,
    Term,
    lemma,
    ln,
    real,
    sequence,
    syntax,
)
from proofs.language.syntax import Notation
from proofs.lemmas import linear, logarithm, mwu, potential, setting
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, T, cost, eta, i, j, n, over_days, over_experts, t, x, y
from reference import bounds
from reference.algorithm import Algorithm
from reference.algorithms.linear import LinearRule, divergence_term

HEADLINE = ("mwu.prior",)

_MOST_SHARES = 16  # of a prior that an account lists one by one

prior = sequence("prior", shown=Notation("p_{0}", "an expert's starting probability"))
mixture = sequence("mixture", shown=Notation("q_{0}", "an expert's share of the mixture"))


def assume_positive_start(proof: Proof) -> None:
    proof.assume(prior(j) > 0, for_all=(j,))
    proof.example(prior=HALF, n=2)


run = played("mwu", name="prior", prior=prior)
weight = run.weights

mixed_cost = over_experts(mixture(j) * cost(j, t))
mixed_size = over_experts(mixture(j) * abs(cost(j, t)))
FACTS = run.facts.but(
    prior=prior(i),
    mixture_score=over_days(mixed_cost),
    mixture_magnitudes=over_days(mixed_size),
    divergence=over_experts(divergence_term(mixture(j), prior(j), syntax)),
)


def assume_distribution(proof: Proof) -> None:
    assume_positive_start(proof)
    proof.assume(Eq(over_experts(prior(j)), 1))
    proof.example(eta=HALF, cost=0)


def assume_mixture(proof: Proof) -> None:
    proof.assume(mixture(j) >= 0, for_all=(j,))
    proof.example(mixture=HALF)


def mixed_log(days: Term | int) -> Term:
    return over_experts(mixture(j) * ln(weight(j, days)))


@lemma("prior.initial")
def initial(proof: Proof) -> Fact:
    """The weights start at p, so the potential starts at 1."""
    assume_distribution(proof)
    same = proof.add_up(
        j, Eq(run.potential(0), over_experts(prior(j))), "Each weight is pⱼ.", weight
    )
    return proof.have(
        And(Eq(weight(i, 0), prior(i)), Eq(run.potential(0), 1)), "p sums to 1.", same, weight
    )


@lemma("mwu.prior")
def from_prior(proof: Proof) -> Fact:
    """From a starting distribution p, the price of finding expert i is ln(1/pᵢ), not ln n."""
    assume_distribution(proof)
    goal = setting.bound(proof, "mwu.prior", FACTS)
    first = ln(run.potential(0)) - ln(weight(i, 0))
    general = proof.have(
        eta * FACTS.score <= eta * FACTS.expert_score + CURVATURE * eta**2 * FACTS.squares + first,
        "The potential method holds from any positive start.",
        linear.regret.at(**linear.of(run)),
        weight,
        run.score,
    )
    start = proof.have(
        Eq(first, ln(1 / prior(i))),
        "The potential starts at 1, and the expert's weight at pᵢ.",
        initial,
        logarithm.quotient.at(x=1, y=prior(i)),
    )
    with proof.aside():
        nonnegative = proof.induct(T, FACTS.squares >= 0, "No square is negative.")
    return proof.have(goal, "Round 9/10 up to 1, and divide by η.", general, start, nonnegative)


p, q = real("p"), real("q")


@lemma("ln.gibbs")
def gibbs(proof: Proof) -> Fact:
    """One expert's term of Gibbs' inequality, for a weight x within a potential y."""
    proof.assume(q >= 0, p > 0, x > 0, y > 0)
    proof.example(q=HALF, p=HALF, x=1, y=2)
    scaled = proof.have(
        Implies(q > 0, q * (ln(x / y) - ln(q)) <= x / y - q),
        "Go from q to x/y.",
        logarithm.scaled_ratio.at(x=q, y=x / y),
    )
    split = proof.have(
        Implies(q > 0, And(Eq(ln(q / p), ln(q) - ln(p)), Eq(ln(x / y), ln(x) - ln(y)))),
        "Split the quotients.",
        logarithm.quotient,
        logarithm.quotient.at(x=q, y=p),
    )
    return proof.have(
        q * ln(x) - q * ln(p) - divergence_term(q, p, syntax) <= q * ln(y) + x / y - q,
        "Put the two together. If q is 0, only x/y is left.",
        scaled,
        split,
    )


@lemma("prior.mixture_floor")
def mixture_floor(proof: Proof) -> Fact:
    """The logarithms of the weights, averaged by q, fall by little more than η times q's cost."""
    assume_positive_start(proof)
    setting.assume_all(proof, bounds.small_rate, FACTS)
    setting.assume_all(proof, bounds.signed_costs, FACTS)
    assume_mixture(proof)
    proof.example(eta=HALF, cost=0)
    positive = mwu.positive(proof, run)
    proof.defined(positive.at(t=0), positive.at(t=T))
    today, before, after = cost(j, t), weight(j, t), weight(j, t + 1)
    fallen = proof.have(
        ln(after) >= ln(before) - eta * today - eta**2 * abs(today),
        "The weight takes the factor 1 − η·cost, and a cost's square is at most its size.",
        positive,
        weight,
        logarithm.shrink_lower.at(x=eta * today, y=before, z=after),
    )
    each = proof.have(
        mixture(j) * ln(after) >= mixture(j) * (ln(before) - eta * today - eta**2 * abs(today)),
        "Multiply by qⱼ.",
        fallen,
    )
    one_day = proof.add_up(
        j,
        mixed_log(t + 1) >= mixed_log(t) - eta * mixed_cost - eta**2 * mixed_size,
        "Add up the experts.",
        each,
    )
    return proof.induct(
        T,
        mixed_log(T)
        >= mixed_log(0) - eta * FACTS.mixture_score - eta**2 * FACTS.mixture_magnitudes,
        "Add up the days.",
        one_day.at(t=T),
    )


@lemma("mwu.relative_entropy")
def relative_entropy(proof: Proof) -> Fact:
    """Against any distribution q of experts, the price of the start p is KL(q‖p)."""
    assume_distribution(proof)
    assume_mixture(proof)
    shares = over_experts(mixture(j))
    proof.assume(n >= 1, Eq(shares, 1))
    goal = setting.conclusion(proof, "mwu.relative_entropy", FACTS)
    each, whole = mwu.positive(proof, run), run.potential(T)
    with proof.aside():
        first = proof.have(Eq(ln(weight(j, 0)), ln(prior(j))), "The weights start at p.", weight)
    summed = proof.add_up(
        j,
        Implies(
            y > 0,
            mixed_log(T) - mixed_log(0) - FACTS.divergence <= shares * ln(y) + whole / y - shares,
        ),
        "Add up the experts' terms of Gibbs' inequality, for any positive y.",
        gibbs.at(q=mixture(j), p=prior(j), x=weight(j, T)),
        each.at(t=T),
        first,
    )
    within = proof.have(
        mixed_log(T) - mixed_log(0) - FACTS.divergence <= ln(whole),
        "Take the potential for y. The shares sum to 1.",
        summed.at(y=whole),
        potential.part.at(weight=weight, i=0, t=T),
    )
    ceiling = proof.have(
        ln(whole) <= -eta * FACTS.score,
        "The potential starts at 1, and falls with the algorithm's cost.",
        initial,
        logarithm.one,
        linear.fall.at(**linear.of(run)),
        potential.ceiling.at(weight=weight, fall=lambda days: eta * run.score(days)),
        weight,
        run.score,
    )
    scaled = proof.have(
        eta * FACTS.score
        <= eta * FACTS.mixture_score + eta**2 * FACTS.mixture_magnitudes + FACTS.divergence,
        "So the floor under the mixture lies below the ceiling over the potential.",
        mixture_floor,
        within,
        ceiling,
    )
    return proof.have(goal, "Divide by η.", scaled)


def assume_prior(settings: Algorithm, proof: Proof) -> None:
    shares = sorted(set(settings.prior))
    assume_distribution(proof)
    proof.assume(Eq(n, settings.n), prior(i) >= shares[0], prior(i) <= shares[-1])
    if len(shares) <= _MOST_SHARES:
        proof.assume(Or(*(Eq(prior(i), each) for each in shares)))


def _accounts(settings: Algorithm) -> list[Account]:
    account = Account(FACTS, drawn(run, mwu.positive), partial(assume_prior, settings))
    return [account] if settings.prior else []


ACCOUNTS = {LinearRule: _accounts}
