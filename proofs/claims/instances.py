"""Shows that a claim's conditions can be met: from contradictory ones, anything follows.

When all experts pay the same each day, so does the algorithm, whatever its rate. Such a run needs
no playing, so it may be of any size, and its rate may be irrational.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from proofs.claims.formulas import value
from proofs.claims.question import Question, truth
from proofs.claims.sizes import draw_experts, draw_sizes, exact_rate
from proofs.claims.steering import DOUBLES, near_edges, parameters, seems_met
from reference.errors import UndecidedError

_DRAWS = 4000
_EXACT_TRIES = 20


def can_be_met(question: Question) -> bool:
    """True only if exact values show it."""
    with np.errstate(all="ignore"):
        draws = list(_draws(question))
    for n, days, paid, drawn in draws:
        values = question.values(Fraction(n), Fraction(days), Fraction(paid), Fraction(paid))
        with suppress(UndecidedError):
            rate = question.pinned_rate(values) if question.pin else exact_rate(question, drawn)
            if question.free and (rate is None or not question.allows(rate)):
                continue
            values |= question.parameters(rate) | {"p": (question.model.prior or [None])[0]}
            if all(truth(given, values) for given in question.other_givens):
                return True
    return False


def _draws(question: Question) -> Iterator[tuple[int, int, int, float]]:
    """Values of n, T, everyone's cost and the rate that seem to meet the conditions."""
    rng = np.random.default_rng(0)
    n = draw_experts(question, rng.random(_DRAWS) ** 2, rng)
    days = np.floor(2 ** rng.uniform(-1, 40, _DRAWS))
    n, days, rate = draw_sizes(question, n, days, rng.random(_DRAWS), rng)
    known = {"n": n, "T": days} | ({} if question.pin else parameters(question, rate))
    low, high = (0, 0) if question.model.beta == 0 else question.cost_range
    paid = days * rng.choice([low, 0, high, (low + high) / 2], _DRAWS)
    for name, sign in {"m": 1, "c": 1, "M": 1, "C": 1, "g": -1, "G": -1}.items():
        paid = sign * near_edges(question, name, known, sign * paid, rng)
    paid = np.clip(np.round(paid), low * days, high * days)
    values = question.values(n, days, paid, paid, p=float((question.model.prior or [1])[0]))
    if question.pin:
        rate = np.broadcast_to(value(question.pin.formula, values, DOUBLES), n.shape)
    met = seems_met(question.other_givens, values | parameters(question, rate))
    met = met & (question.allows(rate) if question.free else np.full(_DRAWS, True))
    for place in np.flatnonzero(met)[:_EXACT_TRIES]:
        yield int(n[place]), int(days[place]), int(paid[place]), rate[place]
