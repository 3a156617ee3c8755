"""The runs that open an algorithm's chapter. The reference plays them, and the page only shows."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import log
from random import Random
from typing import Any, NamedTuple

from proofs.language.printing.notation import Printer
from proofs.language.printing.styles import LATEX
from proofs.search.adversaries import Move, adaptive, even_splits, reversal
from proofs.search.costs import case_of, days_of, needs_perfect_expert
from proofs.study.book import sandwich
from proofs.study.book.sandwich import Inequality, RunValues, Sandwich, rough
from proofs.study.shelf import Shelf
from reference import play
from reference.algorithm import EXPECTED_COST, Algorithm, tuning
from reference.arithmetic.intervals import ends
from reference.arithmetic.rigorous import WORKING_BITS, at_bits
from reference.bounds import HALF
from reference.cases import Case

_DAYS = 10
_ERROR_RATES = (0.15, 0.45, 0.5, 0.55, 0.6)
_MATH = at_bits(WORKING_BITS)


class ShownExpert(NamedTuple):
    value: float  # its advice, cost or forecast
    cost: float
    before: float  # its weight
    after: float


class ShownDay(NamedTuple):
    experts: list[ShownExpert]
    prediction: float | None  # None where an expert is drawn
    outcome: float | None
    paid: float
    score: float
    best_score: float
    fact: Inequality | None  # the inequality that speaks of this day
    filled: str


class ShownRun(NamedTuple):
    title: str
    settings: Algorithm
    best: int  # the expert with the least cost in the end
    days: list[ShownDay]
    sandwich: Sandwich | None
    levels: list[list[float]]  # the floor, the potential and the ceiling, after 0, 1, … days


def _settings(kind: type[Algorithm], n: int) -> Algorithm:
    """A rate of ½ moves the weights visibly, and is easy to follow by hand."""
    options = dict.fromkeys(kind.required(), HALF) | tuning(kind, n, _DAYS, {})
    return Algorithm.of(kind, n, **options | ({"eta": HALF} if "eta" in options else {}))


def _cases(kind: type[Algorithm]) -> Iterator[tuple[str, Case]]:
    settings, draw = _settings(kind, len(_ERROR_RATES)), Random(103).random
    is_strict, grain = needs_perfect_expert(settings), 1 if settings.takes_advice else 4
    rates = (0, *_ERROR_RATES[1:]) if is_strict else _ERROR_RATES
    rows = [
        [Fraction(sum(draw() < rate for _ in range(grain)), grain) for rate in rates]
        for _ in range(_DAYS // 2 if is_strict else _DAYS)
    ]
    yield "One good expert", case_of(settings, rows, "noisy", [draw() < 0.5 for _ in rows])
    if is_strict:
        yield "One against all", reversal(settings, 0, 3)
    else:
        yield "A late bloomer", reversal(_settings(kind, 3), 3, _DAYS - 3)
    if settings.votes:
        yield "An adversary splits the vote", even_splits(_settings(kind, 8), 2, _DAYS)
    else:
        charges = [Move("heavier half", 0, 1, _DAYS, 0)]
        yield "An adversary charges the leaders", adaptive(settings, charges)


def _float(value: Any) -> float:
    return float(ends(value)[0])


def _show(shelf: Shelf, theorems: Sequence[str], title: str, case: Case) -> ShownRun:
    settings, days, numbers = case.settings, list(days_of(case)), RunValues(case)
    states = list(play.states(settings, days, play.working_bits(settings)))
    found = sandwich.find(shelf, theorems, numbers)
    draws, best_score, shown = settings.scored == EXPECTED_COST, 0.0, []
    for number, (day, before, after) in enumerate(zip(days, states, states[1:], strict=False), 1):
        vectors = (day.values, settings.costs(day, _MATH), before.weights, after.weights)
        columns = zip(*(vector.entries for vector in vectors), strict=True)
        experts = [ShownExpert(*map(_float, column)) for column in columns]
        best_score += experts[numbers.expert].cost
        daily = found.daily if found else ()
        fact = next((f for f in daily if f.premise is None or numbers(f.premise, number)), None)
        shown.append(
            ShownDay(
                experts,
                prediction=None if draws else _float(settings.predict(before, day.values, _MATH)),
                outcome=None if day.outcome is None else _float(day.outcome),
                paid=_float(after.score) - _float(before.score),
                score=_float(after.score),
                best_score=best_score,
                fact=fact,
                filled=numbers.filled(fact.comparison, number) if fact else "",
            )
        )
    sides = found.sides if found else ()
    levels = [[rough(numbers(side, day)) for day in range(len(states))] for side in sides]
    return ShownRun(title, settings, numbers.expert, shown, found, levels)


def runs(shelf: Shelf, kind: type[Algorithm], headline: Sequence[str]) -> list[ShownRun]:
    """With the inequalities from the proofs of its bounds, the chapter's `headline` first."""
    bounds = [bound.theorem for bound in kind.bounds]
    theorems = [name for name in dict.fromkeys((*headline, *bounds)) if name in bounds]
    return [_show(shelf, theorems, title, case) for title, case in _cases(kind)]


def latex(node: Any) -> str:
    return str(Printer([node], LATEX).formula(node))


def heights(levels: list[list[float]]) -> list[list[float]]:
    """From 0 to 1. A potential that is always positive falls by factors, and gets a log scale."""
    is_positive = min(map(min, levels)) > 0
    scaled = [[log(level) if is_positive else level for level in line] for line in levels]
    low, high = min(map(min, scaled)), max(map(max, scaled))
    return [[(level - low) / (high - low or 1) for level in line] for line in scaled]
