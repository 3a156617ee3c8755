"""Interval arithmetic on MPFR, whose directed rounding is correct for every operation used here."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NoReturn

import gmpy2
from gmpy2 import is_finite, is_nan, mpfr, mpq, mpz

from reference.errors import InputError, UndecidedError

_ZERO, _LOWEST = mpfr(0), gmpy2.inf(-1)
_GMP_TAKES = {mpq, mpz, int}


@cache
def _contexts(bits: int) -> tuple[Any, Any]:
    """Contexts that round down and up. Underflow and overflow keep those directions."""
    return (
        gmpy2.context(precision=bits, round=gmpy2.RoundDown),
        gmpy2.context(precision=bits, round=gmpy2.RoundUp),
    )


class Unsure:
    """A comparison of intervals that overlap."""

    def __bool__(self) -> NoReturn:
        raise UndecidedError("two numbers are too close to tell apart")

    def __float__(self) -> float:
        """Halfway between false and true."""
        return 0.5


UNSURE = Unsure()
_OPPOSITES = {True: False, False: True, UNSURE: UNSURE, NotImplemented: NotImplemented}


class Interval:
    """A closed interval that holds some real number. Results have ends of `bits` bits."""

    __slots__ = ("bits", "lower", "upper")

    def __init__(self, lower: Any, upper: Any, bits: int) -> None:
        self.lower, self.upper, self.bits = lower, upper, bits

    @classmethod
    def around(cls, value: Any, bits: int) -> "Interval":
        """Enclose anything that has a numerator and a denominator."""
        if type(value) is Interval:
            return value
        if type(value) not in _GMP_TAKES:
            value = mpq(int(value.numerator), int(value.denominator))
        # The conversion and the addition both round the context's way. `mpfr` itself is slower.
        down, up = _contexts(bits)
        return cls(down.add(_ZERO, value), up.add(_ZERO, value), bits)

    @classmethod
    def everything(cls, bits: int) -> "Interval":
        return cls(gmpy2.inf(-1), gmpy2.inf(1), bits)

    @property
    def is_finite(self) -> bool:
        return bool(is_finite(self.lower) and is_finite(self.upper))

    def _operand(self, other: Any) -> "Interval | None":
        """A rational as an interval. Anything else, such as a vector, has to answer for itself."""
        if type(other) is mpz or type(other) is int:  # MPFR takes an integer with no rounding
            return Interval(other, other, self.bits)
        return Interval.around(other, self.bits) if hasattr(other, "numerator") else None

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.lower, other.lower), max(self.upper, other.upper), self.bits)

    def __lt__(self, other: Any) -> Any:
        if type(other) is not Interval and not (other := self._operand(other)):
            return NotImplemented
        return True if self.upper < other.lower else False if self.lower >= other.upper else UNSURE

    def __le__(self, other: Any) -> Any:
        if type(other) is not Interval and not (other := self._operand(other)):
            return NotImplemented
        return True if self.upper <= other.lower else False if self.lower > other.upper else UNSURE

    def __gt__(self, other: Any) -> Any:
        return _OPPOSITES[self.__le__(other)]

    def __ge__(self, other: Any) -> Any:
        return _OPPOSITES[self.__lt__(other)]

    def __add__(self, other: Any) -> Any:
        if type(other) is not Interval and not (other := self._operand(other)):
            return NotImplemented
        down, up = _contexts(bits := self.bits)
        return Interval(down.add(self.lower, other.lower), up.add(self.upper, other.upper), bits)

    __radd__ = __add__

    def __neg__(self) -> "Interval":
        down, up = _contexts(self.bits)
        return Interval(down.minus(self.upper), up.minus(self.lower), self.bits)

    def __sub__(self, other: Any) -> Any:
        if type(other) is not Interval and not (other := self._operand(other)):
            return NotImplemented
        down, up = _contexts(bits := self.bits)
        return Interval(down.sub(self.lower, other.upper), up.sub(self.upper, other.lower), bits)

    def __rsub__(self, other: Any) -> Any:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Interval:
            if type(other) is mpq and other.denominator == 1:
                if other == 1:  # as the factor of a cost of 0 is
                    return self
                other = other.numerator
            if not (other := self._operand(other)):
                return NotImplemented
        down, up = _contexts(bits := self.bits)
        a, b, c, d = self.lower, self.upper, other.lower, other.upper
        if c > _ZERO:
            lower, upper = down.mul(a, d if a < _ZERO else c), up.mul(b, d if b > _ZERO else c)
        elif d < _ZERO:
            lower, upper = down.mul(b, c if b > _ZERO else d), up.mul(a, c if a < _ZERO else d)
        elif a > _ZERO and is_finite(b):
            lower, upper = down.mul(b, c), up.mul(b, d)
        elif b < _ZERO and is_finite(a):
            lower, upper = down.mul(a, d), up.mul(a, c)
        else:
            return self._over_corners("mul", other)
        return Interval(lower, upper, bits)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if type(other) is not Interval and not (other := self._operand(other)):
            return NotImplemented
        down, up = _contexts(bits := self.bits)
        a, b, c, d = self.lower, self.upper, other.lower, other.upper
        if c > _ZERO:
            lower, upper = down.div(a, c if a < _ZERO else d), up.div(b, c if b > _ZERO else d)
        elif d < _ZERO:
            lower, upper = down.div(b, d if b > _ZERO else c), up.div(a, d if a < _ZERO else c)
        elif c == d:
            raise ZeroDivisionError("division by zero")
        else:
            return Interval.everything(bits)
        return Interval(lower, upper, bits)

    def __rtruediv__(self, other: Any) -> Any:
        return Interval.around(other, self.bits) / self

    def __pow__(self, exponent: Any) -> "Interval":
        if isinstance(exponent, int):
            return self._whole_power(exponent)
        exponent = Interval.around(exponent, self.bits)
        if self.upper < 0:
            raise InputError("a negative number has whole powers only")
        if self.upper == 0 and exponent.upper < 0:
            raise ZeroDivisionError("division by zero")
        if self.lower < 0:
            return Interval.everything(self.bits)
        return self._over_corners("pow", exponent)

    def _whole_power(self, exponent: int) -> "Interval":
        if exponent < 0:
            inverse: Interval = 1 / self._whole_power(-exponent)
            return inverse
        if not self.is_finite:
            return Interval.everything(self.bits)
        (down, up), least, most = _contexts(self.bits), self.lower, self.upper
        if least < _ZERO and exponent % 2 == 0:
            least, most = max(down.minus(most), _ZERO), max(up.minus(least), most)
        return Interval(down.pow(least, mpz(exponent)), up.pow(most, mpz(exponent)), self.bits)

    def _over_corners(self, operation: str, other: "Interval") -> "Interval":
        if not (self.is_finite and other.is_finite):
            return Interval.everything(self.bits)
        down, up = _contexts(self.bits)
        lefts, rights = (self.lower, self.lower, self.upper, self.upper), (other.lower, other.upper)
        return Interval(
            min(map(getattr(down, operation), lefts, 2 * rights)),
            max(map(getattr(up, operation), lefts, 2 * rights)),
            self.bits,
        )

    def rising(self, function: str) -> "Interval":
        """The image under an increasing MPFR function: exp, log, log2 or sqrt."""
        down, up = _contexts(self.bits)
        lower, upper = getattr(down, function)(self.lower), getattr(up, function)(self.upper)
        if is_nan(upper) or upper == _LOWEST:
            raise InputError(f"{function} is not defined at {self.upper:.6g}")
        if is_nan(lower):
            return Interval.everything(self.bits)
        return Interval(lower, upper, self.bits)


def ends(number: Any) -> tuple[Any, Any]:
    """Of an interval, or of an exact number."""
    return (number.lower, number.upper) if type(number) is Interval else (number, number)


def total(terms: Iterable[Any], bits: int) -> Interval:
    """Of intervals and rationals."""
    (down, up), lowers, uppers = _contexts(bits), [], []
    for term in terms:
        each = term if type(term) is Interval else Interval.around(term, bits)
        lowers.append(each.lower)
        uppers.append(each.upper)
    return Interval(down.fsum(lowers), up.fsum(uppers), bits)


def combination(intervals: Iterable[Interval], integers: Iterable[Any], bits: int) -> Interval:
    """The sum of each interval times its integer."""
    down, up = _contexts(bits)
    lower = upper = _ZERO
    for each, times in zip(intervals, integers, strict=True):
        if times:
            least, most = (each.lower, each.upper) if times > 0 else (each.upper, each.lower)
            lower, upper = down.fma(least, times, lower), up.fma(most, times, upper)
    return Interval(lower, upper, bits)
