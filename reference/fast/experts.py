"""What each expert came to. Floats enclose the totals, and exact sums are taken where needed."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from operator import mul
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.fast import entries, isolated
from reference.fast.factors import EXP2_ERROR
from reference.fast.scaled import MARGIN, UNIT, Floats, Integers, Scaled, around, refined
from reference.fast.table import ALL, CheckedTable
from reference.fast.totals import Totals, exact_totals

_TILE_CELLS = 2**15  # so that a column's mistakes in one tile fit 16 bits
_LONG_ROW = 1024  # short rows are laid side by side to this length, which NumPy adds faster
_FEWEST_ROWS = 8
_UNDERFLOW = 2.0**-1000


class Experts:
    """`read` gives the table, or raises if it has changed."""

    def __init__(self, read: Callable[[], CheckedTable], settings: Algorithm) -> None:
        self._read, self._settings = read, settings
        self._known: dict[int, tuple[Fraction, ...]] = {}

    @cached_property
    @isolated
    def totals(self) -> Totals:
        return exact_totals(self._read())

    @isolated
    def _exactly(self, experts: list[int]) -> list[tuple[Fraction, ...]]:
        """Their costs, magnitudes and squares."""
        if missing := [expert for expert in experts if expert not in self._known]:
            found = zip(*exact_totals(self._read(), missing), strict=True)
            self._known.update(zip(missing, found, strict=True))
        return [self._known[expert] for expert in experts]

    @cached_property
    @isolated
    def _ends(self) -> tuple[Floats, Floats]:
        """Below and above the totals, with a row for each field. Exact ones are one array."""
        return _enclosed(self._read())

    def least(self, name: str, experts: Any) -> Fraction | Real:
        """Their least total, of one of `Totals`' fields."""
        kind = Totals._fields.index(name)
        lower, upper = (_least(ends[kind][experts]) for ends in self._ends)
        return _total(lower, upper, lambda: self._exactly([self._leader(kind, experts)])[0][kind])

    @isolated
    def mixed(self, shares: Sequence[Fraction] | None, divergence: Callable[[], Real]) -> list[Any]:
        """The means of the costs and of the magnitudes by those shares, which None makes even.

        Then the shares' `divergence` from the prior, which is worked out only where floats fail.
        """
        n, (lower, upper) = self._settings.n, self._ends
        ours = Scaled.of(np.full(n, 1 / n)) if shares is None else Scaled.nearest(shares)
        prior = Scaled.nearest(self._settings.prior)
        doubles = np.ldexp(ours.mantissas, ours.exponents)
        rounding = MARGIN * UNIT * (n + 4)
        radius = rounding * (doubles @ upper[1]) + _UNDERFLOW * (1 + upper[1].max())

        def mean(kind: int) -> Fraction | Real:
            def solve() -> Fraction:
                parts = shares or repeat(Fraction(1, n))
                return sum(map(mul, parts, self.totals[kind]), Fraction(0))

            return _total(doubles @ lower[kind] - radius, doubles @ upper[kind] + radius, solve)

        doublings = ours.exponents - prior.exponents
        ratios = np.where(ours.mantissas, ours.mantissas, 1) / prior.mantissas
        middle = doubles @ (np.log1p(ratios - 1) + math.log(2) * doublings)
        first = around(middle, (rounding + 2 * EXP2_ERROR) * (doubles @ abs(doublings) + 2))
        return [mean(0), mean(1), refined(first, divergence)]

    @cached_property
    def _priors(self) -> NDArray[Any]:
        return np.fromiter((mpq(*each.as_integer_ratio()) for each in self._settings.prior), object)

    def greatest_prior(self, experts: Any) -> Fraction:
        return fraction(self._priors[experts].max())

    @isolated
    def _leader(self, kind: int, experts: Any) -> int:
        """The first of those with the least total."""
        lower, upper = (ends[kind][experts] for ends in self._ends)
        near = np.arange(len(self._ends[0][0]))[experts][lower <= _least(upper)]
        if len(near) == 1 or self._ends[0] is self._ends[1]:
            return int(_least(near))
        distinct = _distinct(self._read().values, sorted(near.tolist()))
        exact = [totals[kind] for totals in self._exactly(distinct)]
        return distinct[exact.index(min(exact))]

    @cached_property
    def best(self) -> int:
        return self._leader(0, ALL)

    @property
    def best_cost(self) -> Fraction:
        return Real.of(self.least("costs", [self.best])).exact()

    def rivals(self, facts: set[str]) -> Integers:
        """Those who may beat the best expert on one of these totals, or on the prior."""
        (lower, upper), may = self._ends, np.full(self._settings.columns, "prior" in facts)
        for kind, name in enumerate(Totals._fields):
            if name in facts:
                may |= lower[kind] < upper[kind, self.best]
        may[self.best] = False
        return may.nonzero()[0]

    def split(self, group: Integers) -> list[Integers]:
        """Into most of them, and the few of least cost."""
        costs, few = self._ends[0][0][group], 1 + len(group) // 8
        is_low = costs < np.partition(costs, few)[few]
        if not is_low.any():
            is_low[:few] = True
        return [group[~is_low], group[is_low]]

    @cached_property
    @isolated
    def cost_range(self) -> tuple[Fraction, Fraction]:
        table = self._read()
        if not len(table):
            return Fraction(0), Fraction(0)
        if table.settings.takes_advice:
            mistakes = self._ends[0][0]
            return Fraction(int(mistakes.min() == len(table))), Fraction(int(mistakes.any()))
        if table.losses:
            tiles = table.losses.exactly(table.values, table.outcomes)
            ends = [end * table.losses.unit for tile in tiles for end in (tile.min(), tile.max())]
            return fraction(min(ends)), fraction(max(ends))
        lowest, highest = map(fraction, entries.extremes(table.values))
        return (-highest, -lowest) if table.settings.gains else (lowest, highest)


def _least(values: NDArray[Any]) -> Any:
    """Quicker than `min`, on a short array."""
    return values.item(values.argmin())


def _total(lower: float, upper: float, solve: Callable[[], Fraction]) -> Fraction | Real:
    if lower == upper:
        return Fraction(lower)
    ends = (Interval.around(mpq(end), FIRST_BITS) for end in (lower, upper))
    return refined(Interval.hull(*ends), solve)


def _enclosed(table: CheckedTable) -> tuple[Floats, Floats]:
    days, columns, losses = len(table), table.settings.columns, table.losses
    if losses and not losses.suit_floats:
        return np.zeros((3, columns)), np.full((3, columns), days + 1.0)
    abreast = max(1, min(_LONG_ROW // columns, days // _FEWEST_ROWS))
    height = max(_FEWEST_ROWS, _TILE_CELLS // (abreast * columns))
    sums = np.zeros((1 if table.settings.takes_advice else 3, abreast * columns))
    for span in table.spans(height * abreast):
        _add(entries.doubles(table.costs(span)), abreast, sums)
    if abreast > 1:
        sums = sums.reshape(-1, abreast, columns).sum(axis=1)
    if (table.values.dtype.kind in "biu" and not losses) or table.settings.takes_advice:
        return (np.broadcast_to(sums, (3, columns)),) * 2
    roundings = min(height, days) + days // (height * abreast) + abreast + 7
    daily = 2 * losses.error if losses else _UNDERFLOW
    radii = MARGIN * UNIT * roundings * sums[1] + MARGIN * daily * days
    return sums - radii, sums + radii


def _add(costs: NDArray[Any], abreast: int, sums: Floats) -> None:
    if missing := -len(costs) % abreast:
        costs = np.concatenate([costs, np.zeros((missing, costs.shape[1]), costs.dtype)])
    wide = costs.reshape(-1, sums.shape[1])
    if len(sums) == 1:  # mistakes
        sums += wide.sum(axis=0, dtype=np.uint16)
        return
    wide, ones = wide.astype(np.float64, copy=False), np.ones(len(wide))
    totals = ones @ wide
    sums[0] += totals
    sums[1] += totals if wide.min() >= 0 else ones @ abs(wide)
    sums[2] += np.einsum("ti,ti->i", wide, wide)


def _distinct(values: NDArray[Any], experts: list[int]) -> list[int]:
    """Leaves out each expert whose column repeats an earlier one's."""
    if values.dtype == object or not len(values):
        return experts
    columns = np.ascontiguousarray(values[:, experts].T)
    whole = columns.view(np.dtype((np.void, columns[0].nbytes)))
    return [experts[index] for index in np.sort(np.unique(whole, return_index=True)[1])]
