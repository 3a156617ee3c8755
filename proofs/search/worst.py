"""The exact worst case over all sequences of two-valued costs, by dynamic programming.

Doubles find the moves that could be best, within a derived error bound. Exact arithmetic settles
every close vote, and chooses among those moves.
"""

from fractions import Fraction
from math import floor
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from proofs.search.batches import Batch
from proofs.search.costs import case_of, cost_range
from proofs.search.standings import Array, Block, blocks, moves_up_to, standings_within
from reference import reals, rules
from reference.cases import Case
from reference.errors import InputError, UndecidedError
from reference.intervals import Interval, IntervalVector
from reference.numbers import exact_text, rational
from reference.reals import Real
from reference.settings import Settings
from reference.vectors import ExactVector

MAX_EXPERTS = MAX_DAYS = 1000
MAX_WORK = 4 * 10**8  # moves weighed, and entries of the table of moves
MAX_CLOSE_MOVES = 300_000
HEDGE_BITS = 256


class Worst(NamedTuple):
    value: int | Fraction | Real  # a count, a fraction, or for Hedge an enclosed real
    witness: Case


def worst(settings: Settings, days: int, *, best: Any = None, signed: bool = False) -> Worst:
    """The largest regret in so many days; or the largest total when an expert costs at most `best`.

    Costs are 0 or 1, or with `signed` −1 or 1. Under halving some expert is never wrong.
    """
    if settings.prior or settings.counts or settings.doubling:
        raise InputError("a worst case needs experts that start alike, and one rate throughout")
    if days < 0:
        raise InputError(f"the days must be at least 0, not {days}")
    low, high = cost_range(settings, signed)
    ration = None
    if best is not None:
        ration = min(days, floor((rational(best) - low * days) / (high - low)))
        if ration < 0:
            raise InputError(f"no expert can cost less than {low * days} in {days} days")
    if settings.beta == 0:
        ration = 0
    _refuse_beyond_reach(settings, days, ration)
    game = _Game(settings, _ratio(settings, low, high), days, ration)
    rows = [[high if charged else low for charged in row] for row in game.best_play()]
    witness = case_of(settings, rows, "worst")
    run = witness.run()
    value = run.regret if best is None else run.score
    expected = game.value * (high - low) + (0 if best is None else low * days)
    if abs(float(value) - expected) > 1e-6:
        raise UndecidedError("the reference does not give the worst case's value on its witness")
    if settings.votes:
        return Worst(int(Real.of(value).exact()), witness)
    return Worst(value if settings.algorithm == "hedge" else Real.of(value).exact(), witness)


def _within_reach(settings: Settings, days: int, ration: int | None) -> bool:
    n = settings.n
    if settings.beta == 0:
        stored = n * (n + 3) // 2
        weighed = stored * days
    else:
        weighed = moves_up_to(n, days)
        stored = weighed - moves_up_to(n, days - 1)
    rations = 1 + min(ration or 0, days)
    return max(stored * max(n, 10), weighed * rations) <= MAX_WORK


def _refuse_beyond_reach(settings: Settings, days: int, ration: int | None) -> None:
    if settings.n > MAX_EXPERTS:
        raise InputError(f"a worst case is limited to {MAX_EXPERTS:,} experts")
    reach = 0
    while reach < min(days, MAX_DAYS) and _within_reach(settings, reach + 1, ration):
        reach += 1
    if reach < days:
        raise InputError(
            f"{days:,} days are beyond reach: for n = {settings.n} the limit is {reach:,}"
        )


def _ratio(settings: Settings, low: int, high: int) -> Fraction | Real:
    """What a high cost leaves of a weight, beside a low one."""
    if settings.votes:
        wrong, right = (rules.majority_factors(cost, 0, settings.beta) for cost in (high, low))
        return Fraction(wrong / right)
    if settings.algorithm == "hedge":
        ratio: Real = rules.exponential_factors(high - low, settings.eta, reals.exp)
        return ratio
    wrong, right = (rules.linear_factors(cost, settings.eta) for cost in (high, low))
    if wrong <= 0:
        raise InputError(
            f"eta = {exact_text(settings.eta or 0)} leaves no weight after a cost of 1"
        )
    return Fraction(wrong / right)


class _Position(NamedTuple):
    ration: int  # high costs that the best expert may still have; 0 throughout for regret
    standing: int


class _Game:
    """Counts in high costs: a day pays the share of the weight that is charged, or the mistake."""

    def __init__(
        self, settings: Settings, ratio: Fraction | Real, days: int, ration: int | None
    ) -> None:
        self.settings, self.ratio, self.days, self.ration = settings, ratio, days, ration
        n, halving = settings.n, settings.beta == 0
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
        weights = float(self.ratio) ** block.lags.astype(float)
        shares: Array = (weights / weights.sum(axis=1, keepdims=True)) @ block.moves.T
        if not self.settings.votes:
            return shares
        erred = shares > 0.5
        rows, moves = np.nonzero(abs(shares - 0.5) <= self.error)
        top, bottom = self.ratio.as_integer_ratio()  # type: ignore[union-attr]
        deepest = int(block.lags.max())
        scaled = np.array([top**d * bottom ** (deepest - d) for d in range(deepest + 1)], object)
        exact, advice = scaled[block.lags[rows].T].view(Batch), block.moves[moves].T.astype(object)
        erred[rows, moves] = rules.vote(exact, advice, rules.UP, np.where) == rules.UP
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
        costs = ExactVector(move.tolist())
        if isinstance(self.ratio, Real):
            powers = [(self.ratio**lag).enclose(HEDGE_BITS) for lag in lags.tolist()]
            share: Interval = rules.expected_cost(IntervalVector(powers), costs.enclose(HEDGE_BITS))
            return mpq(share.lower)
        weights = ExactVector.of(self.ratio**lag for lag in lags.tolist())
        return mpq(rules.expected_cost(weights, costs).reduced())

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
