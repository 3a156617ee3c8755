"""The days on which a weighted majority errs: floats where they suffice, else `Tally`."""

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference import play, rules
from reference.errors import located
from reference.fast.scaled import DEPTH, UNIT, Floats, Integers, running
from reference.fast.table import Table
from reference.fast.tally import Tally
from reference.settings import TIES, Settings
from reference.vectors import ExactVector

_NEGLIGIBLE = 2.0 ** -(DEPTH // 2)
_STEEPEST = 2.0**-24  # how far a weight may fall within a segment, before too many votes stay open
_MARGIN = 1.001  # for terms of second order, and rounding in the bound itself


def mistaken_days(table: Table) -> NDArray[np.bool_]:
    erred = np.zeros(len(table), np.bool_)
    (_play_lazily if table.settings.lazy else _play)(table, _Voters(table.settings), erred)
    return erred


class _Voters:
    """The weights that go with levels, a level being how often an expert has been penalised."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.beta: Fraction = rules.majority_factors(rules.UP, rules.DOWN, settings.beta)
        self._powers = np.ones(1)
        self._ones = np.ones(settings.columns)
        most = max(settings.counts or [1])
        self._shares = settings.counts and np.array([count / most for count in settings.counts])

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.beta, self._settings.starting_weights)

    def weigh(self, levels: Integers, penalties: int) -> tuple[Floats, Floats]:
        """Each row's weights, and what a lead can be off by after so many more penalties."""
        depths = levels - levels.min(axis=-1, keepdims=True)
        if self._powers[-1] and len(self._powers) <= (deepest := depths.max()):
            self._powers = _powers(self.beta, 2 * int(deepest) + 16)
        weights = self._powers.take(depths, mode="clip")
        if self._shares is not None:
            weights *= self._shares
        roundings = 2 * (len(self._powers) + penalties) + len(self._ones) + 2
        doubt = weights @ self._ones * (_MARGIN * UNIT * roundings)
        return weights, doubt + 4 * len(self._ones) * _NEGLIGIBLE

    def errs(self, signs: Any, outcomes: Any) -> Any:
        return (signs < 0) | (signs == 0) & (outcomes != TIES[self._settings.ties])

    def are_gone(self, levels: Integers) -> Any:
        return (self.beta == 0) & (levels.min(axis=-1) > 0)

    def refuse(self, day: int) -> None:
        with located(f"day {day + 1}"):
            play.check_weights(self._settings, ExactVector([0]))


def _powers(beta: Fraction, count: int) -> Floats:
    """1, β, β², … up to so many, or until they are negligible and so end on 0."""
    powers = np.full(count, float(beta))
    powers[0] = 1
    with np.errstate(under="ignore"):
        kept = powers[np.cumprod(powers, out=powers) >= _NEGLIGIBLE]
    return kept if len(kept) == count else np.append(kept, 0.0)


def _play(table: Table, voters: _Voters, erred: NDArray[np.bool_]) -> None:
    """A byte holds an expert's record over a segment of days, and picks its part in their leads."""
    parts = _parts(voters.beta)
    length, columns = parts.shape[1], table.settings.columns
    last = np.zeros((1, columns), np.int64)
    for span in table.spans(length * max(1, table.block_days // 16)):
        advice, outcomes = table.labels(span)
        records = _pack(advice, length) ^ _pack(outcomes[:, None], length)
        levels = running(np.add, np.concatenate([last, np.bitwise_count(records)]))
        last = levels[-1:]
        if voters.are_gone(last[0]):
            after, _ = _unpack(levels, records, np.arange(len(advice)), length)
            gone = voters.are_gone(np.concatenate([after[1:], last]))
            voters.refuse(span.start + gone.argmax())
        weights, doubt = voters.weigh(levels[:-1], length)
        leads = (weights[:, None] @ parts.take(records, axis=0))[:, 0]
        erred[span] = (leads < 0).ravel()[: len(advice)]
        unsure = np.flatnonzero((abs(leads) <= doubt[:, None]).ravel()[: len(advice)])
        if len(unsure):
            signs = voters.tally.signs(*_unpack(levels, records, unsure, length))
            erred[span][unsure] = voters.errs(signs, outcomes[unsure])


@lru_cache
def _parts(beta: Fraction) -> Floats:
    """For each record and day: the factors so far, negated if the expert is wrong that day."""
    length = max(days for days in (1, 2, 4, 8) if not beta or beta ** (days - 1) >= _STEEPEST)
    wrong = np.arange(1 << length)[:, None] >> np.arange(length) & 1
    parts: Floats = (1 - 2 * wrong) * _powers(beta, length).take(
        wrong.cumsum(axis=1) - wrong, mode="clip"
    )
    return parts


def _pack(labels: NDArray[np.uint8], length: int) -> NDArray[np.uint8]:
    """A byte for each column's `length` days, the first in the lowest bit."""
    packed = labels.copy()
    for step in (1, 2, 4)[: length.bit_length() - 1]:
        packed[:-step] += packed[step:] * (1 << step)
    return packed[::length]


def _unpack(
    levels: Integers, records: NDArray[np.uint8], days: Integers, length: int
) -> tuple[Integers, NDArray[np.uint8]]:
    """The levels as these days begin, and who is wrong on them."""
    segments, steps = days // length, (days % length).astype(np.uint8)[:, None]
    chosen = records.take(segments, axis=0)
    earlier = np.bitwise_count(chosen & (1 << steps) - 1)
    return levels.take(segments, axis=0) + earlier, chosen >> steps & 1


def _play_lazily(table: Table, voters: _Voters, erred: NDArray[np.bool_]) -> None:
    """Each day's weights hang on the votes before it, so this goes day by day."""
    columns = table.settings.columns
    length = max(1, table.block_days // 4)
    levels, betas = np.zeros(columns, np.int64), np.full(columns, float(voters.beta))
    for span in table.spans(length):
        wrong, mistakes = table.wrong(span), []
        counted = 0
        weights, doubt = voters.weigh(levels, length)

        def catch_up() -> None:
            levels[:] += wrong[mistakes[counted:]].sum(axis=0, dtype=np.int64)
            if voters.are_gone(levels):
                voters.refuse(span.start + mistakes[-1])

        for day, sides in enumerate((1 - 2 * wrong.view(np.int8)).astype(np.float64)):
            lead = weights.dot(sides)
            if lead > doubt:
                continue
            if lead >= -doubt:
                catch_up()
                counted = len(mistakes)
                weights, doubt = voters.weigh(levels, length)
                lead = weights.dot(sides)
                if abs(lead) <= doubt:
                    lead = voters.tally.signs(levels[None], wrong[day, None])[0]
                if not voters.errs(lead, table.outcomes[span.start + day]):
                    continue
            weights *= np.maximum(sides, betas)
            mistakes.append(day)
        catch_up()
        erred[span][mistakes] = True
