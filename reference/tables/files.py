"""Tables as spreadsheets and scripts save them."""

import codecs
import io
import reprlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.errors import InputError
from reference.fast import entries
from reference.tables import cells, columns
from reference.tables.arrays import exactly
from reference.tables.bulk import DAY_BYTES, BulkReader
from reference.tables.columns import Role
from reference.tables.layout import LINE_END, Layout, Row, layout_of, rows_of

MAX_BYTES = 10**9
MAX_CELLS = 10**8
BLOCK_BYTES = 1 << 18


class Table(NamedTuple):
    values: NDArray[Any]  # advice, costs or gains, as `as_arrays` gives them
    outcomes: NDArray[np.int8] | None
    experts: list[str]
    outcome: str | None  # the column's name
    day_names: NDArray[np.bytes_] | None  # from the first date or index column, in UTF-8
    left_out: list[str]  # the other columns and lines, in words


def read_text(stream: BinaryIO) -> bytes:
    """A stream's UTF-8 text, as bytes with no byte-order mark."""
    size = 0  # unknown for a pipe
    if stream.seekable():
        start = stream.tell()
        size = stream.seek(0, io.SEEK_END) - start
        stream.seek(start)
    chunks = []
    while size <= MAX_BYTES and (chunk := stream.read(max(size, BLOCK_BYTES))):
        chunks.append(chunk)
        size = max(size, sum(map(len, chunks)))
    if size > MAX_BYTES:
        raise InputError(f"the input is past the limit of {MAX_BYTES:,} bytes")
    data = b"".join(chunks).removeprefix(codecs.BOM_UTF8)
    try:
        if not data.isascii():
            data.decode()
        place = data.find(b"\0")
    except UnicodeDecodeError as error:
        place = error.start
    if place >= 0:
        line = len(data[: place + 1].splitlines())
        raise InputError(f"line {line} is not UTF-8 text: save the file as CSV in UTF-8")
    return data


def read_table(
    data: bytes,
    *,
    advice: bool,
    header: bool | None = None,
    outcome: str | None = None,
    progress: Callable[[int], object] = lambda done: None,
) -> Table:
    """Read advice and outcomes, or else costs, from what `read_text` gave.

    `header` says whether there is one, and `outcome` names a column. `progress` is told how many
    bytes are done.
    """
    layout = layout_of(data, advice=advice, header=header, outcome=outcome)
    if len(data) > MAX_CELLS:
        # Counted by lines, less an allowance for a title and empty rows.
        rows = max(data.count(b"\n"), data.count(b"\r")) - columns.SAMPLE_ROWS
        if rows * len(layout.columns(Role.EXPERT)) > MAX_CELLS:
            raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")
    body = _Body(layout, advice)
    values, days = body.read(data, progress)
    if not len(values):
        raise InputError("the table has no days")
    outcomes = outcome_name = None
    if advice:
        [column] = layout.columns(Role.OUTCOME)
        place = layout.columns(Role.EXPERT, Role.OUTCOME).index(column)
        outcomes, outcome_name = values[:, place].copy(), layout.names[column]
        values = np.delete(values, place, axis=1)
    elif not days.shape[1]:
        _refuse_totals(values)
    if values.dtype == object:
        values = exactly(values)
    experts = [layout.names[index] for index in layout.columns(Role.EXPERT)]
    day_names = days[:, 0] if days.shape[1] else None
    return Table(values, outcomes, experts, outcome_name, day_names, _left_out(layout, body))


def _spans(data: bytes, start: int) -> Iterator[tuple[int, int]]:
    """Blocks of whole lines. The first are small, while the bulk reader finds what suits."""
    size = BLOCK_BYTES // 64
    while start < len(data):
        end = next(LINE_END.finditer(data, min(start + size, len(data)))).end()
        yield start, end
        start, size = end, min(2 * size, BLOCK_BYTES)


def _left_out(layout: Layout, body: "_Body") -> list[str]:
    others = layout.columns(Role.DAY, Role.UNUSED)
    return [
        *(layout.names[index] or f"column {index + 1} (an index)" for index in others),
        *(f"line {line} (a title)" for line in layout.title_lines),
        *body.summaries,
    ]


def _refuse_totals(values: NDArray[Any]) -> None:
    """With no day column to call it Total, a row of totals shows only in its numbers."""
    days, last = values[:-1], entries.doubles(values[-1])
    telling = last != last.round()
    first = entries.doubles(days[:, 0]).sum()
    if len(days) < 3 or telling.sum() < 2 or abs(first - last[0]) > 1e-9:
        return
    days = entries.doubles(days)
    if np.allclose(days.sum(0), last, 0, 1e-9) and (np.count_nonzero(days, 0) > 1).sum() > 1:
        raise InputError(
            "the last row is the sum of the rows above it: delete it if it holds totals, or add a "
            "day column if it is a day"
        )


class _Body:
    """Reads the rows below the header, a block after the other."""

    def __init__(self, layout: Layout, advice: bool) -> None:
        self._layout, self._line = layout, layout.first.line
        self._labels = cells.Labels()
        self._read = lru_cache(1 << 16)(self._labels.read if advice else cells.compact_amount)
        self._dtype = np.int8 if advice else np.float64
        self._bulk = BulkReader(layout, self._read, advice=advice)
        self._values = layout.columns(Role.EXPERT, Role.OUTCOME)
        self._days, self._blanks = layout.columns(Role.DAY), layout.columns(Role.BLANK)
        self._texts = layout.columns(Role.DAY, Role.UNUSED)
        self.summaries: list[str] = []

    def read(
        self, data: bytes, progress: Callable[[int], object]
    ) -> tuple[NDArray[Any], NDArray[np.bytes_]]:
        """The costs or labels, and the days' names."""
        width = len(self._values)
        # A cell takes at least two bytes. The rows that stay unused take no memory.
        table = np.empty((len(data) // (2 * width) + 1, width), self._dtype)
        day_names, filled = [], 0
        for start, end in _spans(data, self._layout.first.start):
            values, days = self._block(data[start:end])
            if values.dtype != table.dtype:  # both take the kind that holds more
                has_fractions = object in (values.dtype, table.dtype)
                convert = entries.as_objects if has_fractions else entries.as_written
                values, earlier = convert(values), convert(table[:filled])
                if values.dtype != table.dtype:
                    most = min(len(table), data.count(b"\n") + data.count(b"\r") + 1)
                    table = np.empty((most, width), values.dtype)
                    table[:filled] = earlier
            table[filled : filled + len(values)] = values
            filled += len(values)
            day_names.append(days)
            progress(end)
        return table[:filled], np.concatenate(day_names)

    def _block(self, block: bytes) -> tuple[NDArray[Any], NDArray[np.bytes_]]:
        seen, lines = self._labels.seen, block.splitlines()
        try:
            values, days = self._bulk(block, lines)
            if not _are_plain(days):
                raise ValueError("a row that is not a day")
        except ValueError:
            # Start the block again in the file's order, so that an error names the first bad cell.
            self._labels.seen = seen
            self._read.cache_clear()
            values, days = self._row_by_row(block)
        if values.dtype == object:
            with suppress(ValueError):
                values = entries.as_written(values)
        self._line += len(lines)
        return values, days.astype(f"S{np.strings.str_len(days).max(initial=1)}")

    def _row_by_row(self, block: bytes) -> tuple[NDArray[Any], NDArray[np.bytes_]]:
        values, days = [], []
        for row in rows_of(block, self._layout.separator, line=self._line):
            padded = row.cells + [""] * (len(self._layout.roles) - len(row.cells))
            names = [padded[index] for index in self._days]
            if summary := next(filter(columns.is_summary, names), None):
                self.summaries.append(f"line {row.line} ({summary})")
                continue
            values.append(self._row(row, padded))
            days.append([name.encode() for name in names])
        table = np.array(values) if values else np.empty(0, self._dtype)
        table = table if table.dtype == object else table.astype(self._dtype)
        return (
            table.reshape(len(values), len(self._values)),
            np.array(days, f"S{DAY_BYTES}").reshape(len(days), len(self._days)),
        )

    def _row(self, row: Row, padded: list[str]) -> list[Any]:
        width = len(self._layout.roles)
        if len(padded) > width:
            hint = ""
            if self._layout.separator == "," and any(map(_could_be_decimals, padded)):
                hint = "; with decimal commas, separate the cells by semicolons"
            raise InputError(
                f"line {row.line} has {len(padded)} cells, but the table has {width} columns{hint}"
            )
        values = []
        try:
            for index in self._days:
                if not padded[index]:
                    raise InputError("the cell is empty: name the day, or delete the row")
            for index in self._texts:
                if "\n" in padded[index] or "\r" in padded[index]:
                    raise InputError("the cell spans lines; is a quotation mark left open?")
            for index in self._blanks:
                if padded[index]:
                    raise InputError(f"{reprlib.repr(padded[index])} stands in an empty column")
            for index in self._values:
                values.append(self._read(padded[index]))
        except InputError as error:
            raise InputError(
                f"{self._place(row, index)}: {error}{self._hint(row, index)}"
            ) from None
        return values

    def _place(self, row: Row, index: int) -> str:
        layout = self._layout
        name = layout.names[index] if layout.has_header else ""
        return f"line {row.line}, column {repr(name[:60]) if name else index + 1}"

    def _hint(self, row: Row, index: int) -> str:
        if row.line == self._layout.first.line:
            if not self._layout.has_header:
                return "; if this row is a header, give --header"
            if all(map(str.isidentifier, row.cells)) and len(set(row.cells)) == len(row.cells) > 1:
                return "; if this row is the header, put an empty line between it and the title"
        if index == 0 and row.cells[0].isdecimal() and int(row.cells[0][:9]) > 1:
            return "; if this column numbers the days, name it day"
        return ""


def _could_be_decimals(cell: str) -> bool:
    return cell.isdecimal() and cell not in ("0", "1")


def _are_plain(days: NDArray[np.bytes_]) -> bool:
    """Whether each of these names a day. One that starts with a digit does."""
    initials = days.view(np.uint8)[:, ::DAY_BYTES]
    others = set(days[initials - np.uint8(ord("0")) > 9].tolist())
    names = (name.decode(errors="ignore").strip() for name in others)
    return all(name and name[0] != '"' and not columns.is_summary(name) for name in names)
