"""Lists, arrays and frames as NumPy arrays of the right shape."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.arithmetic.numbers import rational
from reference.errors import InputError, located
from reference.fast.decimals import printed
from reference.fast.entries import WRITTEN, may_be_rounded
from reference.parameters import listed
from reference.tables import cells

_PLAIN_TYPES = {bool, int, float, np.bool_, np.int8, np.uint8, np.int32, np.int64, np.float64}
_NARROW = (np.float16, np.float32)
_BLOCK_CELLS = 1 << 16


def as_arrays(holds: str, width: int, values: Any, outcomes: Any) -> tuple[NDArray[Any], Any]:
    """A days × `width` array of advice, costs, gains or forecasts, and the outcomes or None.

    The dtype is bool, an integer type, float64, `WRITTEN`, or object holding Fractions. Such an
    array passes through with no copy, so its range is still to be checked. Labels of ±1 are turned
    into 1 and 0.
    """
    if any(hasattr(type(values), name) for name in ("columns", "schema")):
        from reference.tables.frames import read_frame

        return read_frame(values, outcomes, holds, width, partial(as_arrays, holds, width))
    table = _table(holds, width, values)
    if holds in ("costs", "gains"):
        is_exact = table is values and _holds_fractions(table)
        return (table if is_exact else _numbers(cells.amount, table)), None
    labels = _outcomes(holds, outcomes, len(table))
    if holds == "forecasts":
        return _numbers(cells.forecast, table), _numbers(cells.forecast, labels)
    table, labels = (a.astype(float) if a.dtype in _NARROW else a for a in (table, labels))
    if _is_numeric(table) and _is_numeric(labels):
        # The outcomes show which label is down, unless they are all up.
        if (labels if (labels != 1).any() else table).min(initial=0) != -1:
            return table, labels
        if (abs(table) == 1).all() and (abs(labels) == 1).all():
            return table > 0, labels > 0
    read = cells.Labels().read
    return _each(read, table).astype(np.int8), _each(read, labels).astype(np.int8)


def exactly(table: NDArray[Any]) -> NDArray[Any]:
    """An array of doubles and Fractions as float64 if it has only doubles, else as Fractions."""
    if table.dtype != object or Fraction not in set(map(type, table.flat)):
        return table.astype(np.float64, copy=False)
    exact = cache(rational)
    entries = (entry if type(entry) is Fraction else exact(entry) for entry in table.flat)
    return np.fromiter(entries, object, table.size).reshape(table.shape)


def _is_numeric(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biu" or array.dtype == np.float64


def _holds_fractions(array: NDArray[Any]) -> bool:
    if array.dtype != object or set(map(type, array.flat)) != {Fraction}:
        return False
    # A Fraction made of NumPy's integers keeps them, and they overflow.
    parts = list(chain.from_iterable(map(Fraction.as_integer_ratio, array.flat)))
    return set(map(type, parts)) == {int} and cells.reads(rational, max(parts))


def _numbers(read: Callable[[Any], Any], array: NDArray[Any]) -> NDArray[Any]:
    if _is_numeric(array) or array.dtype == WRITTEN:
        return array
    if array.dtype == np.float32 and array.size and np.isfinite(array).all():
        # Such a decimal has at most 9 digits, so its double prints as it too.
        parts = np.array_split(array, min(len(array), array.size // _BLOCK_CELLS + 1))
        return np.concatenate([printed(part, "f8") for part in parts])
    return exactly(_each(read, array))


def _each(read: Callable[[Any], Any], array: NDArray[Any]) -> NDArray[Any]:
    # Typed, since the float 0.1 and the Decimal that equals it stand for different numbers.
    remembered = lru_cache(1 << 16, typed=True)(read)
    entries = array.ravel().tolist() if array.dtype.kind in "biuU" else array.flat
    try:
        return np.fromiter(map(remembered, entries), object, array.size).reshape(array.shape)
    except (InputError, TypeError):  # not every entry can be hashed
        answers = np.empty(array.shape, object)
        for (day, *expert), entry in np.ndenumerate(array):
            with located(f"day {day + 1}: " + (f"expert {expert[0]}" if expert else "the outcome")):
                answers[day, *expert] = read(entry.item() if array.dtype.kind in "biuU" else entry)
        return answers


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    """With no mask, and with the bytes in this machine's order."""
    if hasattr(array, "mask") and np.any(array.mask):
        raise InputError(f"day {np.argwhere(array.mask)[0][0] + 1}: an entry is masked")
    return np.asarray(array, None if array.dtype.isnative else array.dtype.newbyteorder())


def _array_of(entries: list[Any]) -> NDArray[Any]:
    kinds = set(map(type, entries))
    if kinds <= _PLAIN_TYPES:
        array = np.array(entries)
        if kinds <= {float, np.float64} or not may_be_rounded(array):
            return array
    return np.fromiter(entries, object, len(entries))


def _table(name: str, width: int, values: Any) -> NDArray[Any]:
    if isinstance(values, np.ndarray) and values.shape[1:] == (width,):
        return _plain(values)
    if isinstance(values, np.ndarray) and values.ndim != 1:
        raise InputError(
            f"the {name} must have a row a day and {width} columns, not the shape {values.shape}"
        )
    rows = listed("the table", values)
    for index, row in enumerate(rows):
        if type(row) not in (list, tuple) or len(row) != width:
            with located(f"day {index + 1}"):
                rows[index] = row = listed(name, row)
                if len(row) != width:
                    raise InputError(f"got {name} for {len(row)} experts, but there are {width}")
    return _array_of(list(chain.from_iterable(rows))).reshape(len(rows), width)


def _outcomes(name: str, outcomes: Any, days: int) -> NDArray[Any]:
    if hasattr(outcomes, "__array__") and not isinstance(outcomes, np.ndarray):
        outcomes = np.asarray(outcomes)
    if isinstance(outcomes, np.ndarray):
        labels = _plain(outcomes[:, 0] if outcomes.shape[1:] == (1,) else outcomes)
    else:
        labels = _array_of(listed("outcomes", outcomes))
    if labels.ndim != 1:
        raise InputError(f"outcomes must have one entry a day, not the shape {labels.shape}")
    if len(labels) != days:
        raise InputError(f"there are {days} days of {name} but {len(labels)} outcomes")
    return labels
