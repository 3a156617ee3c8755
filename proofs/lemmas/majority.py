"""Weighted majority: the bound for any factor β, and the notes' three choices of β from it."""

from fractions import Fraction

from proofs.language import And, Eq, Fact, Implies, Proof, lemma, ln
from proofs.lemmas import logarithm, voting
from proofs.lemmas.setting import (
    HALF,
    T,
    assume_all,
    assume_an_expert,
    beta,
    bound,
    eta,
    n,
    power,
    t,
    x,
    y,
)
from proofs.lemmas.voting import M, m, mistaken, potential
from reference import bounds

FACTS = voting.FACTS._replace(eta=eta)

share_left = (1 + beta) / 2
drop_rate = ln(2 / (1 + beta))
penalty = ln(1 / beta)
drop_rate_positive = logarithm.positive.at(x=2 / (1 + beta))


def assume_conditions(proof: Proof, conditions: bounds.Conditions) -> None:
    voting.assume_votes(proof)
    assume_all(proof, conditions, FACTS)
    proof.example(eta=HALF)


@lemma("wm.drop", notes="Maheshwari, “Potential Function”, 2")
def drop(proof: Proof) -> Fact:
    """The potential never rises, and a mistake leaves at most (1 + β)/2 of it."""
    assume_conditions(proof, bounds.proper_beta)
    return proof.have(
        And(
            potential(t + 1) <= potential(t),
            Implies(mistaken, potential(t + 1) <= share_left * potential(t)),
        ),
        "This holds for every factor from 0 to 1.",
        voting.day,
    )


@lemma("wm.sandwich", notes="Maheshwari, “Bounds on Potential Function”")
def sandwich(proof: Proof) -> Fact:
    """One expert's mistakes bound the potential from below, and the algorithm's from above."""
    assume_conditions(proof, bounds.proper_beta)
    assume_an_expert(proof)
    return proof.have(
        And(power(beta, m) <= potential(T), potential(T) <= power(share_left, M) * n),
        "Put the floor and the ceiling together.",
        voting.potential_floor,
        voting.potential_ceiling,
    )


@lemma("wm.mistakes")
def mistakes(proof: Proof) -> Fact:
    """The sharpest bound that the sandwich gives. All the other majority bounds follow from it."""
    voting.assume_votes(proof)
    goal = bound(proof, "wm.mistakes", FACTS)
    proof.defined(drop_rate_positive)
    floor, shrunk = power(beta, m), power(share_left, M)
    floor_power = logarithm.of_power.at(x=beta, k=m)
    ceiling_power = logarithm.of_power.at(x=share_left, k=M)
    ordered = proof.have(
        ln(floor) <= ln(shrunk * n),
        "Take the logarithms of the two ends of the sandwich.",
        sandwich,
        floor_power,
        logarithm.monotone.at(x=floor, y=shrunk * n),
    )
    expanded = proof.have(
        m * ln(beta) <= M * ln(share_left) + ln(n),
        "Split the product, and bring the exponents down.",
        ordered,
        floor_power,
        ceiling_power,
        logarithm.product.at(x=shrunk, y=n),
    )
    flipped = proof.have(
        And(Eq(penalty, -ln(beta)), Eq(drop_rate, -ln(share_left))),
        "A reciprocal has the opposite logarithm.",
        logarithm.one,
        logarithm.quotient.at(x=1, y=beta),
        logarithm.quotient.at(x=2, y=1 + beta),
        logarithm.quotient.at(x=1 + beta, y=2),
    )
    moved = proof.have(
        M * drop_rate <= ln(n) + m * penalty,
        "Put these in, and move M to the left.",
        expanded,
        flipped,
    )
    rate = proof.have(drop_rate > 0, "β is below 1, so 2/(1 + β) is above 1.", drop_rate_positive)
    return proof.have(goal, "Divide by this logarithm.", moved, rate)


@lemma("wm.lazy")
def lazy(proof: Proof) -> Fact:
    """The bound stands when the weights change only on the algorithm's own mistakes."""
    voting.assume_votes(proof)
    goal = bound(proof, "wm.lazy", FACTS)
    proof.example(lazy=Eq(0, 0))
    proof.defined(drop_rate_positive)
    return proof.have(goal, "Its proof needed an update only on the days with a mistake.", mistakes)


@lemma("wm.estimated")
def estimated(proof: Proof) -> Fact:
    """The bound with estimates x and y in place of its two awkward logarithms."""
    assume_conditions(proof, bounds.proper_beta)
    assume_an_expert(proof)
    proof.assume(x > 0, x <= drop_rate, penalty <= y)
    proof.example(x=Fraction(1, 4), y=1)
    cleared = proof.have(
        M * drop_rate <= ln(n) + m * penalty, "Multiply by the denominator.", mistakes
    )
    return proof.have(
        M * x <= ln(n) + m * y,
        "Neither M nor m is negative, so x can only lower the left side, and y raise the right.",
        cleared,
    )


@lemma("wm.half.drop", notes="Maheshwari, “Potential Function”, 2")
def half_drop(proof: Proof) -> Fact:
    """With halved weights, a mistake leaves at most three quarters of the potential."""
    assume_conditions(proof, bounds.default_beta)
    return proof.have(
        Implies(mistaken, potential(t + 1) <= Fraction(3, 4) * potential(t)), "(1 + ½)/2 = ¾.", drop
    )


@lemma("wm.half.mistakes", notes="Maheshwari, “Bounding number of mistakes”")
def half_mistakes(proof: Proof) -> Fact:
    """With halved weights, the algorithm errs at most 2.41 (m + log₂ n) times."""
    voting.assume_votes(proof)
    goal = bound(proof, "wm.half.mistakes", FACTS)
    ln_two_positive = logarithm.positive.at(x=2)
    proof.defined(ln_two_positive)
    least_drop = Fraction(100, 241) * ln(2)
    rates = proof.have(
        And(least_drop <= drop_rate, Eq(penalty, ln(2))),
        "At β = ½ the two logarithms are ln(4/3) and ln 2.",
        logarithm.four_thirds,
    )
    scaled = proof.have(
        M * least_drop <= ln(n) + m * ln(2),
        "Put these estimates into the general bound.",
        rates,
        ln_two_positive,
        estimated.at(x=least_drop, y=ln(2)),
    )
    return proof.have(goal, "Divide by ln 2; ln n / ln 2 is log₂ n.", scaled, ln_two_positive)


@lemma("wm.eta.drop", notes="Maheshwari, “Analysis”")
def eta_drop(proof: Proof) -> Fact:
    """With the factor 1 − η, a mistake leaves at most 1 − η/2 of the potential."""
    assume_conditions(proof, bounds.subtracted_rate)
    return proof.have(
        Implies(mistaken, potential(t + 1) <= (1 - eta / 2) * potential(t)),
        "(1 + β)/2 = 1 − η/2.",
        drop,
    )


@lemma("wm.eta.mistakes", notes="Maheshwari, “New Bound”")
def eta_mistakes(proof: Proof) -> Fact:
    """With the factor 1 − η, the algorithm errs little more than twice as often as any expert."""
    voting.assume_votes(proof)
    goal = bound(proof, "wm.eta.mistakes", FACTS)
    proof.example(eta=HALF)
    dropped = proof.have(
        drop_rate >= eta / 2,
        "A logarithm is at least 1 minus the reciprocal, and (1 + β)/2 = 1 − η/2.",
        logarithm.lower.at(x=2 / (1 + beta)),
    )
    penalised = proof.have(
        penalty <= eta + eta**2,
        "ln(1/β) is −ln(1 − η), which the lower estimate of ln(1 − η) bounds.",
        logarithm.quotient.at(x=1, y=beta),
        logarithm.one,
        logarithm.one_minus_lower.at(x=eta),
    )
    scaled = proof.have(
        M * (eta / 2) <= ln(n) + m * (eta + eta**2),
        "Put these estimates into the general bound.",
        dropped,
        penalised,
        estimated.at(x=eta / 2, y=eta + eta**2),
    )
    return proof.have(goal, "Multiply by 2/η.", scaled)


@lemma("wm.divide.drop", notes="Liu, proof, step 3, corrected")
def divide_drop(proof: Proof) -> Fact:
    """With the factor 1/(1 + η), a mistake leaves at most 1 − η/(2(1 + η)) of the potential."""
    assume_conditions(proof, bounds.divided_rate)
    proof.example(beta=Fraction(2, 3))
    left = 1 - eta / (2 * (1 + eta))
    factor = proof.have(And(beta > 0, beta < 1, Eq(share_left, left)), "Put 1/(1 + η) for β.")
    return proof.have(
        Implies(mistaken, potential(t + 1) <= left * potential(t)),
        "This is the general drop.",
        factor,
        drop,
    )


@lemma("wm.divide.mistakes", notes="Liu, Theorem 1.1")
def divide_mistakes(proof: Proof) -> Fact:
    """With the factor 1/(1 + η), it also errs little more than twice as often as any expert."""
    voting.assume_votes(proof)
    goal = bound(proof, "wm.divide.mistakes", FACTS)
    proof.example(eta=HALF, beta=Fraction(2, 3))
    least_drop = eta / (2 * (1 + eta))
    dropped = proof.have(
        And(beta > 0, beta < 1, least_drop > 0, drop_rate >= least_drop),
        "A logarithm is at least 1 minus the reciprocal, and (1 + β)/2 = 1 − η/(2(1 + η)).",
        logarithm.lower.at(x=2 / (1 + beta)),
    )
    penalised = proof.have(
        penalty <= eta, "1/β is 1 + η; use the tangent.", logarithm.tangent.at(x=1 / beta)
    )
    scaled = proof.have(
        M * least_drop <= ln(n) + m * eta,
        "Put these estimates into the general bound.",
        dropped,
        penalised,
        estimated.at(x=least_drop, y=eta),
    )
    cleared = proof.have(
        M * eta <= 2 * (1 + eta) * (ln(n) + m * eta), "Multiply by 2(1 + η).", scaled
    )
    return proof.have(goal, "Divide by η.", cleared)
