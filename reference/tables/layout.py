"""How a file is laid out: its separator, title, header and columns, told from its first rows."""

import csv
import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from reference.errors import InputError
from reference.tables import cells, columns
from reference.tables.columns import Role

SEPARATORS = "\t;|, "  # where two fit equally well, the earlier is taken
LINE_END = re.compile(rb"\r\n?|\n|\Z")
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
_ENOUGH_BYTES = 1 << 17  # a wide table is judged on fewer rows
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "inf", "-", "?"}


class Row(NamedTuple):
    line: int  # counted from 1
    start: int  # in bytes
    cells: list[str]  # with no empty ones at the end


class Layout(NamedTuple):
    separator: str
    names: list[str]
    roles: list[Role]
    has_header: bool
    title_lines: list[int]
    first: Row  # of the data

    def columns(self, *roles: Role) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]


def rows_of(data: bytes, separator: str, line: int = 1) -> Iterator[Row]:
    """The rows that are not empty, of text that begins on `line`."""
    start = end = lines_read = 0

    def lines() -> Iterator[str]:
        nonlocal end, lines_read
        for match in _LINE.finditer(data):
            end, lines_read = match.end(), lines_read + 1
            yield match[0].decode()

    number = line
    try:
        for row in _split(lines(), separator):
            while row and not row[-1]:
                row.pop()
            if row:
                yield Row(number, start, row)
            number, start = line + lines_read, end
    except csv.Error as error:
        raise InputError(f"line {number}: {error}; is a quotation mark left open?") from None


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _separator(data: bytes, is_value: Callable[[str], bool]) -> str:
    """The one that finds the most values. A title has few, so it has little say."""
    lines = [line[:400].decode(errors="ignore") for line in data[:_ENOUGH_BYTES].splitlines()]
    lines = [line for line in lines if any(map(str.isalnum, line)) or not line.isascii()]
    lines = lines[: columns.SAMPLE_ROWS]

    def score(separator: str) -> tuple[int, int]:
        rows = [row for line in lines for row in _split([line], separator)]
        split = [row for row in rows if len(row) > 1]
        if separator != "," and 2 * len(split) < len(rows) and len(rows[-1]) < 2:
            return -1, 0
        values = sum(is_value(cell) for row in rows for cell in row)
        return values, 0 if separator == " " else len(split)

    return max(SEPARATORS, key=score) if lines else ","


def layout_of(data: bytes, *, advice: bool, header: bool | None, outcome: str | None) -> Layout:
    is_value = columns.value_test(advice=advice)
    separator = _separator(data, is_value)
    head: list[Row] = []
    for row in rows_of(data, separator):
        head.append(row)
        if len(head) >= (columns.FEWEST_ROWS if row.start > _ENOUGH_BYTES else columns.SAMPLE_ROWS):
            break
    if not head:
        raise InputError("the table is empty")
    heading, body = _split_head(head, is_value, header, outcome)
    if not body:
        raise InputError(f"the table has no days below its header, on line {head[-1].line}")
    names = None if heading is None else _names(heading, body, is_value)
    width = _usual_width(body) if names is None else len(names)
    sample = [(row.cells + [""] * width)[:width] for row in body]
    roles = columns.roles_of(names, sample, advice=advice, outcome=outcome)
    if names is None:
        if header is None:
            _refuse_ambiguity(body, roles)
        names = [f"column {index + 1}" for index in range(width)]
        if advice:
            roles[_outcome_without_header(names, roles, outcome)] = Role.OUTCOME
    elif advice and Role.OUTCOME not in roles:
        raise InputError(
            f"no column is named 'outcome', among {reprlib.repr(names)}: name one with --outcome "
            "COLUMN, or run mwu or hedge if these are costs"
        )
    for index, role in enumerate(roles):
        if role is Role.EXPERT and not names[index]:
            raise InputError(f"column {index + 1} has no name in the header, and is not an index")
    if Role.EXPERT not in roles:
        raise InputError(f"none of the columns {reprlib.repr(names)} holds an expert")
    titles = [row.line for row in head if row.line < (heading or body[0]).line]
    return Layout(separator, names, roles, heading is not None, titles, body[0])


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _split_head(
    head: list[Row], is_value: Callable[[str], bool], header: bool | None, outcome: str | None
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of data. What stands above them is a title."""
    width = _usual_width([row for row in head if any(map(is_value, row.cells))] or head)

    def is_marked(row: Row) -> bool:
        named = None if outcome is None or is_value(outcome) else outcome
        return any(columns.is_heading(cell, named) for cell in row.cells)

    def is_data(row: Row) -> bool:
        """Even in doubt: a bad row is then an error, where a title would be passed over."""
        filled = [cell for cell in row.cells if cell]
        if len(row.cells) < width or len(filled) < min(width, 2):
            return all(map(is_value, filled))
        return not is_marked(row) and (
            any(is_value(cell) or cell.casefold() in _MISSING for cell in filled)
            or (columns.is_numeric_date(row.cells[0]) and len(filled) == width)
            or (bool(row.cells[0]) and all(cells.reads(cells.number, cell) for cell in filled))
        )

    start = next((index for index, row in enumerate(head) if is_data(row)), len(head))
    if start < len(head) and _is_default_header(head[start], head[start + 1 :], is_value):
        return (None, head[start:]) if header is False else (head[start], head[start + 1 :])
    above = [row for row in head[:start] if _could_head(row, head[start:], width, is_value)]
    wide = [row for row in above if len(row.cells) >= width]
    if header is False:
        return None, head[head.index(wide[-1]) if wide else start :] or head
    if not above:
        rest = head[start:] or head
        return (rest[0], rest[1:]) if header else (None, rest)
    heading = _header_among(above, wide, is_marked, has_data=start < len(head))
    return heading, head[head.index(heading) + 1 :]


def _is_default_header(row: Row, below: list[Row], is_value: Callable[[str], bool]) -> bool:
    """What pandas writes for a frame with an index and no names: nothing, then 0, 1, …"""
    return not row.cells[0] and _counts_from_zero(row.cells[1:]) and _has_index(below, is_value)


def _counts_from_zero(row: Sequence[str]) -> bool:
    return all(cell == str(index) for index, cell in enumerate(row))


def _has_index(rows: Sequence[Row], is_value: Callable[[str], bool]) -> bool:
    first = [row.cells[0] for row in rows if not columns.is_summary(row.cells[0])]
    return bool(first) and all(first) and columns.is_index(first, is_value)


def _could_head(row: Row, body: list[Row], width: int, is_value: Callable[[str], bool]) -> bool:
    """Not prose far narrower than the table, nor a lone cell above several columns of values."""
    if row.cells[0].casefold().startswith("sep=") or row.cells[0].endswith(":"):
        return False
    if 1 < len(row.cells) < width - 1 and _is_prose(row):
        return False
    if sum(map(bool, row.cells)) > 1 or len(row.cells) == width <= 2:
        return True
    return width == 2 and not any(is_value(below.cells[0]) for below in body[2:3] or body[-1:])


def _header_among(
    above: list[Row], wide: list[Row], is_marked: Callable[[Row], bool], *, has_data: bool
) -> Row:
    """The last line above the data, unless that looks like a bad first day under a header."""
    bare = [row for row in wide if not _is_prose(row)]
    if marked := list(filter(is_marked, bare)):
        return marked[-1]
    if not has_data:
        return (bare or wide or above)[0]
    lines = {row.line for row in above}
    adjoining = (row for row in bare if row.line + 1 in lines and all(row.cells[1:] or [""]))
    return next(adjoining, above[-1])


def _is_prose(row: Row) -> bool:
    """Whether the row reads as a title or as `Exported,2024-03-01`, rather than as names."""
    return any(
        " " in cell or cell[:1] == "#" or columns.is_numeric_date(cell) for cell in row.cells
    )


def _names(heading: Row, body: list[Row], is_value: Callable[[str], bool]) -> list[str]:
    names = [heading.cells[0].removeprefix("# "), *heading.cells[1:]]
    width = _usual_width(body)
    if names[0] == "#" and len(names) == width + 1:  # as numpy.savetxt writes it
        return names[1:]
    # R leaves out the cell above its row names. If those could be values, a name is missing.
    is_short = len(names) == width - 1 and all(len(row.cells) == width for row in body[:2])
    if is_short and names[0] and not columns.is_heading(names[0], None):
        could_be_expert = all(is_value(row.cells[0]) for row in body)
        if _has_index(body, is_value) and not could_be_expert:
            return ["", *names]
    return names


def _refuse_ambiguity(body: list[Row], roles: list[Role]) -> None:
    first = body[0]
    if _counts_from_zero(first.cells):
        raise InputError(
            f"line {first.line} counts from 0, so it could be a header or the first day: "
            "say which, with --header or --no-header"
        )
    days = [row.cells[0] for row in body]
    if roles[0] is Role.EXPERT and len(roles) > 1 and days == ["0", "1"]:
        raise InputError(
            "the first column is 0, 1, so it could be an index or an expert: add a header, or "
            "give --no-header to take it as an expert"
        )


def _outcome_without_header(names: list[str], roles: list[Role], outcome: str | None) -> int:
    if outcome is None:
        return max((i for i, role in enumerate(roles) if role is Role.EXPERT), default=0)
    name = f"column {outcome.casefold().removeprefix('column').strip()}"
    if name not in names:
        raise InputError(
            f"the table has no header, so --outcome takes a number from 1 to {len(names)}, "
            f"not {outcome!r}"
        )
    return names.index(name)
