"""The day-by-day table of `mwu run --days`, from the exact rules."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from proofs.cli.output import number_json
from proofs.cli.run_report import Source, aligned
from reference import play, rules
from reference.errors import InputError
from reference.intervals import Interval, IntervalVector
from reference.numbers import exact_text, fraction
from reference.reals import Real
from reference.runs import Run
from reference.vectors import Ratio

MAX_DAYS = 5000  # exact weights grow by some digits a day
MAX_CELLS = 200_000
_EXACT_BITS = 2000  # longer fractions are carried as enclosures
_WIDEST = 12  # characters of an exact number in the text
_LABELS = {rules.UP: "up", rules.DOWN: "down"}
_LABELLED = ("prediction", "outcome")

Number = Fraction | Interval


class Entry(NamedTuple):
    """A day as it began, and what it came to. The entry after the last day has weights alone."""

    weights: list[Number]
    potential: Number
    results: dict[str, Any]


def check_size(days: int, columns: int) -> None:
    if days > MAX_DAYS or days * columns > MAX_CELLS:
        raise InputError(
            f"--days is limited to {MAX_DAYS:,} days and {MAX_CELLS:,} cells, and this run has "
            f"{days:,} days of {columns:,} experts: cut the table short, or use --plot"
        )


def _number(value: Any) -> Number:
    if isinstance(value, Interval):
        return value
    if value.denominator.bit_length() > _EXACT_BITS:
        return Interval.around(value, play.WORKING_BITS)
    return fraction(value.numerator, value.denominator)


def _entry(weights: Any, results: dict[str, Any]) -> Entry:
    if isinstance(weights, IntervalVector):
        each: list[Any] = list(weights.entries)
    else:
        each = [Ratio(top, weights.denominator) for top in weights.numerators]
    return Entry(list(map(_number, each)), _number(weights.total()), results)


def entries(run: Run) -> Iterator[Entry]:
    settings = run.settings
    bits = play.working_bits(settings)
    states = play.states(settings, run.each_day(), bits)
    total: Any = Fraction(0)
    after = play.opening(settings, bits)
    for day, (before, after) in zip(run.each_day(), pairwise(states), strict=True):
        results: dict[str, Any]
        if settings.votes:
            vote = play.predict(settings, before.weights, day.values)
            results = {"prediction": vote, "outcome": day.outcome, "mistakes": int(after.score)}
        else:
            costs = day.costs(settings)
            cost = _number(
                rules.expected_cost(before.weights, costs.enclose(bits) if bits else costs)
            )
            total = _number(total + cost)
            results = {"expected_cost": cost, "total": total}
        yield _entry(before.weights, results)
    yield _entry(after.weights, {})


def as_json(run: Run) -> list[dict[str, Any]]:
    def shown(value: Any) -> Any:
        return number_json(Real(lambda bits: value) if isinstance(value, Interval) else value)

    return [
        {"day": day, "weights": list(map(shown, weights)), "potential": shown(potential)}
        | {name: shown(value) for name, value in results.items()}
        for day, (weights, potential, results) in enumerate(entries(run), 1)
    ]


def as_text(run: Run, source: Source) -> Iterator[str]:
    gains = run.settings.gains
    scored = ["expected gain" if gains else "expected cost", "total"]
    headings = ["prediction", "outcome", "mistakes"] if run.settings.votes else scored
    rows = [["day", *source.experts, "Φ", *headings]]
    for index, (weights, potential, results) in enumerate(entries(run)):
        shown = [
            _LABELS[value] if name in _LABELLED else _text(-value if gains else value)
            for name, value in results.items()
        ]
        day = _day(index, source) if results else "end"
        rows.append([day, *map(_text, [*weights, potential]), *(shown or [""] * len(headings))])
    yield "Weights are as each day begins."
    yield from aligned(rows)


def _day(index: int, source: Source) -> str:
    number = str(index + 1)
    name = number if source.day_names is None else source.day_name(index)
    return number if name == number else f"{number} ({name})"


def _text(value: Number | int) -> str:
    """Exact where that is short. Not through a float, which a weight soon falls below."""
    if isinstance(value, Interval):
        if value.lower == value.upper and value.lower.is_integer() and value.upper < 10**_WIDEST:
            return str(int(value.lower))
        return f"≈{value.lower:.6g}"
    text = min(str(value), exact_text(value), key=lambda text: len(text) > _WIDEST)
    return text if len(text) <= _WIDEST else _text(Interval.around(value, play.WORKING_BITS))
