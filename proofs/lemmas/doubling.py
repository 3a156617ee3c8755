"""The doubling trick.

With the number of days unknown, restart on periods of 1, 2, 4, … days, each at its own tuned rate.
A period of L days adds regret of about 2√(L ln n). These grow by √2 each time, so that all the
earlier periods together cost a constant times the last.
"""

from fractions import Fraction

from proofs.language import And, Eq, Fact, Implies, Not, Or, Proof, Term, lemma, ln, sqrt, syntax
from proofs.language.definitions import define
from proofs.language.syntax import Notation
from proofs.lemmas import periods, tuning
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.periods import FACTS, assume_rates, ends, lead, length, rate, regret, today
from proofs.lemmas.setting import T, bound, n, t, x, y

HEADLINE = ("mwu.doubling",)
SAMPLES = periods.SAMPLES

allowance = define(
    "doubling.allowance",
    (y, x),
    Fraction(49, 10) * sqrt(y * x) + 3 * x,
    shown=Notation("B({0}, {1})", "what all the periods before one of that length may have cost"),
)


@lemma("doubling.growth")
def growth(proof: Proof) -> Fact:
    """Doubling the length y raises the allowance by a period's regret, where x is ln n."""
    proof.assume(x > 0, y > 0)
    proof.example(x=1, y=1)
    old, new = sqrt(y * x), sqrt(2 * y * x)
    ratio = proof.have(And(old > 0, new >= Fraction(141, 100) * old), "√2 is above 1.41.")
    short = proof.have(
        Implies(y <= 4 * x, 4 * y <= allowance(2 * y, x)),
        "With y ≤ 4x, √(2yx) is at least y/√2, and x is at least y/4.",
        allowance,
    )
    return proof.have(
        And(
            allowance(y, x) >= 0,
            allowance(y, x) + 2 * old <= allowance(2 * y, x),
            Implies(y <= 4 * x, 4 * y <= allowance(2 * y, x)),
        ),
        "4.9·(1.41 − 1) is above 2.",
        ratio,
        short,
        allowance,
    )


def within_period(after: Term) -> Term:
    """The regret stays within the allowance, what the lead has spent, and the days' remainders."""
    period = length(after)
    own, age = rate(period), after + 1 - period
    excess = regret(after) - allowance(period, ln(n))
    return And(
        own * excess + lead(after) <= ln(n) + CURVATURE * own**2 * age,
        Implies(Eq(age, 0), excess <= 0),
    )


@lemma("doubling.invariant")
def invariant(proof: Proof) -> Fact:
    """At every moment the regret is within the allowance and the current period's share."""
    assume_rates(proof)
    price, period = ln(n), length(t)
    dates, grows = periods.calendar.at(T=t), growth.at(x=price, y=period)
    rated = periods.allowed_rate.at(k=period)
    stays = proof.have(
        Implies(
            Not(ends),
            And(
                Eq(length(t + 1), period),
                Eq(rate(length(t + 1)), today),
                Eq(allowance(length(t + 1), price), allowance(period, price)),
            ),
        ),
        "Within a period, the length, the rate and the allowance stay.",
        periods.update,
    )
    onward = proof.have(
        Implies(And(within_period(t), Not(ends)), within_period(t + 1)),
        "There a day moves regret out of the lead, and adds one remainder.",
        stays,
        periods.day,
        dates,
    )
    tuned = proof.have(
        Implies(
            And(within_period(t), ends, period >= 4 * price),
            regret(t + 1) <= allowance(period, price) + 2 * sqrt(period * price),
        ),
        "A tuned period ends with at most 2√(L ln n) more.",
        periods.day,
        dates,
        rated,
    )
    closed = proof.have(
        Implies(And(within_period(t), ends), regret(t + 1) <= allowance(length(t + 1), price)),
        "The next allowance covers that, and for a short period it covers 2 a day.",
        tuned,
        periods.crude.at(T=t + 1),
        grows,
        dates,
        periods.update,
        tuning.ln_n_positive,
    )
    renewed = proof.have(
        Implies(And(within_period(t), ends), within_period(t + 1)),
        "The next period then begins with the whole lead.",
        closed,
        periods.restart,
        dates,
        periods.update,
        periods.allowed_rate.at(k=length(t + 1)),
    )
    first = proof.have(
        within_period(syntax.term(0)),
        "So does the first.",
        periods.restart.at(t=0),
        periods.payment.at(t=0),
        periods.calendar.at(T=0),
        periods.allowed_rate.at(k=length(0)),
        growth.at(x=price, y=length(0)),
        tuning.ln_n_positive,
    )
    proof.defined(periods.calendar)
    return proof.induct(
        T,
        within_period(T),
        "A day ends its period or does not.",
        first,
        onward.at(t=T),
        renewed.at(t=T),
    )


@lemma("mwu.doubling")
def doubling(proof: Proof) -> Fact:
    """Without knowing T, the regret is at most 7√(T ln n) + 3 ln n."""
    assume_rates(proof)
    goal = bound(proof, "mwu.doubling", FACTS)
    price, period = ln(n), length(T)
    here, whole = sqrt(period * price), sqrt(T * price)
    positive_price = tuning.ln_n_positive
    tuned = proof.have(
        Implies(period >= 4 * price, regret(T) <= allowance(period, price) + 2 * here),
        "A tuned period adds at most 2√(L ln n) to the allowance.",
        invariant,
        periods.floor,
        periods.calendar,
        periods.allowed_rate.at(k=period),
    )
    fresh = proof.have(
        Implies(period > T, regret(T) <= allowance(period, price)),
        "A period that has not begun has added nothing.",
        invariant,
        periods.calendar,
    )
    early = And(whole >= 0, Implies(T <= 8 * price, 2 * T <= 7 * whole))
    early_roots = proof.have(early, "Compare the squares.", positive_price)
    later = Implies(period <= T, here <= whole), Implies(period <= 2 * T, 7 * here <= 10 * whole)
    later_roots = proof.have(And(*later), "And so here.", positive_price)
    limit = 7 * whole + 3 * price
    short = proof.have(
        Implies(Or(period < 4 * price, Eq(T, 0)), regret(T) <= limit),
        "While L < 4 ln n, T is below 8 ln n, and 2 a day is within the bound.",
        early_roots,
        periods.crude,
        periods.calendar,
        positive_price,
    )
    long = proof.have(
        Implies(And(period >= 4 * price, T >= 1), regret(T) <= limit),
        "After that, L ≤ T gives 4.9 + 2 ≤ 7, and L = T + 1 ≤ 2T gives 4.9·√2 ≤ 7.",
        tuned,
        fresh,
        later_roots,
        periods.calendar,
        allowance,
    )
    return proof.have(goal, "One of the two cases applies.", short, long, regret)
