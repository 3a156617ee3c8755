"""Formulas as MathML that breaks into lines, and an algorithm's source as coloured HTML.

Browsers do not break MathML. So a wide formula is cut where it holds together least, into boxes
that flow like words. Where the cut is inside a fraction, a root, a list of cases or tall brackets,
the style sheet draws those.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

from markupsafe import Markup
from math_core import LatexToMathML
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from reference.algorithm import Algorithm

_CONVERTER = LatexToMathML()
_WIDEST, _GLYPH = 11.5, 0.55  # in ems: what fits in a cited fact on a phone, and a usual letter
_LOOSEST_FIRST = ("⟹", "=≠<≤>≥∈", "+−", "⋅")
_OPENING, _CLOSING = set("([{⌊"), set(")]}⌋")
_BRACKETS = {"(": "round", "[": "square", "|": "bars", "{": "brace"}


def formula(latex: object) -> Markup:
    return Markup(_typeset(str(latex)))


@cache
def _typeset(latex: str) -> str:
    mathml = _CONVERTER.convert_with_local_state(latex, displaystyle=True)
    return _flow(list(fromstring(mathml.replace("&ApplyFunction;", "\N{FUNCTION APPLICATION}"))))


def _flow(row: Sequence[Element]) -> str:
    if sum(map(_width, row)) <= _WIDEST:
        return _whole(row)
    if len(row) == 1:
        return _opened(row[0])
    holds = list(_holds(row))
    cuts = [place for place, hold in enumerate(holds, 1) if hold == min(holds)]
    parts = (row[start:end] for start, end in pairwise([0, *cuts, len(row)]))
    boxes = "".join(_box("part", _flow(part)) for part in parts)
    is_sign_and_box = len(cuts) == 1 and min(holds) == (inf, 0)
    return _box("signed", boxes) if is_sign_and_box else boxes


def _whole(row: Sequence[Element]) -> str:
    inner = "".join(tostring(each, "unicode") for each in row)
    if row and row[0].tag == "mo" and row[0].text not in _OPENING:
        inner = f"<mrow/>{inner}"  # so that a leading + is spaced as in a sum
    return f'<math displaystyle="true">{inner}</math>'


def _box(kind: str, inner: str) -> str:
    return f'<span class="{kind}">{inner}</span>'


def _holds(row: Sequence[Element]) -> Iterator[tuple[float, float]]:
    """How firmly each element holds on to what is before it: by depth in brackets, then by sign."""
    depth, before = 0, row[0]
    for previous, element in pairwise(row):
        sign, last = _sign(element), _sign(previous)
        depth += (last in _OPENING) - (last in _CLOSING)
        before = before if previous.tag == "mspace" else previous
        if element.tag == "mspace" or sign in _CLOSING:
            yield inf, 1
        elif before.text == ",":
            yield depth, 1.5
        elif element.tag == "mtext":
            yield depth, 0.5
        elif before.tag in ("mo", "mtext") and before.text not in _CLOSING:
            yield inf, 0  # a sign stays with what follows it
        else:
            ranks = (rank for rank, signs in enumerate(_LOOSEST_FIRST) if sign and sign in signs)
            yield depth, next(ranks, len(_LOOSEST_FIRST))


def _sign(element: Element) -> str | None:
    """A closing bracket may carry a power."""
    return (element[0] if element.tag == "msup" else element).text


def _opened(node: Element) -> str:
    parts = list(node)
    match node.tag:
        case "mrow" if parts[0].text in _BRACKETS and "stretchy" not in parts[0].attrib:
            return _box(f"fenced {_BRACKETS[parts[0].text]}", _flow(parts[1:-1]))
        case "mrow" | "mtd" | "mtr":
            return _flow(parts)
        case "mfrac":
            return _box("fraction", "".join(_box("line", _flow([each])) for each in parts))
        case "mtable":
            lines = (" ".join(_box("part", _flow(list(cell))) for cell in row) for row in parts)
            return "".join(_box("line", line) for line in lines)
        case "msqrt":
            return _box("root", _box("line", _flow(parts)))
        case "msup":
            return _box("power", f"{_box('part', _flow(parts[:1]))}<sup>{_flow(parts[1:])}</sup>")
    return _whole([node])


@lru_cache(1000)  # each level of a formula asks again
def _width(node: Element) -> float:
    """A generous guess, in ems."""
    widths = [*map(_width, node)]
    if node.tag in ("mfrac", "mtable", "munder", "munderover"):
        return max(widths) + 0.4
    if node.tag in ("msub", "msup", "msubsup"):
        return widths[0] + 0.65 * max(widths[1:])
    is_spaced = node.text is not None and any(node.text in signs for signs in _LOOSEST_FIRST)
    own = {"mspace": 0.2, "msqrt": 1, "mtd": 0.6}.get(node.tag, 0.7 * is_spaced)
    return own + sum(widths) + _GLYPH * len(node.text or "")


def font() -> bytes:
    """STIX Two Math. Without such a font, browsers stretch no bracket and enlarge no Σ."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    return Path(str(path)).read_bytes()


def _called(kind: type[Algorithm]) -> list[Callable[..., Any]]:
    """Its day, and then the functions that this calls."""
    functions: list[Callable[..., Any]] = [kind.day]
    for function in functions:
        for name in function.__code__.co_names:
            found = getattr(kind, name, None) or function.__globals__.get(name)
            if inspect.isfunction(found) and found not in (*functions, Algorithm.costs):
                functions.append(found)
    return functions


def source(algorithm: Algorithm) -> Markup:
    return _coloured(*_called(type(algorithm)))


@cache
def _coloured(*functions: Callable[..., Any]) -> Markup:
    code = "\n".join(textwrap.dedent(inspect.getsource(each)) for each in functions)
    return Markup(highlight(code, PythonLexer(), HtmlFormatter(cssclass="source")))
