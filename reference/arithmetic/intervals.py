"""Interval arithmetic on MPFR, whose directed rounding is correct for every operation used here."""

import operator
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NoReturn

import gmpy2
from gmpy2 import mpfr, mpq, mpz

from reference.errors import InputError, UndecidedError

_ZERO, _LOWEST = mpfr(0), gmpy2.inf(-1)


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
        if type(value) not in (mpq, int, mpz):
            value = mpq(int(value.numerator), int(value.denominator))
        # The conversion and the addition both round the context's way. `mpfr` itself is slower.
        down, up = _contexts(bits)
        return cls(down.add(_ZERO, value), up.add(_ZERO, value), bits)

    @classmethod
    def everything(cls, bits: int) -> "Interval":
        return cls(gmpy2.inf(-1), gmpy2.inf(1), bits)

    @property
    def is_finite(self) -> bool:
        return bool(gmpy2.is_finite(self.lower) and gmpy2.is_finite(self.upper))

    def _mixed(self, operation: Callable[[Any, Any], Any], other: Any) -> Any:
        """With a rational. Anything else, such as a vector, is left to answer for itself."""
        if not hasattr(other, "numerator"):
            return NotImplemented
        return operation(self, Interval.around(other, self.bits))

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.lower, other.lower), max(self.upper, other.upper), self.bits)

    def __lt__(self, other: Any) -> Any:
        if type(other) is not Interval:
            return self._mixed(operator.lt, other)
        return True if self.upper < other.lower else False if self.lower >= other.upper else UNSURE

    def __le__(self, other: Any) -> Any:
        if type(other) is not Interval:
            return self._mixed(operator.le, other)
        return True if self.upper <= other.lower else False if self.lower > other.upper else UNSURE

    def __gt__(self, other: Any) -> Any:
        return other < self if type(other) is Interval else self._mixed(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return other <= self if type(other) is Interval else self._mixed(operator.ge, other)

    def __add__(self, other: Any) -> Any:
        if type(other) is not Interval:
            return self._mixed(operator.add, other)
        down, up = _contexts(self.bits)
        return Interval(
            down.add(self.lower, other.lower), up.add(self.upper, other.upper), self.bits
        )

    __radd__ = __add__

    def __neg__(self) -> "Interval":
        down, up = _contexts(self.bits)
        return Interval(down.minus(self.upper), up.minus(self.lower), self.bits)

    def __sub__(self, other: Any) -> Any:
        if type(other) is not Interval:
            return self._mixed(operator.sub, other)
        down, up = _contexts(self.bits)
        return Interval(
            down.sub(self.lower, other.upper), up.sub(self.upper, other.lower), self.bits
        )

    def __rsub__(self, other: Any) -> Any:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Interval:
            is_one = type(other) is mpq and other == 1  # as the factor of a cost of 0 is
            return self if is_one else self._mixed(operator.mul, other)
        if self.lower > _ZERO < other.lower:  # as weights and their factors are
            down, up = _contexts(self.bits)
            lower, upper = down.mul(self.lower, other.lower), up.mul(self.upper, other.upper)
            return Interval(lower, upper, self.bits)
        return self._over_corners("mul", other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if type(other) is not Interval:
            return self._mixed(operator.truediv, other)
        if self.lower >= _ZERO < other.lower:
            down, up = _contexts(self.bits)
            lower, upper = down.div(self.lower, other.upper), up.div(self.upper, other.lower)
            return Interval(lower, upper, self.bits)
        if other.lower == other.upper == 0:
            raise ZeroDivisionError("division by zero")
        if other.lower <= 0 <= other.upper:
            return Interval.everything(self.bits)
        return self._over_corners("div", other)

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
        whole = mpz(exponent)
        power = self._over_corners("pow", Interval(whole, whole, self.bits))
        straddles = exponent and self.lower < 0 < self.upper
        return power.hull(Interval.around(0, self.bits)) if straddles else power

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
        if gmpy2.is_nan(upper) or upper == _LOWEST:
            raise InputError(f"{function} is not defined at {self.upper:.6g}")
        if gmpy2.is_nan(lower):
            return Interval.everything(self.bits)
        return Interval(lower, upper, self.bits)


def total(intervals: Iterable[Interval]) -> Interval:
    terms = list(intervals)
    down, up = _contexts(terms[0].bits)
    lowers, uppers = [each.lower for each in terms], [each.upper for each in terms]
    return Interval(down.fsum(lowers), up.fsum(uppers), terms[0].bits)


def combination(intervals: Iterable[Interval], integers: Iterable[Any], bits: int) -> Interval:
    """The sum of each interval times its integer."""
    down, up = _contexts(bits)
    lower = upper = _ZERO
    for each, times in zip(intervals, integers, strict=True):
        if times:
            least, most = (each.lower, each.upper) if times > 0 else (each.upper, each.lower)
            lower, upper = down.fma(least, times, lower), up.fma(most, times, upper)
    return Interval(lower, upper, bits)
