"""Draws the numbers of experts and days, and the rate, within the reach of a claim's conditions."""

from fractions import Fraction
from math import isclose
from typing import NamedTuple

import numpy as np

from proofs.claims.question import Question
from proofs.claims.steering import near_edges
from proofs.search.standings import Array

MOST_EXPERTS = 2.0**1000


class Sizes(NamedTuple):
    n: Array
    days: Array
    rate: Array  # of the free parameter; see `exact_rate`


def exact_rate(question: Question, rate: float) -> Fraction | None:
    """The simple fraction that a drawn rate stands for."""
    if not question.free:
        return None
    simple = Fraction(rate).limit_denominator(int(100 / rate))
    if isclose(simple, rate, rel_tol=1e-12):
        return simple
    # Only a rule that draws its expert can be checked at the irrational rate itself.
    digits = 15 if question.pin and not question.model.votes else 2
    return Fraction(f"{rate:.{digits}g}")


def whole(numbers: Array) -> Array:
    """The nearest whole numbers; a large one is the nearest power of 2 if it is all but one."""
    power = 2.0 ** np.round(np.log2(numbers))
    return np.where(abs(numbers / power - 1) < 1e-12, power, np.round(numbers))


def draw_experts(question: Question, share: Array, rng: np.random.Generator) -> Array:
    """From shares in [0, 1]: half are below 100, and the rest reach MOST_EXPERTS."""
    if question.model.prior:
        return np.full(len(share), float(question.model.n))
    exponent = np.where(share < 0.5, 12 * share, np.round(6 * (1000 / 6) ** (2 * share - 1)))
    near = near_edges(question, "n", {}, 2.0**exponent, rng)
    return np.clip(whole(near), 1, MOST_EXPERTS)


def draw_rates(
    question: Question, share: Array, known: dict[str, Array], rng: np.random.Generator
) -> Array:
    """From shares in [0, 1]: ½, ¼, … as often as all other values."""
    if not question.free:
        return np.full(len(share), np.nan)
    small = 2.0 ** (-1 - 11 * (2 * share % 1) ** 2)
    small = np.where(share < 0.5, 2.0 ** np.ceil(np.log2(small)), small)
    if question.free == "beta":
        small = np.where(share * 64 % 1 < 0.5, small, 1 - small)
    rates = near_edges(question, question.free, known, small, rng)
    rates = np.where(question.allows(rates), rates, small)
    distinct, places = np.unique(rates, return_inverse=True)
    return np.array([float(exact_rate(question, rate) or 0) for rate in distinct])[places]


def draw_sizes(
    question: Question, n: Array, days: Array, share: Array, rng: np.random.Generator
) -> Sizes:
    """Fit the days and the rate to the conditions. `share` picks the rate."""
    days = np.round(near_edges(question, "T", {"n": n}, days, rng))
    if any({"T", question.free} <= given.names for given in question.givens):
        # A rate such as 1/√T is a fraction only then.
        days = np.where(rng.random(len(n)) < 0.5, np.round(np.sqrt(days)) ** 2, days)
    return Sizes(n, days, draw_rates(question, share, {"n": n, "T": days}, rng))
