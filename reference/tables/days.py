"""Holds each row to being a day, and the days to ascending."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from reference.errors import InputError
from reference.tables import dates
from reference.tables.bulk import Array, Texts, by_template, templates
from reference.tables.columns import SUMMARY, Columns
from reference.tables.roles import INDEXES, Role

_AS_IT_STANDS = "--order file to play the rows as they stand"


def summaries(cells: Texts) -> dict[int, str]:
    """The rows that the day columns mark `Total`, `Mean` or the like, with that word."""
    flat = cells.ravel()
    wordy = set(flat[templates(flat)[0] == flat].tolist())  # they have no digit but 0
    words = [word for word in wordy if SUMMARY.fullmatch(word.decode(errors="ignore"))]
    places = np.argwhere(np.isin(cells, words)).tolist() if words else []
    return {row: cells[row, column].decode() for row, column in places}


def arrange(
    columns: Columns, cells: Texts, place: Callable[[Any], str], order: str | None
) -> tuple[Any, Texts | None]:
    """An index that puts the rows in order, and what each is called."""
    pairs = zip(columns.having(Role.DAY), cells.T, strict=True)
    every = sorted((_Days(own, columns, index, place) for index, own in pairs), key=_Days.rank)
    names = every[0].cells if every else None
    clocks = every[:1] if every and every[0].is_dated else every
    for column in clocks:
        column.hold_to_form(strictly=order != "file")
    clocks = [column for column in clocks if column.is_ordered and order != "file"]
    # An index may be shuffled, but one that counts down shows a table that is newest first.
    counted = [column for column in clocks if not column.is_index]
    clocks = counted or [c for c in clocks if not _falls(-c.moments(order))][:1]
    if order == "date" and not clocks:
        raise InputError("--order date needs a column of dates or days: name it with --day COLUMN")
    if not clocks:
        return slice(None), names
    times = [c for c in every if order and c.form.readings == ("t",) and c not in clocks]
    keys = [c.moments(order, is_first=c is clocks[0]) for c in (*clocks, *times)]
    index = np.lexsort(keys[::-1])
    if order:
        return index, every[0].cells[index]
    if (falls := np.diff(index.argsort(kind="stable")) < 0).any():
        cause = f"follows {clocks[0].text(falls.argmax())!r}, so the days do not ascend"
        remedy = f"give --order date to sort them, or {_AS_IT_STANDS}"
        raise clocks[0].refusal(falls.argmax() + 1, f"{cause}: {remedy}")
    return slice(None), names


class _Days:
    """A column that names the days. The numbers of an index only label the rows."""

    def __init__(self, cells: Texts, columns: Columns, index: int, place: Callable[[Any], str]):
        self.cells, self._label, self._place = cells, columns.label(index), place
        self._groups = list(by_template(cells))
        self._forms = sorted((rows[0], dates.parse(shape)[0]) for shape, rows, _ in self._groups)
        counts: Counter[dates.Form] = Counter()
        for shape, rows, _ in self._groups:
            form = dates.parse(shape)[0]
            counts[form] += len(rows) * bool(form.readings)
        [(self.form, count)] = counts.most_common(1)
        self.is_ordered = 3 * count >= len(cells) or (count > 0 and len(self.form.tags) == 3)
        self.is_dated = self.is_ordered and "y" in self.form.readings[0]
        self.is_index = columns.hints.get(index) in INDEXES and self.form == dates.NUMBER

    def rank(self) -> tuple[int, ...]:
        """Full dates count first, then a year, then a month, and a weekday or a time last."""
        name, tags = self._label.casefold(), self.form.tags
        fields = len(tags) * self.is_dated
        return -fields, not self.is_ordered, "year" not in name, "month" not in name, tags in "W"

    def text(self, row: Any) -> str:
        return str(self.cells[row].decode(errors="ignore"))

    def refusal(self, row: Any, cause: str) -> InputError:
        shown = repr(self.text(row)) if self.cells[row] else "the cell"
        return InputError(f"{self._place(row)}, {self._label}: {shown} {cause}")

    def hold_to_form(self, *, strictly: bool) -> None:
        example = next(self.text(row) for row, form in self._forms if form == self.form)
        for row, form in self._forms:
            if not self.cells[row]:
                raise self.refusal(row, "is empty: name the day")
            if self.is_ordered and form.outline != self.form.outline:
                raise self.refusal(row, f"is not a day like {example!r}: mend or delete the row")
            if self.is_ordered and strictly and form != self.form:
                cause = f"cannot be compared with {example!r}: delete the row if it is not a day"
                raise self.refusal(row, f"{cause}, or give {_AS_IT_STANDS}")

    def moments(self, order: str | None, *, is_first: bool = True) -> Array:
        """When each row is. Of the readings, one that keeps an order is taken."""
        readings = self._readings()
        cycle = dates.CYCLES.get(self.form.readings[0], np.inf)
        best = min((_unwrapped(moments, cycle) for moments in readings), key=_falls)
        if not order or (is_first and not _falls(best)):
            return best
        readings = [moments for moments in readings if not _falls(-moments)] or readings
        orders = np.argsort(readings, kind="stable")
        if (orders != orders[0]).any() or (is_first and np.ptp(readings[0]) > cycle / 2):
            cause = "the dates can be sorted in more than one way: write them as 2024-03-01"
            raise InputError(f"{cause}, or give {_AS_IT_STANDS}")
        return readings[0]

    def _readings(self) -> list[Array]:
        """When each row is, by each reading under which the calendar has them all."""
        readings = np.empty((len(self.form.readings), len(self.cells)))
        for moments, reading in zip(readings, self.form.readings, strict=True):
            for shape, rows, figures in self._groups:
                moments[rows] = dates.moments(shape, figures, reading)
        exist = np.isfinite(readings)
        if not (possible := list(readings[exist.all(axis=1)])):
            cause = f"is not a day of the calendar: mend it, or give {_AS_IT_STANDS}"
            raise self.refusal(exist.argmin(axis=1).max(), cause)
        return dates.run_together(possible[0]) if self.form == dates.NUMBER else possible


def _falls(moments: Array) -> int:
    return int(np.count_nonzero(np.diff(moments) < 0))


def _unwrapped(moments: Array, cycle: float) -> Array:
    """A fall of over half the cycle, as from December to January, begins the next one."""
    wraps = np.diff(moments, prepend=moments[0]) < -cycle / 2
    return moments + cycle * wraps.cumsum() if wraps.any() else moments
