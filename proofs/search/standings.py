"""The positions of the game on two-valued costs, up to renaming the experts.

A standing lists, rising, how many high costs each expert lags behind the best. A move charges the
high cost to the last few of each group of equals, which keeps the list in order. Standings are
numbered by the combinatorial number system, so those within reach of t days come first.
"""

from collections.abc import Iterator
from itertools import chain, combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

from proofs.search.costs import Array


class Block(NamedTuple):
    """The standings whose groups of equals have the same sizes, and so the same moves."""

    numbers: Array  # rising
    lags: Array  # a row a standing
    moves: Array  # a row a move, with 1 for a high cost; the first charges nobody
    successors: Array  # the number of the standing that each standing and move lead to

    @property
    def hits_best(self) -> Array:
        """The moves that charge every leader, and so raise the best expert's total."""
        hits: Array = self.moves[:, 0] > 0
        return hits


def standings_within(n: int, lag: int) -> int:
    return comb(lag + n - 1, n - 1)


def moves_up_to(n: int, days: int) -> int:
    """Σ over the days of the moves from every standing within reach, in closed form."""
    return comb(2 * days - 1 + n, n) if days > 0 else 0


def blocks(n: int, lag: int, *, leaders_only: bool) -> Iterator[Block]:
    """Every standing that lags by at most `lag`. With `leaders_only`, only they are charged."""
    size = standings_within(n, lag)
    entries = chain.from_iterable(combinations_with_replacement(range(lag + 1), n - 1))
    lags = np.zeros((size, n), np.int16)
    lags[:, 1:] = np.fromiter(entries, np.int16).reshape(size, n - 1)
    places = np.arange(n)
    # The term of a standing's number for each lag and place. Doubles hold these exactly.
    terms = np.array(
        [[comb(d + i - 1, i) if i else 0 for i in range(n)] for d in range(lag + 2)], float
    )
    lags = lags[np.argsort(terms[lags, places].sum(axis=1))]
    starts = np.diff(lags, axis=1, prepend=-1) > 0
    order = np.lexsort(starts.T)
    for numbers in np.split(order, 1 + np.flatnonzero(np.diff(starts[order], axis=0).any(axis=1))):
        rows, moves = lags[numbers], _moves(starts[numbers[0]], leaders_only)
        now = terms[rows, places]
        rise, fall = terms[rows + 1, places] - now, now - terms[np.maximum(rows - 1, 0), places]
        # When every leader is charged, it is the experts who are not that gain on them.
        hits_best = moves[:, :1]
        change = rise @ (moves * (1 - hits_best)).T - fall @ ((1 - moves) * hits_best).T
        yield Block(numbers, rows, moves, (change + numbers[:, None]).astype(np.int32))


def _moves(starts: Array, leaders_only: bool) -> Array:
    groups = np.cumsum(starts) - 1
    sizes = np.bincount(groups)
    choices = sizes + 1
    if leaders_only:
        choices[1:] = 1
    charged = np.indices(choices.tolist()).reshape(len(sizes), -1).T
    from_end = np.cumsum(sizes)[groups] - np.arange(len(groups))
    moves: Array = (from_end <= charged[:, groups]).astype(np.int8)
    return moves
