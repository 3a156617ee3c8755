"""The days on which a weighted majority errs: by floats where they suffice, else exactly."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.fast.scaled import Floats, Integers, running
from reference.fast.table import CheckedTable
from reference.fast.voters import NEGLIGIBLE, Voters, powers

_STEEPEST = 2.0**-24  # how far a weight may fall within a segment, before too many votes stay open
_BITS = 1 << np.arange(8, dtype=np.uint8)
_OPEN_CELLS = 2**15  # open votes wait until there are enough to be worth the calls


def mistaken_days(table: CheckedTable, voters: Voters) -> NDArray[np.bool_]:
    erred = np.zeros(len(table), np.bool_)
    (_play_lazily if voters.lazy else _play)(table, voters, erred)
    return erred


def _block_days(table: CheckedTable) -> int:
    """Each block takes fresh memory, which a short run does not make up for."""
    return min(table.block_days, max(table.block_days // 2, len(table) // 8))


def _play(table: CheckedTable, voters: Voters, erred: NDArray[np.bool_]) -> None:
    """A byte holds an expert's record over a segment of days, and picks its part in their leads."""
    parts = _parts(voters.beta)
    length, columns = parts.shape[1], table.settings.columns
    last = np.zeros((1, columns), np.int32 if len(table) < 2**31 else np.int64)
    waiting: list[tuple[Any, ...]] = []
    for span in table.spans(length * max(1, _block_days(table) // 12)):
        advice, outcomes = table.labels(span)
        records = _pack(advice, length) ^ _pack(outcomes[:, None], length)
        levels = running(np.add, np.concatenate([last, np.bitwise_count(records)]))
        last = levels[-1:]
        if voters.are_gone(last[0]):
            before, wrong = _unpack(levels, records, np.arange(len(advice)), length)
            voters.refuse(span.start + voters.are_gone(before + wrong).argmax())
        weights = voters.weigh(levels[:-1])
        leads = _leads(weights, records, parts)[: len(advice)]
        erred[span] = leads < 0
        doubts = voters.doubt(weights, length).repeat(length)[: len(leads)]
        unsure = np.flatnonzero(abs(leads) <= doubts)
        if len(unsure):
            waiting.append((span.start + unsure, *_unpack(levels, records, unsure, length)))
        cells = columns * sum(len(days) for days, *_ in waiting)
        if waiting and (cells >= _OPEN_CELLS or span.stop == len(table)):
            days, before, wrong = map(np.concatenate, zip(*waiting, strict=True))
            erred[days] = voters.errs(before, wrong, table.outcomes[days])
            waiting.clear()


@lru_cache
def _parts(beta: Fraction) -> Floats:
    """For each record and day: the factors so far, negated if the expert is wrong that day."""
    length = max(days for days in (1, 2, 4, 8) if not beta or beta ** (days - 1) >= _STEEPEST)
    wrong = np.arange(1 << length)[:, None] >> np.arange(length) & 1
    earlier = wrong.cumsum(axis=1) - wrong
    parts: Floats = (1 - 2 * wrong) * powers(beta, length).take(earlier, mode="clip")
    return parts


def _pack(labels: NDArray[np.uint8], length: int) -> NDArray[np.uint8]:
    """A byte for each column's `length` days, the first in the lowest bit."""
    if missing := -len(labels) % length:
        labels = np.concatenate([labels, np.zeros((missing, labels.shape[1]), np.uint8)])
    by_segment = labels.reshape(-1, length, labels.shape[1])
    packed: NDArray[np.uint8] = np.einsum("sti,t->si", by_segment, _BITS[:length])
    return packed


def _leads(weights: Floats, records: NDArray[np.uint8], parts: Floats) -> Floats:
    segments, columns = records.shape
    if columns <= len(parts):
        return (weights[:, None] @ parts.take(records, axis=0)).ravel()
    # With more experts than records, it pays to add up the weights of each record first.
    bins = records + len(parts) * np.arange(segments)[:, None]
    grouped = np.bincount(bins.ravel(), weights.ravel(), segments * len(parts))
    return (grouped.reshape(segments, -1) @ parts).ravel()


def _unpack(
    levels: Integers, records: NDArray[np.uint8], days: Integers, length: int
) -> tuple[Integers, NDArray[Any]]:
    """The levels as these days begin, and who is wrong on them."""
    segments, steps = days // length, (days % length).astype(np.uint8)[:, None]
    chosen = records.take(segments, axis=0)
    earlier = np.bitwise_count(chosen & (1 << steps) - 1)
    return levels.take(segments, axis=0) + earlier, chosen >> steps & 1


def _play_lazily(table: CheckedTable, voters: Voters, erred: NDArray[np.bool_]) -> None:
    """Each day's weights hang on the votes before it, so this goes day by day."""
    levels = np.zeros(table.settings.columns, np.int64)
    for span in table.spans(max(1, _block_days(table) // 4)):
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
