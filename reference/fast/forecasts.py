"""Forecasts on whole arrays: their losses as doubles, and the exact totals of those."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import square, subtract
from numpy.typing import NDArray

from reference.arithmetic.numbers import fraction
from reference.fast import entries, pairs
from reference.fast.pairs import Pair
from reference.fast.scaled import UNIT, Floats
from reference.feedback import FORECASTS

_LOSSES: dict[str, np.ufunc] = {"square": square, "absolute": np.absolute}
_MOST_REACH = 2**10
_WIDTHS = (Fraction(1, 2**100), 2**100)  # so that no weighted sum overflows or underflows
_TILE_CELLS = 2**14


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
        return (pairs.of_entries(forecasts) - pairs.of_entries(outcomes)) * pairs.number(
            1 / self.width
        )

    def exactly(self, forecasts: NDArray[Any], outcomes: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """The losses of a few days at a time, as objects in units of `unit`."""
        height = max(1, _TILE_CELLS // forecasts.shape[1])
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
