import io
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from reference import InputError, WeightedMajority
from reference.fast.decimals import printed
from reference.tables.arrays import as_arrays

MWU, WM = ("costs", 2), ("advice", 2)


def costs(values):
    return as_arrays(*MWU, values, None)[0]


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16, np.int64, np.float64])
def test_numeric_arrays_pass_through(dtype):
    advice, outcomes = np.ones((3, 2), dtype), np.zeros(3, dtype)
    table, labels = as_arrays(*WM, advice, outcomes)
    assert table is advice
    assert labels is outcomes
    assert costs(advice) is advice


@pytest.mark.parametrize(
    "values",
    [
        [[0.1, 1]],
        [["0.1", True]],
        [(Decimal("0.1"), Fraction(1))],
        iter([np.array([0.1, 1])]),
        [["10%", np.int16(1)]],
        [[np.float32(0.1), 1.0]],
        np.array([[0.1, 1]], np.float32),
        np.array([[0.1, 1]], np.float16),
        np.array([[0.1, 1]], ">f4"),
        np.array([[0.1, 1]], ">f8"),
        np.array([[Fraction(np.int64(1), np.int64(10)), Fraction(1)]]),
        np.array([["0.1", "1"]]),
        pd.DataFrame({"a": np.array([0.1], np.float32), "b": [1.0]}),
        pd.DataFrame({"a": [0.1], "b": [1]}, dtype="Float32"),
        pd.DataFrame({"a": [0.1], "b": [True]}),
        pd.DataFrame({"a": [0.1], "b": [1]}).convert_dtypes(),
        pd.DataFrame({"when": pd.to_datetime(["2017-03-01"]), "a": [0.1], "b": [1]}),
        pd.DataFrame({"a": [0.1], "b": [1]}).reset_index(),
        pd.read_csv(io.StringIO(",a,b\n0,0.1,1\n")),
    ],
)
def test_doubles_where_they_lose_nothing(values):
    table = costs(values)
    assert (table.dtype, table.tolist()) == (np.float64, [[0.1, 1]])


def test_fractions_where_a_double_would_lose_something():
    assert costs([["1/3", 0.1]]).tolist() == [[Fraction(1, 3), Fraction(1, 10)]]
    thirds = np.full((2, 2), Fraction(1, 3))
    assert costs(thirds) is thirds
    assert costs([[Fraction(1, np.int64(3))] * 2] * 2).tolist() == thirds.tolist()
    # Python calls these two equal, but the float stands for 1/10.
    binary = Decimal.from_float(0.1)
    assert costs([[0.1, binary]]).tolist() == [[Fraction(1, 10), Fraction(binary)]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_bulk_printing_has_the_digits_of_str(dtype):
    rng = np.random.default_rng(0)
    powers = 2.0 ** -np.arange(1075 if dtype is np.float64 else 150)
    floats = np.concatenate([rng.random(3000), rng.integers(0, 2**16, 3000) / 2**16, powers])
    floats = floats.astype(dtype)
    texts = [Decimal(text.decode()) for text in printed(floats, "S32")]
    assert texts == [Decimal(str(value)) for value in floats]


@pytest.mark.parametrize(("up", "down"), [(1, -1), (1.0, -1.0), ("up", "DOWN"), (True, False)])
@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame])
def test_labels(up, down, form):
    table, labels = as_arrays(*WM, form([[up, up], [down, up]]), [up, down])
    assert (table.tolist(), labels.tolist()) == ([[1, 1], [0, 1]], [1, 0])


@pytest.mark.parametrize("last_outcome", [1, -1])
def test_a_late_minus_one_is_down(last_outcome):
    advice, outcomes = np.ones((999, 2), int), np.ones(999, int)
    advice[-1, 1], outcomes[-1] = -1, last_outcome
    table, labels = as_arrays(*WM, advice, outcomes)
    assert (table == (advice > 0)).all() and (labels == (outcomes > 0)).all()


def test_minus_one_and_zero_do_not_mix():
    with pytest.raises(InputError, match=r"day 2: expert 1.*not -1"):
        WeightedMajority(2).run(np.array([[1, 1], [1, -1]]), np.array([1, 0]))


def test_a_frame_straight_from_a_file():
    frame = pd.read_csv(io.StringIO("date,a,b,outcome\n2017-03-01,up,down,down\n"))
    renamed = frame.rename(columns={"outcome": "truth"})
    for values, outcomes in [
        (frame, frame["outcome"]),
        (frame, "outcome"),
        (frame[["a", "b"]], frame[["outcome"]]),
        (renamed, renamed["truth"]),
        (renamed, "truth"),
    ]:
        table, labels = as_arrays(*WM, values, outcomes)
        assert (table.tolist(), labels.tolist()) == ([[1, 0]], [0])


def test_no_days():
    assert costs([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("settings", "values", "outcomes", "message"),
    [
        (MWU, [[0, 1], [0]], None, "day 2: got costs for 1 experts"),
        (MWU, [0, 1], None, "day 1: costs must be a list"),
        (MWU, ["01"], None, "day 1: costs must be a list"),
        (MWU, np.zeros((2, 3)), None, "not the shape (2, 3)"),
        (MWU, [[0, None]], None, "day 1: expert 1: None is not a number"),
        (MWU, [[0, [1]]], None, "day 1: expert 1"),
        (MWU, np.full((1, 2), Fraction(1, 10**5000)), None, "more than 4,000 digits"),
        (MWU, [[0, 10**400]], None, "is outside"),
        (MWU, np.array([[0, np.nan]], np.float32), None, "not a finite number"),
        (MWU, np.ma.array([[0, 1]], mask=[[0, 1]]), None, "day 1: an entry is masked"),
        (MWU, pd.DataFrame({"day": [0, 1], "a": [0, 1]}), None, "the frame has 1 experts"),
        (MWU, pd.DataFrame({"a": [0], "outcome": [1]}), None, "looks like an outcome"),
        (WM, [[0, 1]], [1, 0], "1 days of advice but 2 outcomes"),
        (WM, [[0, 1]], None, "outcomes must be a list"),
        (WM, [[0, 1]], [-1], "one pair of labels"),
        (WM, [["up", "flat"]], ["up"], "day 1: expert 1: 'flat' is not a label"),
    ],
)
def test_refusals(settings, values, outcomes, message):
    with pytest.raises(InputError) as caught:
        as_arrays(*settings, values, outcomes)
    assert message in str(caught.value)
