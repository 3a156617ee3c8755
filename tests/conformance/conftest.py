"""Ways to make a verification quick, for tests that are about another part of it."""

import pytest

from proofs.conformance import runner, verdicts
from proofs.conformance.suite import checks


@pytest.fixture
def lean(monkeypatch):
    """Leaves out the costly checks."""
    kept = tuple(family for family in checks.FAMILIES if not family.is_costly)
    monkeypatch.setattr(checks, "FAMILIES", kept)


@pytest.fixture
def undiagnosed(monkeypatch):
    """Failures are neither shrunk nor explained."""
    monkeypatch.setattr(runner, "shrink", lambda result, *_: result)
    monkeypatch.setattr(verdicts, "diagnose", lambda _: None)
