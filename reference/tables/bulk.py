"""Reads a block of regular lines at NumPy's speed, or declines.

Nothing here decides what a cell means. Each distinct cell goes to the caller's function, and its
answer is remembered. The one shortcut is a plain decimal of at most 19 digits.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.fast.entries import MOST_DIGITS, WRITTEN
from reference.fast.scaled import Floats, running
from reference.tables.cells import grouped
from reference.tables.columns import Role
from reference.tables.dates import DAY_BYTES
from reference.tables.layout import Layout

_WORD, _WIDEST = 8, 64  # bytes
_SLOT_BITS = 18
_MEMO_COLUMNS = 1 << 14  # at a time, so that a long row finds most of its cells remembered
_FEW_VALUES = 300  # up to so many, looking a cell up is faster than parsing it
_MIXERS = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, _WIDEST // _WORD + 1, dtype=np.uint64)
_LONG_EXPONENT = re.compile(rb"e[-+]?\d{3}")
_TO_POINTS = bytes.maketrans(b",", b".")
_TENS = 10 ** np.arange(MOST_DIGITS + 1, dtype=np.uint64)
_OTHER_SPACES = re.compile(rb"[\t\v\f\x1c-\x1f\x85\xa0]")  # at which NumPy would split too


class _Memo:
    """A function of a cell's bytes, applied to whole arrays through a direct-mapped cache."""

    def __init__(self, read: Callable[[str], Any], dtype: type, width: int) -> None:
        self._read, self.width = read, width
        self._keys = np.zeros((1 << _SLOT_BITS, width // _WORD), np.uint64)
        self._keys[0] = 1  # else the empty cell, whose slot this is, would count as known
        self._values: NDArray[Any] = np.zeros(1 << _SLOT_BITS, dtype)
        self.misses = 0

    @property
    def has_fractions(self) -> bool:
        return self._values.dtype.kind == "O"

    def __call__(self, texts: NDArray[np.bytes_]) -> NDArray[Any]:
        keys = np.ascontiguousarray(texts).reshape(-1, 1).view(np.uint64)
        mixed = keys[:, 0] * _MIXERS[0]
        for word in range(1, keys.shape[1]):
            mixed += keys[:, word] * _MIXERS[word]
        slots = (mixed >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        missed = np.flatnonzero(self._keys.take(slots, axis=0) != keys) // keys.shape[1]
        values: NDArray[Any] = self._values.take(slots)
        if missed.size:
            new, first, inverse = np.unique(
                texts.ravel()[missed], return_index=True, return_inverse=True
            )
            self.misses += len(new)
            answers = np.array([self._read(text.decode()) for text in new.tolist()])
            if answers.dtype == object:
                values, self._values = (
                    values.astype(object),
                    self._values.astype(object, copy=False),
                )
            values[missed] = answers[inverse]
            # One writer a slot, so that a key is never stored beside another's value.
            taken, writers = np.unique(slots[missed[first]], return_index=True)
            self._keys[taken], self._values[taken] = keys[missed[first[writers]]], answers[writers]
        return values.reshape(texts.shape)


class BulkReader:
    def __init__(
        self, layout: Layout, values: list[int], read: Callable[[str], Any], holds: str
    ) -> None:
        self._layout, self._read, self._holds = layout, read, holds
        self._limit = 1e15 if holds == "forecasts" else 1
        # Neighbouring values load as one field, and every other column as a field of its own.
        others = {i: role for i, role in layout.columns.others.items() if role is not Role.OUTCOME}
        edges = sorted({0, *others, *(index + 1 for index in others), len(layout.columns.names)})
        self._fields = [(others.get(start), stop - start) for start, stop in pairwise(edges)]
        self._order = None if values == sorted(values) else np.argsort(np.argsort(values))
        self._memo = self._new_memo(_WORD)
        self._is_varied = len(set(layout.first.cells[:_MEMO_COLUMNS])) > _FEW_VALUES
        days = layout.columns.having(Role.DAY, Role.INDEX)
        self._days_have_commas = any("," in "".join(layout.first.cells[i : i + 1]) for i in days)

    def _new_memo(self, width: int) -> _Memo:
        return _Memo(self._read, np.int8 if self._holds == "advice" else np.float64, width)

    def __call__(self, block: bytes, lines: list[bytes]) -> tuple[NDArray[Any], NDArray[np.bytes_]]:
        """A block's values and days' names. Raises `ValueError` at anything irregular."""
        if not block.strip() or (self._layout.separator == " " and _OTHER_SPACES.search(block)):
            raise ValueError("no rows, or unusual spaces")
        lines = list(filter(None, lines))
        is_varied = self._is_varied or self._memo.misses > _FEW_VALUES or self._memo.has_fractions
        if is_varied and self._holds != "advice":
            with suppress(ValueError):
                return self._decimals(block, lines)
        texts, days = self._texts(lines)
        parts = np.array_split(texts, texts.shape[1] // _MEMO_COLUMNS + 1, axis=1)
        return np.hstack(list(map(self._memo, parts))), days

    def _load(self, lines: Sequence[bytes], dtype: str) -> tuple[NDArray[Any], NDArray[np.bytes_]]:
        separator = self._layout.separator
        extra = 0 if separator == " " else _trailing(lines[0], separator.encode())
        fields = [*self._fields, (Role.BLANK, extra)]
        # Latin-1 hands each byte through as it is.
        table = np.loadtxt(
            lines,
            [("", f"S{DAY_BYTES}" if role else dtype, (size,)) for role, size in fields],
            comments=None,
            delimiter=None if separator == " " else separator,
            encoding="latin1",
            quotechar='"',
            ndmin=1,
        )

        def parts(*roles: Role | None) -> list[NDArray[Any]]:
            return [table[f"f{index}"] for index, (role, _) in enumerate(fields) if role in roles]

        days = np.hstack([np.empty((len(table), 0), "S1"), *parts(Role.DAY, Role.INDEX)])
        days = np.strings.strip(days)
        is_irregular = np.strings.startswith(days, b'"').any() or any(
            map(np.any, parts(Role.BLANK))
        )
        if is_irregular or len(table) != len(lines):
            raise ValueError("a stray quotation mark, or a cell where there is no column")
        first, *others = parts(None)
        values = np.hstack([first, *others]) if others else first
        return (values if self._order is None else values.take(self._order, axis=1)), days

    def _texts(self, lines: Sequence[bytes]) -> tuple[NDArray[np.bytes_], NDArray[np.bytes_]]:
        while True:
            width = self._memo.width
            texts, days = self._load(lines, f"S{width}")
            texts = np.ascontiguousarray(texts)
            if not texts.view(np.uint8)[:, width - 1 :: width].any():  # so none was cut short
                return texts, days
            if width == _WIDEST:
                raise ValueError("a very long cell")
            misses, self._memo = self._memo.misses, self._new_memo(2 * width)
            self._memo.misses = misses

    def _decimals(self, block: bytes, lines: list[bytes]) -> tuple[NDArray[Any], NDArray[Any]]:
        dotted, mark = lines, self._layout.thousands
        may_group = self._holds == "forecasts" and mark != self._layout.separator
        if may_group and mark.encode() in block and re.search(grouped(mark).encode(), block):
            raise ValueError("a mark that may set off thousands")
        if self._layout.separator != "," and b"," in block:
            block = block.translate(_TO_POINTS)
            dotted = list(filter(None, block.splitlines()))
        doubles, days = self._load(dotted, "f8")
        if not -self._limit <= doubles.min() <= doubles.max() <= self._limit:
            raise ValueError("out of range")
        if not _is_short(block):
            texts, days = self._texts(lines)
            return _written(texts.ravel(), doubles.ravel(), self._limit).reshape(
                doubles.shape
            ), days
        return doubles, self._texts(lines)[1] if self._days_have_commas else days


def _trailing(line: bytes, separator: bytes) -> int:
    line = line.rstrip(b" ")
    return len(line) - len(line.rstrip(separator))


def _is_short(block: bytes) -> bool:
    """Whether each number has under 16 significant digits and is not tiny, as a double keeps."""
    figures = np.frombuffer(block.translate(None, b"."), np.uint8) - np.uint8(ord("0"))
    runs = figures <= 9
    for length in (1, 2, 4, 8):  # what is left marks where 16 digits begin
        runs = runs[length:] & runs[:-length]
    is_long = runs & (figures[: len(runs)] > 0)
    if is_long.any() or (runs[16:] & runs[:-16]).any():
        return False
    return not ((b"e" in block or b"E" in block) and _LONG_EXPONENT.search(block.lower()))


def _written(texts: NDArray[np.bytes_], doubles: Floats, limit: float) -> NDArray[Any]:
    """Every digit of the decimals that NumPy has read as these doubles."""
    codes = texts[:, None].view(np.uint8)[:, : np.strings.str_len(texts).max()].T.copy()
    in_exponent = running(np.logical_or, codes | 0x20 == ord("e"))
    figures = codes - np.uint8(ord("0"))
    is_figure = figures <= 9
    counted = is_figure & ~in_exponent
    figures *= counted
    length = _count(running(np.logical_or, figures > 0) & counted)
    if length.max() > MOST_DIGITS or _count(is_figure & in_exponent).max() > 3:
        raise ValueError("too many digits")
    digits = np.zeros(len(texts), np.uint64)
    for figure, shift in zip(figures, 1 + np.uint8(9) * counted, strict=True):
        digits *= shift
        digits += figure
    digits *= _TENS.take(MOST_DIGITS - length)
    sizes, is_zero = abs(doubles), digits == 0
    if ((sizes == 0) != is_zero).any():
        raise ValueError("too small for a double")
    # Even a subnormal double is within a factor 2 of its decimal, so it shows where the point is.
    places = np.rint(np.log10(digits + is_zero) - np.log10(sizes + is_zero)).astype(np.int16)
    if limit == 1 and (digits[sizes == 1] > _TENS[places[sizes == 1]]).any():
        raise ValueError("a hair out of range")
    written = np.empty(len(texts), WRITTEN)
    written["double"], written["digits"], written["places"] = doubles, digits, places
    return written


def _count(marks: NDArray[np.bool_]) -> NDArray[np.uint8]:
    counts: NDArray[np.uint8] = marks.view(np.uint8).sum(axis=0, dtype=np.uint8)
    return counts
