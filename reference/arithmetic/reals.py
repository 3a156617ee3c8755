"""Real numbers known through enclosures, which narrow until a comparison is decided.

This module is also the `Math` that a bound takes to check a run.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import ceil, floor, inf, isinf, nextafter, trunc
from typing import Any, TypeVar

from gmpy2 import mpq, mpz

from reference.arithmetic import intervals
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import compact, fraction, nearest_double, rational, rounded
from reference.arithmetic.rigorous import RATIONAL_VALUES
from reference.errors import InputError, UndecidedError

FIRST_BITS = 64
_BEFORE_EXACT_BITS = (FIRST_BITS, 96, 256)  # a run has a quick way to the second
_AFTER_EXACT_BITS = (2048, 32768)
_FORMAT = re.compile(r"(?s)(.*?)(?:\.(\d+))?([eEfFgGn%]?)\Z")

Value = TypeVar("Value")


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[["Real", Any], "Real"]:
    def method(left: "Real", other: Any) -> "Real":
        right = Real.of(other)

        def solve() -> Fraction | None:
            if (second := right._solve()) is None or (first := left._solve()) is None:
                return None
            return Fraction(operation(first, second))

        return Real(lambda bits: operation(left.enclose(bits), right.enclose(bits)), solve)

    return method


def _relation(holds: Callable[[float, float], bool]) -> Callable[["Real", Any], bool]:
    def method(left: "Real", other: Any) -> bool:
        is_infinite = isinstance(other, float) and isinf(other)
        return holds(-other if is_infinite else (left - other).sign(), 0)

    return method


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
        yield from ((each.lower, each.upper) for each in map(self.enclose, _BEFORE_EXACT_BITS))
        try:
            value = self.exact()
        except InputError:
            yield from ((each.lower, each.upper) for each in map(self.enclose, _AFTER_EXACT_BITS))
        else:
            yield value, value

    def sign(self) -> int:
        """−1, 0 or 1. Raises `UndecidedError` rather than guess."""
        for lower, upper in self._narrowing():
            if lower > 0 or upper < 0 or lower == upper == 0:
                return int(lower > 0) - int(upper < 0)
        raise UndecidedError(f"two numbers agree to {_AFTER_EXACT_BITS[-1]:,} bits")

    def _rounded(self, rounding: Callable[[Fraction], Value]) -> Value:
        """What both ends round to. Raises `UndecidedError` rather than guess."""
        for lower, upper in self._narrowing():
            is_finite = -inf < lower <= upper < inf
            if is_finite and (value := rounding(fraction(lower))) == rounding(fraction(upper)):
                return value
        raise UndecidedError("the number is too close to a step of its rounding: use .estimate")

    @property
    def estimate(self) -> float:
        """The middle of `lower` and `upper`, which takes no narrowing."""
        ends = self._finite_enclosure()
        return nearest_double((mpq(ends.lower) + mpq(ends.upper)) / 2)

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(lambda a, b: b / a)
    __lt__, __le__ = _relation(operator.lt), _relation(operator.le)
    __gt__, __ge__ = _relation(operator.gt), _relation(operator.ge)

    def __pos__(self) -> "Real":
        return self

    def __neg__(self) -> "Real":
        return 0 - self

    def __floordiv__(self, other: Any) -> int:
        quotient: Real = self / other
        return floor(quotient)

    def __mod__(self, other: Any) -> "Real":
        remainder: Real = self - Real.of(other) * (self // other)
        return remainder

    def __pow__(self, exponent: int) -> "Real":
        if not isinstance(exponent, int):
            raise InputError(f"a Real takes whole exponents only, not {exponent}")
        if exponent <= 0:
            return 1 / self**-exponent if exponent else Real.of(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Real | Fraction | int | float):
            return NotImplemented
        return self is other or _relation(operator.eq)(self, other)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __float__(self) -> float:
        for low, high in (map(nearest_double, ends) for ends in self._narrowing()):
            if nextafter(low, high) == high:
                return low + 0.0  # never −0
        raise UndecidedError("the number could not be narrowed to a double")

    def __floor__(self) -> int:
        return self._rounded(floor)

    def __ceil__(self) -> int:
        return self._rounded(ceil)

    def __int__(self) -> int:
        return self._rounded(trunc)

    __trunc__ = __int__

    def __round__(self, digits: int | None = None) -> Any:
        """A half goes to the even side. With `digits`, a float if one prints as the result."""
        if digits is None:
            return self._rounded(round)
        return compact(self._rounded(lambda end: round(end, operator.index(digits))))

    def __format__(self, spec: str) -> str:
        """As a float is laid out, or a `Decimal` past 15 digits."""
        try:
            return self._formatted(spec)
        except UndecidedError:  # a half or a 0 that no enclosure rules out is shown as such
            step, ends = self._rounded(lambda end: round(end, 1000)), self._enclosures.values()
            if not all(each.lower <= step <= each.upper for each in ends):
                raise
            return Real.of(step)._formatted(spec)

    def _formatted(self, spec: str) -> str:
        [(layout, precision, kind), *_] = _FORMAT.findall(spec)
        if not precision and not kind:
            return format(float(self), spec) if spec else repr(self)
        places = int(precision or 6)
        if kind in ("f", "F", "%"):
            shift = places + 2 * (kind == "%")
            units = round(self * 10**shift)
            digits = len(str(mpz(abs(units))))
            shown = rounded(Fraction(units, 10**shift), digits, up=None)
        else:
            digits = max(1, places + (kind in ("e", "E")))
            shown = self._rounded(lambda end: rounded(end, digits, up=None))
        fits_a_double = not shown or (digits <= 15 and abs(shown.adjusted()) < 300)
        return format(float(shown) if fits_a_double else shown, f"{layout}.{places}{kind}")

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __repr__(self) -> str:
        lower, upper = rounded(self.lower, 15, up=False), rounded(self.upper, 15, up=True)
        return f"Real({lower} … {upper})"


def _rising(function: str) -> Callable[[Any], Real]:
    def image(value: Any) -> Real:
        argument = Real.of(value)

        def solve() -> Fraction | None:
            known = argument._solve()
            exactly = None if known is None else RATIONAL_VALUES[function](known)
            return None if exactly is None else fraction(exactly)

        return Real(lambda bits: argument.enclose(bits).rising(function), solve)

    return image


ln, log2, exp, sqrt = map(_rising, ("log", "log2", "exp", "sqrt"))


def total(values: Iterable[Any]) -> Real:
    """A sum of any length: `sum` would nest deeper than Python's stack."""
    terms = [Real.of(0), *map(Real.of, values)]

    def solve() -> Fraction | None:
        known = [value for term in terms if (value := term._solve()) is not None]
        return sum(known, Fraction(0)) if len(known) == len(terms) else None

    return Real(lambda bits: intervals.total([t.enclose(bits) for t in terms], bits), solve)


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
