from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import InputError
from reference.arithmetic.numbers import exact_text, fraction, rational, rounded

fractions = st.builds(Fraction, st.integers(), st.integers(1))


@pytest.mark.parametrize(
    "value",
    [0.1, "0.1", " .1 ", "1e-1", "1/10", "0.2/2", Decimal("0.1"), Fraction(1, 10), np.float32(0.1)],
)
def test_spellings_of_a_tenth(value):
    assert rational(value) == Fraction(1, 10)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        *[(value, "not a number") for value in ["", "x", "1/2/3", "0_1", "0x1", None, [1], 1j]],
        *[(value, "not a finite") for value in [float("nan"), "inf", Decimal("sNaN")]],
        ("1/0", "divides by zero"),
        ("1e-999999999", "exponent beyond"),
        ("1/1e999999999", "exponent beyond"),
        (Decimal("0e999999999"), "exponent beyond"),
        pytest.param("1" * 2001, "more than 2,000 digits", id="long text"),
        pytest.param(Fraction(1, 10**5000), "more than 4,000 digits", id="long fraction"),
    ],
)
def test_refusals(value, message):
    with pytest.raises(InputError, match=message):
        rational(value)


@given(fractions)
def test_exact_text_reads_back(value):
    assert Fraction(exact_text(value)) == rational(exact_text(value)) == value


@given(fractions, st.integers(1, 20))
def test_rounding_goes_outward(value, digits):
    lower, upper = (Fraction(rounded(value, digits, up=up)) for up in (False, True))
    assert lower <= value <= upper
    assert upper - lower <= abs(value) / 10 ** (digits - 1)


@given(st.integers(), st.integers().filter(bool))
def test_fraction_is_in_lowest_terms(top, bottom):
    assert fraction(top, bottom).as_integer_ratio() == Fraction(top, bottom).as_integer_ratio()
