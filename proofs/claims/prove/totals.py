"""Facts about the totals of a randomized run that the library has no use for, such as C ≤ T."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from proofs.language import And, Defined, Eq, Fact, Implies, Lemma, Proof, Sum, Term, ln, term
from proofs.lemmas import logarithm, sums
from proofs.lemmas.linear import LinearArgument
from proofs.lemmas.randomized import RandomizedRun
from proofs.lemmas.setting import HALF, T, eta, i, j, n, t

Range: TypeAlias = tuple[int, int]
_DAYS = "Add up the days."


def largest_square(costs: Range, total: Any, count: Any) -> Any:
    """What bounds a sum of squares or sizes of costs in this range, given their sum and number."""
    return {(0, 1): total, (-1, 0): -total}.get(costs, count)


def _within(total: Term, costs: Range, count: Any) -> Term:
    return And(costs[0] * count <= total, total <= costs[1] * count)


def plain_totals(
    proof: Proof,
    run: RandomizedRun,
    costs: Range,
    positive: Fact,
    payment: Fact | Lemma,
    spelled: Sequence[Defined] = (),
) -> list[Fact]:
    """Both totals lie in the range of the costs times T, and with one expert they are equal.

    `positive` gives weight(j, t) > 0, and `payment` that day t adds its expected cost.
    """
    whole, expected = run.potential(t), run.expected(t)
    each = proof.have(run.weight(j, t) > 0, "Every weight is positive.", positive)
    below = sums.one_below_total(proof, lambda expert: run.weight(expert, t), each)
    alive = proof.have(whole > 0, "It holds a positive weight.", below, each.at(j=i))
    between = proof.add_up(j, _within(run.weighted_cost, costs, whole), "By terms.", each, *spelled)
    average = proof.have(_within(expected, costs, 1), "Divide.", between, alive, run.expected)
    single = proof.have(
        And(
            Eq(Sum(run.weight(j, t), j, 1), run.weight(0, t)),
            Eq(
                Sum(run.weight(j, t) * run.cost(j, t), j, 1),
                run.weight(0, t) * run.cost(term(0), t),
            ),
        ),
        "A sum of one term is that term.",
    )
    alone = proof.have(
        Implies(Eq(n, 1), Eq(expected, run.cost(i, t))),
        "The one expert has all of the weight.",
        single,
        alive,
        run.expected,
    )
    paid = payment.at(t=0), payment.at(t=T)
    score, best = run.facts.score, run.facts.expert_score
    return [
        proof.induct(T, _within(best, costs, T), _DAYS, *spelled),
        proof.induct(T, _within(score, costs, T), _DAYS, average.at(t=T), *paid),
        proof.induct(T, Implies(Eq(n, 1), Eq(score, best)), _DAYS, alone.at(t=T), *paid),
    ]


def expert_squares(proof: Proof, run: RandomizedRun, costs: Range, *spelled: Defined) -> Fact:
    most = largest_square(costs, run.facts.expert_score, T)
    return proof.induct(T, run.facts.squares <= most, "Squaring shrinks a size up to 1.", *spelled)


def unrounded_bound(
    proof: Proof, argument: LinearArgument, initial: Lemma, *spelled: Defined
) -> Fact:
    """For costs in [0, 1]: η·C ≤ ln n − c·ln(1 − η), before ln(1 − η) is estimated."""
    run, facts, slope = argument.run, argument.run.facts, ln(1 - eta)
    paid, weight = run.cost(i, t), run.weight
    factor = 1 - eta * paid
    positive = proof.have(And(factor > 0, paid >= 0, paid <= 1), "The rate is below 1.", *spelled)
    chord = proof.have(
        ln(factor) >= paid * slope,
        "Both ends of the chord lie below the tangent at the factor.",
        positive,
        logarithm.one,
        logarithm.ratio_upper.at(x=factor, y=1),
        logarithm.ratio_upper.at(x=factor, y=1 - eta),
    )
    daily = proof.have(
        ln(weight(i, t + 1)) >= ln(weight(i, t)) + paid * slope,
        "The weight takes that factor.",
        chord,
        positive,
        argument.update.at(j=i),
        argument.positive.at(j=i, T=t),
        logarithm.product.at(x=weight(i, t), y=factor),
    )
    floor = ln(weight(i, T)) >= facts.expert_score * slope
    return proof.have(
        Implies(And(eta > 0, eta <= HALF), eta * facts.score <= ln(n) - facts.expert_score * slope),
        "The weight is part of the potential.",
        proof.induct(T, floor, _DAYS, daily.at(t=T), initial, logarithm.one),
        initial,
        argument.floor,
        argument.ceiling,
        logarithm.monotone.at(x=weight(i, T), y=run.potential(T)),
    )
