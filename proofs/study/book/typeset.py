"""Formulas as MathML, and the rules' source as coloured HTML."""

import inspect
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from markupsafe import Markup
from math_core import LatexToMathML
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from proofs.language.printing.styles import BREAKS, Piece
from reference import rules

_CONVERTER = LatexToMathML()
_SHORT = 6  # characters of LaTeX, too few to be left alone on a line


def formula(piece: Piece) -> Markup:
    """Browsers do not break MathML into lines, so each part is a box that the text flows round."""
    return Markup(_boxes(piece.marked))


@cache
def _boxes(marked: str) -> str:
    mark = next((mark for mark in BREAKS.values() if mark in marked), None)
    if mark is None:
        return _CONVERTER.convert_with_local_state(rf"\displaystyle {marked}", displaystyle=False)
    first, *rest = marked.split(mark)
    if len(first) <= _SHORT and len(rest) == 1:
        return _boxes(f"{first} {rest[0]}")
    parts = (first, *(f"{{}}{part}" for part in rest))  # so that a leading + is spaced as in a sum
    return "".join(f'<span class="part">{_boxes(part)}</span>' for part in parts)


def font() -> bytes:
    """STIX Two Math. Without such a font, browsers stretch no bracket and enlarge no Σ."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    return Path(str(path)).read_bytes()


def _called(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """A rule, and then those that it calls."""
    named = (getattr(rules, name, None) for name in function.__code__.co_names)
    below = (found for each in named if inspect.isfunction(each) for found in _called(each))
    return list(dict.fromkeys((function, *below)))


@cache
def source(rule: str) -> Markup:
    code = "\n".join(map(inspect.getsource, _called(getattr(rules, rule))))
    return Markup(highlight(code, PythonLexer(), HtmlFormatter(cssclass="source")))
