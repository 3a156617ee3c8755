"""A run's table, read and checked a block of days at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from reference import feedback
from reference.algorithm import Algorithm
from reference.errors import located
from reference.fast import entries
from reference.feedback import Day

# Large blocks pay for NumPy's calls, and small ones spare the cache and fresh memory.
FEWEST_CELLS, MOST_CELLS = 2**18, 2**19
_BLOCKS = 8

_BITS_OF_ONE = np.float64(1).view(np.uint64)


@dataclass(frozen=True, eq=False)
class Table:
    settings: Algorithm
    values: NDArray[Any]
    outcomes: Any
    progress: Callable[[int], object] | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def block_days(self) -> int:
        cells = min(max(self.values.size // _BLOCKS, FEWEST_CELLS), MOST_CELLS)
        return max(1, cells // self.settings.columns)

    def fingerprint(self) -> bytes:
        """Differs, short of a 128-bit collision, once any cell has changed."""
        digest = xxhash.xxh3_128()
        for first in range(0, len(self), self.block_days):
            digest.update(np.ascontiguousarray(self.values[first : first + self.block_days]).data)
        return digest.digest()

    def day(self, index: int) -> Day:
        outcome = None if self.outcomes is None else _given(self.outcomes[index : index + 1])[0]
        with located(f"day {index + 1}"):
            return self.settings.read(_given(self.values[index]), outcome)

    def spans(self, length: int, days: range | None = None) -> Iterator[slice]:
        """The days, so many at a time. Each span counts as progress once it has been used."""
        days = range(len(self)) if days is None else days
        for first in days[::length]:
            stop = min(first + length, days.stop)
            yield slice(first, stop)
            if self.progress:
                self.progress(stop)

    def labels(self, span: slice) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The advice and the outcomes."""
        advice, outcomes = self.values[span], self.outcomes[span]
        if not (_are_labels(advice) and _are_labels(outcomes)):
            labels = np.column_stack([advice, outcomes])
            self._refuse(span, (labels == feedback.UP) | (labels == feedback.DOWN))
        return _bytes(advice), _bytes(outcomes)

    def wrong(self, span: slice) -> NDArray[np.uint8]:
        advice, outcomes = self.labels(span)
        return advice ^ outcomes[:, None]

    def costs(self, span: slice) -> NDArray[Any]:
        """As exact as the table has them."""
        if self.settings.takes_advice:
            return self.wrong(span)
        values = self.values[span]
        if values.dtype != entries.WRITTEN and not _are_amounts(values):  # else checked as read
            self._refuse(span, (values >= -1) & (values <= 1))
        if values.dtype.kind in "biu":
            values = values.astype(np.int8)
        return entries.as_costs(values) if self.settings.gains else values

    def _refuse(self, span: slice, valid: NDArray[np.bool_]) -> None:
        """The day-by-day reader has the words for it."""
        self.day(span.start + int(valid.all(axis=1).argmin()))
        raise AssertionError("the day-by-day reader accepted a bad day")


def _given(row: NDArray[Any]) -> list[Any]:
    return entries.exact(row) if row.dtype == entries.WRITTEN else list(row.tolist())


def _are_amounts(amounts: NDArray[Any]) -> bool:
    # Read as unsigned integers, doubles keep their order, with NaN and negative ones on top.
    if amounts.dtype == np.float64 and amounts.view(np.uint64).max(initial=0) <= _BITS_OF_ONE:
        return True
    return bool(amounts.min(initial=0) >= -1 and amounts.max(initial=0) <= 1)


def _are_labels(labels: NDArray[Any]) -> bool:
    if labels.dtype.kind in "iu":  # read as unsigned, a negative number is large
        return bool(labels.view(labels.dtype.str.replace("i", "u")).max(initial=0) <= 1)
    return labels.dtype.kind == "b" or bool(((labels == 0) | (labels == 1)).all())


def _bytes(labels: NDArray[Any]) -> NDArray[np.uint8]:
    return labels.view(np.uint8) if labels.itemsize == 1 else labels.astype(np.uint8)
