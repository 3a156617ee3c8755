"""The periods, and one day of them.

The rate of a period of L days is any from 0.8r to r, where r = min(½, √(ln n / L)).
"""

from proofs.language import And, Eq, Fact, Implies, Not, Proof, Term, lemma, ln, sqrt, syntax, where
from proofs.language.definitions import Defined, define
from proofs.language.facts import Citation
from proofs.language.syntax import Notation, natural, sequence
from proofs.lemmas import linear, logarithm, potential, setting, totals, tuning
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.playing import Played, played
from proofs.lemmas.setting import HALF, T, assume_an_expert, cost, i, j, k, n, t
from reference import bounds
from reference.algorithms.doubling import DoublingRule
from reference.algorithms.linear import SLOWEST_SHARE, capped_rate, tuned_rate

SAMPLES = [{"rate": lambda length: tuned_rate(3, max(1, length))}]

L = natural("L")
rate = sequence("rate", shown=Notation("η({0})", "the rate for a period of that length"))


class AtAnyRates(DoublingRule):
    def rate(self, length: Term, math: bounds.Math) -> Term:
        return rate(length)


run = played(AtAnyRates, name="doubling", doubling=True)
weight: Defined = run.weights
paid, length, expected = run.score, run.length, run.expected
regret = define(
    "doubling.regret",
    (T,),
    paid(T) - setting.over_days(cost(i, t)),
    given=(n, i),
    shown=Notation("R_{0}", "the regret against expert i in the first T days"),
)
lead = define(
    "doubling.lead",
    (t,),
    ln(run.potential(t)) - ln(weight(i, t)),
    given=(n, i),
    shown=Notation("D^{0:day}", "how far the potential is above expert i's weight, in logarithms"),
)
FACTS = run.facts

today = rate(length(t))
ends = t + 2 >= 2 * length(t)


def assume_rates(proof: Proof) -> None:
    assume_an_expert(proof)
    setting.assume_all(proof, bounds.signed_costs, FACTS)
    setting.assume_all(proof, bounds.several_experts, FACTS)
    capped = capped_rate(n, L, syntax)
    fits = And(rate(L) >= SLOWEST_SHARE * capped, rate(L) <= capped)
    proof.assume(Implies(L >= 1, fits), for_all=(L,))
    proof.defined(tuning.ln_n_positive)
    proof.example(
        cost=0, rate=lambda period: capped_rate(2, period, syntax), by=[logarithm.positive.at(x=2)]
    )


@lemma("doubling.calendar")
def calendar(proof: Proof) -> Fact:
    """The period of length L begins after L − 1 days, and is over after 2L − 1."""
    return proof.induct(
        T,
        And(length(T) >= 1, length(T) <= T + 1, 2 * length(T) >= T + 2),
        "The length doubles on just the day when the period is used up.",
        length,
    )


@lemma("doubling.update")
def update(proof: Proof) -> Fact:
    """A day is a day of MWU, and at the end of a period the weights go back to 1."""
    return proof.have(
        And(
            Eq(length(t + 1), where(ends, 2 * length(t), length(t))),
            Eq(weight(j, t + 1), where(ends, 1, weight(j, t) * (1 - today * cost(j, t)))),
        ),
        "Read it off the code of a day.",
        length,
        weight,
    )


@lemma("doubling.rate")
def allowed_rate(proof: Proof) -> Fact:
    """Each period's rate is allowed, and a period of 4 ln n days or more is tuned."""
    assume_rates(proof)
    proof.assume(k >= 1)
    proof.example(k=1)
    own = rate(k)
    proof.defined(tuning.root.at(x=ln(n), y=k))
    return proof.have(
        And(
            own > 0,
            own <= HALF,
            Implies(k >= 4 * ln(n), ln(n) + CURVATURE * own**2 * k <= 2 * own * sqrt(k * ln(n))),
        ),
        "From 4 ln n days on, the cap of ½ is not in the way.",
        tuning.ln_n_positive,
        tuning.root.at(x=ln(n), y=k),
        tuning.small.at(x=ln(n), y=k),
        tuning.balance.at(x=ln(n), y=k, eta=own),
    )


def small_steps(proof: Proof) -> Fact:
    return proof.have(
        And(today > 0, today <= HALF, abs(today * cost(j, t)) <= HALF),
        "A day takes at most half of a weight.",
        allowed_rate.at(k=length(t)),
        calendar.at(T=t),
    )


@lemma("doubling.positive")
def positive(proof: Proof) -> Fact:
    """Every weight stays positive."""
    assume_rates(proof)
    small = small_steps(proof)
    first = proof.have(weight(j, 0) > 0, "It starts at 1.", weight)
    return proof.induct(
        T,
        weight(j, T) > 0,
        "It takes a positive factor, or goes back to 1.",
        first,
        small.at(t=T),
        update.at(t=T),
    )


@lemma("doubling.potential_floor")
def floor(proof: Proof) -> Fact:
    """The potential is at least expert i's weight, so its lead is not negative."""
    assume_rates(proof)
    return proof.have(
        And(weight(i, T) > 0, run.potential(T) > 0, lead(T) >= 0),
        "Expert i is among the n.",
        positive.at(T=t),
        potential.part.at(weight=weight, t=T),
        lead,
    )


@lemma("doubling.payment")
def payment(proof: Proof) -> Fact:
    """Each day adds to the regret what the expected cost exceeds the expert's by."""
    return proof.have(
        And(Eq(regret(0), 0), Eq(regret(t + 1), regret(t) + expected(t) - cost(i, t))),
        "Read it off the code of a day.",
        regret,
        paid,
        expected,
    )


@lemma("doubling.crude")
def crude(proof: Proof) -> Fact:
    """No day adds more than 2 to the regret. That is enough for the short periods."""
    assume_rates(proof)
    between = totals.between.at(weight=weight, x=-1, y=1)
    average = proof.have(
        expected(t) <= 1, "No cost is above 1.", positive.at(T=t), between, expected
    )
    paid = payment.at(t=0), payment.at(t=T)
    reason = "The expert's cost is at least −1."
    return proof.induct(T, regret(T) <= 2 * T, reason, average.at(t=T), *paid)


@lemma("doubling.day")
def day(proof: Proof) -> Fact:
    """A day's regret is paid for out of the potential's lead, but for a small remainder."""
    assume_rates(proof)
    small = small_steps(proof)

    def updated(expert: Term) -> Term:
        return weight(expert, t) * (1 - today * cost(expert, t))

    own, whole, before = updated(i), setting.over_experts(updated(j)), floor.at(T=t)
    with proof.aside():
        alive = proof.have(weight(j, t) > 0, "The weights are positive.", positive.at(T=t))
        proof.have(1 - today * cost(j, t) > 0, "So are their factors.", small)
        proof.have(updated(j) > 0, "So are the updated weights.", small, alive)
    ceiling = proof.have(
        ln(whole) <= ln(run.potential(t)) - today * expected(t),
        "It is a day of MWU at the period's rate.",
        linear.day.at(weight=weight, eta=today),
        expected,
    )
    lost = today * cost(i, t)
    weight_floor = proof.have(
        ln(own) >= ln(weight(i, t)) - lost - CURVATURE * today**2,
        "Estimate ln(1 − x) from below; a cost's square is at most 1.",
        small.at(j=i),
        before,
        logarithm.shrink_lower.at(x=lost, y=weight(i, t), z=own),
    )
    stands = Implies(Not(ends), Eq(run.potential(t + 1), whole))
    carried = proof.have(
        Implies(Not(ends), Eq(lead(t + 1), ln(whole) - ln(own))),
        "So that is the next day's lead.",
        proof.add_up(j, stands, "Within a period the updates stand.", update),
        update.at(j=i),
        lead,
    )
    spent = proof.have(
        today * (expected(t) - cost(i, t)) + ln(whole) - ln(own) <= lead(t) + CURVATURE * today**2,
        "Subtract the floor from the ceiling.",
        ceiling,
        weight_floor,
        lead,
    )
    return proof.have(
        today * (regret(t + 1) - regret(t)) + where(ends, 0, lead(t + 1))
        <= lead(t) + CURVATURE * today**2,
        "At the end of a period, drop what is left of the lead, which is not negative.",
        spent,
        carried,
        potential.part.at(weight=lambda j, _: updated(j)),
        payment,
    )


@lemma("doubling.restart")
def restart(proof: Proof) -> Fact:
    """Each period begins with a lead of ln n."""
    assume_an_expert(proof)
    fresh = proof.add_up(
        j,
        And(Eq(run.potential(0), n), Implies(ends, Eq(run.potential(t + 1), n))),
        "n weights of 1 make n.",
        weight,
    )
    return proof.have(
        And(Eq(lead(0), ln(n)), Implies(ends, Eq(lead(t + 1), ln(n)))),
        "The potential is n, and the weight is 1.",
        fresh,
        update.at(j=i),
        proof.have(Eq(weight(i, 0), 1), "The weight starts at 1.", weight),
        lead,
        logarithm.one,
    )


def _assume_one_expert(proof: Proof) -> None:
    """Every period then has the same rate."""
    proof.assume(Eq(n, 1))
    proof.assume(Eq(rate(L), tuned_rate(1, 1)), for_all=L)


def _by_factors(proof: Proof, run: Played, *_: Citation) -> Fact:
    return proof.induct(t, weight(j, t) > 0, "By its factors.", weight)


_SEVERAL = Account(FACTS, drawn(run, positive.at(T=t)), assume_rates)
_ONE = Account(FACTS, drawn(run, _by_factors), _assume_one_expert)
ACCOUNTS = {DoublingRule: lambda _: [_SEVERAL, _ONE]}
