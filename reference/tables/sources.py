"""A file's bytes as UTF-8 text, whether it is plain, gzipped or a workbook."""

import csv
import gzip
import io
import zlib
from typing import IO

from reference.errors import InputError

MAX_BYTES = 10**9
MAX_CELLS = 10**8
_GZIP, _WORKBOOKS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_text(stream: IO[bytes], encoding: str | None = None, sheet: str | None = None) -> bytes:
    """The stream's text in UTF-8, with a line feed at each line's end. A sheet comes as CSV."""
    if stream.seekable():
        start = stream.tell()
        _check_size(stream.seek(0, io.SEEK_END) - start)
        stream.seek(start)
    data = stream.read(MAX_BYTES + 1)
    if data.startswith(_GZIP):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged: {error}") from None
    _check_size(len(data))
    if data.startswith(_WORKBOOKS):
        return _sheet_as_csv(data, sheet)
    if sheet is not None:
        raise InputError("--sheet is for workbooks, and this is text")
    data = _as_utf8(data, encoding).removeprefix("\N{BYTE ORDER MARK}".encode())
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the input is past the limit of {MAX_BYTES:,} bytes")


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    try:
        if encoding or not data.isascii():
            data = data.decode(encoding or "utf-8").encode()
        place = data.find(b"\0")
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not the name of an encoding") from None
    except UnicodeError as error:
        place = getattr(error, "start", 0)
    if place >= 0:
        raise InputError(
            f"line {len(data[: place + 1].splitlines())} is not {encoding or 'UTF-8'} text: name "
            "the file's encoding, as in --encoding cp1252 or --encoding utf-16"
        )
    return data


def _sheet_as_csv(data: bytes, name: str | None) -> bytes:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [each for each in book.sheet_names if name in (None, each)]
        chosen = [book.get_sheet_by_name(each, load_merged_cells=False) for each in names]
    except CalamineError as error:
        raise InputError(f"this is neither text nor a workbook that opens: {error}") from None
    filled = [sheet for sheet in chosen if sheet.height]
    filled = [sheet for sheet in filled if sheet.width > 1] or filled  # notes take one column
    if len(filled) != 1:
        raise InputError(
            f"name the sheet that holds the table, of {book.sheet_names}: --sheet NAME"
        )
    if filled[0].total_height * filled[0].total_width > MAX_CELLS:
        raise InputError(f"the sheet is past the limit of {MAX_CELLS:,} cells")
    text = io.StringIO()
    rows = filled[0].to_python(skip_empty_area=False, preserve_errors=True)
    csv.writer(text, lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
    return text.getvalue().encode()


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return " ".join(str(getattr(cell, "value", cell)).splitlines())  # an error has a `value`
