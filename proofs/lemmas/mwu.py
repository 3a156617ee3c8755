"""Multiplicative weights.

Follow an expert drawn in proportion to its weight, and shrink each weight by a share of its cost.
The potential now falls with the expected cost exactly, where a vote could count on half of it
only. The same sandwich gives a bound without the factor 2.
"""

from collections.abc import Callable

from proofs.language import And, Eq, Fact, Proof, Sum, Term, lemma, ln
from proofs.language.facts import Citation
from proofs.lemmas import linear, logarithm, potential, setting
from proofs.lemmas.accounts import Account, drawn
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.playing import Played, played
from proofs.lemmas.setting import HALF, T, assume_an_expert, bound, cost, eta, i, j, n, t
from reference.algorithms.linear import LinearRule

HEADLINE = ("mwu.unit_costs", "mwu.signed_costs")

run = played("mwu")

FACTS = run.facts
C, c, squares, magnitudes = FACTS.score, FACTS.expert_score, FACTS.squares, FACTS.magnitudes


def mwu_bound(proof: Proof, theorem: str) -> Term:
    proof.example(eta=HALF, cost=0)
    return bound(proof, theorem, FACTS)


def _factors(run: Played) -> setting.Table:
    return lambda expert, days: 1 - eta * run.cost(expert, days)


def positive(proof: Proof, run: Played, *by: Citation) -> Fact:
    """The side conditions of a run whose factors are 1 − η·cost, and positive."""
    weight, factor = run.weights, _factors(run)
    with proof.aside():
        proof.have(factor(j, t) > 0, "No day takes the whole of a weight.", *by)
        kept = potential.positive.at(weight=weight, factor=factor)
        return proof.have(weight(j, t) > 0, "So every weight stays positive.", kept, weight, *by)


def _assume_positive_factors(proof: Proof) -> None:
    proof.assume(1 - eta * cost(j, t) > 0, for_all=(j, t))
    proof.example(eta=HALF, cost=0)


@lemma("mwu.initial")
def initial(proof: Proof) -> Fact:
    """Every weight starts at 1, and so the potential at n."""
    start = And(Eq(run.weight(i, 0), 1), Eq(run.potential(0), n))
    return proof.have(
        start, "Read it off the code.", potential.even.at(weight=run.weight), run.weight
    )


@lemma("mwu.update")
def update(proof: Proof) -> Fact:
    """Each weight is multiplied by 1 − η·cost."""
    multiplied = Eq(run.weight(j, t + 1), run.weight(j, t) * (1 - eta * cost(j, t)))
    return proof.have(multiplied, "Read it off the code of a day.", run.weight)


@lemma("mwu.payment")
def payment(proof: Proof) -> Fact:
    """Each day adds the average of its costs, under the weights that it began with."""
    added = And(Eq(run.paid(0), 0), Eq(run.paid(t + 1), run.paid(t) + run.expected(t)))
    return proof.have(added, "Read it off the code of a day.", run.paid, run.expected)


@lemma("mwu.positive")
def stays_positive(proof: Proof) -> Fact:
    """While the factors are positive, so is each weight."""
    _assume_positive_factors(proof)
    return proof.have(run.weight(j, T) > 0, "On any day.", positive(proof, run).at(t=T))


@lemma("mwu.potential_floor")
def potential_floor(proof: Proof) -> Fact:
    """The potential is at least any one expert's weight."""
    _assume_positive_factors(proof)
    assume_an_expert(proof)
    return proof.have(
        And(run.weight(i, T) > 0, run.weight(i, T) <= run.potential(T)),
        "No weight is negative.",
        stays_positive.at(T=t),
        potential.part.at(weight=run.weight, t=T),
    )


@lemma("mwu.potential")
def one_day(proof: Proof) -> Fact:
    """The potential falls by the share η times the day's expected cost."""
    _assume_positive_factors(proof)
    proof.assume(n >= 1)
    proof.example(n=2)
    positive(proof, run)
    weight, before, after = run.weights, run.potential(t), run.potential(t + 1)
    multiplied = Eq(weight(j, t + 1), weight(j, t) * (1 - eta * cost(j, t)))
    updated = proof.have(multiplied, "Each weight takes its factor.", update)
    summed = proof.add_up(j, Eq(after, before - eta * run.weighted_cost), "Add them up.", updated)
    return proof.have(
        Eq(after, before * (1 - eta * run.expected(t))),
        "Expert j is drawn with the probability wⱼ/Φ, so the sum is Φ times the expected cost.",
        summed,
        potential.part.at(weight=weight, i=0),
        run.expected,
    )


def tell(
    proof: Proof,
    run: Played,
    goal: Term,
    drop: Citation,
    loss: Callable[[Term], Term],
    least: Term,
    why: str,
    *by: Citation,
) -> Fact:
    """The potential argument on one run. `by` is whatever else spells out the run's costs.

    The logarithm of expert i's factor is at `least` so much, and `loss` adds that up over the days.
    """
    weight, paid, expected = run.weights, run.score, run.expected(t)
    before, after, last = run.potential(t), run.potential(t + 1), ln(run.potential(T))
    first, lost = potential.tell_start(proof, run), eta * run.cost(i, t)
    dropped = proof.have(
        Eq(after, before * (1 - eta * expected)),
        "Each weight loses the share η of its cost, so Φ loses that of the expected cost.",
        drop,
        *by,
    )
    fallen = proof.have(
        ln(after) <= ln(before) - eta * expected,
        "Take logarithms: ln(1 − x) ≤ −x.",
        dropped,
        *(potential.part.at(weight=weight, i=0, t=days) for days in (t, t + 1)),
        logarithm.shrink_upper.at(x=eta * expected, y=before, z=after),
    )
    over = potential.tell_ceiling(proof, run, lambda days: eta * paid(days), first, fallen, *by)
    reason = f"ln(1 − x) ≥ −x − x² for |x| ≤ ½{why}."
    estimate = proof.have(ln(1 - lost) >= least, reason, logarithm.one_minus_lower.at(x=lost), *by)
    floor = proof.have(
        ln(weight(i, T)) >= -loss(T),
        "Expert i's weight starts at 1, and takes that factor each day.",
        estimate,
        logarithm.one,
        *by,
        potential.floor.at(weight=weight, factor=_factors(run), loss=loss),
        weight,
    )
    ends = And(-loss(T) <= last, last <= ln(n) - eta * paid(T))
    part = potential.part.at(weight=weight, t=T)
    sandwich = proof.have(ends, "The weight is part of the potential.", floor, part, over)
    return proof.have(goal, "Compare the two ends, and divide by η.", sandwich)


def _argue(proof: Proof, theorem: str, least: Term, why: str, loss: Callable[[Term], Term]) -> Fact:
    goal = mwu_bound(proof, theorem)
    positive(proof, run)
    return tell(proof, run, goal, one_day, loss, least, why)


def _own(days: Term) -> Term:
    return Sum(cost(i, t), t, days)


@lemma("mwu.unit_costs", notes="Maheshwari, “Randomization”")
def unit_costs(proof: Proof) -> Fact:
    """With costs in [0, 1], the algorithm pays at most 1 + η times any expert, plus ln n / η."""
    return _argue(
        proof,
        "mwu.unit_costs",
        -eta * (1 + eta) * cost(i, t),
        ", and a cost in [0, 1] is at least its square",
        lambda days: eta * (1 + eta) * _own(days),
    )


@lemma("mwu.signed_costs", notes="Maheshwari, “MWU with ±1-costs”")
def signed_costs(proof: Proof) -> Fact:
    """With costs in [−1, 1], the regret is at most ln n / η + ηT."""
    return _argue(
        proof,
        "mwu.signed_costs",
        -eta * cost(i, t) - eta**2,
        ", and a cost's square is at most 1",
        lambda days: eta * _own(days) + eta**2 * days,
    )


@lemma("mwu.second_order")
def second_order(proof: Proof) -> Fact:
    """The regret against an expert is at most η times its squared costs, plus ln n / η."""
    return _argue(
        proof,
        "mwu.second_order",
        -eta * cost(i, t) - eta**2 * cost(i, t) ** 2,
        "",
        lambda days: eta * _own(days) + eta**2 * Sum(cost(i, t) ** 2, t, days),
    )


@lemma("mwu.absolute")
def absolute(proof: Proof) -> Fact:
    """The same with the sizes of the costs in place of their squares."""
    goal = mwu_bound(proof, "mwu.absolute")
    known = proof.have(
        C <= c + eta * squares + ln(n) / eta, "Start from the squares.", second_order
    )
    smaller = proof.induct(T, squares <= magnitudes, "Within [−1, 1], squaring shrinks a size.")
    return proof.have(goal, "Put the one into the other.", known, smaller)


@lemma("mwu.sharp")
def sharp(proof: Proof) -> Fact:
    """The second-order bound, with 9/10 in front of the squares."""
    mwu_bound(proof, "mwu.second_order")
    return proof.have(
        C <= c + CURVATURE * eta * squares + ln(n) / eta,
        "The code's weights and payments are of that kind.",
        linear.sharp.at(**linear.of(run)),
        run.weights,
        run.score,
    )


@lemma("mwu.squares")
def few_squares(proof: Proof) -> Fact:
    """An expert's squared costs add up to at most T."""
    setting.assume_costs(proof, -1, 1)
    return proof.induct(T, squares <= T, "Each day's square is at most 1.")


def tell_unrounded(proof: Proof, run: Played, *by: Citation) -> Fact:
    proof.assume(eta >= 0, eta < 1)
    assume_an_expert(proof)
    proof.example(eta=HALF, cost=0)
    return proof.have(
        eta * run.score(T) <= ln(n) - run.facts.expert_score * ln(1 - eta),
        "The code's weights and payments are of that kind.",
        *by,
        linear.unrounded.at(**linear.of(run)),
        run.weights,
        run.score,
    )


@lemma("mwu.unrounded")
def unrounded(proof: Proof) -> Fact:
    """MWU's bound for costs in [0, 1] and any rate below 1, before ln(1 − η) is estimated."""
    setting.assume_costs(proof, 0, 1)
    return tell_unrounded(proof, run)


_ACCOUNT = Account(FACTS, drawn(run, positive), sharper=(sharp, unrounded), daily=(one_day,))
ACCOUNTS = {LinearRule: lambda settings: [] if settings.prior else [_ACCOUNT]}
