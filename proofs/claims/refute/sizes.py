"""Draws n, T and the rates, within the reach of a claim's conditions."""

from collections.abc import Mapping
from fractions import Fraction
from math import isclose
from typing import Any

import numpy as np

from proofs.claims.question import Question, Rates
from proofs.claims.refute.steering import near_edges, parameters, seems_met
from proofs.search.costs import Array

MOST_EXPERTS = 2.0**1000


def exact_rates(question: Question, drawn: Mapping[str, Array], run: int) -> dict[str, Fraction]:
    return {name: _exact_rate(question, drawn[name][run]) for name in question.free}


def _exact_rate(question: Question, rate: float) -> Fraction:
    """The simple fraction that a drawn rate stands for."""
    simple = Fraction(rate).limit_denominator(int(100 / min(rate or 1, 1)))
    if isclose(simple, rate, rel_tol=1e-12):
        return simple
    # Only a rule that draws its expert can be checked at the irrational rate itself.
    digits = 15 if question.pin and not question.model.votes else 2
    return Fraction(f"{rate:.{digits}g}")


def draw_experts(question: Question, share: Array, rng: np.random.Generator) -> Array:
    """From shares in [0, 1]: half are below 100, and the rest reach MOST_EXPERTS."""
    if question.model.prior:
        return np.full(len(share), float(question.model.n))
    exponent = np.where(share < 0.5, 12 * share, np.round(6 * (1000 / 6) ** (2 * share - 1)))
    near = near_edges(question, "n", {}, 2.0**exponent, rng)
    power = 2.0 ** np.round(np.log2(near))  # a large one is meant if it is all but a power of 2
    return np.clip(np.where(abs(near / power - 1) < 1e-12, power, np.round(near)), 1, MOST_EXPERTS)


def _draw_rate(
    question: Question, name: str, share: Array, known: dict[str, Array], rng: np.random.Generator
) -> Array:
    """From shares in [0, 1]: ½, ¼, … as often as all other small values.

    As far as the conditions allow, half of the draws lie as near to 1, or as far above it.
    """

    def allowed(rates: Array, otherwise: Array) -> Array:
        values = parameters(question, dict.fromkeys(question.free, rates))
        own = [each for each in question.conditions if each.names <= values.keys()]
        return np.where(seems_met(own, values), rates, otherwise)

    small = 2.0 ** (-1 - 11 * (2 * share % 1) ** 2)
    small = np.where(share < 0.5, 2.0 ** np.ceil(np.log2(small)), small)
    kind = share * 64 % 1
    large = allowed(np.where(kind < 0.6, 1 - small, np.minimum(0.5 / small, 64)), 1 - small)
    plain = allowed(np.where(kind < 0.5, small, large) * (kind > 0.02), small)
    rates = allowed(near_edges(question, name, known, plain, rng), plain)
    distinct, places = np.unique(rates, return_inverse=True)
    return np.array([float(_exact_rate(question, rate)) for rate in distinct])[places]


def draw_sizes(question: Question, n: Array, days: Array, rng: Any, shares: Any = None) -> Rates:
    """n, T and every parameter, fitted to the conditions. `shares` has a row to pick each rate."""
    days = np.round(near_edges(question, "T", {"n": n}, days, rng))
    if any("T" in given.names and given.names & {*question.free} for given in question.givens):
        # A rate such as 1/√T is a fraction only then.
        days = np.where(rng.random(len(n)) < 0.5, np.round(np.sqrt(days)) ** 2, days)
    shares = rng.random((len(question.free), len(n))) if shares is None else shares
    known = {"n": n, "T": days}
    for name, share in zip(question.free, shares, strict=True):
        known[name] = _draw_rate(question, name, share, known, rng)
    return known | parameters(question, {name: known[name] for name in question.free})
