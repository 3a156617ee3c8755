"""The progress bar, which shows only where standard error is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

# Takes a stage's name and size, and gives the function to tell how much of it is done.
Stages: TypeAlias = Callable[[str, int], Callable[[float], object]]


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Stages]:
    if not (wanted and sys.stderr.isatty()):
        yield lambda name, total: lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:

        def stage(name: str, total: int) -> Callable[[float], object]:
            task = bar.add_task(name, total=total)
            return lambda done: bar.update(task, completed=done)

        yield stage
