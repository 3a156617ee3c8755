"""Sizes at which even splits should break a claim about a vote, and the runs themselves."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import log2
from typing import Any

import numpy as np

from proofs.claims.question import Question, Rates
from proofs.claims.refute.sizes import draw_experts, draw_sizes, exact_rates
from proofs.claims.refute.steering import (
    DOUBLES,
    Candidate,
    Pool,
    Scores,
    near_edges,
    parameters,
    score,
)
from proofs.search.adversaries import even_splits
from proofs.search.costs import Array, losing_outcome
from reference.algorithms.majority import majority_limit
from reference.bounds import Facts

MOST_DAYS = 20_000
_DAYS_PLAYED_ANYWAY = 512  # longer runs are played only where they promise a refutation
_MOST_WORK = 200_000  # in days of a short run
_DRAWS = 20_000
_PLAIN_RATES = (Fraction(1, 2), Fraction(1, 10), Fraction(9, 10))


def small_splits(question: Question) -> Iterator[Pool]:
    levels = product(_PLAIN_RATES, repeat=len(question.free))
    choices = [dict(zip(question.free, each, strict=True)) for each in levels]
    rations = range(1 if question.has_perfect_expert else 4)
    for n, ration, rates in product(range(1, 13), rations, choices):
        yield _played(question, n, ration, rates, days=40, planned=40)


def promising_splits(question: Question, rng: np.random.Generator) -> Iterator[Pool]:
    """By rising length, the few sizes whose forecast comes out worst for the claim."""
    n = draw_experts(question, rng.random(_DRAWS), rng)
    rations = np.floor(MOST_DAYS ** rng.uniform(-0.2, 1, _DRAWS))
    for name in ("m", "c"):
        rations = np.round(near_edges(question, name, {"n": n}, rations, rng))
    rations *= not question.has_perfect_expert
    drawn = draw_sizes(question, n, np.round(MOST_DAYS ** rng.random(_DRAWS)), rng)
    mistakes = _forecast(n, drawn.get("beta", 0), rations)
    days = np.where(rng.random(_DRAWS) < 0.5, mistakes, np.maximum(drawn["T"], mistakes))
    scores = score(question, {**drawn, **question.values(n, days, mistakes, rations)})
    work = 0.0
    for place in _shortlist(days, scores):
        length = int(min(1.1 * mistakes[place] + 8, MOST_DAYS))
        rates = exact_rates(question, drawn, place)
        # The exact weights grow by the factor's digits each day, and each day takes longer.
        beta = question.parameters(rates).get("beta", Fraction(0))
        needed = length * (1 + length * log2(beta.denominator) / 20_000)
        if 0 <= beta <= 1 and work + needed <= _MOST_WORK:
            work += needed
            ration, planned = int(rations[place]), int(days[place])
            yield _played(question, int(n[place]), ration, rates, length, planned)


def _shortlist(days: Array, scores: Scores) -> Iterator[int]:
    """For each doubling of the days: the smallest run that promises to break it, and the worst."""
    orders = (np.where(scores.broken, scores.size, np.inf), scores.slack, scores.gap)
    shortest, longest = 0, 8
    while shortest < MOST_DAYS:
        fits = (shortest < days) & (days <= min(longest, MOST_DAYS))
        fits &= scores.broken if longest > _DAYS_PLAYED_ANYWAY else scores.slack < np.inf
        if len(places := np.flatnonzero(fits)):
            yield from dict.fromkeys(int(places[order[places].argmin()]) for order in orders)
        shortest, longest = longest, longest * 2


def _forecast(n: Array, beta: Any, rations: Array) -> Array:
    """Perfect splits follow `wm.mistakes` until one expert holds half of the weight.

    Few experts split less evenly, and the allowance for that is fitted to trials.
    """
    facts = Facts(n=n / 2, expert_score=rations, beta=np.maximum(beta, 1e-300))
    perfect = majority_limit(facts, DOUBLES)
    forecast = np.floor(perfect * (1 - 0.25 / n) * (1 - 2e-5)) + 1
    return np.asarray(np.maximum(forecast, rations))


def _played(question: Question, n: int, ration: int, rates: Rates, days: int, planned: int) -> Pool:
    """Every prefix of the run: as it is, and then with days on which nobody is wrong."""
    case = even_splits(question.settings(n, rates, counts=[n]), ration, days)
    outcome, length = losing_outcome(case.settings), len(case.values)
    costs = np.array(case.values, int).reshape(length, case.settings.columns) != outcome
    best = np.concatenate([[0], costs.cumsum(axis=0).min(axis=1)])[:, None]
    mistakes = np.arange(length + 1.0)[:, None]
    totals = np.maximum(mistakes, [0, planned, 2 * length])
    fixed = parameters(question, rates)

    def build(index: tuple[int, ...]) -> Candidate:
        total = int(totals[index])
        quiet = [[outcome] * case.settings.columns] * (total - index[0])
        rows = case.values[: index[0]] + quiet
        return Candidate(replace(case, values=rows, outcomes=[outcome] * total, id="claim"), rates)

    return Pool(question.values(float(n), totals, mistakes, best, **fixed), build)
