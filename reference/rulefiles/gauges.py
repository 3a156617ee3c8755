"""Keeps enclosures narrow under rules that normalise each day.

Dividing intervals by their own total, or taking away their own maximum, doubles their width, so a
run would lose a bit a day. That total or maximum is a gauge: one number for all experts, which the
next day cancels again. So it is carried beside the vector, and cancelled exactly.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from reference.arithmetic.intervals import Interval
from reference.arithmetic.vectors import Vector
from reference.bounds import Math


class Over(NamedTuple):
    """value / gauge, where the gauge is positive."""

    value: Any
    gauge: Interval


class Less(NamedTuple):
    """value − gauge."""

    value: Any
    gauge: Interval


# These give the result's value from their operands' values, all under one gauge.
_KEEP_THE_GAUGE = {
    Over: ("largest", "smallest", "add", "subtract", "negate", "total"),
    Less: ("largest", "smallest"),
}


def plain(number: Any) -> Any:
    if type(number) is Over:
        return number.value / number.gauge
    return number.value - number.gauge if type(number) is Less else number


def _in_gauge_of(model: Over | Less, number: Any) -> Any:
    """The value that gives `number` under the model's gauge."""
    if _share_a_gauge(model, number):
        return number.value
    return plain(number) * model.gauge if type(model) is Over else plain(number) + model.gauge


def _share_a_gauge(model: Over | Less, number: Any) -> bool:
    return type(number) is type(model) and number.gauge is model.gauge


def apply(name: str, operation: Callable[..., Any], math: Math, operands: list[Any]) -> Any:
    """The operation's result, with a gauge kept or begun wherever the algebra allows."""
    gauged = [operand for operand in operands if type(operand) in (Over, Less)]
    if not gauged:
        return _begin(name, *operands) or operation(math, *operands)
    model, first = gauged[0], operands[0]
    kind, divides = type(model), type(model) is Over
    joins, parts = ("multiply", "divide") if divides else ("add", "subtract")
    if name == parts and all(_share_a_gauge(model, each) for each in operands):
        return apply(name, operation, math, [each.value for each in operands])
    if name in ("less", "at_most"):
        return operation(math, *(_in_gauge_of(model, each) for each in operands))
    if name == "where":
        branches = (_in_gauge_of(model, each) for each in operands[1:])
        return kind(operation(math, first, *branches), model.gauge)
    if name in _KEEP_THE_GAUGE[kind]:
        return kind(operation(math, *(_in_gauge_of(model, each) for each in operands)), model.gauge)
    if name == joins or (name == parts and first is model):
        other = operands[1] if first is model else first
        return kind(operation(math, model.value, plain(other)), model.gauge)
    return apply(name, operation, math, list(map(plain, operands)))


def _begin(name: str, vector: Any, number: Any = None, *_: Any) -> Over | Less | None:
    if type(number) is not Interval or not isinstance(vector, Vector):
        return None
    if name == "subtract":
        return Less(vector, number)
    return Over(vector, number) if name == "divide" and number.lower > 0 else None
