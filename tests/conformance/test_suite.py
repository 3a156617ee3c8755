"""The cases, their export, and what skipping and pinning leave untested."""

import hashlib
import json
import re
from decimal import Decimal
from fractions import Fraction

import orjson
import pytest

from proofs.conformance import vectors, verify, verify_trace
from proofs.conformance.adapters.implementations import InProcess
from proofs.conformance.suite.checks import Need, suite
from proofs.conformance.suite.plan import Plan
from tests.conformance.learners import Logs
from tests.conformance.subtle import giving

TOTAL = Logs.giving("expected_cost")


def probes(algorithm, **options):
    light = (c for c in suite(Plan.of(algorithm, **options)) if Need.SPEED not in c.family.needs)
    return [probe for check in light for probe in check.probes]


def test_random_cases_mean_the_same_as_decimals_and_as_doubles():
    lines = [probe.line for probe in probes("hedge") if probe.case.id.startswith("random/")]
    assert lines
    for line in lines:
        assert json.loads(line, parse_float=Decimal) == json.loads(line)


def test_cases_have_their_own_ids_and_seeds():
    cases = [probe.case for probe in probes("hedge", signed=True)]
    assert len({case.id for case in cases}) == len({case.seed for case in cases}) == len(cases)
    assert min(case.values.min() for case in cases) == -1
    assert min(probe.case.values.min() for probe in probes("hedge")) == 0


def test_the_reference_runs_on_the_very_rate_that_is_sent():
    for algorithm, name in (("wm", "beta"), ("hedge", "eta")):
        for probe in probes(algorithm, n=2, days=3):
            sent = json.loads(probe.line, parse_float=Fraction)[name]
            assert sent == getattr(probe.case.settings, name)


def test_every_small_size_and_each_power_of_two_is_tried():
    around = {2**power + step for power in range(1, 13) for step in (-1, 0, 1)}
    assert {probe.case.settings.n for probe in probes("wm")} >= {*range(1, 65), *around}


RELEASED = re.compile(
    r"(day-one|each-expert|tiny|one-expert|reversal|equal|fine|tie|near-tie|close-vote|random|many"
    r"|(equal|unequal|moving|first|levered)-draws|races|long|exhaustion|comeback)/|rate/\d+$"
)


@pytest.mark.parametrize(
    ("algorithm", "released", "all_cases"),
    [("wm", "6b40e9c649d8", "75dd20346964"), ("mwu", "99fedf463f94", "fdace903b5ff")],
)
def test_an_id_keeps_its_case(algorithm, released, all_cases):
    """A new case changes the second digest. Renew it once you know that no old case has."""
    cases = {probe.case.id: orjson.loads(probe.line) for probe in probes(algorithm)}
    old = [case for name, case in cases.items() if RELEASED.match(name)]
    digests = (hashlib.sha256(orjson.dumps(kept)).hexdigest()[:12] for kept in (old, cases))
    assert tuple(digests) == (released, all_cases)


def test_pins_hold_in_every_case():
    cases = [probe.case for probe in probes("wm", eta="1/3", n=6, days=9)]
    nearest = Fraction(repr(2 / 3))
    assert {(case.values.shape, case.settings.beta) for case in cases} == {((9, 6), nearest)}
    assert json.loads(probes("wm", eta="1/3", n=6, days=9, exact=True)[0].line)["beta"] == "2/3"


@pytest.mark.parametrize(
    ("algorithm", "options"), [("halving", {"days": 1}), ("mwu", {"prior": [1, 2, 3, 4, 5, 6]})]
)
def test_the_marathon_fits_any_pin(algorithm, options):
    [check] = (c for c in suite(Plan.of(algorithm, **options)) if c.family.name == "marathon")
    assert [probe.case.settings.n for probe in check.probes] == [6] * ("prior" in options)


def test_a_slow_rate_gets_a_run_that_exhausts_doubles():
    assert max(probe.days for probe in probes("hedge", eta="0.01")) > 2 * 74_500


@pytest.mark.parametrize("algorithm", ["halving", "mwu"])
@pytest.mark.usefixtures("lean", "undiagnosed")
def test_vectors_are_traces_that_pass(mwu, tmp_path, algorithm):
    lines = mwu("vectors", algorithm).out.splitlines(keepends=True)
    (path := tmp_path / "vectors.jsonl").write_text(
        "".join(
            line
            for line in lines
            if re.search("random|close-vote|comeback/", line[:60]) and len(line) < 10**6
        )
    )
    assert all(json.loads(line)["catches"] for line in path.read_text().splitlines())
    assert mwu("verify", algorithm, "--trace", path).status == 0


def test_the_largest_vectors_come_only_with_the_whole_suite(keeping):
    names = ("day-one", "rare-draws")
    keeping(lambda family: family.name in names)
    for whole in (False, True):
        given = {vector["id"].partition("/")[0] for vector in vectors("hedge", whole=whole)}
        assert given == set(names[: 1 + whole])


@pytest.mark.parametrize(("fixed", "growth", "widest"), [(0, 1e-8, 4097), (0.3, 0, 66_003)])
def test_only_code_whose_time_grows_faster_than_its_case_is_spared_the_largest(
    monkeypatch, keeping, fixed, growth, widest
):
    def ask(self, probe):
        self.seconds = fixed + growth * probe.case.values.size * probe.case.settings.n
        return giving("expected_cost")(json.loads(probe.line))

    names = ("day-one", "sizes", "marathon", "crowd")
    keeping(lambda family: family.name in names)
    monkeypatch.setattr(InProcess, "ask", ask)
    report = verify(TOTAL, "hedge")
    assert report.reach.experts == (2, widest)
    assert any("the largest cases were left out" in note for note in report.notes) == bool(growth)


def test_exact_vectors_are_exact():
    vector = next(v for v in vectors("mwu", exact=True, n=2) if v["id"] == "reversal/1")
    assert vector["eta"] == "0.25"
    assert vector["probabilities"][:3] == [["0.5", "0.5"], ["4/7", "3/7"], ["0.5", "0.5"]]
    assert verify_trace(vector, "mwu", tolerance=0, skip="range")


def skipping(condition):
    return lambda case: {"skip": "not offered"} if condition(case) else TOTAL(case)


@pytest.mark.usefixtures("lean", "undiagnosed")
def test_skipping_one_expert_is_reported_and_complete():
    report = verify(skipping(lambda case: case["n"] == 1), "mwu", skip="range")
    assert report
    assert report.counts()["skipped"] == 3
    assert "not offered" in str(report)


@pytest.mark.parametrize(
    ("condition", "options", "group"),
    [
        (lambda case: True, {}, "logic"),
        (lambda case: case["n"] == 1, {"n": 1}, "logic"),
        (lambda case: case["n"] > 100, {}, "logic"),
        (lambda case: len(case["costs"]) > 200, {}, "range"),
        (lambda case: False, {"eta": "1e-6"}, "range"),
        (lambda case: False, {"days": 50}, "range"),
    ],
)
@pytest.mark.usefixtures("lean", "undiagnosed")
def test_what_is_untested_is_incomplete(condition, options, group):
    report = verify(skipping(condition), "mwu", skip=["range"] * (group != "range"), **options)
    assert (report.verdict, report.groups[group]) == ("incomplete", "incomplete")


@pytest.mark.usefixtures("lean", "undiagnosed")
def test_only_skip_waives_a_group():
    report = verify(TOTAL, "mwu", eta="1e-6", skip="range")
    assert (report.verdict, report.groups["range"]) == ("pass", "skipped")


@pytest.mark.usefixtures("lean", "undiagnosed")
def test_waivers_that_leave_nothing_checked_are_no_pass():
    assert verify(TOTAL, "mwu", skip=["logic", "range"]).verdict == "incomplete"
    samples = Logs.giving("choices")
    assert verify(samples, "mwu", skip=["sampling", "range"]).verdict == "incomplete"


def test_a_field_that_is_not_checked_is_named():
    report = verify(lambda case: TOTAL(case) | {"debug": []}, "mwu", only="day-one")
    assert "debug" in report.notes[0]


@pytest.mark.usefixtures("lean", "undiagnosed")
def test_a_search_finds_what_the_suite_lacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def implementation(case):
        is_odd = case["n"] in range(18, 41) and len(case["costs"]) > 12
        return {"expected_cost": TOTAL(case)["expected_cost"] + is_odd}

    assert verify(implementation, "mwu", skip="range", search=0)
    [failure] = verify(implementation, "mwu", skip="range", search=60).failures
    assert failure.probe.case.id.startswith("search/")
    assert "--case" in failure.replay
    report = verify(TOTAL, "mwu", skip="range", search=0.2)
    assert report
    assert report.checks[-1].run > 0
    assert not list(tmp_path.iterdir())
