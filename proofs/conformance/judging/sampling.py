"""Tests of sampled choices, with a bounded chance of a false alarm.

Each test counts the days of some set on which some event happened. Sets and events depend on the
case alone, so for correct code a count is a sum of independent 0/1 variables with known means,
and Chernoff's and Bennett's bounds apply. docs/verifying.md adds up the chances.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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


class _Event(NamedTuple):
    field: str
    texts: Sequence[str]  # of one event, or of several side by side
    happened: Array  # a row a day
    chance: Array
    terms: int  # how many shares add up to the chance


class _Days(NamedTuple):
    text: str
    last: int
    size: int
    which: slice | Array


@dataclass(frozen=True)
class Tally:
    """Counts, with a row for each set of days and a column for each event."""

    observed: Array
    least: Array  # the expected counts lie between these two
    most: Array
    variance: Array  # at most
    trials: Array
    sets: Sequence[_Days]
    events: Sequence[tuple[str, str]]
    runs: int = 1

    def __add__(self, other: "Tally") -> "Tally":
        """Pool two runs of one table."""
        names = ("observed", "least", "most", "variance", "trials", "runs")
        return replace(self, **{n: getattr(self, n) + getattr(other, n) for n in names})

    def surprises(self) -> Array:
        """For each count, s such that correct code is as far out with chance at most e⁻ˢ."""
        seen = self.observed / self.trials
        nearest = np.clip(seen, self.least / self.trials, self.most / self.trials)
        with np.errstate(divide="ignore", invalid="ignore"):
            terms = [
                np.where(share > 0, share * np.log(share / chance), 0)
                for share, chance in ((seen, nearest), (1 - seen, 1 - nearest))
            ]
            # Bennett's bound is the sharper one where most days' chances are near 0 or 1.
            gap = abs(seen - nearest) * self.trials
            bennett = (self.variance + gap) * np.log1p(gap / self.variance) - gap
        return np.asarray(np.fmax(self.trials * (terms[0] + terms[1]), bennett))


def impossible(truth: Truth, answer: Answer) -> Finding | None:
    """What no draw could give: a choice that is no index, or fields at odds with each other."""
    case, values = truth.case, answer.values
    n, choices, predictions = (
        case.settings.columns,
        values.get("choices"),
        values.get("predictions"),
    )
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
    if predictions is not None:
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
        totals = Finding(
            "value", message, "mistakes", None, shown(answer.raw["mistakes"]), expected
        )
    return earliest(strays, totals)


def tally(truth: Truth, answer: Answer, shares: Array, error: float) -> Tally:
    """The answer's draws against `shares`, each of which may be off by `error`."""
    shares, values = shares[: truth.days], answer.values
    sets = list(_sets_of_days(truth))
    if "choices" in values:
        events = list(_choice_events(truth, values["choices"].astype(int), shares))
    else:
        n, chance = shares.shape[1], (shares * truth.costs).sum(axis=1)
        if "predictions" in values:
            said, up = values["predictions"], (shares * truth.case.values).sum(axis=1)
            wrong = said != truth.case.outcomes
            events = [_Event("predictions", ["the prediction was wrong"], wrong, chance, n)]
            events += [_Event("predictions", ["the prediction was 1"], said, up, n)]
            for most in (1 / 2, 1 / 256):
                text, odds = (
                    f"the prediction had under {most:g} of the weight",
                    np.minimum(up, 1 - up),
                )
                strayed = (said != (up > 1 / 2)) & (odds < most)
                events += [_Event("predictions", [text], strayed, odds * (odds < most), n)]
        else:  # a total says how many days, though not which
            wrong, sets = np.arange(truth.days) < values["mistakes"], sets[:1]
            events = [_Event("mistakes", ["the chosen expert was wrong"], wrong, chance, n)]
    members = np.zeros((len(sets), truth.days), bool)
    for row, days in zip(members, sets, strict=True):
        row[days.which] = True
    sums = np.zeros((3, len(sets), sum(len(event.texts) for event in events)))
    for start in range(0, truth.days, _BLOCK):  # in blocks, to bound the memory
        block = slice(start, start + _BLOCK)
        happened = np.column_stack([event.happened[block] for event in events])
        chances = np.column_stack([event.chance[block] for event in events])
        sums += members[:, block] @ np.stack([happened, chances, abs(chances * (1 - chances))])
    observed, means, variances = sums
    trials = np.array([[days.size] for days in sets])
    slack = trials * error * np.array([event.terms for event in events for _ in event.texts])
    least, most = np.clip(means - slack, 0, trials), np.clip(means + slack, 0, trials)
    labels = [(event.field, text) for event in events for text in event.texts]
    return Tally(observed, least, most, variances + slack, trials, sets, labels)


def _choice_events(truth: Truth, choices: Array, shares: Array) -> Iterator[_Event]:
    days, n = shares.shape
    texts = [f"expert {expert} was drawn" for expert in range(n)]
    yield _Event("choices", texts, choices[:, None] == np.arange(n), shares, 1)
    costs, place, top = truth.costs, np.arange(n), shares.max(axis=1, keepdims=True)
    is_costly = costs > costs.min(axis=1, keepdims=True)
    kinds = {
        "who cost more than the least": is_costly,
        "who had cost more than the least the day before": np.roll(is_costly, 1, axis=0),
        "of less than half the average weight": shares < 1 / (2 * n),
        **{f"of less than {part:g} times the top weight": shares < part * top for part in _PARTS},
        **{f"from {first} on": place >= first for first in sorted({n // 8, n // 2, n - n // 8})},
        "with an odd index": place % 2 == 1,
    }
    for text, kind in kinds.items():
        if kind.any() and not kind.all():
            among = np.broadcast_to(kind, shares.shape)
            happened, chance = among[np.arange(days), choices], np.einsum("de,de->d", shares, among)
            yield _Event("choices", [f"an expert {text} was drawn"], happened, chance, n)
    for lag in _LAGS:
        # No day is in two pairs, so that the pairs are independent.
        later = np.flatnonzero(np.arange(days) // lag % 2)
        happened, chance = np.zeros((2, days))
        happened[later] = choices[later] == choices[later - lag]
        chance[later] = (shares[later] * shares[later - lag]).sum(axis=1)
        text = f"the draw repeated that of {counted(lag, 'day')} before (in separate pairs)"
        yield _Event("choices", [text], happened, chance, 2 * n)


def _sets_of_days(truth: Truth) -> Iterator[_Days]:
    def window(first: int, stop: int) -> _Days:
        text = f"on day {stop:,}" if stop == first + 1 else f"on days {first + 1:,}–{stop:,}"
        return _Days(text, stop, stop - first, slice(first, stop))

    days, length = truth.days, _SHORTEST_WINDOW
    yield from (window(0, days), window(0, 1), window(days - 1, days))
    while length < days:
        yield window(days - length, days)
        if days // length <= 64:
            yield from (window(stop - length, stop) for stop in range(length, days, length))
        length *= 4
    if days > _SHORTEST_WINDOW:
        marks = truth.costs @ np.sqrt(np.arange(2, truth.costs.shape[1] + 2))
        if 1 < len(kinds := np.unique(marks)) <= _MOST_KINDS:
            for alike in (np.flatnonzero(marks == kind) for kind in kinds):
                text = f"on the days like day {alike[0] + 1:,}"
                yield _Days(text, int(alike[-1]) + 1, len(alike), alike)


def unlikely(counts: Tally) -> Finding | None:
    surprises = counts.surprises()
    threshold = _threshold(surprises)
    # The clearest count, and of those nearly as clear, the one that is simplest to state.
    if (worst := surprises.max()) <= threshold:
        return None
    row, column = np.argwhere(surprises >= max(threshold, worst / 2))[0]
    days, (field, event) = counts.sets[row], counts.events[column]
    mean = (counts.least[row, column] + counts.most[row, column]) / 2
    runs = f" of {counts.runs} runs with different seeds" * (counts.runs > 1)
    digits = min(999, int(surprises[row, column].clip(0, 1e4) / math.log(10)))
    message = f"the draws do not follow the weights: {days.text}{runs}, {event}"
    got = counted(int(counts.observed[row, column]), "time")
    expected = f"about {mean:,.1f} (as far out by chance: below 1e-{digits})"
    return Finding("draws", message, field, days.last, got, expected)


def is_suspect(counts: Tally) -> bool:
    """Whether some count is far enough out to be worth more draws."""
    surprises = counts.surprises()
    return bool(surprises.max() > max(math.log(surprises.size), 3))


def cycle(truth: Truth, answer: Answer, error: float) -> Finding | None:
    """A generator with a short period: the first draws come again, in order, at some later day.

    Given the first draws, whether a later one matches is an independent 0/1 variable.
    """
    if "choices" not in answer.values or not 8 * _OPENING <= truth.days <= _LONGEST_CYCLE:
        return None
    choices, starts = answer.values["choices"].astype(int), truth.days - 2 * _OPENING + 1
    matches, means = np.zeros((2, starts, 1))
    for day, expert in enumerate(choices[:_OPENING], _OPENING):
        matches[:, 0] += choices[day : day + starts] == expert
        means[:, 0] += truth.shares[day : day + starts, expert]
    most = (means + _OPENING * error).clip(0, _OPENING)
    surprises = Tally(matches, 0 * most, most, most, np.array(_OPENING), [], []).surprises()[:, 0]
    if surprises[start := int(surprises.argmax())] <= _threshold(surprises):
        return None
    message = (
        f"the draws repeat themselves: those from day {start + _OPENING + 1:,} match the first"
    )
    got = f"{matches[start, 0]:.0f} matches in {_OPENING} days"
    last = start + 2 * _OPENING
    return Finding("draws", message, "choices", last, got, f"about {means[start, 0]:.1f}")


def _threshold(surprises: Array) -> float:
    """Two tails a count. The extra nat is far more than rounding can add to a surprise."""
    return math.log(2 * surprises.size / ALARM) + 1


def is_unfair(heads: int, tosses: int) -> bool:
    """Whether independent tosses whose chances average ½ go so far with chance below ALARM."""
    share = heads / max(tosses, 1)
    surprise = tosses * sum(part * math.log(2 * part) for part in (share, 1 - share) if part)
    return surprise > math.log(2 / ALARM) + 1


@np.errstate(divide="ignore")
def evidence(truth: Truth, answers: Sequence[Answer], rival: Array, error: float) -> float:
    """How strongly the draws for one table speak for the truth against a `rival`'s shares, in nats.

    Under the rival, e to this power has a mean of at most 1. So by Markov's inequality, its own
    draws give s or more with chance at most e⁻ˢ.
    """
    name = next(
        name for name in ("choices", "predictions", "mistakes") if name in answers[0].values
    )
    draws = np.array([answer.values[name] for answer in answers if name in answer.values])
    if (draws == draws[0]).all():
        draws = draws[:1]  # a fixed seed makes no new draws
    right, rival = truth.shares[:-1], rival[:-1]
    if name == "choices":
        drawn = np.arange(truth.days), draws.astype(int)
        return float(np.log(right[drawn] / (rival[drawn] + error)).sum())
    right, rival = ((shares * truth.costs).sum(axis=1).clip(0, 1) for shares in (right, rival))
    error *= truth.costs.shape[1]
    if name == "predictions":
        erred = draws != truth.case.outcomes
        chances = (np.where(erred, chance, 1 - chance) for chance in (right, rival))
        return float(np.log(next(chances) / (next(chances) + error)).sum())
    # For a total X, exp(λX) over its mean. The best λ, were X normal, depends on the case alone.
    spread = max(right @ (1 - right), rival @ (1 - rival), 1e-3)
    tilt = np.clip((right - rival).sum() / spread, -4, 4)
    log_mean = np.log1p((rival + np.sign(tilt) * error).clip(0, 1) * np.expm1(tilt)).sum()
    return float((tilt * draws - log_mean).sum())


def allowance(truth: Truth) -> float:
    """By Azuma–Hoeffding, drawn costs pass their expected total by more with chance below ALARM."""
    spreads = np.ptp(truth.costs, axis=1)
    return math.sqrt(float(spreads @ spreads) * math.log(1 / ALARM) / 2)
