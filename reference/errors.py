"""What the reference raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input is wrong or past a limit. The message names the cause and the place."""


class UndecidedError(ArithmeticError):
    """Two numbers could not be told apart, nor shown to be equal."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
