"""Tables as spreadsheets and scripts save them."""

import reprlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.errors import InputError
from reference.fast import entries
from reference.tables import cells, order, sources
from reference.tables.arrays import exactly
from reference.tables.bulk import BulkReader
from reference.tables.columns import SAMPLE_ROWS, OutcomeError, Reading, Role
from reference.tables.dates import DAY_BYTES, form_of
from reference.tables.layout import Layout, Row, layout_of, rows_of
from reference.tables.table import Table, table_of

BLOCK_BYTES = 1 << 18

Block = tuple[NDArray[Any], NDArray[np.bytes_], NDArray[Any]]  # values, days' names, line numbers


def read_table(
    data: bytes, reading: Reading, progress: Callable[[int], object] = lambda done: None
) -> Table:
    """Read what `read_text` gave. `progress` is told how many bytes are done."""
    layout = layout_of(data, reading)
    columns = layout.columns
    if len(data) > sources.MAX_CELLS:
        # Counted by lines, less an allowance for a title and empty rows.
        rows = max(data.count(b"\n"), data.count(b"\r")) - SAMPLE_ROWS
        if rows * len(columns.experts) > sources.MAX_CELLS:
            raise InputError(f"the table is past the limit of {sources.MAX_CELLS:,} cells")
    values, days, lines = _Body(layout, reading).read(data, progress)
    passed_over = [f"line {line} (a title)" for line in layout.title_lines]
    if summaries := order.summaries(days.T):
        passed_over += [f"line {lines[row]} ({word})" for row, word in summaries.items()]
        values, days, lines = (np.delete(a, list(summaries), 0) for a in (values, days, lines))
    if not len(values):
        raise InputError("the table has no days")
    values, outcomes = exactly(values) if values.dtype == object else values, None
    if reading.has_outcomes:
        values, outcomes = values[:, :-1].copy(), values[:, -1].copy()
    day_cells = dict(zip(columns.having(Role.DAY, Role.INDEX), days.T, strict=True))
    table = table_of(
        values, outcomes, day_cells, columns, reading, lambda row, i: layout.place(lines[row], i)
    )
    return table._replace(left_out=(*table.left_out, *passed_over))


def _spans(data: bytes, start: int) -> Iterator[tuple[int, int]]:
    """Blocks of whole lines. The first are small, while the bulk reader finds what suits."""
    size, line_end = BLOCK_BYTES // 64, b"\n" if b"\n" in data else b"\r"
    while start < len(data):
        end = data.find(line_end, start + size) + 1 or len(data)
        yield start, end
        start, size = end, min(2 * size, BLOCK_BYTES)


class _Body:
    """Reads the rows below the header, a block after the other. The outcome comes last."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        self._layout, self._line, self._columns = layout, layout.first.line, layout.columns
        self._labels = cells.Labels(reading.labels)
        forecast = partial(cells.forecast, thousands=layout.thousands)
        readers: dict[str, Any] = {"advice": self._labels.read, "forecasts": forecast}
        self._read = lru_cache(1 << 16)(readers.get(reading.holds, cells.amount))
        self._dtype = np.int8 if reading.holds == "advice" else np.float64
        self._values = self._columns.experts + self._columns.having(Role.OUTCOME)
        self._days = self._columns.having(Role.DAY, Role.INDEX)
        self._bulk = BulkReader(layout, self._values, self._read, reading.holds)

    def read(self, data: bytes, progress: Callable[[int], object]) -> Block:
        width = len(self._values)
        # A cell takes at least two bytes. The rows that stay unused take no memory.
        table = np.empty((len(data) // (2 * width) + 1, width), self._dtype)
        places, filled = [], 0
        for start, end in _spans(data, self._layout.first.start):
            values, days, lines = self._block(data[start:end])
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
            places.append((days, lines))
            progress(end)
        days, lines = map(np.concatenate, zip(*places, strict=True))
        return table[:filled], days, lines

    def _block(self, block: bytes) -> Block:
        seen, lines = self._labels.seen, block.splitlines()
        try:
            values, days = self._bulk(block, lines)
            is_dense = len(values) == len(lines)
            numbers = np.arange(len(lines)) if is_dense else np.flatnonzero(list(map(len, lines)))
            numbers += self._line
        except ValueError:
            # Start the block again in the file's order, so that an error names the first bad cell.
            self._labels.seen = seen
            self._read.cache_clear()
            values, days, numbers = self._row_by_row(block)
        if values.dtype == object:
            with suppress(ValueError):
                values = entries.as_written(values)
        self._line += len(lines)
        return values, days.astype(f"S{np.strings.str_len(days).max(initial=1)}"), numbers

    def _row_by_row(self, block: bytes) -> Block:
        values, days, lines = [], [], []
        for row in rows_of(block, self._layout.separator, line=self._line):
            padded = row.padded(len(self._columns.names))
            names = [padded[index] for index in self._days]
            is_summary = any(map(order.SUMMARY.fullmatch, names))
            values.append([0.0] * len(self._values) if is_summary else self._row(row, padded))
            days.append([name.encode() for name in names])
            lines.append(row.line)
        table = np.array(values).reshape(len(values), len(self._values))
        return (
            table if table.dtype == object else table.astype(self._dtype),
            np.array(days, f"S{DAY_BYTES}").reshape(len(days), len(self._days)),
            np.array(lines, int),
        )

    def _row(self, row: Row, padded: list[str]) -> list[Any]:
        width, separator = len(self._columns.names), self._layout.separator
        # Between spaces no cell is empty, so a missing one would shift the others.
        if len(row.cells) > width or (separator == " " and len(row.cells) < width):
            has_commas = separator == "," and any(c.isdecimal() and len(c) > 1 for c in row.cells)
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells, but the table has {width} columns"
                + "; with decimal commas, separate the cells by semicolons" * has_commas
            )
        values = []
        try:
            for index, role in self._columns.others.items():
                if "\n" in padded[index] or "\r" in padded[index]:
                    raise InputError("the cell spans lines; is a quotation mark left open?")
                if role is Role.BLANK and padded[index]:
                    raise InputError(f"{reprlib.repr(padded[index])} stands in an empty column")
            for index in self._values:
                values.append(self._read(padded[index]))
        except InputError as error:
            message = f"{self._layout.place(row.line, index)}: {error}{self._hint(row, padded)}"
            if row.line == self._layout.first.line and self._layout.has_header:
                raise OutcomeError(message, self._columns.names[self._values[-1]]) from None
            raise InputError(message) from None
        return values

    def _hint(self, row: Row, padded: list[str]) -> str:
        first = self._layout.first
        for day, example in [
            (padded[i], first.cells[i]) for i in self._days[:1] if first.cells[i:]
        ]:
            if form_of(example).readings and form_of(day).outline != form_of(example).outline:
                return f"; {reprlib.repr(day)} is not a day like {example!r}: delete the row"
        if row.line == first.line and not self._layout.has_header:
            return "; if this row is a header, give --header"
        if row.line == first.line and len(set(filter(str.isidentifier, padded))) == len(padded) > 1:
            return "; if this row is the header, put an empty line between it and the title"
        return (
            "; mend or delete the row, or, to leave a column out, name the experts with --experts, "
            "or the days with --day"
        )
