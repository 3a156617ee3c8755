"""Each expert's exact totals."""

from fractions import Fraction
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference import feedback
from reference.arithmetic.numbers import fraction
from reference.fast import entries
from reference.fast.decimals import decimals
from reference.fast.entries import SCALE
from reference.fast.scaled import Floats, Integers
from reference.fast.table import ALL, CheckedTable

_TILE_CELLS = 2**14
_TILE_COLUMNS = 8
_LIMB_BITS = 22  # a tile's products of two limbs then add up within 64 bits


class Totals(NamedTuple):
    costs: list[Fraction]
    magnitudes: list[Fraction]
    squares: list[Fraction]


def exact_totals(table: CheckedTable, experts: Any = ALL) -> Totals:
    """`experts` is a slice, or an array of their indices."""
    values = table.values[:, experts]
    if table.losses:
        costs, squares = table.losses.totals(values, table.outcomes)
        return Totals(costs, costs.copy(), squares)
    if table.settings.takes_advice:
        advice = values != table.outcomes[:, None]
        mistakes = list(map(Fraction, np.count_nonzero(advice, axis=0).tolist()))
        return Totals(mistakes, mistakes.copy(), mistakes.copy())
    totals = column_totals(values)
    if table.settings.gains:
        return totals._replace(costs=list(map(feedback.as_costs, totals.costs)))
    return totals


def column_totals(values: NDArray[Any]) -> Totals:
    days, columns = values.shape
    sums = np.zeros((3, columns), object)  # in units of 1/SCALE, or of its square
    width = min(columns, max(_TILE_COLUMNS, _TILE_CELLS // max(days, 1)))
    height = _TILE_CELLS // width
    for day, expert in product(range(0, days, height), range(0, columns, width)):
        experts = slice(expert, expert + width)
        _add(values[day : day + height, experts].T, sums[:, experts])
    pairs = zip(sums, (SCALE, SCALE, SCALE**2), strict=True)
    return Totals(*([fraction(total, unit) for total in row] for row, unit in pairs))


def _add(tile: NDArray[Any], sums: NDArray[Any]) -> None:
    """The tile has a row an expert."""
    if tile.dtype == object:
        for expert, row in enumerate(tile):
            _add_rationals(row, sums[:, expert])
    elif tile.dtype == entries.WRITTEN:
        _add_written(tile, sums)
    else:
        _add_doubles(np.ascontiguousarray(tile, np.float64), sums)


def _add_written(tile: NDArray[Any], sums: NDArray[Any]) -> None:
    doubles, digits, places = (tile[name].copy() for name in ("double", "digits", "places"))
    signs = np.sign(doubles).astype(np.int64)
    for each in np.flatnonzero(np.bincount(places.ravel())).tolist():
        chosen = places == each
        days = np.flatnonzero(chosen.any(axis=0))
        _add_decimals((digits * chosen).take(days, axis=1), signs.take(days, axis=1), each, sums)
    if not digits.all():
        _add_doubles(doubles * (digits == 0), sums)


def _add_doubles(tile: Floats, sums: NDArray[Any]) -> None:
    parts, rest = decimals(tile)
    for numerators, places in parts:
        _add_decimals(abs(numerators), np.sign(numerators), places, sums)
    if rest is not None:
        for expert in np.flatnonzero(rest.any(axis=1)).tolist():
            _add_rationals(rest[expert, rest[expert] != 0], sums[:, expert])


def _add_rationals(row: NDArray[Any], sums: NDArray[Any]) -> None:
    values = entries.exact(row)
    sums[0] += SCALE * sum(values)
    sums[1] += SCALE * sum(map(abs, values))
    sums[2] += SCALE**2 * sum(value * value for value in values)


def _add_decimals(sizes: NDArray[Any], signs: Integers, places: int, sums: NDArray[Any]) -> None:
    unit = entries.unit(places)
    limbs = [
        (unit * 2**low, (sizes >> low & (1 << _LIMB_BITS) - 1).view(np.int64))
        for low in range(0, int(sizes.max()).bit_length(), _LIMB_BITS)
    ]
    for worth, limb in limbs:
        sums[0] += worth * np.vecdot(limb, signs).astype(object)
        sums[1] += worth * limb.sum(axis=1).astype(object)
    for (worth, limb), (other_worth, other) in combinations_with_replacement(limbs, 2):
        orders = 1 if limb is other else 2
        sums[2] += orders * worth * other_worth * np.vecdot(limb, other).astype(object)
