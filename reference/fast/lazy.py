"""Lazy updates. Each day's weights hang on the votes before it, so this goes day by day."""

import numpy as np
from numpy.typing import NDArray

from reference.fast.scaled import Integers
from reference.fast.table import CheckedTable
from reference.fast.voters import NEGLIGIBLE, Voters


def play_lazily(table: CheckedTable, voters: Voters, erred: NDArray[np.bool_]) -> None:
    levels = np.zeros(table.settings.columns, np.int64)
    for span in table.spans(max(1, table.block_days // 4)):
        _play_block(table, span, voters, levels, erred[span])


def _play_block(
    table: CheckedTable, span: slice, voters: Voters, levels: Integers, erred: NDArray[np.bool_]
) -> None:
    wrong, outcomes = table.wrong(span), table.outcomes[span]
    uncounted: list[int] = []  # mistakes that `levels` and `erred` do not yet show

    def count() -> None:
        if uncounted:
            days = np.array(uncounted)
            erred[days] = True
            levels[:] += np.add.reduce(
                wrong.take(days, axis=0), dtype=np.min_scalar_type(len(days))
            )
            if voters.are_gone(levels):
                voters.refuse(span.start + uncounted[-1])
            uncounted.clear()

    sides = (1 - 2 * wrong.view(np.int8)).astype(np.float64)  # 1 if right, and −1 if wrong
    factors = sides.clip(float(voters.beta), 1.0)
    weights = voters.weigh(levels)
    doubt = voters.doubt(weights, len(wrong))
    for day, today in enumerate(sides):
        lead = weights.dot(today)
        if lead > doubt:
            continue
        if lead >= -doubt:
            doubt = voters.doubt(weights, len(wrong))  # it shrinks as the weights do
            if abs(lead) <= doubt:
                count()
                lead = -1 if voters.errs_once(levels, wrong[day], outcomes[day]) else 1
                if doubt < NEGLIGIBLE**0.5:  # the weights have all but run out
                    weights = voters.weigh(levels)
                    doubt = voters.doubt(weights, len(wrong))
            if lead > 0:
                continue
        weights *= factors[day]
        uncounted.append(day)
    count()
