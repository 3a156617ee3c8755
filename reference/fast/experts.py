"""What each expert came to. Floats enclose the totals, and exact sums are taken where needed."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, cached_property
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.arithmetic.numbers import fraction
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.fast import entries
from reference.fast.isolation import isolated
from reference.fast.scaled import MARGIN, UNIT, Floats, Integers, around
from reference.fast.table import ALL, CheckedTable
from reference.fast.totals import Totals, exact_totals

EXACT_CELLS = 2**12  # so few are added up exactly at once
_TILE_CELLS = 2**15  # so that a column's mistakes in one tile fit 16 bits
_LONG_ROW = 1024  # short rows are laid side by side to this length, which NumPy adds faster
_UNDERFLOW = 2.0**-1000


class Experts:
    """`read` gives the table, or raises if it has changed."""

    def __init__(self, read: Callable[[], CheckedTable]) -> None:
        self._read = read
        self._known: dict[int, tuple[Fraction, ...]] = {}

    @cached_property
    @isolated
    def totals(self) -> Totals:
        return exact_totals(self._read())

    @isolated
    def _exactly(self, experts: list[int]) -> list[tuple[Fraction, ...]]:
        """Their costs, magnitudes and squares."""
        if missing := [expert for expert in experts if expert not in self._known]:
            if "totals" in vars(self) or self._rough.is_small:
                found = [tuple(each[expert] for each in self.totals) for expert in missing]
            elif self._rough.is_exact:
                found = [
                    tuple(map(Fraction, each)) for each in self._rough.sums.T[missing].tolist()
                ]
            else:
                found = list(zip(*exact_totals(self._read(), ALL, missing), strict=True))
            self._known.update(zip(missing, found, strict=True))
        return [self._known[expert] for expert in experts]

    @cached_property
    @isolated
    def _rough(self) -> "_Rough":
        return _Rough(self._read())

    def least(self, name: str, experts: Any) -> Fraction | Real:
        """Their least total, of one of `Totals`' fields. It is exact where that is cheap."""
        kind = Totals._fields.index(name)
        sums, radii = self._rough.sums[kind, experts], self._rough.radii[experts]

        def solve() -> Fraction:
            return self._exactly([self._leader(kind, experts)])[0][kind]

        return self._total(solve, (sums - radii).min(), (sums + radii).min())

    @isolated
    def mixed(self, name: str, shares: Sequence[Fraction]) -> Fraction | Real:
        """The mean of the experts' totals, by those shares."""
        kind, rough, doubles = Totals._fields.index(name), self._rough, np.array(shares, np.float64)
        middle = doubles @ rough.sums[kind]
        rounding = UNIT * (len(shares) + 4) * rough.sums[1] + _UNDERFLOW * (1 + rough.sums[1].max())
        radius = MARGIN * (doubles @ (rough.radii + rounding))

        def solve() -> Fraction:
            return sum(map(mul, shares, self.totals[kind]), Fraction(0))

        return self._total(solve, middle - radius, middle + radius)

    def _total(self, solve: Callable[[], Fraction], lower: float, upper: float) -> Fraction | Real:
        if self._rough.is_small or self._rough.is_exact:
            return solve()
        first, exactly = around(lower, 0).hull(around(upper, 0)), cache(solve)
        return Real(
            lambda bits: first if bits <= FIRST_BITS else around(exactly(), 0, bits), exactly
        )

    @isolated
    def _leader(self, kind: int, experts: Any) -> int:
        """The first of those with the least total."""
        sums, radii = self._rough.sums[kind, experts], self._rough.radii[experts]
        near = np.sort(
            np.arange(len(self._rough.radii))[experts][sums - radii <= (sums + radii).min()]
        )
        if len(near) == 1 or self._rough.is_exact:
            return int(near[0])
        distinct = _distinct(self._read().values, near.tolist())
        exact = [totals[kind] for totals in self._exactly(distinct)]
        return distinct[exact.index(min(exact))]

    @cached_property
    def best(self) -> int:
        return self._leader(0, ALL)

    @property
    def best_cost(self) -> Fraction:
        return self._exactly([self.best])[0][0]

    @cached_property
    def others(self) -> Integers:
        """All but the best."""
        return np.delete(np.arange(len(self._rough.radii)), self.best)

    def split(self, group: Integers) -> list[Integers]:
        """Into most of them, and the few of least cost."""
        costs, few = self._rough.sums[0, group], 1 + len(group) // 8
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
            mistakes = self._rough.sums[0]
            return Fraction(int(mistakes.min() == len(table))), Fraction(int(mistakes.any()))
        if table.losses:
            tiles = table.losses.exactly(table.values, table.outcomes)
            ends = [end * table.losses.unit for tile in tiles for end in (tile.min(), tile.max())]
            return fraction(min(ends)), fraction(max(ends))
        lowest, highest = map(fraction, entries.extremes(table.values))
        return (-highest, -lowest) if table.settings.gains else (lowest, highest)


class _Rough:
    """`sums` has a row for each field of `Totals`, and each column is within its radius."""

    def __init__(self, table: CheckedTable) -> None:
        days, columns, losses = len(table), table.settings.columns, table.losses
        self.is_small = table.values.size <= EXACT_CELLS
        self.is_exact = table.settings.takes_advice or (
            table.values.dtype.kind in "biu" and not losses
        )
        self.sums: Floats = np.zeros((3, columns))
        self.radii: Floats = np.full(columns, float(days))
        if losses and not losses.suit_floats:
            self.is_small = True
            return
        abreast = max(1, min(_LONG_ROW // columns, days))
        height = max(1, _TILE_CELLS // (abreast * columns))
        sums = np.zeros((3, abreast * columns))
        for span in table.spans(height * abreast):
            _add(entries.doubles(table.costs(span)), abreast, sums)
        self.sums = sums.reshape(3, abreast, columns).sum(axis=1)
        roundings = min(height, days) + days // (height * abreast) + abreast + 7
        daily = 2 * losses.error if losses else _UNDERFLOW
        self.radii = MARGIN * (UNIT * roundings * self.sums[1] + daily * days) * (not self.is_exact)


def _add(costs: NDArray[Any], abreast: int, sums: Floats) -> None:
    if missing := -len(costs) % abreast:
        costs = np.concatenate([costs, np.zeros((missing, costs.shape[1]), costs.dtype)])
    wide = costs.reshape(-1, sums.shape[1])
    if wide.dtype == np.uint8:  # mistakes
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
