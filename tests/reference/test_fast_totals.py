from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference.arithmetic.numbers import rational
from reference.fast.decimals import decimals
from reference.fast.totals import column_totals

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(8)
TWOS = 2.0 ** -np.arange(1075)
TABLES = {
    "hundredths": RNG.integers(-100, 101, (9000, 2)) / 100,
    "full doubles": RNG.uniform(-1, 1, (9000, 2)),
    "all sizes, and wide": RNG.uniform(-1, 1, (130, 140))
    * 10.0 ** RNG.integers(-12, 1, (130, 140)),
    "nine places": RNG.random((300, 2)).round(9),
    "sixteen places": RNG.random((300, 2)).round(16),
    "midway between decimals": RNG.integers(-(2**19), 2**19, (2000, 2)) / 2.0 ** np.array([19, 20]),
    "around powers of two": np.column_stack([TWOS, np.nextafter(TWOS, 0), -np.nextafter(TWOS, 1)]),
    "booleans": RNG.random((300, 2)) < 0.5,
    "fractions": np.array([[Fraction(1, 3), Fraction(-1, 10**30)], [Fraction(-2, 7), Fraction(1)]]),
    "no days": np.zeros((0, 2)),
}


@pytest.mark.parametrize("name", TABLES)
def test_totals_are_those_of_the_printed_decimals(name):
    columns = [list(map(rational, column)) for column in TABLES[name].T.tolist()]
    totals = column_totals(TABLES[name])
    assert totals.costs == [sum(column) for column in columns]
    assert totals.magnitudes == [sum(map(abs, column)) for column in columns]
    assert totals.squares == [sum(cost * cost for cost in column) for column in columns]


@settings(max_examples=200)
@given(st.lists(st.floats(-1, 1) | st.floats(-1e13, 1e13), min_size=1, max_size=20))
def test_each_decimal_is_found_or_left_over(values):
    parts, rest = decimals(np.array(values))
    for index, value in enumerate(values):
        terms = [Fraction(int(part.numerators[index]), 10**part.places) for part in parts]
        terms += [] if rest is None else [rational(rest[index])]
        assert [term for term in terms if term] == [rational(value)] * (value != 0)


@pytest.mark.parametrize("size", [1, 1e-3, 1e-5])
def test_few_doubles_are_left_over(size):
    _, rest = decimals(size * TABLES["full doubles"])
    assert np.count_nonzero(rest) < rest.size / 50
