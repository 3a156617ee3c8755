"""How a number is shown, to a person and in JSON."""

from fractions import Fraction
from typing import Any

import gmpy2

from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import exact_text, fraction, rounded
from reference.arithmetic.reals import Real

_LONGEST_BITS = 3000  # of a fraction that is written whole
_SHOWN_BITS = 128


def _ends(value: Any) -> tuple[Fraction, Fraction]:
    if isinstance(value, Real | Interval):
        return fraction(value.lower), fraction(value.upper)
    return (exact := fraction(value)), exact


def number_json(value: Any) -> Any:
    """A count as an integer, an exact number as a string, anything else as an enclosure."""
    if isinstance(value, int):
        return value
    lower, upper = _ends(value)
    if not isinstance(value, Real | Interval) and _is_short(lower):
        return exact_text(lower)
    return {"lower": str(rounded(lower, 20, up=False)), "upper": str(rounded(upper, 20, up=True))}


def number_text(value: Any, digits: int = 12, *, as_fraction: bool = False) -> str:
    """A short exact number as it is; otherwise, after ≈, only the digits that are certain.

    A half is 0.5, or `as_fraction` 1/2.
    """
    if isinstance(value, int):
        return str(value)
    lower, upper = _ends(value)
    if lower == upper and _is_short(lower):
        text = str(lower) if as_fraction else exact_text(lower)
        if len(text) <= digits + 4:
            return text
    with gmpy2.context(precision=_SHOWN_BITS):
        for shown in range(digits, 0, -1):
            if (text := f"{gmpy2.mpfr(lower):.{shown}g}") == f"{gmpy2.mpfr(upper):.{shown}g}":
                return f"≈{text}"
    return f"{rounded(lower, 2, up=False)} to {rounded(upper, 2, up=True)}"


def _is_short(value: Fraction) -> bool:
    return max(value.numerator.bit_length(), value.denominator.bit_length()) <= _LONGEST_BITS
