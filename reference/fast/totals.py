"""Each expert's exact totals."""

from fractions import Fraction
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference import feedback
from reference.arithmetic.numbers import fraction
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.fast import entries
from reference.fast.decimals import MOST_PLACES, decimals
from reference.fast.scaled import Floats, Integers
from reference.fast.table import Table

_TILE_CELLS = 2**14
_TILE_COLUMNS = 8
_LIMB_BITS = 22  # a tile's products of two limbs then add up within 64 bits
_SCALE = 10**MOST_PLACES


class Totals(NamedTuple):
    costs: list[Fraction]
    magnitudes: list[Fraction]
    squares: list[Fraction]


class Summary(NamedTuple):
    experts: Totals
    cost_range: tuple[Fraction, Fraction]


def summary(table: Table) -> Summary:
    if table.settings.feedback is feedback.FORECASTS:
        return _summary_of_losses(table)
    experts = _expert_totals(table)
    if not len(table):
        lowest = highest = Fraction(0)
    elif table.settings.takes_advice:
        lowest, highest = Fraction(min(experts.costs) == len(table)), Fraction(any(experts.costs))
    else:
        lowest, highest = map(fraction, entries.extremes(table.values))
    return Summary(experts, (-highest, -lowest) if table.settings.gains else (lowest, highest))


def _summary_of_losses(table: Table) -> Summary:
    losses = np.zeros(table.values.shape, object)
    for day in range(len(table)):
        losses[day] = table.settings.costs(table.day(day), at_bits(WORKING_BITS)).fractions()
    return Summary(column_totals(losses), (losses.min(initial=1), losses.max(initial=0)))


def _expert_totals(table: Table) -> Totals:
    columns = table.settings.columns
    if table.settings.takes_advice:
        wrong = np.zeros(columns, np.int64)
        for span in table.spans(max(1, _TILE_CELLS // columns)):
            wrong += table.wrong(span).sum(axis=0, dtype=np.uint16)
        mistakes = list(map(Fraction, wrong.tolist()))
        return Totals(mistakes, mistakes.copy(), mistakes.copy())
    totals = column_totals(table.values)
    if table.settings.gains:
        return totals._replace(costs=list(map(feedback.as_costs, totals.costs)))
    return totals


@np.errstate(under="ignore")
def column_totals(values: NDArray[Any]) -> Totals:
    days, columns = values.shape
    sums = np.zeros((3, columns), object)  # in units of 1/_SCALE, or of its square
    width = min(columns, max(_TILE_COLUMNS, _TILE_CELLS // max(days, 1)))
    height = _TILE_CELLS // width
    for day, expert in product(range(0, days, height), range(0, columns, width)):
        experts = slice(expert, expert + width)
        _add(values[day : day + height, experts].T, sums[:, experts])
    pairs = zip(sums, (_SCALE, _SCALE, _SCALE**2), strict=True)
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
    sums[0] += _SCALE * sum(values)
    sums[1] += _SCALE * sum(map(abs, values))
    sums[2] += _SCALE**2 * sum(value * value for value in values)


def _add_decimals(sizes: NDArray[Any], signs: Integers, places: int, sums: NDArray[Any]) -> None:
    unit = 10 ** (MOST_PLACES - places) if places <= MOST_PLACES else mpq(_SCALE, 10**places)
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
