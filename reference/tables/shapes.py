"""Refuses tables that may not have a row for each day and a column for each expert."""

import re
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from reference.errors import InputError
from reference.fast.entries import doubles
from reference.tables.bulk import Array
from reference.tables.cells import NUMERAL
from reference.tables.columns import Columns, ends
from reference.tables.dates import form_of, is_day
from reference.tables.roles import INDEXES, TIMES, Role, suggests

TELLING = 100  # rows or columns, to judge a table by
_RESHAPE = "give it a row a day and a column an expert, or name the experts with --experts"
_NO_EXPERT = "not like an expert: name the experts with --experts"
_SUSPECTS = 10  # names that are tried as days, and rows as totals, so that the time stays linear
_NAMES, _NUMBERED, _UNNAMED, _DATED = range(4)  # each is more like days than the one before


class OutcomeError(InputError):
    """The table may hold another kind of feedback, with this column as its outcome, if any."""

    def __init__(self, message: str, column: str | None) -> None:
        super().__init__(message)
        self.column = column


def refuse_by_names(columns: Columns) -> None:
    """An outcome that is missing or among the experts, a column a day, or a row an expert."""
    names, reading, outcomes = columns.names, columns.reading, columns.having(Role.OUTCOME)
    hints = {i: h for i, h in columns.hints.items() if i not in columns.roles}
    like = [names[index] for index in hints if hints[index] in ("outcome", "result")]
    like = [name for name in like if name not in "yY" or not {"x", "X"} & set(names)]  # x, y, z
    if len(outcomes) > 1:
        raise InputError(f"{len(outcomes)} columns are named 'outcome': pick one with --outcome")
    if reading.has_outcomes and not outcomes and not reading.outcomes_apart:
        cause = f"no column is named 'outcome', among {ends(names)}"
        raise OutcomeError(f"{cause}: name it with --outcome COLUMN", next(iter(like), None))
    # Experts that are all named alike, such as result_a and result_b, are no outcome.
    if like and (any(map(str.isalpha, like)) or not len(like) == len(columns.experts) > 1):
        raise OutcomeError(f"column {like[0]!r} looks like an outcome, {_NO_EXPERT}", like[0])
    if totals := [index for index in hints if hints[index] == "total"]:
        raise InputError(f"{columns.label(totals[0])} looks like a total, {_NO_EXPERT}")
    if not columns.experts:
        raise InputError(f"none of the columns {ends(names)} holds an expert")
    if unnamed := [index for index in hints if hints[index] == "unnamed"]:
        raise InputError(f"column {unnamed[0] + 1} has no name, and is not an index: {_RESHAPE}")
    is_upright = reading.experts or reading.day is not None or (outcomes and reading.header)
    if not is_upright and len(columns.experts) > 1:
        _refuse_transposed(columns)
    if not reading.experts and len(columns.experts) <= 3:
        _refuse_long_form(columns)


def _refuse_transposed(columns: Columns) -> None:
    """The rows must be named more like days than the columns are, or as much if a name says so."""
    headings = [columns.names[index] for index in columns.experts[:_SUSPECTS]]
    across, days = min(map(_likeness, headings)), columns.having(Role.DAY)
    for index in days:
        hint, cells = columns.hints.get(index), columns.sample(index)
        down = _NAMES if hint == "who" else max(map(_likeness, cells))
        if NUMERAL.fullmatch(cells[0]):
            down = _UNNAMED if hint in INDEXES else _DATED
        if down + (hint in TIMES or down == _DATED) > across:
            return
    if across == _DATED:
        raise InputError(f"the header names days, {ends(headings)}: {_RESHAPE}")
    if days:
        cause = f"{columns.label(days[0])} says whose row each is, or else names the days"
        raise InputError(f"{cause}: transpose the table, or give {columns.as_day(days[0])}")


def _likeness(name: str) -> int:
    stem, form = re.sub(r"[\W\d_]+$", "", name[:80]), form_of(name)
    hint = suggests(stem) if 1 < len(stem) < len(name) else None  # of a name such as day1
    if hint in TIMES or (form.tags != "N" and is_day(name)):
        return _DATED
    return _NUMBERED if form.tags and hint != "who" else _NAMES


def _refuse_long_form(columns: Columns) -> None:
    """A column of names or whole numbers that recur is named `expert`, or alone takes turns."""
    days, sample, hints = columns.having(Role.DAY), columns.sample, columns.hints
    untimed = [index for index in (*days, *columns.experts) if hints.get(index) not in TIMES]
    named = [index for index in untimed if _recurs(sample(index))]
    found = [i for i in named if hints.get(i) == "who"]
    found = found or [i for i in named if any(_takes_turns(sample(i), sample(day)) for day in days)]
    if len(found) == 1:
        raise InputError(f"{columns.label(found[0])} says whose row each is: {_RESHAPE}")


def _recurs(cells: list[str]) -> bool:
    return 1 < len(set(cells)) < len(cells) and not re.search(r"\d[.,/:%]", " ".join(cells))


def _takes_turns(cells: list[str], days: list[str]) -> bool:
    """Whether the cells run through the same few names on each day."""
    names = list(dict.fromkeys(cells))
    turns = [list(compress(cells, map(day.__eq__, days))) for day in dict.fromkeys(days)]
    return turns[:2] == [names, names] and all(turn == names[: len(turn)] for turn in turns)


def counts_from_zero(row: Sequence[str]) -> bool:
    return all(cell == str(index) for index, cell in enumerate(row))


def refuse_doubtful_start(columns: Columns, line: int) -> None:
    """With no header and no date, the first row may yet be a header of numbers."""
    first = [columns.sample(index)[0] for index in range(len(columns.names))[:TELLING]]
    if any(form_of(columns.sample(day)[0]).tags != "N" for day in columns.having(Role.DAY)):
        return
    is_unlike = _is_unlike(*zip(*map(columns.sample, columns.experts[:TELLING]), strict=True))
    if is_unlike or counts_from_zero(first):
        raise InputError(
            f"line {line} {'is unlike the others' if is_unlike else 'counts from 0'}, so it could "
            "be a header or the first day: say which, with --header or --no-header"
        )
    is_open = len(first) > 1 and 0 not in columns.roles and not columns.reading.experts
    if is_open and columns.sample(0) == ["0", "1"]:
        raise InputError(
            "the first column is 0, 1, so it could be an index or an expert: give --day 1, or "
            "--no-header to take it as an expert"
        )


def _is_unlike(own: Sequence[str], *below: Sequence[str]) -> bool:
    """Whether its numbers have other places than the rest, or it alone ascends as rates would."""
    if len(below) < 2 or not len(set(own)) == len(own) > 1:
        return False
    # Long numbers differ in their places by chance.
    own_places, places = (
        {min(6, len(cell.replace(",", ".").partition(".")[2])) for cell in cells}
        for cells in (own, chain(*below))
    )
    steps, *later = (
        np.diff([float(c.replace(",", ".")) if NUMERAL.fullmatch(c) else np.nan for c in row])
        for row in (own, *below)
    )
    is_grid = steps.min() > 0 and len(own) >= (4 if np.allclose(steps, steps[0]) else 6)
    is_telling = len(below) > 4 or (len(places) == 1 and steps.min() > 0)
    has_other_places = places == {0} != own_places or (is_telling and places.isdisjoint(own_places))
    return bool(has_other_places or (is_grid and not any(row.min() > 0 for row in later)))


def refuse_by_numbers(values: Array, columns: Columns) -> None:
    """An outcome under any name, and a total where no column tells it from a day."""
    reading, days = columns.reading, columns.having(Role.DAY)
    if reading.holds == "advice" or not len(values):
        return
    if not reading.has_outcomes and not reading.experts:
        _refuse_forecasts(doubles(values[:TELLING, :1000]), columns)
    if any(form_of(columns.sample(day)[0]).readings for day in days):
        return
    first = doubles(values[:, 0])  # among rows with no names, only a sum at the end is likely
    rows = np.arange(2 if days else max(3, len(values) - 1), len(values))
    for word, power in [("sum", 0), ("mean", 1)][: 1 + bool(days)]:
        fits = np.isclose(first.cumsum()[rows - 1] / rows**power, first[rows], 1e-9, 0)
        for row in rows[fits][:_SUSPECTS]:
            above, own = doubles(values[:row]), doubles(values[row])
            telling = (own != own.round()) & (above != own).all(axis=0)
            if telling.sum() > 1 and np.allclose(above.sum(axis=0) / row**power, own, 1e-9):
                raise InputError(
                    f"{'the last row' if row == rows[-1] else f'day {row + 1}'} is the {word} of "
                    "the rows above it: delete it if it is no day, or number the days"
                )


def _refuse_forecasts(top: Array, columns: Columns) -> None:
    """Chances beside a single column of 0 and 1 are more likely forecasts of it than costs."""
    is_binary = ((top == 0) | (top == 1)).all(axis=0) & top.any(axis=0) & ~top.all(axis=0)
    if is_binary.sum() != 1 or len(top) < (4 if is_binary[-1] and len(is_binary) > 2 else 10):
        return
    chances, index = top[(top > 0) & (top < 1)], columns.experts[is_binary.argmax()]
    if len(chances) > 0.9 * (top.size - len(top)) and len(set(chances.tolist())) > 4:
        cause = f"{columns.label(index)} alone holds just 0 and 1, so it looks like an outcome"
        raise OutcomeError(f"{cause}, {_NO_EXPERT}", columns.names[index])
