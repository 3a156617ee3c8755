"""One day's row, read quickly if it is plain. None leaves it to the algorithm's own reader."""

from math import inf, nextafter
from typing import Any

import numpy as np
from numpy import ndarray

from reference.arithmetic.numbers import rational
from reference.fast.decimals import printed
from reference.fast.scaled import Floats

_DOUBLE, _SINGLE = np.dtype(np.float64), np.dtype(np.float32)
_LARGEST = 2**52  # a whole number up to this is what its double prints as

PLAIN = {float, int, bool, np.float64}


class Amounts:
    """Reads doubles that stand for numbers from `low` to `high`."""

    def __init__(self, columns: int, low: Any, high: Any) -> None:
        self._shape = (columns,)
        self.lowest, self.highest = -_greatest_up_to(-low), _greatest_up_to(high)

    def read(self, values: Any) -> Floats | None:
        if type(values) is not ndarray or values.dtype is not _DOUBLE:
            values = _doubles(values)
        if values is None or values.shape != self._shape:
            return None
        # Both find a NaN first, and they are much quicker than `min` and `max`.
        lowest, highest = values.item(values.argmin()), values.item(values.argmax())
        return values if self.lowest <= lowest and highest <= self.highest else None


def _greatest_up_to(end: Any) -> float:
    double = float(max(-2 * _LARGEST, min(end, _LARGEST)))
    return double if rational(double) <= end else nextafter(double, -inf)


def _doubles(values: Any) -> Floats | None:
    if type(values) in (list, tuple) and PLAIN.issuperset(map(type, values)):
        try:
            return np.array(values, _DOUBLE)
        except OverflowError:
            return None
    if type(values) is not ndarray:
        return None
    if values.dtype == _SINGLE and values.size and np.isfinite(values).all():
        return printed(values, "f8")
    return values.astype(_DOUBLE) if values.dtype.kind in "biu" or values.dtype == _DOUBLE else None


def labels(values: Any, columns: int) -> bytes | None:
    """A byte for each expert's advice."""
    if type(values) is ndarray and values.ndim == 1 and values.dtype.kind in "biuf":
        if values.itemsize == 1:
            row = values.tobytes()
        else:
            ups = values.astype(np.bool_)
            if ups.astype(values.dtype).tobytes() != values.tobytes():
                return None
            row = ups.tobytes()
    elif type(values) in (list, tuple):
        try:
            row = bytes(values)
        except (TypeError, ValueError):
            return None
    else:
        return None
    return row if len(row) == columns and not row.translate(None, b"\0\1") else None
