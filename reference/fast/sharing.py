"""The weights of fixed share. Each day's hang on the sum of the day before, so this is a loop."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.algorithms.share import ShareRule, shared
from reference.arithmetic.vectors import ExactVector
from reference.fast import entries
from reference.fast.factors import EXP2_ERROR, Costs, factors_of
from reference.fast.scaled import UNIT
from reference.fast.table import Table
from reference.fast.weights import Weights

_LEAST_SHARE = 2.0**-300
_BLOCK_CELLS = 2**15
_SUMMED_AT_ONCE = 100  # more experts than this are added up in groups, for a smaller error


class Sharing:
    """Moves weights that sum to 1 on by a day, in doubles or in long doubles."""

    def __init__(self, rule: ShareRule, kind: Any = np.float64) -> None:
        columns, factors = rule.columns, factors_of(rule)
        # What a weight of 1 keeps and what a weight of 0 gets, when the total is 1.
        (kept, _), (least, _) = (
            shared(ExactVector(pair), rule.alpha, rule.n).fractions() for pair in ([1, 0], [0, 1])
        )
        self._kept, self._least = _nearest(kept - least, kind)[()], _nearest(least, kind)
        self._doublings = _nearest(factors.doublings, kind)  # type: ignore[union-attr]
        self._is_steep = not factors.plain_days
        group = 1 if columns <= _SUMMED_AT_ONCE else math.isqrt(columns)
        self._edges = np.arange(0, columns, group) if group > 1 else None
        self._ones, self._scale = np.ones(-(-columns // group), kind), np.zeros((), kind)
        self.start = np.ones(columns, kind)
        self.suits = least >= _LEAST_SHARE
        roundings = EXP2_ERROR / UNIT + 6 * float(rule.eta) + group + len(self._ones) + 6
        self.daily_drift = roundings * float(np.finfo(kind).epsneg) + UNIT * float(rule.eta)

    def factors(self, costs: NDArray[Any]) -> NDArray[Any]:
        if self._is_steep:
            costs = costs.astype(self._ones.dtype) - costs.min(axis=-1, keepdims=True)
        powers = np.multiply(costs, self._doublings)
        return np.asarray(np.exp2(powers, powers))

    def step(self, weights: NDArray[Any], factors: NDArray[Any], after: NDArray[Any]) -> None:
        np.multiply(weights, factors, after)
        parts = after if self._edges is None else np.add.reduceat(after, self._edges)
        self._scale[()] = self._kept / parts.dot(self._ones)
        np.multiply(after, self._scale, after)
        np.add(after, self._least, after)


def _nearest(value: Any, kind: Any) -> NDArray[Any]:
    double = float(value)
    return np.array(kind(double) + kind(float(value - type(value)(double))))


def narrowest(rule: ShareRule, days: int, most_drift: float) -> Sharing | None:
    """The quickest that keeps so many days within that drift, if any does."""
    for kind in (np.float64, np.longdouble):
        sharing = Sharing(rule, kind)
        if sharing.suits and UNIT + days * sharing.daily_drift <= most_drift:
            return sharing
    return None


def weigh(table: Table, costs_on: Costs, days: int, most_drift: float) -> Iterator[Weights]:
    sharing = narrowest(table.settings, days, most_drift)  # type: ignore[arg-type]
    assert sharing is not None
    height = max(1, min(days, table.block_days, _BLOCK_CELLS // len(sharing.start)))
    room = np.tile(sharing.start, (height + 1, 1))
    rows, step = list(room), sharing.step
    for span in table.spans(height, range(days)):
        costs = entries.doubles(costs_on(span))
        room[0] = room[-1]
        for before, factors, after in zip(rows, sharing.factors(costs), rows[1:], strict=False):
            step(before, factors, after)
        weights = room[: len(costs) + 1, None].astype(np.float64, copy=False)
        yield Weights(span, weights, costs[None], UNIT + span.stop * sharing.daily_drift)
