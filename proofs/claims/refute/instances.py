"""Shows that a claim's conditions can be met: from contradictory ones, anything follows.

When all experts pay the same each day, so does the algorithm, whatever its rate. Such a run needs
no playing, so it may be of any size, and its rate may be irrational.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from proofs.claims.formula.tree import value
from proofs.claims.question import Question
from proofs.claims.refute.sizes import draw_experts, draw_sizes, exact_rates
from proofs.claims.refute.steering import DOUBLES, near_edges, parameters, seems_met
from reference.errors import UndecidedError

_DRAWS = 4000
_EXACT_TRIES = 20


def can_be_met(question: Question) -> bool:
    return any(instances(question))


def instances(question: Question) -> Iterator[dict[str, Any]]:
    """Exact values of the claim's names that meet its conditions."""
    drawn, seem_met = _draws(question)
    for place in np.flatnonzero(np.broadcast_to(seem_met, _DRAWS))[:_EXACT_TRIES].tolist():
        n, days, paid, switches = (Fraction(int(drawn[name][place])) for name in "nTck")
        values = question.values(n, days, paid, paid, k=switches, s=paid)
        rates: dict[str, Any] = exact_rates(question, drawn, place)
        with suppress(UndecidedError):
            if pin := question.pin:
                rates[pin.name] = pin.rate(values)
            if any(rate is None for rate in rates.values()):
                continue
            values |= question.parameters(rates) | {"p": (question.model.prior or [None])[0]}
            if all(condition.truth(values) for condition in question.unpinned_conditions):
                yield values


@np.errstate(all="ignore")
def _draws(question: Question) -> tuple[dict[str, Any], Any]:
    """Values of the claim's names in doubles, and which of them seem to meet the conditions."""
    rng = np.random.default_rng(0)
    n = draw_experts(question, rng.random(_DRAWS) ** 2, rng)
    drawn = draw_sizes(question, n, np.floor(2 ** rng.uniform(-1, 40, _DRAWS)), rng)
    days = drawn["T"]
    known = {"n": n, "T": days} if question.pin else drawn
    low, high = (0, 0) if question.has_perfect_expert else question.cost_range
    paid = days * rng.choice([low, 0, high, (low + high) / 2], _DRAWS)
    for name, sign in {"m": 1, "c": 1, "M": 1, "C": 1, "g": -1, "G": -1}.items():
        paid = sign * near_edges(question, name, known, sign * paid, rng)
    paid = np.clip(np.round(paid), low * days, high * days)
    switches = np.round(near_edges(question, "k", known, np.zeros(_DRAWS), rng))
    share = float((question.model.prior or [1])[0])
    values = {**drawn, **question.values(n, days, paid, paid, p=share, k=switches, s=paid)}
    rates = {name: drawn[name] for name in question.free}
    if pin := question.pin:
        rates[pin.name] = value(pin.formula, values, DOUBLES)
    met = seems_met(question.conditions, values | parameters(question, rates))
    if question.has_sequence:
        met = met & (switches < np.where(n > 1, days, np.minimum(days, 1)))
    return values, met
