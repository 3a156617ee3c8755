"""Tuning the rate.

The regret has two terms. A small rate is slow to find the good expert, and a large one overreacts
to each day. The rate that balances them leaves a regret that grows like the root of the number of
days, so the regret per day goes to 0.
"""

from fractions import Fraction

from proofs.language import And, Eq, Fact, Implies, Proof, Term, lemma, ln, sqrt
from proofs.lemmas import logarithm, mwu
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.mwu import C, c
from proofs.lemmas.setting import HALF, T, bound, epsilon, eta, n, x, y
from reference.algorithms.linear import SLOWEST_SHARE

HEADLINE = ("mwu.tuned",)

FACTS = mwu.FACTS.but(epsilon=epsilon)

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
    return proof.have(
        And(rate > 0, Eq(x, y * rate**2), Eq(sqrt(y * x), y * rate)),
        "Both sides of the last equation are positive, with the same square.",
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


def _allowed(proof: Proof) -> Fact:
    with proof.aside():
        return proof.have(
            And(ln(n) > 0, T > 0, eta > 0, eta <= HALF),
            "The rate is allowed because n ≥ 2 and T ≥ 4 ln n.",
            ln_n_positive,
            root.at(x=ln(n), y=T),
            small.at(x=ln(n), y=T),
        )


@lemma("mwu.tuned_rational")
def tuned_rational(proof: Proof) -> Fact:
    """The tuned bound holds for every rate from 0.8 of the ideal one up to it.

    The ideal rate is irrational, so this is the theorem that covers the exact code.
    """
    goal = tuned_bound(proof, "mwu.tuned_rational")
    allowed = _allowed(proof)
    before = proof.have(
        C <= ln(n) / eta + CURVATURE * eta * T + c,
        "This is the bound for signed costs, with a tenth to spare.",
        allowed,
        mwu.sharp,
        mwu.few_squares,
    )
    balanced = proof.have(
        ln(n) / eta + CURVATURE * eta * T <= 2 * sqrt(T * ln(n)),
        "That tenth pays for a rate that is a little slow.",
        allowed,
        balance.at(x=ln(n), y=T),
    )
    return proof.have(goal, "Put the one into the other.", before, balanced)


@lemma("mwu.tuned", notes="Maheshwari, “Cost of MWU”")
def tuned(proof: Proof) -> Fact:
    """At the rate √(ln n / T), the regret is at most 2√(T ln n)."""
    goal = tuned_bound(proof, "mwu.tuned")
    proof.example(eta=sqrt(ln(2) / 4))
    allowed, each = _allowed(proof), sqrt(T * ln(n))
    before = proof.have(
        C <= ln(n) / eta + eta * T + c,
        "T ≥ 4 ln n makes η at most ½, so the bound for signed costs applies.",
        allowed,
        mwu.signed_costs,
    )
    rooted = allowed, root.at(x=ln(n), y=T)
    first = proof.have(Eq(ln(n) / eta, each), "Put √(ln n / T) for η in the first term.", *rooted)
    second = proof.have(
        Eq(eta * T, each), "And in the second: this rate makes them equal.", *rooted
    )
    return proof.have(goal, "Add them.", before, first, second)


@lemma("mwu.average", notes="Maheshwari, “Interpretation of the Result”")
def average(proof: Proof) -> Fact:
    """The regret per day is at most 2√(ln n / T)."""
    goal = tuned_bound(proof, "mwu.average")
    allowed, whole = _allowed(proof), sqrt(T * ln(n))
    before = proof.have(C <= 2 * whole + c, "Start from the tuned bound.", tuned_rational)
    daily = proof.have(
        Eq(whole / T, ideal), "T goes under the root as T².", allowed, root.at(x=ln(n), y=T)
    )
    return proof.have(goal, "Divide by T.", before, daily, allowed)


@lemma("mwu.no_regret", notes="Maheshwari, “Interpretation of the Result”")
def no_regret(proof: Proof) -> Fact:
    """After 4 ln n / ε² days, the regret per day is at most ε."""
    goal = tuned_bound(proof, "mwu.no_regret")
    before = proof.have(C / T <= 2 * ideal + c / T, "Start from the bound per day.", average)
    rooted = ln_n_positive, root.at(x=ln(n), y=T)
    within = proof.have(2 * ideal <= epsilon, "Compare the squares: 4 ln n / T ≤ ε².", *rooted)
    return proof.have(goal, "So the regret per day falls as T grows.", before, within)
