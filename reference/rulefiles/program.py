"""A function of a rule file as a straight line of steps, which runs on any arithmetic."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from reference.arithmetic.rigorous import Rigorous
from reference.arithmetic.vectors import Vector, entrywise
from reference.bounds import Math
from reference.errors import InputError
from reference.rulefiles import gauges

OPERATIONS: dict[str, Callable[..., Any]] = {
    "number": lambda math, top, bottom: math.number(Fraction(top, bottom)),
    "add": lambda math, left, right: left + right,
    "subtract": lambda math, left, right: left - right,
    "multiply": lambda math, left, right: left * right,
    "divide": lambda math, left, right: left / right,
    "negate": lambda math, value: -value,
    "whole_power": lambda math, base, literal: base**literal,
    "power": lambda math, base, exponent: math.power(base, exponent),
    "exp": lambda math, value: math.exp(value),
    "ln": lambda math, value: math.ln(value),
    "sqrt": lambda math, value: math.sqrt(value),
    "less": lambda math, left, right: left < right,
    "at_most": lambda math, left, right: left <= right,
    "equal": lambda math, left, right: math.equal(left, right),
    "where": lambda math, condition, then, otherwise: math.where(condition, then, otherwise),
    "total": lambda math, vector: vector.total(),
    "largest": lambda math, vector: vector.largest(),
    "smallest": lambda math, vector: -(-vector).largest(),
}
FOLDS = ("total", "largest", "smallest")


class Instruction(NamedTuple):
    """Its result takes the next slot. The first slots hold the program's inputs."""

    operation: str
    operands: tuple[int, ...]  # slots
    literals: tuple[Any, ...]  # passed after them
    line: int


class Undefined(NamedTuple):
    """Stands for an entry such as 1/0, which does no harm if `np.where` passes it over."""

    line: int
    cause: str


class Program(NamedTuple):
    inputs: tuple[str | int, ...]  # a name, or the index of a part of the state
    steps: tuple[Instruction, ...]
    outputs: tuple[int, ...]
    line: int  # of its `return`

    def run(self, math: Math, inputs: Sequence[Any], gauged: Callable[..., Any]) -> tuple[Any, ...]:
        """On enclosures, `gauged` does as `gauges.apply`, so an output may have a gauge."""
        if not isinstance(math, Rigorous):
            return self._run(math, inputs, lambda _, operation, *given: operation(*given))
        try:
            return self._run(math, inputs, gauged)
        except (ZeroDivisionError, InputError):
            return self._run_with_gaps(math, inputs)

    def _run(self, math: Math, inputs: Sequence[Any], apply: Callable[..., Any]) -> tuple[Any, ...]:
        slots = list(inputs)
        in_slot = slots.__getitem__
        for name, operands, literals, _ in self.steps:
            slots.append(apply(name, OPERATIONS[name], math, *map(in_slot, operands), *literals))
        return tuple(map(in_slot, self.outputs))

    def _run_with_gaps(self, math: Math, inputs: Sequence[Any]) -> tuple[Any, ...]:
        slots = list(map(gauges.plain, inputs))
        for step in self.steps:
            arguments = [*map(slots.__getitem__, step.operands), *step.literals]
            slots.append(_apply_with_gaps(step, math, arguments))
        outputs = tuple(map(slots.__getitem__, self.outputs))
        if gap := _first_gap(outputs):
            raise InputError(f"line {gap.line}: {gap.cause}")
        return outputs


def _apply_with_gaps(step: Instruction, math: Math, arguments: list[Any]) -> Any:
    def apply(*operands: Any) -> Any:
        if step.operation == "where" and isinstance(operands[0], bool):
            return operands[1] if operands[0] else operands[2]
        try:
            return _first_gap(operands) or OPERATIONS[step.operation](math, *operands)
        except ZeroDivisionError:
            return Undefined(step.line, "a division by zero")
        except InputError as error:
            return Undefined(step.line, str(error))

    return apply(*arguments) if step.operation in FOLDS else entrywise(apply, *arguments)


def _first_gap(values: Sequence[Any]) -> Undefined | None:
    entries = (e for v in values for e in (v.entries if isinstance(v, Vector) else [v]))
    return next((entry for entry in entries if isinstance(entry, Undefined)), None)
