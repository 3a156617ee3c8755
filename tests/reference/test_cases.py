import json
from fractions import Fraction

import pytest

from reference import InputError
from reference.algorithm import Algorithm
from reference.cases import Case, case_with_options, parse_json

MWU = {"format": 1, "algorithm": "mwu", "n": 2, "eta": 0.25, "costs": [[0, 1], [1, 0]]}
WM = {"format": 1, "algorithm": "wm", "n": 2, "beta": 0.5, "advice": [[0, 1]], "outcomes": [0]}


@pytest.mark.parametrize(
    "case",
    [
        Case(
            Algorithm.of("wm", 5, eta="1/3", lazy=True, ties="down", counts=[2, 3]), [[0, 1]], [1]
        ),
        Case(Algorithm.of("halving", 2), [[0, 1]], [1], "tie/1", 7),
        Case(Algorithm.of("mwu", 2, eta="1/3", gains=True, prior=[1, 2]), [["1/7", -1]]),
        Case(Algorithm.of("mwu", 2, doubling=True), [[0.1, 1]]),
    ],
)
def test_a_case_survives_json(case):
    again = Case.from_json(parse_json(json.dumps(case.to_json())))
    assert (again.settings, again.id, again.seed) == (case.settings, case.id, case.seed)
    assert again.run().score == case.run().score


def test_json_keeps_every_digit():
    text = json.dumps(MWU).replace("0.25", "0.25000000000000000001")
    assert Case.from_json(parse_json(text)).settings.eta == Fraction("0.25000000000000000001")


def test_whole_numbers_as_other_languages_write_them():
    case = Case.from_json(WM | {"format": "1", "n": 3.0, "counts": ["1", 2.0], "seed": 7.0})
    assert (case.settings.n, case.settings.counts, case.seed) == (3, (1, 2), 7)


def test_a_rule_is_not_passed_over():
    fields = WM | {"beta": None, "eta": 0.5, "rule": "divide"}
    assert Case.from_json(fields).settings.beta == Fraction(2, 3)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([MWU], "a case is a JSON object"),
        (MWU | {"format": 2}, "format 2"),
        (MWU | {"algorithm": ["mwu"]}, "unknown algorithm"),
        (MWU | {"gains": []}, "not both"),
        (MWU | {"costs": "01"}, "costs must be a list"),
        (MWU | {"seed": "x"}, "the seed"),
        (MWU | {"algorithm": "rwm"}, "no 'outcomes'"),
        (WM | {"beta": None}, "beta is null"),
        (WM | {"n": 2.5}, "n must be a whole number"),
        (WM | {"Lazy": True}, "must be spelled 'lazy'"),
    ],
)
def test_refuses_a_bad_case(fields, message):
    with pytest.raises(InputError, match=message):
        Case.from_json(fields)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"eta": 1, "eta": 0}', "'eta' is given twice"),
        ('{"eta": ', "line 1 column 9"),
        ('{"n": 1}\n{"n": 2}\n', "more than one"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_refuses_bad_json(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text)


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        (MWU, {"eta": "1/4"}),
        (MWU | {"eta": 1 / 3}, {"eta": "1/3"}),
        (MWU | {"prior": [0.25, 0.75]}, {"prior": ["1", "3"]}),
        (WM, {"eta": "1/2"}),
        (WM, {"eta": "1", "rule": "divide"}),
        (WM | {"lazy": True}, {"lazy": True}),
    ],
)
def test_options_that_agree_change_nothing(fields, options):
    case = case_with_options(fields, fields["algorithm"], options)
    assert case.settings == Case.from_json(fields).settings


def test_options_fill_in_what_a_case_leaves_open():
    settings = case_with_options(WM | {"beta": None}, "wm", {"eta": "1/4", "ties": "down"}).settings
    assert (settings.beta, settings.ties) == (Fraction(3, 4), "down")


@pytest.mark.parametrize(
    ("fields", "algorithm", "options"),
    [
        (MWU, "hedge", {}),
        (MWU, "mwu", {"eta": "0.26"}),
        (MWU, "mwu", {"gains": True}),
        (MWU | {"prior": [1, 1]}, "mwu", {"prior": ["1", "3"]}),
        (WM, "wm", {"beta": "0.9"}),
        (WM, "wm", {"eta": "1/2", "rule": "divide"}),
        (WM | {"lazy": False}, "wm", {"lazy": True}),
        (WM | {"ties": "down"}, "wm", {"ties": "up"}),
    ],
)
def test_options_that_contradict_are_refused(fields, algorithm, options):
    with pytest.raises(InputError, match=r"contradict|the case is for"):
        case_with_options(fields, algorithm, options)


VOTED = {"algorithm": "wm", "n": 2, "beta": 0.5, "advice": [[0, 1]], "outcomes": [0]}
SHARED = {"algorithm": "share", "n": 2, "eta": 1, "alpha": "1/3", "costs": [[0, 1]]}
BLENDED = {"algorithm": "ewa", "n": 2, "eta": 1, "forecasts": [[3, 4]], "outcomes": [4.5]}


@pytest.mark.parametrize(
    ("case", "slip", "meant"),
    [
        (VOTED, "lazzy", "lazy"),
        (VOTED, "tie", "ties"),
        (VOTED, "lasy", "lazy"),
        (VOTED, "Lazy ", "lazy"),
        (VOTED, "count", "counts"),
        (SHARED | {"algorithm": "hedge"}, "priors", "prior"),
        (SHARED | {"algorithm": "hedge"}, "piror", "prior"),
        (BLENDED, "rang", "range"),
        (BLENDED, "los", "loss"),
    ],
)
def test_a_slip_in_a_fields_name_is_refused(case, slip, meant):
    with pytest.raises(InputError, match=f"{slip!r}, which must be spelled {meant!r}"):
        Case.from_json(case | {slip: True})


def test_the_users_own_fields_are_passed_over():
    own = ["title", "meta", "note", "time", "date", "loss", "range", "mistakes", "predictions"]
    assert Case.from_json(VOTED | dict.fromkeys(own, 1)).settings.beta == 0.5


@pytest.mark.parametrize("fields", [SHARED, BLENDED | {"loss": "absolute", "range": [2, "9/2"]}])
def test_the_newer_algorithms_round_trip(fields):
    case = Case.from_json(fields)
    again = Case.from_json(case.to_json())
    assert (again.settings, again.to_json()) == (case.settings, case.to_json())
    assert again.run().score.lower == case.run().score.lower
