"""Adversaries think in costs. This turns their rows into whatever an algorithm takes.

Against a blend of forecasts a row holds the experts' errors, whose losses are the costs.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.algorithms.majority import VotingRule
from reference.cases import Case
from reference.errors import InputError
from reference.feedback import COSTS, DOWN, Day, as_costs, wrong

Array: TypeAlias = NDArray[Any]


def cost_range(settings: Algorithm, signed: bool = False) -> tuple[int, int]:
    """The least and the greatest cost. Gains in [0, 1] are costs in [−1, 0]."""
    if signed and settings.feedback is not COSTS:
        given = settings.feedback.field(settings)
        raise InputError(f"{settings.name} takes {given}, so it has no signed costs")
    return (-1, 1) if signed else (-1, 0) if settings.gains else (0, 1)


def needs_perfect_expert(settings: Algorithm) -> bool:
    """Whether a wrong expert loses all of its weight, as under halving."""
    return isinstance(settings, VotingRule) and not np.any(settings.beta)


def losing_outcome(settings: Algorithm) -> int:
    """The outcome that makes a tied vote a mistake."""
    return 1 - settings.tie if isinstance(settings, VotingRule) else DOWN


def day_of(settings: Algorithm, costs: Any, outcome: Any) -> Day:
    """The day that charges each expert so much, on any kind of vector. An outcome is 0 or 1."""
    if settings.feedback.has_outcomes:
        return Day(wrong(costs, outcome), outcome)
    return Day(as_costs(costs) if settings.gains else costs)


def case_of(settings: Algorithm, rows: Any, name: str, outcomes: Any = None) -> Case:
    """A case with these costs. Unless `outcomes` says otherwise, every tie is lost."""
    table = np.array(rows, object).reshape(len(rows), settings.columns)
    outcomes = np.full(len(rows), losing_outcome(settings) if outcomes is None else outcomes, int)
    values = day_of(settings, table, outcomes.astype(object)[:, None]).values.tolist()
    return Case(
        settings, values, outcomes.tolist() if settings.feedback.has_outcomes else None, name
    )


def days_of(case: Case) -> Iterator[Day]:
    outcomes: Sequence[Any] = [None] * len(case.values) if case.outcomes is None else case.outcomes
    return map(cache(case.settings.read), map(tuple, case.values), outcomes)  # rows recur
