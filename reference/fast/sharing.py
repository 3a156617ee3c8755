"""The weights of fixed share. Each day's hang on the sum of the day before, so this is a loop."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import add, multiply
from numpy.typing import NDArray

from reference.algorithms.share import ShareRule, shared
from reference.arithmetic.vectors import ExactVector
from reference.fast import entries
from reference.fast.factors import factors_of
from reference.fast.scaled import UNIT, Floats
from reference.fast.table import CheckedTable
from reference.fast.weights import Weights

LEAST_SHARE = 2.0**-300  # of α/n, so that no weight that matters underflows

_BLOCK_CELLS = 2**15
_SUMMED_AT_ONCE = 100  # more experts than this are added up in groups, for a smaller error


class Sharing:
    """Moves weights that sum to 1 on by a day."""

    def __init__(self, rule: ShareRule) -> None:
        self._factors, columns = factors_of(rule), rule.columns
        # What a weight of 1 and a weight of 0 become, when the total is 1.
        heavy, light = shared(ExactVector([1, 0]), rule.alpha, rule.n).fractions()
        self._kept, self._least = float(heavy - light), np.array(float(light))
        group = 1 if columns <= _SUMMED_AT_ONCE else math.isqrt(columns)
        self._edges = np.arange(0, columns, group) if group > 1 else None
        self._ones, self._scale = np.ones(-(-columns // group)), np.zeros(())
        roundings = 4 * float(rule.eta) + group + len(self._ones) + 6
        self.daily_drift = self._factors.error + UNIT * roundings

    def fill(self, factors: Floats, costs: NDArray[Any]) -> None:
        if not self._factors.plain_days:  # so that the largest factor is 1
            costs = costs - costs.min(axis=-1, keepdims=True).astype(np.float64)
        self._factors.fill(factors, costs)

    def step(self, weights: Floats, factors: Floats, after: Floats) -> None:
        multiply(weights, factors, after)
        parts = after if self._edges is None else add.reduceat(after, self._edges)
        self._scale[()] = self._kept / parts.dot(self._ones)
        multiply(after, self._scale, after)
        add(after, self._least, after)


def weigh(table: CheckedTable, days: int, most_drift: float) -> Iterator[Weights]:
    sharing, columns = Sharing(table.settings), table.settings.columns  # type: ignore[arg-type]
    height = max(1, min(days, table.block_days, _BLOCK_CELLS // columns))
    room = np.ones((height + 1, columns))
    rows, step = list(room), sharing.step
    for span in table.spans(height, range(days)):
        costs = entries.doubles(table.costs(span))
        room[0] = room[-1]
        sharing.fill(room[1 : len(costs) + 1], costs)
        for before, after in pairwise(rows[: len(costs) + 1]):
            step(before, after, after)
        yield Weights(
            span, room[: len(costs) + 1, None], costs[None], span.stop * sharing.daily_drift
        )
