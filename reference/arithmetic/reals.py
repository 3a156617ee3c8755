"""Real numbers known through enclosures, which narrow until a comparison is decided.

This module is also the `Math` that a bound takes to check a run.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import inf, isinf, isqrt, nextafter
from typing import Any, TypeVar

from gmpy2 import mpq

from reference.arithmetic import intervals
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction, nearest_double, rational, rounded
from reference.errors import InputError, UndecidedError

FIRST_BITS = 64
_BEFORE_EXACT_BITS = (FIRST_BITS, 96, 256)  # a run has a quick way to the second
_AFTER_EXACT_BITS = (2048, 32768)

Value = TypeVar("Value")


class Real:
    """A real number: `lower` ≤ it ≤ `upper`, rigorously.

    `enclose(bits)` must hold the number and shrink to it as the bits grow. `solve()` gives the
    number as a fraction, or None where it is not known to be one.
    """

    def __init__(
        self,
        enclose: Callable[[int], Interval],
        solve: Callable[[], Fraction | None] = lambda: None,
    ) -> None:
        self._enclose, self._solve = enclose, solve
        self._enclosures: dict[int, Interval] = {}

    @classmethod
    def of(cls, value: Any) -> "Real":
        if isinstance(value, Real):
            return value
        number = value if isinstance(value, Fraction) else rational(value)
        return cls(lambda bits: Interval.around(number, bits), lambda: number)

    def enclose(self, bits: int) -> Interval:
        if bits not in self._enclosures:
            self._enclosures[bits] = self._enclose(bits)
        return self._enclosures[bits]

    def _finite_enclosure(self) -> Interval:
        for bits in _BEFORE_EXACT_BITS + _AFTER_EXACT_BITS:
            if self.enclose(bits).is_finite:
                return self.enclose(bits)
        raise UndecidedError("the number could not be bounded")

    @property
    def lower(self) -> Fraction:
        return fraction(self._finite_enclosure().lower)

    @property
    def upper(self) -> Fraction:
        return fraction(self._finite_enclosure().upper)

    def exact(self) -> Fraction:
        """The number as a fraction, which may take long and have many digits."""
        value = self._solve()
        if value is None:
            raise InputError("this number has no known exact fraction: use .lower and .upper")
        return value

    def _narrowing(self) -> Iterator[tuple[Any, Any]]:
        """Ever closer ends. Enclosures never reach a number such as 1/10, so it is solved for."""
        for bits in _BEFORE_EXACT_BITS:
            yield self.enclose(bits).lower, self.enclose(bits).upper
        try:
            value = self.exact()
        except InputError:
            for bits in _AFTER_EXACT_BITS:
                yield self.enclose(bits).lower, self.enclose(bits).upper
        else:
            yield value, value

    def sign(self) -> int:
        """−1, 0 or 1. Raises `UndecidedError` rather than guess."""
        for lower, upper in self._narrowing():
            if lower > 0 or upper < 0 or lower == upper == 0:
                return int(lower > 0) - int(upper < 0)
        raise UndecidedError(f"two numbers agree to {_AFTER_EXACT_BITS[-1]:,} bits")

    def _rounded(self, rounding: Callable[[Any], Value]) -> Value:
        """What both ends round to, or the lower one once they are within a double's step."""
        for lower, upper in self._narrowing():
            if not -inf < lower <= upper < inf:
                continue
            low, high = nearest_double(lower), nearest_double(upper)
            if (value := rounding(low)) == rounding(high) or nextafter(low, high) == high:
                return value
        raise UndecidedError("the number could not be narrowed to a double")

    @property
    def estimate(self) -> float:
        """The middle of `lower` and `upper`, which takes no narrowing."""
        ends = self._finite_enclosure()
        return nearest_double((mpq(ends.lower) + mpq(ends.upper)) / 2)

    def _with(self, operation: Callable[[Any, Any], Any], other: Any) -> "Real":
        right = Real.of(other)

        def solve() -> Fraction | None:
            if (second := right._solve()) is None or (first := self._solve()) is None:
                return None
            return Fraction(operation(first, second))

        return Real(lambda bits: operation(self.enclose(bits), right.enclose(bits)), solve)

    def __add__(self, other: Any) -> "Real":
        return self._with(operator.add, other)

    def __sub__(self, other: Any) -> "Real":
        return self._with(operator.sub, other)

    def __mul__(self, other: Any) -> "Real":
        return self._with(operator.mul, other)

    def __truediv__(self, other: Any) -> "Real":
        return self._with(operator.truediv, other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> "Real":
        return Real.of(other) - self

    def __rtruediv__(self, other: Any) -> "Real":
        return Real.of(other) / self

    def __neg__(self) -> "Real":
        return 0 - self

    def __pow__(self, exponent: int) -> "Real":
        if not isinstance(exponent, int):
            raise InputError(f"a Real takes whole exponents only, not {exponent}")
        if exponent <= 0:
            return 1 / self**-exponent if exponent else Real.of(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def _versus(self, other: Any) -> int:
        if isinstance(other, float) and isinf(other):
            return -1 if other > 0 else 1
        return self._with(operator.sub, other).sign()

    def __lt__(self, other: Any) -> bool:
        return self._versus(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._versus(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._versus(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._versus(other) >= 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Real | Fraction | int | float):
            return NotImplemented
        return self is other or self._versus(other) == 0

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __float__(self) -> float:
        return self._rounded(float) + 0.0  # never −0

    def __round__(self, digits: int | None = None) -> Any:
        return self._rounded(lambda double: round(double, digits))

    def __format__(self, spec: str) -> str:
        return self._rounded(lambda double: format(double, spec)) if spec else repr(self)

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __repr__(self) -> str:
        lower, upper = rounded(self.lower, 15, up=False), rounded(self.upper, 15, up=True)
        return f"Real({lower} … {upper})"


def _rising(function: str, value: Any, exactly: Callable[[Fraction], Fraction | None]) -> Real:
    argument = Real.of(value)

    def solve() -> Fraction | None:
        known = argument._solve()
        return None if known is None else exactly(known)

    return Real(lambda bits: argument.enclose(bits).rising(function), solve)


def ln(value: Any, /) -> Real:
    return _rising("log", value, lambda x: Fraction(0) if x == 1 else None)


def exp(value: Any, /) -> Real:
    return _rising("exp", value, lambda x: Fraction(1) if x == 0 else None)


def log2(value: Any, /) -> Real:
    def exactly(x: Fraction) -> Fraction | None:
        exponent = x.numerator.bit_length() - x.denominator.bit_length()
        return Fraction(exponent) if Fraction(2) ** exponent == x else None

    return _rising("log2", value, exactly)


def sqrt(value: Any, /) -> Real:
    def exactly(x: Fraction) -> Fraction | None:
        root = Fraction(isqrt(abs(x.numerator)), isqrt(x.denominator))
        return root if root * root == x else None

    return _rising("sqrt", value, exactly)


def total(values: Iterable[Any]) -> Real:
    """A sum of any length: `sum` would nest deeper than Python's stack."""
    terms = [Real.of(0), *map(Real.of, values)]

    def solve() -> Fraction | None:
        known = [value for term in terms if (value := term._solve()) is not None]
        return sum(known, Fraction(0)) if len(known) == len(terms) else None

    return Real(lambda bits: intervals.total(term.enclose(bits) for term in terms), solve)


def rounded_down(value: Any, digits: int) -> Fraction:
    """A rational of so many significant digits that is at most `value`."""
    return Fraction(rounded(Real.of(value).lower, digits, up=False))


def number(value: Any, /) -> Any:
    return value


def tabulated(function: Callable[..., Any], *counts: Any) -> Any:
    return function(*map(int, counts))


def equal(left: Any, right: Any, /) -> bool:
    return bool(left == right)


def where(condition: Any, then: Value, otherwise: Value, /) -> Value:
    return then if condition else otherwise
