"""One answer against the reference: tolerances, shapes and free votes."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from proofs.conformance import verify_trace
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Plan, noise
from proofs.conformance.suite.truth import Truth
from reference import WeightedMajority
from reference.algorithm import Algorithm
from reference.cases import Case

LINEAR = {"algorithm": "mwu", "n": 2, "eta": 0.5, "costs": [[0, 1], [0, 1]]}
TINY = Fraction(1, 10**40)


def judged(case, tolerance="1e-9", **answer):
    return verify_trace(case | answer, case["algorithm"], tolerance=tolerance)


def is_right(case, tolerance="1e-9", **answer):
    """Though one short run may be too little for a pass."""
    report = judged(case, tolerance, **answer)
    return report.counts()["run"] > 0 and not report.failures


@pytest.mark.parametrize("tolerance", [Fraction(0), Fraction(1, 10**9), Fraction(1, 100)])
@pytest.mark.parametrize(("excess", "expected"), [(0, True), (TINY, False)])
def test_the_edge_of_the_tolerance_is_exact(tolerance, excess, expected):
    off = tolerance + excess
    second = [str(Fraction(2, 3) + off), str(Fraction(1, 3) - off)]
    for answer in (
        {"probabilities": [[0.5, 0.5], second]},
        {"weights": [[7, 7], second]},
        {"expected_costs": ["1/2", second[1]]},
        {"expected_cost": str(Fraction(5, 6) + 2 * tolerance + excess)},
    ):
        assert is_right(LINEAR, tolerance, **answer) == expected


def test_an_irrational_share_is_held_to_a_fine_tolerance():
    case = LINEAR | {"algorithm": "hedge", "eta": 1}
    assert is_right(case, 0, log_weights=[[0, 0], [0, -1], [5, 3]])
    assert not is_right(case, 0, log_weights=[[0, 0], [0, str(-1 - TINY)]])
    share = Decimal("0.268941421369995120748840758178")
    assert is_right(case, "1e-29", expected_costs=[0.5, share])
    assert not is_right(case, "1e-32", expected_costs=[0.5, share])


@pytest.mark.parametrize("scale", ["e-400", "e400", "e-322"])
def test_weights_count_at_a_scale_that_doubles_lack(scale):
    def rows(second):
        return [[Decimal(f"{weight}{scale}") for weight in row] for row in ((1, 1), (2, second))]

    assert is_right(LINEAR, weights=rows(1))
    assert not is_right(LINEAR, weights=rows(1.001))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({}, "empty"),
        ({"probabilites": [[0.5, 0.5]] * 2}, "must be spelled 'probabilities'"),
        ({"answer": [[0.5, 0.5]] * 2}, "empty"),
        ({"weights": None, "skip": ""}, "empty"),
        ({"weights": []}, "has length 0, not 2 or 3"),
        ({"weights": [[1, 1]] * 4}, "has length 4"),
        ({"weights": [1, 0.25]}, "not a row of length 2"),
        ({"weights": [[1, 1], [2, 1, 0]]}, "day 2 of weights"),
        ({"weights": [[[1], [1]], [[2], [1]]]}, "no distribution"),
        ({"weights": [[-1, -1], [-2, -1]]}, "no distribution"),
        ({"weights": [[1, 1], [0, 0]]}, "no weight left"),
        ({"weights": [[1, 1], [math.inf, 1]]}, "infinity"),
        ({"log_weights": [[0, 0], [None, 0]]}, "NaN"),
        ({"probabilities": [[0.5, 0.5], ["two thirds", "1/3"]]}, "NaN"),
        ({"expected_cost": math.nan}, "NaN"),
        ({"expected_cost": "1/0"}, "NaN"),
        ({"expected_cost": {"lower": 0}}, "no number"),
        ({"expected_cost": [5 / 6]}, "not one number"),
        ({"expected_costs": 5 / 6}, "not a list"),
        ({"expected_cost": 5 / 6, "expected_costs": [0.5, 0.5]}, "day's expected cost is wrong"),
        ({"expected_cost": 5 / 6, "choices": [0, 2]}, "no expert"),
    ],
)
def test_a_bad_answer_fails_with_its_cause(answer, words):
    report = judged(LINEAR, **answer)
    assert report.verdict == "fail"
    assert words in report.failures[0].finding.message


def test_a_vote_is_free_up_to_the_tolerance_exactly():
    # On day two the weights are 2 and 1, so the sides differ by a third of the whole.
    case = {"algorithm": "wm", "n": 2, "advice": [[0, 1]] * 2, "outcomes": [0, 0]}
    assert is_right(case, Fraction(1, 3), predictions=[0, 1])
    assert not is_right(case, Fraction(1, 3) - TINY, predictions=[0, 1])
    assert not is_right(case, predictions=[0, 0], mistakes=1)


def test_no_tolerance_excuses_a_broken_bound():
    case = {"algorithm": "halving", "n": 4, "outcomes": [0] * 3}
    case["advice"] = [[0, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 0]]
    assert is_right(case, 0.6, mistakes=2)
    [failure] = judged(case, 0.6, mistakes=3).failures
    assert "halving.mistakes" in failure.finding.message


def test_a_wrong_total_is_held_to_the_bounds():
    case = LINEAR | {"costs": [[0, 1]] * 20}
    assert any("breaks the proved bound" in note for note in judged(case, expected_cost=10).notes)


@pytest.mark.parametrize("name", ["a", "b", "c", "d"])
def test_lazy_totals_are_those_of_every_way_to_break_ties(name):
    table = (noise(name, 7, 5) < 0.5).astype(int).tolist()
    advice, outcomes = [row[:4] for row in table], [row[4] for row in table]
    reachable = set()
    for ties in itertools.product((0, 1), repeat=7):
        weights, mistakes = [1] * 4, 0
        for row, outcome, tie in zip(advice, outcomes, ties, strict=True):
            lead = sum(w * (2 * said - 1) for w, said in zip(weights, row, strict=True))
            if (int(lead > 0) if lead else tie) != outcome:
                mistakes += 1
                weights = [w * (1 + (s == outcome)) for w, s in zip(weights, row, strict=True)]
        reachable.add(mistakes)
    assert WeightedMajority(4, lazy=True).run(advice, outcomes).mistakes in reachable
    case = {"algorithm": "wm", "n": 4, "lazy": True, "advice": advice, "outcomes": outcomes}
    assert {total for total in range(8) if is_right(case, mistakes=total)} == reachable


@pytest.mark.parametrize("algorithm", ["mwu", "hedge"])
def test_the_floats_keep_the_error_that_sums_count_on(algorithm):
    truth = Truth(Case(Algorithm.of(algorithm, 40, eta="1/3"), noise("wide", 30, 40)))
    exact = np.array([list(map(float, row)) for row in truth.exact_shares(range(31))])
    assert abs(truth.shares - exact).sum(axis=1).max() <= truth.sum_error


def test_waiving_range_excuses_no_early_fault_in_a_long_trace():
    case = LINEAR | {"costs": [[0, 1]] * 2000}
    assert not verify_trace(case | {"weights": [[1, 1]] * 2000}, "mwu", skip="range")
    assert not verify_trace(case | {"expected_cost": 1000}, "mwu", skip="range")


@pytest.mark.parametrize("lazy", [False, True])
def test_a_votes_lead_from_powers_is_that_of_a_replay(lazy):
    for probe in suite(Plan.of("wm", lazy=lazy), ["close-vote"])[0].probes:
        truth, days = probe.truth, np.arange(0, probe.days, 7)
        leads = zip(truth._exact_leads(days), truth.exact_daily_costs(days), strict=True)
        assert all(lead == total * (1 - 2 * cost) for (lead, total), cost in leads)
