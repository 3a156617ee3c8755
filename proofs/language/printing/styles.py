"""The two spellings of a formula: Unicode text and LaTeX. `notation` decides what goes where."""

import re
import unicodedata
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple


class Binds(IntEnum):
    """How tightly a piece holds together."""

    IMPLICATION = 1
    CONNECTIVE = 2
    RELATION = 3
    SUM = 4
    OPEN = 5  # ends in ln x or a Σ, which would swallow a further factor
    QUOTIENT = 6
    PRODUCT = 7
    POWER = 8
    NAMED = 9  # a letter with indices, or a call
    ATOM = 10


# A line may break at one of these marks, and best at the first. Each stands for a space.
BREAKS = {binds: chr(0xFDD0 + binds) for binds in Binds if binds <= Binds.SUM}
_UNMARKED = dict.fromkeys(map(ord, BREAKS.values()), " ")


class Piece(NamedTuple):
    marked: str
    binds: Binds = Binds.ATOM

    def __str__(self) -> str:
        return self.marked.translate(_UNMARKED)


def lines(marked: str, width: int, measure: Callable[[str], int] = len) -> list[str]:
    """Break a formula where it holds together least, so that each line fits if it can."""
    mark = next((mark for mark in BREAKS.values() if mark in marked), None)
    if mark is None or measure(marked) <= width:
        return [marked.translate(_UNMARKED)]
    filled: list[str] = []
    for part in marked.split(mark):
        first, *rest = lines(part, width, measure)
        joins = filled and (not rest or measure(filled[-1]) < width // 6)
        if joins and measure(f"{filled[-1]} {first}") <= width:
            filled[-1:] = [f"{filled[-1]} {first}", *rest]
        else:
            filled += [first, *rest]
    return filled


_GREEK = {"alpha": "α", "beta": "β", "eta": "η", "epsilon": "ε", "mu": "μ"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = dict(zip("0123456789ijkst", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₛₜ", strict=True))


class Text:
    common_fractions = {(1, 2): "½", (1, 4): "¼", (3, 4): "¾"}  # noqa: RUF012

    def name(self, name: str) -> str:
        return _GREEK.get(name, name)

    def sign(self, sign: str) -> str:
        return sign

    def words(self, words: str) -> str:
        return words

    def enclose(self, inner: object, pair: str = "()") -> str:
        return f"{pair[0]}{inner}{pair[1]}"

    def at_least(self, piece: Piece, binds: Binds) -> Piece:
        return piece if piece.binds >= binds else Piece(self.enclose(piece))

    def call(self, name: str, arguments: list[Piece]) -> Piece:
        return Piece(name + self.enclose(", ".join(map(str, arguments))), Binds.NAMED)

    def logarithm(self, name: str, argument: Piece) -> Piece:
        if argument.binds < Binds.NAMED:
            return self.call(self.sign(name), [argument])
        return Piece(f"{self.sign(name)} {argument}", Binds.OPEN)

    def scripts(self, base: Piece, below: Piece | None, above: Piece | None) -> Piece:
        shown = str(self.at_least(base, Binds.ATOM))
        if below:
            shown += _LOWERED.get(str(below)) or f"_{self._script(below)}"
        if above:
            digits = str(above).isascii() and str(above).isdigit()
            shown += str(above).translate(_RAISED) if digits else f"^{self._script(above)}"
        return Piece(shown, Binds.POWER)

    def _script(self, piece: Piece) -> str:
        tight = re.sub(r"^(\w) ([+−]) (\d+)$", r"\1\2\3", str(piece))
        return tight if len(tight) == 1 else f"({tight})"

    def ratio(self, top: int, bottom: int) -> Piece:
        if (top, bottom) in self.common_fractions:
            return Piece(self.common_fractions[top, bottom], Binds.POWER)
        return self.fraction(Piece(str(top)), Piece(str(bottom)))

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        top, bottom = self.at_least(top, Binds.PRODUCT), self.at_least(bottom, Binds.POWER)
        return Piece(f"{top}/{bottom}", Binds.QUOTIENT)

    def root(self, inner: Piece) -> Piece:
        is_root = inner.binds == Binds.POWER and inner.marked.startswith("√")
        return Piece(f"√{inner if is_root else self.at_least(inner, Binds.ATOM)}", Binds.POWER)

    def times(self, left: str, right: str) -> str:
        """Side by side only where that cannot be read as one name, one number or a call."""
        if right.startswith(("ln", "log", "Σ", "max[")):
            return f"{left} {right}"
        after_number = re.fullmatch(r"[\d.]+", left) and re.match(r"[(√]|[^\W\d_]", right)
        after_bracket = re.fullmatch(r"\([^^_]*\)", left) and re.match(r"\(|\w$", right)
        after_greek = left in _GREEK.values() and len(right) == 1
        if right[0].isnumeric() or not (after_number or after_bracket or after_greek):
            return f"{left}·{right}"
        return left + right

    def total(self, index: str, count: Piece, body: Piece, from_one: bool, sign: str) -> str:
        return (
            f"{sign}[{index}=1…{count}] {body}" if from_one else f"{sign}[{index}<{count}] {body}"
        )

    def cases(self, branches: list[tuple[Piece, Piece]], otherwise: Piece) -> Piece:
        """The value of the first branch whose condition holds."""
        rows = "".join(f"{value} if {condition}, else " for condition, value in branches)
        return Piece(f"({rows}{otherwise})")


_COMMANDS = {
    **{
        letter: rf"\{unicodedata.name(letter).split()[-1].lower()} "
        for letter in "αβγδζηθκμνξπρστφχψω"
    },
    "λ": r"\lambda ",
    "ℓ": r"\ell ",
    "ε": r"\varepsilon ",
    "Φ": r"\Phi ",
    "−": "-",
    "≠": r"\ne",
    "≤": r"\le",
    "≥": r"\ge",
    "∈": r"\in",
    "⇒": r"\implies",
    "ln": r"\ln",
    "exp": r"\exp",
    "min": r"\min",
    "max": r"\max",
    "Σ": r"\sum",
    "log₂": r"\log_2",
    "⌊": r"\lfloor ",
    "⌋": r"\rfloor ",
    "{": r"\{",
    "}": r"\}",
}
_TALL = re.compile(r"\\(frac|sum|sqrt|begin)")


class Latex(Text):
    """Needs amsmath."""

    def name(self, name: str) -> str:
        name = super().name(name)
        if name in _COMMANDS or (len(name) == 1 and name.isalnum()):
            return _COMMANDS.get(name, name)
        return rf"\mathrm{{{re.sub(r'[^A-Za-z0-9.]', '.', name)}}}"

    def sign(self, sign: str) -> str:
        return _COMMANDS.get(sign, sign)

    def words(self, words: str) -> str:
        return rf"\;\;\text{{{words}}}\;\;" if words != "not" else r"\text{not}\;"

    def enclose(self, inner: object, pair: str = "()") -> str:
        opening, closing = map(self.sign, pair)
        if _TALL.search(str(inner)) or opening == closing:
            return rf"\left{opening}{inner}\right{closing}"
        return f"{opening}{inner}{closing}"

    def scripts(self, base: Piece, below: Piece | None, above: Piece | None) -> Piece:
        shown = str(self.at_least(base, Binds.ATOM)).rstrip()
        shown += (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")
        return Piece(shown, Binds.POWER)

    def ratio(self, top: int, bottom: int) -> Piece:
        return self.fraction(Piece(str(top)), Piece(str(bottom)))

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        return Piece(rf"\frac{{{top}}}{{{bottom}}}", Binds.POWER)

    def root(self, inner: Piece) -> Piece:
        return Piece(rf"\sqrt{{{inner}}}", Binds.POWER)

    def times(self, left: str, right: str) -> str:
        numbers = re.match(r"\d|\\frac", right)
        return rf"{left} \cdot {right}" if numbers else rf"{left}\,{right}"

    def total(self, index: str, count: Piece, body: Piece, from_one: bool, sign: str) -> str:
        limits = f"_{{{index}=1}}^{{{count}}}" if from_one else f"_{{{index}<{count}}}"
        return f"{self.sign(sign)}{limits} {body}"

    def cases(self, branches: list[tuple[Piece, Piece]], otherwise: Piece) -> Piece:
        rows = "".join(
            rf"{value} & \text{{{'else ' * (k > 0)}if }} {condition} \\ "
            for k, (condition, value) in enumerate(branches)
        )
        rows += rf"{otherwise} & \text{{otherwise}}"
        return Piece(rf"\begin{{cases}} {rows} \end{{cases}}", Binds.QUOTIENT)


TEXT, LATEX = Text(), Latex()
