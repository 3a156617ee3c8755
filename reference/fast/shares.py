"""Probabilities, expected costs and blends from the weights, each with its error bound."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.arithmetic.intervals import Interval
from reference.fast import entries
from reference.fast.forecasts import Losses
from reference.fast.scaled import MARGIN, UNIT, Floats, around
from reference.fast.table import CheckedTable
from reference.fast.weights import Weigh, Weights

PROBABILITY_ERROR = 1e-10
PROBABILITY_DRIFT = 1.9 * PROBABILITY_ERROR  # bounds |ln(computed / true)| of their weights
COST_DRIFT = 8e-9

_SUMMED_AT_ONCE = 4096
_BUFFERED = 512  # entries: NumPy copies any shorter row to a buffer before it works on it


def probabilities(weigh: Weigh, table: CheckedTable, first: int) -> Floats:
    """As each day begins and after the last, from the row `first` on."""
    columns = table.settings.columns
    rows = np.empty((len(table) + 1 - first, columns))
    for weights in weigh(table, len(table) + 1, PROBABILITY_DRIFT):
        start, stop = weights.span.start - first, weights.span.stop - first
        if start >= 0:
            rows[start:stop].reshape(weights.costs.shape)[:] = weights.multiplied_out()
        elif stop > 0:
            rows[:stop] = weights.multiplied_out().reshape(-1, columns)[-stop:]
        normalise(rows[max(start, 0) : max(stop, 0)])
    return rows


def normalise(rows: Floats) -> Floats:
    parts = np.add.reduceat(rows, np.arange(0, rows.shape[-1], _SUMMED_AT_ONCE), axis=-1)
    rows /= parts if parts.shape[-1] == 1 else parts.sum(axis=-1, keepdims=True)
    return rows


def expected_total(weigh: Weigh, table: CheckedTable, *, squared: bool = False) -> Interval:
    """Encloses Σₜ Σᵢ pᵢ·costᵢ, or the same with the costs squared."""
    blocks = weigh(table, len(table), COST_DRIFT)
    return _enclosure(_pay(weights, squared) for weights in blocks)


def total_loss(
    weigh: Weigh, table: CheckedTable, losses: Losses, blends: Floats
) -> tuple[Interval, float]:
    """Writes each day's blend in the table's units. Gives the total, and the blends' error."""
    slips = [0.0]

    def lose(weights: Weights) -> tuple[Any, float]:
        segments, length, columns = weights.costs.shape
        forecasts = entries.doubles(table.values[weights.span]).reshape(weights.costs.shape)
        means = _means(weights, forecasts)
        blends[weights.span] = means.ravel()
        lost = losses.of(means, table.points(weights.span).reshape(means.shape))
        slips.append(losses.blend_error(weights.drift, columns))
        return _total(lost), lost.size * (2 * slips[-1] + losses.error + UNIT * (length + segments))

    total = _enclosure(map(lose, weigh(table, len(table), COST_DRIFT)))
    return total, MARGIN * max(slips) * float(losses.width)


def _enclosure(parts: Iterable[tuple[Any, float]]) -> Interval:
    total, radius = mpq(0), mpq(0)
    with np.errstate():  # which puts the size of the buffer back
        np.setbufsize(_BUFFERED)
        for part, error in parts:
            total, radius = total + part, radius + mpq(MARGIN * error)
    return around(total, radius)


def _pay(weights: Weights, squared: bool) -> tuple[Any, float]:
    """A block's total, and a bound on its error."""
    segments, length, columns = weights.costs.shape
    days, rounding = segments * length, UNIT * (2 * columns + length + segments + 5)
    factors, starts = weights.factors, weights.starts
    if factors and factors.pivot and starts is not None and not squared:
        # Each day multiplies the potential by pivot − the day's expected cost.
        potentials = weights.growth.swapaxes(0, 1) @ starts[:, :, None]
        paid = days * mpq(factors.pivot) - _total(potentials[:, 1:] / potentials[:, :-1])
        rounding = (float(factors.pivot) + 1) * (rounding + factors.error)
    else:
        paid = _total(_means(weights, weights.costs**2 if squared else weights.costs))
    return paid, days * (weights.drift + rounding)


def _means(weights: Weights, values: NDArray[Any]) -> Floats:
    daily = weights.multiplied_out()
    means: Floats = np.vecdot(daily, values) / (daily @ np.ones(values.shape[-1]))
    return means


def _total(by_segment: Floats) -> Any:
    return mpq(by_segment.sum(axis=1).sum())
