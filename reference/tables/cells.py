"""What one cell means, whether it comes from a file, a list or a frame."""

import reprlib
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference import rules
from reference.errors import InputError
from reference.numbers import rational

# Up, then down. A table keeps to one pair.
LABEL_PAIRS = (
    ("up", "down"),
    ("1", "0"),
    ("1", "-1"),
    ("true", "false"),
    ("yes", "no"),
    ("↑", "↓"),
    ("⬆", "⬇"),
    ("▲", "▼"),
    ("⇧", "⇩"),
    ("🔼", "🔽"),
)
_LABELS = {up: rules.UP for up, _ in LABEL_PAIRS} | {down: rules.DOWN for _, down in LABEL_PAIRS}
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\N{VARIATION SELECTOR-16}": None})


def number(cell: Any) -> Fraction:
    """Any number that `rational` takes, also with a decimal comma or as a percentage."""
    if not isinstance(cell, str):
        return rational(bool(cell) if isinstance(cell, np.bool_) else cell)
    text = cell.strip().translate(_TYPOGRAPHY)
    if not text:
        raise InputError("the cell is empty")
    if text.count(",") == 1 and "." not in text:
        text = text.replace(",", ".")
    return rational(text[:-1]) / 100 if text.endswith("%") else rational(text)


def amount(cell: Any) -> Fraction:
    """A cost or a gain."""
    value = number(cell)
    if abs(value.numerator) > value.denominator:
        shown = cell.strip() if isinstance(cell, str) else str(cell)
        raise InputError(f"{reprlib.repr(shown)} is outside [−1, 1]")
    return value


def compact_amount(cell: Any) -> float | Fraction:
    """The amount as the double that prints as it, where there is one."""
    value = amount(cell)
    top, bottom = value.as_integer_ratio()
    double = top / bottom
    return double if Decimal(repr(double)).as_integer_ratio() == (top, bottom) else value


def printed(floats: NDArray[Any], dtype: str) -> NDArray[Any]:
    """The decimal that each finite float prints as, read as `dtype`."""
    import orjson  # ten times as fast as `repr`, with the same digits

    text = orjson.dumps(floats.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
    return np.loadtxt([text], dtype, delimiter=",", ndmin=1).reshape(floats.shape)


def spelling(cell: Any) -> str:
    """A label as `LABEL_PAIRS` spells it."""
    if isinstance(cell, str):
        text = cell.strip().translate(_TYPOGRAPHY).casefold()
        if text in _LABELS:
            return text
        if not text:
            raise InputError("the cell is empty")
    try:
        value = number(cell)
    except InputError:
        value = None
    if value not in (-1, 0, 1):
        raise InputError(
            f"{reprlib.repr(cell)} is not a label: use up/down, 1/0, +1/-1, true/false, yes/no "
            "or ↑/↓"
        )
    return str(value)


def reads(read: Callable[[Any], object], cell: Any) -> bool:
    try:
        read(cell)
    except InputError:
        return False
    return True


class Labels:
    """Reads the labels of one table, and holds them to one pair."""

    def __init__(self) -> None:
        self.seen: frozenset[str] = frozenset()

    def read(self, cell: Any) -> int:
        label = spelling(cell)
        if not any(self.seen | {label} <= set(pair) for pair in LABEL_PAIRS):
            earlier = " and ".join(map(repr, sorted(self.seen, reverse=True)))
            raise InputError(f"{label!r} comes after {earlier}: a table uses one pair of labels")
        self.seen |= {label}
        return _LABELS[label]
