"""Comments, and long formulas broken where a reader would break them."""

import re
import textwrap
from collections.abc import Iterator
from itertools import accumulate, pairwise

_WIDTH = 100
# A line is best broken before the loosest of these.
_OPERATORS = ("else", "then", "->", "\\/", "/\\", "=", "≤", "≥", "<", ">", "+", "-", "*", "/")


def comment(text: str) -> str:
    """Coq's comments nest, and it reads strings inside them."""
    plain = "".join(c if c.isprintable() else " " for c in text).replace('"', "'")
    return f"(* {plain.replace('(*', '( *').replace('*)', '* )')} *)"


def paragraph(text: str) -> str:
    return textwrap.fill(comment(text), _WIDTH, subsequent_indent="   ", break_long_words=False)


def wrapped(text: str, indent: int = 2, hanging: int = 2) -> str:
    """The tighter the operator that starts a line, the further the line is indented."""
    depths = list(accumulate((character in "({") - (character in ")}") for character in text))
    words = {
        gap.end(1): gap[2]
        for gap in re.finditer(r"(\S+) (?=(\S+))", text)
        if gap[1].lstrip("(") not in (*_OPERATORS, "If", "exact")
    }

    def tightness(space: int) -> tuple[int, int]:
        word = words[space]
        return depths[space], _OPERATORS.index(word) if word in _OPERATORS else len(_OPERATORS)

    def lines(start: int, end: int, margin: int, inner: int) -> Iterator[str]:
        spaces = [space for space in words if start < space < end]
        if margin + end - start <= _WIDTH or not spaces:
            yield " " * margin + text[start:end]
            return
        loosest = min(map(tightness, spaces))
        breaks = [space for space in spaces if tightness(space) == loosest]
        for space, following in pairwise([*breaks, end]):
            if margin + following - start > _WIDTH:
                yield from lines(start, space, margin, inner + 2)
                start, margin = space + 1, inner
        yield from lines(start, end, margin, inner + 2)

    return "\n".join(lines(0, len(text), indent, indent + hanging))
