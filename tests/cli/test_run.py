import io
import json
import math
import shlex
import sys
from fractions import Fraction

import pytest

from proofs.cli import run, run_days
from reference import UndecidedError, tuned_rate
from reference.algorithm import ALGORITHMS
from tests.reference import rule_files

ADVICE = "date,ann,bob,outcome\nMon,up,down,down\nTue,up,down,up\nWed,up,down,down\n"
COSTS = "ann,bob\n0,1\n1,0\n0,1/2\n"
FORECASTS = "day,ann,bob,outcome\n1,10,20,12\n2,14,18,14\n"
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
        (COSTS, ["mwu", "--labels", "x,y"], "has no --labels"),
        (COSTS, ["mwu", "--predictions", "out.csv"], "has no --predictions"),
        ("a,Result\n1,0\n", ["wm"], "reads with --outcome Result"),
        (FORECASTS, ["ewa", "--range", "0,15"], "outside the range"),
        ("a,outcome\n5,5\n", ["ewa"], "give --range"),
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


@pytest.mark.parametrize(
    ("content", "algorithm", "offered"),
    [
        ("a;b;the result\n0,9;0,6;1\n", "mwu", "ewa"),
        ("a,b,result\n1,0,1\n", "mwu", "wm"),
        (FORECASTS, "wm", "ewa"),
        (FORECASTS, "hedge", "ewa"),
        (COSTS, "wm", "mwu"),
        ("a,b,outcome\n0.5,x,1\n", "mwu", None),
        ("a,b\nup,down\nup,flat\n", "wm", None),
    ],
)
def test_a_command_that_a_refusal_offers_takes_the_file(play, mwu, content, algorithm, offered):
    result = play(content, algorithm)
    command = shlex.split(result.err.partition("run: ")[2])
    assert (result.status, command[2:3]) == (2, [offered] if offered else [])
    assert not offered or mwu(*command[1:]).status == 0


def test_the_flags_that_say_how_to_read(mwu, tmp_path):
    path = tmp_path / "tips.txt"
    path.write_text("k;Zoë, B;x;won\n2;auf;?;ab\n1;ab;?;ab\n", "cp1252")
    flags = ["--experts", '"Zoë, B"', "--day", "k", "--outcome", 4, "--labels", "auf,ab"]
    report = mwu("run", "wm", path, *flags, "--order=date", "--encoding=cp1252", "--days", "--json")
    assert (report.json["experts"], report.json["left_out"]) == (["Zoë, B"], ["k", "x"])
    assert [day.get("mistakes") for day in report.json["daily"]] == [0, 1, None]


def test_final_weights(play):
    report = play(COSTS, "mwu", "--eta", 0.5, "--json").json
    assert report["final_probabilities"] == pytest.approx([4 / 7, 3 / 7], abs=1e-10)
    assert "Final weights  ann 57.14%, bob 42.86%" in play(COSTS, "mwu", "--eta", 0.5).out


@pytest.mark.parametrize(("costs", "eta"), [(COSTS, "1.35"), (COSTS.replace("1/2", "-1"), "0.679")])
def test_hedge_has_its_own_rate(play, costs, eta):
    assert play(costs, "hedge", "--json").json["eta"] == eta


@pytest.mark.parametrize(("loss", "power"), [("square", 2), ("absolute", 1)])
def test_a_blend(play, tmp_path, loss, power):
    flags = ["--eta", 2, "--loss", loss, "--predictions", tmp_path / "blend.csv", "--days"]
    report = play(FORECASTS, "ewa", *flags, "--json").json
    ann, bob = (math.exp(-2 * error**power) for error in (0.2, 0.8))
    second = (14 * ann + 18 * bob) / (ann + bob)
    total = 0.3**power + ((second - 14) / 10) ** power
    assert report["range"] == ["10", "20"] and "expected_cost" not in report
    for enclosure, value in [
        (report["total_loss"], total),
        (report["mean_error"], 10 * (total / 2) ** (1 / power)),
        (report["best_mean_error"], 10 * (0.2**power / 2) ** (1 / power)),
        (report["daily"][1]["prediction"], second),
        (report["daily"][1]["total"], total),
    ]:
        assert float(enclosure["lower"]) == pytest.approx(value)
    header, first, last = (tmp_path / "blend.csv").read_text().split()
    assert header == "day,prediction"
    assert [float(row.split(",")[1]) for row in (first, last)] == pytest.approx([15, second])
    assert "the table's least and greatest" in play(FORECASTS, "ewa", *flags).out


def test_forecasts_within_0_and_1_keep_that_range(play):
    assert play("a,outcome\n0.25,0.5\n", "ewa", "--json").json["range"] == ["0", "1"]


def test_the_input_is_never_overwritten(play, tmp_path):
    assert "is the input" in play(FORECASTS, "ewa", "--predictions", tmp_path / "input").err
    assert (tmp_path / "input").read_text() == FORECASTS


def test_a_rule_file(play, tmp_path):
    rule = tmp_path / "rule.py"
    rule.write_text(rule_files.SHARE)
    flags = ["--eta", 1, "--days", "--json", "--plot", tmp_path / "run.svg"]
    own = play(COSTS, rule, "--set", "alpha=0.1", *flags).json
    known = play(COSTS, "share", "--alpha", 0.1, *flags).json
    assert own["final_probabilities"] == pytest.approx(known["final_probabilities"])
    assert holds(known["regret"], Fraction(own["regret"]["lower"]))
    assert holds(known["expected_cost"], Fraction(own["daily"][2]["total"]["lower"]))
    assert "Regret" in play(COSTS, rule, "--set", "alpha=0.1", "--eta", 1, "--days").out


@pytest.mark.parametrize(
    "words", [["wm", "--beta", "1/3"], ["wm", "--lazy", "--beta", "1/3"], ["rwm"]]
)
def test_days_on_enclosures_hold_the_exact_ones_through_ties(play, monkeypatch, words):
    ties = "a,b,outcome\n" + "1,0,0\n0,1,0\n1,0,1\n1,0,0\n" * 3
    exact = play(ties, *words, "--days", "--json").json["daily"]
    monkeypatch.setattr(run_days, "_EXACT_BITS", 0)
    enclosed = play(ties, *words, "--days", "--json").json["daily"]
    assert [day.get("prediction") for day in enclosed] == [day.get("prediction") for day in exact]
    for day, known in zip(enclosed[1:], exact[1:], strict=True):
        assert all(map(holds, day["weights"], map(Fraction, known["weights"])))


def test_days_enclose_a_weight_with_thousands_of_zeros(play):
    table = "a,outcome\n" + "1,0\n" * 3
    [weight] = play(table, "wm", "--beta", "1e-700", "--days", "--json").json["daily"][3]["weights"]
    lower, upper = (Fraction(weight[end]) * 10**2100 for end in ("lower", "upper"))
    assert 1 - Fraction(1, 10**18) < lower <= 1 <= upper < 1 + Fraction(1, 10**18)


def test_a_cases_other_fields_are_listed(play):
    assert play(CASE | {"tie_break": "down"}, "mwu", "--json").json["left_out"] == [
        "the field tie_break"
    ]
    assert play(CASE | {"prior": [1, 2]}, "mwu", "--json").json["left_out"] == []
