"""Hypothesis as a search that runs for a user, rather than as a test."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory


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
