"""Adversaries think in costs. This turns their rows into whatever an algorithm takes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from reference import rules
from reference.cases import Case
from reference.days import Day, read_day
from reference.errors import InputError
from reference.settings import TIES, Settings

Cost: TypeAlias = Fraction | int
Row: TypeAlias = Sequence[Cost]


def cost_range(settings: Settings, signed: bool = False) -> tuple[int, int]:
    """The least and the greatest cost. Gains in [0, 1] are costs in [−1, 0]."""
    if signed and settings.takes_advice:
        raise InputError(f"{settings.algorithm} counts mistakes, so it takes no signed costs")
    return (-1, 1) if signed else (-1, 0) if settings.gains else (0, 1)


def losing_outcome(settings: Settings) -> int:
    """The outcome that makes a tied vote a mistake."""
    return 1 - TIES[settings.ties]


def values_of(settings: Settings, costs: Row, outcome: int) -> list[Cost]:
    """The advice, gains or costs that charge each expert so much."""
    if settings.takes_advice:
        return [1 - outcome if cost else outcome for cost in costs]
    return [rules.as_costs(cost) for cost in costs] if settings.gains else list(costs)


def case_of(
    settings: Settings, rows: Sequence[Row], name: str, outcomes: Sequence[int] | None = None
) -> Case:
    """A case with these costs. Unless `outcomes` says otherwise, every tie is lost."""
    outcomes = [losing_outcome(settings)] * len(rows) if outcomes is None else list(outcomes)
    values = [values_of(settings, *day) for day in zip(rows, outcomes, strict=True)]
    return Case(settings, values, outcomes if settings.takes_advice else None, name)


def days_of(case: Case) -> Iterator[Day]:
    for index, row in enumerate(case.values):
        outcome = None if case.outcomes is None else case.outcomes[index]
        yield read_day(case.settings, row, outcome)
