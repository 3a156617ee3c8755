"""NumPy's operations, recorded as the steps of a program."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from reference.arithmetic.numbers import rational
from reference.errors import InputError
from reference.rulefiles.program import FOLDS, Instruction

MAX_STEPS = 10_000
_LARGEST_WHOLE_POWER = 1000
_GIVE_FLOATS = ("divide", "exp", "ln", "sqrt")
_ON_CONSTANTS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negate": operator.neg,
    "whole_power": operator.pow,
}


@dataclass(eq=False)
class Value:
    """A vector or a number. As with an array, an in-place change shows under all its names."""

    slot: int | None = None
    is_vector: bool = False
    constant: Fraction | None = None  # in place of a slot
    may_be_int: bool = False  # when the file is really run


@dataclass(eq=False)
class Predicate:
    value: Value
    is_negated: bool = False


class Recorder:
    """From `where` on, its methods are the functions that a rule file may call."""

    def __init__(self, inputs: dict[str | int, bool]) -> None:
        """`inputs` says of each whether it is a vector."""
        self.inputs = {name: Value(slot, inputs[name]) for slot, name in enumerate(inputs)}
        for name, value in self.inputs.items():
            value.may_be_int = not value.is_vector and (name in ("n", "t") or isinstance(name, int))
        self._ones, self._n = replace(self.inputs["ones"]), self.inputs["n"]
        self.steps: list[Instruction] = []
        self.line = 0

    def slot(self, value: Value) -> int:
        if value.slot is not None:
            return value.slot
        assert value.constant is not None
        ratio = value.constant.as_integer_ratio()  # a fraction is slow to hash
        return self._record(Instruction("number", (), ratio, self.line))

    def _record(self, step: Instruction) -> int:
        if len(self.steps) >= MAX_STEPS:
            raise InputError(f"a function is limited to {MAX_STEPS:,} operations")
        self.steps.append(step)
        return len(self.inputs) + len(self.steps) - 1

    def apply(self, name: str, *operands: Value, literals: tuple[Any, ...] = ()) -> Value:
        constants = [operand.constant for operand in operands]
        may_be_int = name not in _GIVE_FLOATS and all(operand.may_be_int for operand in operands)
        if name in _ON_CONSTANTS and None not in constants:
            try:
                constant = rational(_ON_CONSTANTS[name](*constants, *literals))
                return Value(constant=constant, may_be_int=may_be_int)
            except ZeroDivisionError:
                raise InputError("a division by zero") from None
        is_vector = any(operand.is_vector for operand in operands)
        if name in FOLDS and not is_vector:
            raise InputError(
                "this needs a vector, and has a number. The vectors that a function is given are "
                "named ones, state and costs; any other name is a number"
            )
        slot = self._record(Instruction(name, tuple(map(self.slot, operands)), literals, self.line))
        return Value(slot, is_vector and name not in FOLDS, may_be_int=may_be_int)

    def compare(self, name: str, left: Value, right: Value) -> Predicate:
        return Predicate(self.apply(name, left, right))

    def power(self, base: Value, exponent: Value) -> Value:
        known = exponent.constant
        if known is None or known.denominator > 2 or abs(known) > _LARGEST_WHOLE_POWER:
            return self.apply("power", base, exponent)
        root = base if known.denominator == 1 else self.sqrt(base)
        return self.apply("whole_power", root, literals=(known.numerator,))

    def where(self, condition: Predicate, x: Value, y: Value) -> Value:
        return self.apply("where", condition.value, *((y, x) if condition.is_negated else (x, y)))

    def exp(self, x: Value) -> Value:
        return self.apply("exp", x)

    def log(self, x: Value) -> Value:
        return self.apply("ln", x)

    def log1p(self, x: Value) -> Value:
        return self.log(self.apply("add", Value(constant=Fraction(1)), x))

    def sqrt(self, x: Value) -> Value:
        return self.apply("sqrt", x)

    def abs(self, x: Value) -> Value:
        return self.maximum(x, self.apply("negate", x))

    def sum(self, a: Value) -> Value:
        return self.apply("total", a)

    def mean(self, a: Value) -> Value:
        return self.apply("divide", self.sum(a), self._n)

    def dot(self, a: Value, b: Value) -> Value:
        product = self.apply("multiply", a, b)
        return self.sum(product) if a.is_vector and b.is_vector else product

    def max(self, a: Value) -> Value:
        return self.apply("largest", a)

    def min(self, a: Value) -> Value:
        return self.apply("smallest", a)

    def maximum(self, x1: Value, x2: Value) -> Value:
        return self.where(self.compare("less", x1, x2), x2, x1)

    def minimum(self, x1: Value, x2: Value) -> Value:
        return self.where(self.compare("less", x1, x2), x1, x2)

    def max_of_two(self, x1: Value, x2: Value) -> Value:
        return _number(self.maximum(x1, x2), "maximum", x1, x2)

    def min_of_two(self, x1: Value, x2: Value) -> Value:
        return _number(self.minimum(x1, x2), "minimum", x1, x2)

    def clip(self, a: Value, min: Value | None = None, max: Value | None = None) -> Value:
        raised = self.copy(a) if min is None else self.maximum(a, min)
        return raised if max is None else self.minimum(raised, max)

    def ones_like(self, a: Value) -> Value:
        return self.copy(self._ones) if a.is_vector else Value(constant=Fraction(1))

    def zeros_like(self, a: Value) -> Value:
        return self.apply("multiply", Value(constant=Fraction(0)), self.ones_like(a))

    def copy(self, a: Value) -> Value:
        return replace(a)


def _number(value: Value, function: str, *choices: Value) -> Value:
    if value.is_vector:
        raise InputError(f"Python's own function compares numbers only: write np.{function}")
    return replace(value, may_be_int=any(each.may_be_int for each in choices))
