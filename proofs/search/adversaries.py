"""Adversaries with a fixed plan, and one that answers the weights as the rule leaves them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from proofs.search.costs import Cost, case_of, values_of
from proofs.search.standings import Array
from reference import play
from reference.cases import Case
from reference.days import read_day
from reference.errors import InputError
from reference.settings import Settings


def stretches(*runs: tuple[int, Sequence[Any] | Array]) -> Array:
    """A table of doubles: each row, or group of rows, so many times over."""
    return np.vstack([np.tile(np.asarray(rows, float), (times, 1)) for times, rows in runs])


def one_against_the_rest(settings: Settings) -> Settings:
    """Two columns: expert 0, and everyone else."""
    return settings if settings.prior else replace(settings, counts=(1, settings.n - 1))


def _two_camps(settings: Settings, pairs: Iterable[tuple[Cost, Cost]], name: str) -> Case:
    rows = [[first] + [rest] * (settings.columns - 1) for first, rest in pairs]
    return case_of(settings, rows, name)


def alternating(settings: Settings, days: int, low: Cost = 0, high: Cost = 1) -> Case:
    """Expert 0 and the others take turns to be wrong."""
    turns = ((low, high), (high, low))
    return _two_camps(settings, (turns[day % 2] for day in range(days)), "alternating")


def reversal(settings: Settings, behind: int, ahead: int, low: Cost = 0, high: Cost = 1) -> Case:
    """Expert 0 alone is wrong for `behind` days, and then alone is right for `ahead` days."""
    return _two_camps(settings, [(high, low)] * behind + [(low, high)] * ahead, "reversal")


def restless(settings: Settings, days: int, steady: Cost) -> Case:
    """Expert 0 pays 1 and −1 in turn, which costs it only weight. The rest pay little."""
    return _two_camps(settings, (((-1) ** day, steady) for day in range(days)), "restless")


def _heavier_half(weights: Sequence[Any]) -> set[int]:
    taken, missing = set(), sum(weights)
    for column in sorted(range(len(weights)), key=weights.__getitem__, reverse=True):
        if missing > 0:
            taken.add(column)
            missing -= 2 * weights[column]
    return taken


def _leader(weights: Sequence[Any]) -> set[int]:
    return {weights.index(max(weights))}


VICTIMS: dict[str, Callable[[Sequence[Any]], set[int]]] = {
    "heavier half": _heavier_half,
    "leader": _leader,
    "all but the leader": lambda weights: set(range(len(weights))) - _leader(weights),
    "all but the last": lambda weights: set(range(len(weights))) - {weights.index(min(weights))},
    "expert 0": lambda weights: {0},
    "all but expert 0": lambda weights: set(range(1, len(weights))),
}


class Move(NamedTuple):
    """For so many days, charge the victims `high` and the others `low`."""

    victims: str
    low: Cost
    high: Cost
    days: int
    outcome: int


def adaptive(settings: Settings, moves: Iterable[Move]) -> Case:
    """Pick each day's victims by the weights in force. Under halving, expert 0 is never one."""
    bits = 64 if settings.algorithm == "hedge" else None
    state, rows, outcomes = play.opening(settings, bits), [], []
    for move in (each for each in moves for _ in range(each.days)):
        weights = (
            [entry.lower for entry in state.weights.entries] if bits else state.weights.numerators
        )
        victims = VICTIMS[move.victims](weights) - ({0} if settings.beta == 0 else set())
        row = [move.high if column in victims else move.low for column in range(len(weights))]
        rows.append(row)
        outcomes.append(move.outcome)
        day = read_day(settings, values_of(settings, row, move.outcome), move.outcome)
        try:
            state = play.advance(settings, state, day, bits)
        except InputError:
            break  # only a broken rule refuses such a day, and the audit will say so
    return case_of(settings, rows, "adaptive", outcomes)
