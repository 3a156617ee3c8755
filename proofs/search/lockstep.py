"""Plays an algorithm on doubles, hundreds of runs at once. This proposes runs, and decides nothing.

An array has a row an expert and a column a run, and a parameter or n may be a row of numbers.
"""

from collections.abc import Callable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from proofs.search.costs import Array, day_of, needs_perfect_expert
from reference.algorithm import Algorithm
from reference.arithmetic import floats

# From the day and each run's weights: a cost for each expert of each run.
Adversary: TypeAlias = Callable[[int, Array], Any]

_FADED = 1e-290  # a weight below it is about to underflow
_LEAST, _MOST = -30, 1005  # the powers of 2 between which the total weight is kept


def play_together(
    settings: Algorithm,
    start: Array,
    adversary: Adversary,
    outcomes: Array,
    copies: Any = None,
) -> tuple[Array, Array]:
    """Each day's row as the adversary chose it, and the totals before day one and after each day.

    A total is NaN once the doubles have lost the run. Each row of the weights `start` stands for
    so many `copies` of an expert. Where some expert must never be wrong, that is expert 0.
    """
    exact = {name: value for name, value in vars(settings).items() if isinstance(value, Fraction)}
    settings = settings.but(**{name: np.float64(value) for name, value in exact.items()})
    vector = floats.FloatVector if copies is None else _with_copies(copies)
    days, spared = len(outcomes), needs_perfect_expert(settings)
    math = _doubles(vector)
    rows = np.zeros((days, *start.shape))
    weights, scores = np.zeros((days + 1, *start.shape)), np.zeros((days + 1, *start.shape[1:]))
    with np.errstate(all="ignore"):
        state = settings.start(start.view(vector), math)
        weights[0] = state.weights
        for day in range(days):
            rows[day] = adversary(day, weights[day] if copies is None else weights[day] * copies)
            if spared:
                rows[day, 0] = 0
            state = settings.day(
                state, day_of(settings, rows[day].view(vector), outcomes[day]), math
            )
            # Scaling by a power of 2 keeps a tie a tie.
            total = state.weights.total()
            if np.count_nonzero((total < 2.0 ** (_LEAST - 1)) | (total >= 2.0**_MOST)):
                scale = np.frexp(total)[1]
                shift = scale.clip(_LEAST, _MOST) - scale
                state = state._replace(weights=np.ldexp(state.weights, shift))
            weights[day + 1], scores[day + 1] = state.weights, state.score
    is_kept = ((weights > _FADED) | (weights == 0)).all(axis=1) & weights.any(axis=1)
    return rows, np.where(np.logical_and.accumulate(is_kept), scores, np.nan)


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
