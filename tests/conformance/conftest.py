"""Ways to make a verification quick, for tests that are about another part of it."""

import pytest

from proofs.conformance import runner, verdicts
from proofs.conformance.suite import checks


@pytest.fixture
def keeping(monkeypatch):
    """Cuts the suite down to the checks that meet a condition."""
    every = checks.FAMILIES
    return lambda is_kept: monkeypatch.setattr(checks, "FAMILIES", tuple(filter(is_kept, every)))


@pytest.fixture
def lean(keeping):
    keeping(lambda family: not family.is_costly)


@pytest.fixture
def light(keeping):
    """Leaves out the few largest cases."""
    keeping(lambda family: checks.Need.SPEED not in family.needs)


@pytest.fixture
def undiagnosed(monkeypatch):
    """Failures are neither shrunk nor explained."""
    monkeypatch.setattr(runner, "shrink", lambda result, *_: result)
    monkeypatch.setattr(verdicts, "diagnose", lambda _: None)
