"""Hedge.

Multiply each weight by exp(−η·cost) in place of 1 − η·cost. No weight can then turn negative,
whatever the rate, and the floor is simply the expert's total cost. The work moves to the ceiling,
which needs Hoeffding's lemma on the mean of an exponential.
"""

from fractions import Fraction
from functools import partial
from typing import Any

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, Term, exp, lemma, ln, sqrt
from proofs.lemmas import discounting, exponential, logarithm, potential, tuning
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.discounting import WeightedDay, conclude, positive
from proofs.lemmas.playing import played
from proofs.lemmas.prior import assume_distribution, assume_prior, prior
from proofs.lemmas.setting import (
    HALF,
    T,
    assume_an_expert,
    bound,
    cost,
    eta,
    i,
    j,
    n,
    over_days,
    over_experts,
    t,
    x,
    y,
)
from reference.algorithms.hedge import ROUNDING_PRICE, SLOWEST_SHARE, HedgeRule

SAMPLES = [{"cost": [(0, -1, -HALF), (-HALF, -1, -1), (-1, 0, 0), (0, 0, -1), (0, -HALF, -1)]}]

HEADLINE = ("hedge.hoeffding", "hedge.tuned")

run = played("hedge")
weight, paid, expected = run.weights, run.score, run.expected(t)
today = WeightedDay(weight)
before, after = run.potential(t), run.potential(t + 1)

weighted_square = over_experts(weight(j, t) * cost(j, t) ** 2)
expected_square = weighted_square / before
FACTS = run.facts.but(expected_squares=over_days(expected_square))
C, c = FACTS.score, FACTS.expert_score


def _hedge_bound(proof: Proof, theorem: str) -> Term:
    proof.example(eta=HALF, cost=0)
    return bound(proof, theorem, FACTS)


def _logarithms(proof: Proof, lost: Term, *by: Fact) -> Fact:
    """From a day that leaves at most the share 1 − `lost` of the potential."""
    return proof.have(
        ln(after) <= ln(before) - lost,
        "Take logarithms: ln(1 − x) ≤ −x.",
        *by,
        logarithm.shrink_upper.at(x=lost, y=before, z=after),
    )


@lemma("hedge.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """With costs in [0, 1], at any rate, Hedge's regret is at most ln n / η + ηT/8."""
    goal, alive = _hedge_bound(proof, "hedge.hoeffding"), positive(proof, run)
    day = partial(discounting.hoeffding_day, proof, run, alive)
    return conclude(proof, run, goal, day, discounting.hoeffding_fall(run))


@lemma("hedge.potential")
def one_day(proof: Proof) -> Fact:
    """In a day the potential loses the share η of the mean cost, less a term of second order."""
    _hedge_bound(proof, "hedge.regret")
    alive = positive(proof, run)
    each = proof.have(
        weight(j, t + 1) <= weight(j, t) * (1 - eta * cost(j, t) + eta**2 * cost(j, t) ** 2),
        "The exponent lies in [−1, 1], where the exponential is below a parabola.",
        exponential.quadratic.at(x=eta * cost(j, t)),
        potential.positive.at(weight=weight, factor=today.factor),
        weight,
    )
    summed = proof.add_up(
        j,
        after <= before - eta * run.weighted_cost + eta**2 * weighted_square,
        "Add up the experts.",
        each,
    )
    return proof.have(
        after <= before * (1 - eta * expected + eta**2 * expected_square),
        "Take the potential out as a factor.",
        summed,
        alive,
        run.expected,
    )


@lemma("hedge.regret")
def regret(proof: Proof) -> Fact:
    """Hedge's regret is at most η times its own expected squared costs, plus ln n / η."""
    goal, alive = _hedge_bound(proof, "hedge.regret"), positive(proof, run)
    lost = eta * expected - eta**2 * expected_square

    def day() -> Fact:
        reason = "The exponential lies below a parabola."
        return _logarithms(
            proof, lost, proof.have(after <= before * (1 - lost), reason, one_day), alive
        )

    return conclude(
        proof,
        run,
        goal,
        day,
        lambda days: eta * paid(days) - eta**2 * Sum(expected_square, t, days),
    )


def _by_chord(proof: Proof, goal: Term, slope: Term, *by: Fact) -> Fact:
    """Where the chord leaves at most the share 1 − slope·mean of the potential."""
    alive = positive(proof, run)
    with proof.aside():
        rising = proof.have(
            slope > 0,
            "The exponential is increasing, and is 1 at 0.",
            exponential.zero,
            exponential.increasing.at(x=-eta, y=0),
            exponential.increasing.at(x=0, y=eta),
        )
    proof.defined(rising)

    def day() -> Fact:
        chord = proof.have(
            after <= before * (1 - slope * expected),
            "Each factor lies below the exponential's chord.",
            alive,
            *by,
            run.expected,
        )
        return _logarithms(proof, slope * expected, chord, alive)

    return conclude(proof, run, goal, day, lambda days: slope * paid(days), rising)


@lemma("hedge.small_loss")
def small_loss(proof: Proof) -> Fact:
    """Freund and Schapire's bound, which does not grow with the number of days."""
    goal = _hedge_bound(proof, "hedge.small_loss")
    return _by_chord(proof, goal, 1 - exp(-eta), discounting.chord.at(**today.sequences))


def _assume_range(proof: Proof, low: Any, high: Any) -> None:
    assume_an_expert(proof)
    proof.assume(cost(j, t) >= low, cost(j, t) <= high, for_all=(j, t))
    proof.assume(eta > 0)
    proof.example(eta=HALF, cost=0, x=-1, y=1)


@lemma("hedge.gains")
def gains(proof: Proof) -> Fact:
    """The same for costs in [−1, 0], which are gains in [0, 1]."""
    _assume_range(proof, -1, 0)
    slope, gained = exp(eta) - 1, WeightedDay(weight, lambda j, t: -cost(j, t), -eta)
    with proof.aside():
        turned = proof.add_up(
            j,
            And(Eq(gained.kept, today.kept), Eq(gained.weighted_cost, -run.weighted_cost)),
            "Turn the signs of the costs and of the rate.",
        )
    chord = discounting.chord.at(eta=-eta, **gained.sequences)
    return _by_chord(proof, C <= (eta * c + ln(n)) / slope, slope, turned, chord)


@lemma("hedge.spread_day")
def spread_day(proof: Proof) -> Fact:
    """Hoeffding's lemma for costs anywhere from x to y."""
    _assume_range(proof, x, y)
    proof.assume(x < y)
    alive, rate = positive(proof, run), eta * (y - x)
    moved = WeightedDay(weight, lambda j, t: (cost(j, t) - x) / (y - x), rate)
    hoeffding = proof.have(
        ln(moved.kept) <= ln(before) - rate * moved.mean + rate**2 / 8,
        "Move the costs to [0, 1], and scale the rate to match.",
        discounting.hoeffding.at(eta=rate, **moved.sequences),
    )
    each = proof.have(
        Eq(moved.factor(j, t), exp(eta * x) * today.factor(j, t)),
        "That multiplies every factor by exp(ηx).",
        exponential.of_sum.at(x=eta * x, y=-eta * cost(j, t)),
    )
    weighed = proof.add_up(j, Eq(moved.kept, exp(eta * x) * today.kept), "Add them up.", each)
    charged = proof.add_up(
        j,
        Eq((y - x) * moved.weighted_cost, run.weighted_cost - x * before),
        "The weighted costs move as each cost does.",
    )
    back = proof.have(
        And(Eq(ln(moved.kept), ln(after) + eta * x), Eq((y - x) * moved.mean, expected - x)),
        "Take logarithms, and divide by the potential.",
        weighed,
        charged,
        alive,
        run.expected,
        exponential.inverse.at(x=eta * x),
        logarithm.product.at(x=exp(eta * x), y=today.kept),
    )
    proof.defined(potential.part.at(weight=weight, t=t + 1))
    return proof.have(
        ln(after) <= ln(before) - eta * expected + rate**2 / 8,
        "The two terms in ηx cancel.",
        hoeffding,
        back,
    )


def _spread(proof: Proof, goal: Term, low: Any, high: Any, squared: Term) -> Fact:
    """`squared` is the square of η times the spread, over 8."""
    positive(proof, run)
    day = partial(
        proof.have,
        ln(after) <= ln(before) - eta * expected + squared,
        "Hoeffding's lemma, whose last term grows with the square of the costs' spread.",
        spread_day.at(x=low, y=high),
    )
    return conclude(proof, run, goal, day, lambda days: eta * paid(days) - squared * days)


@lemma("hedge.spread")
def spread(proof: Proof) -> Fact:
    """With costs anywhere from x to y, the second term grows with the square of y − x."""
    _assume_range(proof, x, y)
    proof.assume(x < y)
    goal = C <= c + ln(n) / eta + eta * (y - x) ** 2 * T / 8
    return _spread(proof, goal, x, y, (eta * (y - x)) ** 2 / 8)


@lemma("hedge.signed")
def signed(proof: Proof) -> Fact:
    """Costs in [−1, 1] have twice the spread, which makes the second term four times as large."""
    return _spread(proof, _hedge_bound(proof, "hedge.signed"), -1, 1, eta**2 / 2)


informed = played("hedge", name="informed", prior=prior)


@lemma("hedge.prior")
def from_prior(proof: Proof) -> Fact:
    """From a starting distribution p, the price of finding expert i is ln(1/pᵢ), not ln n."""
    assume_distribution(proof)
    goal = bound(proof, "hedge.prior", informed.facts.but(prior=prior(i)))
    alive, whole = positive(proof, informed), informed.potential(0)
    with proof.aside():
        same = proof.add_up(j, Eq(whole, over_experts(prior(j))), "Term by term.", informed.weights)
    first = proof.have(Eq(whole, 1), "The weights start at p.", same)
    day, fallen = (
        discounting.hoeffding_day(proof, informed, alive),
        discounting.hoeffding_fall(informed),
    )
    over = discounting.ceiling(proof, informed, fallen, first, day, start=1)
    return proof.have(
        goal,
        "Compare the two ends, and divide by η.",
        discounting.sandwich(proof, informed, over, prior(i)),
        logarithm.quotient.at(x=1, y=prior(i)),
    )


@lemma("hedge.balance")
def balance(proof: Proof) -> Fact:
    """The rate √(8x/y) makes x/η + ηy/8 least, and a slightly smaller one does nearly as well."""
    rate, least = sqrt(8 * x / y), sqrt(y * x / 2)
    proof.assume(x > 0, y > 0, eta >= SLOWEST_SHARE * rate, eta <= rate)
    proof.example(x=2, y=16, eta=1)
    roots = proof.have(
        And(rate > 0, Eq(8 * x, y * rate**2)), "That is what a root is.", tuning.root.at(x=8 * x)
    )
    quarter = proof.have(Eq(4 * least, y * rate), "Both are positive, with the same square.", roots)
    parabola = proof.have(
        rate**2 + eta**2 <= 2 * ROUNDING_PRICE * rate * eta,
        "With η = s·√(8x/y) this says 1 + s² ≤ 2.0002s, which holds from s = 0.99 to s = 1.",
        roots,
    )
    total = x / eta + eta * y / 8
    return proof.have(
        And(eta > 0, total <= ROUNDING_PRICE * least, Implies(Eq(eta, rate), Eq(total, least))),
        "Multiply by y/(8η).",
        roots,
        quarter,
        parabola,
    )


def _tuned(proof: Proof, theorem: str) -> Fact:
    goal = bound(proof, theorem, FACTS)
    several = proof.have(ln(n) > 0, "n ≥ 2.", logarithm.positive.at(x=n))
    proof.defined(several)
    balanced = balance.at(x=ln(n), y=T)
    before = proof.have(
        C <= c + ln(n) / eta + eta * T / 8,
        "Start from the bound at any rate.",
        several,
        balanced,
        hoeffding,
    )
    return proof.have(goal, "This rate balances the two terms.", before, several, balanced)


@lemma("hedge.tuned")
def tuned(proof: Proof) -> Fact:
    """At the rate √(8 ln n / T), the regret is at most √(T ln n / 2)."""
    proof.example(cost=0, T=4, eta=sqrt(8 * ln(2) / 4))
    return _tuned(proof, "hedge.tuned")


@lemma("hedge.tuned_rational")
def tuned_rational(proof: Proof) -> Fact:
    """Rounding that rate down by up to 1%, as the exact code does, costs 0.01% of the regret."""
    proof.example(cost=0, T=4, eta=Fraction(117, 100))
    return _tuned(proof, "hedge.tuned_rational")


def _accounts(settings: HedgeRule) -> list[Account]:
    if settings.prior:
        facts = informed.facts.but(prior=prior(i))
        return [Account(facts, drawn(informed, positive), partial(assume_prior, settings))]
    return [Account(FACTS, drawn(run, positive), sharper=(spread, gains), daily=(one_day,))]


ACCOUNTS = {HedgeRule: _accounts}
