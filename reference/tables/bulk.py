"""Text at NumPy's speed: cutting lines into cells, and reading the digits of many cells at once.

A cell's template is its text with every digit made 0. A table has few templates, so each is parsed
once. What is not regular raises `ValueError`, and the caller then goes cell by cell.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.fast.entries import MOST_DIGITS, WRITTEN
from reference.tables.cells import Reader

Texts = NDArray[np.bytes_]  # in UTF-8, and a whole number of 64-bit words wide
Array = NDArray[Any]

WIDEST = 64  # bytes
_MASKS = np.tri(WIDEST + 1, WIDEST, -1, np.uint8) * np.uint8(255)  # each keeps so many bytes
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio
_TENS = 10 ** np.arange(MOST_DIGITS + 1, dtype=np.uint64)
_DECIMAL = re.compile(rb"\s*([-+]?)(0*)[.,]?(0*)(?:[eE]([-+]?)(0{1,3}))?(%?)\s*")


def cut(block: bytes, separator: str) -> tuple[Array, Array, Array]:
    """Where each cell starts and how long it is, in rows of one length, and each row's line."""
    codes = np.frombuffer(block, np.uint8)
    is_edge = codes == ord("\n")
    breaks = np.flatnonzero(is_edge)
    is_filled = np.diff(breaks, prepend=-1) > 1
    is_edge[breaks], breaks = is_filled, breaks[is_filled]  # an empty line pads the next cell
    is_edge |= codes == ord(separator)
    if separator == " ":  # and so do further spaces
        is_edge &= np.roll((codes != ord(" ")) & (codes != ord("\n")), 1)
    if has_quotes := b'"' in block:
        is_edge &= ~np.logical_xor.accumulate(codes == ord('"'))
    edges = np.flatnonzero(np.append(True, is_edge))
    starts, ends = (each.reshape(len(breaks), -1) for each in (edges[:-1], edges[1:] - 1))
    if not ends.size or (ends[:, -1] > breaks).any() or (ends[1:, 0] <= breaks[:-1]).any():
        raise ValueError("the rows differ in length")
    if has_quotes:
        is_quoted = (codes[starts] == ord('"')) & (codes[ends - 1] == ord('"'))
        if 2 * is_quoted.sum() != block.count(b'"'):
            raise ValueError("a quotation mark inside a cell")
        starts, ends = starts + is_quoted, ends - is_quoted
    return starts, ends - starts, np.flatnonzero(is_filled)


def _in_words(lengths: Array) -> int:
    """The bytes that the longest takes, as whole words."""
    return 8 * ((int(lengths.max(initial=1)) + 7) // 8)


def trimmed(cells: Texts) -> Texts:
    return cells.astype(f"S{_in_words(np.strings.str_len(cells))}")


def texts(block: bytes, starts: Array, lengths: Array) -> Texts:
    if (size := _in_words(lengths)) > WIDEST:
        raise ValueError("a very long cell")
    windows: Texts = np.ndarray(len(block), f"S{size}", block + bytes(size), strides=(1,))
    # `take` is the faster on short cells, though it copies every window.
    cells = windows.take(starts) if len(block) < 6 * starts.size else windows[starts]
    cells[..., None].view(np.uint64)[...] &= _MASKS[:, :size].view(np.uint64).take(lengths, 0)
    return cells


def distinct(cells: Texts) -> tuple[Texts, Array]:
    """The cells without most of their repeats, found by a hash, and where each is among those."""
    words, rows = cells[:, None].view(np.uint64), np.arange(len(cells))
    if len(set(cells[:200].tolist())) == 200:  # few would go
        return cells, rows
    slots = words[:, 0] * _MIXER
    for word in words.T[1:]:
        slots = (slots + word) * _MIXER
    slots, firsts = (slots >> np.uint64(48)).view(np.int64), np.empty(1 << 16, np.intp)
    firsts[slots[::-1]] = rows[::-1]
    twins = firsts.take(slots)
    collided = np.flatnonzero(words.take(twins, 0) != words) // words.shape[1]
    twins[collided] = collided
    kept = np.flatnonzero(twins == rows)
    rows[kept] = np.arange(len(kept))
    return cells.take(kept), rows.take(twins)


def templates(cells: Texts) -> tuple[Texts, Array]:
    """Each cell's template, and its digits, with a 0 in place of any other character."""
    codes = np.ascontiguousarray(cells)[:, None].view(np.uint8)
    figures = codes - np.uint8(ord("0"))
    figures *= figures <= 9
    return (codes - figures).view(cells.dtype)[:, 0], figures


def by_template(cells: Texts) -> Iterator[tuple[bytes, Array, Array]]:
    """Each template, with its rows and their digits."""
    shapes, figures = templates(cells)
    shapes, places = distinct(shapes)
    shapes, kinds = np.unique(shapes, return_inverse=True)
    kinds = kinds.astype(np.min_scalar_type(len(shapes))).take(places)  # small integers sort fast
    groups = np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1])
    for shape, rows in zip(shapes.tolist(), groups, strict=True):
        yield shape, rows, figures.take(rows, 0)


def whole(figures: Array, places: Sequence[int], dtype: type) -> Array:
    """The number that each row's digits spell in these places."""
    tens: Array = np.full(len(places), 10, dtype) ** np.arange(len(places), dtype=dtype)[::-1]
    return np.asarray(np.einsum("i,ij", tens, figures.T[places]))


def decimals(cells: Texts, read: Reader) -> Array | None:
    """Doubles if no cell has over 15 digits, `WRITTEN` if none has over 19, or else None.

    `read` is given the cells that it would refuse first.
    """
    digits, places, signs = (np.empty(len(cells), kind) for kind in (np.uint64, int, int))
    for template, rows, figures in by_template(cells):
        if not (parts := _DECIMAL.fullmatch(template)):
            return None
        mantissa = [*range(*parts.span(2)), *range(*parts.span(3))]
        if figures[:, mantissa[:-MOST_DIGITS]].any():
            return None
        exponent = whole(figures, range(*parts.span(5)), int) * (-1 if parts[4] == b"-" else 1)
        digits[rows] = own = whole(figures, mantissa, np.uint64)
        places[rows] = len(parts[3]) + 2 * len(parts[6]) - exponent
        signs[rows] = -1 if parts[1] == b"-" else 1
        read(cells[rows[own.argmax()]].decode())  # a mark in it may set off thousands
    if abs(places).max() > 250:  # near the end of the doubles
        return None
    # Where both are exact as doubles, the quotient rounds as reading the decimal would.
    doubles = digits / _TENS.take(places, mode="clip") * signs + 0.0
    long = (digits >= 2**53) | (places < 0) | (places > MOST_DIGITS)
    dotted = np.frombuffer(cells[long].tobytes().replace(b",", b"."), cells.dtype)
    doubles[long] = np.fromiter(map(float, dotted.tolist()), float, len(dotted))
    if digits.max() < 10**15:
        read(cells[abs(doubles).argmax()].decode())  # the largest
        return doubles
    padding = MOST_DIGITS - np.searchsorted(_TENS, digits, "right")
    digits, places = digits * _TENS.take(padding), np.where(digits, places + padding, 999)
    read(cells[(digits * (places == places.min())).argmax()].decode())
    if not (digits % _TENS[MOST_DIGITS - 15]).any():
        return doubles
    written = np.empty(len(cells), WRITTEN)
    written["double"], written["digits"], written["places"] = doubles, digits, places
    return written
