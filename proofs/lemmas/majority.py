"""Weighted majority.

If no expert is perfect, shrink a wrong expert's weight, but keep it. Then watch the potential,
which is the total weight. Each of the algorithm's mistakes takes a fixed share of it, yet it never
falls below the weight of a good expert. So the algorithm cannot err much more often than that
expert.
"""

from fractions import Fraction
from typing import Any

from proofs.language import And, Eq, Fact, Implies, Lemma, Not, Proof, Term, lemma, ln, log2, term
from proofs.lemmas import determinism, halving, logarithm, setting, voting
from proofs.lemmas.accounts import Account, stated_by
from proofs.lemmas.potential import logarithms
from proofs.lemmas.setting import HALF, T, assume_all, beta, bound, eta, i, n, power, t
from proofs.lemmas.voting import M, m, mistaken, potential, weight
from reference import bounds
from reference.algorithms import majority as rule
from reference.algorithms.halving import HalvingRule

HEADLINE = ("wm.half.mistakes", "wm.eta.mistakes", "wm.mistakes")

FACTS = voting.FACTS.but(eta=eta)

THREE_QUARTERS, FOUR_THIRDS = Fraction(3, 4), Fraction(4, 3)
share_left = (1 + beta) / 2
liu_share = eta / (1 + eta)
liu_left = 1 - eta / (2 * (1 + eta))


def assume_conditions(proof: Proof, conditions: bounds.Conditions) -> None:
    voting.assume_votes(proof)
    assume_all(proof, conditions, FACTS)
    proof.example(eta=HALF)


def majority_bound(proof: Proof, theorem: str) -> Term:
    voting.assume_votes(proof)
    proof.example(eta=HALF)
    return bound(proof, theorem, FACTS)


def tell_sandwich(proof: Proof, factor: Any, left: Any, drop: Lemma) -> Fact:
    """The notes' steps, where a wrong weight takes `factor`, and a mistake leaves `left` of Φ."""
    floor, ceiling = power(factor, m), power(left, M) * n
    first = proof.have(Eq(potential(0), n), "Every weight starts at 1.", voting.initial)
    dropped = proof.have(
        Implies(mistaken, potential(t + 1) <= left * potential(t)),
        "After a mistake, half of the weight or more is wrong, and takes the factor.",
        drop,
    )
    shrunk = voting.tell_ceiling(proof, left, dropped, voting.loss.at())
    over = proof.have(potential(T) <= ceiling, "The potential starts at n.", shrunk, first)
    kept = proof.have(
        weight(i, T) >= floor,
        "Expert i's weight takes the factor for each of its m mistakes, at most.",
        voting.weight_floor.at(j=i),
    )
    return proof.have(
        And(floor <= potential(T), potential(T) <= ceiling),
        "That weight is part of the potential.",
        kept,
        over,
        voting.potential_floor,
    )


def _logarithms(proof: Proof, factor: Any, left: Any, sandwich: Fact) -> Fact:
    return proof.have(
        m * ln(factor) <= M * ln(left) + ln(n),
        "Take the logarithms of the two ends.",
        sandwich,
        logarithms.at(x=factor, k=m, y=left, L=M),
    )


def _reciprocal(top: Any, bottom: Any) -> tuple[Fact, Fact]:
    """What shows that ln(top/bottom) is −ln(bottom/top)."""
    return logarithm.quotient.at(x=top, y=bottom), logarithm.quotient.at(x=bottom, y=top)


# The factor ½


@lemma("wm.half.drop", notes="Maheshwari, “Potential Function”, 2")
def half_drop(proof: Proof) -> Fact:
    """With halved weights, a mistake leaves at most three quarters of the potential."""
    assume_conditions(proof, rule.default_beta)
    return voting.tell_drop(proof, term(HALF), term(THREE_QUARTERS))


@lemma("wm.half.mistakes", notes="Maheshwari, “Bounding number of mistakes”")
def half_mistakes(proof: Proof) -> Fact:
    """With halved weights, the algorithm errs at most 2.41 (m + log₂ n) times."""
    goal = majority_bound(proof, "wm.half.mistakes")
    sandwich = tell_sandwich(proof, HALF, THREE_QUARTERS, half_drop)
    with proof.aside():
        natural = _logarithms(proof, HALF, THREE_QUARTERS, sandwich)
        known = proof.have(
            And(ln(2) > 0, Eq(ln(HALF), -ln(2)), Eq(ln(THREE_QUARTERS), -ln(FOUR_THIRDS))),
            "A reciprocal has the opposite logarithm.",
            logarithm.positive.at(x=2),
            *_reciprocal(1, 2),
            *_reciprocal(3, 4),
            logarithm.one,
        )
    proof.defined(known)
    line = proof.have(
        -m <= M * log2(THREE_QUARTERS) + log2(n),
        "Take the logarithms of the two ends, to base 2.",
        natural,
        known,
    )
    line = proof.have(-M * log2(THREE_QUARTERS) <= m + log2(n), "Move M and m across.", line, known)
    line = proof.have(M * log2(FOUR_THIRDS) <= m + log2(n), "4/3 is the reciprocal.", line, known)
    constant = proof.have(
        Fraction(241, 100) * log2(FOUR_THIRDS) >= 1,
        "1/log₂(4/3) is 2.4094…",
        logarithm.four_thirds,
        known,
    )
    return proof.have(goal, "Multiply by 2.41.", line, constant, known)


# The factor 1 − η


@lemma("wm.eta.drop", notes="Maheshwari, “Analysis”")
def eta_drop(proof: Proof) -> Fact:
    """With the factor 1 − η, a mistake leaves at most 1 − η/2 of the potential."""
    assume_conditions(proof, rule.subtracted_rate)
    return voting.tell_drop(proof, eta, 1 - eta / 2)


@lemma("wm.eta.mistakes", notes="Maheshwari, “New Bound”")
def eta_mistakes(proof: Proof) -> Fact:
    """With the factor 1 − η, the algorithm errs little more than twice as often as any expert."""
    goal, factor, left = majority_bound(proof, "wm.eta.mistakes"), 1 - eta, 1 - eta / 2
    taken = _logarithms(proof, factor, left, tell_sandwich(proof, factor, left, eta_drop))
    upper = logarithm.one_minus_upper.at
    estimates = proof.have(
        And(-eta - eta**2 <= ln(factor), ln(factor) <= -eta),
        "These estimates hold for every η from 0 to ½.",
        logarithm.one_minus_lower.at(x=eta),
        upper(x=eta),
    )
    halved = proof.have(ln(left) <= -eta / 2, "So does the upper one at η/2.", upper(x=eta / 2))
    estimated = proof.have(
        -m * (eta + eta**2) <= -M * eta / 2 + ln(n),
        "Put the lower estimate on the left, and the upper one on the right.",
        taken,
        estimates,
        halved,
    )
    return proof.have(goal, "Move M and m across, and multiply by 2/η.", estimated)


# The factor 1/(1 + η)


@lemma("wm.divide.drop", notes="Liu, proof, step 3, corrected")
def divide_drop(proof: Proof) -> Fact:
    """With the factor 1/(1 + η), a mistake leaves at most 1 − η/(2(1 + η)) of the potential."""
    assume_conditions(proof, rule.divided_rate)
    proof.example(beta=Fraction(2, 3))
    return voting.tell_drop(proof, liu_share, liu_left)


@lemma("wm.divide.mistakes", notes="Liu, Theorem 1.1")
def divide_mistakes(proof: Proof) -> Fact:
    """With the factor 1/(1 + η), it also errs little more than twice as often as any expert."""
    goal, factor = majority_bound(proof, "wm.divide.mistakes"), 1 / (1 + eta)
    proof.example(beta=Fraction(2, 3))
    base, top, bottom = ln(1 + eta), 2 + eta, 2 * (1 + eta)
    left, drop, experts = ln(top / bottom), ln(bottom / top), ln(n) / base
    sandwich = tell_sandwich(proof, factor, liu_left, divide_drop)
    with proof.aside():
        natural = _logarithms(proof, factor, liu_left, sandwich)
        same = proof.have(Eq(liu_left, top / bottom), "Bring it to one denominator.")
        flipped = proof.have(
            And(Eq(ln(factor), -base), Eq(ln(liu_left), left), Eq(left, -drop)),
            "A reciprocal has the opposite logarithm.",
            same,
            logarithm.one,
            logarithm.quotient.at(x=1, y=1 + eta),
            *_reciprocal(top, bottom),
        )
        signs = proof.have(
            And(base > 0, drop > 0),
            "Both are logarithms of numbers above 1.",
            logarithm.positive.at(x=1 + eta),
            logarithm.positive.at(x=bottom / top),
        )
    line = proof.have(
        -m <= experts + M * (left / base),
        "Take the logarithms of the two ends, to base 1 + η: that is ln over ln(1 + η).",
        natural,
        flipped,
        signs,
    )
    line = proof.have(
        -m <= experts - M * (drop / base), "Take the reciprocal.", line, flipped, signs
    )
    line = proof.have(M * (drop / base) <= m + experts, "Move M and m across.", line, signs)
    line = proof.have(M <= base / drop * (m + experts), "Divide.", line, signs)
    estimates = proof.have(
        And(base <= eta, drop >= eta / bottom),
        "1 − 1/x ≤ ln x ≤ x − 1.",
        logarithm.tangent.at(x=1 + eta),
        logarithm.lower.at(x=bottom / top),
    )
    with proof.aside():
        cleared = proof.have(M * drop <= m * base + ln(n), "Clear the denominators.", line, signs)
        less = M * (eta / bottom) <= m * eta + ln(n)
        scaled = proof.have(less, "No count is negative.", cleared, estimates)
        scaled = proof.have(M * eta <= bottom * (m * eta + ln(n)), "Multiply by 2(1 + η).", scaled)
    return proof.have(goal, "Put in these estimates.", scaled)


# Any factor


@lemma("wm.drop", notes="Maheshwari, “Potential Function”, 2")
def drop(proof: Proof) -> Fact:
    """The potential never rises, and a mistake leaves at most (1 + β)/2 of it."""
    assume_conditions(proof, rule.proper_beta)
    dropped = voting.tell_drop(proof, 1 - beta, share_left)
    return proof.have(voting.A_DAY, "And no day raises a weight.", dropped, voting.loss)


@lemma("wm.sandwich", notes="Maheshwari, “Bounds on Potential Function”")
def sandwich(proof: Proof) -> Fact:
    """One expert's mistakes bound the potential from below, and the algorithm's from above."""
    assume_conditions(proof, rule.proper_beta)
    setting.assume_an_expert(proof)
    return tell_sandwich(proof, beta, share_left, drop)


def _any_factor(proof: Proof, goal: Term, sandwich: Fact) -> Fact:
    taken, rate = _logarithms(proof, beta, share_left, sandwich), ln(2 / (1 + beta))
    with proof.aside():
        flipped = proof.have(
            And(Eq(ln(1 / beta), -ln(beta)), Eq(rate, -ln(share_left)), rate > 0),
            "A reciprocal has the opposite logarithm, and 2/(1 + β) is above 1.",
            logarithm.one,
            logarithm.quotient.at(x=1, y=beta),
            *_reciprocal(2, 1 + beta),
            logarithm.positive.at(x=2 / (1 + beta)),
        )
    proof.defined(flipped)
    moved = proof.have(
        M * rate <= ln(n) + m * ln(1 / beta), "Move M and m across, by reciprocals.", taken, flipped
    )
    return proof.have(goal, "Divide by this logarithm, which is positive.", moved, flipped)


@lemma("wm.mistakes")
def mistakes(proof: Proof) -> Fact:
    """The sharpest bound that the sandwich gives, for any factor."""
    goal = majority_bound(proof, "wm.mistakes")
    return _any_factor(proof, goal, tell_sandwich(proof, beta, share_left, drop))


@lemma("wm.lazy")
def lazy(proof: Proof) -> Fact:
    """The bound stands when the weights change only on the algorithm's own mistakes.

    The argument needs an update on those days alone, and fewer updates only raise the floor.
    """
    proof.example(lazy=Eq(0, 0))
    goal = majority_bound(proof, "wm.lazy")
    ends = And(power(beta, m) <= potential(T), potential(T) <= power(share_left, M) * n)
    return _any_factor(proof, goal, proof.have(ends, "The sandwich holds here too.", sandwich))


def _accounts(settings: rule.VotingRule) -> list[Account]:
    def assume(proof: Proof) -> None:
        voting.assume_votes(proof)
        proof.assume(voting.lazy if settings.lazy else Not(voting.lazy))

    sharper = () if settings.beta else (halving.mistakes,)  # wm at β = 0 is halving
    drops = (halving.drop, drop, half_drop, eta_drop, divide_drop)
    daily = (voting.initial, *drops, sandwich, determinism.alternating)
    return [Account(voting.FACTS, stated_by(voting.votes), assume, sharper, daily)]


ACCOUNTS = {HalvingRule: _accounts, rule.MajorityRule: _accounts}
