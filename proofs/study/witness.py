"""The run that refutes an erratum, day by day."""

from typing import Any, NamedTuple

from reference import rules
from reference.cases import Case
from reference.learners import learner_for
from reference.numbers import exact_text

_FIRST_DAYS, _LAST_DAYS = 5, 2


class Table(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[Any]]


def table(case: Case) -> Table:
    settings = case.settings
    n = f"2^{settings.n.bit_length() - 1}" if settings.n > 1000 else settings.n
    if settings.votes:
        rows = _votes(case)
        if len(rows) > _FIRST_DAYS + _LAST_DAYS + 1:
            rows[_FIRST_DAYS:-_LAST_DAYS] = [["…"] * len(rows[0])]
        caption = f"Weighted majority with n = {n} and β = {settings.beta}"
        header = ["day", "Φ before", "wrong share", "Φ after", "share left", "M"]
        return Table(caption, header, rows)
    factors = [(cost, rules.linear_factors(cost, settings.eta)) for cost in case.values[0]]
    return Table(
        f"Day 1 of multiplicative weights with n = {n} and η = {exact_text(settings.eta or 0)}",
        ["experts", "cost", "weight after"],
        [[factors.count(pair), *pair] for pair in dict.fromkeys(factors)],
    )


def _votes(case: Case) -> list[list[Any]]:
    learner, rows = learner_for(case.settings), []
    for advice, outcome in zip(case.values, case.outcomes, strict=True):
        before, weights = learner.potential, learner.weights
        wrong = sum(w for w, said in zip(weights, advice, strict=True) if said != outcome)
        learner.update(advice, outcome)
        after = learner.potential
        rows.append([learner.days, before, wrong / before, after, after / before, learner.mistakes])
    return rows
