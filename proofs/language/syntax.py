"""Python's operators, building sympy terms exactly as they are written.

This module is also the `Math` that `reference.bounds` takes to state a theorem.
"""

from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn

import sympy
from sympy import Add, Mul, Pow

from proofs.kernel import terms
from proofs.kernel.terms import MINUS_ONE, FunctionSymbol, KernelError, Node, Sort, build
from proofs.language import converting
from proofs.language.printing import notation
from proofs.language.printing.names import NOTATIONS
from proofs.language.printing.names import Notation as Notation
from proofs.language.printing.styles import LATEX

_VARIABLE_EXPONENT = "** takes a numeral; for xᵏ, use power(x, k) from proofs.lemmas.setting"


class Term:
    """A sympy term, `node`, behind operators that never simplify and never answer in Python."""

    __slots__ = ("node",)
    _op_priority = 100.0  # so that sympy's operators leave the work to these

    def __init__(self, node: Node) -> None:
        terms.shape(node)
        self.node = node

    def __add__(self, other: Any) -> "Term":
        return _operate(Add, self, other)

    def __radd__(self, other: Any) -> "Term":
        return _operate(Add, other, self)

    def __mul__(self, other: Any) -> "Term":
        return _operate(Mul, self, other)

    def __rmul__(self, other: Any) -> "Term":
        return _operate(Mul, other, self)

    def __neg__(self) -> "Term":
        return Term(-self.node) if self.node.is_Rational else _make(Mul, MINUS_ONE, self)

    def __sub__(self, other: Any) -> "Term":
        return self + -term(other) if _is_scalar(other) else NotImplemented

    def __rsub__(self, other: Any) -> "Term":
        return term(other) + -self

    def __truediv__(self, other: Any) -> "Term":
        return self * term(other) ** -1 if _is_scalar(other) else NotImplemented

    def __rtruediv__(self, other: Any) -> "Term":
        return term(other) / self

    def __pow__(self, exponent: int) -> "Term":
        if not isinstance(exponent, int):
            raise KernelError(_VARIABLE_EXPONENT)
        return _make(Pow, self, exponent) if exponent else term(1)

    def __rpow__(self, base: Any) -> NoReturn:
        raise KernelError(_VARIABLE_EXPONENT)

    def __abs__(self) -> "Term":
        return _make(sympy.Abs, self)

    def __lt__(self, other: Any) -> "Term":
        return _operate(sympy.Lt, self, other)

    def __le__(self, other: Any) -> "Term":
        return _operate(sympy.Le, self, other)

    def __gt__(self, other: Any) -> "Term":
        return _operate(sympy.Gt, self, other)

    def __ge__(self, other: Any) -> "Term":
        return _operate(sympy.Ge, self, other)

    # Python's own answer to these would let one line of a rule mean two things.
    def __bool__(self) -> NoReturn:
        raise KernelError("a term is not true or false in Python: write And(a < b, b < c) or where")

    def __eq__(self, other: object) -> NoReturn:
        raise KernelError("== does not state an equation: write Eq(a, b)")

    def __ne__(self, other: object) -> NoReturn:
        raise KernelError("!= does not state an inequality: write Ne(a, b)")

    def __repr__(self) -> str:
        return notation.text(self.node)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {notation.Printer([self.node], LATEX).formula(self.node)}$"

    def _sympy_(self) -> Any:
        return converting.to_sympy(self.node)

    def _latex(self, printer: Any) -> Any:
        return printer.doprint(self._sympy_())


def _is_scalar(value: Any) -> bool:
    return isinstance(value, Term | int | float | Fraction | sympy.Basic)


def term(value: Any) -> Term:
    """A whole number, a Fraction or an ordinary sympy expression, as a term."""
    if isinstance(value, Term):
        return value
    if type(value) in (int, Fraction):
        return Term(sympy.Rational(value.numerator, value.denominator))
    if isinstance(value, sympy.Basic):
        return Term(converting.from_sympy(value))
    hint = ": write Fraction(1, 2), not 0.5 or 1 / 2" if isinstance(value, float) else ""
    raise KernelError(f"{value!r} ({type(value).__name__}) is not allowed in a statement{hint}")


def _make(kind: type, *operands: Any) -> Term:
    return Term(build(kind, *(term(operand).node for operand in operands)))


def _operate(kind: type, left: Any, right: Any) -> Term:
    """Leaves a vector operand to the vector."""
    return _make(kind, left, right) if _is_scalar(left) and _is_scalar(right) else NotImplemented


def Eq(left: Any, right: Any, /) -> Term:
    return _make(sympy.Eq, left, right)


def Ne(left: Any, right: Any) -> Term:
    return _make(sympy.Ne, left, right)


def And(*claims: Any) -> Term:
    return _make(terms.All, *claims)


def Or(*claims: Any) -> Term:
    return _make(terms.AnyOf, *claims)


def Not(claim: Any) -> Term:
    return _make(sympy.Not, claim)


def Implies(premise: Any, conclusion: Any) -> Term:
    return _make(sympy.Implies, premise, conclusion)


def where(condition: Any, then: Any, otherwise: Any, /) -> Term:
    return _make(terms.Where, condition, then, otherwise)


def Min(first: Any, *others: Any) -> Term:
    return reduce(lambda a, b: where(a < b, a, b), others, term(first))


def Max(first: Any, *others: Any) -> Term:
    return reduce(lambda a, b: where(a > b, a, b), others, term(first))


def Sum(body: Any, index: Term, count: Any) -> Term:
    """The sum of `body` over index = 0, …, count − 1."""
    return Term(terms.total(index.node, term(count).node, term(body).node))


def real(name: str) -> Term:
    return Term(sympy.Symbol(name))


def natural(name: str) -> Term:
    return Term(terms.Natural(name))


def flag(name: str) -> Term:
    return Term(terms.Flag(name))


class Sequence:
    """A function symbol, to be called on terms."""

    def __init__(self, symbol: FunctionSymbol, shown: Notation | None = None) -> None:
        self.symbol = converting.NAMED[symbol.name] = symbol
        if shown:
            NOTATIONS[symbol] = shown

    def __call__(self, *arguments: Any) -> Term:
        return Term(build(terms.Apply, self.symbol, *(term(each).node for each in arguments)))


def sequence(
    name: str, indices: int = 1, *, whole: bool = False, shown: Notation | None = None
) -> Sequence:
    """An arbitrary sequence with so many natural indices: of reals, or of naturals if `whole`."""
    result = Sort.NATURAL if whole else Sort.REAL
    return Sequence(terms.function(name, (Sort.NATURAL,) * indices, result), shown)


ln, exp, sqrt, floor = map(Sequence, (terms.LN, terms.EXP, terms.SQRT, terms.FLOOR))
equal = Eq


def log2(value: Any, /) -> Term:
    return ln(value) / ln(2)
