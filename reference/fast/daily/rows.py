"""One day's row, read quickly if it is plain. None leaves it to the algorithm's own reader."""

import struct
from marshal import dumps
from math import inf, nextafter
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import ndarray

from reference.fast.decimals import printed
from reference.fast.scaled import Floats

DOUBLE, _SINGLE = np.dtype(np.float64), np.dtype(np.float32)
_LISTS = {list, tuple}
_LARGEST = 2**52  # a whole number up to this is what its double prints as

PLAIN = {float, int, bool, np.float64}


class Amounts:
    """Reads doubles that stand for numbers from `low` to `high`."""

    def __init__(self, columns: int, low: Any, high: Any) -> None:
        self._shape, self._range, self._float_tags = (columns,), (low, high), b"g" * columns
        self.lowest, self.highest = -_greatest_up_to(-low), _greatest_up_to(high)
        self._listed = memoryview(bytearray(5 + 9 * columns))
        self._within: Floats = ndarray(self._shape, "<f8", self._listed, 6, (9,))
        self._data = b""  # of the last list of floats
        self._checked: Floats | None = None  # the last row that it gave

    def __reduce__(self) -> tuple[Any, ...]:
        return Amounts, (*self._shape, *self._range)

    def read(self, values: Any) -> Any:
        if type(values) is not ndarray or values.dtype is not DOUBLE:
            values = self._of_list(values) if type(values) in _LISTS else _doubles(values)
            if values is self._checked:  # as when a list is blended, and then played
                return self._checked
        if values is None or values.shape != self._shape:
            return None
        # Both find a NaN first, and they are much quicker than `min` and `max`.
        lowest, highest = values.item(values.argmin()), values.item(values.argmax())
        if self.lowest <= lowest and highest <= self.highest:
            self._checked = values
            return self._checked
        return None

    def _of_list(self, values: Any) -> Floats | None:
        """`marshal` shows the types and copies the floats in half the time that NumPy takes.

        Its format 2 has five bytes for the list, and for each float a tag and eight bytes.
        """
        try:
            if (data := dumps(values, 2)) == self._data:
                return self._doubles
            if data[5::9] == self._float_tags:
                self._data = self._listed[:] = data
                self._doubles: Floats = self._within.copy()
                return self._doubles
            if PLAIN.issuperset(map(type, values)):
                return np.frombuffer(struct.pack(f"{len(values)}d", *values))
        except (ValueError, OverflowError, struct.error):
            pass
        return None


def _greatest_up_to(end: Any) -> float:
    double = float(max(-2 * _LARGEST, min(end, _LARGEST)))
    return double if mpq(repr(double)) <= end else nextafter(double, -inf)


def _doubles(values: Any) -> Floats | None:
    if type(values) is not ndarray:
        return None
    if values.dtype == _SINGLE and values.size and np.isfinite(values).all():
        return printed(values, "f8")
    return values.astype(DOUBLE) if values.dtype.kind in "biu" or values.dtype == DOUBLE else None


def labels(values: Any, columns: int) -> bytes | None:
    """A byte for each expert's advice."""
    if type(values) is ndarray and values.ndim == 1 and values.dtype.kind in "biuf":
        row, size = values.tobytes(), values.itemsize
        if size > 1 and values.dtype.kind != "f":
            data, row, spread = row, row[::size], bytearray(len(row))
            spread[::size] = row
            if spread != data or not values.dtype.isnative:
                return None
        elif size > 1:
            ups = values.astype(np.bool_)
            row = ups.tobytes() if ups.astype(values.dtype).tobytes() == row else b""
    elif type(values) in _LISTS:
        try:
            row = bytes(values)
        except (TypeError, ValueError):
            return None
    else:
        return None
    return row if len(row) == columns and not row.translate(None, b"\0\1") else None
