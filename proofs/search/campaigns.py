"""What `attack` plays against an algorithm: set pieces, and a Hypothesis strategy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, log
from typing import Any

import numpy as np
from hypothesis import strategies as st

from proofs.search.adversaries import (
    VICTIMS,
    Move,
    adaptive,
    alternating,
    even_splits,
    feint,
    restless,
    reversal,
)
from proofs.search.costs import case_of, needs_perfect_expert
from proofs.search.drawing import tables
from reference.algorithm import Algorithm, kind_of, tuning
from reference.algorithms.majority import VotingRule
from reference.bounds import HALF
from reference.cases import Case
from reference.feedback import ADVICE, COSTS
from reference.parameters import Number, OneOf, Switch

_GRAIN = 64  # rates and costs are multiples of its inverse
_MOST_LISTED = 12  # experts of a set piece, where they cannot share a column

# For a vote: n, the best expert's mistakes, and the rate. Otherwise: n and the rate.
_SPLITS = [(2**10, 0, HALF), (2**172, 0, HALF), (200, 100, HALF), (2**48, 0, Fraction(1, 16))]
_RACES = [(2, HALF), (16, Fraction(1, 4)), (2**12, Fraction(1, 32))]

# To make a strategy takes longer than to draw from it.
_integers, _tables = cache(st.integers), cache(tables)


@dataclass(frozen=True)
class Campaign:
    kind: type[Algorithm]
    pinned: Mapping[str, Any]
    is_tuned: bool = False
    has_prior: bool = False

    def settings(self, sizes: list[int], days: int, chosen: Mapping[str, Any]) -> Algorithm:
        """For columns of these sizes: in experts where that can be said, or as a prior."""
        kind, options, n = self.kind, dict(self.pinned), sum(sizes)
        if "prior" in options:
            n = len(options["prior"])
        elif self.has_prior:
            options["prior"], n = sizes, len(sizes)
        elif n > len(sizes) and "counts" in kind.parameters:
            options["counts"] = sizes
        elif n > len(sizes):
            n = min(n, _MOST_LISTED)
        numbers = {name for name, each in kind.options().items() if isinstance(each, Number)}
        if kind.spellings and options.keys() & numbers:  # another spelling of it would clash
            chosen = {k: v for k, v in chosen.items() if k not in {*kind.spellings, *numbers}}
        if self.is_tuned:
            switches = {name: value for name, value in chosen.items() if name not in numbers}
            chosen = {**chosen, **tuning(kind, n, days, switches | options)}
        return Algorithm.of(kind, n, **{**chosen, **options})

    def _switches(self, *kinds: type) -> dict[str, tuple[Any, ...]]:
        """The values of each flag or choice that is not pinned."""
        return {
            name: getattr(each, "choices", (False, True))
            for name, each in self.kind.parameters.items()
            if isinstance(each, kinds) and name not in self.pinned
        }

    def _options(self, rates: Sequence[Fraction], *kinds: type) -> list[dict[str, Any]]:
        """With each number at each of these rates, and such switches in every position."""
        known = self.kind.own_options()
        needed = [*self.kind.required(), *self.kind.spellings]
        values = {name: rates for name in needed if isinstance(known[name], Number)}
        values |= self._switches(*kinds)
        return [dict(zip(values, each, strict=True)) for each in product(*values.values())]

    def set_pieces(self) -> Iterator[Case]:
        return self._against_votes() if issubclass(self.kind, VotingRule) else self._races()

    def _against_votes(self) -> Iterator[Case]:
        for n, ration, rate in _SPLITS:
            first, *others = (self.settings([n], 0, each) for each in self._options([rate], Switch))
            yield (case := even_splits(first, ration, days=2000))
            for settings in others:  # every day is a mistake, so a lazy vote is split as well
                yield replace(case, settings=settings.but(counts=case.settings.counts))
        for options in self._options([Fraction(1, 8)], Switch, OneOf):
            if not needs_perfect_expert(pair := self.settings([1, 1], 0, options)):
                yield from (alternating(pair, 40), reversal(pair, 20, 45))
                yield case_of(pair, np.zeros((10, 2)), "calm")

    def _races(self) -> Iterator[Case]:
        for (n, rate), low in product(_RACES, (0, -1) if self.kind.feedback is COSTS else (0,)):
            listed = n if "counts" in self.kind.parameters else min(n, _MOST_LISTED)
            days = ceil((log(listed) + 2) / rate / (1 - low))  # for a lone right expert to lead
            for options in self._options([rate], Switch, OneOf):
                settings = self.settings([1, n - 1], days, options)
                yield alternating(settings, days, low)
                yield reversal(settings, 0, days, low)
                yield reversal(settings, days // 4, days - days // 4, low)
                if low:
                    eta = vars(settings).get("eta") or rate
                    yield restless(settings, days, min(1, 1.5 * eta))
        yield feint(self.settings([1, 1], 50, self._options([HALF])[0]), 42, 8)
        for options, days in product(self._options([Fraction(1, _GRAIN), HALF]), (10, 40)):
            yield reversal(self.settings([1, 7], days, options), 0, days)

    def cases(self) -> st.SearchStrategy[Case]:
        return st.composite(self._case)()

    def _case(self, draw: st.DrawFn) -> Case:
        feedback, votes = self.kind.feedback, issubclass(self.kind, VotingRule)
        grain = _pick(draw, [1] if feedback is ADVICE else [1, _GRAIN])
        levels = _levels(_pick(draw, [0, -1] if feedback is COSTS else [0]), grain)
        style = _pick(draw, ["adaptive", "table", *["splits"] * votes])
        if style == "adaptive":
            count = draw(_integers(1, 4))
            moves = [_move(draw, levels, feedback.has_outcomes) for _ in range(count)]
            return adaptive(self._drawn_settings(draw, sum(move.days for move in moves)), moves)
        settings = self._drawn_settings(draw, days := draw(_integers(0, 24)))
        if style == "splits":
            return even_splits(settings, draw(_integers(0, 12)), days=80, precision=7)
        rows = np.resize(draw(_tables(settings.columns, levels, 8)), (days, settings.columns))
        rows[:, 0] *= not needs_perfect_expert(settings)
        outcomes = np.resize(draw(_tables(1, (0, 1), 2)), days) if feedback.has_outcomes else 0
        return case_of(settings, rows, "table", outcomes)

    def _drawn_settings(self, draw: st.DrawFn, days: int) -> Algorithm:
        columns = draw(_integers(1, 8))
        is_grouped = self.has_prior or ("counts" in self.kind.parameters and _pick(draw, [0, 1]))
        sizes = [2 ** draw(_integers(0, 12)) if is_grouped else 1 for _ in range(columns - 1)]
        options = {name: _number(draw, each) for name, each in self.kind.numbers().items()}
        options |= {name: _pick(draw, each) for name, each in self._switches(Switch, OneOf).items()}
        return self.settings([1, *sizes], days, options)


@cache
def _levels(lowest: int, grain: int) -> tuple[float, ...]:
    return tuple(top / grain for top in range(lowest * grain, grain + 1))


def _pick(draw: st.DrawFn, choices: Sequence[Any]) -> Any:
    """Hypothesis also tries the constants of whatever source is loaded, from ±100 outward. These
    draws stay nearer to 0, so that a seed gives the same cases in every process.
    """
    half, odd = divmod(len(choices), 2)
    return choices[draw(_integers(1 - odd - half, half)) if half else 0]


def _often_first(draw: st.DrawFn, choices: Sequence[Any]) -> Any:
    """The first of them half of the time."""
    return _pick(draw, choices) if len(choices) > 1 and _pick(draw, [0, 1]) else choices[0]


def _move(draw: st.DrawFn, levels: Sequence[float], has_outcomes: bool) -> Move:
    low, high = _often_first(draw, levels[:-1]), _often_first(draw, levels[:0:-1])
    outcome = _pick(draw, [0, 1]) if has_outcomes else 0
    return Move(_pick(draw, list(VICTIMS)), low, high, draw(_integers(1, 16)), outcome)


def _number(draw: st.DrawFn, number: Number) -> Fraction:
    """Strictly between its ends, and below 2."""
    lowest, highest = number.lowest or 0, min(2, number.safe_below or number.highest or 1)
    tops = range(1, 2 * _GRAIN if highest - lowest > 1 else _GRAIN)
    return lowest + Fraction(_often_first(draw, [_GRAIN // 2, *tops]), _GRAIN)


def campaigns(algorithm: str | type[Algorithm], pinned: Mapping[str, Any]) -> Iterator[Campaign]:
    """The algorithm as it is, at its tuned rates, from a prior, and each of its variants."""
    plain = Campaign(kind_of(algorithm, pinned), pinned)
    yield plain
    if tuning(plain.kind, 2, 10, pinned):
        yield replace(plain, is_tuned=True)
    if "prior" in plain.kind.parameters and "prior" not in pinned:
        yield replace(plain, has_prior=True)
    for variant in plain.kind.variants:
        if pinned.keys() <= variant.parameters.keys():
            yield Campaign(variant, {**pinned, str(variant.selected_by): True})
