"""Runs an algorithm's own factors or rate on an unknown, to see if an error bound covers them."""

from collections.abc import Callable
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import gmpy2
from gmpy2 import mpq

from reference.errors import InputError

PRECISE = gmpy2.context(precision=160)


class NoBoundError(InputError):
    def __init__(self) -> None:
        super().__init__("no error bound covers the form that the algorithm declares")


def _exactly(scalar: Any) -> Any:
    """GMP is slow to recognise a fraction."""
    return mpq(*scalar.as_integer_ratio()) if type(scalar) is Fraction else mpq(scalar)


class Affine:
    """level + slope·x. An operation that leads to none of these shapes raises `TypeError`."""

    def __init__(self, level: Any, slope: Any) -> None:
        self.level, self.slope = level, slope

    def __add__(self, other: Any) -> "Affine":
        line = other if isinstance(other, Affine) else Affine(_exactly(other), 0)
        return Affine(self.level + line.level, self.slope + line.slope)

    def __mul__(self, scalar: Any) -> "Affine":
        return Affine(self.level * (scalar := _exactly(scalar)), self.slope * scalar)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Affine":
        return self * -1

    def __sub__(self, other: Any) -> "Affine":
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> "Affine":
        return (-self).__add__(other)

    def __truediv__(self, scalar: Any) -> "Affine":
        return self.__mul__(1 / _exactly(scalar))

    def __rtruediv__(self, scalar: Any) -> "Power":
        return self.as_power().__rtruediv__(scalar)

    def as_power(self) -> "Power":
        return Power(self.slope, self.level / self.slope, 1)


class Power:
    """scale·(x + shift)^exponent. A root leaves the scale off by 2⁻¹⁵⁹ of itself."""

    def __init__(self, scale: Any, shift: Any, exponent: float) -> None:
        self.scale, self.shift, self.exponent = scale, shift, exponent

    def __mul__(self, scalar: Any) -> "Power":
        return Power(self.scale * _exactly(scalar), self.shift, self.exponent)

    __rmul__ = __mul__

    def __truediv__(self, scalar: Any) -> "Power":
        return self.__mul__(1 / _exactly(scalar))

    def __rtruediv__(self, scalar: Any) -> "Power":
        return Power(_exactly(scalar) / self.scale, self.shift, -self.exponent)


class Exp:
    def __init__(self, exponent: Any) -> None:
        self.exponent = exponent


def _sqrt(value: Any) -> Power:
    power = value if isinstance(value, Power) else value.as_power()
    return Power(mpq(PRECISE.sqrt(power.scale)), power.shift, power.exponent / 2)


_MATH = SimpleNamespace(exp=Exp, sqrt=_sqrt, number=Fraction)


def traced(function: Callable[[Any, Any], Any]) -> Any:
    try:
        return function(Affine(mpq(0), mpq(1)), _MATH)
    except (TypeError, AttributeError, ArithmeticError, ValueError):
        raise NoBoundError from None
