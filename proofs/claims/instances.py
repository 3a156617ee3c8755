"""Shows that a claim's conditions can be met: from contradictory ones, anything follows.

When all experts pay the same each day, so does the algorithm, whatever its rate. Such a run needs
no playing, so it may be of any size, and its rate may be irrational.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from proofs.claims.formulas import Comparison, Term, parts, value
from proofs.claims.question import Question, truth
from proofs.claims.sizes import draw_experts, draw_sizes, exact_rate
from proofs.claims.steering import DOUBLES, near_edges, parameters, seems_met
from reference import reals
from reference.errors import UndecidedError
from reference.settings import BETA_RULES

_DRAWS = 4000
_EXACT_TRIES = 20


def can_be_met(question: Question) -> bool:
    """True only if exact values show it."""
    pin = pinned_formula(question)
    others = [given for given in question.givens if not pin or given is not pin[0]]
    with np.errstate(all="ignore"):
        draws = list(_draws(question, others, pin and pin[1]))
    for n, days, paid, drawn in draws:
        values = question.values(Fraction(n), Fraction(days), Fraction(paid), Fraction(paid))
        with suppress(UndecidedError):
            if pin and not all(truth(need, values) for need in pin[0].requirements()):
                continue
            rate = value(pin[1], values, reals) if pin else exact_rate(question, drawn)
            values |= _exact_parameters(question, rate)
            if (rate is None or question.allows(rate)) and all(truth(g, values) for g in others):
                return True
    return False


def pinned_formula(question: Question) -> tuple[Comparison, Term] | None:
    """A condition that gives the free parameter by a formula in n, T and the best total."""
    for given in question.givens:
        for name, formula in ((given.left, given.right), (given.right, given.left)):
            names = {part for part in parts(formula) if isinstance(part, str)}
            if given.relation == "=" and name == question.free and names <= {"n", "T", "m", "c"}:
                return given, formula
    return None


def _draws(question: Question, givens: list[Comparison], formula: Term | None) -> Iterator[Any]:
    """Values of n, T, everyone's cost and the rate that seem to meet the conditions."""
    rng = np.random.default_rng(0)
    n = draw_experts(question, rng.random(_DRAWS) ** 2, rng)
    days = np.floor(2 ** rng.uniform(-1, 40, _DRAWS))
    n, days, rate = draw_sizes(question, n, days, rng.random(_DRAWS), rng)
    known = {"n": n, "T": days} | (parameters(question, rate) if formula is None else {})
    low, high = (0, 0) if question.model.beta == 0 else question.cost_range
    paid = days * rng.choice([low, 0, high, (low + high) / 2], _DRAWS)
    for name in ("m", "c", "M", "C"):
        paid = near_edges(question, name, known, paid, rng)
    paid = np.clip(np.round(paid), low * days, high * days)
    prior = float((question.model.prior or [1])[0])
    values = question.values(n, days, paid, paid, p=prior)
    if formula is not None:
        rate = np.broadcast_to(value(formula, values, DOUBLES), n.shape)
    met = seems_met(givens, values | parameters(question, rate))
    met = met & (question.allows(rate) if question.free else np.full(_DRAWS, True))
    for place in np.flatnonzero(met)[:_EXACT_TRIES]:
        yield int(n[place]), int(days[place]), int(paid[place]), rate[place]


def _exact_parameters(question: Question, rate: Any) -> dict[str, Any]:
    values = {"eta": question.eta, "beta": question.model.beta}
    if question.free == "eta":
        values = {"eta": rate, "beta": BETA_RULES[question.options.get("rule", "subtract")](rate)}
    elif question.free == "beta":
        values["beta"] = rate
    return values | {"p": (question.model.prior or [None])[0]}
