"""The default suite fails every faulty implementation, and names the cause where it knows it."""

import pytest

from proofs.conformance import verify
from tests.conformance.faults import FAULTS

pytestmark = pytest.mark.usefixtures("lean")


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_fault_is_caught_and_named(fault):
    implementation = fault.learner.giving(fault.fields)
    options = {"skip": ["range"] * (fault.group != "range")} | fault.options  # its runs are long
    report = verify(implementation, fault.algorithm, **options)
    assert report.verdict == "fail"
    assert report.groups[fault.group] == "fail"
    failure = report.failures[0]
    assert failure.cause in (fault.causes or (None,)), report
    if fault.group == "range" or (fault.group == "sampling" and failure.group == "sampling"):
        assert report.groups["logic"] == "pass"
    if failure.finding.kind == "value" and failure.group == "logic":
        # The small case that is shown fails on its own.
        again = verify(implementation, fault.algorithm, case=failure.to_json()["case"])
        assert again.verdict == "fail"
