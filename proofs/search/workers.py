"""Processes that share out independent searches."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_MOST_WORKERS = 8


@contextmanager
def parallel_map() -> Iterator[Callable[..., Iterable[Any]]]:
    """Like `map`. Ctrl-C reaches this process alone, which ends the others and clears up."""
    with tempfile.TemporaryDirectory() as folder:
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # for a worker as it starts
        try:
            pool = multiprocessing.Pool(min(os.cpu_count() or 1, _MOST_WORKERS), _begin, [folder])
        finally:
            signal.signal(signal.SIGINT, handler)
        with pool:
            yield pool.imap


def _begin(folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # which Windows does not hand down
    tempfile.tempdir = folder
