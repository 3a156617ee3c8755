"""Solves a zero-sum game. Rounds in floats propose two strategies; exact sums certify them."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain
from math import log
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.algorithms.linear import LinearRule, tuned_rate
from reference.arithmetic import floats
from reference.arithmetic.numbers import exact_text, fraction, rational
from reference.errors import InputError, UndecidedError, located
from reference.fast import entries
from reference.games.rounds import GameState, game_round
from reference.parameters import listed

MAX_CELLS = 10**8
FINEST = Fraction(1, 20_000)  # ε, as a part of the entries' spread: the rounds grow as 1/ε²
_FARTHEST = 2**20  # entries up to so many half-spreads from 0 are scaled in floats
# A scaled entry is then off by under 5·10⁻¹⁰, and a sum of 10⁸ products by 1.2·10⁻⁸ more.
_DOUBT = 3e-8
_SHARES = 10**12  # a strategy's probabilities are whole numbers of about so many parts


class Solution(NamedTuple):
    """Two mixed strategies. The game's value lies from `lower` to `upper`."""

    row: list[Fraction]
    column: list[Fraction]
    lower: Fraction  # the least cost of any row against `column`
    upper: Fraction  # the greatest cost of `row` against any column


def solve(matrix: Any, epsilon: Any) -> Solution:
    costs = _read(matrix)
    with located("epsilon"):
        gap = rational(epsilon)
    low, high = map(fraction, entries.extremes(costs))
    if gap <= 0 or gap < FINEST * (high - low):
        raise InputError(
            f"epsilon must be above 0 and at least 1/{FINEST.denominator:,} of the entries' "
            f"spread, {exact_text(high - low)}"
        )
    middle, half = (low + high) / 2, (high - low) / 2 or gap
    scaled = _scaled(costs, middle, half)
    for rows, columns in _proposals(scaled, float(min(gap / half, Fraction(3)))):
        row, upper = _certified(rows, costs.T, scaled.T, max)
        column, lower = _certified(columns, costs, -scaled, min)
        if upper - lower <= gap:
            return Solution(row, column, lower, upper)
    raise UndecidedError("rounding kept the strategies from closing the gap")


def _read(matrix: Any) -> NDArray[Any]:
    """As doubles, where they stand for the entries exactly, and else as rationals."""
    rows = matrix
    if hasattr(matrix, "columns"):
        from reference.tables.frames import cells_of  # narwhals loads only for a frame

        rows = cells_of(matrix)
    if type(rows) is not np.ndarray or rows.ndim != 2 or rows.dtype != np.float64:
        rows = [listed("each row", row) for row in listed("the matrix", rows)]
    if not len(rows) or not len(rows[0]) or len(rows) * len(rows[0]) > MAX_CELLS:
        raise InputError(f"the matrix must have from 1 to {MAX_CELLS:,} entries")
    if uneven := [index for index, row in enumerate(rows) if len(row) != len(rows[0])]:
        raise InputError(f"row {uneven[0]} is not as long as row 0")
    plain = {int, float, np.float64, np.int64}
    if type(rows) is np.ndarray or set(map(type, chain.from_iterable(rows))) <= plain:
        doubles = np.asarray(rows)
        if doubles.dtype != object and -(2**53) < doubles.min() <= doubles.max() < 2**53:
            return doubles.astype(np.float64, copy=False)
    exact = np.empty((len(rows), len(rows[0])), object)
    for index, row in enumerate(rows):
        try:
            for place, entry in enumerate(row):
                exact[index, place] = mpq(rational(entry))
        except InputError as error:
            raise InputError(f"row {index}, column {place}: {error}") from None
    return exact


def _scaled(costs: NDArray[Any], middle: Fraction, half: Fraction) -> NDArray[np.float64]:
    """The entries brought into [−1, 1]."""
    if costs.dtype != object and abs(middle) < _FARTHEST * half and 1e-200 < half < 1e200:
        with np.errstate(under="ignore"):
            return np.asarray((costs - float(middle)) / float(half))
    shift, unit = mpq(middle), mpq(half)
    return np.array([[float((x - shift) / unit) for x in entries.exact(row)] for row in costs])


@np.errstate(under="ignore")
def _play(state: GameState, scaled: Any, rule: LinearRule, rounds: int) -> tuple[GameState, float]:
    """So many rounds more, and about what gap the average strategies then leave."""
    for _ in range(rounds):
        state = game_round(state, scaled, rule, floats)
    gap = ((state.rows @ scaled).max() - (scaled @ state.columns).min()) / state.columns.total()
    return state._replace(weights=state.weights / state.weights.largest()), float(gap)


def _proposals(scaled: NDArray[np.float64], gap: float) -> Iterator[tuple[Any, Any]]:
    """Strategies that seem to close the gap.

    `game.minimax` says how many rounds are enough, but most games need far fewer, at a higher
    rate. So play starts afresh on horizons that grow fourfold up to that number, and one beyond.
    """
    n, m = scaled.shape
    horizon = 4
    while horizon <= 16 * (1 + 4 * log(n) / gap**2):
        rule = LinearRule(n=n, eta=tuned_rate(n, horizon)).on(floats)
        ones = floats.vector(np.ones(n))
        state, played = GameState(ones, 0 * ones, floats.vector(np.zeros(m))), 0
        while played < horizon:
            rounds = min(1 + played // 8, 32)
            (state, left), played = _play(state, scaled, rule, rounds), played + rounds
            if left <= gap:
                yield state.rows, state.columns
        horizon *= 4


@np.errstate(under="ignore")
def _certified(
    sums: Any, costs: NDArray[Any], harm: NDArray[np.float64], worst: Callable[..., Any]
) -> tuple[list[Fraction], Fraction]:
    """A strategy, and exactly what the opponent's best reply, a row of `costs`, makes of it."""
    parts = np.rint(np.asarray(sums) / sums.total() * _SHARES).astype(np.int64)
    whole, used = int(parts.sum()), np.flatnonzero(parts)
    rough, weights = harm @ (parts / whole), parts[used].tolist()
    replies = np.flatnonzero(rough >= rough.max() - _DOUBT)
    exact = worst(sum(map(mul, weights, entries.exact(costs[reply, used]))) for reply in replies)
    return [Fraction(part, whole) for part in parts.tolist()], fraction(exact / whole)
