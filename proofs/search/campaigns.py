"""What `attack` plays against an algorithm: set pieces, and a Hypothesis strategy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import ceil, log
from typing import Any

import numpy as np
from hypothesis import strategies as st

from proofs.search.adversaries import VICTIMS, Move, adaptive, alternating, restless, reversal
from proofs.search.costs import case_of, needs_perfect_expert
from proofs.search.drawing import tables
from proofs.search.splits import even_splits
from reference.algorithm import Algorithm, kind_of, tuning
from reference.algorithms.majority import VotingRule
from reference.bounds import HALF
from reference.cases import Case
from reference.feedback import ADVICE, COSTS
from reference.parameters import Number, OneOf, Switch

_GRAIN = 64  # rates and costs are multiples of its inverse
_MOST_COLUMNS = 8
_MOST_LISTED = 12  # experts of a set piece, where they cannot share a column

# For a vote: n, the best expert's mistakes, and the rate. Otherwise: n and the rate.
_SPLITS = [(2**10, 0, HALF), (2**172, 0, HALF), (200, 100, HALF), (2**48, 0, Fraction(1, 16))]
_RACES = [(2, HALF), (16, Fraction(1, 4)), (2**12, Fraction(1, 32))]


@dataclass(frozen=True)
class Campaign:
    kind: type[Algorithm]
    pinned: Mapping[str, Any]
    is_tuned: bool = False
    has_prior: bool = False

    def settings(self, sizes: list[int], days: int, chosen: Mapping[str, Any]) -> Algorithm:
        """For columns of these sizes: in experts where that can be said, or as a prior."""
        options, n = dict(self.pinned), sum(sizes)
        if "prior" in options:
            n = len(options["prior"])
        elif self.has_prior:
            options["prior"], n = sizes, len(sizes)
        elif "counts" in self.kind.parameters and n > len(sizes):
            options["counts"] = sizes
        elif n > len(sizes):
            n = min(n, _MOST_LISTED)
        tuned = (
            tuning(self.kind, n, days, {**chosen, **options} | self._unset) if self.is_tuned else {}
        )
        if options.keys() & self._numbers:  # another spelling of a pinned number would clash
            spelled = {*self.kind.spellings, *(self._numbers if self.kind.spellings else ())}
            chosen = {name: value for name, value in chosen.items() if name not in spelled}
        return Algorithm.of(self.kind, n, **{**chosen, **tuned, **options})

    @property
    def _numbers(self) -> set[str]:
        return {name for name, each in self.kind.options().items() if isinstance(each, Number)}

    @property
    def _unset(self) -> dict[str, None]:
        return dict.fromkeys(self._numbers - self.pinned.keys())

    def _switches(self, *kinds: type) -> dict[str, tuple[Any, ...]]:
        """The values of each flag or choice that is not pinned."""
        return {
            name: getattr(each, "choices", (False, True))
            for name, each in self.kind.parameters.items()
            if isinstance(each, kinds) and name not in self.pinned
        }

    def _at_rate(self, rate: Fraction, *kinds: type) -> Iterator[dict[str, Any]]:
        """Options with each number at this rate, and the switches in every position."""
        numbers = self._numbers.intersection([*self.kind.required(), *self.kind.spellings])
        switches = self._switches(*kinds)
        for values in product(*switches.values()):
            yield dict.fromkeys(numbers, rate) | dict(zip(switches, values, strict=True))

    def set_pieces(self) -> Iterator[Case]:
        return self._against_votes() if issubclass(self.kind, VotingRule) else self._races()

    def _against_votes(self) -> Iterator[Case]:
        for n, ration, rate in _SPLITS:
            for options in self._at_rate(rate, Switch):
                yield even_splits(self.settings([n], 0, options), ration, days=2000)
        for options in self._at_rate(Fraction(1, 8), Switch, OneOf):
            if not needs_perfect_expert(pair := self.settings([1, 1], 0, options)):
                yield from (alternating(pair, 40), reversal(pair, 20, 45))

    def _races(self) -> Iterator[Case]:
        lows = (0, -1) if self.kind.feedback is COSTS else (0,)
        for (n, rate), low in product(_RACES, lows):
            # The lone right expert has nearly all of the weight by then.
            days = ceil(
                (log(n if "counts" in self.kind.parameters else min(n, _MOST_LISTED)) + 2)
                / rate
                / (1 - low)
            )
            for options in self._at_rate(rate, Switch, OneOf):
                settings = self.settings([1, n - 1], days, options)
                yield alternating(settings, days, low)
                yield reversal(settings, 0, days, low)
                yield reversal(settings, days // 4, days - days // 4, low)
                if low:
                    yield restless(
                        settings, days, min(1, 1.5 * (vars(settings).get("eta") or rate))
                    )

    def cases(self) -> st.SearchStrategy[Case]:
        return st.composite(self._case)()

    def _drawn_settings(self, draw: st.DrawFn, days: int) -> Algorithm:
        columns = draw(st.integers(1, _MOST_COLUMNS))
        is_grouped = self.has_prior or ("counts" in self.kind.parameters and draw(st.booleans()))
        sizes = [1] + [2 ** draw(st.integers(0, 12 * is_grouped)) for _ in range(columns - 1)]
        options = {name: draw(_values_of(each)) for name, each in self.kind.numbers().items()}
        for name, values in self._switches(Switch, OneOf).items():
            options[name] = draw(st.sampled_from(values))
        return self.settings(sizes, days, options)

    def _case(self, draw: st.DrawFn) -> Case:
        grain = 1 if self.kind.feedback is ADVICE else draw(st.sampled_from([1, _GRAIN]))
        lowest = draw(st.sampled_from([0, -grain])) if self.kind.feedback is COSTS else 0
        levels, outcomes = [top / grain for top in range(lowest, grain + 1)], st.integers(0, 1)
        styles = ["adaptive", "table", *["splits"] * issubclass(self.kind, VotingRule)]
        if (style := draw(st.sampled_from(styles))) == "adaptive":
            low = st.just(levels[0]) | st.sampled_from(levels[:-1])
            high = st.just(levels[-1]) | st.sampled_from(levels[1:])
            victims, lengths = st.sampled_from(list(VICTIMS)), st.integers(1, 20)
            move = st.builds(Move, victims, low, high, lengths, outcomes)
            moves = draw(st.lists(move, min_size=1, max_size=4))
            return adaptive(self._drawn_settings(draw, sum(move.days for move in moves)), moves)
        settings = self._drawn_settings(draw, days := draw(st.integers(0, 24)))
        if style == "splits":
            return even_splits(settings, draw(st.integers(0, 12)), days=80, precision=7)
        table = draw(tables(settings.columns, st.sampled_from(levels), longest=8))
        rows = np.resize(table, (days, settings.columns))
        rows[:, 0] *= not needs_perfect_expert(settings)
        return case_of(settings, rows, "table", [draw(outcomes) for _ in rows])


def _values_of(number: Number) -> st.SearchStrategy[Fraction]:
    """Strictly between its ends, and below 2."""
    lowest, highest = number.lowest or 0, min(2, number.safe_below or number.highest or 1)
    tops = st.integers(lowest * _GRAIN + 1, max(highest, lowest + 1) * _GRAIN - 1)
    return (st.just(lowest * _GRAIN + _GRAIN // 2) | tops).map(lambda top: Fraction(top, _GRAIN))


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
