"""Arrays in twice the precision of a double. This module is also their `Math`.

An operation is off by at most 2⁻¹⁰¹ of the size of its result, or for a sum of its terms.
"""

from functools import cache
from typing import Any, Self

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from reference.arithmetic.numbers import nearest_double
from reference.fast import entries
from reference.fast.decimals import decimals
from reference.fast.scaled import UNIT, Scaled, running
from reference.fast.tracing import PRECISE

EXP2_ERROR = 2.0**-86

_SPLITTER = 2.0**27 + 1
_STEPS = 1024  # of a doubling, whose powers are kept in a table
_DEPTH = 900  # so many bits below the largest, a number is taken for 0
_SCALES = np.append(np.ldexp(2.0, -np.arange(_DEPTH)), 0.0)


class Pair:
    """high + low, where `low` is at most half a step of `high`. Experts lie along the last axis."""

    __array_ufunc__ = None  # so that an array leaves the operation to the pair

    def __init__(self, high: Any, low: Any) -> None:
        self.high, self.low = high, low

    def __getitem__(self, index: Any) -> "Pair":
        return Pair(self.high[index], self.low[index])

    def __setitem__(self, index: Any, other: "Pair") -> None:
        self.high[index], self.low[index] = other.high, other.low

    def __neg__(self) -> "Pair":
        return Pair(-self.high, -self.low)

    def __lt__(self, zero: int) -> Any:
        return self.high < zero

    def __add__(self, other: Any) -> "Pair":
        other = number(other)
        rounded = sum_of(self.high, other.high)
        return sum_of(rounded.high, rounded.low + (self.low + other.low))

    def __mul__(self, other: Any) -> "Pair":
        other = number(other)
        (top, rest), (other_top, other_rest) = _halves(self.high), _halves(other.high)
        product = self.high * other.high
        lost = top * other_top - product + top * other_rest + rest * other_top + rest * other_rest
        lost += self.high * other.low + self.low * other.high
        high = product + lost
        return Pair(high, product - high + lost)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> "Pair":
        return self + -number(other)

    def __rsub__(self, other: Any) -> "Pair":
        return number(other) - self

    def __truediv__(self, other: Any) -> "Pair":
        other = number(other)
        rough = self.high / other.high
        return sum_of(rough, (self - other * rough).high / other.high)

    def running_totals(self, axis: int) -> "Pair":
        """Of no terms, of one, and so on. Over k terms each is off by (k·2⁻⁵³)² of their sizes."""
        terms, lows = self.high.swapaxes(0, axis), self.low.swapaxes(0, axis)
        high, low = np.zeros((2, len(terms) + 1, *terms.shape[1:]))
        np.add.accumulate(terms, out=high[1:])
        np.add.accumulate(sum_of(high[:-1], terms).low + lows, out=low[1:])
        return sum_of(high.swapaxes(0, axis), low.swapaxes(0, axis))

    def total(self) -> "Pair":
        """Over the experts, as a column."""
        return self.running_totals(-1)[..., -1:]

    def dot(self, other: "Pair") -> "Pair":
        return (self * other).total()

    def exact(self) -> Any:
        return mpq(self.high.item()) + mpq(self.low.item())


class ScaledPair(Scaled):
    """The mantissas are a `Pair`."""

    @classmethod
    def of(cls, values: Pair, exponents: Any = 0) -> Self:
        high = Scaled.of(values.high)
        scaled = Pair(high.mantissas, np.ldexp(values.low, -high.exponents))
        return cls(scaled, high.exponents + exponents)

    @staticmethod
    def _quotients(ratios: list[tuple[int, int]]) -> Pair:
        return numbers(mpq(*ratio) for ratio in ratios)

    def _running_products(self, factors: Pair) -> Pair:
        """In doubles, less what each step missed. That leaves 4·`summing_error` of the rows."""
        first = self.mantissas
        rough = running(np.multiply, np.concatenate([first.high, factors.high]))
        missed = np.concatenate([first.low, (factors * rough[:-1] - rough[1:]).high])
        np.divide(missed, rough, out=missed, where=rough != 0)
        return sum_of(rough, rough * running(np.add, missed))

    def rounded(self) -> Scaled:
        return Scaled(self.mantissas.high, self.exponents)

    def relative(self) -> Pair:
        """Each row scaled so that its largest lies in [1, 2)."""
        scales = _SCALES.take(self.rounded().depths(), mode="clip")
        return Pair(self.mantissas.high * scales, self.mantissas.low * scales)


def summing_error(terms: int) -> float:
    return ((terms + 8) * UNIT) ** 2


def sum_of(first: Any, second: Any) -> Pair:
    """Of two doubles, exactly."""
    high = first + second
    taken = high - first
    return Pair(high, (first - (high - taken)) + (second - taken))


def _halves(doubles: Any) -> tuple[Any, Any]:
    """Two parts, each so short that their products are exact."""
    spread = doubles * _SPLITTER
    top = spread - (spread - doubles)
    return top, doubles - top


def number(value: Any, /) -> Pair:
    """Doubles stand for themselves here, and not for what they print as."""
    if isinstance(value, Pair):
        return value
    if isinstance(value, np.ndarray | float):
        return Pair(value, value * 0.0)
    high = nearest_double(value)
    return Pair(high, nearest_double(mpq(value) - mpq(high)))


def numbers(values: Any) -> Pair:
    found = list(map(number, values))
    return Pair(np.array([each.high for each in found]), np.array([each.low for each in found]))


def of_entries(values: NDArray[Any]) -> Pair:
    """The numbers that a table's entries stand for."""
    if values.dtype.kind in "biu":
        return _whole(values)
    if values.dtype == entries.WRITTEN:
        places, which = np.unique(values["places"], return_inverse=True)
        units = numbers(mpq(10) ** -each for each in places.tolist())[which]
        written = _whole(values["digits"]) * units * number(np.sign(values["double"]))
        return written + of_entries(values["double"] * (values["digits"] == 0))
    parts, rest = decimals(values) if values.dtype == np.float64 else ([], values)
    terms = [_whole(part.numerators) * mpq(1, 10**part.places) for part in parts]
    if rest is not None:
        terms.append(number(np.zeros(values.shape)))
        terms[-1][rest != 0] = numbers(entries.exact(rest[rest != 0]))
    # At each place, all terms but one are 0.
    return Pair(sum(term.high for term in terms), sum(term.low for term in terms))


def _whole(values: NDArray[Any]) -> Pair:
    if values.itemsize < 8:
        return number(values.astype(np.float64))
    return sum_of((values >> 32) * 2.0**32, (values & 2**32 - 1).astype(np.float64))


def where(condition: Any, then: Pair, otherwise: Pair, /) -> Pair:
    high = np.where(condition, then.high, otherwise.high)
    return Pair(high, np.where(condition, then.low, otherwise.low))


def sqrt(value: Pair, /) -> Pair:
    rough = np.sqrt(value.high)
    return sum_of(rough, (value - number(rough) * rough).high / (2 * rough))


@cache
def _powers() -> Pair:
    return numbers(PRECISE.exp2(step / _STEPS) for step in range(_STEPS))


_LN_2 = number(PRECISE.const_log2())


def exp2(power: Pair) -> ScaledPair:
    steps = np.rint(power.high * _STEPS)
    rest = sum_of(power.high - steps / _STEPS, power.low) * _LN_2
    x = rest.high
    tail = x * x * x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x / 720)))
    square = rest * rest
    grown = rest + Pair(square.high / 2, square.low / 2) + tail + 1.0
    whole, part = np.divmod(steps.astype(np.int64), _STEPS)
    return ScaledPair.of(grown * _powers()[part], whole)
