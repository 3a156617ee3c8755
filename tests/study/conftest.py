import pytest

from proofs.checking import prove
from proofs.cli import book as command
from proofs.cli import explain
from proofs.cli.main import main
from proofs.study.shelf import Shelf
from reference.bounds import BOUNDS


@pytest.fixture(scope="session")
def shelf():
    return Shelf(prove())


@pytest.fixture(scope="session")
def broken_shelf():
    """The library, checked against a bound for mwu.signed_costs that is too small."""
    true = BOUNDS["mwu.signed_costs"]
    with pytest.MonkeyPatch.context() as patch:
        halved = true._replace(limit=lambda run, math: true.limit(run, math) / 2)
        patch.setitem(BOUNDS, "mwu.signed_costs", halved)
        return Shelf(prove())


@pytest.fixture(scope="session")
def book(shelf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "checked", lambda files: shelf)
        assert main(["book", str(folder)]) == 0
    return folder


@pytest.fixture
def use(monkeypatch):
    """Have the commands show a check that is made already."""

    def install(checked):
        monkeypatch.setattr(explain, "prove", lambda *_, **__: checked.report)

    return install
