"""The one line for pytest."""

import pytest

from proofs.conformance import as_tests
from tests.conformance.faults import CountsHeads
from tests.conformance.learners import Logs

test_a_correct_implementation = as_tests(Logs.giving("predictions"), "halving")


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
