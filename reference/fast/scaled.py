"""Doubles whose exponents are kept apart, so that a weight of 2⁻⁵⁰⁰⁰ keeps all its digits."""

from collections.abc import Callable, Iterable
from typing import Any, Self, TypeAlias

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

UNIT = 2.0**-53  # the relative error of one rounding
MARGIN = 1.001  # covers terms of second order, and rounding in a bound itself
MAX_ROWS = 512  # of mantissas in one product, which then stays far from underflow
DEPTH = 600  # so many bits below the heaviest, a weight is left out of that day's sums
SHORT_ROW = 32  # below this, NumPy spends longer on stepping from row to row than on the work

_HALVINGS = np.append(np.ldexp(1.0, -np.arange(DEPTH)), 0.0)
_ZERO_EXPONENT = -(2**60)


class Scaled:
    """mantissas · 2^exponents, where each mantissa is 0 or between ½ and 1 in size."""

    def __init__(self, mantissas: Any, exponents: Integers) -> None:
        self.mantissas, self.exponents = mantissas, exponents

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.mantissas[index], self.exponents[index])

    def __setitem__(self, index: Any, other: Self) -> None:
        self.mantissas[index], self.exponents[index] = other.mantissas, other.exponents

    def __mul__(self, other: Self) -> Self:
        return self.of(self.mantissas * other.mantissas, self.exponents + other.exponents)

    @classmethod
    def of(cls, values: Any, exponents: Integers | int = 0) -> Self:
        """values · 2^exponents, exactly."""
        mantissas, own = np.frexp(values)
        return cls(mantissas, own.astype(np.int64) + exponents)

    @classmethod
    def nearest(cls, values: Iterable[Any]) -> Self:
        """Rationals of any size, each with one rounding."""
        ratios = [value.as_integer_ratio() for value in values]
        shifts = [top.bit_length() - bottom.bit_length() for top, bottom in ratios]
        near_one = [
            (top, bottom << shift) if shift >= 0 else (top << -shift, bottom)
            for (top, bottom), shift in zip(ratios, shifts, strict=True)
        ]
        return cls.of(cls._quotients(near_one), np.array(shifts, np.int64))

    @staticmethod
    def _quotients(ratios: list[tuple[int, int]]) -> Any:
        return np.array([int(top) / int(bottom) for top, bottom in ratios])

    def times_each(self, factors: Self) -> Self:
        """This one row, and then its running products with each row of `factors`."""
        exponents = running(np.add, np.concatenate([self.exponents, factors.exponents]))
        return self.of(self._running_products(factors.mantissas), exponents)

    def _running_products(self, factors: Any) -> Any:
        return running(np.multiply, np.concatenate([self.mantissas, factors]))

    def depths(self) -> Integers:
        """How many doublings each lies below the largest of its row."""
        exponents = self.exponents
        if np.count_nonzero(self.mantissas) < exponents.size:
            exponents = np.where(self.mantissas == 0, _ZERO_EXPONENT, exponents)
        depths: Integers = across(np.maximum, exponents) - exponents
        return depths

    def relative(self) -> Any:
        """Plain doubles, each row scaled so that its largest lies in [½, 1)."""
        return self.mantissas * _HALVINGS.take(self.depths(), mode="clip")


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


def refined(first: Interval, closely: Callable[[], Any]) -> Real:
    """A number that lies in `first`. Where that is too wide, `closely` gives it again."""
    known: list[Real] = []

    def close() -> Real:
        if not known:
            known.append(Real.of(closely()))
        return known[0]

    return Real(
        lambda bits: first if bits <= FIRST_BITS else close().enclose(bits),
        lambda: close()._solve(),
    )
