"""Hypothesis as a search that runs for a user, rather than as a test."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from proofs.search.adversaries import drawn_stretches
from proofs.search.costs import Array

_MOST_STRETCHES = 11


def tables(columns: int, costs: Sequence[float], longest: int = 40) -> st.SearchStrategy[Array]:
    def table(drawn: tuple[int, bytes]) -> Array:
        """All from one string of bytes, since Hypothesis charges by the draw."""
        rows = np.array(list(drawn[1])).reshape(-1, columns + 1)
        return drawn_stretches(rows[-drawn[0] :], costs, longest)

    size = _MOST_STRETCHES * (columns + 1)
    drawn = st.tuples(st.integers(1, _MOST_STRETCHES), st.binary(min_size=size, max_size=size))
    return drawn.map(table)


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
