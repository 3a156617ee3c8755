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
MOST_ANSWERS = 200_000  # in one verification; each is in at most four such tests
FEWEST_DRAWS = 8  # fewer tell nothing, unless they are pooled
_PARTS = (0.999, 1 / 4, 1 / 16, 1 / 256, 1 / 4096, 1e-9)
_FEWEST_TOSSES = 768  # in which a pattern is looked for
_DECKS = (16, 64, 100, 128, 256, 500, 512, 1000, 1024, 2048)  # days, over which draws may even out
_SHARPNESS = 2.0 ** np.arange(3, -9, -1)
_TILTS = 2.0 ** np.arange(2, -6, -1)
_STACKED_CELLS = 20_000
_MOST_NAMED = 1100  # options that each have a count of their own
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


class _Days:
    """The sets of days that are counted over: windows, and the days of each kind."""

    def __init__(self, costs: Array) -> None:
        days, length = len(costs), _SHORTEST_WINDOW
        windows = [(0, days), (0, 1), (days - 1, days)]
        while length < days:
            stops = range(length, days, length) if days // length <= 64 else ()
            windows += [(stop - length, stop) for stop in (days, *stops)]
            length *= 4
        self.labels = [
            (f"on day {stop:,}" if stop == first + 1 else f"on days {first + 1:,}–{stop:,}", stop)
            for first, stop in windows
        ]
        firsts, stops = np.array(windows).T[:, :, None]
        self._edges = np.unique(windows)[:-1]
        self._windows = 1.0 * ((firsts <= self._edges) & (self._edges < stops))
        marks = costs @ np.sqrt(np.arange(2, costs.shape[1] + 2))
        kinds = np.unique(marks) if days > _SHORTEST_WINDOW else marks[:0]
        self._kinds = 1.0 * (marks == kinds[: None if 1 < len(kinds) <= _MOST_KINDS else 0, None])
        for alike in self._kinds:
            last = days - int(alike[::-1].argmax())
            self.labels += [(f"on the days like day {alike.argmax() + 1:,}", last)]

    def sums(self, daily: Array) -> Array:
        """From a row a day, a row for each set."""
        pieces = np.add.reduceat(daily, self._edges, dtype=float)
        return np.vstack([self._windows @ pieces, self._kinds @ daily])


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
        # NumPy is quick only along the side of a table that lies together in memory.
        laid_out = np.asfortranarray if truth.days > shares.shape[1] else np.asarray
        chances, costs = laid_out(shares), laid_out(truth.costs)
        return _Draws("choices", "expert", values["choices"].astype(int), chances, costs, 1)
    if "predictions" not in values:
        return None
    up = (shares * truth.case.values).sum(axis=1).clip(0, 1)
    sides, costs = np.array([1 - up, up]).T, 1.0 * (truth.case.outcomes != [[0], [1]]).T
    said = (values["predictions"] == 1).astype(int)
    return _Draws("predictions", "prediction", said, sides, costs, shares.shape[1])


def tally(truth: Truth, answer: Answer, shares: Array, error: float) -> Tally:
    """The answer's draws against `shares`, each of which may be off by `error`."""
    days = _Days(truth.costs)
    if draws := _draws(truth, answer.values, shares):
        field, events, sets = draws.field, list(_events(draws)), days.labels
    else:  # a total says how many days, though not which
        field, sets = "mistakes", days.labels[:1]
        wrong = np.arange(truth.days) < answer.values[field]
        chance = np.einsum("de,de->d", shares[: truth.days], truth.costs)
        events = [_Event(["the chosen expert was wrong"], wrong, chance, shares.shape[1])]
    texts = [text for event in events for text in event.texts]
    sums = []
    # Stacking saves calls on a small table, and would cost memory on a large one.
    for some in [events] if truth.costs.size < _STACKED_CELLS else ([each] for each in events):
        happened = np.vstack([event.happened.T for event in some]).T
        chances = np.vstack([event.chance.T for event in some]).T
        sums.append([days.sums(each) for each in (happened, chances, abs(chances - chances**2))])
    observed, means, variances = np.concatenate(sums, axis=2)[:, : len(sets)]
    trials = days.sums(np.ones((truth.days, 1)))[: len(sets)]
    slack = trials * error * np.array([event.terms for event in events for _ in event.texts])
    least, most = np.clip(means - slack, 0, trials), np.clip(means + slack, 0, trials)
    return Tally(observed, least, most, variances + slack, trials, sets, texts, field)


def _events(draws: _Draws) -> Iterator[_Event]:
    _, noun, picks, chances, costs, terms = draws
    days, n = chances.shape
    place, top = np.arange(n), chances.max(axis=1, keepdims=True)
    if n <= _MOST_NAMED:
        texts = [f"{noun} {option} was drawn" for option in range(n)]
        yield _Event(texts, (place[:, None] == picks).T, chances, terms)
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
    for lag in _LAGS[: days - 1]:
        # No day is in two pairs, so that the pairs are independent.
        is_later, (same, chance) = np.arange(days) // lag % 2, np.zeros((2, days))
        same[lag:] = picks[lag:] == picks[:-lag]
        chance[lag:] = np.einsum("de,de->d", chances[lag:], chances[:-lag])
        text = f"the draw repeated that of {counted(lag, 'day')} before (in separate pairs)"
        yield _Event([text], is_later * same, is_later * chance, 2 * n * terms)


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
    is_missing = (counts.observed == 0) & (counts.least > 5.5)  # as a rare expert may be
    return bool(is_missing.any() or surprises.max() > max(math.log(surprises.size), 3))


def pattern(truth: Truth, answer: Answer, error: float) -> Finding | None:
    """Draws that depend on one another. Each is a toss: in the list's first part, or not."""
    is_long = truth.days >= _FEWEST_TOSSES
    if not (draws := _draws(truth, answer.values, truth.shares) if is_long else None):
        return None
    part = 1 + int(abs(draws.chances.mean(axis=0).cumsum() - 1 / 2).argmin())
    heads, chances = 1.0 * (draws.picks < part), draws.chances[:, :part].sum(axis=1)
    if draws.field == "predictions":  # the first part is whatever the first expert says
        says_down = truth.case.values[:, 0] == 0
        heads, chances = (np.where(says_down, each, 1 - each) for each in (heads, chances))
    error *= draws.chances.shape[1] * draws.terms
    found = _echo(heads, chances, error) or _evenness(heads, chances, error)
    return found and found._replace(field=draws.field)


def _echo(heads: Array, chances: Array, error: float) -> Finding | None:
    """Tosses that follow, or oppose, those of so many days before, as with a short period.

    Let S add up each toss's gap from its chance, times the earlier day's gap c. By Hoeffding's
    lemma, exp(λS − λ²Σc²/8) has a mean of at most 1, and Markov's bound applies.
    """
    gaps, days = heads - chances, len(heads)
    size = 2 ** (2 * days).bit_length()
    sums = np.fft.irfft(abs(np.fft.rfft(gaps, size)) ** 2)[1:days]
    squares = np.cumsum(gaps**2)[-2::-1]
    lag = int((sums**2 / (squares + 1)).argmax())
    surprise = (_TILTS * (abs(sums[lag]) - days * error) - _TILTS**2 * squares[lag] / 8).max()
    if surprise <= _threshold(sums) + math.log(len(_TILTS)):
        return None
    verb = "repeat" if sums[lag] > 0 else "oppose"
    message = f"the draws {verb} themselves after {counted(lag + 1, 'day')}"
    got = f"a correlation of {sums[lag] / squares[lag]:.2f}"
    return Finding("draws", message, None, days, got, "about 0")


def _evenness(heads: Array, chances: Array, error: float) -> Finding | None:
    """Stratified draws: in block after block of days, the count is too close to its mean.

    A count of variance V takes no value with a chance above exp(−V)·I₀(V). So whatever μ is,
    exp(−λ(count − μ)²) has a mean of at most that times Σₖ exp(−λk²), and Markov's bound applies.
    """
    running = np.cumsum([heads - chances, chances * (1 - chances) - error], axis=1)
    ends = [np.diff(running[:, size - 1 :: size], prepend=0) for size in _DECKS]
    blocks = np.array([each.shape[1] for each in ends])
    gaps, variances = np.hstack(ends)
    variances, deck = variances.clip(0), np.repeat(np.arange(len(_DECKS)), blocks)
    peaks, squares, spreads = (
        np.bincount(deck, each, len(_DECKS))
        for each in (np.log(np.i0(variances)) - variances, gaps**2, variances)
    )
    widths = np.log(np.exp(-np.outer(_SHARPNESS, np.arange(-200, 201) ** 2)).sum(axis=1))
    surprises = -np.outer(_SHARPNESS, squares) - np.outer(widths, blocks) - peaks
    if surprises.max() <= _threshold(surprises):
        return None
    worst = surprises.max(axis=0).argmax()
    message = f"the draws are too even to be independent, in blocks of {_DECKS[worst]:,} days"
    got, due = (f"a variance of {each[worst] / blocks[worst]:.3g}" for each in (squares, spreads))
    return Finding("draws", message, None, len(heads), got, due)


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
