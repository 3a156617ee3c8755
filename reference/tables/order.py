"""Which rows are days, and in which order they are played."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.errors import InputError
from reference.tables.dates import Column, Form, cycle_of

SUMMARY = re.compile(
    r"\W*(?:(?:grand |sub-?)?totals?|sums?|summe|gesamt|[σ∑]|mean|average|avg|median|min|max|std)"
    r"(?: (?:cost|gain|loss|mistake)s?)?\W*",
    re.IGNORECASE,
)
_AS_IT_STANDS = "give --order file to play the rows as they stand"

Moments = NDArray[np.float64]


class Days(NamedTuple):
    """A column that names the days."""

    cells: Column
    position: int
    name: str
    is_index: bool  # its numbers only label the rows, and need not ascend
    place: Callable[[int, int], str]  # of a row and column, in words

    def refusal(self, row: Any, cause: str) -> InputError:
        return InputError(f"{self.place(row, self.position)}: {self.cells.text(row)!r} {cause}")


def summaries(columns: Iterable[NDArray[np.bytes_]]) -> dict[int, str]:
    """The rows whose day is `Total`, `Mean` or the like."""
    found: dict[int, str] = {}
    for cells in columns:
        rows = np.flatnonzero(cells.astype("S1").view(np.uint8) - np.uint8(ord("0")) > 9)
        texts = {name: name.decode(errors="ignore") for name in set(cells[rows].tolist())}
        words = [name for name, text in texts.items() if SUMMARY.fullmatch(text)]
        found |= {row: texts[cells[row]] for row in rows[np.isin(cells[rows], words)].tolist()}
    return dict(sorted(found.items()))


def arrange(columns: Sequence[Days], order: str | None) -> tuple[Days | None, Any]:
    """The column that tells the days apart, if any, and an index that puts the rows in order."""
    forms = [(column, form) for column in columns if (form := _form(column.cells))]
    dated = [pair for pair in forms if "y" in pair[1].readings[0]]
    clocks = [max(dated, key=lambda pair: len(pair[1].tags))] if dated else sorted(forms, key=_rank)
    for column in [column for column, _ in clocks] if dated else columns:
        if (empty := column.cells.cells == b"").any():
            place = column.place(int(empty.argmax()), column.position)
            raise InputError(f"{place}: the cell is empty: name the day, or delete the row")
    for column, form in clocks:
        _hold_to_form(column, form, strictly=order != "file")
    first = clocks[0][0] if clocks else None
    clocks = [(c, form) for c, form in clocks if form.tags != "N" or form.words or not c.is_index]
    if order == "date" and not clocks:
        raise InputError("--order date needs a column of dates or days: name it with --day COLUMN")
    if order == "file" or not clocks:
        return first, slice(None)
    choices = list(product(*(_readings(column, form) for column, form in clocks)))
    falls = [_steps([_unwrapped(*key) for key in keys]) < 0 for keys in choices]
    if not all(fall.any() for fall in falls):
        return clocks[0][0], slice(None)
    if order is None:
        column, row = clocks[0][0], max(fall.argmax() for fall in falls)
        raise column.refusal(
            row + 1,
            f"follows {column.cells.text(row)!r}, so the days do not ascend: give --order date to "
            "sort them, or --order file to play the rows as they stand",
        )
    times = [c.cells.moments("t") for c, form in forms if dated and _is_all_times(c.cells)]
    return clocks[0][0], _sorted(choices, times)


def _form(cells: Column) -> Form | None:
    """How the days are written. None, where the cells are mere names."""
    counts: Counter[Form] = Counter()
    for template, rows in cells.groups:
        if template.form.readings:
            counts[template.form] += len(rows)
    for form, count in counts.most_common(1):
        if len(form.tags) == 3 or 3 * count >= len(cells.cells):
            return form
    return None


def _rank(clock: tuple[Days, Form]) -> tuple[bool, bool, bool]:
    """A year counts before a month, and a weekday or a time of day last."""
    name = clock[0].name.casefold()
    return "year" not in name, "month" not in name, clock[1].tags in ("W", "")


def _hold_to_form(column: Days, form: Form, *, strictly: bool) -> None:
    example = next(column.cells.text(rows[0]) for t, rows in column.cells.groups if t.form == form)
    for template, rows in column.cells.groups:
        if template.form.outline != form.outline:
            raise column.refusal(rows[0], f"is not a day like {example!r}: mend or delete the row")
        if strictly and template.form != form:
            cause = f"cannot be compared with {example!r}: delete the row if it is not a day, or"
            raise column.refusal(rows[0], f"{cause} {_AS_IT_STANDS}")


def _is_all_times(cells: Column) -> bool:
    return all(template.form.readings == ("t",) for template, _ in cells.groups)


def _readings(column: Days, form: Form) -> list[tuple[Moments, float]]:
    """The moments and their cycle, by each reading under which every cell is a day."""
    readings = [(column.cells.moments(reading), cycle_of(reading)) for reading in form.readings]
    if possible := [reading for reading in readings if not np.isnan(reading[0]).any()]:
        return possible
    row = max(np.isnan(moments).argmax() for moments, _ in readings)
    raise column.refusal(row, f"is not a day of the calendar: mend it, or {_AS_IT_STANDS}")


def _unwrapped(moments: Moments, cycle: float) -> Moments:
    """A fall of over half the cycle, as from December to January, begins the next one."""
    wraps = np.diff(moments, prepend=moments[0]) < -cycle / 2
    return moments + cycle * wraps.cumsum() if wraps.any() else moments


def _steps(keys: Sequence[Moments]) -> Moments:
    """From each row to the next, the change in the first key that changes."""
    steps = np.diff(keys[0])
    for key in keys[1:]:
        steps = np.where(steps, steps, np.diff(key))
    return steps


def _sorted(choices: Sequence[Sequence[tuple[Moments, float]]], times: list[Moments]) -> Any:
    newest_first = [keys for keys in choices if (_steps([m for m, _ in keys]) <= 0).all()]
    choices = newest_first or choices
    orders = [np.lexsort([*(moments for moments, _ in keys), *times][::-1]) for keys in choices]
    wraps = any(np.ptp(moments) > cycle / 2 for keys in choices for moments, cycle in keys)
    if wraps or any((order != orders[0]).any() for order in orders):
        raise InputError(
            "the dates can be sorted in more than one way: write them as 2024-03-01, or "
            f"{_AS_IT_STANDS}"
        )
    return orders[0]
