"""The `Math` of the reference: exact wherever a result is rational, and else an interval."""

import operator
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

from gmpy2 import is_square, isqrt, mpq

from reference.arithmetic.intervals import UNSURE, Interval
from reference.arithmetic.vectors import ExactVector, Vector, entrywise, mapped

WORKING_BITS = 128
_LARGEST_EXACT_POWER = 1000


class Rigorous:
    """Takes scalars and vectors alike. Intervals have ends of `bits` bits."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self._at_ratio = lru_cache(1 << 12)(self._at_ratio_afresh)

    def number(self, value: Any, /) -> Any:
        return value if isinstance(value, Interval) else mpq(value)

    def tabulated(self, function: Callable[..., Any], *counts: Any) -> Any:
        """The value of a plain Python function of whole numbers."""
        return self.number(function(*map(int, counts)))

    def exp(self, value: Any, /) -> Any:
        return self._rising("exp", value)

    def ln(self, value: Any, /) -> Any:
        return self._rising("log", value)

    def sqrt(self, value: Any, /) -> Any:
        return self._rising("sqrt", value)

    def power(self, base: Any, exponent: Any, /) -> Any:
        return entrywise(self._power, base, exponent)

    def equal(self, left: Any, right: Any, /) -> Any:
        return entrywise(_equal, left, right)

    def where(self, condition: Any, then: Any, otherwise: Any, /) -> Any:
        if type(condition) is not bool:
            return entrywise(self._either, condition, then, otherwise)
        chosen, other = (then, otherwise) if condition else (otherwise, then)
        if isinstance(other, Vector) and not isinstance(chosen, Vector):
            return other.filled(chosen)
        return chosen

    def _either(self, condition: Any, then: Any, otherwise: Any) -> Any:
        if condition is UNSURE:
            return Interval.around(then, self.bits).hull(Interval.around(otherwise, self.bits))
        return then if condition else otherwise

    def _rising(self, function: str, value: Any) -> Any:
        if type(value) is Interval:
            return value.rising(function)
        if type(value) is ExactVector:
            bottom = value.denominator
            return Vector([self._at_ratio(function, top, bottom) for top in value.numerators])
        if type(value) is Vector:
            return Vector(mapped(partial(self._rising, function), value.entries))
        return self._at_ratio(function, value.numerator, value.denominator)

    def _at_ratio_afresh(self, function: str, top: Any, bottom: Any) -> Any:
        exact = RATIONAL_VALUES[function](value := mpq(top, bottom))
        return Interval.around(value, self.bits).rising(function) if exact is None else exact

    def _power(self, base: Any, exponent: Any) -> Any:
        is_whole = not isinstance(exponent, Interval) and exponent.denominator == 1
        if is_whole and abs(exponent) <= _LARGEST_EXACT_POWER:
            return self.number(base) ** int(exponent)
        return Interval.around(base, self.bits) ** (int(exponent) if is_whole else exponent)


at_bits = cache(Rigorous)


def _root(value: Any) -> Any:
    top, bottom = value.numerator, value.denominator
    return mpq(isqrt(top), isqrt(bottom)) if is_square(top) and is_square(bottom) else None


def _binary_exponent(value: Any) -> Any:
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return mpq(exponent) if mpq(2) ** exponent == value else None


# Of a rational: the function's value, if that is rational too.
RATIONAL_VALUES: dict[str, Callable[[Any], Any]] = {
    "exp": lambda value: mpq(1) if value == 0 else None,
    "log": lambda value: mpq(0) if value == 1 else None,
    "log2": _binary_exponent,
    "sqrt": _root,
}


def _equal(left: Any, right: Any) -> Any:
    sides = (operator.le(left, right), operator.ge(left, right))
    return False if False in sides else UNSURE if UNSURE in sides else True


def digits(value: Any) -> int:
    """How many bits an exact scalar or vector takes an entry. An interval counts as 0."""
    if type(value) is ExactVector:
        return int(max(value.denominator, *map(abs, value.numerators)).bit_length())
    most = 0
    for entry in value.entries if type(value) is Vector else (value,):
        if type(entry) is not Interval:
            most = max(most, entry.numerator.bit_length(), entry.denominator.bit_length())
    return most


def enclosed(value: Any, bits: int) -> Any:
    return value.enclose(bits) if isinstance(value, Vector) else Interval.around(value, bits)
