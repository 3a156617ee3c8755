"""A whole run, and what it came to."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference import play
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm, expected_cost
from reference.arithmetic import intervals
from reference.arithmetic.intervals import Interval
from reference.arithmetic.reals import FIRST_BITS, Real
from reference.arithmetic.rigorous import at_bits
from reference.certify import Verdict, certify
from reference.errors import InputError
from reference.fast import totals
from reference.fast.paths import Weighed, played_fast
from reference.fast.shares import PROBABILITY_DRIFT, PROBABILITY_ERROR
from reference.fast.table import Table
from reference.feedback import Day
from reference.replay import Replayed
from reference.sequences import best_sequence
from reference.tables.arrays import as_arrays

__all__ = ["PROBABILITY_DRIFT", "PROBABILITY_ERROR", "Run"]

_COPIED_BYTES = 2**19  # to copy more would show in the time and the memory of a run


class Run:
    """An algorithm played from day one over a table with a row a day.

    A large array is not copied: an answer that has to read it again raises if it has changed.
    `progress` is told, now and then, how many days have been played.
    """

    def __init__(
        self,
        settings: Algorithm,
        values: Any,
        outcomes: Any = None,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.settings = settings
        holds = settings.feedback.field(settings)
        self.values, self.outcomes = as_arrays(holds, settings.columns, values, outcomes)
        self.outcomes = copy(self.outcomes)
        if not _is_large(self.values):
            self.values = copy(self.values)
        self.days = len(self.values)
        self._given = Table(settings, self.values, self.outcomes)
        self._fingerprint = self._given.fingerprint() if _is_large(self.values) else None
        watched = replace(self._given, progress=progress)
        self._played: Any = played_fast(watched) or Replayed(watched)
        self.is_replayed = isinstance(self._played, Replayed)  # and so many times slower

    def _table(self) -> Table:
        """The table, for one more reading. If it was not copied, it must be as it was."""
        if self._fingerprint and self._fingerprint != self._given.fingerprint():
            raise InputError(
                "the array has changed since it was run: run it again, or give run() a copy"
            )
        return self._given

    def each_day(self) -> Iterator[Day]:
        return map(self._table().day, range(self.days))

    def _require(self, name: str, *scored: str) -> None:
        if self.settings.scored not in scored:
            raise InputError(f"{self.settings.name} has no {name}: use {self.settings.scored}")

    @cached_property
    def score(self) -> Any:
        """The algorithm's total: a count of mistakes, or else a `Real`."""
        if self.settings.votes:
            return self._played.total
        return play.total_cost(self.settings, self.days, self.each_day, self._played.total)

    @property
    def mistakes(self) -> int:
        self._require(MISTAKES, MISTAKES)
        return int(self.score)

    @property
    def expected_cost(self) -> Real:
        self._require(EXPECTED_COST, EXPECTED_COST)
        return Real.of(self.score)

    @property
    def total_loss(self) -> Real:
        self._require(TOTAL_LOSS, TOTAL_LOSS)
        return Real.of(self.score)

    @cached_property
    def predictions(self) -> list[Any]:
        """Each day's vote; or its blend, as a float in the table's units."""
        self._require("predictions", MISTAKES, TOTAL_LOSS)
        return self.settings.feedback.in_units(self.settings, self._played.predictions)

    def probabilities(self) -> NDArray[np.float64]:
        """Normalised weights as each day begins and after the last, within PROBABILITY_ERROR."""
        rows: NDArray[np.float64] = self._played.probabilities(self._table())
        return rows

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
        self._require("expected_squares", EXPECTED_COST)

        def enclose(bits: int) -> Interval:
            if bits <= FIRST_BITS and isinstance(self._played, Weighed):
                return self._played.expected_squares(self._table())
            terms = [Interval.around(0, bits)]
            states = play.states(self.settings, self.each_day(), bits)
            for day, state in zip(self.each_day(), states, strict=False):
                costs = self.settings.costs(day, at_bits(bits))
                terms.append(expected_cost(state.weights, costs * costs))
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
        regret: Fraction | Real = self.score - self.best_cost
        return regret

    def best_sequence(self, price: Real) -> tuple[Fraction, int]:
        """The total cost and the switches of the best sequence of experts, at a price a switch."""
        math = at_bits(FIRST_BITS)
        rows = (self.settings.costs(day, math).entries for day in self.each_day())
        return best_sequence(rows, price.lower)

    def bounds(self, comparator: Any = None) -> list[Verdict]:
        """Each of the algorithm's bounds, checked on this run.

        `comparator` is the distribution q of `mwu.relative_entropy`, uniform by default.
        """
        return certify(self, comparator)


def _is_large(array: NDArray[Any]) -> bool:
    """Fractions take so long to play that copying them never shows."""
    return array.nbytes > _COPIED_BYTES and array.dtype != object
