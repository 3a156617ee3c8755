"""Hedge: the potential argument with the factor exp(−η·cost)."""

from collections.abc import Callable
from fractions import Fraction

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, Term, exp, lemma, ln, sqrt, term
from proofs.lemmas import discounting, exponential, logarithm, tuning
from proofs.lemmas.discounting import Weighing
from proofs.lemmas.playing import played
from proofs.lemmas.prior import assume_distribution, prior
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
from reference.algorithms.hedge import ROUNDING_PRICE, SLOWEST_SHARE

run = played("hedge")
weight, paid = run.weights, run.score
today = Weighing(weight)
potential, mean, kept = today.potential, today.mean, today.kept

weighted_square = over_experts(weight(j, t) * cost(j, t) ** 2)
expected_square = weighted_square / potential(t)
FACTS = run.facts.but(expected_squares=over_days(expected_square))
C, c = FACTS.score, FACTS.expert_score

_alive = discounting.alive.at(**today.sequences)


@lemma("hedge.initial")
def initial(proof: Proof) -> Fact:
    """Every weight starts at 1, and so the potential at n."""
    proof.defined(weight)
    return discounting.even_start(proof, weight)


@lemma("hedge.update")
def update(proof: Proof) -> Fact:
    """Each weight is multiplied by exp(−η·cost)."""
    return proof.have(
        Eq(weight(j, t + 1), weight(j, t) * today.factor), "Read it off the code of a day.", weight
    )


@lemma("hedge.weight")
def positive(proof: Proof) -> Fact:
    """Every weight is positive."""
    return proof.have(
        weight(j, t) > 0,
        "It starts at 1, and takes exponentials as factors.",
        weight,
        discounting.log_weight.at(T=t, **today.sequences),
    )


@lemma("hedge.payment")
def payment(proof: Proof) -> Fact:
    """Each day adds the average of its costs, under the weights that it began with."""
    proof.assume(n >= 1)
    proof.defined(positive, _alive)
    return proof.have(
        And(Eq(paid(0), 0), Eq(paid(t + 1), paid(t) + mean)), "Read it off the code of a day.", paid
    )


def _hedge_bound(proof: Proof, theorem: str) -> Term:
    proof.example(eta=HALF, cost=0)
    return bound(proof, theorem, FACTS)


def _conclude(
    proof: Proof, goal: Term, fallen: Callable[[Term], Term], one_day: Fact, *more: Fact
) -> Fact:
    """From a day's fall of ln Φ to the bound."""
    squeezed = proof.have(
        fallen(T) <= eta * c + ln(n),
        "Put this into the sandwich. The potential starts at n, and the expert's weight at 1.",
        one_day,
        initial,
        payment,
        weight,
        discounting.sandwich.at(fallen=fallen, **today.sequences),
    )
    return proof.have(goal, "Divide.", squeezed, *more)


@lemma("hedge.potential")
def one_day(proof: Proof) -> Fact:
    """In a day the potential loses the share η of the mean cost, less a term of second order."""
    _hedge_bound(proof, "hedge.regret")
    proof.defined(positive, _alive)
    each = proof.have(
        weight(j, t + 1) <= weight(j, t) * (1 - eta * cost(j, t) + eta**2 * cost(j, t) ** 2),
        "The exponent lies in [−1, 1], where the exponential is below a parabola.",
        exponential.quadratic.at(x=eta * cost(j, t)),
        positive,
        update,
    )
    before, after = potential(t), potential(t + 1)
    summed = proof.add_up(
        j,
        after <= before - eta * today.weighted_cost + eta**2 * weighted_square,
        "Add up the experts.",
        each,
    )
    return proof.have(
        after <= before * (1 - eta * mean + eta**2 * expected_square),
        "Take the potential out as a factor.",
        summed,
        positive,
        _alive,
    )


@lemma("hedge.regret")
def regret(proof: Proof) -> Fact:
    """Hedge's regret is at most η times its own expected squared costs, plus ln n / η."""
    goal = _hedge_bound(proof, "hedge.regret")
    alive = proof.have(
        And(potential(t) > 0, kept > 0), "The weights are positive.", positive, _alive
    )
    proof.defined(alive)
    same = proof.add_up(j, Eq(potential(t + 1), kept), "Add up the experts' updates.", update)

    def fallen(days: Term) -> Term:
        return term(eta * paid(days) - eta**2 * Sum(expected_square, t, days))

    lost = eta * mean - eta**2 * expected_square
    daily = proof.have(
        ln(kept) <= ln(potential(t)) - (fallen(t + 1) - fallen(t)),
        "ln(1 − x) ≤ −x.",
        one_day,
        same,
        alive,
        payment,
        logarithm.shrink_upper.at(x=lost, y=potential(t), z=kept),
    )
    return _conclude(proof, goal, fallen, daily)


@lemma("hedge.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """With costs in [0, 1], at any rate, Hedge's regret is at most ln n / η + ηT/8."""
    return proof.have(
        _hedge_bound(proof, "hedge.hoeffding"),
        "Hedge pays the mean. The potential starts at n, and the expert's weight at 1.",
        initial,
        weight,
        paid,
        discounting.hoeffding.at(paid=paid, **today.sequences),
    )


@lemma("hedge.small_loss")
def small_loss(proof: Proof) -> Fact:
    """Freund and Schapire's bound, which does not grow with the number of days."""
    goal, lost = _hedge_bound(proof, "hedge.small_loss"), 1 - exp(-eta)
    some = proof.have(
        lost > 0,
        "exp(−η) is below exp 0.",
        exponential.increasing.at(x=-eta, y=0),
        exponential.zero,
    )
    proof.defined(some)
    daily = proof.have(
        ln(kept) <= ln(potential(t)) - (lost * paid(t + 1) - lost * paid(t)),
        "By the chord, the potential loses the share 1 − exp(−η) of the mean; and ln(1 − x) ≤ −x.",
        positive,
        _alive,
        payment,
        discounting.chord.at(**today.sequences),
        logarithm.shrink_upper.at(x=lost * mean, y=potential(t), z=kept),
    )
    return _conclude(proof, goal, lambda days: lost * paid(days), daily, some)


@lemma("hedge.gains")
def gains(proof: Proof) -> Fact:
    """The same for costs in [−1, 0], which are gains in [0, 1]."""
    proof.assume(cost(j, t) >= -1, cost(j, t) <= 0, for_all=(j, t))
    proof.assume(eta > 0)
    assume_an_expert(proof)
    proof.example(eta=HALF, cost=0)
    won, gained = exp(eta) - 1, Weighing(weight, lambda j, t: -cost(j, t), -eta)
    some = proof.have(won > 0, "exp η is at least 1 + η.", exponential.tangent.at(x=eta))
    proof.defined(some)
    turned = proof.add_up(
        j,
        And(Eq(gained.kept, kept), Eq(gained.weighted_cost, -today.weighted_cost)),
        "Turn the signs of the costs and of the rate.",
    )
    chord = proof.have(
        kept <= potential(t) * (1 - won * mean),
        "Each factor lies below the chord.",
        turned,
        positive,
        discounting.chord.at(eta=-eta, **gained.sequences),
    )
    daily = proof.have(
        ln(kept) <= ln(potential(t)) - (won * paid(t + 1) - won * paid(t)),
        "ln(1 − x) ≤ −x.",
        chord,
        positive,
        _alive,
        payment,
        logarithm.shrink_upper.at(x=won * mean, y=potential(t), z=kept),
    )
    return _conclude(
        proof, C <= (eta * c + ln(n)) / won, lambda days: won * paid(days), daily, some
    )


@lemma("hedge.spread")
def spread(proof: Proof) -> Fact:
    """With costs anywhere from x to y, the second term grows with the square of y − x."""
    proof.assume(cost(j, t) >= x, cost(j, t) <= y, for_all=(j, t))
    proof.assume(x < y, eta > 0)
    assume_an_expert(proof)
    proof.example(eta=HALF, cost=0, x=-1, y=1)
    alive = proof.have(
        And(potential(t) > 0, kept > 0), "The weights are positive.", positive, _alive
    )
    rate = eta * (y - x)
    moved = Weighing(weight, lambda j, t: (cost(j, t) - x) / (y - x), rate)
    hoeffding = proof.have(
        ln(moved.kept) <= ln(potential(t)) - rate * moved.mean + rate**2 / 8,
        "Move the costs to [0, 1], and scale the rate to match.",
        positive,
        discounting.hoeffding_day.at(eta=rate, **moved.sequences),
    )
    each = proof.have(
        Eq(moved.factor, exp(eta * x) * today.factor),
        "That multiplies every factor by exp(ηx).",
        exponential.of_sum.at(x=eta * x, y=-eta * cost(j, t)),
    )
    weighed = proof.add_up(j, Eq(moved.kept, exp(eta * x) * kept), "Add up the experts.", each)
    charged = proof.add_up(
        j,
        Eq((y - x) * moved.weighted_cost, today.weighted_cost - x * potential(t)),
        "The weighted costs move as each cost does.",
    )
    back = proof.have(
        And(Eq(ln(moved.kept), ln(kept) + eta * x), Eq((y - x) * moved.mean, mean - x)),
        "Take logarithms, and divide by the potential.",
        weighed,
        charged,
        alive,
        exponential.inverse.at(x=eta * x),
        logarithm.product.at(x=exp(eta * x), y=kept),
    )

    def fallen(days: Term) -> Term:
        return term(eta * paid(days) - rate**2 * days / 8)

    daily = proof.have(
        ln(kept) <= ln(potential(t)) - (fallen(t + 1) - fallen(t)),
        "The two terms in ηx cancel.",
        hoeffding,
        back,
        payment,
    )
    return _conclude(proof, C <= c + ln(n) / eta + eta * (y - x) ** 2 * T / 8, fallen, daily)


@lemma("hedge.signed")
def signed(proof: Proof) -> Fact:
    """Costs in [−1, 1] have twice the spread, which makes the second term four times as large."""
    return proof.have(_hedge_bound(proof, "hedge.signed"), "The spread is 2.", spread.at(x=-1, y=1))


informed = played("hedge", name="informed", prior=prior)


@lemma("hedge.prior")
def from_prior(proof: Proof) -> Fact:
    """From a starting distribution p, the price of finding expert i is ln(1/pᵢ), not ln n."""
    assume_distribution(proof)
    goal = bound(proof, "hedge.prior", informed.facts.but(prior=prior(i)))
    weight, whole = informed.weights, over_experts(informed.weights(j, 0))
    same = proof.add_up(j, Eq(whole, over_experts(prior(j))), "Each weight starts at pⱼ.", weight)
    start = proof.have(
        Eq(ln(whole) - ln(weight(i, 0)), ln(1 / prior(i))),
        "So the potential starts at 1.",
        same,
        weight,
        logarithm.quotient.at(x=1, y=prior(i)),
    )
    return proof.have(
        goal,
        "Hedge pays the mean.",
        start,
        weight,
        informed.score,
        discounting.hoeffding.at(weight=weight, paid=informed.score),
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
    return proof.have(
        goal, "This rate balances the two terms.", several, hoeffding, balance.at(x=ln(n), y=T)
    )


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
