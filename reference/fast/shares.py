"""Probabilities and expected costs from the weights, each with its error bound."""

from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS
from reference.fast.scaled import MARGIN, UNIT, Floats
from reference.fast.table import Table
from reference.fast.weights import Costs, Weights, weigh

PROBABILITY_ERROR = 1e-10
PROBABILITY_DRIFT = 1.9 * PROBABILITY_ERROR  # bounds |ln(computed / true)| of their weights

_COST_DRIFT = 8e-9
_SUMMED_AT_ONCE = 4096
_BUFFERED = 512  # entries: NumPy copies any shorter row to a buffer before it works on it


@np.errstate(under="ignore")
def probabilities(table: Table, costs: Costs) -> Floats:
    columns = table.settings.columns
    rows = np.empty((len(table) + 1, columns))

    def with_a_free_day(span: slice) -> NDArray[Any]:
        """The weights after the last day are those that one more would begin with."""
        block = costs(span)
        if span.stop <= len(table):
            return block
        return np.concatenate([block, np.zeros((1, columns), block.dtype)])

    for weights in weigh(table, with_a_free_day, len(rows), PROBABILITY_DRIFT):
        block = rows[weights.span]
        by_segment = block.reshape(weights.costs.shape)
        np.multiply(weights.growth[:, :-1], weights.starts[:, None], out=by_segment)
        parts = np.add.reduceat(block, range(0, columns, _SUMMED_AT_ONCE), axis=1)
        block /= parts.sum(axis=1, keepdims=True)
    return rows


@np.errstate(under="ignore")
def expected_total(table: Table, *, squared: bool = False) -> Interval:
    """Encloses Σₜ Σᵢ pᵢ·costᵢ, or the same with the costs squared."""
    np.setbufsize(_BUFFERED)  # `errstate` puts it back
    total, radius = mpq(0), mpq(0)
    for weights in weigh(table, table.costs, len(table), _COST_DRIFT):
        paid, error = _pay(weights, squared)
        total, radius = total + paid, radius + mpq(MARGIN * error)
    lower, upper = (Interval.around(end, FIRST_BITS) for end in (total - radius, total + radius))
    return Interval(lower.lower, upper.upper, FIRST_BITS)


def _pay(weights: Weights, squared: bool) -> tuple[Any, float]:
    """A block's total, and a bound on its error."""
    segments, length, columns = weights.costs.shape
    days, rounding = segments * length, UNIT * (2 * columns + length + segments + 5)
    if (pivot := weights.factors.pivot) and not squared:
        # Each day multiplies the potential by pivot − the day's expected cost.
        potentials = weights.growth @ weights.starts[:, :, None]
        paid = days * mpq(pivot) - _total(potentials[:, 1:] / potentials[:, :-1])
        rounding = (float(pivot) + 1) * (rounding + weights.factors.error)
    else:
        daily = weights.growth[:, :-1]
        by_step = daily.swapaxes(0, 1)  # the order in memory
        by_step *= weights.starts
        costs = weights.costs**2 if squared else weights.costs
        paid = _total(np.vecdot(daily, costs) / (daily @ np.ones(columns)))
    return paid, days * (weights.drift + rounding)


def _total(by_segment: Floats) -> Any:
    return mpq(by_segment.sum(axis=1).sum())
