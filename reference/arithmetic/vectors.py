"""A number an expert, with the operations that an algorithm's day is written in."""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import repeat
from math import lcm
from typing import Any

from gmpy2 import gcd, mpq, mpz, sign

from reference.arithmetic import intervals
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction

_CROWD = 8  # experts, from which it pays to look for like ones
_RATIONALS = {bool, int, mpq, mpz, Fraction}


def entrywise(operation: Callable[..., Any], *operands: Any) -> Any:
    """`operation` on each expert's entries. A scalar stands for itself at every expert."""
    if {Vector, ExactVector}.isdisjoint(map(type, operands)):
        return operation(*operands)
    columns = [each.entries if isinstance(each, Vector) else repeat(each) for each in operands]
    return Vector(list(map(operation, *columns)))


def mapped(operation: Callable[..., Any], entries: Sequence[Any], *others: Any) -> list[Any]:
    """Where there seems to be a crowd of like experts, they share one result."""
    if len(entries) > _CROWD and entries[-1] == entries[-2] == entries[-3]:
        operation = lru_cache(None, typed=True)(operation)
    return list(map(operation, entries, *others))


def _lifted(operation: Callable[[Any, Any], Any]) -> Callable[["Vector", Any], "Vector"]:
    def method(self: "Vector", other: Any) -> "Vector":
        others = other.entries if isinstance(other, Vector) else repeat(other)
        return Vector(mapped(operation, self.entries, others))

    return method


class Vector:
    """Each entry is a rational of GMP's, or an interval."""

    _total: Any = None  # a day asks for it several times

    def __init__(self, entries: Sequence[Any]) -> None:
        self.entries = entries

    __add__ = _lifted(operator.add)
    __sub__ = _lifted(operator.sub)
    __mul__ = _lifted(operator.mul)
    _divided = _lifted(operator.truediv)

    def __radd__(self, other: Any) -> "Vector":
        return self.__add__(other)

    def __rmul__(self, other: Any) -> "Vector":
        return self.__mul__(other)

    def __neg__(self) -> "Vector":
        return Vector(mapped(operator.neg, self.entries))

    def __rsub__(self, other: Any) -> "Vector":
        return (-self).__add__(other)

    def __truediv__(self, other: Any) -> "Vector":
        return self.__mul__(1 / mpq(other)) if type(other) in _RATIONALS else self._divided(other)

    __rtruediv__ = _lifted(lambda entry, other: other / entry)
    __pow__ = _lifted(operator.pow)
    __lt__ = _lifted(operator.lt)
    __le__ = _lifted(operator.le)
    __gt__ = _lifted(operator.gt)
    __ge__ = _lifted(operator.ge)

    def __bool__(self) -> bool:
        raise TypeError("a vector is not true or false: branch with math.where")

    @property
    def bits(self) -> int | None:
        """Those of its first interval, if it has any."""
        for entry in self.entries:
            if type(entry) is Interval:
                return entry.bits
        return None

    def total(self) -> Any:
        if self._total is None:
            bits = self.bits
            self._total = intervals.total(self.entries, bits) if bits else sum(self.entries)
        return self._total

    def dot(self, other: "Vector") -> Any:
        if type(other) is not ExactVector or not (bits := self.bits):
            return (self * other).total()
        scaled = intervals.combination(self.enclose(bits).entries, other.numerators, bits)
        return scaled if other.denominator == 1 else scaled / other.denominator

    def largest(self) -> Any:
        if not (bits := self.bits):
            return max(self.entries)
        ends = self.enclose(bits).entries
        return Interval(max(end.lower for end in ends), max(end.upper for end in ends), bits)

    def filled(self, scalar: Any) -> "Vector":
        """As long as this, with `scalar` at every expert."""
        return Vector([scalar] * len(self.entries))

    def signs(self) -> list[int]:
        """−1 where an entry is surely negative, 0 where it is surely not positive, else 1."""
        return [sign(entry.upper if type(entry) is Interval else entry) for entry in self.entries]

    def fractions(self) -> list[Fraction]:
        return list(map(fraction, self.entries))

    def enclose(self, bits: int) -> "Vector":
        for entry in self.entries:
            if type(entry) is not Interval:
                return Vector(mapped(Interval.around, self.entries, repeat(bits)))
        return self


class ExactVector(Vector):
    """Integers over one shared denominator, so that a product or a sum pays for no gcd."""

    bits = None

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

    @property
    def entries(self) -> list[Any]:  # type: ignore[override]
        return mapped(mpq, self.numerators, repeat(self.denominator))

    def __add__(self, other: Any) -> Vector:
        if isinstance(other, ExactVector):
            tops: Iterable[Any] = other.numerators
        elif type(other) in _RATIONALS:
            tops = repeat(other.numerator)
        else:
            return super().__add__(other)
        common = gcd(self.denominator, other.denominator)
        ours, theirs = other.denominator // common, self.denominator // common
        sums = [a * ours + b * theirs for a, b in zip(self.numerators, tops, strict=False)]
        return ExactVector(sums, self.denominator * ours)

    def __sub__(self, other: Any) -> Vector:
        return self.__add__(-other)

    def __mul__(self, other: Any) -> Vector:
        if isinstance(other, ExactVector):
            tops = list(map(operator.mul, self.numerators, other.numerators))
            return ExactVector(tops, self.denominator * other.denominator)
        if type(other) is Interval:
            unit = other if self.denominator == 1 else other / self.denominator
            return self._each(unit.__mul__)
        if type(other) not in _RATIONALS:
            return super().__mul__(other)
        # Without this, dividing by their total would double the weights' digits.
        scale = mpq(other) / self.denominator
        return ExactVector([top * scale.numerator for top in self.numerators], scale.denominator)

    def __neg__(self) -> Vector:
        return ExactVector([-top for top in self.numerators], self.denominator)

    def total(self) -> Any:
        return mpq(sum(self.numerators), self.denominator)

    def signs(self) -> list[int]:
        return list(map(sign, self.numerators))

    def filled(self, scalar: Any) -> Vector:
        return ExactVector([1] * len(self.numerators)).__mul__(scalar)

    def enclose(self, bits: int) -> Vector:
        return self._each(Interval.around(self.denominator, bits).__rtruediv__)

    def _each(self, function: Callable[[Any], Any]) -> Vector:
        """Of each numerator. Few of them differ, as a rule."""
        images = {top: function(top) for top in set(self.numerators)}
        return Vector([images[top] for top in self.numerators])
