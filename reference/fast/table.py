"""A run's table, read and checked a block of days at a time."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import square, subtract
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.arithmetic.numbers import fraction
from reference.errors import located
from reference.fast import entries, pairs
from reference.fast.pairs import Pair
from reference.fast.scaled import UNIT, Floats
from reference.feedback import FORECASTS, Day

_LOSSES: dict[str, np.ufunc] = {"square": square, "absolute": np.absolute}
_MOST_REACH = 2**10
_WIDTHS = (Fraction(1, 2**100), 2**100)  # so that no weighted sum overflows or underflows
_EXACT_CELLS = 2**14

# Large blocks pay for NumPy's calls, and small ones spare the cache and fresh memory.
BLOCK_CELLS = 2**19
FEWEST_DAYS = 4  # since a block also takes work for each expert

ALL = slice(None)

_BITS_OF_ONE = np.float64(1).view(np.uint64)


class Losses:
    """`reach` is how many times its width the range lies from 0, which magnifies rounding."""

    def __init__(self, settings: Any) -> None:
        self.range = low, high = settings.range
        self.width, self._loss = high - low, _LOSSES[settings.loss]
        reach = max(high, -low) / self.width
        self.suit_floats = reach <= _MOST_REACH and _WIDTHS[0] <= self.width <= _WIDTHS[1]
        self.reach = float(min(reach, _MOST_REACH))
        self.error = UNIT * (4 * self.reach + 7)  # of a loss
        self._per_width = (
            None if self.width == 1 or not self.suit_floats else np.array(float(1 / self.width))
        )

    def blend_error(self, drift: float, columns: int) -> float:
        """As a part of the range's width."""
        return drift / 2 + UNIT * self.reach * (2 * columns + 3)

    def are_within(self, values: NDArray[Any]) -> bool:
        if values.dtype.kind == "f" and not np.isfinite(ends := [values.min(), values.max()]).all():
            return False
        lowest, highest = entries.extremes(np.array(ends) if values.dtype.kind == "f" else values)
        return bool(self.range[0] <= lowest and highest <= self.range[1])

    def of(self, forecasts: NDArray[Any], outcomes: Floats) -> Floats:
        errors: Floats = subtract(forecasts, outcomes)
        if self._per_width is not None:
            errors *= self._per_width
        self._loss(errors, errors)
        return errors

    def precise_errors(self, forecasts: NDArray[Any], outcomes: NDArray[Any]) -> Pair:
        """As parts of the range's width."""
        errors = pairs.of_entries(forecasts) - pairs.of_entries(outcomes)
        return errors * pairs.number(1 / self.width)

    def exactly(self, forecasts: NDArray[Any], outcomes: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """The losses of a few days at a time, as objects in units of `unit`."""
        height = max(1, _EXACT_CELLS // forecasts.shape[1])
        for days in (slice(first, first + height) for first in range(0, len(forecasts), height)):
            ends = entries.numerators(outcomes[days, None])
            yield self._loss(entries.numerators(forecasts[days]) - ends)

    @property
    def unit(self) -> Any:
        return self._loss(1 / mpq(self.width * entries.SCALE), dtype=object)

    def totals(self, forecasts: NDArray[Any], outcomes: NDArray[Any]) -> list[list[Fraction]]:
        """Each column's exact sum of its losses, and of their squares."""
        sums, squares = np.zeros((2, forecasts.shape[1]), object)
        for losses in self.exactly(forecasts, outcomes):
            sums += losses.sum(axis=0)
            squares += square(losses).sum(axis=0)
        return [list(map(fraction, row)) for row in (sums * self.unit, squares * self.unit**2)]


def losses_of(settings: Any) -> Losses | None:
    return Losses(settings) if settings.feedback is FORECASTS else None


@dataclass(frozen=True, eq=False)
class CheckedTable:
    settings: Algorithm
    values: NDArray[Any]
    outcomes: Any
    on_reaching: Callable[[slice], object] | None = None  # is told of each span before its use
    updated: NDArray[np.bool_] | None = None  # under lazy updates, the days whose costs count

    def __len__(self) -> int:
        return len(self.values)

    @property
    def block_days(self) -> int:
        return max(FEWEST_DAYS, BLOCK_CELLS // self.settings.columns)

    @cached_property
    def losses(self) -> Losses | None:
        """If the table holds forecasts."""
        return losses_of(self.settings)

    @cached_property
    def _is_checked(self) -> bool:
        """Decimals were as they were read. A block of many short columns is slow to check alone."""
        values, has_gaps = self.values, self.block_days <= 1024 and np.isfortran(self.values)
        return values.dtype == entries.WRITTEN or (has_gaps and _are_amounts(values))

    def day(self, index: int) -> Day:
        outcome = None if self.outcomes is None else _given(self.outcomes[index : index + 1])[0]
        with located(f"day {index + 1}"):
            return self._read(tuple(_given(self.values[index])), outcome)

    @cached_property
    def _read(self) -> Callable[[Any, Any], Day]:
        """Rows recur. Among objects, equal ones need not mean the same, as a float shows."""
        arrays = (self.values, self.values if self.outcomes is None else self.outcomes)
        has_objects = any(each.dtype == object for each in arrays)
        return self.settings.read if has_objects else lru_cache(8)(self.settings.read)

    def spans(self, length: int, days: range | None = None) -> Iterator[slice]:
        """The days, so many at a time."""
        days = range(len(self)) if days is None else days
        for first in days[::length]:
            span = slice(first, min(first + length, days.stop))
            if self.on_reaching:
                self.on_reaching(span)
            yield span

    def labels(self, span: slice) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The advice and the outcomes."""
        advice, outcomes = self.values[span], self.outcomes[span]
        if not (_are_labels(advice) and _are_labels(outcomes)):
            self._refuse(span, lambda days: _are_labels(advice[days]) & _are_labels(outcomes[days]))
        return _bytes(advice), _bytes(outcomes)

    def wrong(self, span: slice) -> NDArray[np.uint8]:
        advice, outcomes = self.labels(span)
        return advice ^ outcomes[:, None]

    def costs(self, span: slice) -> NDArray[Any]:
        """As exact as the table has them, but for losses, which are within their `error`.

        One more day costs nothing, so that it begins with the weights after the last.
        """
        block = self._costs(span)
        if span.stop <= len(self):
            return block
        return np.concatenate([block, np.zeros((1, block.shape[1]), block.dtype)])

    def points(self, span: slice) -> Floats:
        """The outcomes of forecasts."""
        return entries.doubles(self.outcomes[span]).astype(np.float64, copy=False)

    def pairs(self, span: slice) -> Pair:
        """The costs, or the forecasts' errors, in twice the precision."""
        costs = self.costs(span)  # which checks them
        if not self.losses or span.start == len(self):
            return pairs.of_entries(costs)
        days = np.arange(span.start, span.stop).clip(max=len(self) - 1)  # one more changes nothing
        return self.losses.precise_errors(self.values[days], self.outcomes[days, None])

    def _costs(self, span: slice) -> NDArray[Any]:
        if self.settings.takes_advice:
            wrong = self.wrong(span)
            return wrong if self.updated is None else wrong * self.updated[span, None]
        values = self.values[span]
        if self.losses:
            outcomes, within = self.outcomes[span], self.losses.are_within
            if len(values) and not (within(values) and within(outcomes)):
                self._refuse(span, lambda days: within(values[days]) and within(outcomes[days]))
            return self.losses.of(entries.doubles(values), self.points(span)[:, None])
        if not (self._is_checked or _are_amounts(values)):
            self._refuse(span, lambda days: _are_amounts(values[days]))
        if values.dtype.kind in "biu":
            values = values.astype(np.int8)
        return entries.as_costs(values) if self.settings.gains else values

    def _refuse(self, span: slice, are_valid: Callable[[slice], bool]) -> None:
        """Finds the first bad day. The day-by-day reader has the words for it."""
        counts = range(1, span.stop - span.start + 1)
        self.day(span.start + bisect(counts, False, key=lambda count: not are_valid(slice(count))))
        raise AssertionError("the day-by-day reader accepted a bad day")


def _given(row: NDArray[Any]) -> list[Any]:
    return entries.exact(row) if row.dtype == entries.WRITTEN else list(row.tolist())


def _are_amounts(amounts: NDArray[Any]) -> bool:
    # Read as unsigned integers, doubles keep their order, with NaN and negative ones on top.
    if amounts.dtype == np.float64 and amounts.view(np.uint64).max(initial=0) <= _BITS_OF_ONE:
        return True
    return bool(amounts.min(initial=0) >= -1 and amounts.max(initial=0) <= 1)


def _are_labels(labels: NDArray[Any]) -> bool:
    if labels.dtype.kind in "iu":  # read as unsigned, a negative number is large
        return bool(labels.view(labels.dtype.str.replace("i", "u")).max(initial=0) <= 1)
    return labels.dtype.kind == "b" or bool(((labels == 0) | (labels == 1)).all())


def _bytes(labels: NDArray[Any]) -> NDArray[np.uint8]:
    return labels.view(np.uint8) if labels.itemsize == 1 else labels.astype(np.uint8)
