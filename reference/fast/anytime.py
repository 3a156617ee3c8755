"""The weights of Hedge with a falling rate, from the experts' running totals."""

import math
from collections.abc import Iterator

import numpy as np

from reference.algorithms.anytime import AnytimeRule
from reference.arithmetic import floats
from reference.arithmetic.numbers import nearest_double
from reference.fast import entries
from reference.fast.factors import EXP2_ERROR, LOG2_E, SPREAD
from reference.fast.scaled import DEPTH, UNIT, Floats, across, running
from reference.fast.table import CheckedTable
from reference.fast.weights import Weights, by_step, segmented

_LOG2_E = nearest_double(LOG2_E)
_GRID = 2.0**16  # sums of multiples of its inverse are exact, for any number of days that fits


def doublings(rule: AnytimeRule, days: Floats) -> Floats:
    """What a cost of 1 does to a weight's logarithm to base 2, on those days from 1."""
    return np.asarray(rule.on(floats).rate(days, floats) * -_LOG2_E)


def longest_segment(rule: AnytimeRule, days: int = 0) -> int:
    """After so many days."""
    return 1 + int(SPREAD / (1e-3 + _LOG2_E * float(rule.eta) / math.sqrt(days + 1)))


def drift(rule: AnytimeRule, days: int, length: int) -> float:
    """Of the weights after at most so many days, whose totals are taken `length` days at a time."""
    daily = (length + 4) / 2
    exponent = min(2 * _LOG2_E * float(rule.eta) * math.sqrt(days), DEPTH + 2 * SPREAD)
    return EXP2_ERROR + UNIT * (float(rule.eta) * math.sqrt(days) * daily + 7 * exponent)


class RunningTotals:
    """Running totals in two parts, so that an expert who falls far behind keeps its digits."""

    def __init__(self, columns: int) -> None:
        self._coarse = self._fine = np.zeros((1, columns))

    def gaps(self, additions: Floats) -> Floats:
        """Adds each row. Gives how far each expert is behind, before each row and after all."""
        rounded = np.rint(additions * _GRID) / _GRID
        coarse = running(np.add, np.concatenate([self._coarse, rounded]))
        fine = running(np.add, np.concatenate([self._fine, additions - rounded]))
        carried = np.rint(fine[-1:] * _GRID) / _GRID
        self._coarse, self._fine = coarse[-1:] + carried, fine[-1:] - carried
        gaps: Floats = coarse - across(np.minimum, coarse) + fine
        return gaps


def weigh(table: CheckedTable, days: int, most_drift: float) -> Iterator[Weights]:
    rule: AnytimeRule = table.settings  # type: ignore[assignment]
    longest, totals = longest_segment(rule), RunningTotals(rule.columns)
    while longest > 1 and drift(rule, days, longest) > most_drift / 2:
        longest //= 2
    for span, room in segmented(table, range(days), table.block_days, longest):
        length, segments = len(room) - 1, room.shape[1]
        costs = entries.doubles(table.costs(span)).reshape(segments, length, -1)
        room[0] = 0
        for before, today, after in zip(room, by_step(costs, room[1:]), room[1:], strict=False):
            np.add(before, today, after)
        gaps, weights = totals.gaps(room[-1]), room[:-1]
        weights += gaps[:-1]
        numbers = np.arange(span.start + 1.0, span.stop + 1).reshape(segments, length, 1)
        weights *= doublings(rule, numbers).swapaxes(0, 1)
        np.exp2(weights, out=weights)
        yield Weights(span, room, costs, drift(rule, span.stop, min(longest, span.stop)))
