"""The inequalities on the potential Φ from which the bounds follow, checked day by day."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from gmpy2 import mpq

from reference import bounds, reals
from reference.bounds import BOUNDS, Facts
from reference.certify import rate_in
from reference.days import Day
from reference.play import AnyState, predict
from reference.settings import Settings


class Check(NamedTuple):
    """One theorem on one run. `share` is how much of what it allows the run took."""

    theorem: str
    holds: bool | None  # None where enclosures could not tell
    share: float | None = None


def potential_checks(
    settings: Settings, days: Sequence[Day], states: Sequence[AnyState]
) -> Iterator[Check]:
    """`states` are those that the rule gave: as each day began, and after the last."""
    if settings.algorithm == "hedge":
        yield _hedge_potential(settings, days, states)
        return
    potentials = [mpq(total.numerator, total.denominator) for total in _totals(states)]
    if not settings.prior:
        yield Check("potential.initial", potentials[0] == settings.n, 1.0)
    if settings.votes:
        yield from _drops(settings, days, states, potentials)
    elif not settings.doubling:
        yield _linear_potential(settings, states, potentials)


def _totals(states: Sequence[AnyState]) -> list[Any]:
    return [state.weights.total() for state in states]


def _allowances(settings: Settings) -> Iterator[tuple[str, Fraction]]:
    """Each theorem that applies, with the share of Φ that it lets a mistake leave."""
    beta = settings.beta
    assert beta is not None
    if beta == 0:
        yield "halving.drop", bounds.HALF
    allowances: dict[str, Callable[[Fraction], Fraction]] = {
        "wm": lambda eta: (1 + beta) / 2,
        "wm.half": lambda eta: Fraction(3, 4),
        "wm.eta": lambda eta: 1 - eta / 2,
        "wm.divide": lambda eta: 1 - eta / (2 * (1 + eta)),
    }
    for family, allowance in allowances.items():
        bound = BOUNDS[f"{family}.mistakes"]
        facts = Facts(settings.n, 0, 0, 0, eta=rate_in(bound.theorem, settings), beta=beta)
        if all(met for _, met in bound.hypotheses(facts, reals)):
            yield f"{family}.drop", allowance(facts.eta)


def _drops(
    settings: Settings, days: Sequence[Day], states: Sequence[AnyState], potentials: list[Any]
) -> Iterator[Check]:
    kept = [after / before for before, after in pairwise(potentials)]
    # A mistake by either account: the vote's or the score's.
    erred = [
        predict(settings, before.weights, day.values) != day.outcome or after.score > before.score
        for day, before, after in zip(days, states, states[1:], strict=False)
    ]
    most = max((share for share, mistake in zip(kept, erred, strict=True) if mistake), default=0)
    for theorem, allowance in _allowances(settings):
        holds = most <= allowance and max(kept, default=1) <= 1
        yield Check(theorem, holds, float(most / allowance))
        if theorem == "wm.drop":
            columns = zip(*(day.costs(settings).numerators for day in days), strict=True)
            floor = mpq(settings.beta) ** min(map(sum, columns), default=0)
            ceiling = mpq(allowance) ** states[-1].score * settings.n
            holds = floor <= potentials[-1] <= ceiling
            yield Check("wm.sandwich", holds, float(floor / ceiling))


def _linear_potential(
    settings: Settings, states: Sequence[AnyState], potentials: list[Any]
) -> Check:
    """Here each state's score is the exact cost of its day alone."""
    pairs = zip(potentials, potentials[1:], states[1:], strict=False)
    holds = all(after == before * (1 - settings.eta * day.score) for before, after, day in pairs)
    return Check("mwu.potential", holds, 1.0)


def _hedge_potential(settings: Settings, days: Sequence[Day], states: Sequence[AnyState]) -> Check:
    """Φ′ ≤ Φ (1 − η Σ pᵢ·costᵢ + η² Σ pᵢ·costᵢ²) for η ≤ 1, as far as enclosures can tell."""
    eta, potentials = settings.eta, _totals(states)
    assert eta is not None
    holds, share = True, 0.0
    for day, state, before, after, paid in zip(
        days, states, potentials, potentials[1:], states[1:], strict=False
    ):
        squares = state.weights.dot((day.values * day.values).enclose(before.bits))
        allowed = before * (1 - paid.score * eta) + squares * eta**2
        holds &= eta > 1 or after.lower <= allowed.upper
        share = max(share, float(after.lower / allowed.upper))
    return Check("hedge.potential", holds, share if eta <= 1 else None)
