"""What one cell means, whether it comes from a file, a list or a frame."""

import re
import reprlib
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from reference.arithmetic.numbers import compact, rational
from reference.errors import InputError

Reader = Callable[[Any], Any]

# Up, then down. A table keeps to one pair.
_WORDS = (("up", "down"), ("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("y", "n"))
_ARROWS = (("↑", "↓"), ("⬆", "⬇"), ("▲", "▼"), ("⇧", "⇩"), ("🔼", "🔽"))
_USUAL = "use up/down, 1/0, +1/-1, true/false, yes/no, y/n or ↑/↓, or give --labels UP,DOWN"
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\N{VARIATION SELECTOR-16}": None})
NUMERAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# A number such as 1,234, in which the mark may set off thousands.
GROUPED = {mark: re.compile(rf"(?<![\d.,])[1-9]\d?\d?[{mark}]\d\d\d(?![\d.,])") for mark in ".,"}


def reader(holds: str, labels: Sequence[str] | None = None, thousands: str = ",") -> Reader:
    """Reads one table's cells. `thousands` is the mark that may not be its decimal one."""
    if holds == "advice":
        pairs = [tuple(map(_spelling, labels))] if labels else [*_WORDS, *_ARROWS]
        if len(pairs[0]) != 2 or len(set(pairs[0]) - {""}) != 2:
            raise InputError("--labels takes two different labels, as in --labels UP,DOWN")
        remedy = f"--labels names {','.join(labels)}" if labels else _USUAL
        return partial(_label, pairs, remedy, set())
    return partial(_forecast, thousands) if holds == "forecasts" else _amount


def reads(read: Reader, cell: Any) -> bool:
    try:
        read(cell)
    except InputError:
        return False
    return True


def number(cell: Any) -> Fraction:
    """Any number that `rational` takes, also with a decimal comma or as a percentage."""
    if not isinstance(cell, str):
        return rational(cell)
    if not (text := cell.strip().translate(_TYPOGRAPHY)):
        raise InputError("the cell is empty")
    if text.count(",") == 1 and "." not in text:
        text = text.replace(",", ".")
    return rational(text[:-1]) / 100 if text.endswith("%") else rational(text)


def _amount(cell: Any) -> float | Fraction:
    value = number(cell)
    if abs(value.numerator) > value.denominator:
        raise InputError(f"{reprlib.repr(str(cell).strip())} is outside [−1, 1]")
    return compact(value)


def _forecast(thousands: str, cell: Any) -> float | Fraction:
    if isinstance(cell, str) and GROUPED[thousands].search(cell):
        raise InputError(
            f"{thousands!r} in {reprlib.repr(cell)} may mark thousands or decimals: save the "
            "table with commas between its cells, a decimal point, and no mark for thousands"
        )
    if abs(value := number(cell)) >= 10**18:
        raise InputError(f"{reprlib.repr(cell)} is past the limit of 10¹⁸: use a larger unit")
    return compact(value)


def _label(pairs: Sequence[tuple[str, ...]], remedy: str, seen: set[str], cell: Any) -> int:
    """1 for up and 0 for down. `seen` has the table's labels so far."""
    if not (label := _spelling(cell)):
        raise InputError("the cell is empty")
    if not (own := [pair for pair in pairs if label in pair]):
        raise InputError(f"{reprlib.repr(cell)} is not a label: {remedy}")
    if not any(map(seen.issubset, own)):
        earlier = " and ".join(map(repr, sorted(seen, reverse=True)))
        raise InputError(f"{label!r} comes after {earlier}: a table uses one pair of labels")
    seen.add(label)
    return 1 - own[0].index(label)


def _spelling(cell: Any) -> str:
    if reads(number, cell):
        return str(number(cell))
    return cell.strip().translate(_TYPOGRAPHY).casefold() if isinstance(cell, str) else "?"
