import io
import json
import sys
from fractions import Fraction

import pytest

from proofs.cli import run
from reference import UndecidedError, tuned_rate
from reference.algorithm import ALGORITHMS

ADVICE = "date,ann,bob,outcome\nMon,up,down,down\nTue,up,down,up\nWed,up,down,down\n"
COSTS = "ann,bob\n0,1\n1,0\n0,1/2\n"
CASE = {"format": 1, "algorithm": "mwu", "n": 2, "eta": 0.5, "costs": [[0, 1], [1, 0], [0, 0.5]]}
UNTUNED = {name: value for name, value in CASE.items() if name != "eta"}
PAID = Fraction(1, 2) + Fraction(2, 3) + Fraction(1, 4)  # on those costs, at η = ½


@pytest.fixture
def play(mwu, tmp_path):
    def on(content, algorithm, *flags):
        path = tmp_path / "input"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return mwu("run", algorithm, path, *flags)

    return on


def holds(enclosure, value):
    lower, upper = Fraction(enclosure["lower"]), Fraction(enclosure["upper"])
    return lower <= value <= upper < lower + Fraction(1, 10**9)


def by_theorem(report):
    return {bound["theorem"]: bound for bound in report["bounds"]}


def test_advice(play):
    result = play(ADVICE, "wm", "--json")
    expected = {"n": 2, "days": 3, "mistakes": 3, "best_expert": 1, "best_cost": 1, "regret": 2}
    assert result.status == 0
    assert expected.items() <= result.json.items()
    bounds = by_theorem(result.json)
    assert bounds["wm.half.mistakes"]["holds"] is True
    assert holds(bounds["wm.half.mistakes"]["slack"], Fraction("1.82"))
    assert bounds["wm.divide.mistakes"]["holds"] is None
    assert bounds["wm.divide.mistakes"]["reason"] == "needs η < 1"
    assert play(ADVICE, "wm", "--ties", "down", "--json").json["mistakes"] == 1


def test_text_names_the_columns_the_regret_and_each_bound(play):
    out = " ".join(play(ADVICE, "wm").out.split())
    assert "Experts 2: ann, bob Outcome outcome Left out date Days 3, from Mon to Wed" in out
    assert "Mistakes 3 Best expert bob (mistakes: 1) Regret 2" in out
    assert "wm.half.mistakes holds: 3 ≤ ≈4.82, slack ≈1.82" in out
    assert "wm.divide.mistakes does not apply: needs η < 1" in out


@pytest.mark.parametrize(
    "content",
    [
        COSTS,
        CASE,
        CASE | {"expected_cost": 9},
        {"value": "1", "witness": CASE},
        UNTUNED,
    ],
)
def test_costs_from_a_table_a_case_a_trace_or_a_report(play, content):
    report = play(content, "mwu", "--eta", "1/2", "--json").json
    assert holds(report["expected_cost"], PAID)
    assert holds(report["regret"], PAID - 1)
    assert (report["best_expert"], report["best_cost"], report["tuned"]) == (0, "1", False)


def test_gains(play):
    gains = "ann,bob\n0,-1\n-1,0\n0,-1/2\n"
    assert holds(play(gains, "mwu", "--gains", "--eta", 0.5, "--json").json["expected_cost"], PAID)
    out = " ".join(play(gains, "mwu", "--gains", "--eta", 0.5).out.split())
    assert "Expected gain ≈-1.41666" in out
    assert "ann (gain: -1)" in out


def test_counts(play):
    case = {"algorithm": "halving", "n": 2**172, "counts": [1, 2**172 - 1]}
    report = play(case | {"advice": [[0, 1]], "outcomes": [0]}, "halving", "--json").json
    assert (report["n"], report["mistakes"]) == (2**172, 1)
    assert holds(report["bounds"][0]["limit"], 172)


@pytest.mark.parametrize(
    ("content", "algorithm"),
    [(ADVICE, "rwm"), (COSTS, "mwu"), (UNTUNED, "mwu")],
)
def test_the_default_rate_is_tuned_and_said(play, content, algorithm):
    assert Fraction(play(content, algorithm, "--json").json["eta"]) == tuned_rate(2, 3)
    assert "tuned rate" in play(content, algorithm).out


def with_limit(monkeypatch, limit):
    first, *others = ALGORITHMS["wm"].bounds
    monkeypatch.setattr(ALGORITHMS["wm"], "bounds", [first._replace(limit=limit), *others])


def test_a_bound_that_fails_exits_1(play, monkeypatch):
    with_limit(monkeypatch, lambda *_: 2)
    text, report = play(ADVICE, "wm"), play(ADVICE, "wm", "--json")
    assert text.status == report.status == 1
    assert "FAILS: 3 > 2, slack -1" in text.out
    assert by_theorem(report.json)["wm.mistakes"]["holds"] is False


def test_an_undecided_bound_exits_3(play, monkeypatch):
    def undecided(*_):
        raise UndecidedError("too close")

    with_limit(monkeypatch, undecided)
    text, report = play(ADVICE, "wm"), play(ADVICE, "wm", "--json")
    assert text.status == report.status == 3
    assert "undecided: too close" in text.out
    assert by_theorem(report.json)["wm.mistakes"]["holds"] is None


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        (ADVICE, ["mwu"], "If the table holds advice, run: mwu run wm"),
        (ADVICE, ["halving"], "day 2: no expert would be left"),
        (ADVICE, ["wm", "--outcome", "truth"], "no column is named 'truth'"),
        (COSTS, ["mwu", "--outcome", "bob"], "has no --outcome"),
        (COSTS, ["mwu", "--eta", "2"], "negative"),
        (COSTS, ["mwu", "--plot", "plot.docx"], "must end in"),
        (COSTS, ["mwu", "--plot", "nowhere/plot.png"], "nowhere: No such file"),
        ("0,1\n1,0\n0,0\n", ["mwu"], "--header or --no-header"),
        (CASE, ["mwu", "--eta", "0.1"], "contradict"),
        (CASE | {"eta": None}, ["mwu"], "needs a rate"),
        (CASE, ["hedge"], "the case is for 'mwu'"),
        (CASE, ["mwu", "--header"], "are for tables"),
        (CASE | {"costs": [[0, 2]]}, ["mwu"], "day 1: expert 1"),
        ({"verdict": "proved", "witness": None}, ["mwu"], "no witness"),
    ],
)
def test_bad_input_exits_2(play, content, words, message):
    result = play(content, *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(("flag", "days"), [("--header", 2), ("--no-header", 3)])
def test_standard_input(mwu, monkeypatch, flag, days):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"0,1\n1,0\n0,0\n")))
    assert mwu("run", "mwu", "-", flag, "--json").json["days"] == days


def test_names_cannot_reach_the_terminal(play):
    assert "\\x1b[2J" in (out := play("a\x1b[2J,b\n0,1\n", "mwu", "--days").out)
    assert "\x1b" not in out


def test_days_of_a_vote(play):
    rows = [line.split() for line in play(ADVICE, "wm", "--days").out.splitlines()[2:6]]
    assert rows == [
        ["1", "(Mon)", "1", "1", "2", "up", "down", "1"],
        ["2", "(Tue)", "1/2", "1", "3/2", "down", "up", "2"],
        ["3", "(Wed)", "1/2", "1/2", "1", "up", "down", "3"],
        ["end", "1/4", "1/2", "3/4"],
    ]


def test_days_of_costs(play):
    daily = play(CASE, "mwu", "--days", "--json").json["daily"]
    assert [day["expected_cost"] for day in daily[:3]] == ["0.5", "2/3", "0.25"]
    assert Fraction(daily[2]["total"]) == PAID
    assert daily[3] == {"day": 4, "weights": ["0.5", "0.375"], "potential": "0.875"}


@pytest.mark.parametrize(
    ("content", "words"),
    [(COSTS, ["hedge"]), (COSTS, ["mwu", "--doubling", "--gains"]), (ADVICE, ["rwm"])],
)
def test_days_add_up_to_the_total(play, content, words):
    report = play(content, *words, "--days", "--json").json
    total = report["daily"][2]["total"]
    total = Fraction(total if isinstance(total, str) else total["lower"])
    assert abs(total - Fraction(report["expected_cost"]["lower"])) < 1e-9


def test_days_show_a_weight_below_every_double(play):
    assert "e-400 " in play("a,outcome\n" + "1,0\n" * 40, "wm", "--beta", "1e-10", "--days").out


def test_plot(play, tmp_path):
    result = play(ADVICE, "wm", "--plot", tmp_path / "run.PNG", "--json")
    assert result.json["mistakes"] == 3
    assert (tmp_path / "run.PNG").read_bytes().startswith(b"\x89PNG")


def test_the_progress_bar_shows_on_a_terminal_only(play, monkeypatch):
    monkeypatch.setattr(run, "_BAR_FROM_BYTES", 0)
    assert play(COSTS, "mwu").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    result = play(COSTS, "mwu", "--json")
    assert result.json["days"] == 3
    assert "Reading" in result.err
    assert "Playing" in result.err
