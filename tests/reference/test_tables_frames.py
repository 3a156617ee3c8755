"""A frame of any library is read as its file is."""

import io

import gmpy2
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

from reference import InputError, WeightedMajority
from reference.tables.arrays import as_arrays
from tests.reference.tables import read, refusal

LOADERS = {
    "pandas": pd.read_csv,
    "pandas, nullable": lambda file: pd.read_csv(file).convert_dtypes(),
    "polars": lambda file: pl.read_csv(file, try_parse_dates=True),
    "polars, lazy": lambda file: pl.read_csv(file).lazy(),
    "arrow": pyarrow.csv.read_csv,
    "arrow, a batch": lambda file: pyarrow.csv.read_csv(file).to_batches()[0],
}


@pytest.fixture(params=LOADERS)
def load(request):
    return lambda text: LOADERS[request.param](io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    ("holds", "text"),
    [
        ("costs", "a,b\n1,0\n1,0\n"),
        ("costs", "date,a,b\n2024-03-01,0.1,1\n2024-03-02,0.3,0\n"),
        ("costs", "when,a,b\n2024-03-01 09:00:00,0.1,1\n2024-03-01 10:00:00,0.3,0\n"),
        ("costs", "day,a,b\n1,0.1,1\n,,\n2,0.3,1\nTotal,0.4,2\n"),
        ("costs", "day,a,b\n1,0.1,1\n,,\n2,0.3,1\n"),
        ("costs", ",a,b,notes\n0,10%,1/3,fine\n1,5%,1,\n"),
        ("advice", "day,a,outcome,b\n1,up,down,up\n2,down,up,up\n"),
        ("advice", "day,a,b,outcome\n1,1,0,1\n2,1,1,0\nSum,2,1,1\n"),
        ("advice", "a,b,outcome\ntrue,false,true\nfalse,false,true\n"),
        ("forecasts", "year,a,b,outcome\n1990,40.5,3,7\n1991,12,5,9.5\n"),
    ],
)
def test_read_as_the_file_is(load, holds, text):
    table, (values, outcomes) = read(text, holds), as_arrays(holds, 2, load(text), None)
    assert values.tolist() == table.values.tolist()
    assert np.array_equal(outcomes, table.outcomes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,a,b\n2024-03-01,0.1,0.2\n2024-03-02,0.3,0.1\nInsgesamt,0.4,0.3\n", "is not a day"),
        ("date,a,b\n2024-03-02,0.1,0.2\n2024-03-01,0.3,0.1\n", "do not ascend"),
        ("a,b\n.1,.2\n.2,.1\n.1,.3\n.4,.6\n", "the last row is the sum"),
        ("time,a,b\n0.0,0,1\n0.1,1,0\n", "could name the days"),
        ("a,result\n0.5,1\n", "looks like an outcome"),
    ],
)
def test_refused_as_the_file_is(load, text, cause):
    assert cause in refusal(text)
    with pytest.raises(InputError, match=cause) as caught:
        as_arrays("costs", 2, load(text), None)
    assert "--" not in str(caught.value)


def test_a_pandas_index_names_the_days():
    frame = pd.DataFrame({"a": [0.1, 0.3], "b": [0.2, 0.1]})
    dated = frame.set_index(pd.to_datetime(["2024-03-02", "2024-03-01"]))
    with pytest.raises(InputError, match=r"row 2, column 1: .* do not ascend"):
        as_arrays("costs", 2, dated, None)
    frame.loc["Total"] = frame.sum()
    for same in (frame, dated.reset_index(drop=True), frame.iloc[[0, 1]]):
        assert as_arrays("costs", 2, same, None)[0].tolist() == [[0.1, 0.2], [0.3, 0.1]]
    with pytest.raises(InputError, match="'Alle' is not a day"):
        as_arrays("costs", 2, frame.rename(index={"Total": "Alle"}), None)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_square_frame_is_not_transposed(make):
    frame = make({"a": [1, 1], "b": [0, 0]})
    assert WeightedMajority(2).run(frame, [1, 1]).mistakes == 0
    assert WeightedMajority(2).run(frame, frame["b"]).mistakes == 1


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_single_precision_keeps_its_decimals_whatever_the_global_settings(make):
    frame = make({"a": np.array([0.12345678], np.float32), "b": [0.1234567890123456]})
    with np.printoptions(legacy="1.13"), gmpy2.context(precision=10):
        values, _ = as_arrays("costs", 2, frame, None)
    assert values.tolist() == [[0.12345678, 0.1234567890123456]]


def test_a_missing_cell_is_placed(load):
    with pytest.raises(InputError, match="day 2: expert 1"):
        WeightedMajority(2).run(load("a,b,outcome\n1,0,1\n1,,0\n"), "outcome")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_with_no_columns(make):
    with pytest.raises(InputError, match="holds an expert"):
        as_arrays("costs", 2, make({}), None)
