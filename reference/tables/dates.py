"""How a day is written, and when it is.

A cell's template is its text with every digit made 0. A column has few templates, so each is parsed
once, and the digits of all its cells are then read as arrays.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.tables.cells import NUMERAL

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDAR = {
    name[:length]: (tag, number)
    for tag, names in (("M", _MONTHS), ("W", _WEEKDAYS))
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, 5, None)
    if length in (3, None) or name[:length] in ("sept", "tues", "thur", "thurs")
}
_TIME = re.compile(
    rb"(?:(?<=0)t)?(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0+))?)?"
    rb"(?:\W*(?P<half>[ap])\.?m\b\.?)? ?(?:z|utc|gmt|[a-z]{1,3}[sd]?t\b)?"
    rb"(?: ?(?P<sign>[-+])(?P<zone>00)(?::?(?P<zone_minute>00))?)?"
)
_TOKEN = re.compile(rb"(0+)(?:st|nd|rd|th)?|[a-z\x80-\xff]+")
# A form's tags are Y for four digits, N for other digits, M for a month and W for a weekday.
_MEANINGS = {
    "ymd": ("YNN", "YMN"),
    "dmy": ("NMY", "NMN", "NNY", "NNN"),
    "mdy": ("MNY", "MNN", "NNY", "NNN"),
    "dm": ("NM", "NN"),
    "md": ("MN", "NN"),
    **{tags.lower(): (tags,) for tags in ("YM", "MY", "YN", "NY", "M", "W", "N")},
    "t": ("",),
}
_WITH_HYPHENS = {"NNN": ["ymd"], "MN": ["my"]}  # as in 24-03-01 and Mar-24
DAY_SECONDS = 86_400
DAY_BYTES = 40  # a longer day's name is cut short
_CYCLES = {"w": 7, "t": DAY_SECONDS, **dict.fromkeys(("m", "md", "dm"), 366 * DAY_SECONDS)}


class Form(NamedTuple):
    """Cells of one form can be compared."""

    tags: str
    words: tuple[bytes, ...]  # other than months and weekdays
    readings: tuple[str, ...]  # what its fields may mean, such as "dmy". None, if it is no day

    @property
    def is_date(self) -> bool:
        return bool(self.readings) and self.tags != "N"

    @property
    def outline(self) -> tuple[int, int]:
        """How many numbers and words it has, which even a date in another language keeps to."""
        numbers = self.tags.count("N") + self.tags.count("Y")
        return numbers, len(self.tags) - numbers + len(self.words)


class Template(NamedTuple):
    form: Form
    fields: list[slice | int | None]  # digits, a month or weekday, or a whole decimal number
    time: re.Match[bytes] | None


@lru_cache(1 << 12)
def parse(template: bytes) -> Template:
    text = template.lower()
    if NUMERAL.fullmatch(text.decode(errors="ignore")):
        return Template(
            Form("N", (), ("n",)), [slice(0, len(text)) if text.isdigit() else None], None
        )
    if time := _TIME.search(text):
        text = text.replace(time[0], b" " * len(time[0]), 1)
    fields: list[tuple[str, slice | int | None]] = []
    words = []
    for token in _TOKEN.finditer(text):
        if token[1]:
            fields.append(("Y" if len(token[1]) == 4 else "N", slice(*token.span(1))))
        elif known := _CALENDAR.get(token[0].decode("latin1")):
            fields.append(known)
        else:
            words.append(token[0])
    fields = [field for field in fields if field[0] != "W"] or fields
    tags = "".join(tag for tag, _ in fields)
    tags = "N" if tags == "Y" else tags
    readings = [reading for reading, forms in _MEANINGS.items() if tags in forms]
    readings += _WITH_HYPHENS.get(tags, []) if b"-" in text else []
    if (not tags and not time) or (words and tags in ("M", "W", "NN")):
        readings = []
    return Template(Form(tags, tuple(words), tuple(readings)), [f for _, f in fields], time)


def form_of(cell: str) -> Form:
    return parse(re.sub(r"[0-9]", "0", cell[:80]).encode()).form


class Column:
    """A column's cells, grouped by their templates."""

    def __init__(self, cells: NDArray[np.bytes_]) -> None:
        self.cells = np.ascontiguousarray(cells)
        codes = self.cells[:, None].view(np.uint8)
        figures = codes - np.uint8(ord("0"))
        figures *= figures <= 9
        self._figures, templates = figures, (codes - figures).view(cells.dtype)[:, 0]
        starts = np.flatnonzero(np.append(True, templates[1:] != templates[:-1]))
        distinct, kinds = np.unique(templates[starts], return_inverse=True)
        kinds = kinds.astype(np.min_scalar_type(len(distinct)))  # small integers sort fast
        kinds = np.repeat(kinds, np.diff(starts, append=len(cells)))
        rows = np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1])
        self.groups = sorted(zip(map(parse, distinct.tolist()), rows, strict=True), key=_first_row)

    def text(self, row: Any) -> str:
        return str(self.cells[row].decode(errors="ignore"))

    def moments(self, reading: str) -> NDArray[np.float64]:
        """When each cell is, by one reading of their common form: NaN if there is no such day."""
        moments = np.empty(len(self.cells))
        for template, rows in self.groups:
            figures = self._figures.take(rows, axis=0)
            fields = [self._field(field, rows, figures) for field in template.fields]
            moments[rows] = _moment(dict(zip(reading, fields, strict=False)))
            if template.time:
                moments[rows] += _time_of_day(template.time, figures)
        return moments

    def _field(self, field: slice | int | None, rows: NDArray[Any], figures: Any) -> Any:
        if field is None:
            numbers = np.strings.replace(self.cells[rows], b",", b".").astype(float)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        return field if isinstance(field, int) else _number(figures[:, field])


def cycle_of(reading: str) -> float:
    """After how long days that have no year, week or date come round again."""
    return _CYCLES.get(reading, np.inf)


def _first_row(group: tuple[Template, NDArray[Any]]) -> int:
    return int(group[1][0])


def _number(figures: NDArray[np.uint8]) -> Any:
    number: Any = np.int32(0) if figures.shape[1] < 5 else np.float64(0)
    for figure in figures.T:
        number = 10 * number + figure
    return number


def _moment(fields: dict[str, Any]) -> Any:
    year, month, day = fields.get("y", 2000), fields.get("m"), fields.get("d", 1)
    if month is None:  # a count, or a year with its week or quarter
        return fields.get("y", 0) * 1000 + fields.get("n", fields.get("w", 0))
    year = np.where(year < 100, 1969 + (year + 31) % 100, year)
    months = np.clip(12 * year + month - 1, 0, 12 * 10_000).astype(int)
    starts = (np.arange(months.min(), months.max() + 2) - 12 * 1970).astype("M8[M]").astype("M8[D]")
    first, following = (starts.view(int).take(months - months.min() + step) for step in (0, 1))
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(exists, (first + day - 1) * DAY_SECONDS, np.nan)


def _time_of_day(time: re.Match[bytes], figures: NDArray[np.uint8]) -> Any:
    names = ("hour", "minute", "second", "part", "zone", "zone_minute")
    hour, minute, second, part, zone, zone_minute = (
        _number(figures[:, slice(*time.span(name))]) for name in names
    )
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == b"p")
    offset = (60 * zone + zone_minute) * (-1 if time["sign"] == b"-" else 1)
    return 60 * (60 * hour + minute - offset) + second + part / 10 ** len(time["part"] or "")
