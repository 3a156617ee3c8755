"""Doubles whose exponents are kept apart, so that a weight of 2⁻⁵⁰⁰⁰ keeps all its digits."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

UNIT = 2.0**-53  # the relative error of one rounding
MARGIN = 1.001  # covers terms of second order, and rounding in a bound itself
MAX_ROWS = 512  # of mantissas in one product, which then stays far from underflow
DEPTH = 600  # so many bits below the heaviest, a weight is left out of that day's sums
SHORT_ROW = 32  # below this, NumPy spends longer on stepping from row to row than on the work

_HALVINGS = np.append(np.ldexp(1.0, -np.arange(DEPTH)), 0.0)
_ZERO_EXPONENT = -(2**60)


class Scaled(NamedTuple):
    """mantissas · 2^exponents, where each mantissa is 0 or between ½ and 1 in size."""

    mantissas: Floats
    exponents: Integers

    @classmethod
    def of(cls, values: Floats, exponents: Integers | int = 0) -> "Scaled":
        """values · 2^exponents, exactly."""
        mantissas, own = np.frexp(values)
        return cls(mantissas, np.add(own, exponents, dtype=np.int64))

    @classmethod
    def nearest(cls, values: Iterable[Fraction | int]) -> "Scaled":
        """Rationals of any size, each with one rounding."""
        ratios = [(int(value.numerator), int(value.denominator)) for value in values]
        shifts = [top.bit_length() - bottom.bit_length() for top, bottom in ratios]
        quotients = [
            top / (bottom << shift) if shift >= 0 else (top << -shift) / bottom
            for (top, bottom), shift in zip(ratios, shifts, strict=True)
        ]
        return cls.of(np.array(quotients), np.array(shifts, np.int64))

    def rows(self, which: int | slice) -> "Scaled":
        return Scaled(self.mantissas[which], self.exponents[which])

    def times_each(self, factors: "Scaled") -> "Scaled":
        """This row, and then its running products with each row of `factors`."""
        mantissas = np.concatenate([self.mantissas[None], factors.mantissas])
        exponents = np.concatenate([self.exponents[None], factors.exponents])
        return Scaled.of(running(np.multiply, mantissas), running(np.add, exponents))

    def relative(self) -> Floats:
        """Plain doubles, each row scaled so that its largest lies in [½, 1)."""
        exponents = self.exponents
        if not self.mantissas.all():
            exponents = np.where(self.mantissas == 0, _ZERO_EXPONENT, exponents)
        gaps = across(np.maximum, exponents) - exponents
        relative: Floats = self.mantissas * _HALVINGS.take(gaps, mode="clip")
        return relative


def running(operation: np.ufunc, rows: NDArray[Any]) -> NDArray[Any]:
    """`operation.accumulate` in place. On long rows NumPy's own is slower than a loop."""
    if rows[0].size < 200:
        return operation.accumulate(rows, out=rows)
    previous = rows[0]
    for row in rows[1:]:
        previous = operation(previous, row, row)
    return rows


def across(operation: np.ufunc, rows: NDArray[Any]) -> NDArray[Any]:
    """`operation.reduce` on each row, as a column. Short rows go faster side by side."""
    laid_out = np.asfortranarray(rows) if rows.shape[-1] < SHORT_ROW else rows
    reduced: NDArray[Any] = operation.reduce(laid_out, axis=-1, keepdims=True)
    return reduced


def around(middle: Any, radius: Any, bits: int = FIRST_BITS) -> Interval:
    """Encloses what lies within `radius` of `middle`."""
    ends = (mpq(middle) - mpq(radius), mpq(middle) + mpq(radius))
    lower, upper = (Interval.around(end, bits) for end in ends)
    return lower.hull(upper)
