"""Numbers as users give them, and as they are shown."""

import numbers
import reprlib
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, NamedTuple

from gmpy2 import ieee, mpfr, mpq, mpz

from reference.errors import InputError

MAX_DIGITS = 2000  # the exact expansion of a double has at most 1,075
MAX_EXPONENT = 2000
_TOO_LARGE = 10 ** (MAX_DIGITS + MAX_EXPONENT)
_DOUBLES = ieee(64)
_DECADES = 10**17  # by default a Decimal ends at 10^±999999, which a weight can pass


def rational(value: object) -> Fraction:
    """The exact number that `value` stands for. A float means the decimal that it prints as."""
    if type(value) is float:  # the commonest kind, which the checks below would slow
        return _decimal(text := repr(value), text)
    kind = getattr(getattr(value, "dtype", None), "kind", None)  # of a NumPy scalar
    if kind == "b":
        return Fraction(bool(value))
    if isinstance(value, numbers.Rational) and kind != "m":  # a duration passes for an integer
        top, bottom = int(value.numerator), int(value.denominator)
        if max(abs(top), bottom) > _TOO_LARGE:
            raise InputError(f"a number has more than {MAX_DIGITS + MAX_EXPONENT:,} digits")
        return Fraction(top, bottom)
    if not isinstance(value, str | Decimal | numbers.Real):
        raise InputError(f"{reprlib.repr(value)} is not a number")
    text = _printed(value) if kind == "f" else str(value)
    dividend, slash, divisor = text.partition("/")
    if not slash:
        return _decimal(text, text)
    if _decimal(divisor, text) == 0:
        raise InputError(f"{reprlib.repr(text)} divides by zero")
    return _decimal(dividend, text) / _decimal(divisor, text)


def _printed(value: Any) -> str:
    """The shortest decimal of a NumPy float. Its `str` hangs on the user's print options."""
    if isinstance(value, float):
        return float.__repr__(value)
    import numpy

    return numpy.format_float_scientific(value)


def _decimal(part: str, text: str) -> Fraction:
    if len(part) > MAX_DIGITS:
        raise InputError(f"{reprlib.repr(text)} has more than {MAX_DIGITS:,} digits")
    try:
        # Decimal drops underscores wherever they stand, and would read the slip 0_1 as 1.
        number = Decimal(part.replace("_", "?"))
    except InvalidOperation:
        raise InputError(f"{reprlib.repr(text)} is not a number") from None
    if not number.is_finite():
        raise InputError(f"{reprlib.repr(text)} is not a finite number")
    if abs(number.adjusted()) > MAX_EXPONENT:
        raise InputError(f"{reprlib.repr(text)} has an exponent beyond ±{MAX_EXPONENT:,}")
    return Fraction(*number.as_integer_ratio())


class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)


def fraction(*parts: Any) -> Fraction:
    """`Fraction(*parts)`, reduced by GMP: Python's own gcd is quadratic in the digits."""
    reduced = mpq(*parts)
    lowest: Any = _LowestTerms(int(reduced.numerator), int(reduced.denominator))
    return Fraction(lowest)


def nearest_double(value: Any) -> float:
    """Of a rational or an MPFR number, whatever the user's gmpy2 context."""
    return float(mpfr(value, 53, _DOUBLES))


def compact(value: Fraction) -> float | Fraction:
    """The double that prints as the value, where there is one."""
    double = nearest_double(value)
    return double if Decimal(repr(double)) == value else value


def rounded(value: Fraction | int, digits: int, *, up: bool | None) -> Decimal:
    """`value` to so many significant digits: rounded up, down, or else to the nearest."""
    rounding = {True: ROUND_CEILING, False: ROUND_FLOOR, None: ROUND_HALF_EVEN}[up]
    # Through GMP's text, since Decimal's own conversion is quadratic in the digits.
    top, bottom = (Decimal(str(mpz(part))) for part in (value.numerator, value.denominator))
    return Context(digits, rounding, Emin=-_DECADES, Emax=_DECADES).divide(top, bottom)


def exact_text(value: Fraction | int) -> str:
    """A decimal where a short one is exact, and otherwise a fraction. `Fraction` reads both."""
    decimal = rounded(value := fraction(value), 30, up=True)
    return f"{decimal:f}" if decimal == value and decimal.adjusted() > -30 else str(mpq(value))
