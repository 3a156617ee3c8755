"""Tables as spreadsheets and scripts save them."""

import reprlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reference.errors import InputError
from reference.fast.entries import as_objects, as_written
from reference.tables import bulk, cells, sources
from reference.tables.arrays import each, exactly
from reference.tables.bulk import WIDEST, Array, Texts
from reference.tables.columns import SAMPLE_ROWS
from reference.tables.days import arrange, summaries
from reference.tables.layout import Layout, layout_of, records
from reference.tables.roles import Reading, Role
from reference.tables.shapes import OutcomeError, refuse_by_numbers

BLOCK_BYTES = 1 << 18

Block = tuple[Array, Texts, Array]  # the experts' cells with the outcome last, the days, the lines


class Table(NamedTuple):
    values: Array  # as `as_arrays` gives them
    outcomes: Array | None
    experts: list[str]
    outcome: str | None = None  # the column's name
    day_names: Texts | None = None
    left_out: tuple[str, ...] = ()  # the other columns and lines, in words


def read_table(
    data: bytes, reading: Reading, progress: Callable[[int], object] = lambda done: None
) -> Table:
    """Read what `read_text` gave. `progress` is told how many bytes are done."""
    body = _Body(layout_of(data, reading), reading)
    columns, names, width = body.columns, body.columns.names, len(body.columns.experts)
    most_lines = sources.MAX_CELLS // width + SAMPLE_ROWS  # with a title and empty rows
    if len(data) > sources.MAX_CELLS and data.count(b"\n") > most_lines:
        raise InputError(f"the table is past the limit of {sources.MAX_CELLS:,} cells")
    values, day_cells, lines = body.read(data, progress)
    if not len(lines):
        raise InputError("the table has no days")
    order, day_names = arrange(columns, day_cells, lambda row: f"line {lines[row]}", reading.order)
    outcomes = values[order, width].copy() if reading.has_outcomes else None
    values = np.ascontiguousarray(values[:, :width])
    refuse_by_numbers(values, columns)
    unused = columns.having(Role.DAY, Role.UNUSED)
    return Table(
        values[order],
        outcomes,
        [names[index] for index in columns.experts] if columns.roles else names,
        next((names[index] for index in columns.having(Role.OUTCOME)), None),
        day_names,
        (*(names[index] or f"column {index + 1} (an index)" for index in unused), *body.left_out),
    )


class _Body:
    """The rows below the header. A block of lines is read in bulk, or else cell by cell."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        read = cells.reader(reading.holds, reading.labels, layout.thousands)
        self._layout, self.columns, self._read = layout, layout.columns, lru_cache(1 << 16)(read)
        self._has_labels = reading.holds == "advice"
        self._values = np.array(self.columns.experts + self.columns.having(Role.OUTCOME))
        self._days = self.columns.having(Role.DAY)
        self.left_out = [f"line {line} (a title)" for line in layout.title_lines]

    def read(self, data: bytes, progress: Callable[[int], object]) -> Block:
        """The values are labels or doubles, or else `WRITTEN` if all fit, or else Fractions."""
        # A cell takes at least two bytes. The rows that stay unused take no memory.
        width, kind = len(self._values), np.int8 if self._has_labels else float
        table, filled, places = np.empty((len(data) // (2 * width) + 1, width), kind), 0, []
        for values, *place in self._blocks(data, progress):
            if values.dtype == object:
                with suppress(ValueError):
                    values = as_written(values)
            if values.dtype != table.dtype and not self._has_labels:
                widened = as_objects if object in (values.dtype, table.dtype) else as_written
                values, earlier = widened(values), widened(table[:filled])
                if values.dtype != table.dtype:
                    table = np.empty((min(len(table), data.count(b"\n") + 1), width), values.dtype)
                    table[:filled] = earlier
            table[filled : filled + len(values)] = values
            filled += len(values)
            places.append(place)
        days, lines = map(np.concatenate, zip(*places, strict=True))
        return exactly(table[:filled]) if table.dtype == object else table[:filled], days, lines

    def _blocks(self, data: bytes, progress: Callable[[int], object]) -> Iterator[Block]:
        start, line = self._layout.start, self._layout.line
        np.empty(64 * BLOCK_BYTES, "u1")  # once this is freed, malloc keeps a block's pages
        while start < len(data):
            end = data.find(b"\n", start + BLOCK_BYTES) + 1 or len(data)
            block = data[start:end] + b"\n" * (data[end - 1] != ord("\n"))
            try:
                yield self._in_bulk(block, line)
            except ValueError:
                yield self._cell_by_cell(block, line)
            start, line = end, line + int(np.count_nonzero(np.frombuffer(block, "u1") == ord("\n")))
            progress(end)

    def _in_bulk(self, block: bytes, line: int) -> Block:
        starts, lengths, lines = bulk.cut(block, self._layout.separator)
        width, blanks = len(self.columns.names), self.columns.having(Role.BLANK)
        if lengths.shape[1] < width or lengths[:, width:].any() or lengths[:, blanks].any():
            raise ValueError("a missing cell, or one where there is no column")
        texts, days = (
            bulk.texts(block, starts.take(chosen, 1), lengths.take(chosen, 1))
            for chosen in (self._values, self._days)
        )
        if summaries(days := np.strings.strip(days)):
            raise ValueError("a row to leave out")
        distinct, places = bulk.distinct(texts.ravel())
        values = None if self._has_labels else bulk.decimals(distinct, self._read)
        if values is None:
            answers = [self._read(text.decode()) for text in distinct.tolist()]
            values = np.array(answers, np.int8 if self._has_labels else None)
        return values.take(places).reshape(texts.shape), days, lines + line

    def _cell_by_cell(self, block: bytes, line: int) -> Block:
        rows = list(records(block, self._layout.separator, line))
        grid = np.full((len(rows), len(self.columns.names)), "", object)
        for row, (number, _, texts) in zip(grid, rows, strict=True):
            self._check_row(number, texts)
            row[: len(texts)] = texts
        lines = np.array([row.line for row in rows], int)
        days = np.frompyfunc(str.encode, 1, 1)(grid[:, self._days]).astype(f"S{WIDEST}")
        totals = summaries(days)
        self.left_out += [f"line {lines[row]} ({word})" for row, word in totals.items()]
        grid, days, lines = (np.delete(array, list(totals), 0) for array in (grid, days, lines))

        def place(row: int, column: int) -> str:
            return f"line {lines[row]}, {self.columns.label(self._values[column])}"

        try:
            values = each(self._read, grid[:, self._values], place)
        except InputError as error:
            # A row that is no day is the likelier cause.
            arrange(self.columns, days, lambda row: f"line {lines[row]}", "file")
            raise self._with_remedy(str(error), rows[0].cells) from None
        return values, bulk.trimmed(days), lines

    def _check_row(self, line: int, row: Sequence[str]) -> None:
        width, separator = len(self.columns.names), self._layout.separator
        # Between spaces no cell is empty, so a missing one would shift the others.
        if len(row) > width or (separator == " " and len(row) < width):
            has_commas = separator == "," and any(c.isdecimal() and len(c) > 1 for c in row)
            raise InputError(
                f"line {line} has {len(row)} cells, but the table has {width} columns"
                + "; with decimal commas, separate the cells by semicolons" * has_commas
            )
        if "\n" in "".join(row):
            raise InputError(f"line {line}: a cell spans lines; is a quotation mark left open?")
        for index, role in self.columns.roles.items():
            if role is Role.BLANK and any(row[index : index + 1]):
                raise InputError(f"line {line}: {reprlib.repr(row[index])} is in an empty column")

    def _with_remedy(self, cause: str, first: list[str]) -> InputError:
        remedy = "mend or delete the row, or choose the columns with --experts and --day"
        if not cause.startswith(f"line {self._layout.line},"):
            return InputError(f"{cause}; {remedy}")
        if not self.columns.reading.header:
            return InputError(f"{cause}; if this row is a header, give --header")
        if len(set(filter(str.isidentifier, first))) == len(first) > 1:
            remedy = "if this row is the header, put an empty line between it and the title"
        return OutcomeError(f"{cause}; {remedy}", self.columns.names[self._values[-1]])
