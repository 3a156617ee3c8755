import pytest

from proofs.language import Checker


@pytest.fixture(scope="session")
def checker():
    return Checker()
