"""A game's certificate, worked out again in plain fractions."""

from fractions import Fraction as F
from operator import mul

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference import InputError, solve_game
from reference.arithmetic.numbers import rational


def certified(matrix, epsilon):
    solution = solve_game(matrix, epsilon)
    exact = [list(map(rational, row)) for row in matrix]
    for strategy in (solution.row, solution.column):
        assert sum(strategy) == 1
        assert all(type(share) is F and share >= 0 for share in strategy)
    assert solution.lower == min(sum(map(mul, row, solution.column)) for row in exact)
    columns = zip(*exact, strict=True)
    assert solution.upper == max(sum(map(mul, column, solution.row)) for column in columns)
    assert solution.upper - solution.lower <= rational(epsilon)
    return solution


@pytest.mark.parametrize(
    ("matrix", "epsilon", "value"),
    [
        ([[0, 1, -1], [-1, 0, 1], [1, -1, 0]], "1/1000", 0),
        ([[3, -1], [-2, 1]], "1/20", F(1, 7)),
        ([[1, 2], [3, 4]], 0.1, 2),
        ([[5]], 1e-30, 5),
        ([[1, "7/3", 2]], 0.001, F(7, 3)),
        ([[1], [0.1], [2]], 0.05, F(1, 10)),
        ([[10**400, 0], [0, 10**400]], 10**398, 5 * 10**399),
        ([[1e-320, 0], [0, 3e-320]], "1e-321", F(3, 4 * 10**320)),
        ([[10**15 + 1, 10**15], [10**15, 10**15 + 2]], 0.1, 10**15 + F(2, 3)),
        (np.eye(5, dtype=np.float32) / 10, 0.01, F(1, 50)),
        (np.eye(4, dtype=bool), 100, F(1, 4)),
    ],
)
def test_the_value_lies_within_the_certificate(matrix, epsilon, value):
    solution = certified(matrix, epsilon)
    assert solution.lower <= value <= solution.upper


entries = st.one_of(st.integers(-3, 3), st.floats(-3, 3), st.fractions(-3, 3, max_denominator=9))


@settings(max_examples=30)
@given(st.integers(1, 4).flatmap(lambda m: st.lists(st.tuples(*[entries] * m), min_size=1)))
def test_any_small_game(matrix):
    certified(matrix, "1/4")


def test_replies_that_floats_cannot_tell_apart():
    certified([[1, 1 + F(1, 10**30), 0], [0, F(1, 10**40), F(1, 2)]], "1/10")


@pytest.mark.parametrize(
    ("matrix", "epsilon", "message"),
    [
        ([], 1, "from 1 to"),
        ([[]], 1, "from 1 to"),
        ([1, 2], 1, "each row must be a list"),
        ([[1, 2], [3]], 1, "row 1 is not as long"),
        ([[1, "x"]], 1, "row 0, column 1: 'x' is not a number"),
        (np.array([[0, 1], [np.nan, 0]]), 1, "row 1, column 0: .*finite"),
        ([[0, 1]], 0, "above 0"),
        ([[0, 1]], 1e-9, "1/20,000 of the entries' spread"),
        ([[0, 1]], "small", "epsilon: "),
    ],
)
def test_refusals(matrix, epsilon, message):
    with pytest.raises(InputError, match=message):
        solve_game(matrix, epsilon)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_each_column_of_a_frame_keeps_its_own_numbers(make):
    narrow = make({"a": np.array([0.3], np.float32), "b": [0.1]})
    assert solve_game(narrow, 0.1).upper == F(3, 10)
    assert solve_game(make({"a": [2**53 + 1], "b": [0.5]}), 2**50).upper == 2**53 + 1
