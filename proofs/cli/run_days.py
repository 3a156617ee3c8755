"""The day-by-day table of `mwu run --days`, from the algorithm's own day."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from gmpy2 import mpq

from proofs.cli.run_input import Input
from proofs.cli.run_report import line, score_name
from reference import play
from reference.algorithm import EXPECTED_COST
from reference.arithmetic.printing import number_json, number_text
from reference.arithmetic.rigorous import WORKING_BITS, at_bits, digits, enclosed
from reference.feedback import DOWN, UP
from reference.runs import Run

_EXACT_BITS = 2000  # longer numbers go on as enclosures, so that every day takes the same time
_MEASURED_ROWS, _WIDEST = 50, 13  # a longer table leaves room for any number
_LABELS = {UP: "up", DOWN: "down"}

# Each day's weights as it began, and what it came to. After the last day come the weights alone.
Daily = Iterator[tuple[Any, dict[str, Any]]]


def _daily(run: Run) -> Daily:
    return _votes(run) if run.settings.votes else _payments(run)


def _step(settings: Any, state: Any, day: Any) -> Any:
    """The next state, whose score is that of this day alone."""
    is_long = digits(state.weights) > _EXACT_BITS
    return play.advance(settings, state._replace(score=0), day, WORKING_BITS if is_long else None)


def _votes(run: Run) -> Daily:
    """An enclosure cannot show a tie, so the run's own votes say when a lazy voter updates."""
    settings, mistakes = run.settings, 0
    is_lazy = getattr(settings, "lazy", False)
    eager, state = settings.but(lazy=False) if is_lazy else settings, play.opening(settings)
    for day, vote in zip(run.each_day(), run.predictions, strict=True):
        mistakes += vote != day.outcome
        yield state.weights, {"prediction": vote, "outcome": day.outcome, "mistakes": mistakes}
        if vote != day.outcome or not is_lazy:
            state = _step(eager, state, day)
    yield state.weights, {}


def _payments(run: Run) -> Daily:
    settings, state, total = run.settings, play.opening(run.settings), mpq(0)
    for day in run.each_day():
        before, state = state, _step(settings, state, day)
        total += state.score
        total = enclosed(total, WORKING_BITS) if digits(total) > _EXACT_BITS else total
        results = {"expected_cost": state.score}
        if settings.scored != EXPECTED_COST:
            blend = settings.predict(before, day.values, at_bits(WORKING_BITS))
            said, outcome = settings.feedback.in_units(settings, [blend, day.outcome])
            results = {"prediction": said, "outcome": outcome, "loss": state.score}
        yield before.weights, results | {"total": total}
    yield state.weights, {}


def as_json(run: Run) -> Iterator[dict[str, Any]]:
    for day, (weights, results) in enumerate(_daily(run), 1):
        yield {
            "day": day,
            "weights": list(map(number_json, weights.entries)),
            "potential": number_json(weights.total()),
            **{name: number_json(value) for name, value in results.items()},
        }


def as_text(run: Run, given: Input) -> Iterator[str]:
    rows = _rows(run, given)
    first = list(islice(rows, _MEASURED_ROWS))
    widths = [max(len(row[i]) for row in first if row[i:]) for i in range(len(first[0]))]
    if len(first) == _MEASURED_ROWS:
        widths = [len(_day(run.days - 1, given)), *(max(width, _WIDEST) for width in widths[1:])]
    yield "Weights are as each day begins."
    yield from (line(row, widths) for row in chain(first, rows))
    yield ""


def _rows(run: Run, given: Input) -> Iterator[list[str]]:
    settings = run.settings
    for index, (weights, results) in enumerate(_daily(run)):
        if not index:
            headings = (score_name(settings) if n == settings.scored else n for n in results)
            yield ["day", *given.table.experts, "Φ", *headings]
        shown = [_text(-value if settings.gains else value) for value in results.values()]
        if settings.votes and results:
            shown[:2] = _LABELS[results["prediction"]], _LABELS[results["outcome"]]
        elif "outcome" in results:  # the table's own units read best as decimals
            shown[:2] = (number_text(results[name], 6) for name in ("prediction", "outcome"))
        numbers = map(_text, [*weights.entries, weights.total()])
        yield [_day(index, given) if results else "end", *numbers, *shown]


def _day(index: int, given: Input) -> str:
    number, name = str(index + 1), given.day_name(index)
    return number if name == number else f"{number} ({name})"


def _text(value: Any) -> str:
    return number_text(value, 6, as_fraction=True)
