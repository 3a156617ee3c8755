"""A user's formula as a tree, and its value on doubles, enclosures or symbols."""

import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from reference.numbers import exact_text

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "=": operator.eq,
    "!=": operator.ne,
}
FUNCTIONS = ("ln", "log2", "sqrt")
ZERO = Fraction(0)


class Operation(NamedTuple):
    name: str  # in ARITHMETIC or FUNCTIONS
    operands: tuple["Term", ...]


Term: TypeAlias = Fraction | str | Operation


class Comparison(NamedTuple):
    left: Term
    relation: str
    right: Term

    def __str__(self) -> str:
        return f"{spelled(self.left)} {self.relation} {spelled(self.right)}"

    def parts(self) -> Iterator[Term]:
        yield from parts(self.left)
        yield from parts(self.right)

    @property
    def names(self) -> set[str]:
        return {part for part in self.parts() if isinstance(part, str)}

    def sides(self, values: Mapping[str, Any], math: Any) -> tuple[Any, Any]:
        return value(self.left, values, math), value(self.right, values, math)

    def requirements(self) -> list["Comparison"]:
        """What makes both sides defined. Each may count on those before it."""
        needs = {"/": "!=", "ln": ">", "log2": ">", "sqrt": ">="}
        found = (
            Comparison(part.operands[-1], needs[part.name], ZERO)
            for part in self.parts()
            if isinstance(part, Operation) and part.name in needs
        )
        return [need for need in dict.fromkeys(found) if not isinstance(need.left, Fraction)]


def parts(term: Term) -> Iterator[Term]:
    """Every subterm, the inner ones first."""
    if isinstance(term, Operation):
        for operand in term.operands:
            yield from parts(operand)
    yield term


def value(term: Term, values: Mapping[str, Any], math: Any) -> Any:
    """`math` has the FUNCTIONS, and may have `number` to convert the constants."""
    if isinstance(term, Fraction):
        return getattr(math, "number", Fraction)(term)
    if isinstance(term, str):
        return values[term]
    operands = [value(operand, values, math) for operand in term.operands]
    return (ARITHMETIC.get(term.name) or getattr(math, term.name))(*operands)


def spelled(term: Term, level: int = 0) -> str:
    """Text that reads back as the same formula. A higher `level` binds more tightly."""
    if isinstance(term, str):
        return term
    if isinstance(term, Fraction):
        text = exact_text(term)
        return f"({text})" if level and (term < 0 or "/" in text) else text
    if term.name in FUNCTIONS:
        return f"{term.name}({spelled(term.operands[0])})"
    own, gap = (1, " ") if term.name in "+-" else (2, "")
    first, second = term.operands
    text = f"{spelled(first, own)}{gap}{term.name}{gap}{spelled(second, own + 1)}"
    return f"({text})" if own < level else text
