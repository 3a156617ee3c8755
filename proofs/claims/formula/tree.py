"""A user's formula as a tree, and its value on doubles, exact numbers or symbols."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from math import prod
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

from reference.arithmetic import reals
from reference.arithmetic.numbers import exact_text
from reference.errors import UndecidedError

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "=": operator.eq,
    "!=": operator.ne,
}
EXTREMES = ("min", "max")
FUNCTIONS = ("ln", "log2", "sqrt", "exp", *EXTREMES)
ZERO, ONE = Fraction(0), Fraction(1)

_DOMAINS = {"/": "!=", "ln": ">", "log2": ">", "sqrt": ">="}  # of the last operand, against 0
_LARGEST_EXPONENT = 10**5  # past it, the ends of an enclosure are too long to handle as fractions


class Operation(NamedTuple):
    name: str  # in ARITHMETIC or FUNCTIONS
    operands: tuple["Formula", ...]


Formula: TypeAlias = Fraction | str | Operation
E = Operation("exp", (ONE,))


class Relation(NamedTuple):
    left: Formula
    sign: str
    right: Formula

    def __str__(self) -> str:
        return f"{spelled(self.left)} {self.sign} {spelled(self.right)}"

    @property
    def names(self) -> set[str]:
        return names_in(self.left) | names_in(self.right)

    def facing(self, name: str) -> "Relation | None":
        """The same with `name` alone on the left, if it stands alone on a side."""
        mirrored = Relation(self.right, self.sign.translate(str.maketrans("<>", "><")), self.left)
        return self if self.left == name else mirrored if self.right == name else None

    def sides(self, values: Mapping[str, Any], math: Any) -> tuple[Any, Any]:
        return value(self.left, values, math), value(self.right, values, math)

    def requirements(self) -> list["Relation"]:
        """What makes both sides defined. Each may count on those before it."""
        found = (
            Relation(part.operands[-1], _DOMAINS[part.name], ZERO)
            for part in (*parts(self.left), *parts(self.right))
            if isinstance(part, Operation) and part.name in _DOMAINS
        )
        return [need for need in dict.fromkeys(found) if not isinstance(need.left, Fraction)]

    def truth(self, values: Mapping[str, Any]) -> bool | None:
        """Exactly; None where it is undefined. Raises `UndecidedError` rather than guess."""
        for part in (*self.requirements(), self):
            if not SIGNS[part.sign](*part.sides(values, EXACT)):
                return False if part is self else None
        return True


def _operator(name: str, order: int = 1) -> Callable[..., "Symbolic"]:
    return lambda *operands: Symbolic(Operation(name, tuple(map(formula_of, operands[::order]))))


def _comparison(sign: str) -> Callable[["Symbolic", Any], Relation]:
    return lambda left, right: Relation(formula_of(left), sign, formula_of(right))


class Symbolic:
    """A formula behind Python's operators, so that the reference's own code can write one."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula

    __add__, __sub__, __mul__, __truediv__ = map(_operator, "+-*/")
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_operator(name, -1) for name in "+-*/")
    __le__, __lt__, __ge__, __gt__ = map(_comparison, ("<=", "<", ">=", ">"))

    def __neg__(self) -> "Symbolic":
        return Symbolic(Operation("-", (ZERO, self.formula)))

    def __pow__(self, exponent: int) -> Any:
        return prod([self] * (exponent - 1), start=self)


def formula_of(number: Any) -> Formula:
    return number.formula if isinstance(number, Symbolic) else Fraction(number)


SYMBOLIC = SimpleNamespace(
    **{name: _operator(name) for name in FUNCTIONS},
    number=lambda number: Symbolic(formula_of(number)),
    equal=_comparison("="),
    where=lambda *_: Symbolic("where"),  # which no claim can name
)


def conjunction(relations: Iterable[Relation]) -> str:
    return " and ".join(map(str, relations))


def parts(formula: Formula) -> Iterator[Formula]:
    """Every part, the inner ones first."""
    if isinstance(formula, Operation):
        for operand in formula.operands:
            yield from parts(operand)
    yield formula


def names_in(formula: Formula) -> set[str]:
    return {part for part in parts(formula) if isinstance(part, str)}


def value(formula: Formula, values: Mapping[str, Any], math: Any) -> Any:
    """`math` has the FUNCTIONS, and `number` to convert the constants."""
    if isinstance(formula, Fraction):
        return math.number(formula)
    if isinstance(formula, str):
        return values[formula]
    operands = [value(operand, values, math) for operand in formula.operands]
    return (ARITHMETIC.get(formula.name) or getattr(math, formula.name))(*operands)


def _exp(exponent: Any) -> reals.Real:
    if not -_LARGEST_EXPONENT < exponent < _LARGEST_EXPONENT:
        raise UndecidedError(f"an exponent is beyond ±{_LARGEST_EXPONENT:,}")
    return reals.exp(exponent)


EXACT = SimpleNamespace(
    ln=reals.ln, log2=reals.log2, sqrt=reals.sqrt, exp=_exp, min=min, max=max, number=Fraction
)


def spelled(formula: Formula, level: int = 0) -> str:
    """Text that reads back as the same formula. A higher `level` binds more tightly."""
    if isinstance(formula, str):
        return formula
    if isinstance(formula, Fraction):
        text = exact_text(formula)
        return f"({text})" if level and (formula < 0 or "/" in text) else text
    if formula.name in FUNCTIONS:
        arguments = ", ".join(map(spelled, formula.operands))
        return "e" if formula == E else f"{formula.name}({arguments})"
    own, gap = (1, " ") if formula.name in "+-" else (2, "")
    first, second = formula.operands
    if formula.name == "-" and first == 0:
        return f"(-{spelled(second, 3)})" if level else f"-{spelled(second, 3)}"
    text = f"{spelled(first, own)}{gap}{formula.name}{gap}{spelled(second, own + 1)}"
    return f"({text})" if own < level else text
