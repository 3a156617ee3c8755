"""The one line for pytest."""

import numpy as np
import pytest

from proofs.conformance import as_tests
from tests.conformance.faults import CountsHeads


def halving(case):
    advice, outcomes = np.array(case["advice"], bool), np.array(case["outcomes"], bool)
    is_right = np.logical_and.accumulate(advice == outcomes[:, None])
    alive = np.vstack([np.ones(case["n"], bool), is_right[:-1]])
    return {"predictions": 1 * (2 * (alive & advice).sum(axis=1) >= alive.sum(axis=1))}


test_a_correct_implementation = as_tests(halving, "halving")


def test_a_failing_check_fails_with_the_diagnosis():
    test = as_tests(CountsHeads.giving("weights predictions"), "wm", skip="range")
    test("logic-day-one")
    with pytest.raises(pytest.fail.Exception, match="counts heads"):
        test("logic-close-vote")
    with pytest.raises(pytest.skip.Exception):
        test("range-comeback")


def test_skipping_everything_is_not_green():
    test = as_tests(lambda case: {"skip": "later"}, "halving")
    for check in ("logic-tiny", "verdict"):
        with pytest.raises(pytest.fail.Exception, match="later"):
            test(check)
