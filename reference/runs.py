"""A whole run, and what it came to."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from reference import intervals, play, rules
from reference.days import Day
from reference.errors import InputError
from reference.fast import shares, totals, votes
from reference.fast.shares import PROBABILITY_DRIFT, PROBABILITY_ERROR
from reference.fast.table import Table
from reference.intervals import Interval
from reference.reals import FIRST_BITS, Real
from reference.settings import Settings
from reference.tables.arrays import as_arrays

if TYPE_CHECKING:
    from reference.certify import Verdict

__all__ = ["PROBABILITY_DRIFT", "PROBABILITY_ERROR", "Run"]

_COPIED_BYTES = 2**19  # to copy more would show in the time and the memory of a run


class Run:
    """An algorithm played from day one over a table with a row a day.

    A large array is not copied, so leave it unchanged while the run is in use. `progress` is told,
    now and then, how many days have been played.
    """

    def __init__(
        self,
        settings: Settings,
        values: Any,
        outcomes: Any = None,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.settings = settings
        self.values, self.outcomes = as_arrays(settings, values, outcomes)
        if not _is_large(self.values):
            self.values, self.outcomes = copy(self.values), copy(self.outcomes)
        self.days = len(self.values)
        self._played = Table(settings, self.values, self.outcomes)
        watched = replace(self._played, progress=progress)
        if settings.votes:
            self._erred = votes.mistaken_days(watched)
            self._said = self._erred ^ (self.outcomes == rules.UP)
        else:
            self._paid = shares.expected_total(watched)

    def _table(self) -> Table:
        """The table, for one more reading. If it was not copied, it must still give this run."""
        if _is_large(self.values) and not self._plays_the_same():
            raise InputError(
                "the array has changed since it was run: run it again, or give run() a copy"
            )
        return self._played

    def _plays_the_same(self) -> bool:
        if self.settings.votes:
            erred = votes.mistaken_days(self._played)
            said = erred ^ (self.outcomes == rules.UP)
            return np.array_equal(erred, self._erred) and np.array_equal(said, self._said)
        paid = shares.expected_total(self._played)  # a BLAS need not round alike twice
        return bool(paid.lower <= self._paid.upper and self._paid.lower <= paid.upper)

    def each_day(self) -> Iterator[Day]:
        return map(self._table().day, range(self.days))

    def _require(self, name: str, *, voting: bool) -> None:
        if self.settings.votes != voting:
            kind, other = ("draws an expert", "expected_cost") if voting else ("votes", "mistakes")
            raise InputError(f"{self.settings.algorithm} {kind}, so it has no {name}: use {other}")

    @cached_property
    def predictions(self) -> list[int]:
        self._require("predictions", voting=True)
        predictions: list[int] = self._said.view(np.uint8).tolist()
        return predictions

    @property
    def mistakes(self) -> int:
        self._require("mistakes", voting=True)
        return int(np.count_nonzero(self._erred))

    @cached_property
    def expected_cost(self) -> Real:
        self._require("expected_cost", voting=False)
        return play.total_cost(self.settings, self.days, self.each_day, self._paid)

    @property
    def score(self) -> int | Real:
        """The mistakes of an algorithm that votes, or else the expected cost."""
        return self.mistakes if self.settings.votes else self.expected_cost

    def probabilities(self) -> NDArray[np.float64]:
        """Normalised weights as each day begins and after the last, within PROBABILITY_ERROR."""
        table = self._table()
        return shares.probabilities(table, self._penalties if self.settings.lazy else table.costs)

    def _penalties(self, span: slice) -> NDArray[Any]:
        return self._played.wrong(span) * self._erred[span, None]

    @cached_property
    def _summary(self) -> totals.Summary:
        return totals.summary(self._table())

    @property
    def expert_costs(self) -> list[Fraction]:
        """Each expert's total cost, or its mistakes. With gains, minus its total gain."""
        return self._summary.experts.costs

    @property
    def expert_squares(self) -> list[Fraction]:
        return self._summary.experts.squares

    @property
    def expert_magnitudes(self) -> list[Fraction]:
        return self._summary.experts.magnitudes

    @property
    def cost_range(self) -> tuple[Fraction, Fraction]:
        """The lowest and the highest cost, or zeros if there are no days."""
        return self._summary.cost_range

    @cached_property
    def expected_squares(self) -> Real:
        """Σₜ Σᵢ pᵢ·costᵢ², which `hedge.regret` speaks of."""
        self._require("expected_squares", voting=False)

        def enclose(bits: int) -> Interval:
            if bits <= FIRST_BITS:
                return shares.expected_total(self._table(), squared=True)
            terms = [Interval.around(0, bits)]
            states = play.states(self.settings, self.each_day(), bits)
            for day, state in zip(self.each_day(), states, strict=False):
                costs = day.costs(self.settings)
                squares = (costs * costs).enclose(bits)
                terms.append(rules.expected_cost(state.weights, squares))
            return intervals.total(terms)

        return Real(enclose)

    @cached_property
    def best_cost(self) -> Fraction:
        return min(self.expert_costs)

    @property
    def best_expert(self) -> int:
        return self.expert_costs.index(self.best_cost)

    @property
    def regret(self) -> Fraction | Real:
        return self.score - self.best_cost

    def bounds(self, comparator: Any = None) -> list["Verdict"]:
        """Each of the algorithm's bounds, checked on this run.

        `comparator` is the distribution q of `mwu.relative_entropy`, uniform by default.
        """
        from reference.certify import certify

        return certify(self, comparator)


def _is_large(array: NDArray[Any]) -> bool:
    """Fractions take so long to play that copying them never shows."""
    return array.nbytes > _COPIED_BYTES and array.dtype != object
