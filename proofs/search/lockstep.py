"""Plays an algorithm on doubles, hundreds of runs at once. This proposes runs, and decides nothing.

An array has a row an expert and a column a run, and a parameter or n may be a row of numbers.
"""

from collections.abc import Callable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from proofs.search.costs import day_of, needs_perfect_expert
from proofs.search.standings import Array
from reference.algorithm import Algorithm
from reference.arithmetic import floats

# From the day and each run's weights: a cost for each expert of each run.
Adversary: TypeAlias = Callable[[int, Array], Any]

_FADED = 1e-290  # a weight below it is about to underflow
_SCALES = (-30, 1005)  # the powers of 2 between which the total weight is kept


class Together(NamedTuple):
    """Each array has the days along its first axis."""

    rows: Array  # as the adversary chose them
    costs: Array
    scores: Array  # before day one and after each day; NaN once the doubles have lost the run


def play_together(
    settings: Algorithm,
    start: Array,
    days: int,
    adversary: Adversary,
    outcomes: Array,
    copies: Any = 1,
) -> Together:
    """From the weights `start`. Each row stands for so many `copies` of an expert.

    `outcomes` has a row a day. Where some expert must never be wrong, that is expert 0.
    """
    exact = {name: value for name, value in vars(settings).items() if isinstance(value, Fraction)}
    settings = settings.but(**{name: np.float64(value) for name, value in exact.items()})
    vector, spared = _with_copies(copies), needs_perfect_expert(settings)
    math = _doubles(vector)
    rows, costs = np.zeros((2, days, *start.shape))
    scores = np.zeros((days + 1, start.shape[1]))
    is_lost = np.zeros(start.shape[1], bool)
    with np.errstate(all="ignore"):
        state = settings.start(start.view(vector), math)
        for day in range(days):
            rows[day] = adversary(day, np.asarray(state.weights) * copies)
            rows[day, 0] *= not spared
            today = day_of(settings, rows[day].view(vector), outcomes[day])
            costs[day], state = settings.costs(today, math), settings.day(state, today, math)
            # Scaling by a power of 2 keeps a tie a tie.
            scale = np.frexp(state.weights.total())[1]
            if (shift := scale.clip(*_SCALES) - scale).any():
                state = state._replace(weights=np.ldexp(state.weights, shift))
            weights = np.asarray(state.weights)
            is_lost |= ~((weights > _FADED) | (weights == 0)).all(axis=0) | ~weights.any(axis=0)
            scores[day + 1] = np.where(is_lost, np.nan, state.score)
    return Together(rows, costs, scores)


def _with_copies(copies: Any) -> type[floats.FloatVector]:
    class Camps(floats.FloatVector):
        def total(self) -> Any:
            return np.add.reduce(self.view(np.ndarray) * copies)

    return Camps


def _doubles(vector: type[floats.FloatVector]) -> SimpleNamespace:
    tables: dict[Any, Array] = {}

    def where(condition: Any, then: Any, otherwise: Any) -> Any:
        chosen = floats.where(condition, then, otherwise)
        return chosen.view(vector) if isinstance(chosen, floats.FloatVector) else chosen

    def tabulated(function: Callable[..., Any], *numbers: Any) -> Array:
        key = (function, *(np.asarray(each).tobytes() for each in numbers))
        if key not in tables:
            tables[key] = floats.tabulated(function, *numbers)
        return tables[key]

    return SimpleNamespace(**vars(floats) | {"where": where, "tabulated": tabulated})
