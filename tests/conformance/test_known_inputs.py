"""Small inputs on which published implementations went wrong, each with its right value."""

import math

import numpy as np
import pytest

from proofs.conformance import verify, verify_trace
from reference.cases import Case
from tests.conformance import faults
from tests.conformance.learners import Logs


def costs(algorithm, eta, *runs, field="costs"):
    rows = [list(row) for days, row in runs for _ in range(days)]
    return {"algorithm": algorithm, "n": len(rows[0]), "eta": eta, "seed": 7, field: rows}


def advice(rows, outcomes):
    return {"algorithm": "wm", "n": 2, "beta": 0.5, "seed": 7, "advice": rows, "outcomes": outcomes}


def shows_the_fault(case, learner, fields):
    """The faulty code's failure, on a case where correct code is right."""
    assert not verify(Logs.giving(fields), case["algorithm"], case=case).failures
    [failure] = verify(learner.giving(fields), case["algorithm"], case=case).failures
    return failure


@pytest.mark.parametrize(
    ("case", "learner", "right", "cause"),
    [
        (
            costs("hedge", 1, (800, (0, 1)), (800, (1, 0))),
            faults.NormalisedDaily,
            (0.5, 0.5),
            "one-underflow",
        ),
        (costs("hedge", 1, (746, (1, 1))), faults.Unshifted, (0.5, 0.5), "all-underflow"),
        (
            costs("hedge", 0.5, (1600, (1, 1)), (10, (0, 1))),
            faults.NeverRescaled,
            (0.99331, 0.00669),
            "subnormal",
        ),
        (
            costs("mwu", 0.5, (1750, (1, 1)), field="gains"),
            faults.NeverRescaled,
            (0.5, 0.5),
            "overflow",
        ),
    ],
    ids=["reversal", "summed costs", "never rescaled", "gains"],
)
def test_long_run_ends_right(case, learner, right, cause):
    assert Case.from_json(case).run().probabilities()[-1] == pytest.approx(right, abs=5e-6)
    failure = shows_the_fault(case, learner, "probabilities")
    assert (failure.group, failure.cause) == ("range", cause)


def test_nan_after_745_equal_days():
    case = costs("hedge", 1, (745, (1, 1)))
    rows = [[0.5, 0.5]] * 745
    assert not verify_trace(case | {"probabilities": [*rows, [0.5, 0.5]]}, "hedge").failures
    [failure] = verify_trace(case | {"probabilities": [*rows, [math.nan] * 2]}, "hedge").failures
    assert (failure.day, failure.finding.expected) == (746, "(0.5, 0.5)")


def test_day_one_is_uniform():
    case = costs("hedge", 1, (1, (0, 1)))
    failure = shows_the_fault(case, faults.DayOneNotNormalised, "probabilities")
    assert (failure.day, failure.finding.got, failure.finding.expected) == (
        1,
        "(1, 1)",
        "(0.5, 0.5)",
    )


def test_one_day_costs_a_half():
    case = costs("hedge", 1, (1, (0, 1)))
    finding = shows_the_fault(case, faults.ScoresAfterUpdate, "expected_cost").finding
    assert (round(float(finding.got), 3), finding.expected) == (0.269, "0.5")


def test_unanimous_vote_after_1075_wrong_days():
    case = advice([[1, 1]] * 1075 + [[0, 0]], [0] * 1076)
    assert Case.from_json(case).run().predictions[-1] == 0
    assert not verify_trace(case | {"predictions": [1] * 1075 + [0]}, "wm").failures
    [failure] = verify_trace(case | {"predictions": [1] * 1076}, "wm").failures
    assert failure.day == 1076
    assert "underflowed on day 1,075" in failure.diagnosis


@pytest.mark.parametrize(
    ("said", "verdict"), [(0, "incomplete"), (1, "incomplete"), (-1, "fail"), ("=", "fail")]
)
def test_tie_gives_either_label(said, verdict):
    assert verify_trace(advice([[1, 0]], [1]) | {"predictions": [said]}, "wm").verdict == verdict


def test_four_equal_weights_are_drawn_alike():
    case = costs("mwu", 0.5, (1000, (0, 0, 0, 0)))
    finding = shows_the_fault(case, faults.TakesTheHeaviest, "choices").finding
    assert finding.got == "1,000 times"
    assert finding.expected.startswith("about 250.0 ")


def test_three_equal_weights_are_drawn_alike():
    case = costs("mwu", 0.5, (4000, (0, 0, 0)))
    choices = faults.FreshRandomNumbers.giving("choices")(case)["choices"]
    assert np.bincount(choices) / 4000 == pytest.approx([0.33, 0.44, 0.22], abs=0.03)
    failure = shows_the_fault(case, faults.FreshRandomNumbers, "choices")
    assert failure.finding.expected.startswith("about 1,333.3 ")
