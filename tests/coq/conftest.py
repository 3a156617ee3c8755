import os
import shutil

import pytest

from proofs.coq import checking
from proofs.coq.project import Project


@pytest.fixture
def coq():
    """Checks the files of an export again, as they now stand in its folder."""
    if not shutil.which("coqc"):
        if os.environ.get("CI"):
            pytest.fail("CI has to have Coq")
        pytest.skip("Coq's recheck of the proofs needs coqc on the path: apt-get install coq")

    def check(folder, start="Definitions"):
        listed = (folder / "_CoqProject").read_text().split()
        names = [word.removesuffix(".v") for word in listed if word.endswith(".v")]
        stages = [{name: ""} for name in names[names.index(start) :]]
        return checking.check(Project(stages, [], []), folder).failures

    return check


@pytest.fixture
def no_coq(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
