"""Hedge with a falling rate.

The tuned rate needs the number of days. If that is unknown, let the rate fall as η/√t, and apply
it to each expert's whole cost so far. A falling rate gives some weight back, so the potential may
rise, yet the regret still grows only like √T. The proof follows the soft minimum of the totals at
a rate x, −ln(Σ exp(−x·total)/n)/x. A day raises it by nearly the algorithm's cost, and lowering
the rate only raises it further. Yet it stays within ln n / x of the best total.
"""

from collections.abc import Callable

from proofs.language import And, Eq, Fact, Proof, Sum, Term, exp, lemma, ln, sqrt, symbolic, term
from proofs.language.definitions import define
from proofs.language.syntax import Notation
from proofs.lemmas import discounting, exponential, logarithm, potential, setting, sums
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.exponential import mu
from proofs.lemmas.playing import played
from proofs.lemmas.setting import HALF, T, Table, cost, eta, i, j, mean, n, t, total, x, y, z
from reference.algorithms.anytime import AnytimeRule

HEADLINE = ("anytime.regret",)

run = played("anytime")
totals, paid, FACTS = run.totals, run.score, run.facts


def rate(day: Term) -> Term:
    return term(run.algorithm.rate(day, symbolic))


def _at(rate: Term) -> Table:
    """The weights that this rate would give, had it been in force all along."""
    return discounting.factors(totals, rate)


softest = define(
    "anytime.minimum",
    (x, t),
    (ln(n) - ln(total(_at(x)))) / x,
    given=(n,),
    shown=Notation("S({0}, {1})", "the soft minimum of the totals, at a rate and after some days"),
)


@lemma("anytime.alive")
def alive(proof: Proof) -> Fact:
    """At any rate, the potential is positive."""
    proof.assume(n >= 1)
    proof.example(n=2)
    each = exponential.inverse.at(x=-x * totals(j, t))
    summed = sums.positive.at(a=lambda j: _at(x)(j, t))
    return proof.have(total(_at(x)) > 0, "It is a sum of exponentials.", each, summed)


@lemma("anytime.positive")
def positive(proof: Proof) -> Fact:
    """Every weight is positive."""
    return proof.induct(
        t,
        run.weights(j, t) > 0,
        "It is 1 or an exponential.",
        run.weights,
        totals,
        exponential.inverse.at(x=-rate(t + 1 + 1) * totals(j, t + 1)),
    )


@lemma("anytime.payment")
def payment(proof: Proof) -> Fact:
    """Day t is paid for at the weights exp(−(η/√t)·total cost so far)."""
    proof.assume(n >= 1)
    proof.example(n=2)
    now = _at(rate(t + 1))
    proof.defined(alive.at(x=rate(t + 1)))
    coded, reason = Eq(run.weights(j, t), now(j, t)), "By the code. On day one every total is 0."
    each = proof.induct(t, coded, reason, run.weights, totals, exponential.zero)
    same = Eq(run.potential(t), total(now))
    charged = Eq(run.weighted_cost, setting.weighted(now))
    summed = proof.add_up(j, And(same, charged), "Add up the experts.", each)
    added = Eq(paid(t + 1), paid(t) + mean(now))
    return proof.have(And(same, added), "The day adds the mean cost.", summed, paid)


@lemma("anytime.day")
def one_day(proof: Proof) -> Fact:
    """At a fixed rate x, a day raises the soft minimum by its mean cost, less x/8."""
    setting.assume_costs(proof, 0, 1)
    proof.assume(n >= 1, x > 0)
    proof.example(n=2, x=1)
    proof.defined(alive)
    fixed, after = _at(x), total(_at(x), t + 1)
    summed = proof.add_up(
        j,
        Eq(after, setting.weighted(fixed, discounting.factors(rate=x))),
        "Each total grows by the day's cost.",
        totals,
        exponential.of_sum.at(x=-x * totals(j, t), y=-x * cost(j, t)),
    )
    fall = proof.have(
        ln(after) <= ln(total(fixed)) - x * mean(fixed) + x**2 / 8,
        "So this is a day of Hedge.",
        summed,
        exponential.inverse.at(x=-x * totals(j, t)),
        discounting.hoeffding.at(weight=fixed, eta=x),
    )
    raised = softest(x, t + 1) >= softest(x, t) + mean(fixed) - x / 8
    return proof.have(raised, "Divide by x.", fall, softest)


@lemma("exp.concave_power")
def concave_power(proof: Proof) -> Fact:
    """A power of at most 1 lies below its tangents, here that at exp z."""
    proof.assume(mu >= 0, mu <= 1)
    proof.example(mu=HALF)
    proof.defined(exponential.inverse.at(x=z))
    split = proof.have(
        And(Eq(exp(mu * x), exp(mu * z) * exp(-(z - x) * mu)), Eq(exp(-(z - x)), exp(x) / exp(z))),
        "Measure both exponents from z.",
        exponential.of_sum.at(x=mu * z, y=-(z - x) * mu),
        exponential.of_sum.at(x=z, y=-(z - x)),
        exponential.inverse.at(x=z),
    )
    return proof.have(
        exp(mu * x) <= exp(mu * z) * (1 - mu + mu * (exp(x) / exp(z))),
        "What is left lies below the exponential's chord.",
        split,
        exponential.inverse.at(x=mu * z),
        exponential.chord.at(x=mu, eta=z - x),
    )


@lemma("anytime.slower")
def slower(proof: Proof) -> Fact:
    """A lower rate y gives a higher soft minimum. This is the inequality of power means."""
    proof.assume(n >= 1, y > 0, y <= x)
    proof.example(n=2, x=1, y=HALF)
    fast, slow, share = total(_at(x)), total(_at(y)), y / x
    is_share = proof.have(And(share > 0, share <= 1, Eq(share * x, y)), "y is a share of x.")
    each = proof.have(
        _at(y)(j, t) <= exp(share * z) * (1 - share + share * (_at(x)(j, t) / exp(z))),
        "A slow weight is the fast one to the power y/x, and so below any tangent.",
        is_share,
        concave_power.at(mu=share, x=-x * totals(j, t)),
    )
    summed = proof.add_up(
        j,
        slow <= exp(share * z) * ((1 - share) * n + share * (fast / exp(z))),
        "Add up the experts.",
        each,
    )
    level = ln(fast / n)
    touching = proof.have(
        And(Eq(fast / exp(level), n), Eq(level, ln(fast) - ln(n))),
        "Take the tangent at the mean of the fast weights.",
        alive,
        exponential.of_logarithm.at(x=fast / n),
        logarithm.quotient.at(x=fast, y=n),
    )
    top = exp(share * level)
    below = proof.have(slow <= top * n, "Its slope then drops out.", summed.at(z=level), touching)
    logarithms = proof.have(
        ln(slow) <= share * level + ln(n),
        "Take logarithms.",
        below,
        alive.at(x=y),
        exponential.inverse.at(x=share * level),
        logarithm.scaled.at(z=slow, y=top, x=n),
    )
    return proof.have(softest(y, t) >= softest(x, t), "Divide by y.", logarithms, touching, softest)


@lemma("anytime.near_best")
def near_best(proof: Proof) -> Fact:
    """The soft minimum is within ln n / x of every expert's total."""
    setting.assume_an_expert(proof)
    proof.assume(x > 0)
    proof.example(x=1)
    own, whole = _at(x)(i, T), total(_at(x), T)
    below = proof.have(
        -x * totals(i, T) <= ln(whole),
        "The expert's weight is part of the potential.",
        exponential.inverse.at(x=-x * totals(j, T)),
        sums.term_at_most.at(a=lambda j: _at(x)(j, T)),
        exponential.inverse.at(x=-x * totals(i, T)),
        logarithm.monotone.at(x=own, y=whole),
    )
    own_total = proof.induct(T, Eq(totals(i, T), FACTS.expert_score), "Add up the days.", totals)
    return proof.have(
        softest(x, T) <= FACTS.expert_score + ln(n) / x, "Divide by x.", below, own_total, softest
    )


@lemma("anytime.rates")
def rates(proof: Proof) -> Fact:
    """The rates are positive and falling, and add up to at most 2η√T."""
    proof.assume(eta > 0)
    proof.example(eta=1)
    today, gap = rate(t + 1), sqrt(t + 1) - sqrt(t)
    roots = proof.have(
        And(sqrt(t + 1) > 0, gap > 0, sqrt(t + 1 + 1) >= sqrt(t + 1)), "Roots keep the order."
    )
    step = proof.have(1 <= 2 * gap * sqrt(t + 1), "The difference is (√(t + 1) − √t)².")
    return proof.have(
        And(rate(t + 1 + 1) > 0, rate(t + 1 + 1) <= today, today <= 2 * eta * gap),
        "Multiply by η/√(t + 1).",
        roots,
        step,
    )


def _in_potentials(proof: Proof, credit: Callable[[Term], Term], *steps: Fact) -> None:
    """The same as a floor, a ceiling and a day's fall of the potential that the code has."""

    def minimum(days: Term) -> Term:
        return (ln(n) - ln(run.potential(days))) / rate(days + 1)

    today, last = rate(T + 1), ln(run.potential(T))
    same = proof.have(Eq(softest(today, T), minimum(T)), "By definition.", softest, payment.at(t=T))
    proof.have(
        minimum(t + 1) - credit(t + 1) >= minimum(t) - credit(t),
        "So a day raises it by at least what is credited.",
        *(step.at(T=t) for step in (same, *steps[1:])),
        same.at(T=t + 1),
    )
    proof.have(
        And(-today * FACTS.expert_score <= last, last <= ln(n) - today * credit(T)),
        "Multiply by the rate.",
        same,
        steps[0],
        rates.at(t=T),
        near_best.at(x=today),
    )


@lemma("anytime.regret")
def regret(proof: Proof) -> Fact:
    """With no number of days given, the regret after T of them is at most √T (ln n / η + η/4)."""
    goal = setting.bound(proof, "anytime.regret", FACTS)
    proof.example(cost=0, eta=1)
    today, tomorrow = rate(T + 1), rate(T + 1 + 1)

    def credit(days: Term) -> Term:
        return term(paid(days) - eta * sqrt(days) / 4)

    played_day = proof.have(
        softest(today, T + 1) - credit(T + 1) >= softest(today, T) - credit(T),
        "The day is played at today's rate, an eighth of which is at most η(√(T + 1) − √T)/4.",
        rates.at(t=T),
        one_day.at(x=today, t=T),
        payment.at(t=T),
    )
    lowered = proof.have(
        softest(tomorrow, T + 1) >= softest(today, T + 1),
        "Then the rate falls.",
        rates.at(t=T),
        slower.at(x=today, y=tomorrow, t=T + 1),
    )
    first = proof.have(
        And(Eq(softest(x, 0), 0), Eq(paid(0), 0)),
        "Before day one every weight is 1, so both start at 0.",
        potential.even.at(weight=_at(x)),
        exponential.zero,
        totals,
        softest,
        paid,
    )
    ahead = proof.induct(
        T,
        softest(today, T) >= credit(T),
        "Add up the days.",
        first.at(x=rate(term(0) + 1)),
        played_day,
        lowered,
    )
    with proof.aside():
        _in_potentials(proof, credit, ahead, played_day, lowered)
    last = proof.have(
        credit(T + 1) <= Sum(cost(i, t), t, T + 1) + ln(n) / today,
        "On the last day, the rate need not fall.",
        ahead,
        played_day,
        rates.at(t=T),
        near_best.at(x=today, T=T + 1),
    )
    price = proof.have(Eq(ln(n) / today, sqrt(T + 1) * (ln(n) / eta)), "Put in the rate.")
    return proof.induct(T, goal, "With no days, nothing is paid.", last, price, paid)


ACCOUNTS = {AnytimeRule: lambda _: [Account(FACTS, drawn(run, positive), daily=(payment,))]}
