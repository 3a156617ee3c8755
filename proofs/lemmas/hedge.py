"""Hedge.

Multiply each weight by exp(−η·cost) in place of 1 − η·cost. No weight can then turn negative,
whatever the rate, and the floor is simply the expert's total cost. The work moves to the ceiling,
which needs Hoeffding's lemma on the mean of an exponential.
"""

from fractions import Fraction
from functools import partial

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, Term, exp, lemma, ln, sqrt, term
from proofs.lemmas import discounting, exponential, logarithm, potential, setting, totals, tuning
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.discounting import conclude, factor, tell_positive
from proofs.lemmas.playing import played
from proofs.lemmas.prior import assume_distribution, assume_prior, prior
from proofs.lemmas.setting import HALF, T, bound, cost, eta, i, j, n, t, x, y
from reference.algorithms.hedge import ROUNDING_PRICE, SLOWEST_SHARE, HedgeRule

HEADLINE = ("hedge.hoeffding", "hedge.tuned")
SAMPLES = [{"cost": [(0, -1, -HALF), (-HALF, -1, -1), (-1, 0, 0), (0, -HALF, -1)]}]

run, informed = played("hedge"), played("hedge", name="informed", prior=prior)
weight, paid, expected = run.weights, run.score, run.expected(t)
before, after = run.potential(t), run.potential(t + 1)

weighted_square = setting.weighted(weight, lambda j, t: cost(j, t) ** 2)
expected_square = weighted_square / before
FACTS = run.facts.but(expected_squares=setting.over_days(expected_square))
INFORMED_FACTS = informed.facts.but(prior=prior(i))
C, c = FACTS.score, FACTS.expert_score


def _hedge_bound(proof: Proof, theorem: str) -> Term:
    proof.example(eta=HALF, cost=0)
    return bound(proof, theorem, FACTS)


def _assume_range(proof: Proof, low: Term | int, high: Term | int) -> None:
    setting.assume_an_expert(proof)
    setting.assume_costs(proof, low, high)
    proof.assume(eta > 0)
    proof.example(eta=HALF, x=-1, y=1)


def _logarithms(proof: Proof, lost: Term, *by: Fact) -> Fact:
    """From a day that leaves at most the share 1 − `lost` of the potential."""
    shrunk = logarithm.shrink_upper.at(x=lost, y=before, z=after)
    reason = "Take logarithms: ln(1 − x) ≤ −x."
    return proof.have(ln(after) <= ln(before) - lost, reason, *by, shrunk)


@lemma("hedge.hoeffding")
def hoeffding(proof: Proof) -> Fact:
    """With costs in [0, 1], at any rate, Hedge's regret is at most ln n / η + ηT/8."""
    goal = _hedge_bound(proof, "hedge.hoeffding")
    day = discounting.tell_hoeffding(proof, run, tell_positive(proof, run))
    return conclude(proof, run, goal, day, discounting.hoeffding_fall(run))


@lemma("hedge.potential")
def one_day(proof: Proof) -> Fact:
    """In a day the potential loses the share η of the mean cost, less a term of second order."""
    _hedge_bound(proof, "hedge.regret")
    alive = tell_positive(proof, run)
    each = proof.have(
        weight(j, t + 1) <= weight(j, t) * (1 - eta * cost(j, t) + eta**2 * cost(j, t) ** 2),
        "The exponent lies in [−1, 1], where the exponential is below a parabola.",
        exponential.quadratic.at(x=eta * cost(j, t)),
        discounting.positive.at(weight=weight),
        weight,
    )
    left = before - eta * run.weighted_cost + eta**2 * weighted_square
    summed = proof.add_up(j, after <= left, "Add up the experts.", each)
    goal = after <= before * (1 - eta * expected + eta**2 * expected_square)
    return proof.have(goal, "Take the potential out as a factor.", summed, alive, run.expected)


@lemma("hedge.regret")
def regret(proof: Proof) -> Fact:
    """Hedge's regret is at most η times its own expected squared costs, plus ln n / η."""
    goal, alive = _hedge_bound(proof, "hedge.regret"), tell_positive(proof, run)

    def fallen(days: Term) -> Term:
        return term(eta * paid(days) - eta**2 * Sum(expected_square, t, days))

    lost = eta * expected - eta**2 * expected_square
    left = proof.have(after <= before * (1 - lost), "Each factor lies below a parabola.", one_day)
    return conclude(proof, run, goal, _logarithms(proof, lost, left, alive), fallen)


def _by_chord(proof: Proof, goal: Term, slope: Term, chord: Fact) -> Fact:
    """Where each factor is at most 1 − slope·cost, by the exponential's `chord`."""
    alive, increasing = tell_positive(proof, run), exponential.increasing.at
    with proof.aside():
        ends = exponential.zero, increasing(x=-eta, y=0), increasing(x=0, y=eta)
        rising = proof.have(slope > 0, "The exponential is increasing, and is 1 at 0.", *ends)
    proof.defined(rising)
    left = proof.have(
        after <= before * (1 - slope * expected),
        "Each factor lies below the exponential's chord.",
        chord,
        totals.line.at(weight=weight, b=factor, z=1, x=1, y=-slope),
        alive,
        run.expected,
    )
    day = _logarithms(proof, slope * expected, left, alive)
    return conclude(proof, run, goal, day, lambda days: slope * paid(days), rising)


@lemma("hedge.small_loss")
def small_loss(proof: Proof) -> Fact:
    """Freund and Schapire's bound, which does not grow with the number of days."""
    goal = _hedge_bound(proof, "hedge.small_loss")
    return _by_chord(proof, goal, 1 - exp(-eta), exponential.chord.at(x=cost(j, t)))


@lemma("hedge.gains")
def gains(proof: Proof) -> Fact:
    """The same for costs in [−1, 0], which are gains in [0, 1]."""
    _assume_range(proof, -1, 0)
    slope, chord = exp(eta) - 1, exponential.chord.at(x=-cost(j, t), eta=-eta)
    return _by_chord(proof, C <= (eta * c + ln(n)) / slope, slope, chord)


@lemma("hedge.spread")
def spread(proof: Proof) -> Fact:
    """With costs anywhere from x to y, the second term grows with the square of y − x."""
    _assume_range(proof, x, y)
    proof.assume(x < y)
    goal, left_over = C <= c + ln(n) / eta + eta * (y - x) ** 2 * T / 8, (eta * (y - x)) ** 2 / 8
    day = proof.have(
        ln(after) <= ln(before) - eta * expected + left_over,
        "Hoeffding's lemma, whose last term grows with the square of the costs' spread.",
        tell_positive(proof, run),
        discounting.spread.at(weight=weight),
        run.expected,
    )
    return conclude(proof, run, goal, day, lambda days: eta * paid(days) - left_over * days)


@lemma("hedge.signed")
def signed(proof: Proof) -> Fact:
    """Costs in [−1, 1] have twice the spread, which makes the second term four times as large."""
    goal = _hedge_bound(proof, "hedge.signed")
    general = proof.have(
        C <= c + ln(n) / eta + eta * term(2) ** 2 * T / 8,
        "Hoeffding's bound grows with the square of the costs' spread, which is 2.",
        spread.at(x=-1, y=1),
    )
    return proof.have(goal, "Four eighths make a half.", general)


@lemma("hedge.prior")
def from_prior(proof: Proof) -> Fact:
    """From a starting distribution p, the price of finding expert i is ln(1/pᵢ), not ln n."""
    assume_distribution(proof)
    goal, whole = bound(proof, "hedge.prior", INFORMED_FACTS), informed.potential(0)
    day = discounting.tell_hoeffding(proof, informed, tell_positive(proof, informed))
    shares = setting.over_experts(prior(j))
    first = proof.add_up(j, Eq(whole, shares), "The weights start at p.", informed.weights)
    fallen = discounting.hoeffding_fall(informed)
    over = potential.tell_ceiling(proof, informed, fallen, day, first, start=1)
    under = discounting.tell_floor(proof, informed, ln(prior(i)) - eta * c)
    flipped = logarithm.quotient.at(x=1, y=prior(i))
    return proof.have(goal, "Compare the two, and divide by η.", under, over, flipped)


@lemma("hedge.balance")
def balance(proof: Proof) -> Fact:
    """The rate √(8x/y) makes x/η + ηy/8 least, and a slightly smaller one does nearly as well."""
    rate, least = sqrt(8 * x / y), sqrt(y * x / 2)
    proof.assume(x > 0, y > 0, eta >= SLOWEST_SHARE * rate, eta <= rate)
    proof.example(x=2, y=16, eta=1)
    roots = tuning.root.at(x=8 * x)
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
    balanced = tuning.ln_n_positive, balance.at(x=ln(n), y=T)
    proof.defined(tuning.ln_n_positive)
    general = C <= c + ln(n) / eta + eta * T / 8
    before = proof.have(general, "Start from the bound at any rate.", hoeffding, *balanced)
    return proof.have(goal, "This rate balances the two terms.", before, *balanced)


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
        assume = partial(assume_prior, settings)
        return [Account(INFORMED_FACTS, drawn(informed, tell_positive), assume)]
    return [Account(FACTS, drawn(run, tell_positive), sharper=(spread, gains), daily=(one_day,))]


ACCOUNTS = {HedgeRule: _accounts}
