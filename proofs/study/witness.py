"""The run that refutes an erratum, with all that it takes to play it again on a blackboard."""

from typing import Any, NamedTuple

from proofs.search.costs import days_of
from reference import play
from reference.arithmetic.numbers import fraction
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.cases import Case

_FIRST_DAYS, _LAST_DAYS = 5, 2
_MATH = at_bits(WORKING_BITS)


class Board(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[Any]]


def experts(n: int) -> str:
    return f"2^{n.bit_length() - 1}" if n > 1000 and n.bit_count() == 1 else str(n)


def table(case: Case) -> Board:
    return _votes(case) if case.settings.votes else _first_day(case)


def _first_day(case: Case) -> Board:
    settings: Any = case.settings
    costs = settings.costs(next(days_of(case)), _MATH)
    pairs = list(zip(costs.fractions(), settings.factors(costs, _MATH).fractions(), strict=True))
    return Board(
        f"The first of {len(case.values)} days of {settings.described()}, with n = {settings.n}.",
        ["experts", "cost", "weight before", "weight after"],
        [[pairs.count((cost, after)), cost, 1, after] for cost, after in dict.fromkeys(pairs)],
    )


def _listed(vector: Any, separator: str) -> str:
    return separator.join(map(str, vector.fractions()))


def _votes(case: Case) -> Board:
    settings: Any = case.settings
    days = list(days_of(case))
    states = list(play.states(settings, days))
    rows = [
        {
            "day": number,
            "advice": _listed(day.values, "" if settings.counts else " "),
            "weights": None if settings.counts else _listed(before.weights, ", "),
            "up": fraction(before.weights.dot(day.values)),
            "down": fraction(before.weights.dot(1 - day.values)),
            "vote": settings.predict(before, day.values, _MATH),
            "outcome": day.outcome,
            "Φ after": fraction(after.weights.total()),
            "M": after.score,
        }
        for number, (day, before, after) in enumerate(
            zip(days, states, states[1:], strict=False), 1
        )
    ]
    header = [label for label, value in rows[0].items() if value is not None]
    cells = [[row[label] for label in header] for row in rows]
    if len(cells) > _FIRST_DAYS + _LAST_DAYS + 1:
        cells[_FIRST_DAYS:-_LAST_DAYS] = [["…"] * len(header)]
    caption = (
        f"Weighted majority with n = {experts(settings.n)}. Every weight starts at 1, a wrong "
        f"expert's is multiplied by β = {settings.beta}, and a tie predicts {settings.tie}. "
        "Up and down are the weights behind the advice 1 and the advice 0."
    )
    if settings.counts:
        caption += f" The experts form {settings.columns} groups, and a group gives one advice."
    return Board(caption, header, cells)
