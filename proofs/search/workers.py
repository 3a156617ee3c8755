"""Processes that share out independent tasks."""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from threading import Thread
from typing import Any

from reference.errors import UndecidedError

FORKS = sys.platform == "linux"  # so a worker starts at once, with all that has been imported
_CONTEXT = multiprocessing.get_context("fork" if FORKS else "spawn")


def cores() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(allowed) or os.cpu_count() or 1


@contextmanager
def parallel_map(
    most: int = 8, folder: str | None = None
) -> Iterator[Callable[..., Iterable[Any]]]:
    """Like `map`, on at most so many workers, whose temporary files go in `folder`.

    Ctrl-C reaches this process alone, which ends the others.
    """
    if cores() == 1:
        yield map
        return
    count, others = min(cores(), most), set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, _CONTEXT, _begin, (folder,)) as pool:
        try:
            with _interrupts_held() if os.name == "posix" else nullcontext():
                _in_order(pool, abs, range(count))  # they start with their first tasks
            yield partial(_in_order, pool)
        except BrokenProcessPool:
            raise UndecidedError(
                "a worker process was killed, perhaps for want of memory, so there is no result"
            ) from None
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A Ctrl-C waits meanwhile, and never reaches a process that is started."""
    held = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, held)


def _in_order(
    pool: ProcessPoolExecutor, function: Callable[..., Any], tasks: Iterable[Any]
) -> Iterator[Any]:
    """The pool's own `map` cancels what is left, which Python 3.11 trips over as workers end."""
    return map(Future.result, [pool.submit(function, task) for task in tasks])


def _begin(folder: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no mask to hand down
    tempfile.tempdir = folder
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
