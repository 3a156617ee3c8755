"""Choosing the rate: η = √(ln n / T) balances the two terms of the regret."""

from fractions import Fraction

from proofs.language import And, Eq, Fact, Implies, Proof, Term, lemma, ln, sqrt
from proofs.lemmas import logarithm, mwu
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.mwu import C, c
from proofs.lemmas.setting import HALF, T, bound, epsilon, eta, n, x, y
from reference.bounds import SLOWEST_SHARE

FACTS = mwu.FACTS._replace(epsilon=epsilon)

ideal = sqrt(ln(n) / T)
ln_n_positive = logarithm.positive.at(x=n)


def tuned_bound(proof: Proof, theorem: str) -> Term:
    goal = bound(proof, theorem, FACTS)
    proof.example(cost=0, T=4, eta=Fraction(2, 5), epsilon=1)
    proof.defined(ln_n_positive)
    return goal


@lemma("tuning.root")
def root(proof: Proof) -> Fact:
    """The root of a quotient, in the forms that tuning needs."""
    proof.assume(x > 0, y > 0)
    proof.example(x=1, y=4)
    rate = sqrt(x / y)
    squared = proof.have(And(rate > 0, Eq(x, y * rate**2)), "That is what a root is.")
    return proof.have(
        And(rate > 0, Eq(x, y * rate**2), Eq(sqrt(y * x), y * rate)),
        "Both sides of the last equation are positive, with the same square.",
        squared,
    )


@lemma("tuning.balance")
def balance(proof: Proof) -> Fact:
    """Near the rate √(x/y), the two terms of the regret add up to at most 2√(yx)."""
    rate = sqrt(x / y)
    proof.assume(x > 0, y > 0, eta >= SLOWEST_SHARE * rate, eta <= rate)
    proof.example(x=1, y=4, eta=HALF)
    parabola = proof.have(
        And(eta > 0, rate**2 + CURVATURE * eta**2 <= 2 * rate * eta),
        "With η = s·√(x/y) this says 1 + 0.9s² ≤ 2s, which holds from s = 0.8 to s = 1.",
        root,
    )
    return proof.have(
        And(eta > 0, x / eta + CURVATURE * eta * y <= 2 * sqrt(y * x)),
        "Multiply by y/η.",
        parabola,
        root,
    )


@lemma("tuning.small")
def small(proof: Proof) -> Fact:
    """The rate √(x/y) is at most ½ exactly when y is at least 4x."""
    proof.assume(x > 0, y > 0)
    proof.example(x=1, y=4)
    rate = sqrt(x / y)
    return proof.have(
        And(Implies(y >= 4 * x, rate <= HALF), Implies(y <= 4 * x, rate >= HALF)),
        "Square both sides.",
        root,
    )


@lemma("mwu.tuned_rational")
def tuned_rational(proof: Proof) -> Fact:
    """The tuned bound holds for every rate from 0.8 of the ideal one up to it.

    The ideal rate is irrational, so this is the theorem that covers the exact code.
    """
    goal = tuned_bound(proof, "mwu.tuned_rational")
    positive = proof.have(And(ln(n) > 0, T > 0), "n ≥ 2, and T ≥ 4 ln n.", ln_n_positive)
    balanced = proof.have(
        And(eta > 0, eta <= HALF, ln(n) / eta + CURVATURE * eta * T <= 2 * sqrt(T * ln(n))),
        "The rate is allowed because T ≥ 4 ln n, and it balances the two terms.",
        positive,
        small.at(x=ln(n), y=T),
        balance.at(x=ln(n), y=T),
    )
    return proof.have(goal, "Put this into the sharp bound.", mwu.sharp, balanced, mwu.few_squares)


@lemma("mwu.tuned", notes="Maheshwari, “Cost of MWU”")
def tuned(proof: Proof) -> Fact:
    """At the rate √(ln n / T), the regret is at most 2√(T ln n)."""
    goal = tuned_bound(proof, "mwu.tuned")
    proof.example(eta=sqrt(ln(2) / 4))
    positive = proof.have(ideal >= 0, "A root is not negative.", ln_n_positive)
    return proof.have(goal, "The ideal rate is the top of the range.", positive, tuned_rational)


@lemma("mwu.average", notes="Maheshwari, “Interpretation of the Result”")
def average(proof: Proof) -> Fact:
    """The regret per day is at most 2√(ln n / T)."""
    goal = tuned_bound(proof, "mwu.average")
    rewritten = proof.have(
        And(T > 0, C <= 2 * T * ideal + c),
        "√(T ln n) is T times √(ln n / T).",
        tuned_rational,
        ln_n_positive,
        root.at(x=ln(n), y=T),
    )
    return proof.have(goal, "Divide by T.", rewritten)


@lemma("mwu.no_regret", notes="Maheshwari, “Interpretation of the Result”")
def no_regret(proof: Proof) -> Fact:
    """After 4 ln n / ε² days, the regret per day is at most ε."""
    goal = tuned_bound(proof, "mwu.no_regret")
    squared = proof.have(
        And(T > 0, Eq(ln(n), T * ideal**2), ideal > 0),
        "Square the rate.",
        ln_n_positive,
        root.at(x=ln(n), y=T),
    )
    within = proof.have(2 * ideal <= epsilon, "Compare the squares: 4 ln n / T ≤ ε².", squared)
    return proof.have(goal, "Put this into the bound per day.", average, within)
