"""One day's input, validated."""

import reprlib
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from reference import rules
from reference.errors import InputError
from reference.numbers import exact_text, rational
from reference.settings import Settings, listed
from reference.vectors import ExactVector

Entry = TypeVar("Entry")

_LABELS = {0: rules.DOWN, 1: rules.UP, "0": rules.DOWN, "1": rules.UP}
_SHORT = 2**64  # a denominator that is plainly within the limit on digits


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
    return Day(ExactVector.of_ratios(_row(settings, f"{name}s", values, partial(_amount, name))))


def read_advice(settings: Settings, advice: Any) -> ExactVector:
    return ExactVector(_row(settings, "advice", advice, lambda value: label(value, "advice")))


def label(value: Any, name: str) -> int:
    try:
        return _LABELS[value]
    except (KeyError, TypeError):
        raise InputError(f"{name} must be 1 (up) or 0 (down), not {reprlib.repr(value)}") from None


def _amount(name: str, value: Any) -> tuple[int, int]:
    """A cost's numerator and denominator. The commonest kinds of number take a short way."""
    if type(value) is Fraction or type(value) is int:
        top, bottom = ratio = value.as_integer_ratio()
        # A Fraction made of NumPy's integers keeps them, and they overflow.
        if type(top) is type(bottom) is int and abs(top) <= bottom < _SHORT:
            return ratio
    elif isinstance(value, (float, str)):
        return _remembered_amount(name, value)
    return _checked_amount(name, value)


def _checked_amount(name: str, value: Any) -> tuple[int, int]:
    amount = rational(value)
    if abs(amount) > 1:
        raise InputError(f"the {name} {exact_text(amount)} is outside [−1, 1]")
    return amount.as_integer_ratio()


_remembered_amount = lru_cache(4096)(_checked_amount)


def _row(settings: Settings, name: str, values: Any, read: Callable[[Any], Entry]) -> list[Entry]:
    entries = listed(name, values)
    if len(entries) != settings.columns:
        raise InputError(f"got {name} for {len(entries)} experts, but there are {settings.columns}")
    row: list[Entry] = []
    try:
        row.extend(map(read, entries))
    except InputError as error:
        raise InputError(f"expert {len(row)}: {error}") from None
    return row
