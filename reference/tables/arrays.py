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


def as_arrays(holds: str, width: int, values: Any, outcomes: Any) -> tuple[NDArray[Any], Any]:
    """A days × `width` array of advice, costs, gains or forecasts, and the outcomes or None.

    The dtype is bool, an integer type, float64, `WRITTEN`, or object holding Fractions. Such an
    array passes through with no copy, so its range is still to be checked. Labels of ±1 are turned
    into 1 and 0.
    """
    if any(hasattr(type(values), name) for name in ("columns", "schema")):
        from reference.tables.frames import read_frame

        return read_frame(values, outcomes, holds, width, partial(as_arrays, holds, width))
    table, read = _table(holds, width, values), cells.reader(holds)
    if holds in ("costs", "gains"):
        is_exact = table is values and _holds_fractions(table)
        return (table if is_exact else _numbers(read, table)), None
    labels = _outcomes(holds, outcomes, len(table))
    if holds == "forecasts":
        return _numbers(read, table), _numbers(read, labels)
    table, labels = (a.astype(float) if a.dtype.char in "ef" else a for a in (table, labels))
    if _is_numeric(table) and _is_numeric(labels):
        # The outcomes show which label is down, unless they are all up.
        if (labels if (labels != 1).any() else table).min(initial=0) != -1:
            return table, labels
        if (abs(table) == 1).all() and (abs(labels) == 1).all():
            return table > 0, labels > 0
    return each(read, table).astype(np.int8), each(read, labels).astype(np.int8)


def _place(day: int, *expert: int) -> str:
    return f"day {day + 1}: " + (f"expert {expert[0]}" if expert else "the outcome")


def each(
    read: cells.Reader, array: NDArray[Any], place: Callable[..., str] = _place
) -> NDArray[Any]:
    """Reads entry by entry. An error names the `place` of the entry's indices."""
    # Typed, since the float 0.1 and the Decimal that equals it stand for different numbers.
    remembered = lru_cache(1 << 16, typed=array.dtype == object)(read)
    entries = array.ravel().tolist() if array.dtype.kind in "biuU" else list(array.flat)
    try:
        answers = list(map(remembered, entries))
    except (InputError, TypeError):  # not every entry can be hashed
        answers = []
        for indices, entry in zip(np.ndindex(array.shape), entries, strict=True):
            with located(place(*indices)):
                answers.append(read(entry))
    kind = object if Fraction in set(map(type, answers)) else float
    return np.fromiter(answers, kind, array.size).reshape(array.shape)


def exactly(array: NDArray[Any]) -> NDArray[Any]:
    """An array of doubles and Fractions, as Fractions."""
    exact = cache(rational)
    entries = (entry if type(entry) is Fraction else exact(entry) for entry in array.flat)
    return np.fromiter(entries, object, array.size).reshape(array.shape)


def _is_numeric(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biu" or array.dtype == np.float64


def _holds_fractions(array: NDArray[Any]) -> bool:
    if array.dtype != object or set(map(type, array.flat)) != {Fraction}:
        return False
    # A Fraction made of NumPy's integers keeps them, and they overflow.
    parts = list(chain.from_iterable(map(Fraction.as_integer_ratio, array.flat)))
    return set(map(type, parts)) == {int} and cells.reads(rational, max(parts))


def _numbers(read: cells.Reader, array: NDArray[Any]) -> NDArray[Any]:
    if _is_numeric(array) or array.dtype == WRITTEN:
        return array
    if array.dtype == np.float32 and array.size and np.isfinite(array).all():
        # Such a decimal has at most 9 digits, so its double prints as it too.
        parts = np.array_split(array, min(len(array), (array.size >> 16) + 1))
        return np.concatenate([printed(part, "f8") for part in parts])
    numbers = each(read, array)
    return exactly(numbers) if numbers.dtype == object else numbers


def _array(values: Any) -> NDArray[Any]:
    """Of a list, with no digit lost. Of an array, with no mask and in this machine's byte order."""
    if isinstance(values, list):
        kinds = set(map(type, values))
        array = np.array(values) if kinds <= _PLAIN_TYPES else None
        if array is not None and (kinds <= {float, np.float64} or not may_be_rounded(array)):
            return array
        return np.fromiter(values, object, len(values))
    if hasattr(values, "mask") and np.any(values.mask):
        raise InputError(f"day {np.argwhere(values.mask)[0][0] + 1}: an entry is masked")
    return np.asarray(values, None if values.dtype.isnative else values.dtype.newbyteorder())


def _table(name: str, width: int, values: Any) -> NDArray[Any]:
    if isinstance(values, np.ndarray) and values.ndim != 1:
        if values.shape[1:] != (width,):
            cause = f"the {name} must have a row a day and {width} columns"
            raise InputError(f"{cause}, not the shape {values.shape}")
        return _array(values)
    rows = listed("the table", values)
    for index, row in enumerate(rows):
        if type(row) not in (list, tuple) or len(row) != width:
            with located(f"day {index + 1}"):
                rows[index] = row = listed(name, row)
                if len(row) != width:
                    raise InputError(f"got {name} for {len(row)} experts, but there are {width}")
    return _array(list(chain.from_iterable(rows))).reshape(len(rows), width)


def _outcomes(name: str, outcomes: Any, days: int) -> NDArray[Any]:
    is_array = hasattr(outcomes, "__array__")
    labels = _array(np.asanyarray(outcomes) if is_array else listed("outcomes", outcomes))
    if labels.shape[1:] not in ((), (1,)) or not labels.ndim:
        raise InputError(f"outcomes must have one entry a day, not the shape {labels.shape}")
    if len(labels) != days:
        raise InputError(f"there are {days} days of {name} but {len(labels)} outcomes")
    return labels if labels.ndim == 1 else labels[:, 0]
