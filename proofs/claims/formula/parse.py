"""Reads a formula as people type it. Nothing is evaluated, and what is ambiguous is refused."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple, NoReturn

from proofs.claims.formula.tree import (
    ARITHMETIC,
    EXTREMES,
    FUNCTIONS,
    ONE,
    SIGNS,
    ZERO,
    E,
    Formula,
    Operation,
    Relation,
    parts,
)
from reference.arithmetic.numbers import rational
from reference.errors import InputError

MAX_LENGTH = 500
MAX_DEPTH = 20
MAX_PARTS = 300  # with each power written out as a product
MAX_CONSTANT_BITS = 1000  # so that a double can stand for it in the search

TOTALS = ("M", "m", "C", "c", "L", "G", "g")
RESERVED = (*TOTALS, "n", "T", "p", "k", "s")
VARIABLES = (*RESERVED, "eta", "beta")  # and the algorithm's own parameters
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_OTHER_SPELLINGS = {
    "<=": "≤ ⩽ ≦ =< \\le \\leq",
    ">=": "≥ ⩾ ≧ \\ge \\geq",
    "=": "==",
    "!=": "≠ \\ne \\neq",
    "-": "− –",
    "*": "× · ⋅ ∗ \\cdot \\times",
    "/": "÷",
    "^": "**",
    "and": "; & && ∧",
    "{": "\\{",
    "}": "\\}",
    "e": "\\mathrm{e}",
    "n": "N",
    "log2": "log₂ log_2 log_{2} \\log_2 \\log_{2}",
    "sqrt": "√",
}
_WORDS = {word: word for word in (*ARITHMETIC, *SIGNS, *_OTHER_SPELLINGS, *"()[],", "\\frac")}
_WORDS |= {other: word for word, others in _OTHER_SPELLINGS.items() for other in others.split()}
_TOKENS = (
    r"(?P<blank>[\s$]+|\\left|\\right|\\[,;! ])"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[½⅓⅔¼¾⅛])"
    r"|(?P<power>[²³])"
    r"|(?P<log>\\?(?:log(?!(?:2|₂|_2|_\{2\})(?![0-9.]))|lg))"
)


def letter(name: str) -> str:
    """η for eta, and likewise for any Greek letter. Another name stands for itself."""
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name}") if name.islower() else name
    except KeyError:
        return name


def _vocabulary(variables: Sequence[str]) -> dict[str, str]:
    """What each spelling means."""
    names = (*FUNCTIONS, *variables)
    return _WORDS | {word: name for name in names for word in (name, f"\\{name}", letter(name))}


class _Token(NamedTuple):
    meaning: str | Fraction
    place: int


def parse(text: str, variables: Sequence[str] = VARIABLES) -> tuple[Relation, ...]:
    """Comparisons that must all hold: a chain such as 0 < eta < 1, or several joined by "and"."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula is limited to {MAX_LENGTH} characters")
    return tuple(_FormulaReader(text, variables).comparisons())


class _FormulaReader:
    def __init__(self, text: str, variables: Sequence[str]) -> None:
        self.text, self.variables, self.depth = text, variables, 0
        self.tokens = [*self._read_tokens(), _Token("end", len(text))][::-1]

    def _fail(self, message: str, place: int | None = None) -> NoReturn:
        place = self.tokens[-1].place if place is None else place
        where = f"at character {place + 1}" if place < len(self.text) else "at the end"
        raise InputError(f"{where} of {self.text!r}: {message}")

    def _read_tokens(self) -> list[_Token]:
        tokens, place, words = [], 0, _vocabulary(self.variables)
        longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        pattern = re.compile(f"{_TOKENS}|(?P<word>{longest_first})")
        while place < len(self.text):
            match = pattern.match(self.text, place)
            if match is None:
                self._fail_on_unknown(place)
            if match["log"]:
                self._fail("this logarithm's base is ambiguous: write ln or log2", place)
            if re.fullmatch("[2-9]e[+-]1", match[0]):
                self._fail(
                    f"{match[0]} is ambiguous: write it as a decimal, or put * before e", place
                )
            if match["word"]:
                tokens.append(_Token(words[match["word"]], place))
            elif not match["blank"]:
                digits = unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")
                tokens += [_Token("^", place)] if match["power"] else []
                tokens.append(_Token(self._bounded(rational(digits), place), place))
            place = match.end()
        return tokens

    def _fail_on_unknown(self, place: int) -> NoReturn:
        words = re.finditer(r"\\?[^\W\d]\w*|.", self.text, re.DOTALL)
        word = next(match for match in words if match.end() > place)
        known = ", ".join([*self.variables, "e", *FUNCTIONS])
        self._fail(f"{word[0]!r} is unknown; the names are {known}", word.start())

    def _bounded(self, number: Fraction, place: int | None = None) -> Fraction:
        if max(abs(number.numerator), number.denominator) > 2**MAX_CONSTANT_BITS:
            self._fail(f"a number is limited to {MAX_CONSTANT_BITS:,} bits", place)
        return number

    @property
    def _next(self) -> str | Fraction:
        return self.tokens[-1].meaning

    def _take(self, *words: str) -> str | None:
        return str(self.tokens.pop().meaning) if self._next in words else None

    def comparisons(self) -> list[Relation]:
        found: list[Relation] = []
        while not found or self._take("and", ","):
            left = self._sum()
            if self._next not in SIGNS:
                self._fail("expected a comparison: <=, <, >=, > or =")
            while sign := self._take(*SIGNS):
                found.append(Relation(left, sign, left := self._sum()))
        if self._next != "end":
            self._fail("expected an operator")
        return found

    def _apply(self, name: str, *operands: Formula) -> Formula:
        last = operands[-1]
        if isinstance(last, Fraction):
            if name == "/" and last == 0:
                self._fail("this divides by zero")
            if (name == "sqrt" and last < 0) or (name in ("ln", "log2") and last <= 0):
                self._fail(f"{name}({last}) is not defined")
            if name in ARITHMETIC and isinstance(operands[0], Fraction):
                return self._bounded(ARITHMETIC[name](*operands))
        term = Operation(name, operands)
        if any(True for _ in islice(parts(term), MAX_PARTS, None)):
            self._fail(f"a formula is limited to {MAX_PARTS} parts, with powers multiplied out")
        return term

    def _sum(self) -> Formula:
        term = self._product()
        while sign := self._take("+", "-"):
            term = self._apply(sign, term, self._product())
        return term

    def _factor_follows(self) -> bool:
        return self._next in (*self.variables, "e", *FUNCTIONS, *_BRACKETS, "\\frac")

    def _product(self) -> Formula:
        term = self._signed()
        while (name := self._take("*", "/")) or self._factor_follows():
            if name == "*" and self._next in ("+", "-"):
                self._fail("a* + b is ambiguous: the best expert's m or c takes no star")
            term = self._apply(name or "*", term, self._signed())
            if name == "/" and self._factor_follows():
                self._fail("a/b c is ambiguous: write (a/b) c or a/(b c)")
        return term

    def _signed(self) -> Formula:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self._fail(f"a formula is limited to {MAX_DEPTH} levels of nesting")
        if sign := self._take("+", "-"):
            term = self._apply(sign, ZERO, self._signed())
        else:
            term = self._atom()
            if self._take("^"):
                term = self._power(term, self._exponent(term))
        self.depth -= 1
        return term

    def _exponent(self, base: Formula) -> Formula:
        is_bracketed, exponent = self._next in _BRACKETS, self._signed()
        if exponent in (1, -1) and self._next == "/":
            self._fail("a^1/b is ambiguous: write a^(1/b) or (a^1)/b")
        may_go_on = not is_bracketed and (base == E or not isinstance(exponent, Fraction))
        if may_go_on and (self._factor_follows() or self._next == "/"):
            self._fail("the end of this exponent is ambiguous: put the exponent in brackets")
        return exponent

    def _power(self, base: Formula, exponent: Formula) -> Formula:
        if base == E:
            return self._apply("exp", exponent)
        if not isinstance(exponent, Fraction) or exponent.denominator > 2 or not exponent:
            return self._apply("exp", self._apply("*", exponent, self._apply("ln", base)))
        if exponent.denominator == 2:
            base = self._apply("sqrt", base)
        times = abs(exponent.numerator)
        if times > MAX_CONSTANT_BITS:
            self._fail(f"an exponent is limited to {MAX_CONSTANT_BITS:,}")
        power = reduce(lambda product, _: self._apply("*", product, base), range(times - 1), base)
        return power if exponent > 0 else self._apply("/", ONE, power)

    def _atom(self) -> Formula:
        if self._next in TOTALS and [t.meaning for t in self.tokens[-4:-1]] == [")", "T", "("]:
            self._fail(f"{self._next}(T) is ambiguous: write {self._next} or {self._next}*T")
        if isinstance(self._next, Fraction) or self._next in self.variables:
            return self.tokens.pop().meaning
        if self._take("\\frac"):
            return self._apply("/", self._bracketed(), self._bracketed())
        if self._take("e"):
            return E
        if name := self._take(*EXTREMES):
            arguments = self._listed()
            if len(arguments) < 2:
                self._fail(f"{name} takes two values or more, as in {name}(a, b)")
            return reduce(partial(self._apply, name), arguments)
        if name := self._take(*FUNCTIONS):
            return self._apply(name, self._argument(name))
        return self._bracketed()

    def _argument(self, name: str) -> Formula:
        if self._next in _BRACKETS:
            is_index = name == "sqrt" and self._next == "["
            term = self._bracketed()
            if is_index and self._next == "{":
                self._fail("the only root is the square root")
            return term
        term = self._signed()
        if self._factor_follows():
            self._fail(f"{name} a b is ambiguous: write {name}(a) b or {name}(a b)")
        # By custom ln n / T is (ln n)/T, but ln 1/β is ln(1/β).
        if self._next == "/" and (isinstance(term, Fraction) or name == "exp"):
            self._fail(f"{name} a/b is ambiguous: write {name}(a)/b or {name}(a/b)")
        return term

    def _bracketed(self) -> Formula:
        return self._listed(separator="")[0]

    def _listed(self, separator: str = ",") -> list[Formula]:
        opening = self._take(*_BRACKETS)
        if opening is None:
            self._fail("expected a number, a name or a bracket")
        entries = [self._sum()]
        while self._take(separator):
            entries.append(self._sum())
        if not self._take(_BRACKETS[opening]):
            self._fail(f"expected {_BRACKETS[opening]!r}")
        return entries
