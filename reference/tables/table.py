"""A table as it is played: what files and frames both come to."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reference.errors import InputError
from reference.fast import entries
from reference.tables.columns import Columns, Reading, Role
from reference.tables.dates import Column
from reference.tables.order import Days, arrange

_SUSPECTS = 10  # rows that are tried as totals, so that the time stays linear


class Table(NamedTuple):
    values: NDArray[Any]  # as `as_arrays` gives them
    outcomes: NDArray[Any] | None
    experts: list[str]
    outcome: str | None = None  # the column's name
    day_names: NDArray[np.bytes_] | None = None  # in UTF-8
    left_out: tuple[str, ...] = ()  # the other columns and lines, in words


def table_of(
    values: NDArray[Any],
    outcomes: NDArray[Any] | None,
    day_cells: Mapping[int, NDArray[np.bytes_]],
    columns: Columns,
    reading: Reading,
    place: Callable[[int, int], str],
) -> Table:
    """Holds each row to being a day, and puts the days in order. `place` takes a row and column."""
    names = columns.names
    days = [
        Days(Column(cells), index, names[index], columns.others[index] is Role.INDEX, place)
        for index, cells in day_cells.items()
    ]
    clock, order = arrange(days, reading.order)
    if clock is None and reading.holds != "advice":
        _refuse_summary(values, is_named=bool(days))
    others = columns.having(Role.DAY, Role.INDEX, Role.UNUSED)
    return Table(
        values[order],
        None if outcomes is None else outcomes[order],
        [names[index] for index in columns.experts] if columns.others or reading.experts else names,
        next((names[index] for index in columns.having(Role.OUTCOME)), None),
        (clock or days[0]).cells.cells[order] if days else None,
        tuple(names[index] or f"column {index + 1} (an index)" for index in others),
    )


def _refuse_summary(values: NDArray[Any], *, is_named: bool) -> None:
    """Where no column tells a day from a total, only the numbers can.

    Among rows with no names, only a sum at the end is likely.
    """
    first = entries.doubles(values[:, 0])
    rows = np.arange(2 if is_named else max(3, len(values) - 1), len(values))
    for word, power in [("sum", 0), ("mean", 1)][: 1 + is_named]:
        fits = np.isclose(first.cumsum()[rows - 1] / rows**power, first[rows], 1e-9, 0)
        for row in rows[fits][:_SUSPECTS]:
            days, own = entries.doubles(values[:row]), entries.doubles(values[row])
            telling = (own != own.round()) & (days != own).all(axis=0)
            if telling.sum() > 1 and np.allclose(days.sum(axis=0) / row**power, own, 1e-9):
                raise InputError(
                    f"{'the last row' if row == rows[-1] else f'day {row + 1}'} is the {word} of "
                    "the rows above it: delete it if it is no day, or number the days"
                )
