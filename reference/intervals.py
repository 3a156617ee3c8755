"""Interval arithmetic on MPFR, whose directed rounding is correct for every operation used here."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from typing import Any

import gmpy2
from gmpy2 import mpfr, mpz

from reference.errors import InputError


@cache
def _contexts(bits: int) -> tuple[Any, Any]:
    """Contexts that round down and up. Underflow and overflow keep those directions."""
    return (
        gmpy2.context(precision=bits, round=gmpy2.RoundDown),
        gmpy2.context(precision=bits, round=gmpy2.RoundUp),
    )


class Interval:
    """A closed interval that holds some real number. Results have ends of `bits` bits."""

    __slots__ = ("bits", "lower", "upper")

    def __init__(self, lower: Any, upper: Any, bits: int) -> None:
        self.lower, self.upper, self.bits = lower, upper, bits

    @classmethod
    def around(cls, value: Any, bits: int) -> "Interval":
        """Enclose anything that has a numerator and a denominator."""
        if isinstance(value, Interval):
            return value
        # Precision 1 asks for an exact conversion, so only the division rounds.
        top, bottom = mpfr(mpz(value.numerator), 1), mpfr(mpz(value.denominator), 1)
        down, up = _contexts(bits)
        return cls(down.div(top, bottom), up.div(top, bottom), bits)

    @classmethod
    def everything(cls, bits: int) -> "Interval":
        return cls(gmpy2.inf(-1), gmpy2.inf(1), bits)

    @property
    def is_finite(self) -> bool:
        return bool(gmpy2.is_finite(self.lower) and gmpy2.is_finite(self.upper))

    def __add__(self, other: Any) -> "Interval":
        other = Interval.around(other, self.bits)
        down, up = _contexts(self.bits)
        return Interval(
            down.add(self.lower, other.lower), up.add(self.upper, other.upper), self.bits
        )

    __radd__ = __add__

    def __neg__(self) -> "Interval":
        down, up = _contexts(self.bits)
        return Interval(down.minus(self.upper), up.minus(self.lower), self.bits)

    def __sub__(self, other: Any) -> "Interval":
        return self + -Interval.around(other, self.bits)

    def __rsub__(self, other: Any) -> "Interval":
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> "Interval":
        other = Interval.around(other, self.bits)
        if self.lower > 0 and other.lower > 0:  # as weights and their factors are
            down, up = _contexts(self.bits)
            lower, upper = down.mul(self.lower, other.lower), up.mul(self.upper, other.upper)
            return Interval(lower, upper, self.bits)
        return self._over_corners("mul", other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> "Interval":
        other = Interval.around(other, self.bits)
        if other.lower == other.upper == 0:
            raise ZeroDivisionError("division by zero")
        if other.lower <= 0 <= other.upper:
            return Interval.everything(self.bits)
        return self._over_corners("div", other)

    def _over_corners(self, operation: str, other: "Interval") -> "Interval":
        if not (self.is_finite and other.is_finite):
            return Interval.everything(self.bits)
        down, up = (getattr(context, operation) for context in _contexts(self.bits))
        corners = [(a, b) for a in (self.lower, self.upper) for b in (other.lower, other.upper)]
        return Interval(
            min(down(*corner) for corner in corners),
            max(up(*corner) for corner in corners),
            self.bits,
        )

    def rising(self, function: str) -> "Interval":
        """The image under an increasing MPFR function: exp, log, log2 or sqrt."""
        down, up = (getattr(context, function) for context in _contexts(self.bits))
        lower, upper = down(self.lower), up(self.upper)
        if gmpy2.is_nan(upper) or upper == gmpy2.inf(-1):
            raise InputError(f"{function} is not defined at {self.upper:.6g}")
        if gmpy2.is_nan(lower):
            return Interval.everything(self.bits)
        return Interval(lower, upper, self.bits)


def total(intervals: Iterable[Interval]) -> Interval:
    return reduce(Interval.__add__, intervals)


class IntervalVector:
    """The vector interface of `rules`, on intervals."""

    __slots__ = ("entries",)

    def __init__(self, entries: Sequence[Interval]) -> None:
        self.entries = entries

    def _pairs(self, other: Any) -> Iterable[tuple[Interval, Interval]]:
        if isinstance(other, IntervalVector):
            return zip(self.entries, other.entries, strict=True)
        scalar = Interval.around(other, self.entries[0].bits)
        return ((entry, scalar) for entry in self.entries)

    def __add__(self, other: Any) -> "IntervalVector":
        return IntervalVector([a + b for a, b in self._pairs(other)])

    def __mul__(self, other: Any) -> "IntervalVector":
        return IntervalVector([a * b for a, b in self._pairs(other)])

    __rmul__ = __mul__

    def __neg__(self) -> "IntervalVector":
        return IntervalVector([-entry for entry in self.entries])

    def __rsub__(self, other: Any) -> "IntervalVector":
        return (-self).__add__(other)

    def total(self) -> Interval:
        return total(self.entries)

    def dot(self, other: "IntervalVector") -> Interval:
        return (self * other).total()

    def exp(self) -> "IntervalVector":
        return IntervalVector([entry.rising("exp") for entry in self.entries])
