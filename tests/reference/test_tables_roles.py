"""No column's role is guessed, and a flag settles each doubt."""

import gzip
import io
from datetime import date
from fractions import Fraction

import openpyxl
import pytest

from reference.fast import entries
from reference.tables import layout, sources
from tests.reference.tables import read, refusal

MATCHES = """Div,Date,Time,Home,Away,Goals,FTR,B365,PS,Spare
E0,11/08/2023,20:00,Burnley,Man City,3,A,0.25,0.5,
E0,12/08/2023,15:00,Arsenal,Forest,1,H,0.75,1,7
E0,12/08/2023,12:30,Luton,Fulham,2,H,0,0.125
"""
CHANCES = "p,q,rain\n0.9,0.7,1\n0.2,0.4,0\n0.6,0.8,1\n0.3,0.5,0\n"
RAMP = "clock,a\n" + "".join(f"0.{tick},0.5\n" for tick in range(6))


@pytest.mark.parametrize(
    ("text", "message", "settling", "experts"),
    [
        ("time,a,b\n0.0,1,0\n0.25,0,1\n0.5,1,1\n", "--day 1", {"day": "1"}, "a b"),
        ("Time (s),a\n0.1,1\n0.3,0\n", "--day 1", {"day": "time (S)"}, "a"),
        (RAMP, "--day 1", {"day": "clock"}, "a"),
        ("a,due date\n0.5,0.3\n0,0.1\n", "--experts", {"experts": ["a", "2"]}, "a due date"),
        ("day,a\n1,0\n0,1\n1,1\n", "--experts", {"experts": ["day", "a"]}, "day a"),
        ("date,a\n0,0.5\n1,1\n", "--day 1", {"day": "date"}, "a"),
        ("a,b,result\n0.7,0.6,1\n", "like an outcome", {"experts": ["a", "b"]}, "a b"),
        ("Target,a\n0.7,1\n", "like an outcome", {"experts": ["Target", "a"]}, "Target a"),
        ("a,match_outcome\n0.7,1\n", "like an outcome", {"experts": ["a"]}, "a"),
        ("f,g,y\n0.7,1,0\n", "like an outcome", {"experts": ["f", "g"]}, "f g"),
        (",day 1,day 2\nann,0,1\nbob,1,1\n", "names days", {"experts": ["2"]}, "day 1"),
        (",r1,r2\nann,0,1\nbob,1,1\n", "transpose", {"day": "1"}, "r1 r2"),
        ("day,1,2,3\nann,0,1,0\nbob,1,1,1\n", "--day day", {"day": "day"}, "1 2 3"),
        ("when,a\n12/28,0\n12/29,1\n12/30,1\n12/31,0\n", "--day 1", {"day": "1"}, "a"),
        ("9/10,0.5\n10/10,1\n11/10,1\n12/10,0\n", "--day 1", {"day": "1"}, "column 2"),
        ("a,round\n0,12/30\n1,12/31\n", "--day 2", {"day": "2"}, "a"),
        ("2024-03-01,2024-03-02\n0.5,1\n1,1\n", "--header", None, None),
        ("name,Mon,Tue\nann,0,1\nbob,1,1\n", "names days", None, None),
        ("t,k,v\n1,0,.3\n1,1,.6\n2,0,.4\n2,1,1\n", "'k' says whose", {"experts": ["v"]}, "v"),
        ("day,id,v\n1,7,.3\n1,8,.6\n2,7,.4\n2,8,1\n", "'id' says whose", None, None),
        ("day,model,v\n1,ann,0\n2,ann,1\n1,bob,0\n2,bob,1\n", "'model' says whose", None, None),
        ("0.2,0.8\n1,0\n1,1\n", "--header or --no-header", {"header": True}, "0.2 0.8"),
        ("0.1,0.5\n" + "0.25,0.75\n" * 5, "unlike", {"header": False}, "column 1 column 2"),
        ("model,t1,t2\nm1,0,1\nm2,1,1\n", "'model' says whose", None, None),
        ("expert1,0,1,1\nexpert2,1,1,0\n", "says whose", None, None),
        ("Uhr,a\n0.0,1\n0.1,1\n0.2,0\n", "--day 1", {"day": "Uhr"}, "a"),
        ("a,HomeOutcome\n0.7,1\n", "like an outcome", None, None),
        ("a,b,yTrue\n0.7,0.6,1\n", "like an outcome", {"experts": ["a", "b"]}, "a b"),
        ("a,b,Class\n0.7,0.6,1\n", "like an outcome", {"experts": ["a", "b"]}, "a b"),
        ("a,b,target2\n0.7,0.6,1\n", "like an outcome", {"experts": ["a", "b"]}, "a b"),
        ("a,b,Row Total\n0.1,0.6,0.7\n", "like a total", {"experts": ["a", "b"]}, "a b"),
        ("result,target\n0.7,1\n", "like an outcome", None, None),
        ("a,notes\n0.7,0.5\n0.2,1.5\n", "'1.5' is outside", {"experts": ["a"]}, "a"),
        ("day,a,b\nun,.1,.3\ndeux,.3,.5\nsomme,.4,.8\ntrois,0,1\n", "day 3 is the sum", None, None),
        ("0.2,0.8\n0.312,0.455\n0.901,0.027\n", "unlike", {"header": True}, "0.2 0.8"),
        ("#¡DIV/0!,\n0.5,1\n1,0\n", "line 1, column 1", None, None),
        ("day,a\n1e300,0\n1e400,0\n", "not a day", {"order": "file"}, "a"),
        ("1,1,1\n0,1\n1,0\n", "line 1 has 3 cells", None, None),
        ("#REF!,#NAME?\n0.5,1\n1,0\n", "line 1, column 1", None, None),
        ("missing,missing\n0.5,1\n1,0\n", "line 1, column 1", None, None),
        ("a,b\n1e-2024,0\n", "exponent beyond", None, None),
        ("day a b\n1 0.5 0.5\nРх 0.5\n", "line 3 has 2 cells", None, None),
        (CHANCES, "'rain' alone holds just 0 and 1", {"experts": ["p", "q"]}, "p q"),
        (CHANCES.partition("\n")[2], "column 3 alone", {"experts": ["3"]}, "column 3"),
        (".2,.4,.6,.8\n.5,.1,.9,.3\n.7,.7,.2,.4\n", "unlike", {"header": True}, ".2 .4 .6 .8"),
        (",Mo,Di\nann,0,1\nbob,1,1\n", "transpose the table", {"day": "1"}, "Mo Di"),
        (",a,b\n2,0,1\n1,1,1\n0,1,0\n", "do not ascend", {"order": "date"}, "a b"),
        ("t,a\n12/30,0\n12/31,1\n", "--day 1", {"day": "t"}, "a"),
        ("t,k,v\n1,0,.3\n2,0,.6\n1,1,.4\n2,1,1\n", "'k' says whose", None, None),
        (MATCHES, "--experts", {"experts": ["ps", "B365"]}, "PS B365"),
    ],
)
def test_a_doubt_is_refused_and_a_flag_settles_it(text, message, settling, experts):
    assert message in refusal(text)
    if settling:
        assert " ".join(read(text, **settling).experts) == experts


@pytest.mark.parametrize(
    "header", ["x,y,z", "result_a,result_b,result_c", "t1,t2,t3", "Total Bond,b,mean"]
)
def test_names_alike_are_experts(header):
    assert read(f"{header}\n0,1,0.5\n").experts == header.split(",")


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("safe,steady,risky\n" + "0.5,0.4,0\n0.5,0.4,1\n" * 6, "costs"),
        ("a,b,perfect\n0.9,0.7,0\n0.2,0.4,0\n0.6,0.8,0\n0.3,0.5,0\n", "costs"),
        ("0.1,0.2,0.3\n0.3,0.2,0.1\n0.5,0.1,0.4\n", "costs"),
        (",a,b,c,outcome\nalpha,1,0,1,1\nbeta,0,0,1,1\n", "advice"),
        ("a,b,c\n1/2,0,1/3\n1/4,0,2/3\n3/4,1,1/5\n1/3,1,1/4\n", "costs"),
        ("index,t,no\n0.3,0.5,0.1\n0.9,0.5,0.2\n", "costs"),
    ],
)
def test_a_table_with_one_plain_reading_is_not_refused(text, holds):
    assert len(read(text, holds).experts) == 3


def test_chosen_experts_come_in_the_order_given_and_the_dates_still_count():
    table = read(MATCHES, experts=["PS", "8"])
    assert table.values.tolist() == [[0.5, 0.25], [1, 0.75], [0.125, 0]]
    assert table.left_out == ("Div", "Date", "Time", "Home", "Away", "Goals", "FTR", "Spare")
    newer_first = "team,kickoff,a\nx,2024-03-02,0\ny,2024-03-01,1\n"
    assert "--order" in refusal(newer_first, experts=["a"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"experts": ["c"]}, "no column is named 'c'"),
        ({"experts": ["0"]}, "a number from 1 to 3"),
        ({"experts": ["b", "3"]}, "named twice"),
        ({"experts": ["b"], "day": "b"}, "named twice"),
        ({"day": "a"}, "2 columns are named"),
        ({"encoding": "rot13"}, "not the name of an encoding"),
        ({"sheet": "Data"}, "for workbooks"),
    ],
)
def test_bad_flags(options, message):
    assert message in refusal("a,a,b\n0,1,1\n", **options)


def test_labels_must_differ():
    assert "two different labels" in refusal("a,outcome\nx,x\n", "advice", labels=["x", "X"])


def test_a_second_outcome_is_no_expert():
    assert "'result' looks like an outcome" in refusal("a,result,outcome\n1,0,0\n", "advice")
    assert "--outcome COLUMN" in refusal("Result,a,b\n1,0,0\n", "advice")


@pytest.mark.parametrize(("up", "down"), [("WAHR", "FALSCH"), ("buy", "sell"), ("2", "1")])
def test_named_labels(up, down):
    text = f"a;b;outcome\n{up};{down};{down.title()}\n{down};{down};{up}\n"
    assert "--labels" in refusal(text, "advice")
    table = read(text, "advice", labels=[up, down])
    assert (table.values.tolist(), table.outcomes.tolist()) == ([[1, 0], [0, 0]], [0, 1])


def test_y_and_n_are_labels_and_may_be_names():
    table = read("x,n,y\ny,n,N\nn,n,Y\n", "advice", outcome="y")
    assert (table.values.tolist(), table.outcomes.tolist()) == ([[1, 0], [0, 0]], [0, 1])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "mac-roman"])
def test_an_encoding_is_named_and_never_detected(encoding):
    data = "Søren\tRenée\r\n0\t1\r\n".encode(encoding)
    assert "--encoding" in refusal(data)
    assert read(data, encoding=encoding).experts == ["Søren", "Renée"]


def test_gzip(monkeypatch):
    data = gzip.compress(b"a,b\n" + b"0,0.5\n" * 100)
    assert read(data).values.tolist() == [[0, 0.5]] * 100
    assert "damaged" in refusal(data[:-9])
    monkeypatch.setattr(sources, "MAX_BYTES", 200)
    assert "past the limit" in refusal(data)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_workbooks():
    rows = [["Costs"], [], ["date", "a", 2019], [date(2024, 3, 1), 0.1, 1], ["Total", 0.1, 1]]
    table = read(workbook(Data=rows))
    assert (table.experts, table.values.tolist()) == (["a", "2019"], [[0.1, 1]])
    assert table.left_out == ("date", "line 1 (a title)", "line 5 (Total)")
    assert read(workbook(Notes=[["Read me"]], Data=rows)).experts == ["a", "2019"]
    two = workbook(Notes=[["Read", "me"]], Data=rows)
    assert "--sheet" in refusal(two)
    assert read(two, sheet="Data").experts == ["a", "2019"]
    assert "line 3, column 'a': '#DIV/0!'" in refusal(workbook(S=[["a"], [1], ["#DIV/0!"], [0]]))
    assert "nor a workbook" in refusal(two[:200])


def test_too_many_columns(monkeypatch):
    monkeypatch.setattr(layout, "MAX_COLUMNS", 4)
    assert read("a,b,c,d\n0,1,0,1\n").values.shape == (1, 4)
    assert "limit of 4 columns" in refusal("a,b,c,d,e\n0,1,0,1,0\n")


class TestForecasts:
    def test_any_size_and_every_digit(self):
        text = "year,outcome,a\n1990,-40.5,12345.678901234567891\n1991,1e3,1\n"
        table = read(text, "forecasts")
        assert entries.exact(table.values[:, 0]) == [Fraction("12345.678901234567891"), 1]
        assert entries.exact(table.outcomes) == [Fraction("-40.5"), 1000]

    def test_spaces_in_a_date_are_no_separators(self):
        text = "firm,date,price\nX,Jan 1 2000,41\nX,Jan 2 2000,42\n"
        assert "column 'firm'" in refusal(text, "forecasts", outcome="price")

    def test_a_quarter_is_no_forecast(self):
        text = "year,quarter,a,outcome\n1959,3,5,7\n1959,4,6,7\n1960,1,5,8\n"
        assert read(text, "forecasts").experts == ["a"]

    def test_a_name_in_a_header_of_numbers_points_to_the_flag(self):
        assert "--header" in refusal("1990,1991\n5,7\n", "forecasts", outcome="1991")

    def test_the_limit(self):
        assert "past the limit" in refusal("a,outcome\n1,1e400\n", "forecasts")

    def test_a_mark_that_may_set_off_thousands(self):
        assert read("a;outcome\n1,5;1,234\n", "forecasts").outcomes.tolist() == [1.234]
        assert read("a,outcome\n1.5,1.234\n", "forecasts").outcomes.tolist() == [1.234]
        assert read("a;outcome\n1.5;1.234\n", "forecasts").outcomes.tolist() == [1.234]
        for text in [
            'a,outcome\n998,"1,234"\n',
            "a\toutcome\n9.5\t1,234\n",
            "a;outcome\n1,5;1.234",
            "a;outcome\n987;1.234\n1.102;990\n",
        ]:
            assert "thousands or decimals" in refusal(text, "forecasts")

    def test_a_count_is_not_silently_a_forecast(self):
        text = "X,a,outcome\n" + "".join(f"{day},5,7\n" for day in range(1, 7))
        assert "--day 1" in refusal(text, "forecasts")
        assert read(text, "forecasts", day="X").experts == ["a"]
        last = "".join(f"5,7,{day}\n" for day in range(45_000, 45_006))
        assert "--day 3" in refusal("a,outcome,X\n" + last, "forecasts")

    def test_a_forecast_is_not_dropped_for_its_name(self):
        assert "--day 1" in refusal("index,a,outcome\n40,5,7\n45,5,7\n38,5,7\n", "forecasts")
        assert "--day 2" in refusal("a,index,outcome\n5,40,7\n5,45,7\n5,48,7\n", "forecasts")


def test_with_no_header_the_last_column_is_the_outcome_unless_it_is_chosen():
    assert read("1,1,0\n1,1,1\n", "advice", experts=["2"]).outcomes.tolist() == [0, 1]
    assert "--outcome" in refusal("1,1,0\n1,1,1\n", "advice", experts=["1", "3"])


def test_a_wide_table():
    names = [f"e{index}" for index in range(40_000)]
    rows = [
        ["day", *names, "outcome"],
        ["1", *["down", "up"] * 20_000, "up"],
        ["2", *["down"] * 40_001],
    ]
    text = "".join(",".join(row) + ",\n" for row in rows)
    table = read(text, "advice")
    assert (table.experts, table.outcomes.tolist()) == (names, [1, 0])
    assert table.values.sum(axis=1).tolist() == [20_000, 0]
    assert "line 3, column 'e39999'" in refusal(text.replace("down,down,\n", "x,up,\n"), "advice")


@pytest.mark.parametrize(
    "text",
    [
        "Kosten für März\n;;\nday; a ;Zoë; \n\t;\t\n1;0,5;1;;\n 2 ; 0 ; 1\n",
        "0.5,1\n,\n0,1,\n",
    ],
)
def test_long_lines_are_cut_as_short_ones_are(text, monkeypatch):
    separator = ";" if ";" in text else ","
    short = [(row.line, row.cells) for row in layout.records(text.encode(), separator)]
    monkeypatch.setattr(layout, "_ENOUGH_BYTES", 0)
    assert [(row.line, row.cells[:]) for row in layout.records(text.encode(), separator)] == short
