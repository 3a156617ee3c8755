"""Lists, arrays and frames as NumPy arrays of the right shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.days import read_day
from reference.errors import InputError, located
from reference.settings import Settings, listed


def as_arrays(settings: Settings, values: Any, outcomes: Any) -> tuple[NDArray[Any], Any]:
    """A days × columns array, and for advice an array with an outcome a day (else None).

    The dtype is bool, an integer type, float64, or object holding Fractions. A numeric array
    passes through with no copy and no scan, so its entries are still to be checked for range.
    """
    rows = listed("the table", values)
    labels = listed("outcomes", outcomes) if settings.takes_advice else [None] * len(rows)
    if len(labels) != len(rows):
        raise InputError(f"there are {len(rows)} days of advice but {len(labels)} outcomes")
    table = np.empty((len(rows), settings.columns), np.int8 if settings.takes_advice else object)
    for index, (row, outcome) in enumerate(zip(rows, labels, strict=True)):
        with located(f"day {index + 1}"):
            table[index] = read_day(settings, row, outcome).values.fractions()
    return table, np.array(labels, np.int8) if settings.takes_advice else None
