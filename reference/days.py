"""One day's input, validated."""

import reprlib
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from reference import rules
from reference.errors import InputError
from reference.numbers import exact_text, rational
from reference.settings import Settings, listed
from reference.vectors import ExactVector


class Day(NamedTuple):
    values: ExactVector  # advice, costs or gains
    outcome: int | None = None

    def costs(self, settings: Settings) -> ExactVector:
        costs: ExactVector = self.values
        if settings.takes_advice:
            costs = rules.wrong(self.values, self.outcome)
        elif settings.gains:
            costs = rules.as_costs(self.values)
        return costs


def read_day(settings: Settings, values: Any, outcome: Any = None) -> Day:
    if settings.takes_advice:
        return Day(read_advice(settings, values), label(outcome, "the outcome"))
    name = "gain" if settings.gains else "cost"
    return Day(_row(settings, f"{name}s", values, lambda value: _amount(value, name)))


def read_advice(settings: Settings, advice: Any) -> ExactVector:
    return _row(settings, "advice", advice, lambda value: label(value, "advice"))


def label(value: Any, name: str) -> int:
    try:
        return {0: rules.DOWN, 1: rules.UP, "0": rules.DOWN, "1": rules.UP}[value]
    except (KeyError, TypeError):
        raise InputError(f"{name} must be 1 (up) or 0 (down), not {reprlib.repr(value)}") from None


def _amount(value: Any, name: str) -> Fraction:
    amount = rational(value)
    if abs(amount) > 1:
        raise InputError(f"the {name} {exact_text(amount)} is outside [−1, 1]")
    return amount


def _row(
    settings: Settings, name: str, values: Any, read: Callable[[Any], Fraction | int]
) -> ExactVector:
    entries = listed(name, values)
    if len(entries) != settings.columns:
        raise InputError(f"got {name} for {len(entries)} experts, but there are {settings.columns}")
    row: list[Fraction | int] = []
    try:
        for entry in entries:
            row.append(read(entry))
    except InputError as error:
        raise InputError(f"expert {len(row)}: {error}") from None
    return ExactVector.of(row)
