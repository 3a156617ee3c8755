"""How a day is written, and when it is."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from reference.tables.bulk import Array, whole
from reference.tables.cells import NUMERAL

_MONTHS = b"january february march april may june july august september october november december"
_WEEKDAYS = b"monday tuesday wednesday thursday friday saturday sunday"
_CALENDAR = {
    name[:length]: (tag, number)
    for tag, names in (("M", _MONTHS), ("W", _WEEKDAYS))
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, 5, 9)
}
_TIME = re.compile(
    rb"(?:(?<=0)t)?(00?):(00)(?::(00)(?:[.,](0+))?)?(?:\W*(?P<half>[ap])\.?m\b\.?)?"
    rb" ?(?:z|utc|gmt)?(?: ?(?P<sign>[-+])(00)(?::?(00))?)?"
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
CYCLES = {"t": _DAY, "w": 7 * _DAY, **dict.fromkeys(("m", "md", "dm"), 366 * _DAY)}


class Form(NamedTuple):
    """Cells of one form can be compared."""

    tags: str
    words: tuple[bytes, ...]  # other than months and weekdays
    readings: tuple[str, ...]  # what its fields may mean, such as "dmy". None, if it is no day
    outline: tuple[int, int]  # how many numbers and words, which any language keeps to


NUMBER = Form("N", (), ("as it is",), (1, 0))


@lru_cache(1 << 12)
def parse(template: bytes) -> tuple[Form, list[Any], Any]:
    """The form, its fields as spans of digits or as numbers, and where its time of day is."""
    text = template.lower()
    if NUMERAL.fullmatch(text.decode(errors="ignore")):
        return NUMBER, [], None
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
    return parse(re.sub(r"[0-9]", "0", cell[:80]).encode())[0]


def is_day(cell: str) -> bool:
    """A date or time, or a word and a count, such as Day 3."""
    form = form_of(cell)
    if form.tags in ("N", "NN"):
        return bool(re.fullmatch(r"[^\W\d]+[ #-]*\d+|\d+(st|nd|rd|th)|\d\d?[/-]\d\d?", cell))
    return bool(form.readings) or "Y" in form.tags


def moments(template: bytes, figures: Array, reading: str) -> Any:
    """When the cells of one template are: a date in seconds, or NaN if the calendar lacks it."""
    form, fields, time = parse(template)
    if template.isdigit():
        return whole(figures, range(len(template)), float)
    if form == NUMBER:
        codes = figures[:, : len(template)] + np.frombuffer(template.replace(b",", b"."), "u1")
        return codes.view(f"S{len(template)}")[:, 0].astype(float)
    numbers = (f if isinstance(f, int) else whole(figures, f, float) for f in fields)
    midnight = _midnight(**dict(zip(reading, numbers, strict=False)))
    if not time:
        return midnight
    spans = (range(*time.span(group)) for group in (1, 2, 3, 4, 7, 8))
    hour, minute, second, part, zone, zone_minute = (whole(figures, s, float) for s in spans)
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == b"p")
    minute -= (60 * zone + zone_minute) * (-1 if time["sign"] == b"-" else 1)
    return midnight + 60 * (60 * hour + minute) + second + part / 10 ** len(time[4] or "")


def _midnight(y: Any = 2000, m: Any = None, d: Any = 1, n: Any = 0, w: Any = 0) -> Any:
    if m is None:  # a weekday, a count, or a year with its week or quarter
        return ((y - 2000) * 1000 + n + w) * _DAY
    y = y + (y < 100) * 1900 + (y < 69) * 100
    month = np.asarray(np.minimum(12 * (y - 1970) + m - 1, 1e6), int).view("M8[M]")
    first, following = (each.astype("M8[D]").view(int) for each in (month, month + 1))
    exists = (y < 10_000) & (m >= 1) & (m <= 12) & (d >= 1) & (d <= following - first)
    return np.where(exists, (first + d) * _DAY, np.nan)


def run_together(numbers: Array) -> list[Array]:
    """Numbers such as 01032024 and 010324 are dates, if the calendar has every one of them."""
    if not 10_100 <= numbers.min() <= numbers.max() < 32e6 or (numbers % 1).any():
        return [numbers]
    has_century = numbers.min() >= 10**6
    rest, year = np.divmod(numbers, 10_000 if has_century else 100)
    first, second = np.divmod(rest, 100)
    dates = [_midnight(year, first, second), _midnight(year, second, first)]
    dates = [each for each in dates if np.isfinite(each).all() and (year % 1900 < 200).all()]
    return dates if dates and has_century else [numbers, *dates]  # 240301 sorts as a number
