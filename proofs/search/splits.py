"""The adversary that splits a vote as evenly as it can, and so forces a mistake every day.

Identical experts share a column, which is divided only when no set of whole columns comes close
to half of the weight. So n = 2¹⁷² takes a few dozen columns.
"""

from functools import cache
from typing import Any

import numpy as np

from proofs.search.costs import Array, case_of, day_of, losing_outcome, needs_perfect_expert
from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic.vectors import ExactVector
from reference.cases import Case
from reference.errors import InputError

MOST_LISTED = 64  # up to so many experts, each has a column of its own
RATIONED = 0  # the column of the one expert whose mistakes are rationed


def even_splits(settings: Algorithm, ration: int, days: int, *, precision: int = 13) -> Case:
    """Force mistakes for at most `days` days, while one expert makes at most `ration`.

    The aim is a wrong side within 2^−`precision` of half of the weight.
    """
    n, ration = settings.n, 0 if needs_perfect_expert(settings) else ration
    counts = [1] * n if n <= MOST_LISTED else [1, n - 1]
    state = play.opening(settings.but(counts=tuple(counts)))
    histories: list[list[int]] = [[] for _ in counts]
    outcome = losing_outcome(settings)
    for _ in range(days):
        weights = list(state.weights.numerators)
        if not ration and 2 * weights[RATIONED] > sum(weights):
            break
        wrong = _wrong_side(weights, counts, not ration, precision)
        for column, taken in wrong.items():
            if left := counts[column] - taken:
                weights.append(weights[column] // counts[column] * left)
                counts.append(left)
                histories.append(histories[column].copy())
                weights[column] -= weights[-1]
                counts[column] = taken
        costs = [int(column in wrong) for column in range(len(counts))]
        for history, cost in zip(histories, costs, strict=True):
            history.append(cost)
        ration -= costs[RATIONED]
        state = state._replace(weights=ExactVector(weights))  # a vote does not mind their scale
        try:
            state = play.advance(settings, state, day_of(settings, ExactVector(costs), outcome))
        except InputError:
            break  # the case ends with the day that the rule refuses
    grouped = settings.but(counts=tuple(counts) if len(counts) < n else None)
    return case_of(grouped, list(zip(*histories, strict=True)), "even-splits")


def _wrong_side(
    weights: list[Any], counts: list[int], spare: bool, precision: int
) -> dict[int, int]:
    """How many experts of each column to take, for half of the weight and little more."""
    half, allowed = (sum(weights) + 1) // 2, sum(weights) >> precision
    order = sorted(range(spare, len(weights)), key=weights.__getitem__, reverse=True)
    columns = _whole_columns(weights, order, half, precision + 3)
    least = sum(weights[column] for column in columns) - half
    side = {column: counts[column] for column in columns}
    taken: dict[int, int] = {}
    for column in order:
        if least <= allowed:
            break
        if weights[column] >= half:
            each = weights[column] // counts[column]
            enough = -(-half // each)
            if enough * each - half < least:
                least, side = enough * each - half, taken | {column: int(enough)}
        else:
            taken[column] = counts[column]
            half -= weights[column]
    return side


def _whole_columns(weights: list[Any], order: list[int], floor: Any, width: int) -> list[int]:
    """Columns whose weight just reaches `floor`.

    Of `width` columns of all sizes, every set is tried. Of the rest the heaviest go first, which
    keeps the weights alike.
    """
    window, taken = order, []
    if len(order) > width:
        window = [order[1 + place * (len(order) - 1) // width] for place in range(width)]
        room = sum(weights[column] for column in window)
        for column in order:
            # The window's sums lie thickest around half of its weight.
            if column not in window and (floor > room or 2 * floor - weights[column] > room):
                taken.append(column)
                floor -= weights[column]
    picked = _least_sum([weights[column] for column in window], floor)
    return taken + [column for place, column in enumerate(window) if picked >> place & 1]


def _least_sum(numbers: list[Any], floor: Any) -> int:
    """As a bit mask, the numbers whose sum is the least that reaches `floor`, met in the middle."""
    shift = max(sum(numbers).bit_length() - 62, 0)  # they are rounded down, and the floor up
    rounded = np.array([int(number >> shift) for number in numbers], np.int64)
    middle, goal = len(numbers) // 2, min(max(int(-(-floor >> shift)), 0), rounded.sum())
    firsts, seconds = (_subsets(len(half)) @ half for half in (rounded[:middle], rounded[middle:]))
    order = seconds.argsort(kind="stable")
    partners = order.take(seconds[order].searchsorted(goal - firsts), mode="clip")
    sums = firsts + seconds[partners]
    first = np.where(sums >= goal, sums, 2**62).argmin()
    return int(first | partners[first] << middle)


@cache
def _subsets(size: int) -> Array:
    """A row of 0 and 1 for each, at the index that is its bit mask."""
    return np.arange(2**size)[:, None] >> np.arange(size) & 1
