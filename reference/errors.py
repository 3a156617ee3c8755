"""What the reference raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input is wrong or past a limit. The message names the cause and the place."""


class UndecidedError(ArithmeticError):
    """Two numbers could not be told apart, nor shown to be equal."""


class TooWideError(UndecidedError):
    """The enclosures of a run's weights grew too wide. They serve for its first `days`."""

    def __init__(self, rows: int) -> None:
        self.days = rows - 1
        super().__init__(
            f"undecided: by day {rows + 1:,} the weights cannot be enclosed closely enough, since "
            "the rule magnifies rounding or compares two numbers that are too close to tell apart"
        )


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
