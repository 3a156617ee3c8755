"""Hypothesis as a search that runs for a user, rather than as a test."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from proofs.search.costs import Array


def tables(columns: int, costs: Sequence[float], longest: int = 40) -> st.SearchStrategy[Array]:
    """Stretches of equal rows, since faults hide in long leads, ties and reversals."""

    def table(drawn: list[bytes]) -> Array:
        """A byte for a stretch's length, and one for each cost: Hypothesis charges by the draw."""
        rows = np.take(costs, [list(each[1:]) for each in drawn], mode="wrap")
        lengths = [1 + each[0] % 2 * (each[0] // 2 % longest) for each in drawn]
        return np.repeat(rows, lengths, axis=0)

    stretch = st.binary(min_size=columns + 1, max_size=columns + 1)
    return st.lists(stretch, min_size=1, max_size=10).map(table)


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
