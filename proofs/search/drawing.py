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

_MOST_STRETCHES = 11


def tables(columns: int, costs: Sequence[float], longest: int = 40) -> st.SearchStrategy[Array]:
    """Stretches of equal rows, since faults hide in long leads, ties and reversals."""

    def table(drawn: tuple[int, bytes]) -> Array:
        """A byte for each cost, and one for a stretch's length: Hypothesis charges by the draw."""
        stretches = np.array(list(drawn[1])).reshape(-1, columns + 1)[-drawn[0] :]
        is_long, length = stretches[:, 0] % 2, stretches[:, 0] // 2 % longest
        return np.take(costs, stretches[:, 1:], mode="wrap").repeat(1 + is_long * length, axis=0)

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
