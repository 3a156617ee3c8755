"""Tests of sampled choices, with a bounded chance of a false alarm.

Each test counts the days of some set on which some event happened. Sets and events depend on the
case alone, so for correct code a count is a sum of independent 0/1 variables with known means,
and Chernoff's and Bennett's bounds apply. docs/verifying.md adds up the chances.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from proofs.conformance.adapters.answers import Answer
from proofs.conformance.findings import Finding, counted, earliest, shown
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import Truth

ALARM = 1e-15  # the chance of a false alarm in one call of `unlikely`
MOST_ANSWERS = 200_000  # in one verification; each is in at most three such tests
FEWEST_DRAWS = 8  # fewer tell nothing, unless they are pooled
_PARTS = (0.999, 1 / 4, 1 / 16, 1 / 256, 1 / 4096)
_OPENING = 96  # draws, which are looked for again later in the run
_LONGEST_CYCLE = 25_000
_BLOCK = 2048  # days
_LAGS = (1, 2, 3)
_SHORTEST_WINDOW = 64
_MOST_KINDS = 12


class _Draws(NamedTuple):
    """A draw a day among some options: the experts, or the two predictions."""

    field: str
    noun: str
    picks: Array
    chances: Array  # these two have a row a day and a column for each option
    costs: Array
    terms: int  # how many shares add up to a chance


class _Event(NamedTuple):
    texts: Sequence[str]  # of one event, or of several side by side
    happened: Array  # a row a day
    chance: Array
    terms: int


class _Days(NamedTuple):
    text: str
    which: Array  # marks them


@dataclass(frozen=True)
class Tally:
    """Counts, with a row for each set of days and a column for each event."""

    observed: Array
    least: Array  # the expected counts lie between these two
    most: Array
    variance: Array  # at most
    trials: Array
    sets: Sequence[tuple[str, int]]  # each in words, and its last day
    events: Sequence[str]
    field: str = "choices"
    runs: int = 1

    def __add__(self, other: "Tally") -> "Tally":
        """Pool two runs of one table."""
        names = ("observed", "least", "most", "variance", "trials", "runs")
        return replace(self, **{n: getattr(self, n) + getattr(other, n) for n in names})

    def surprises(self) -> Array:
        return _surprises(self.observed, self.least, self.most, self.variance, self.trials)


@np.errstate(divide="ignore", invalid="ignore")
def _surprises(observed: Any, least: Any, most: Any, variance: Any, trials: Any) -> Array:
    """For each count, s such that correct code is as far out with chance at most e⁻ˢ."""
    seen = np.divide(observed, trials)
    nearest = np.clip(seen, least / trials, most / trials)
    shares = ((seen, nearest), (1 - seen, 1 - nearest))
    entropy = sum(np.where(got > 0, got * np.log(got / chance), 0) for got, chance in shares)
    # Bennett's bound is the sharper one where most days' chances are near 0 or 1.
    gap = abs(seen - nearest) * trials
    bennett = (variance + gap) * np.log1p(gap / variance) - gap
    return np.asarray(np.fmax(trials * entropy, bennett))


def impossible(truth: Truth, answer: Answer) -> Finding | None:
    """What no draw could give: a choice that is no index, or fields at odds with each other."""
    case, values = truth.case, answer.values
    n, choices = case.settings.columns, values.get("choices")
    if choices is not None and (bad := np.flatnonzero(~np.isin(choices, np.arange(n)))).size:
        got, expected = shown(answer.raw["choices"][bad[0]]), f"an index from 0 to {n - 1}"
        return Finding("index", "a choice is no expert", "choices", int(bad[0]) + 1, got, expected)
    if not case.settings.takes_advice:
        return None
    least, most = truth.costs.min(axis=1), truth.costs.max(axis=1)
    source = "any expert"
    if choices is not None:
        least = most = truth.costs[np.arange(truth.days), choices.astype(int)]
        source = "the chosen expert"
    strays = totals = None
    if (predictions := values.get("predictions")) is not None:
        erred = predictions != case.outcomes
        if (bad := np.flatnonzero((erred < least) | (erred > most))).size:
            got, day = predictions[bad[0]], int(bad[0]) + 1
            message = f"the prediction is not the advice of {source}"
            strays = Finding("value", message, "predictions", day, shown(got), shown(1 - got))
        least = most = erred
    low, high = int(least.sum()), int(most.sum())
    if "mistakes" in values and float(values["mistakes"]) not in range(low, high + 1):
        expected = str(low) if low == high else f"a whole number from {low:,} to {high:,}"
        message = "the total of mistakes is not that of the sampled choices"
        got_total = shown(answer.raw["mistakes"])
        totals = Finding("value", message, "mistakes", None, got_total, expected)
    return earliest(strays, totals)


def _draws(truth: Truth, values: Mapping[str, Array], shares: Array) -> _Draws | None:
    """None where there is only a total."""
    shares = shares[: truth.days]
    if "choices" in values:
        return _Draws("choices", "expert", values["choices"].astype(int), shares, truth.costs, 1)
    if "predictions" not in values:
        return None
    up = (shares * truth.case.values).sum(axis=1).clip(0, 1)
    sides, costs = np.column_stack([1 - up, up]), 1.0 * (truth.case.outcomes[:, None] != [0, 1])
    said = (values["predictions"] == 1).astype(int)
    return _Draws("predictions", "prediction", said, sides, costs, shares.shape[1])


def tally(truth: Truth, answer: Answer, shares: Array, error: float) -> Tally:
    """The answer's draws against `shares`, each of which may be off by `error`."""
    sets = list(_sets_of_days(truth))
    if draws := _draws(truth, answer.values, shares):
        field, events = draws.field, list(_events(draws))
    else:  # a total says how many days, though not which
        field, sets = "mistakes", sets[:1]
        wrong = np.arange(truth.days) < answer.values[field]
        chance = (shares[: truth.days] * truth.costs).sum(axis=1)
        events = [_Event(["the chosen expert was wrong"], wrong, chance, shares.shape[1])]
    members = np.array([days.which for days in sets])
    texts = [text for event in events for text in event.texts]
    sums = np.zeros((3, len(sets), len(texts)))
    for start in range(0, truth.days, _BLOCK):  # in blocks, to bound the memory
        block = slice(start, start + _BLOCK)
        happened = np.column_stack([event.happened[block] for event in events])
        chances = np.column_stack([event.chance[block] for event in events])
        sums += members[:, block] @ np.stack([happened, chances, abs(chances * (1 - chances))])
    observed, means, variances = sums
    trials = members.sum(axis=1, keepdims=True)
    slack = trials * error * np.array([event.terms for event in events for _ in event.texts])
    least, most = np.clip(means - slack, 0, trials), np.clip(means + slack, 0, trials)
    labels = [(days.text, truth.days - int(days.which[::-1].argmax())) for days in sets]
    return Tally(observed, least, most, variances + slack, trials, labels, texts, field)


def _events(draws: _Draws) -> Iterator[_Event]:
    _, noun, picks, chances, costs, terms = draws
    days, n = chances.shape
    place, top = np.arange(n), chances.max(axis=1, keepdims=True)
    texts = [f"{noun} {option} was drawn" for option in range(n)]
    yield _Event(texts, picks[:, None] == place, chances, terms)
    is_costly = costs > costs.min(axis=1, keepdims=True)
    kinds = {
        "that cost more than the least": is_costly,
        "that had cost more than the least the day before": np.roll(is_costly, 1, axis=0),
        "of less than half the average weight": chances < 1 / (2 * n),
        **{f"of less than {part:g} times the top weight": chances < part * top for part in _PARTS},
    }
    if n > 2:
        kinds |= {f"from {first} on": place >= first for first in (n // 8, n // 2, n - n // 8)}
        kinds["with an odd index"] = place % 2 == 1
    for text, kind in kinds.items():
        if kind.any() and not kind.all():
            among = np.broadcast_to(kind, chances.shape)
            happened, chance = among[np.arange(days), picks], np.einsum("de,de->d", chances, among)
            yield _Event([f"some {noun} {text} was drawn"], happened, chance, n * terms)
    for lag in _LAGS:
        # No day is in two pairs, so that the pairs are independent.
        is_later = np.arange(days) // lag % 2
        happened = is_later * (picks == np.roll(picks, lag))
        chance = is_later * np.einsum("de,de->d", chances, np.roll(chances, lag, axis=0))
        text = f"the draw repeated that of {counted(lag, 'day')} before (in separate pairs)"
        yield _Event([text], happened, chance, 2 * n * terms)


def _sets_of_days(truth: Truth) -> Iterator[_Days]:
    days, length = truth.days, _SHORTEST_WINDOW

    def window(first: int, stop: int) -> _Days:
        text = f"on day {stop:,}" if stop == first + 1 else f"on days {first + 1:,}–{stop:,}"
        return _Days(text, np.repeat([False, True, False], [first, stop - first, days - stop]))

    yield from (window(0, days), window(0, 1), window(days - 1, days))
    while length < days:
        yield window(days - length, days)
        if days // length <= 64:
            yield from (window(stop - length, stop) for stop in range(length, days, length))
        length *= 4
    if days > _SHORTEST_WINDOW:
        marks = truth.costs @ np.sqrt(np.arange(2, truth.costs.shape[1] + 2))
        if 1 < len(kinds := np.unique(marks)) <= _MOST_KINDS:
            for alike in (marks == kind for kind in kinds):
                yield _Days(f"on the days like day {alike.argmax() + 1:,}", alike)


def unlikely(counts: Tally) -> Finding | None:
    surprises = counts.surprises()
    threshold = _threshold(surprises)
    # The clearest count, and of those nearly as clear, the one that is simplest to state.
    if (worst := surprises.max()) <= threshold:
        return None
    row, column = np.argwhere(surprises >= max(threshold, worst / 2))[0]
    (days, last), event = counts.sets[row], counts.events[column]
    mean = (counts.least[row, column] + counts.most[row, column]) / 2
    runs = f" of {counts.runs} runs with different seeds" * (counts.runs > 1)
    digits = min(999, int(surprises[row, column].clip(0, 1e4) / math.log(10)))
    message = f"the draws do not follow the weights: {days}{runs}, {event}"
    got = counted(int(counts.observed[row, column]), "time")
    expected = f"about {mean:,.1f} (as far out by chance: below 1e-{digits})"
    return Finding("draws", message, counts.field, last, got, expected)


def is_suspect(counts: Tally) -> bool:
    """Whether some count is far enough out to be worth more draws."""
    surprises = counts.surprises()
    return bool(surprises.max() > max(math.log(surprises.size), 3))


def cycle(truth: Truth, answer: Answer, error: float) -> Finding | None:
    """A generator with a short period: the first draws come again, in order, at some later day.

    Given the first draws, whether a later one matches is an independent 0/1 variable.
    """
    is_long = 8 * _OPENING <= truth.days <= _LONGEST_CYCLE
    if not (draws := _draws(truth, answer.values, truth.shares) if is_long else None):
        return None
    starts = truth.days - 2 * _OPENING + 1
    matches, means = np.zeros((2, starts))
    for day, pick in enumerate(draws.picks[:_OPENING], _OPENING):
        matches += draws.picks[day : day + starts] == pick
        means += draws.chances[day : day + starts, pick]
    most = (means + _OPENING * error * draws.terms).clip(0, _OPENING)
    surprises = _surprises(matches, 0, most, most, _OPENING)
    if surprises[start := int(surprises.argmax())] <= _threshold(surprises):
        return None
    first, last = start + _OPENING + 1, start + 2 * _OPENING
    message = f"the draws repeat themselves: those from day {first:,} match the first"
    got = f"{matches[start]:.0f} matches in {_OPENING} days"
    return Finding("draws", message, draws.field, last, got, f"about {means[start]:.1f}")


def _threshold(surprises: Array) -> float:
    """Two tails a count. The extra nat is far more than rounding can add to a surprise."""
    return math.log(2 * surprises.size / ALARM) + 1


def is_unfair(heads: int, tosses: int) -> bool:
    """Whether independent tosses whose chances average ½ go so far with chance below ALARM."""
    surprise = _surprises(heads, tosses / 2, tosses / 2, tosses / 4, max(tosses, 1))
    return bool(surprise > _threshold(surprise))


@np.errstate(divide="ignore")
def evidence(truth: Truth, answers: Sequence[Answer], rival: Array, error: float) -> float:
    """How strongly the draws for one table speak for the truth against a `rival`'s shares, in nats.

    Under the rival, e to this power has a mean of at most 1. So by Markov's inequality, its own
    draws give s or more with chance at most e⁻ˢ.
    """
    name = next(
        each for each in ("choices", "predictions", "mistakes") if each in answers[0].values
    )
    given = np.array([answer.values[name] for answer in answers if name in answer.values])
    if (given == given[0]).all():
        given = given[:1]  # a fixed seed makes no new draws
    ours, theirs = (_draws(truth, {name: given}, shares) for shares in (truth.shares, rival))
    if ours and theirs:
        drawn = np.arange(truth.days), ours.picks
        odds = ours.chances[drawn] / (theirs.chances[drawn] + error * ours.terms)
        return float(np.log(odds).sum())
    right, rival = (
        (each[:-1] * truth.costs).sum(axis=1).clip(0, 1) for each in (truth.shares, rival)
    )
    error *= truth.costs.shape[1]
    # For a total X, exp(λX) over its mean. The best λ, were X normal, depends on the case alone.
    spread = max(right @ (1 - right), rival @ (1 - rival), 1e-3)
    tilt = np.clip((right - rival).sum() / spread, -4, 4)
    log_mean = np.log1p((rival + np.sign(tilt) * error).clip(0, 1) * np.expm1(tilt)).sum()
    return float((tilt * given - log_mean).sum())


def allowance(truth: Truth) -> float:
    """By Azuma–Hoeffding, drawn costs pass their expected total by more with chance below ALARM."""
    spreads = np.ptp(truth.costs, axis=1)
    return math.sqrt(float(spreads @ spreads) * math.log(1 / ALARM) / 2)
