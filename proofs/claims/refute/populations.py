"""Hundreds of runs at once: the rules on doubles, against adversaries drawn at random."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from proofs.claims.question import Question
from proofs.claims.refute.sizes import Sizes, draw_experts, draw_sizes
from proofs.claims.refute.steering import Candidate, Pool, parameters
from proofs.search.batches import Batch
from proofs.search.costs import case_of, losing_outcome
from proofs.search.standings import Array
from reference import reals, rules
from reference.rates import tuned_rate

# From the day and each run's weights: a cost for each expert of each run.
Adversary: TypeAlias = Callable[[int, Array], Array]

_PHASE_GENES = 5
_PHASES = 3
GENES = 5 + _PHASES * (1 + _PHASE_GENES)  # and one more for each free parameter
_LEVELS = np.array([0] * 12 + [2.0**-k for k in range(8, 0, -1)] + [0.5, 0.75, 0.875] + [1] * 12)


def random_tables(question: Question, n: int, days: int, runs: int, rng: Any) -> Pool:
    """Costs by the toss of a coin that each run bends its own way, or else on the leader alone."""
    low, high = question.cost_range
    experts = np.full(runs, float(n))
    sizes = draw_sizes(question, experts, rng.integers(days + 1, size=runs), None, rng)
    shares = np.array([float(share) for share in question.model.prior or [1] * n])
    bias = rng.uniform(-0.3, 1, runs)

    def adversary(day: int, weights: Array) -> Array:
        leaders = np.arange(n)[:, None] == weights.argmax(axis=0)
        return np.where(np.where(bias < 0, leaders, rng.random((n, runs)) < bias), high, low)

    weights = np.repeat(shares[:, None], runs, axis=1)
    lucky = rng.random(runs) < 0.25
    return _play(question, sizes, days, weights, adversary, lucky, lambda run: range(n))


def two_camps(question: Question, genes: Array, days: int, rng: Any) -> Pool:
    """Two camps of like experts, charged by whether the first holds more than a certain share.

    Each of three phases has its own share and costs. That covers alternation, reversal, a lone
    good expert, and small costs that let it catch up. `genes` has a row a gene, in [0, 1].
    """
    (size, length, even, luck, pick), phases, rates = np.split(genes, [5, GENES])
    n = draw_experts(question, size, rng)
    sizes = draw_sizes(question, n, np.ceil(days * np.sqrt(length)), rates, rng)
    ends = np.sort(phases[:_PHASES] * sizes.days, axis=0)[:-1]
    plans = phases[_PHASES:].reshape(_PHASES, _PHASE_GENES, -1)
    marks = np.clip(1.5 * plans[:, 0] - 0.25, 0, 1)
    low, high = question.cost_range
    levels = _LEVELS[(plans[:, 1:] * (len(_LEVELS) - 1)).round().astype(int)]
    levels = low + (high - low) * (levels.round() if question.model.takes_advice else levels)
    if question.model.beta == 0:
        levels[:, 0::2] = 0
    levels[:, 1::2] = np.where(n == 1, levels[:, 0::2], levels[:, 1::2])
    runs = np.arange(len(n))

    def adversary(day: int, weights: Array) -> Array:
        phase = (day >= ends).sum(axis=0)
        ahead = 2 * (weights[0] >= marks[phase, runs] * (weights[0] + weights[1]))
        return np.array([levels[phase, ahead, runs], levels[phase, ahead + 1, runs]])

    if prior := question.model.prior:
        lone = (pick * (len(prior) - 1)).round().astype(int)
        shares = np.array([float(share) for share in prior])
        weights = np.array([shares[lone], np.where(n == 1, 1, 1 - shares[lone])])
        starts = np.array([shares[lone], shares[(lone == 0) % len(prior)]])

        def camps(run: int) -> Any:
            return [int(expert != lone[run]) for expert in range(len(prior))]

        return _play(question, sizes, days, weights, adversary, luck > 0.8, camps, starts)
    first = np.where(even > 0.8, np.ceil(n / 2), 1)
    weights = np.array([first, np.maximum(n - first, 1)])

    def counts(run: int) -> Any:
        pair = enumerate([int(first[run]), int(n[run]) - int(first[run])])
        return {camp: count for camp, count in pair if count}

    return _play(question, sizes, days, weights, adversary, luck > 0.8, counts)


def _play(
    question: Question,
    sizes: Sizes,
    days: int,
    weights: Array,
    adversary: Adversary,
    lucky: Array,
    columns: Callable[[int], Any],
    priors: Array | None = None,
) -> Pool:
    """Every prefix of every run. Ties go the algorithm's way in the runs that are `lucky`.

    `columns(run)` names the row of `weights` behind each column of that run's case, and is a
    mapping to the columns' counts where they have them.
    """
    model, fixed = question.model, parameters(question, sizes.rates)
    outcomes = np.where(lucky, 1 - losing_outcome(model), losing_outcome(model))
    fresh = weights.view(Batch)
    state = (rules.doubling_start if model.doubling else rules.start)(fresh)
    advance = _rule(question, sizes, fresh, outcomes)
    costs, scores = np.zeros((days + 1, *weights.shape)), np.zeros((days + 1, len(lucky)))
    sound = np.ones(len(lucky), bool)
    for day in range(days):
        costs[day + 1] = adversary(day, np.asarray(state.weights))
        if model.beta == 0:
            costs[day + 1, 0] = 0
        state = advance(state, costs[day + 1].view(Batch))
        # Scaling by a power of 2 keeps a tie a tie.
        scaled = np.ldexp(state.weights, -np.frexp(state.weights.total())[1])
        state = state._replace(weights=scaled)
        scores[day + 1] = state.score
        if model.beta != 0:
            # Once a weight has underflowed, the doubles no longer follow the run.
            sound &= np.asarray(scaled).min(axis=0) > 1e-300
            scores[day + 1, ~sound] = np.nan
    totals = costs.cumsum(axis=0)
    if model.prior:
        starts = np.broadcast_to(weights if priors is None else priors, totals.shape)
        fixed["p"] = np.take_along_axis(starts, totals.argmin(axis=1)[:, None], axis=1)[:, 0]
    prefixes = np.arange(days + 1.0)[:, None]
    values = question.values(sizes.n, prefixes, scores, totals.min(axis=1), **fixed)

    def build(index: tuple[int, ...]) -> Candidate:
        length, run = index
        rates, used = sizes.exact_rates(question, run), columns(run)
        counts = list(used.values()) if isinstance(used, dict) and sizes.n[run] > 2 else None
        settings = question.settings(int(sizes.n[run]), rates, counts)
        rows = [[Fraction(day[row]) for row in used] for day in costs[1 : length + 1, :, run]]
        return Candidate(case_of(settings, rows, "claim", [int(outcomes[run])] * length), rates)

    return Pool(values, build)


def _rule(
    question: Question, sizes: Sizes, fresh: Batch, outcomes: Array
) -> Callable[[Any, Batch], Any]:
    """One day of the algorithm, from its costs."""
    model, fixed = question.model, parameters(question, sizes.rates)
    if model.votes:
        tie = 1 - losing_outcome(model)
        return lambda state, costs: rules.majority_day(
            state, rules.wrong(costs, outcomes), outcomes, fixed["beta"], tie, model.lazy, np.where
        )
    if model.doubling:
        distinct, places = np.unique(sizes.n, return_inverse=True)
        rates: dict[int, Array] = {}

        def rate(length: int) -> Array:
            if length not in rates:
                tuned = [float(tuned_rate(int(n), length)) for n in distinct]
                rates[length] = np.array(tuned)[places]
            return rates[length]

        return lambda state, costs: rules.doubling_day(state, costs, rate, fresh, reals.where)
    if model.algorithm == "hedge":
        return lambda state, costs: rules.hedge_day(state, costs, fixed["eta"], np.exp)
    return lambda state, costs: rules.mwu_day(state, costs, fixed["eta"])
