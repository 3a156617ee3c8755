from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference.arithmetic.numbers import fraction, rational
from reference.fast import entries
from reference.tables import bulk, files, sources
from tests.reference.tables import read, refusal

COSTS = [["1/4", "1/2"], [1, 0], ["3/4", "1/8"]]
ADVICE, OUTCOMES = [[1, 0], [0, 0], [1, 1]], [1, 0, 0]


def exact(rows):
    if getattr(rows, "dtype", None) == entries.WRITTEN:
        return [list(map(fraction, entries.exact(row))) for row in rows]
    return [[rational(value) for value in row] for row in rows]


def decline(*_):
    raise ValueError


@pytest.fixture(params=["in bulk", "cell by cell", "in tiny blocks"])
def every_path(request, monkeypatch):
    if request.param == "cell by cell":
        monkeypatch.setattr(bulk, "cut", decline)
    elif request.param == "in tiny blocks":
        monkeypatch.setattr(files, "BLOCK_BYTES", 1)


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.25,0.5\n1,0\n0.75,0.125",
        "\ufeffa,b\r\n.25,.5\r\n1.,0.\r\n.75,.125\r\n",
        "a,b\r1/4,1/2\r1,0\r3/4,1/8\r",
        "a,b\r\r\n25%,50 %\r\r\n100%,0%\r\r\n75%,12.5%\r\r\n",
        "a\tb\n2.5e-1\t5E-1\n+1\t-0\n7.5e-1\t1.25e-1\n",
        "a;b\n0,25;0,5\n1;0\n0,75;0,125\n",
        "sep=;\na;b\n25%;50%\n1,0;0,0\n75,0%;12,5%\n",
        "a\tb\n0,25\t0,5\n1\t0\n0,75\t0,125\n",
        '"a","b"\n"0,25","0,5"\n"1","0"\n"0,75","0,125"\n',
        ' a , b \n 0.25 , "0.5"\n1,\t0\n0.75,\xa00.125\n',
        "a|b\n0.25|0.5\n1|0\n0.75|0.125\n",
        "# a b\n2.500000000000000000e-01 5.000000000000000000e-01\n1  0\n0.75 0.125 \n",
        "# a,b\n0.25,0.5\n1,0\n0.75,0.125\n",
        "\n\na,b\n\n0.25,0.5\n,\n  \n1,0\n0.75,0.125\n,,\n\n",
        "a,b,\n0.25,0.5,\n1,0\n0.75,0.125,,\n",
        "a,b\n0.25,0.5,\n1,0,\n0.75,0.125,\n",
        ",a,b\n,0.25,0.5\n,1,0\n,0.75,0.125\n",
        "Costs\na,b\n0.25,0.5\n1,0\n0.75,0.125\n",
        "2024\na,b\n0.25,0.5\n1,0\n0.75,0.125\n",
        "Costs, March 2024\na,b\n0.25,0.5\n1,0\n0.75,0.125\n",
        "Costs; all, raw; v2\nExported,2024-03-01\n\na,b\n0.25,0.5\n1,0\n0.75,0.125\n",
        "Costs, by day, in full\na;b\n0,25;0,5\n1;0\n0,75;0,125\n",
        "Polls,costs\n\na,b\n0.25,0.5\n1,0\n0.75,0.125\n",
        "Costs,,\nday,a,b\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\n",
        "Polls,costs,raw\nday,a,b\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\n",
        ",a,b\n0,0.25,0.5\n1,1,0\n2,0.75,0.125\n",
        ",a,b\n7,0.25,0.5\n0,1,0\n4,0.75,0.125\n",
        ",Unnamed: 0,a,b\n0,0,0.25,0.5\n1,1,1,0\n2,2,0.75,0.125\n",
        '"","a","b"\n"1",0.25,0.5\n"2",1,0\n"3",0.75,0.125\n',
        '"a","b"\n"1",0.25,0.5\n"2",1,0\n"3",0.75,0.125\n',
        '"a" "b"\n"1" 0.25 0.5\n"2" 1 0\n"3" 0.75 0.125\n',
        '"a" "b" "notes"\n0.25 0.5 "" \n1 0 "late"\n0.75 0.125 ""\n',
        "X,a,b\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\n",
        "t,a,b\n0,0.25,0.5\n1,1,0\n2,0.75,0.125\n",
        "#,a,b\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\n",
        " DATE ,a,b\n1/2,0.25,0.5\n1/3,1,0\n1/4,0.75,0.125\n",
        "a,Day #,b\n0.25,1,0.5\n1,2,0\n0.75,3,0.125\n",
        'when,a,b\n"Mar 1, 2017",0.25,0.5\n"Mar 2, 2017",1,0\n"Mar 3, 2017",0.75,0.125\n',
        "Zeit;a;b\n1.3.2017;0,25;0,5\n2.3.2017;1;0\n3.3.2017;0,75;0,125\n",
        "日,a,b\n2017年3月1日,0.25,0.5\n2017年3月2日,1,0\n2017年3月3日,0.75,0.125\n",
        "a,b,when\n0.25,0.5,Mon\n1,0,Tue\n0.75,0.125,Wed\n",
        "serial,a,b\n42795,0.25,0.5\n42796,1,0\n42799,0.75,0.125\n",
        "a,b,Remarks\n0.25,0.5,checked\n1,0,\n0.75,0.125,1\n",
        "day,a,b\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\nTotal,2,0.625\nMean,0.67,0.21\n",
        "day,a,b\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\nAverage,0.67,0.21\n",
    ],
)
def test_each_form_gives_the_clean_costs(text, every_path):
    table = read(text)
    assert (table.experts, exact(table.values)) == (["a", "b"], exact(COSTS))


@pytest.mark.parametrize(
    "text",
    [
        "0.25,0.5\n1,0\n0.75,0.125\n",
        "0,25;0,5\n1;0\n0,75;0,125\n",
        "Costs\n0.25,0.5\n1,0\n0.75,0.125\n",
        "1,0.25,0.5\n2,1,0\n3,0.75,0.125\n",
        "0,0.25,0.5\n1,1,0\n2,0.75,0.125\n",
        "Exported:,2024-03-01\n0.25,0.5\n1,0\n0.75,0.125\n",
        "Costs, March 2024\n1,Mon,0.25,0.5\n2,Tue,1,0\n3,Wed,0.75,0.125\n",
        "2017-03-01,0.25,0.5\n2017-03-02,1,0\n2017-03-03,0.75,0.125\n",
        "Day 1,0.25,0.5\nDay 2,1,0\nDay 3,0.75,0.125\n",
        ",0,1\n0,0.25,0.5\n1,1,0\n2,0.75,0.125\n",
        "day,0,1\n1,0.25,0.5\n2,1,0\n3,0.75,0.125\n",
        "2019,2020\n0.25,0.5\n1,0\n0.75,0.125\n",
    ],
)
def test_tables_without_names(text):
    assert exact(read(text, header=text.startswith("2019") or None).values) == exact(COSTS)


@pytest.mark.parametrize(
    ("up", "down"),
    [
        *[("up", "down"), (" UP", "Down "), ("1", "0"), ("1.0", "0.0"), ("+1", "-1"), ("1", "−1")],
        *[("TRUE", "false"), ("Yes", "no"), ("↑", "↓"), ("⬆️", "⬇️"), ("▲", "▼")],
    ],
)
@pytest.mark.parametrize("header", ["a,b,Outcome\n", ""])
def test_each_pair_of_labels(up, down, header, every_path):
    rows = [[*row, outcome] for row, outcome in zip(ADVICE, OUTCOMES, strict=True)]
    text = header + "\n".join(",".join(up if x else down for x in row) for row in rows)
    table = read(text, holds="advice")
    assert (table.values.tolist(), table.outcomes.tolist()) == (ADVICE, OUTCOMES)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("outcome,a,b\n1,1,0\n0,0,0\n0,1,1\n", None),
        ("up,down,outcome\n1,0,1\n0,0,0\n1,1,0\n", None),
        ("a,Truth,b\n1,1,0\n0,0,0\n1,0,1\n", "truth"),
        ("a,truth,b,outcome\n1,1,0,0\n0,0,0,1\n1,0,1,1\n", "truth"),
        ("1,1,0\n0,0,0\n0,1,1\n", "1"),
        ("a,b,outcome\n1,1,0,1\n2,0,0,0\n3,1,1,0\n", None),
    ],
)
def test_finds_the_outcome(text, outcome):
    table = read(text, holds="advice", outcome=outcome)
    assert (table.values.tolist(), table.outcomes.tolist()) == (ADVICE, OUTCOMES)


@pytest.mark.parametrize("name", ["", "index", "day", "t", "round", "Unnamed: 0"])
@pytest.mark.parametrize("days", [["0"], ["1"], ["0", "1"], ["1", "2"]])
def test_the_index_of_a_short_file_is_no_expert(name, days):
    assert read(f"{name},a,b\n" + "".join(f"{day},1,0\n" for day in days)).experts == ["a", "b"]


@pytest.mark.parametrize("name", ["index", "DIA", "t", "day_trader", "week", "notes", "x"])
def test_an_expert_is_kept_whatever_its_name_suggests(name):
    assert read(f"{name},b\n0,1\n1,0\n1,0.5\n").experts == [name, "b"]


def test_one_expert():
    for text in ["a\n0.5\n1\n", "Costs\na\n0.5\n1\n", "a\n1,0.5\n2,1\n", ",a\n0,0.5\n1,1\n"]:
        table = read(text)
        assert (table.experts, table.values.tolist()) == (["a"], [[0.5], [1]])
    assert read(",0\n0,0.5\n1,1\n").values.tolist() == [[0.5], [1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n0,1\n,1\n", "line 3, column 'a': the cell is empty"),
        ("a,b\n0,\n0,1\n", "line 2, column 'b': the cell is empty"),
        ("a,b\n\n\n0,1\n0\n", "line 5, column 'b': the cell is empty"),
        ("a,b\n0,1\n0,1.5\n", "line 3, column 'b': '1.5' is outside"),
        ("a,b\n0,1\n0,1.00000000000000000001\n", "is outside"),
        ("a,b\n0,1\n0,-1.000000000000000001e+00\n", "is outside"),
        ("a,b\n0,1\n0,0e-999999999\n", "exponent beyond"),
        ("a,b\n1,0\n2,0\n", "line 3, column 'a': '2' is outside [−1, 1]; mend or delete the row"),
        ("a,b\n0,2\n1,3\n", "line 2, column 'b'"),
        ("a,b\n$0.5,0\n$0.25,1\n", "line 2, column 'a'"),
        ("a,b\nNA,NA\n0,1\n", "line 2, column 'a'"),
        ("a,b\nfoo,bar\n0,1\n", "line 2, column 'a'"),
        ("Expert A,Expert B\nnan,nan\n0,1\n", "line 2, column 'Expert A'"),
        ("0.5,oops\n0,1\n", "line 1, column 2: 'oops' is not a number; if this row is a header"),
        ("5,7\n0,1\n1,1\n", "line 1, column 1"),
        ("a,b\n0,1\n0,inf\n", "not a finite number"),
        ("a,b\n0,1\n0,0_1\n", "not a number"),
        ("a,b\n0,1\n0,1e-999999999\n", "exponent beyond"),
        ("a,b\n0,1\n0,0." + "1" * 3000, "more than 2,000 digits"),
        ("a,b\n0,25,0,5\n0,75,0,1\n", "with decimal commas, separate the cells by semicolons"),
        ("a,b\n0,1,0\n1,1,0\n1,0,0\n", "line 2 has 3 cells, but the table has 2 columns"),
        ("a,b\n0,1,0\n1,1,0\n", "line 2 has 3 cells"),
        ("a,b\n1,1,0\n", "line 2 has 3 cells"),
        ("a,b\n0,1\n0,1\n0,1,1\n", "line 4 has 3 cells"),
        ("a,,b\n0,1,0\n1,1,0\n", "column 2 has no name"),
        (",a\n0.5,1\n0.25,1\n", "column 1 has no name"),
        ("day,a\n1,0.25\n2,0.25\n,0.5\n", "line 4, column 'day': the cell is empty"),
        ("a,b\n.1,.2\n.2,.1\n.1,.3\n.4,.6\n", "the last row is the sum"),
        ("a,b,outcome\n0,1,1\n", "looks like an outcome"),
        ("0,1\n1,0\n1,1\n", "--header or --no-header"),
        ("0,1,2\n1,0,1\n", "--header or --no-header"),
        ("0,0.5\n1,0.25\n", "an index or an expert"),
        ("", "empty"),
        ("a,b\n", "no days"),
        ("date\n2017-03-01\n", "holds an expert"),
        ("a,b\n0,1\n".encode("utf-16"), "not UTF-8"),
        ("a,b\n0,1\né,1".encode("latin-1"), "line 3 is not UTF-8"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_refuses_bad_costs(text, message, every_path):
    assert message in refusal(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,outcome\n1,-1\n0,1\n", "line 3, column 'a': '0' comes after '1' and '-1'"),
        ("a,outcome\nup,down\nyes,up\n", "line 3, column 'a': 'yes' comes after"),
        ("a,outcome\nup,1\n", "line 2, column 'outcome'"),
        ("a,outcome\nup,down\nup,flat\n", "line 3, column 'outcome': 'flat' is not a label"),
        ("a,outcome\nbuy,sell\nup,down\n", "line 2, column 'a'"),
        ("a,b,outcome\nbuy,up,up\nsell,up,up\n", "line 2, column 'a'"),
        ("a,outcome\nup,up\nup" + " " * 70 + "x,up\n", "line 3, column 'a'"),
        ("a,b\nup,down\n", "--outcome"),
        ("a,outcome,Outcome\n1,1,0\n", "2 columns are named"),
        ("outcome\nup\n", "holds an expert"),
    ],
)
def test_refuses_bad_advice(text, message, every_path):
    assert message in refusal(text, holds="advice")


@pytest.mark.parametrize("name", ["day", "notes"])
def test_an_open_quotation_mark_swallows_no_rows(name):
    assert "quotation mark" in refusal(f'a,{name}\n0,"x\n1,y\n0,z\n')


def test_the_flags_settle_a_doubtful_first_row():
    text = "0,1\n1,0\n"
    assert read(text, header=True).values.tolist() == [[1, 0]]
    assert read(text, header=False).values.tolist() == [[0, 1], [1, 0]]
    assert "line 1, column 1" in refusal("a,b\n0,1\n", header=False)


def test_says_what_it_left_out():
    table = read("Costs\n,date,a\n0,2017-03-01,0.5\n1,2017-03-02,0.5\n,Total,1\n")
    assert list(table.left_out) == [
        "column 1 (an index)",
        "date",
        "line 1 (a title)",
        "line 5 (Total)",
    ]


def test_counts_lines_across_blocks():
    assert "line 30002, column 'b'" in refusal("a,b\r\n" + "0,1\r\n\r\n" * 15000 + "0,2\r\n")


def test_a_late_cell_in_an_empty_column_is_not_dropped():
    assert "line 102" in refusal("a,,b\n" + "0,,1\n" * 100 + "0,1,1\n")


def test_limits(monkeypatch):
    monkeypatch.setattr(sources, "MAX_CELLS", 100)
    assert "limit of 100 cells" in refusal("a,b\n" + "0,1\n" * 500)
    monkeypatch.setattr(sources, "MAX_BYTES", 10)
    assert "limit of 10 bytes" in refusal("a,b\n" + "0,1\n" * 5)


@pytest.mark.parametrize(
    "cell",
    [
        *["0.10000000000000001", "0.1000000000000000055511151231257827", "1/3"],
        *["0." + "0" * 400 + "1", "0.0009007199254740993", "9.007199254740993e-4"],
        *["1e-400", "-1e-400", "4e-324", "-2.5E-324", "1.234567890123456789e-120"],
        *["-9.999999999999999999e-01", "0.18446744073709551617", "0.0000018446744073709551617"],
    ],
)
def test_keeps_what_a_double_cannot_hold(cell, every_path):
    assert exact(read(f"a,b\n0.1,{cell}\n").values) == [[Fraction(1, 10), Fraction(cell)]]


_doubles = st.floats(-1, 1)
_cells = st.one_of(
    _doubles.map(repr),
    st.builds(
        format,
        _doubles,
        st.sampled_from([".18e", ".17g", ".16g", ".15g", ".16f", ".15f", ".13f", ".2f"]),
    ),
)


@given(st.lists(st.tuples(_cells, _cells), min_size=1, max_size=3))
def test_every_digit_counts(rows):
    table = read("day,a,b\n" + "".join(f"1,{a},{b}\n" for a, b in rows))
    assert exact(table.values) == [[Fraction(cell) for cell in row] for row in rows]


def test_cells_that_share_a_hash_stay_apart():
    cells = np.random.default_rng(0).integers(0, 10**5, 100_000).repeat(2).astype("S16")
    distinct, places = bulk.distinct(cells)
    assert (distinct[places] == cells).all() and len(distinct) < len(cells)


def test_regular_files_never_go_cell_by_cell(monkeypatch):
    monkeypatch.setattr(files._Body, "_cell_by_cell", decline)
    doubles = np.random.default_rng(0).random((2000, 2))
    text = "date;a;b;\n" + "".join(f'"Mar 1";{a!r};{b!r};\n' for a, b in doubles.tolist())
    values = read(text.replace(".", ",")).values
    assert values.dtype == entries.WRITTEN
    assert exact(values) == exact(doubles)


@pytest.mark.parametrize("style", ["%.18e", "%.17g"])
@pytest.mark.parametrize(("last", "kind"), [("0.5", entries.WRITTEN), ("1/3", object)])
def test_blocks_of_short_and_long_numbers_join(monkeypatch, style, last, kind):
    monkeypatch.setattr(files, "BLOCK_BYTES", 256)
    doubles = np.random.default_rng(1).uniform(-1, 1, (400, 2))
    rows = [[style % x for x in row] for row in doubles]
    rows[:50] = rows[300:350] = [["0.25", "-1"]] * 50
    rows.append([last, "0"])
    values = read("a,b\n" + "\n".join(map(",".join, rows))).values
    assert (values.dtype, exact(values)) == (kind, exact(rows))


def test_the_fifteen_digits_of_a_spreadsheet_stay_doubles(every_path):
    assert read("a,b\n0.00123456789012345,9.87654321098765E-05\n").values.dtype == np.float64


@pytest.mark.parametrize("cell", ["0,25", "0,12345678901234567"])
def test_a_days_comma_is_no_decimal_comma(cell, every_path):
    assert read(f"date;a\nMar 1, 2017;{cell}\n").day_names.tolist() == [b"Mar 1, 2017"]
