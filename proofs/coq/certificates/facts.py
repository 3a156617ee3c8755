"""What is known at a point of a proof, each with the Coq term that proves it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from typing import Any, TypeAlias

Polynomial: TypeAlias = Any  # of a sympy ring over the rationals
Script: TypeAlias = str  # tactics that prove False


class NoCertificateError(Exception):
    pass


class Sign(Enum):
    """As in Signs.v. The value is the comparison with 0."""

    POSITIVE = ">"
    NONNEGATIVE = ">="
    ZERO = "="


@dataclass(frozen=True, eq=False)
class SignFact:
    proof: str
    polynomial: Polynomial
    sign: Sign

    def __mul__(self, other: "SignFact") -> "SignFact":
        sign = self._sign_with(other, prevailing=Sign.ZERO)
        proof = f"(signed_times {self.proof} {other.proof})"
        return SignFact(proof, self.polynomial * other.polynomial, sign)

    def __add__(self, other: "SignFact") -> "SignFact":
        sign = self._sign_with(other, prevailing=Sign.POSITIVE)
        proof = f"(signed_plus {self.proof} {other.proof})"
        return SignFact(proof, self.polynomial + other.polynomial, sign)

    def _sign_with(self, other: "SignFact", prevailing: Sign) -> Sign:
        if prevailing in (self.sign, other.sign):
            return prevailing
        return self.sign if self.sign is other.sign else Sign.NONNEGATIVE

    def multiple(self, factor: Polynomial) -> "SignFact":
        """Of an equation."""
        proof = f"(signed_multiple {text(factor)} {self.proof})"
        return SignFact(proof, factor * self.polynomial, Sign.ZERO)

    @property
    def degree(self) -> int:
        return degree(self.polynomial)


@dataclass(frozen=True, eq=False)
class Literal:
    """A variable that is true or false."""

    proof: str
    name: str
    holds: bool


@dataclass(frozen=True, eq=False)
class Disjunction:
    """One of the sides holds. In each, the proofs call the side itself by `name`."""

    proof: str
    name: str
    sides: tuple[list["Known"], ...]


Known: TypeAlias = SignFact | Literal | Disjunction


def degree(polynomial: Polynomial) -> int:
    return max(map(sum, polynomial), default=0)


def variables(facts: Sequence[SignFact]) -> list[Polynomial]:
    present = {k for fact in facts for powers in fact.polynomial for k, p in enumerate(powers) if p}
    return [facts[0].polynomial.ring.gens[k] for k in sorted(present)]


def square(polynomial: Polynomial) -> SignFact:
    return SignFact(f"(signed_square {text(polynomial)})", polynomial**2, Sign.NONNEGATIVE)


def constant(number: Polynomial) -> SignFact:
    """A positive one."""
    proof = f"(signed_constant {number.LC.numerator} {number.LC.denominator})"
    return SignFact(proof, number, Sign.POSITIVE)


def product(facts: Iterable[SignFact]) -> SignFact:
    return reduce(SignFact.__mul__, facts)


def text(polynomial: Polynomial) -> str:
    def monomial(powers: tuple[int, ...], coefficient: Any) -> str:
        pairs = zip(polynomial.ring.symbols, powers, strict=True)
        factors = [
            f"{name} ^ {power}" if power > 1 else str(name) for name, power in pairs if power
        ]
        return " * ".join(factors if factors and coefficient == 1 else [str(coefficient), *factors])

    return f"({' + '.join(monomial(*term) for term in polynomial.terms()) or 0})"


def by_linear_arithmetic(known: Iterable[Known]) -> Script:
    return f"generalize {' '.join(each.proof for each in known)}; linear."


def by_cases(disjunction: str, name: str, branches: Sequence[Script]) -> Script:
    pattern = reduce(lambda rest, _: f"[{name} | {rest}]", branches[1:], name)
    return "\n".join(
        [f"destruct {disjunction} as {pattern}.", *(f"{{ {each} }}" for each in branches)]
    )
