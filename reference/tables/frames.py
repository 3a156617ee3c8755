"""Data frames of any library, read by the rules for files."""

import re
import reprlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from reference.errors import InputError
from reference.fast.entries import may_be_rounded
from reference.tables import order
from reference.tables.columns import SAMPLE_ROWS, Reading, Role, columns_of
from reference.tables.dates import DAY_BYTES
from reference.tables.table import table_of

_WIDE = {np.dtype(np.float64), np.dtype(np.int64)}
_IN_PYTHON = ": mend the frame, or give run() just the experts' columns, as a NumPy array"


class _Row:
    """Few columns are looked at, so a cell is fetched only when it is asked for."""

    def __init__(self, column: Callable[[int], list[str]], row: int) -> None:
        self._column, self._row = column, row

    def __getitem__(self, index: int) -> str:
        return self._column(index)[self._row]


def read_frame(
    native: Any, outcomes: Any, holds: str, width: int, convert: Callable[[Any, Any], Any]
) -> tuple[NDArray[Any], Any]:
    """The experts' columns and the outcomes, as `convert` reads them.

    `outcomes` may be a column's name, or None for the column named `outcome`.
    """
    frame, names = _opened(native)
    is_apart = not isinstance(outcomes, str | None)
    name = getattr(outcomes, "name", None) if is_apart else outcomes
    # A series may come from elsewhere, or be named after the expert that it was made from.
    is_column = name is not None and (not is_apart or (str(name) in names and len(names) > width))
    reading = Reading(holds, outcome=str(name) if is_column else None, outcomes_apart=is_apart)
    rows = _filled_rows(frame)
    top = frame.head(int(rows[:SAMPLE_ROWS].max(initial=0)) + 1)
    sample = cache(lambda index: list(map(_text, top[:, index].to_list())))
    head: list[Any] = [_Row(sample, row) for row in rows[:SAMPLE_ROWS].tolist()]
    with _without_flags():
        columns = columns_of(names, head, reading)
    if len(columns.experts) != width:
        found = reprlib.repr([names[index] for index in columns.experts])
        raise InputError(f"the frame has {len(columns.experts)} experts, {found}, but n is {width}")
    days = {index: frame[:, index] for index in columns.having(Role.DAY, Role.INDEX)}
    is_settled = bool(days) and all(map(_ascends, days.values()))
    days = {} if is_settled else {index: _texts(column) for index, column in days.items()}
    if summaries := list(order.summaries(days.values())):
        rows = np.setdiff1d(rows, summaries)
    if reading.has_outcomes and not is_apart:
        outcomes = frame[:, columns.having(Role.OUTCOME)[0]]
    values = _array(frame[:, columns.experts] if columns.others else frame)
    if len(rows) < len(frame):
        values, days = values[rows], {index: cells[rows] for index, cells in days.items()}
        if outcomes is not None and len(outcomes) == len(frame):
            outcomes = np.asarray(outcomes)[rows]

    def place(row: int, index: int) -> str:
        return f"row {rows[row] + 1}, " + (f"column {names[index]!r}" if names[index] else "index")

    with _without_flags():
        values, outcomes = convert(values, outcomes)
        if len(rows) and not is_settled:
            table_of(values, outcomes, days, columns, reading, place)
    return values, outcomes


@contextmanager
def _without_flags() -> Iterator[None]:
    """A refusal's remedy is for the command line."""
    try:
        yield
    except InputError as error:
        raise InputError(re.sub(r": [^:]* --[a-z].*", _IN_PYTHON, str(error))) from None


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


def _filled_rows(frame: Any) -> NDArray[Any]:
    empty = np.ones(len(frame), bool)
    for column in frame.iter_columns():
        is_null = column.is_null().to_numpy()
        empty &= is_null | (_texts(column) == b"") if column.dtype == nw.String else is_null
        if not empty.any():
            break
    return np.flatnonzero(~empty)


def _text(cell: Any) -> str:
    text = str(cell).strip()
    return "" if text in ("None", "nan", "NaT", "<NA>") else text


def _ascends(column: Any) -> bool:
    """Whether it holds whole numbers or dates in order, which need not be read as text."""
    cells = column.to_numpy()
    return cells.dtype.kind in "iuM" and len(cells) > 1 and bool((cells[1:] >= cells[:-1]).all())


def _texts(column: Any) -> NDArray[np.bytes_]:
    cells = column.to_numpy()
    if cells.dtype.kind in "iuM" and not column.null_count():
        return np.asarray(cells.astype("S"))
    return np.array([_text(cell).encode() for cell in column.to_list()], f"S{DAY_BYTES}")


def _array(frame: Any) -> NDArray[Any]:
    """A narrow float keeps its type, since a wider one would print as another decimal."""
    native = frame.to_native()
    # Narwhals asks column by column, which is slow on a wide frame.
    if hasattr(native, "iloc") and set(native.dtypes) <= _WIDE:
        whole = np.asarray(native.to_numpy())
        if not may_be_rounded(whole):
            return whole
    columns = [column.to_numpy() for column in frame.iter_columns()]
    kinds = {column.dtype for column in columns}
    if len(kinds) == 1 or kinds <= _WIDE:
        whole = np.column_stack(columns)
        if len(kinds) == 1 or not may_be_rounded(whole):
            return whole
    return np.column_stack([np.fromiter(column, object, len(column)) for column in columns])


def cells_of(native: Any) -> NDArray[Any]:
    """Every column of a frame as it is, with no roles, and without a pandas index."""
    bare = native.reset_index(drop=True) if hasattr(native, "iloc") else native
    frame, names = _opened(bare)
    return _array(frame) if names else np.zeros((0, 0))
