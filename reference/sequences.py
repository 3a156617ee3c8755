"""The best sequence of experts, when each switch from one to another has a price."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from reference.arithmetic.numbers import fraction


def best_sequence(rows: Iterable[list[Any]], price: Fraction) -> tuple[Fraction, int]:
    """Its total cost and its switches. The price may be negative."""
    toll, ends = mpq(price), None  # for each last expert: the least priced total, and its switches
    for costs in rows:
        if ends is None:
            ends = [(cost, 0) for cost in costs]
            continue
        first, *others = sorted(range(len(ends)), key=ends.__getitem__)[:2]
        arrivals = []
        for expert, (staying, cost) in enumerate(zip(ends, costs, strict=True)):
            origins = others if expert == first else [first]
            total, switches = min(
                [staying, *((ends[o][0] + toll, ends[o][1] + 1) for o in origins)]
            )
            arrivals.append((total + cost, switches))
        ends = arrivals
    total, switches = min(ends or [(0, 0)])
    return fraction(total - toll * switches), switches
