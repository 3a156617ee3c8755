"""How a file is laid out: its separator, title and header, told from its first rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from reference.errors import InputError
from reference.tables import cells
from reference.tables.columns import SAMPLE_ROWS, Columns, Reading, columns_of, suggests
from reference.tables.dates import form_of

MAX_COLUMNS = 10**7
SEPARATORS = "\t;|, "  # where two fit equally well, the earlier is taken
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
_UNIX_LINE = re.compile(rb".*\n?")  # several times as fast
_ENOUGH_BYTES, _FEWEST_ROWS, _TELLING_CELLS = 1 << 17, 12, 100  # of a wide table, to judge it
_HEADINGS = ("date", "day", "outcome")
_SAY_WHICH = "so it could be a header or the first day: say which, with --header or --no-header"


class _LongLine:
    """The cells of a long, plain line, cut out on demand: few of a wide table's are looked at."""

    def __init__(self, text: str, separator: str) -> None:
        self._text, self._separator = text, separator
        marks = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord(separator))
        self._edges = np.concatenate([[-1], marks, [len(text)]])

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __getitem__(self, index: Any) -> Any:
        span = range(len(self))[index]
        if isinstance(span, int):
            return self._text[self._edges[span] + 1 : self._edges[span + 1]]
        text = self._text[self._edges[span.start] + 1 : self._edges[span.stop]]
        return text.split(self._separator)

    def __iter__(self) -> Iterator[str]:
        yield from self[:]


class Row(NamedTuple):
    line: int  # counted from 1
    start: int  # in bytes
    cells: list[str]  # with no empty ones at the end

    def padded(self, width: int) -> list[str]:
        if len(self.cells) == width:
            return self.cells
        return self.cells[:width] + [""] * (width - len(self.cells))

    @property
    def telling(self) -> list[str]:
        """Those of its first cells that are filled, and its last."""
        return [*filter(None, self.cells[: _TELLING_CELLS + 1][:-1]), self.cells[-1]]


class Layout(NamedTuple):
    separator: str
    columns: Columns
    has_header: bool
    title_lines: list[int]
    first: Row  # of the data
    thousands: str  # the mark that is not the table's decimal mark

    def place(self, line: int, index: int) -> str:
        name = self.columns.names[index] if self.has_header else ""
        return f"line {line}, column {repr(name[:60]) if name else index + 1}"


def rows_of(data: bytes, separator: str, line: int = 1) -> Iterator[Row]:
    """The rows that are not empty, of text that begins on `line`."""
    lines = (_LINE if b"\r" in data else _UNIX_LINE).finditer(data)
    for match in lines:
        text, number = match[0].decode(), line
        if len(text) > MAX_COLUMNS and text.count(separator) >= MAX_COLUMNS:
            raise InputError(f"line {line} is past the limit of {MAX_COLUMNS:,} columns")
        try:
            row, count = _split(text, separator, (more[0].decode() for more in lines))
        except csv.Error as error:
            raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None
        line += count
        while row and not row[-1]:
            row.pop()
        if row:
            yield Row(number, match.start(), row)


def _split(line: str, separator: str, later: Iterable[str] = ()) -> tuple[Any, int]:
    """A row's cells, and how many lines it takes. Only a quoted cell goes on into later ones."""
    text = line.rstrip("\r\n")
    if (
        '"' not in text
        and " " not in text
        and (text.isprintable() or text.replace(separator, "").isprintable())
    ):
        if len(text) > _ENOUGH_BYTES and text.isascii() and separator in text.rstrip(separator):
            return _LongLine(text.rstrip(separator), separator), 1
        return text.split(separator), 1
    reader = csv.reader(chain([line], later), delimiter=separator, skipinitialspace=True)
    return list(map(str.strip, next(reader))), reader.line_num


def _separator(data: bytes, is_value: Callable[[str], bool]) -> str:
    """The one that finds the most values. A title has few, so it has little say."""
    lines = [line[:400].decode(errors="ignore") for line in data[:_ENOUGH_BYTES].splitlines()]
    lines = [line for line in lines if any(map(str.isalnum, line)) or not line.isascii()]

    def score(separator: str) -> tuple[int, int]:
        rows = [_split(line, separator)[0] for line in lines[:SAMPLE_ROWS]]
        split = [row for row in rows if len(row) > 1]
        if separator != "," and 2 * len(split) < len(rows) and len(rows[-1]) < 2:
            return -1, 0
        if separator in ";\t|" and len({len(row) for row in rows}) == 1 < len(rows):
            return len(data), len(rows[0])  # no number holds one, and every line has as many
        values = sum(is_value(cell) for row in rows for cell in row)
        return values, 0 if separator == " " else len(split)

    return max(SEPARATORS, key=score) if lines else ","


def layout_of(data: bytes, reading: Reading) -> Layout:
    is_value = reading.value_test()
    separator = _separator(data, is_value)
    head: list[Row] = []
    for row in rows_of(data, separator):
        head.append(row)
        if len(head) >= (_FEWEST_ROWS if row.start > _ENOUGH_BYTES else SAMPLE_ROWS):
            break
    if not head:
        raise InputError("the table is empty")
    heading, body = _split_head(head, is_value, reading)
    if not body:
        raise InputError(f"the table has no days below its header, on line {head[-1].line}")
    names = None if heading is None else _names(heading, body, is_value)
    width = _usual_width(body) if names is None else len(names)
    sample = [row.padded(width) for row in body]
    columns = columns_of(names, sample, reading)
    numbers = [[row[index] for index in columns.experts[:_TELLING_CELLS]] for row in sample]
    if names is None and reading.header is None and not _is_dated(sample[0], columns):
        _refuse_doubtful_start(body, numbers, columns, reading)
    titles = [row.line for row in head if row.line < (heading or body[0]).line]
    plain = re.sub(cells.grouped(","), "", " ".join(map(" ".join, numbers)))
    thousands = "." if "," in plain or (separator == ";" and "." not in plain) else ","
    return Layout(separator, columns, heading is not None, titles, body[0], thousands)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _split_head(
    head: list[Row], is_value: Callable[[str], bool], reading: Reading
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of data. What stands above them is a title."""
    width = _usual_width([row for row in head if any(map(is_value, row.telling))] or head)
    flags = [reading.outcome, reading.day, *(reading.experts or ())]
    wanted = {name.casefold() for name in flags if name and not name.isdigit()}
    named = (row for row in head if wanted and wanted <= set(map(str.casefold, row.cells)))
    if (heading := next(named, None)) and reading.header is not False:
        return heading, head[head.index(heading) + 1 :]

    def is_marked(row: Row) -> bool:
        """Whether it has a name that only a header would have."""
        if row.cells[0] == "" and len(row.cells) > 1 and _counts_from_zero(row.cells[1:]):
            return all(below.cells[0] for below in head if below.line > row.line)  # from pandas
        return any(suggests(name) in _HEADINGS for name in row.telling)

    def is_day_cell(cell: str) -> bool:
        return is_value(cell) or bool(cells.BROKEN.fullmatch(cell))

    def is_data(row: Row) -> bool:
        """Even in doubt: a bad row is then an error, where a title would be passed over."""
        filled = row.telling
        if len(row.cells) < width or len(filled) < min(width, 2):
            rest = filled[1:] if len(filled) > 1 and _starts_a_day(filled[0]) else filled
            return all(map(is_day_cell, rest))
        return not is_marked(row) and (
            any(map(is_day_cell, filled))
            or _starts_a_day(row.cells[0])
            or len(set(filled)) == 1 < len(filled) == len(row.cells)
        )

    start = next((index for index, row in enumerate(head) if is_data(row)), len(head))
    has_days = not is_value(head[min(start + 2, len(head) - 1)].cells[0])  # past 0 and 1
    above = [row for row in head[:start] if _could_head(row, width, has_days=has_days)]
    wide = [row for row in above if len(row.cells) >= width]
    if reading.header is False:
        return None, head[head.index(wide[-1]) if wide else start :] or head
    if not above:
        rest = head[start:] or head
        return (rest[0], rest[1:]) if reading.header else (None, rest)
    # Of two lines that adjoin and could both be names, the lower may be a bad first day.
    bare, lines = [row for row in wide if not _is_prose(row)], {row.line for row in above}
    adjoining = [row for row in bare if row.line + 1 in lines and all(row.cells[1:] or [""])]
    marked = [row for row in bare if is_marked(row)] or [r for r in wide[-1:] if is_marked(r)]
    firsts = (bare or wide or above) if start == len(head) else adjoining
    heading = [*marked[-1:], *firsts[:1], *wide[-1:], above[-1]][0]
    return heading, head[head.index(heading) + 1 :]


def _starts_a_day(cell: str) -> bool:
    form = form_of(cell)
    return bool(form.readings) and not form.words and form.tags not in ("M", "W")


def _counts_from_zero(row: Sequence[str]) -> bool:
    return all(cell == str(index) for index, cell in enumerate(row))


def _could_head(row: Row, width: int, *, has_days: bool) -> bool:
    """Not prose far narrower than the table, nor a lone cell above several columns of values."""
    if row.cells[0].casefold().startswith("sep=") or row.cells[0].endswith(":"):
        return False
    if len(row.telling) > 1:
        return len(row.cells) >= width - 1 or not _is_prose(row)
    return len(row.cells) == width <= 2 or (width == 2 and has_days)


def _is_prose(row: Row) -> bool:
    """Whether the row reads as a title or as `Exported,2024-03-01`, rather than as names."""
    return any(" " in c or c[0] == "#" or len(form_of(c).tags) == 3 for c in row.telling)


def _names(heading: Row, body: list[Row], is_value: Callable[[str], bool]) -> list[str]:
    names = heading.cells[:]
    names[0] = names[0].removeprefix("# ")
    width = _usual_width(body)
    if names[0] == "#" and len(names) == width + 1:  # as numpy.savetxt writes it
        return names[1:]
    # R leaves out the cell above its row names. If those could be values, a name is missing.
    is_short = len(names) == width - 1 and all(len(row.cells) == width for row in body[:2])
    if is_short and suggests(names[0]) not in ("unnamed", *_HEADINGS):
        firsts = [row.cells[0] for row in body]
        counts = len(firsts) > 1 and firsts == [str(day + 1) for day in range(len(body))]
        if counts or (len(set(firsts)) == len(firsts) and not all(map(is_value, firsts))):
            return ["", *names]
    return names


def _is_dated(row: list[str], columns: Columns) -> bool:
    return any(form_of(row[index]).is_date for index in columns.others)


def _places(cell: str) -> int:
    """After the decimal mark. Long numbers differ in them by chance."""
    return min(len(cell.replace(",", ".").partition(".")[2]), 6)


def _refuse_doubtful_start(
    body: list[Row], numbers: list[list[str]], columns: Columns, reading: Reading
) -> None:
    first = body[0]
    if _counts_from_zero(first.cells):
        raise InputError(f"line {first.line} counts from 0, {_SAY_WHICH}")
    own, *below = [set(map(_places, row)) for row in numbers]
    places = set().union(*below)
    is_telling = len(below) > 4 or (len(places) == 1 and numbers[0] == sorted(numbers[0]))
    is_unlike = places == {0} != own or (is_telling and places.isdisjoint(own))
    if is_unlike and len(below) > 1 and len(set(numbers[0])) == len(numbers[0]) > 1:
        raise InputError(f"the numbers on line {first.line} are unlike the others, {_SAY_WHICH}")
    is_open = 0 not in columns.others and not reading.experts and len(first.cells) > 1
    if is_open and [row.cells[0] for row in body] == ["0", "1"]:
        raise InputError(
            "the first column is 0, 1, so it could be an index or an expert: give --day 1, or "
            "--no-header to take it as an expert"
        )
