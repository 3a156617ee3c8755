"""Probabilities and expected costs from the weights, each with its error bound."""

from fractions import Fraction

import numpy as np

from reference.fast.scaled import UNIT, Floats
from reference.fast.table import Table
from reference.fast.weights import Blocks, Weights, weigh
from reference.intervals import Interval
from reference.reals import FIRST_BITS

PROBABILITY_ERROR = 1e-10

_PROBABILITY_DRIFT = 1.9 * PROBABILITY_ERROR
_COST_DRIFT = 5e-9
_SUMMED_AT_ONCE = 4096
_MARGIN = 1.001  # for terms of second order, weights left out, and rounding in the bound itself
_UNDERFLOW = 2.0**-700  # what a day's expected cost can lose to it


def probabilities(table: Table, blocks: Blocks) -> Floats:
    columns = table.settings.columns
    rows = np.empty((len(table) + 1, columns))
    for weights in weigh(table, blocks, len(rows), _PROBABILITY_DRIFT):
        block = rows[weights.span]
        by_day = (weights.growth * weights.starts).swapaxes(0, 1).reshape(-1, columns)[: len(block)]
        parts = np.add.reduceat(by_day, range(0, columns, _SUMMED_AT_ONCE), axis=1)
        np.divide(by_day, parts.sum(axis=1, keepdims=True), out=block)
    return rows


def expected_total(table: Table, *, squared: bool = False) -> Interval:
    """Encloses Σₜ Σᵢ pᵢ·costᵢ, or the same with the costs squared."""
    total, radius = Fraction(0), Fraction(0)
    for weights in weigh(table, table.block, len(table), _COST_DRIFT):
        total += Fraction(_paid(weights, squared))
        radius += Fraction(_error(weights))
    lower, upper = (Interval.around(end, FIRST_BITS) for end in (total - radius, total + radius))
    return Interval(lower.lower, upper.upper, FIRST_BITS)


def _paid(weights: Weights, squared: bool) -> float:
    growth, starts = weights.growth, weights.starts[:, :, None]
    potentials = growth.swapaxes(0, 1) @ starts
    growth *= weights.costs**2 if squared else weights.costs
    return float((growth.swapaxes(0, 1) @ starts / potentials).sum(axis=1).sum())


def _error(weights: Weights) -> float:
    length, segments, columns = weights.growth.shape
    daily = weights.drift + UNIT * (2 * columns + length + segments + 5)
    return (weights.span.stop - weights.span.start) * (
        _MARGIN * weights.largest * daily + _UNDERFLOW
    )
