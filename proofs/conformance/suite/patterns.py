"""What the tables of the suite are built from.

A table holds costs or gains. For advice, 1 marks a wrong expert. For forecasts it holds their
errors, unless the outcomes are real numbers, and then the forecasts themselves.
Ids are public: give a new table a new label, and leave the old ones as they are.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from proofs.conformance.suite.plan import GRID, Plan, noise
from proofs.conformance.suite.rates import Array, log_factors

RATES = (1 / 2, 1 / 4, 6554 / GRID, 3 / 8, 1 / 64)


class Draft(NamedTuple):
    """A case, before it is fitted to what the plan pins."""

    label: str
    table: Array
    rate: float = 1 / 2
    outcomes: Array | int | None = None  # random unless given
    repeats: int = 1  # runs, with different seeds, whose draws are pooled
    part: float | None = None  # where any other number lies in its range; by default it varies
    is_safe: bool = False  # no weight falls far, whatever the totals of the costs
    twin: str | None = None  # the label of a case whose seed it shares


Drafts: TypeAlias = Iterator[Draft]


def random_table(plan: Plan, name: str, days: int, n: int) -> Array:
    values = noise(name, days, n)
    if plan.template.takes_advice:
        return np.asarray(values < noise(f"skill {name}", n) * 0.6 + 0.15, float)
    return 2 * values - 1 if plan.signed else values


def leaders_take_turns(leaders: int, n: int) -> Array:
    """One leader is right a day, and nobody else. The vote is wrong, so lazy weights move too."""
    return 1 - np.eye(leaders, n)


def close_splits(plan: Plan, name: str, weights: Array, spared: Array, rate: float) -> Array:
    """Days whose vote is nearly even, so that any error in the weights turns one.

    The heavier side is wrong, but for the days that are `spared`.
    """
    settings, n = plan.settings(len(weights), rate), len(weights)
    table = np.zeros((len(spared), n))
    for day, is_spared in enumerate(spared):
        splits = noise(f"splits {name} {day}", 24, n) < 1 / 2
        margins = np.round((2.0 * splits - 1) @ weights / weights.sum(), 10)
        closest = np.argmin(np.where(abs(margins) > 1e-6, abs(margins), 2))
        heavier = splits[closest] == (margins[closest] > 0)
        errs = not is_spared and weights[~heavier].any()
        table[day] = heavier == errs
        if errs or not plan.is_lazy:
            weights = weights * np.exp(log_factors(settings, table[day]))
            weights /= weights.max()
    return table
