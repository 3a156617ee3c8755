"""How a number is shown, to a person and in JSON."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import gmpy2

from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import exact_text, fraction, rounded
from reference.arithmetic.reals import Real

_LONGEST_BITS = 3000  # of a fraction that is written whole
_SHOWN = gmpy2.context(precision=128)


def _ends(value: Any) -> tuple[Any, Any]:
    """Fractions, or an interval's own floats: 2⁻¹⁰⁰⁰⁰⁰ would be slow to write as a fraction."""
    if isinstance(value, Real | Interval):
        return value.lower, value.upper
    return (exact := fraction(value)), exact


def _rounded(end: Any, digits: int, *, up: bool) -> Decimal:
    if _is_short(end) or isinstance(end, Fraction):
        return rounded(fraction(end), digits, up=up)
    return Decimal(f"{end:.{digits - 1}{'U' if up else 'D'}e}")


def number_json(value: Any) -> Any:
    """A count as an integer, an exact number as a string, anything else as an enclosure."""
    if isinstance(value, int):
        return value
    lower, upper = _ends(value)
    if not isinstance(value, Real | Interval) and _is_short(lower):
        return exact_text(lower)
    return {"lower": str(_rounded(lower, 20, up=False)), "upper": str(_rounded(upper, 20, up=True))}


def number_text(value: Any, digits: int = 12, *, as_fraction: bool = False) -> str:
    """A short exact number as it is; otherwise, after ≈, only the digits that are certain.

    A half is 0.5, or `as_fraction` 1/2.
    """
    if isinstance(value, int):
        return str(value)
    lower, upper = _ends(value)
    if lower == upper and _is_short(lower):
        text = str(fraction(lower)) if as_fraction else exact_text(fraction(lower))
        if len(text) <= digits + 4:
            return text
    low, high = (gmpy2.mpfr(end, _SHOWN.precision, _SHOWN) for end in (lower, upper))
    for shown in range(digits, 0, -1):
        if (text := f"{low:.{shown}Ng}") == f"{high:.{shown}Ng}":
            return f"≈{text}"
    return f"{_rounded(lower, 2, up=False)} to {_rounded(upper, 2, up=True)}"


def _is_short(value: Any) -> bool:
    if not isinstance(value, Fraction):
        return bool(gmpy2.is_finite(value) and abs(gmpy2.get_exp(value)) <= _LONGEST_BITS)
    return max(value.numerator.bit_length(), value.denominator.bit_length()) <= _LONGEST_BITS
