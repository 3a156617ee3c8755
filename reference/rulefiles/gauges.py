"""Keeps enclosures narrow under rules that normalise each day.

Dividing intervals by their own total, or taking away their own maximum, doubles their width, so a
run would lose a bit a day. That total or maximum is a gauge: one number for all experts, which the
next day cancels again. So it is carried beside the vector, and cancelled exactly.
"""

from collections.abc import Callable
from functools import partial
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


def apply(name: str, operation: Callable[..., Any], math: Math, *operands: Any) -> Any:
    """The operation's result, with a gauge kept or begun wherever the algebra allows."""
    first, last = operands[0], operands[-1]
    for model in operands:
        if (kind := type(model)) is Over or kind is Less:
            break
    else:
        if type(last) is Interval and isinstance(first, Vector):
            if name == "subtract":
                return Less(first, last)
            if name == "divide" and last.lower > 0:
                return Over(first, last)
        return operation(math, *operands)
    joins, parts = ("multiply", "divide") if kind is Over else ("add", "subtract")
    if name == parts and first is model and _share_a_gauge(model, last):
        return apply(name, operation, math, first.value, last.value)
    if name == joins or (name == parts and first is model):
        other = last if first is model else first
        return kind(operation(math, model.value, plain(other)), model.gauge)
    in_gauge = partial(_in_gauge_of, model)
    if name in _KEEP_THE_GAUGE[kind]:
        return kind(operation(math, *map(in_gauge, operands)), model.gauge)
    if name == "where":
        return kind(operation(math, first, *map(in_gauge, operands[1:])), model.gauge)
    if name in ("less", "at_most"):
        return operation(math, *map(in_gauge, operands))
    return apply(name, operation, math, *map(plain, operands))
