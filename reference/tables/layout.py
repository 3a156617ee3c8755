"""How a file is laid out: its separator, title and header, told from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from reference.errors import InputError
from reference.tables import cells, shapes
from reference.tables.columns import SAMPLE_ROWS, Columns
from reference.tables.dates import form_of
from reference.tables.roles import Reading, suggests
from reference.tables.shapes import TELLING, counts_from_zero

MAX_COLUMNS = 10**7
_ENOUGH_BYTES, _FEWEST_ROWS = 1 << 17, 8  # of a wide table, to judge it
_HEADINGS = ("date", "day", "outcome")  # only a header has such a cell
# What programs write where they have no number.
_BROKEN = re.compile(r"#\S+[!?]|#n/?\w|#+#|err:\d+|n/?a|<na>|nan|null|none|-?inf|[-?.]", re.I)

Test = Callable[[str], bool]


class Record(NamedTuple):
    line: int  # counted from 1
    start: int  # in bytes
    cells: list[str]  # less those that trailing separators leave

    @property
    def telling(self) -> list[str]:
        """Those of its first cells that are filled, and its last."""
        return [*filter(None, self.cells[:TELLING][:-1]), self.cells[-1]]


class Layout(NamedTuple):
    separator: str
    columns: Columns
    title_lines: list[int]
    line: int  # of the first day
    start: int
    thousands: str  # the mark that is not the table's decimal mark


def _split(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def records(data: bytes, separator: str, line: int = 1) -> Iterator[Record]:
    """The rows that are not empty, of text that begins on `line`."""
    stream, start = io.BytesIO(data), 0
    for text in (lines := map(bytes.decode, stream)):
        if text.count(separator) >= MAX_COLUMNS:
            raise InputError(f"line {line} is past the limit of {MAX_COLUMNS:,} columns")
        reader = _split(chain([text.rstrip(" \n") + "\n"], lines), separator)
        try:
            row = list(map(str.strip, next(reader)))
        except csv.Error as error:
            raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None
        # Between spaces, a cell is empty only if it is written as "".
        while separator != " " and row and not row[-1]:
            row.pop()
        if any(row):
            yield Record(line, start, row)
        line, start = line + max(1, reader.line_num), stream.tell()


def layout_of(data: bytes, reading: Reading) -> Layout:
    is_value = cache(reading.is_value)
    separator = _separator(data, is_value)
    head: list[Record] = []
    for row in records(data, separator):
        head.append(row)
        if len(head) >= (_FEWEST_ROWS if row.start > _ENOUGH_BYTES else SAMPLE_ROWS):
            break
    if not head:
        raise InputError("the table is empty")
    heading, body = _split_head(head, is_value, reading)
    if not body:
        raise InputError(f"the table has no days below its header, on line {head[-1].line}")

    def top(index: int) -> list[str]:
        return ["".join(row.cells[index : index + 1]) for row in body]

    if heading:
        names = _names(heading.cells, body, is_value)
    else:
        blank = {i for i, cell in enumerate(body[0].cells) if not cell and not any(top(i))}
        names = ["" if i in blank else f"column {i + 1}" for i in range(_usual_width(body))]
    columns = Columns(names, top, reading._replace(header=bool(heading)))
    shapes.refuse_by_names(columns)
    if not heading and reading.header is None:
        shapes.refuse_doubtful_start(columns, body[0].line)
    titles = [row.line for row in head if row.line < (heading or body[0]).line]
    plain = " ".join(chain(*map(top, columns.experts[:TELLING])))
    for grouped in cells.GROUPED.values():  # such a number says nothing of the decimal mark
        plain = grouped.sub("", plain)
    thousands = "." if "," in plain or (separator == ";" and "." not in plain) else ","
    return Layout(separator, columns, titles, body[0].line, body[0].start, thousands)


def _separator(data: bytes, is_value: Test) -> str:
    """The one that finds the most values. A title has few, so it has little say."""
    lines = [line[:400].decode(errors="ignore") for line in data[:_ENOUGH_BYTES].splitlines()]
    lines = [line for line in lines if any(map(str.isalnum, line)) or not line.isascii()]

    def score(separator: str) -> tuple[int, int]:
        rows = [next(_split([line], separator)) for line in lines[:SAMPLE_ROWS]]
        parted = sum(len(row) > 1 for row in rows)
        if separator != "," and 2 * parted < len(rows) and len(rows[-1]) < 2:
            return -1, 0
        if separator in ";\t|" and len(set(map(len, rows))) == 1 < len(rows):
            return len(data), len(rows[0])  # no number holds one, and every line has as many
        if separator == " ":  # which finds numbers inside dates, and leaves commas about them
            return sum(is_value(cell) or -("," in cell[:-1]) for cell in chain(*rows)), 0
        return sum(map(is_value, chain(*rows))), parted

    return max("\t;|, ", key=score) if lines else ","  # of two that tie, the earlier


def _usual_width(rows: Sequence[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _split_head(
    head: list[Record], is_value: Test, reading: Reading
) -> tuple[Record | None, list[Record]]:
    """The header, if there is one, and the rows of data. What stands above them is a title."""
    width = _usual_width([row for row in head if any(map(is_value, row.telling))] or head)
    flags = [reading.outcome, reading.day, *(reading.experts or ())]
    wanted = {name.casefold() for name in flags if name and not name.isdigit()}
    for index, row in enumerate(head if wanted and reading.header is not False else ()):
        if wanted <= set(map(str.casefold, row.cells)):
            return row, head[index + 1 :]

    def is_marked(row: Record) -> bool:
        """Whether only a header would look so."""
        if not row.cells[0] and counts_from_zero(row.cells[1:]):  # as pandas writes it
            return all(below.cells[0] for below in head if below.line > row.line)
        return any(suggests(name) in _HEADINGS for name in row.telling)

    def is_data(row: Record) -> bool:
        """Even in doubt: a bad row is then an error, where a title would be passed over."""
        filled, form = row.telling, form_of(row.cells[0])
        fits = [is_value(cell) or bool(_BROKEN.fullmatch(cell)) for cell in filled]
        has_day = bool(form.readings) and form.outline[0] > 0 and not form.words
        if len(row.cells) < width or len(filled) < min(width, 2):
            return all(fits[has_day and len(fits) > 1 :]) and not is_marked(row)
        repeats = len(set(filled)) == 1 < len(filled) == len(row.cells)
        return (any(fits) or has_day or repeats) and not is_marked(row)

    start = next((index for index, row in enumerate(head) if is_data(row)), len(head))
    has_days = not is_value(head[min(start + 2, len(head) - 1)].cells[0])  # past 0 and 1
    above = [row for row in head[:start] if _could_head(row, width, has_days=has_days)]
    wide = [row for row in above if len(row.cells) >= width]
    if reading.header is False or not above:
        rest = head[head.index(wide[-1]) if wide else start :] or head
        return (rest[0], rest[1:]) if reading.header else (None, rest)
    # Of two lines that adjoin and could both be names, the lower may be a bad first day.
    bare, lines = [row for row in wide if not _is_prose(row)], {row.line for row in above}
    adjoining = [row for row in bare if row.line + 1 in lines and all(row.cells[1:] or [""])]
    marked = list(filter(is_marked, wide[-1:] + bare))
    firsts = (bare or wide or above) if start == len(head) else adjoining
    heading = [*marked[-1:], *firsts[:1], *wide[-1:], above[-1]][0]
    return heading, head[head.index(heading) + 1 :]


def _could_head(row: Record, width: int, *, has_days: bool) -> bool:
    """Not prose far narrower than the table, nor a lone cell above several columns of values."""
    if row.cells[0].casefold().startswith("sep=") or row.cells[0].endswith(":"):
        return False
    if len(row.telling) > 1:
        return len(row.cells) >= width - 1 or not _is_prose(row)
    return len(row.cells) == width <= 2 or (width == 2 and has_days)


def _is_prose(row: Record) -> bool:
    """Whether the row reads as a title or as `Exported,2024-03-01`, rather than as names."""
    return any(" " in c or c[:1] == "#" or len(form_of(c).tags) == 3 for c in row.telling)


def _names(names: list[str], body: list[Record], is_value: Test) -> list[str]:
    names[0], width = names[0].removeprefix("# "), _usual_width(body)
    if names[0] == "#" and len(names) == width + 1:  # as numpy.savetxt writes it
        return names[1:]
    # R leaves out the cell above its row names. If those could be values, a name is missing.
    firsts = [row.cells[0] for row in body]
    is_short = len(names) == width - 1 and all(len(row.cells) == width for row in body[:2])
    is_index = len(set(firsts)) == len(firsts) and not all(map(is_value, firsts))
    is_index = is_index or (len(firsts) > 1 and counts_from_zero(["0", *firsts]))
    is_named = suggests(names[0]) in ("unnamed", *_HEADINGS)
    return ["", *names] if is_short and is_index and not is_named else names
