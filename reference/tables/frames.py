"""Data frames of any library, read by the rules for files."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from reference.errors import InputError
from reference.fast.entries import may_be_rounded
from reference.tables.bulk import WIDEST, Array, Texts, trimmed
from reference.tables.columns import SAMPLE_ROWS, Columns, ends
from reference.tables.days import arrange, summaries
from reference.tables.roles import Reading, Role
from reference.tables.shapes import refuse_by_names, refuse_by_numbers

_IN_PYTHON = ": mend the frame, or give run() just the experts' columns, as a NumPy array"


def read_frame(
    native: Any, outcomes: Any, holds: str, width: int, convert: Callable[[Any, Any], Any]
) -> tuple[Array, Any]:
    """The experts' columns and the outcomes, as `convert` reads them.

    `outcomes` may be a column's name, or None for the column named `outcome`.
    """
    frame, names = _opened(native)
    is_apart = not isinstance(outcomes, str | None)
    name = getattr(outcomes, "name", None) if is_apart else outcomes
    # A series may come from elsewhere, or be named after the expert that it was made from.
    is_column = name is not None and (not is_apart or (str(name) in names and len(names) > width))
    reading = Reading(holds, True, str(name) if is_column else None, outcomes_apart=is_apart)
    rows = _filled_rows(frame)
    head = frame[rows[:SAMPLE_ROWS].tolist()]
    top = cache(lambda index: _words(head[:, index]))
    try:
        columns = Columns(names, top, reading)
        refuse_by_names(columns)
        if len(found := [names[index] for index in columns.experts]) != width:
            raise InputError(f"the frame has {len(found)} experts, {ends(found)}, but n is {width}")
        cells = _day_cells([frame[:, i] for i in columns.having(Role.DAY)])
        if cells is not None and (totals := summaries(cells)):
            rows = np.setdiff1d(rows, list(totals))
        if reading.has_outcomes and not is_apart:
            outcomes = frame[:, columns.having(Role.OUTCOME)[0]]
        values = _array(frame[:, columns.experts] if columns.roles else frame)
        if len(rows) < len(frame):
            is_level = outcomes is not None and len(outcomes) == len(frame)
            values, outcomes = values[rows], np.asarray(outcomes)[rows] if is_level else outcomes
        if cells is not None and len(rows):
            arrange(columns, cells[rows], lambda row: f"row {rows[row] + 1}", None)
        values, outcomes = convert(values, outcomes)
        refuse_by_numbers(values, columns)
    except InputError as error:  # a flag is no remedy in Python
        raise InputError(re.sub(r": [^:]* --[a-z].*", _IN_PYTHON, str(error))) from None
    return values, outcomes


def cells_of(native: Any) -> Array:
    """Every column of a frame as it is, with no roles, and without a pandas index."""
    frame, names = _opened(native.reset_index(drop=True) if hasattr(native, "iloc") else native)
    return _array(frame) if names else np.zeros((0, 0))


def _opened(native: Any) -> tuple[Any, list[str]]:
    """A pandas index counts as a column, as it does in a file, unless it is the plain count."""
    if hasattr(native, "iloc"):
        names, index = list(map(str, native.columns)), native.index
        if type(index).__name__ != "RangeIndex" or index.name is not None:
            names[:0] = [str(name or "") for name in index.names]
            native = native.reset_index(allow_duplicates=True)
        return nw.from_native(native.set_axis(range(len(names)), axis=1)), names
    frame = nw.from_native(native, pass_through=True)
    frame = nw.from_arrow(native, backend="pyarrow") if frame is native else frame
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return frame, frame.columns


def _filled_rows(frame: Any) -> Array:
    empty = np.ones(len(frame), bool)
    for column in frame.iter_columns():
        is_text = column.dtype == nw.String
        is_empty = column.fill_null("").str.strip_chars() == "" if is_text else column.is_null()
        if not (empty := empty & is_empty.to_numpy()).any():
            break
    return np.flatnonzero(~empty)


def _words(column: Any) -> list[str]:
    texts = (str(cell).strip() for cell in column.to_list())
    return ["" if text in ("None", "nan", "NaT", "<NA>") else text for text in texts]


def _day_cells(columns: list[Any]) -> Texts | None:
    """None, where they hold whole numbers or dates in order, which need not be read as text."""
    arrays = [column.to_numpy() for column in columns]
    if all(a.dtype.kind in "iuM" and len(a) > 1 and (a[1:] >= a[:-1]).all() for a in arrays):
        return None
    texts = np.empty((len(arrays[0]), len(arrays)), f"S{WIDEST}")
    for own, column, array in zip(texts.T, columns, arrays, strict=True):
        is_plain = array.dtype.kind in "iuM" and not column.null_count()
        own[:] = array if is_plain else list(map(str.encode, _words(column)))
    return trimmed(texts)


def _array(frame: Any) -> Array:
    """A narrow float keeps its type, since a wider one would print as another decimal."""
    native, wide = frame.to_native(), {np.dtype(np.float64), np.dtype(np.int64)}
    # Narwhals asks column by column, which is slow on a wide frame.
    if hasattr(native, "iloc") and (kinds := set(native.dtypes)) <= wide:
        whole = np.asarray(native.to_numpy())
        if len(kinds) == 1 or not may_be_rounded(whole):
            return whole
    columns = [column.to_numpy() for column in frame.iter_columns()]
    kinds = {column.dtype for column in columns}
    if len(kinds) == 1 or (kinds <= wide and not may_be_rounded(np.column_stack(columns))):
        return np.column_stack(columns)
    return np.column_stack([np.fromiter(column, object, len(column)) for column in columns])
