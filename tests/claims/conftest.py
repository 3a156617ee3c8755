import pytest

from proofs.claims.prove import derive


@pytest.fixture(scope="package")
def shared_checker():
    return derive.Prover().checker


@pytest.fixture(autouse=True)
def library_checked_once(shared_checker, monkeypatch):
    monkeypatch.setattr(derive, "Checker", lambda solvers: shared_checker)
