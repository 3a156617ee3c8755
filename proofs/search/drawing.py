"""Hypothesis as a search that runs for a user, rather than as a test."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from proofs.search.adversaries import stretches
from proofs.search.standings import Array


def tables(
    columns: int, costs: st.SearchStrategy[float], longest: int = 40
) -> st.SearchStrategy[Array]:
    """Stretches of equal rows, since faults hide in long leads, ties and reversals."""
    rows = st.lists(costs, min_size=columns, max_size=columns)
    stretch = st.tuples(st.just(1) | st.integers(1, longest), rows)
    return st.lists(stretch, min_size=1, max_size=10).map(lambda runs: stretches(*runs))


def quietly(examples: int, *phases: Phase) -> settings:
    return settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=phases,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


@contextmanager
def no_folder() -> Iterator[None]:
    """Even with no database, Hypothesis keeps caches in the working directory."""
    storage = storage_directory(intent_to_write=False)
    callers_home: Any = getattr(storage, "path", storage)  # older releases give the path itself
    with TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        try:
            yield
        finally:
            set_hypothesis_home_dir(callers_home)
