"""The best sequence of experts, when each switch from one to another has a price."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from gmpy2 import mpq

from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.fast import entries
from reference.fast.scaled import MARGIN, UNIT, around
from reference.fast.table import CheckedTable

_BLOCK_DAYS = 256  # then the least total is taken off all, so that rounding stays small


def best_sequence(read: Callable[[], CheckedTable], price: Real) -> tuple[Real, int]:
    """A total cost and a count of switches, whose priced sum is the least of any sequence's.

    Floats choose the count. If they miss the best by a rounding, the cost makes up for it.
    """
    table = read()
    exactly = cache(lambda toll: _exactly(read(), toll))

    def ends(bits: int) -> list[tuple[Any, Any, int]]:
        tolls = map(mpq, (price.enclose(bits).lower, price.enclose(bits).upper))
        return [(toll, *exactly(toll)) for toll in tolls]

    def least(bits: int) -> Interval:
        """The least priced sum rises with the price."""
        low, high = (Interval.around(cost + toll * count, bits) for toll, cost, count in ends(bits))
        return low.hull(high)

    def solve() -> Fraction | None:
        """A sequence that is best at both ends is best between them."""
        (_, *low), (_, *high) = ends(FIRST_BITS)
        return fraction(low[0]) if low == high and low[1] == switches else None

    if price.lower >= 0:
        rough, switches = _roughly(table, price)
    else:
        rough, switches = least(FIRST_BITS), ends(FIRST_BITS)[0][-1]
    cost = Real(lambda bits: rough if bits <= FIRST_BITS else least(bits)) - price * switches
    return Real(cost.enclose, solve), switches


def _roughly(table: CheckedTable, price: Real) -> tuple[Interval, int]:
    """A complex number holds a priced total and its switches, and NumPy orders by the first."""
    most = Fraction(2 * len(table) + 1)  # no switch can save so much
    lowest, highest = min(price.lower, most), min(price.upper, most)
    toll, taken = complex(lowest, 1), mpq(0)
    ends, arrival = np.zeros(table.settings.columns, complex), np.zeros((), complex)
    totals = ends.real
    for span in table.spans(min(_BLOCK_DAYS, table.block_days)):
        for costs in entries.doubles(table.costs(span)).astype(complex):
            arrival[()] = ends.item(totals.argmin()) + toll
            np.minimum(ends, arrival, out=ends)
            np.add(ends, costs, ends)
        taken += mpq(totals.min())
        totals -= totals.min()
    daily = UNIT * (4 * (min(_BLOCK_DAYS, len(table)) + toll.real) + 8) + float(highest - lowest)
    return around(taken, MARGIN * daily * len(table)), int(ends[totals.argmin()].imag)


def _exactly(table: CheckedTable, toll: Any) -> tuple[Any, int]:
    """The best sequence's total cost and switches. The toll may be negative."""
    ends = [(mpq(0), 0)] * table.settings.columns  # by last expert: priced total, and switches
    for day in range(len(table)):
        first, *others = sorted(range(len(ends)), key=ends.__getitem__)[:2]
        arrivals = []
        for expert, cost in enumerate(entries.exact(table.costs(slice(day, day + 1))[0])):
            origins = [] if day == 0 else others if expert == first else [first]
            switched = ((ends[origin][0] + toll, ends[origin][1] + 1) for origin in origins)
            total, switches = min([ends[expert], *switched])
            arrivals.append((total + cost, switches))
        ends = arrivals
    total, switches = min(ends)
    return total - toll * switches, switches
