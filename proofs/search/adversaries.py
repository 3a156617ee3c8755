"""Adversaries with a fixed plan, and those that answer the weights as the rule leaves them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from proofs.search.costs import Array, case_of
from proofs.search.lockstep import Adversary, play_together
from reference.algorithm import Algorithm
from reference.cases import Case

PHASES = 3
CAMP_GENES = 6 * PHASES
_LEVELS = np.array([0] * 12 + [2.0**-k for k in range(8, 0, -1)] + [0.5, 0.75, 0.875] + [1] * 12)


def stretches(*runs: tuple[int, Sequence[Any] | Array]) -> Array:
    """A table of doubles: each row, or group of rows, so many times over."""
    return np.vstack([np.tile(np.asarray(rows, float), (times, 1)) for times, rows in runs])


def _one_and_the_rest(settings: Algorithm, pairs: Array, name: str) -> Case:
    return case_of(settings, np.repeat(pairs, [1, settings.columns - 1], axis=1), name)


def alternating(settings: Algorithm, days: int, low: float = 0) -> Case:
    """Expert 0 and the others take turns to be wrong."""
    return _one_and_the_rest(settings, np.resize([low, 1, 1, low], (days, 2)), "alternating")


def reversal(settings: Algorithm, behind: int, ahead: int, low: float = 0) -> Case:
    """Expert 0 alone is wrong for `behind` days, and then alone is right for `ahead` days."""
    return _one_and_the_rest(settings, stretches((behind, [1, low]), (ahead, [low, 1])), "reversal")


def feint(settings: Algorithm, turns: int, ahead: int) -> Case:
    """Expert 0 and the others take turns to be wrong, and then it alone is right."""
    pairs = stretches((turns // 2, [[0, 1], [1, 0]]), (ahead, [0, 1]))
    return _one_and_the_rest(settings, pairs, "feint")


def restless(settings: Algorithm, days: int, steady: float) -> Case:
    """Expert 0 pays 1 and −1 in turn, which costs it only weight. The rest pay little."""
    return _one_and_the_rest(settings, np.resize([1, steady, -1, steady], (days, 2)), "restless")


def _heavier_half(weights: Array) -> Any:
    order = np.argsort(-weights, kind="stable")
    reached = weights[order].cumsum()
    return (2 * (reached - weights[order]) < reached[-1])[order.argsort()]


# From the weights and the experts' numbers: whom to charge.
VICTIMS: dict[str, Callable[[Array, Array], Any]] = {
    "heavier half": lambda weights, experts: _heavier_half(weights),
    "leader": lambda weights, experts: experts == weights.argmax(),
    "all but the leader": lambda weights, experts: experts != weights.argmax(),
    "all but the last": lambda weights, experts: experts != weights.argmin(),
    "expert 0": lambda weights, experts: experts == 0,
    "all but expert 0": lambda weights, experts: experts != 0,
}


class Move(NamedTuple):
    """For so many days, charge the victims `high` and the others `low`."""

    victims: str
    low: float
    high: float
    days: int
    outcome: int


def adaptive(settings: Algorithm, moves: Sequence[Move]) -> Case:
    """Pick each day's victims by the weights in force."""
    daily = [move for move in moves for _ in range(move.days)]
    experts, outcomes = np.arange(settings.columns), np.array([move.outcome for move in daily])

    def adversary(day: int, weights: Array) -> Array:
        victims, low, high, *_ = daily[day]
        return np.where(VICTIMS[victims](weights, experts), high, low)

    start = np.array(settings.starting_weights, float)
    rows, _ = play_together(settings, start, adversary, outcomes)
    return case_of(settings, rows, "adaptive", outcomes)


def coins(biases: Array, costs: tuple[int, int], rng: np.random.Generator) -> Adversary:
    """Charges each expert with the run's chance, or where that is negative the leader alone."""

    def adversary(day: int, weights: Array) -> Array:
        tossed = rng.random(weights.shape) < biases
        leads = np.arange(len(weights))[:, None] == weights.argmax(axis=0)
        return np.take(costs, np.where(biases < 0, leads, tossed))

    return adversary


def two_camps(genes: Array, days: Array, costs: tuple[int, int], is_whole: bool) -> Adversary:
    """Charges two camps of like experts by whether the first holds more than a certain share.

    Each phase has its own share and costs. That covers alternation, reversal, a lone good expert,
    and small costs that let it catch up. `genes` has CAMP_GENES rows of numbers in [0, 1].
    """
    ends = np.sort(genes[:PHASES] * days, axis=0)[:-1]
    plans = genes[PHASES:].reshape(PHASES, -1, len(days))
    marks = np.clip(1.5 * plans[:, 0] - 0.25, 0, 1)
    levels = _LEVELS[(plans[:, 1:] * (len(_LEVELS) - 1)).round().astype(int)]
    levels = costs[0] + (costs[1] - costs[0]) * (levels.round() if is_whole else levels)
    runs = np.arange(len(days))

    def adversary(day: int, weights: Array) -> Array:
        phase = (day >= ends).sum(axis=0)
        ahead = 2 * (weights[0] >= marks[phase, runs] * (weights[0] + weights[1]))
        return np.array([levels[phase, ahead, runs], levels[phase, ahead + 1, runs]])

    return adversary
