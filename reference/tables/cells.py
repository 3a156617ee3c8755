"""What one cell means, whether it comes from a file, a list or a frame."""

import re
import reprlib
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from reference.arithmetic.numbers import rational
from reference.errors import InputError

# Up, then down. A table keeps to one pair.
_WORDS = (("up", "down"), ("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("y", "n"))
_ARROWS = (("↑", "↓"), ("⬆", "⬇"), ("▲", "▼"), ("⇧", "⇩"), ("🔼", "🔽"))
_USUAL = "use up/down, 1/0, +1/-1, true/false, yes/no, y/n or ↑/↓, or give --labels UP,DOWN"
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\N{VARIATION SELECTOR-16}": None})
NUMERAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
MAX_FORECAST = 10**18
# What programs write where they have no number.
BROKEN = re.compile(r"#\S+[!?]|#n/?\w|#+#|err:\d+|n/?a|<na>|nan|null|none|-?inf|[-?.]", re.I)


def number(cell: Any) -> Fraction:
    """Any number that `rational` takes, also with a decimal comma or as a percentage."""
    if not isinstance(cell, str):
        return rational(cell)
    text = cell.strip().translate(_TYPOGRAPHY)
    if not text:
        raise InputError("the cell is empty")
    if text.count(",") == 1 and "." not in text:
        text = text.replace(",", ".")
    return rational(text[:-1]) / 100 if text.endswith("%") else rational(text)


def amount(cell: Any) -> float | Fraction:
    """A cost or a gain."""
    value = number(cell)
    if abs(value.numerator) > value.denominator:
        raise InputError(f"{reprlib.repr(str(cell).strip())} is outside [−1, 1]")
    return _compact(value)


def grouped(mark: str) -> str:
    """The pattern of a number such as 1,234, in which the mark may set off thousands."""
    return rf"(?<![\d.,])[1-9]\d{{0,2}}[{mark}]\d{{3}}(?![\d.,])"


def forecast(cell: Any, thousands: str = ",") -> float | Fraction:
    """`thousands` is the mark that is not known to be the decimal one."""
    if isinstance(cell, str) and thousands in cell and re.search(grouped(thousands), cell):
        raise InputError(
            f"{thousands!r} in {reprlib.repr(cell)} may mark thousands or decimals: save the "
            "numbers with a decimal point and no other mark"
        )
    if abs(value := number(cell)) >= MAX_FORECAST:
        raise InputError(f"{reprlib.repr(cell)} is past the limit of 10¹⁸: use a larger unit")
    return _compact(value)


def _compact(value: Fraction) -> float | Fraction:
    """The double that prints as the value, where there is one."""
    top, bottom = value.as_integer_ratio()
    double = top / bottom
    return double if Decimal(repr(double)).as_integer_ratio() == (top, bottom) else value


def reads(read: Callable[[Any], object], cell: Any) -> bool:
    try:
        read(cell)
    except InputError:
        return False
    return True


class Labels:
    """Reads the labels of one table as 1 for up and 0 for down, and holds them to one pair."""

    def __init__(self, named: Sequence[str] | None = None) -> None:
        self._pairs = [tuple(map(_spelling, named))] if named else [*_WORDS, *_ARROWS]
        if named and (len(named) != 2 or len(set(self._pairs[0]) - {""}) != 2):
            raise InputError("--labels takes two different labels, as in --labels UP,DOWN")
        self._values = {label: 1 - pair.index(label) for pair in self._pairs for label in pair}
        self._remedy = f"--labels names {','.join(named)}" if named else _USUAL
        self.seen: frozenset[str] = frozenset()

    def spelling(self, cell: Any) -> str:
        label = _spelling(cell)
        if not label:
            raise InputError("the cell is empty")
        if label not in self._values:
            raise InputError(f"{reprlib.repr(cell)} is not a label: {self._remedy}")
        return label

    def read(self, cell: Any) -> int:
        label = self.spelling(cell)
        if not any(self.seen | {label} <= set(pair) for pair in self._pairs):
            earlier = " and ".join(map(repr, sorted(self.seen, reverse=True)))
            raise InputError(f"{label!r} comes after {earlier}: a table uses one pair of labels")
        self.seen |= {label}
        return self._values[label]


def _spelling(cell: Any) -> str:
    try:
        return str(number(cell))
    except InputError:
        return cell.strip().translate(_TYPOGRAPHY).casefold() if isinstance(cell, str) else "?"
