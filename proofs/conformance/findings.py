"""What is wrong with one answer."""

import math
import reprlib
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

_SHOWN_EXPERTS = 8


class Finding(NamedTuple):
    # value, label, tie, peek, index, draws or bound; or a `NoAnswerError`'s kind
    kind: str
    message: str
    field: str | None = None
    day: int | None = None
    got: str | None = None
    expected: str | None = None

    @property
    def is_sampled(self) -> bool:
        return self.kind in ("index", "draws")


def earliest(*findings: Finding | None) -> Finding | None:
    found = [finding for finding in findings if finding]
    return min(found, key=lambda finding: finding.day or math.inf, default=None)


def shown(value: Any, around: int = 0) -> str:
    """A number, or a row of them cut to the experts near one, or whatever else was given."""
    if not isinstance(value, list | tuple) and not (isinstance(value, np.ndarray) and value.ndim):
        return _single(value)
    first = max(0, min(around - 2, len(value) - _SHOWN_EXPERTS))
    parts = [_single(entry) for entry in value[first : first + _SHOWN_EXPERTS]]
    before, after = ["…"] * (first > 0), ["…"] * (first + _SHOWN_EXPERTS < len(value))
    return f"({', '.join(before + parts + after)})"


def _single(value: Any) -> str:
    if isinstance(value, float | Decimal | np.number):
        return "NaN" if math.isnan(value) else f"{float(value) + 0:.12g}"
    if isinstance(value, int) and value.bit_length() > 200:
        return f"an integer of {value.bit_length():,} bits"
    if isinstance(value, list | dict):
        return "[…]" if isinstance(value, list) else "{…}"
    return "null" if value is None else reprlib.repr(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
