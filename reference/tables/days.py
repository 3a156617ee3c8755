"""How a day is written, which rows are days, and in which order they are played."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from reference.errors import InputError
from reference.tables.bulk import Array, Texts, by_template, templates, whole
from reference.tables.cells import NUMERAL

SUMMARY = re.compile(
    r"(?i)\W*(?:(?:grand |sub-?)?totals?|sums?|summe|gesamt|[σ∑]|mean|average|avg|median|min|max"
    r"|std)(?: (?:cost|gain|loss|mistake)s?)?\W*"
)
_MONTHS = b"january february march april may june july august september october november december"
_WEEKDAYS = b"monday tuesday wednesday thursday friday saturday sunday"
_CALENDAR = {
    name[:length]: (tag, number)
    for tag, names in (("M", _MONTHS), ("W", _WEEKDAYS))
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, 5, 9)
}
_TIME = re.compile(
    rb"(?:(?<=0)t)?(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<part>0{1,9})0*)?)?"
    rb"(?:\W*(?P<half>[ap])\.?m\b\.?)? ?(?:z|utc|gmt|[a-z]{1,3}[sd]?t\b)?"
    rb"(?: ?(?P<sign>[-+])(?P<zone>00)(?::?(?P<zone_minute>00))?)?"
)
# What the fields may mean, by their tags: Y is four digits, N other digits, M a month, W a weekday.
_MEANINGS = {
    "ymd": ("YNN", "YMN", "NNN-"),  # the last as in 24-03-01
    "dmy": ("NMY", "NMN", "NNY", "NNN"),
    "mdy": ("MNY", "MNN", "NNY", "NNN"),
    "my": ("MY", "MN-"),
    "dm": ("NM", "NN"),
    "md": ("MN", "NN"),
    **{tags.lower(): (tags,) for tags in ("YM", "YN", "NY", "M", "W", "N")},
}
_DAY = 86_400.0  # seconds
_CYCLES = {"w": 7, "t": _DAY, **dict.fromkeys(("m", "md", "dm"), 366 * _DAY)}
_MONTH_STARTS = np.arange("2000-01", "2400-02", dtype="M8[M]").astype("M8[D]").view(np.int64)
_AS_IT_STANDS = "--order file to play the rows as they stand"


class Form(NamedTuple):
    """Cells of one form can be compared."""

    tags: str
    words: tuple[bytes, ...]  # other than months and weekdays
    readings: tuple[str, ...]  # what its fields may mean, such as "dmy". None, if it is no day
    outline: tuple[int, int]  # how many numbers and words, which any language keeps to


@lru_cache(1 << 12)
def _parse(template: bytes) -> tuple[Form, list[Any], Any]:
    """The form, its fields as spans of digits or as numbers, and where its time of day is."""
    text = template.lower()
    if NUMERAL.fullmatch(text.decode(errors="ignore")) and not text.isdigit():
        return Form("N", (), ("n",), (1, 0)), [None], None
    if time := _TIME.search(text):
        text = text.replace(time[0], b" " * len(time[0]), 1)
    fields: list[tuple[str, Any]] = []
    words = []
    for token in re.finditer(rb"(0+)(?:st|nd|rd|th)?|[a-z\x80-\xff]+", text):
        if token[1]:
            fields.append(("Y" if len(token[1]) == 4 else "N", range(*token.span(1))))
        elif token[0] in _CALENDAR:
            fields.append(_CALENDAR[token[0]])
        else:
            words.append(token[0])
    fields = [field for field in fields if field[0] != "W"] or fields
    tags = re.sub("^Y$", "N", "".join(tag for tag, _ in fields))
    spellings = {tags, tags + "-" * (b"-" in text)} - ({"M", "W", "NN"} if words else set())
    readings = [reading for reading, forms in _MEANINGS.items() if spellings & set(forms)]
    numbers = tags.count("N") + tags.count("Y")
    outline = numbers, len(fields) + len(words) - numbers
    form = Form(tags, tuple(words), ("t",) if time and not tags else tuple(readings), outline)
    return form, [field for _, field in fields], time


def form_of(cell: str) -> Form:
    return _parse(re.sub(r"[0-9]", "0", cell[:80]).encode())[0]


def is_day(cell: str) -> bool:
    """A date or time, or a word and a count, such as Day 3."""
    form = form_of(cell)
    if form.tags in ("N", "NN"):
        return bool(re.fullmatch(r"[^\W\d]+[ #-]*\d+|\d+(st|nd|rd|th)|\d\d?[/-]\d\d?", cell))
    return bool(form.readings) or "Y" in form.tags


def summaries(cells: Texts) -> dict[int, str]:
    """The rows that the day columns mark `Total`, `Mean` or the like, with that word."""
    flat = cells.ravel()
    wordy = set(flat[templates(flat)[0] == flat].tolist())  # they have no digit but 0
    words = [word for word in wordy if SUMMARY.fullmatch(word.decode(errors="ignore"))]
    places = np.argwhere(np.isin(cells, words)).tolist() if words else []
    return {row: cells[row, column].decode() for row, column in places}


class Days:
    """A column that names the days. The numbers of an index only label the rows."""

    def __init__(self, cells: Texts, name: str, is_index: bool, place: Callable[[Any], str]):
        self.cells, self.name, self.is_index, self._place = cells, name, is_index, place
        self._groups = [(_parse(shape), rows, digits) for shape, rows, digits in by_template(cells)]
        self._firsts = sorted((rows[0], form) for (form, _, _), rows, _ in self._groups)
        counts: Counter[Form] = Counter()
        for (form, _, _), rows, _ in self._groups:
            counts[form] += len(rows) * bool(form.readings)
        [(self.form, count)] = counts.most_common(1)
        self.is_ordered = 3 * count >= len(cells) or (count > 0 and len(self.form.tags) == 3)
        self.is_dated = self.is_ordered and "y" in self.form.readings[0]
        self.holds_times = all(form.readings == ("t",) for form in counts)

    def rank(self) -> tuple[int, ...]:
        """Full dates count first, then a year, then a month, and a weekday or a time last."""
        name, tags = self.name.casefold(), self.form.tags
        fields = len(tags) * self.is_dated
        return -fields, not self.is_ordered, "year" not in name, "month" not in name, tags in "W"

    def text(self, row: Any) -> str:
        return str(self.cells[row].decode(errors="ignore"))

    def refusal(self, row: Any, cause: str) -> InputError:
        return InputError(f"{self._place(row)}: {self.text(row)!r} {cause}")

    def hold_to_form(self, *, strictly: bool) -> None:
        example = next(self.text(row) for row, form in self._firsts if form == self.form)
        for row, form in self._firsts:
            if not self.cells[row]:
                raise InputError(f"{self._place(row)}: the cell is empty: name the day")
            if self.is_ordered and form.outline != self.form.outline:
                raise self.refusal(row, f"is not a day like {example!r}: mend or delete the row")
            if self.is_ordered and strictly and form != self.form:
                cause = f"cannot be compared with {example!r}: delete the row if it is not a day"
                raise self.refusal(row, f"{cause}, or give {_AS_IT_STANDS}")

    def readings(self) -> list[tuple[Array, float]]:
        """When each row is, and after how long such days recur, by each reading that fits all."""
        readings = [(self._moments(r), _CYCLES.get(r, np.inf)) for r in self.form.readings]
        if self.form.tags == "N":
            readings = [(moments, np.inf) for moments in _run_together(readings[0][0])]
        if possible := [reading for reading in readings if np.isfinite(reading[0]).all()]:
            return possible
        row = max(np.isfinite(moments).argmin() for moments, _ in readings)
        raise self.refusal(row, f"is not a day of the calendar: mend it, or give {_AS_IT_STANDS}")

    def _moments(self, reading: str) -> Array:
        moments = np.empty(len(self.cells))
        for (_, fields, time), rows, figures in self._groups:
            if fields == [None]:
                moments[rows] = np.strings.replace(self.cells[rows], b",", b".").astype(float)
                continue
            kind = float if reading == "n" else np.int32
            numbers = (f if isinstance(f, int) else whole(figures, f, kind) for f in fields)
            named = dict(zip(reading, numbers, strict=False))
            moments[rows] = _moment(**named) + (_time_of_day(time, figures) if time else 0)
        return moments


def _moment(y: Any = 2000, m: Any = None, d: Any = 1, n: Any = 0, w: Any = None) -> Any:
    """NaN, where the calendar has no such day."""
    if m is None:  # a weekday, a count, or a year with its week or quarter
        return w or (y - 2000) * 1000 + n
    y = y + (y < 100) * 1900 + (y < 69) * 100
    cycles = y // 400  # after which the calendar repeats
    month = 12 * (y - 400 * cycles) + m
    first, following = (_MONTH_STARTS.take(each, mode="clip") for each in (month - 1, month))
    exists = (m >= 1) & (m <= 12) & (d >= 1) & (d <= following - first)
    return np.where(exists, (146_097 * cycles + first + d) * _DAY, np.nan)


def _time_of_day(time: re.Match[bytes], figures: Array) -> Any:
    spans = map(time.span, ("hour", "minute", "second", "part", "zone", "zone_minute"))
    numbers = (whole(figures, range(*span), np.int32) for span in spans)
    hour, minute, second, part, zone, zone_minute = numbers
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == b"p")
    offset = (60 * zone + zone_minute) * (-1 if time["sign"] == b"-" else 1)
    return 60 * (60 * hour + minute - offset) + second + part / 10 ** len(time["part"] or "")


def _run_together(numbers: Array) -> list[Array]:
    """Numbers such as 01032024 and 010324 are dates, if the calendar has every one of them."""
    if not 10_100 <= numbers.min() <= numbers.max() < 32e6 or (numbers % 1).any():
        return [numbers]
    has_century = numbers.min() >= 10**6
    rest, year = np.divmod(numbers.astype(int), 10_000 if has_century else 100)
    first, second = np.divmod(rest, 100)
    dates = [_moment(year, first, second), _moment(year, second, first)]
    dates = [each for each in dates if np.isfinite(each).all() and (year % 1900 < 200).all()]
    return dates if dates and has_century else [numbers, *dates]  # 240301 sorts as a number


def arrange(columns: Sequence[Days], order: str | None) -> Any:
    """Holds each row to being a day, and gives an index that puts the rows in order."""
    clocks = columns[:1] if columns and columns[0].is_dated else columns
    for column in clocks:
        column.hold_to_form(strictly=order != "file")
    if order == "file":
        return slice(None)
    clocks = [column for column in clocks if column.is_ordered]
    # An index may be shuffled, but one that counts down shows a table that is newest first.
    counted = [c for c in clocks if not c.is_index or c.form.tags != "N" or c.form.words]
    clocks = counted or [c for c in clocks if (np.diff(c.readings()[0][0]) <= 0).all()][:1]
    if order and not clocks:
        raise InputError("--order date needs a column of dates or days: name it with --day COLUMN")
    choices = list(product(*(column.readings() for column in clocks)))
    falls = [_falls([_unwrapped(*key) for key in keys]) for keys in choices]
    if not all(np.any(fall) for fall in falls):
        return slice(None)
    if order is None:
        row = max(fall.argmax() for fall in falls)
        cause = f"follows {clocks[0].text(row)!r}, so the days do not ascend: give --order date"
        raise clocks[0].refusal(row + 1, f"{cause} to sort them, or {_AS_IT_STANDS}")
    times = [c.readings()[0][0] for c in columns if c.holds_times and clocks[0].is_dated]
    choices = [keys for keys in choices if not np.any(_falls([-m for m, _ in keys]))] or choices
    orders = [np.lexsort([*(moments for moments, _ in keys), *times][::-1]) for keys in choices]
    wraps = any(np.ptp(moments) > cycle / 2 for keys in choices for moments, cycle in keys)
    if wraps or np.any(orders != orders[0]):
        cause = "the dates can be sorted in more than one way: write them as 2024-03-01"
        raise InputError(f"{cause}, or give {_AS_IT_STANDS}")
    return orders[0]


def _unwrapped(moments: Array, cycle: float) -> Array:
    """A fall of over half the cycle, as from December to January, begins the next one."""
    wraps = np.diff(moments, prepend=moments[0]) < -cycle / 2
    return moments + cycle * wraps.cumsum() if wraps.any() else moments


def _falls(keys: Sequence[Array]) -> Any:
    """From each row to the next, whether the first key that changes falls."""
    falls: Any = False
    for key in reversed(keys):
        falls = (key[1:] < key[:-1]) | ((key[1:] == key[:-1]) & falls)
    return falls
