"""Every row is held to being a day, and the days to ascending."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference.tables import read, refusal


def table(days, name="date"):
    """Expert a's cost, in hundredths, is the row's number."""
    return f"{name};a;b\n" + "".join(f"{day};0.0{row};1\n" for row, day in enumerate(days))


def played(text, **options):
    return [round(100 * cost) for cost in read(text, **options).values[:, 0]]


ASCENDING = [
    ["2023-12-31", "2024-01-01", "2024-01-10"],
    ["2024/9/30", "2024/10/1", "2024/10/11"],
    ["30.9.2024", "1.10.2024", "11.10.2024"],
    ["9/30/2024", "10/1/2024", "10/11/2024"],
    ["30/12/99", "02/01/00", "15/01/00"],
    ["30 Sep 2024", "1 Oct 2024", "2 November 2024"],
    ["Mon, Sept 30, 2024", "Tue, Oct 1st, 2024", "Sat, Nov 2, 2024"],
    ["31-Dec-23", "01-Jan-24", "02-Jan-24"],
    ["Nov-23", "Dec-23", "Jan-24"],
    ["2023-11", "2023-12", "2024-01"],
    ["Q3 2023", "Q4 2023", "Q1 2024"],
    ["2023-W52", "2024-W01", "2024-W10"],
    ["2024年9月30日", "2024年10月1日", "2024年10月11日"],
    ["2024-03-01T09:59:59.5Z", "2024-03-01T09:59:59.75Z", "2024-03-01T10:00:00Z"],
    ["3/1/2024 12:30 AM", "3/1/2024 11:00 AM", "3/1/2024 1:00 PM"],
    ["2024-11-03 01:30:00-04:00", "2024-11-03 01:10:00-05:00", "2024-11-03 01:20:00-05:00"],
    ["9:30", "10:00", "10:30"],
    ["Mon 18:00", "Tue 9:00", "Wed 8:00"],
    ["Day 9", "Day 10", "Day 11"],
    ["Jan", "Feb", "Mar"],
    ["Mon", "Tue", "Wed"],
    ["999", "1000", "1001"],
    ["20240229", "20240301", "20240302"],
    ["30122023", "02012024", "15012024"],
    ["12302023", "1022024", "1152024"],
    ["1958.5", "1958.75", "1959"],
]


@pytest.mark.parametrize("days", ASCENDING, ids=lambda days: days[0])
def test_days_must_ascend_unless_the_order_is_given(days):
    assert played(table(days)) == [0, 1, 2]
    assert played(table([days[0], *days])) == [0, 1, 2, 3]
    backwards = table(days[::-1])
    message = refusal(backwards)
    assert "column 'date'" in message and "--order date" in message and "--order file" in message
    assert played(backwards, order="file") == [0, 1, 2]
    assert played(backwards, order="date") == [2, 1, 0]


@pytest.mark.parametrize("days", ASCENDING, ids=lambda days: days[0])
@pytest.mark.parametrize("word", ["Gesamtergebnis", "Total March", "итого", "Week 1 sum", ""])
def test_a_row_that_is_no_day_is_refused(days, word):
    for row in (0, 2, 3):
        assert f"line {row + 2}, column 'date'" in refusal(table([*days[:row], word, *days[row:]]))


@pytest.mark.parametrize("word", ["Mittelwert", "March Total", "2024", "2024-03-02 Total"])
def test_an_order_makes_no_day_of_a_total(word):
    for order in ("file", "date"):
        assert "is not a day" in refusal(table(["2024-03-01", "2024-03-02", word]), order=order)


def test_a_subtotal_out_of_range_is_named_as_the_cause():
    assert "'Zwischensumme' is not a day" in refusal("day,a\n1,1\n2,1\nZwischensumme,2\n3,1\n")


@pytest.mark.parametrize(
    "days",
    [
        ["01/02/2024", "02/01/2024"],
        ["02/01/2024", "01/02/2024"],
        ["301223", "020124", "150124"],
        ["Fri", "Mon", "Tue"],
        ["Dec 30", "Dec 31", "Jan 1"],
        ["23:00", "23:30", "0:00"],
    ],
)
def test_one_reading_that_ascends_is_enough(days):
    assert played(table(days)) == list(range(len(days)))
    assert played(table(days), order="date") == list(range(len(days)))


def test_names_are_played_as_they_stand():
    assert played(table(["Montag", "Dienstag", "Mittwoch"])) == [0, 1, 2]


@pytest.mark.parametrize(
    ("days", "order", "message"),
    [
        (["2024-02-28", "2024-02-30"], None, "line 3, column 'date': '2024-02-30' is not a day of"),
        (["1. März 2024", "1. Mai 2024"], None, "cannot be compared"),
        (["2024-03-01", "3/2/2024"], "date", "cannot be compared"),
        (["1/3/2024", "3/1/2024", "2/2/2024", "1/1/2024"], "date", "more than one way"),
        (["2024-11-03 01:30 EDT", "2024-11-03 01:10 EST"], "date", "cannot be compared"),
        (["Jan 2", "Jan 1", "Dec 31"], "date", "more than one way"),
        (["one", "two"], "date", "needs a column of dates"),
    ],
)
def test_an_order_that_cannot_be_told(days, order, message):
    assert message in refusal(table(days), order=order)
    assert played(table(days), order="file") == list(range(len(days)))


def test_a_year_a_month_and_a_day_count_together():
    days = ["30;11;2023", "1;12;2023", "2;1;2024"]
    assert played(table(days, "day;month;year")) == [0, 1, 2]
    assert played(table(days[::-1], "day;month;year"), order="date") == [2, 1, 0]


def test_dates_count_before_an_index_and_a_time_of_day_sorts_equal_dates():
    days = ["0;2024-03-02;9:00", "1;2024-03-01;15:00", "2;2024-03-01;9:00"]
    assert "do not ascend" in refusal(table(days, ";date;time"))
    assert played(table(days, ";date;time"), order="date") == [2, 1, 0]


@pytest.mark.parametrize("name", ["", "index", "id"])
def test_an_index_may_be_shuffled_but_not_count_down(name):
    assert played(table([7, 0, 4], name)) == [0, 1, 2]
    assert "--order" in refusal(table([9, 4, 0], name))
    assert played(table([9, 4, 0], name), order="date") == [2, 1, 0]
    assert played(table(["2;Mar 1, 2024", "1;Mar 2, 2024"], f"{name};date")) == [0, 1]


def test_dates_run_together_need_no_telling_name():
    assert played(table(["30122023", "02012024", "15012024"], "when")) == [0, 1, 2]


def test_sorting_keeps_outcomes_and_names_with_their_days():
    found = read("day,a,outcome\n3,1,0\n1,0,0\n2,1,1\n", "advice", order="date")
    assert (found.values.tolist(), found.outcomes.tolist()) == ([[0], [1], [1]], [0, 1, 0])
    assert found.day_names.tolist() == [b"1", b"2", b"3"]


def test_a_late_fall_is_placed():
    rows = "".join(f"{day},0\r\n\r\n" for day in [*range(1, 9000), 7])
    assert "line 18000, column 'day': '7' follows '8999'" in refusal("day,a\r\n" + rows)


def test_a_mean_among_named_rows_shows_in_its_numbers():
    assert "is the mean" in refusal("day,a,b\nlundi,0.1,0.3\nmardi,0.3,0.5\nmoyenne,0.2,0.4\n")


@given(
    st.lists(st.integers(0, 10**9), min_size=2, max_size=9),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d %b %Y %I:%M:%S %p", "%a %B %d, %Y, %H:%M:%S"]),
)
def test_sorts_as_the_calendar_does(seconds, style):
    days = [(datetime(1990, 1, 1) + timedelta(seconds=s)).strftime(style) for s in seconds]
    assert played(table(days), order="date") == sorted(range(len(days)), key=seconds.__getitem__)
