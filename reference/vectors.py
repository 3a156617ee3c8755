"""Exact vectors: integers over one shared denominator, so that no step pays for a gcd."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any

from gmpy2 import mpz

from reference.intervals import Interval, IntervalVector
from reference.numbers import fraction


class Ratio:
    """A fraction with a positive denominator, not reduced."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Any, denominator: Any) -> None:
        self.numerator, self.denominator = numerator, denominator

    def _aligned(self, other: "Ratio") -> tuple[Any, Any]:
        """The two numerators over a common denominator."""
        if self.denominator == other.denominator:
            return self.numerator, other.numerator
        return self.numerator * other.denominator, other.numerator * self.denominator

    def __lt__(self, other: "Ratio") -> bool:
        left, right = self._aligned(other)
        return bool(left < right)

    def __truediv__(self, positive: "Ratio") -> "Ratio":
        return Ratio(*self._aligned(positive))

    def __radd__(self, other: Fraction | int) -> Fraction:
        return other + self.reduced()

    def reduced(self) -> Fraction:
        return fraction(self.numerator, self.denominator)


class ExactVector:
    """The vector interface of `rules`, on rationals."""

    __slots__ = ("denominator", "numerators")

    def __init__(self, numerators: Sequence[Any], denominator: Any = 1) -> None:
        self.numerators, self.denominator = numerators, denominator

    @classmethod
    def of(cls, values: Iterable[Fraction | int]) -> "ExactVector":
        vector = cls.of_ratios([value.as_integer_ratio() for value in values])
        return cls(list(map(mpz, vector.numerators)), mpz(vector.denominator))

    @classmethod
    def of_ratios(cls, ratios: Sequence[tuple[int, int]]) -> "ExactVector":
        """Keeps Python's integers, which are the faster while they are small."""
        shared = lcm(*{bottom for _, bottom in ratios})
        return cls([top * (shared // bottom) for top, bottom in ratios], shared)

    def __add__(self, scalar: Fraction | int) -> "ExactVector":
        scale, shift = scalar.denominator, scalar.numerator * self.denominator
        return ExactVector(
            [top * scale + shift for top in self.numerators], self.denominator * scale
        )

    def __mul__(self, other: "ExactVector | Fraction | int") -> "ExactVector":
        if isinstance(other, ExactVector):
            tops = list(map(mul, self.numerators, other.numerators))
        else:
            scale = other.numerator
            tops = [top * scale for top in self.numerators]
        return ExactVector(tops, self.denominator * other.denominator)

    __rmul__ = __mul__

    def __neg__(self) -> "ExactVector":
        return self * -1

    def __rsub__(self, scalar: Fraction | int) -> "ExactVector":
        scale, shift = scalar.denominator, scalar.numerator * self.denominator
        return ExactVector(
            [shift - top * scale for top in self.numerators], self.denominator * scale
        )

    def total(self) -> Ratio:
        return Ratio(sum(self.numerators), self.denominator)

    def dot(self, other: "ExactVector") -> Ratio:
        top = sum(map(mul, self.numerators, other.numerators))
        return Ratio(top, self.denominator * other.denominator)

    def fractions(self) -> list[Fraction]:
        return [fraction(top, self.denominator) for top in self.numerators]

    def enclose(self, bits: int) -> IntervalVector:
        distinct = set(self.numerators)
        around = {top: Interval.around(Ratio(top, self.denominator), bits) for top in distinct}
        return IntervalVector([around[top] for top in self.numerators])
