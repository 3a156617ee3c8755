"""What a whole run comes to, from weights in doubles, with the error bound of each answer."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference import forms
from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.errors import InputError
from reference.fast import entries, votes
from reference.fast.replay import Replayed
from reference.fast.scaled import MARGIN, UNIT, Floats, around
from reference.fast.table import CheckedTable, losses_of
from reference.fast.tracing import NoBoundError
from reference.fast.voters import Voters
from reference.fast.weights import weigher_for
from reference.fast.weights.weigher import Weights
from reference.feedback import UP

PROBABILITY_ERROR = 1e-10
PROBABILITY_DRIFT = 1.9 * PROBABILITY_ERROR
COST_DRIFT = 8e-9

_TRIAL_DAYS = 32
_SUMMED_AT_ONCE = 4096
_BUFFERED = 512  # entries: NumPy copies any shorter row to a buffer before it works on it


class Playthrough:
    total: Any
    prediction_error = 0.0
    _said: NDArray[Any]

    @cached_property
    def predictions(self) -> list[Any]:
        predictions: list[Any] = self._said.tolist()
        return predictions

    def probabilities(self, table: CheckedTable, first: int) -> Floats:
        """As each day begins and after the last, from the row `first` on."""
        columns = table.settings.columns
        rows = np.empty((len(table) + 1 - first, columns))
        for weights in weigher_for(table).blocks(len(table) + 1, PROBABILITY_DRIFT):
            start, stop = weights.span.start - first, weights.span.stop - first
            if start >= 0:
                rows[start:stop].reshape(weights.costs.shape)[:] = weights.multiplied_out()
            elif stop > 0:
                rows[:stop] = weights.multiplied_out().reshape(-1, columns)[-stop:]
            normalise(rows[max(start, 0) : max(stop, 0)])
        return rows


class Voted(Playthrough):
    def __init__(self, table: CheckedTable) -> None:
        self._voters = Voters(table.settings)
        self._erred = votes.mistaken_days(table, self._voters)
        self._said = (self._erred ^ (table.outcomes == UP)).view(np.uint8)
        self.total = int(np.count_nonzero(self._erred))

    def probabilities(self, table: CheckedTable, first: int) -> Floats:
        charged = replace(table, updated=self._erred) if self._voters.lazy else table
        return super().probabilities(charged, first)


class Paid(Playthrough):
    def __init__(self, table: CheckedTable) -> None:
        self.total = expected_total(table)


class Blended(Playthrough):
    def __init__(self, table: CheckedTable) -> None:
        self._said = np.empty(len(table))
        blocks = weigher_for(table).blocks(len(table), COST_DRIFT)
        self.total = _enclosure(self._lose(table, weights) for weights in blocks)

    def _lose(self, table: CheckedTable, weights: Weights) -> tuple[Any, float]:
        """Keeps a block's blends. Gives their total loss, and a bound on its error."""
        assert table.losses
        (segments, length, columns), losses = weights.costs.shape, table.losses
        forecasts = entries.doubles(table.values[weights.span]).reshape(weights.costs.shape)
        blends = means(weights.multiplied_out(), forecasts)
        blends.ravel().clip(*map(float, losses.range), out=self._said[weights.span])
        lost = losses.of(blends, table.points(weights.span).reshape(blends.shape))
        slip = losses.blend_error(weights.drift, columns)
        self.prediction_error = max(self.prediction_error, MARGIN * slip * float(losses.width))
        return _total(lost), lost.size * (2 * slip + losses.error + UNIT * (length + segments))


def played(table: CheckedTable) -> Playthrough | Replayed:
    try:
        check_form(table.settings)
        return _in_doubles(table)
    except NoBoundError:
        return Replayed(table)


def _in_doubles(table: CheckedTable) -> Playthrough:
    return (Voted if table.settings.votes else Blended if table.losses else Paid)(table)


def check_form(rule: Algorithm) -> None:
    """Tests hold the project's own forms to their days. Any other has to pass a trial run."""
    if forms.declarer(rule).__module__.startswith("reference."):
        return
    values = np.random.default_rng(0).random((_TRIAL_DAYS, 5))
    values[:, 1] = values[:, 0]  # an expert who is never wrong
    if rule.takes_advice:
        values = values.round()
    elif (losses := losses_of(rule)) and losses.suit_floats:
        values = float(losses.range[0]) + float(losses.width) * (0.01 + 0.98 * values)
    else:
        values[:, 1] -= 1
    outcomes = values[:, 0] if rule.feedback.has_outcomes else None
    table = CheckedTable(rule.but(n=4, prior=None, counts=None), values[:, 1:], outcomes)
    try:
        fast, slow = _in_doubles(table), Replayed(table)
    except InputError:
        raise NoBoundError from None
    apart = abs(fast.probabilities(table, 0) - slow.probabilities(table, 0)).max()
    if apart > PROBABILITY_ERROR or True in (fast.total < slow.total, fast.total > slow.total):
        raise NoBoundError


def normalise(rows: Floats) -> Floats:
    parts = np.add.reduceat(rows, np.arange(0, rows.shape[-1], _SUMMED_AT_ONCE), axis=-1)
    rows /= parts if parts.shape[-1] == 1 else parts.sum(axis=-1, keepdims=True)
    return rows


def expected_total(table: CheckedTable, *, squared: bool = False) -> Interval:
    """Encloses Σₜ Σᵢ pᵢ·costᵢ, or the same with the costs squared."""
    blocks = weigher_for(table).blocks(len(table), COST_DRIFT)
    return _enclosure(_pay(weights, squared) for weights in blocks)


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
        paid = days * factors.pivot - _total(potentials[:, 1:] / potentials[:, :-1])
        rounding = (float(factors.pivot) + 1) * (rounding + factors.error)
    else:
        costs = weights.costs**2 if squared else weights.costs
        paid = _total(means(weights.multiplied_out(), costs))
    return paid, days * (weights.drift + rounding)


def means(weights: Floats, values: NDArray[Any]) -> Floats:
    weighted: Floats = np.vecdot(weights, values) / (weights @ np.ones(values.shape[-1]))
    return weighted


def _total(by_segment: Floats) -> Any:
    return mpq(by_segment.sum(axis=1).sum())
