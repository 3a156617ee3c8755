"""The worst case of a product rule or a vote, by dynamic programming over the standings.

Doubles find the moves that could be best, within a derived error bound. Exact arithmetic settles
every close vote, and chooses among those moves.
"""

from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from proofs.search.costs import Array, losing_outcome, needs_perfect_expert
from proofs.search.standings import Block, blocks, moves_up_to, standings_within
from reference.algorithm import Algorithm, ProductRule, State, expected_cost
from reference.algorithms.majority import VotingRule
from reference.arithmetic import floats
from reference.arithmetic.floats import FloatVector
from reference.arithmetic.intervals import ends
from reference.arithmetic.rigorous import at_bits
from reference.arithmetic.vectors import ExactVector, Vector
from reference.errors import InputError
from reference.feedback import wrong

MAX_WORK = 4 * 10**8  # moves weighed, and entries of the table of moves
MAX_CLOSE_MOVES = 300_000
BITS = 256  # to which moves are compared where the factors are irrational

_PLAYING = ("start", "day", "after_vote", "predict", "costs")


def covers(settings: Algorithm) -> bool:
    """Whether the experts start alike, and nothing but `factors` departs from a plain rule."""
    return not settings.prior and any(
        isinstance(settings, plain)
        and all(
            getattr(type(settings), name, None) is getattr(plain, name, None) for name in _PLAYING
        )
        and _is_penalty(settings)
        for plain in (ProductRule, VotingRule)
    )


def _factors(settings: Any, costs: tuple[int, int]) -> list[Any]:
    math = at_bits(BITS)
    return list(settings.on(math).factors(ExactVector(costs), math).entries)


def _is_penalty(settings: Algorithm) -> bool:
    """The error bound counts on weights that fall with the lag."""
    spared, charged = map(_lower, _factors(settings, (0, 1)))
    return bool(charged <= spared)


def _lower(number: Any) -> Any:
    return mpq(ends(number)[0])


def reaches(settings: Algorithm, days: int, ration: int | None) -> bool:
    n = settings.n
    if needs_perfect_expert(settings):
        stored = n * (n + 3) // 2
        weighed = stored * days
    else:
        weighed = moves_up_to(n, days)
        stored = weighed - moves_up_to(n, days - 1)
    rations = 1 + min(ration or 0, days)
    return bool(max(stored * max(n, 10), weighed * rations) <= MAX_WORK)


def worst_play(
    settings: Algorithm, costs: tuple[int, int], days: int, ration: int | None
) -> tuple[list[Any], float]:
    """The rows of the worst run, and its regret or, with a `ration` of high costs, its total."""
    (low, high), (spared, charged) = costs, _factors(settings, costs)
    if _lower(charged) <= 0 and not settings.votes:
        raise InputError(f"{settings.described()} leaves no weight after a cost of 1")
    game = _Game(settings, charged / spared, days, ration)
    rows = [[costs[is_charged] for is_charged in row] for row in game.best_play()]
    return rows, game.value * (high - low) + (0 if ration is None else low * days)


class _Position(NamedTuple):
    ration: int  # high costs that the best expert may still have; 0 throughout for regret
    standing: int


class _Game:
    """Counts in high costs: a day pays the share of the weight that is charged, or the mistake."""

    def __init__(self, settings: Any, ratio: Any, days: int, ration: int | None) -> None:
        """`ratio` is what a high cost leaves of a weight, beside a low one."""
        self.settings, self.ratio, self.days, self.ration = settings, ratio, days, ration
        n, halving = settings.n, needs_perfect_expert(settings)
        self.deepest = 1 if halving else days
        # A share is off by at most n + 2·lag + 8 roundings, and a sum of T by T more a term.
        self.error = max(days, 1) * (n + 3 * days + 8) * 2.0**-52
        self.blocks = list(blocks(n, 1 if halving else max(days - 1, 0), leaders_only=halving))
        self.pays = [self._pays(block) for block in self.blocks]
        self.homes = np.empty(sum(len(block.numbers) for block in self.blocks), np.int32)
        for index, block in enumerate(self.blocks):
            self.homes[block.numbers] = index
        self.futures = self._futures()
        self.start = _Position(ration or 0, 0)
        self.value = float(self.futures[0][self.start])

    def _pays(self, block: Block) -> Array:
        weights = float(_lower(self.ratio)) ** block.lags.astype(float)
        shares: Array = (weights / weights.sum(axis=1, keepdims=True)) @ block.moves.T
        if not self.settings.votes:
            return shares
        erred = shares > 0.5
        rows, moves = np.nonzero(abs(shares - 0.5) <= self.error)
        top, bottom = self.ratio.as_integer_ratio()
        deepest = int(block.lags.max())
        scaled = np.array([top**d * bottom ** (deepest - d) for d in range(deepest + 1)], object)
        exact, outcome = scaled[block.lags[rows].T].view(FloatVector), losing_outcome(self.settings)
        advice = wrong(block.moves[moves].T, outcome)
        erred[rows, moves] = self.settings.predict(State(exact, 0), advice, floats) != outcome
        if self.settings.lazy:
            # Such a day changes no weight, so it is never worse than a day that charges nobody.
            np.copyto(block.successors, block.numbers[:, None], "unsafe", where=~erred)
        return erred

    def _totals(self, index: int, rows: slice, ration: int, future: Array) -> Array:
        """For each of these standings and each move: the day's pay and the best of the rest."""
        block = self.blocks[index]
        successors, hits = block.successors[rows], block.hits_best
        totals: Array = future[ration].take(successors)
        if self.ration is None:
            totals -= hits
        else:
            totals[:, hits] = future[ration - 1].take(successors[:, hits]) if ration else -np.inf
        totals += self.pays[index][rows]
        return totals

    def _futures(self) -> list[Array]:
        """After each number of days, for each position: the most that the rest can add."""

        def zeros(day: int) -> Array:
            size = standings_within(self.settings.n, min(day, self.deepest))
            return np.zeros(((self.ration or 0) + 1, size))

        futures = [zeros(self.days)]
        for day in reversed(range(self.days)):
            values = zeros(day)
            for index, block in enumerate(self.blocks):
                rows = slice(block.numbers.searchsorted(values.shape[1]))
                # After so many days, no more of the ration can be gone than that.
                for ration in (
                    range(max(0, len(values) - 1 - day), len(values)) if rows.stop else ()
                ):
                    totals = self._totals(index, rows, ration, futures[-1])
                    values[ration, block.numbers[rows]] = totals.max(axis=1)
            futures.append(values)
        return futures[::-1]

    def _close_moves(self, day: int, position: _Position) -> list[tuple[Array, Any, _Position]]:
        """Each move that may be the best, with its exact pay and where it leads."""
        index = self.homes[position.standing]
        block = self.blocks[index]
        row = int(block.numbers.searchsorted(position.standing))
        totals = self._totals(index, slice(row, row + 1), position.ration, self.futures[day + 1])[0]
        # Whole numbers of mistakes are exact as they stand.
        close = totals >= totals.max() - 2 * self.error
        found = []
        for choice in [totals.argmax()] if self.settings.votes else np.flatnonzero(close):
            move, hit = block.moves[choice], int(block.hits_best[choice])
            pay = 0 if self.settings.votes else self._exact_share(block.lags[row], move)
            pay, spent = (pay - hit, 0) if self.ration is None else (pay, hit)
            after = _Position(position.ration - spent, int(block.successors[row, choice]))
            found.append((move, pay, after))
        return found

    def _exact_share(self, lags: Array, move: Array) -> Any:
        weights = Vector([self.ratio**lag for lag in lags.tolist()])
        return _lower(expected_cost(weights, ExactVector(move.tolist())))

    def best_play(self) -> list[list[int]]:
        """A row a day, with 1 for each expert that is charged."""
        paid: dict[_Position, Any] = {self.start: 0}
        trail: list[dict[_Position, tuple[_Position, Array]]] = []
        weighed = 0
        for day in range(self.days):
            before, paid = paid, {}
            trail.append({})
            for position, total in before.items():
                for move, pay, after in self._close_moves(day, position):
                    weighed += 1
                    if after not in paid or total + pay > paid[after]:
                        paid[after], trail[-1][after] = total + pay, (position, move)
                if weighed > MAX_CLOSE_MOVES:
                    raise InputError(
                        f"more than {MAX_CLOSE_MOVES:,} moves are too close to tell apart in "
                        "doubles: use a larger rate or a smaller size"
                    )
        position, moves = max(paid, key=paid.__getitem__), []
        for step in reversed(trail):
            position, move = step[position]
            moves.append(move.tolist())
        return moves[::-1]
