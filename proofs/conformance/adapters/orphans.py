"""Ends the processes that a command leaves behind. Only on Linux can all of them be found."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SET_CHILD_SUBREAPER = 36  # an option of prctl(2)


def _children(pid: int) -> set[int]:
    children: set[int] = set()
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children.update(map(int, listing.read_text().split()))
    return children


def descendants(pid: int) -> list[int]:
    """Some may have left the process group. They are listed only while their parents live."""
    return [found for child in _children(pid) for found in (child, *descendants(child))]


def _adopt_orphans(is_on: bool) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (is_on, 0, 0, 0)))


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """A cancelled job must end the implementation too, as Ctrl-C does.

    Windows has no SIGHUP, and a signal that is ignored, as under `nohup`, stays ignored.
    """
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [ending for ending in endings if signal.getsignal(ending) is signal.SIG_DFL]
    for ending in fatal:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in fatal:
            signal.signal(ending, signal.SIG_DFL)


@contextmanager
def ending_orphans() -> Iterator[None]:
    """Ends every process started within, even a daemon.

    It takes those of other threads too, so it is for a program and not for a library call.
    """
    spared = set(descendants(os.getpid()))
    _adopt_orphans(True)
    try:
        yield
    finally:
        while orphans := _children(os.getpid()) - spared:  # each leaves us its own children
            for pid in orphans:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except OSError:  # it is gone already, or runs as another user
                    spared.add(pid)
        _adopt_orphans(False)
