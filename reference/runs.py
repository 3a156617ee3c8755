"""A whole run, and what it came to."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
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
from reference.fast import isolated
from reference.fast.experts import Experts
from reference.fast.fingerprints import Fingerprint
from reference.fast.paths import PROBABILITY_DRIFT, PROBABILITY_ERROR, expected_total, played
from reference.fast.replay import Replayed
from reference.fast.scaled import refined
from reference.fast.sequences import best_sequence
from reference.fast.table import CheckedTable
from reference.fast.weights import weigher_for
from reference.fast.weights.weigher import narrowed
from reference.feedback import Day
from reference.tables.arrays import as_arrays

__all__ = ["PROBABILITY_DRIFT", "PROBABILITY_ERROR", "Run"]

_COPIED_BYTES = 2**19  # to copy more would show in the time and the memory of a run


class Run:
    """An algorithm played from day one over a table with a row a day.

    A large array is not copied: an answer that has to read it again raises if it has changed.
    `progress` is told, now and then, how many days have been played.
    """

    @isolated
    def __init__(
        self,
        settings: Algorithm,
        values: Any,
        outcomes: Any = None,
        progress: Callable[[int], object] | None = None,
    ) -> None:
        self.settings = settings
        holds = settings.feedback.field(settings)
        values, outcomes = as_arrays(holds, settings.columns, values, outcomes)
        self.days, self.outcomes = len(values), copy(outcomes)
        self._fingerprint = Fingerprint(values) if _is_large(values) else None
        self._given = CheckedTable(
            settings, values if self._fingerprint else copy(values), self.outcomes
        )

        def on_reaching(span: slice) -> None:
            if self._fingerprint:
                self._fingerprint.take(span.stop)
            if progress and span.start:
                progress(span.start)

        self._played: Any = played(replace(self._given, on_reaching=on_reaching))
        on_reaching(slice(self.days, self.days))
        self.is_replayed = isinstance(self._played, Replayed)  # and so many times slower

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is played afresh, since the totals that were read cannot be pickled."""
        return Run, (self.settings, self.values, self.outcomes)

    def _table(self) -> CheckedTable:
        return _unchanged(self._given, self._fingerprint)

    @property
    def values(self) -> NDArray[Any]:
        return self._table().values

    def each_day(self) -> Iterator[Day]:
        # The caller may change the array between two days.
        return map(replace(self._given, values=copy(self.values)).day, range(self.days))

    def _require(self, name: str, *scored: str) -> None:
        if self.settings.scored not in scored:
            raise InputError(f"{self.settings.name} has no {name}: use {self.settings.scored}")

    @cached_property
    def score(self) -> Any:
        """The algorithm's total: a count of mistakes, or else a `Real`."""
        if self.settings.votes:
            return self._played.total
        total = play.total_cost(self.settings, self.days, self.each_day, self._played.total)
        if self.is_replayed:
            return total

        def closely() -> Real | Fraction:
            if ((values := self.values) == values[:, :1]).all():
                return self.best_cost  # the experts are all alike
            return narrowed(total, lambda: weigher_for(self._table()), self.days)

        return refined(self._played.total, closely)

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

    @property
    def predictions(self) -> list[Any]:
        """Each day's vote; or its blend, as a float in the table's units."""
        self._require("predictions", MISTAKES, TOTAL_LOSS)
        predictions: list[Any] = self._played.predictions
        return predictions

    @property
    def prediction_error(self) -> float:
        """The most that one of `predictions` can be off by."""
        self._require("predictions", MISTAKES, TOTAL_LOSS)
        return float(self._played.prediction_error)

    @isolated
    def probabilities(self) -> NDArray[np.float64]:
        """Normalised weights as each day begins and after the last, within PROBABILITY_ERROR."""
        return np.asarray(self._played.probabilities(self._table(), 0))

    @isolated
    def final_probabilities(self) -> NDArray[np.float64]:
        """The last row of `probabilities()`, with no memory spent on the others."""
        return np.asarray(self._played.probabilities(self._table(), self.days)[0])

    @cached_property
    def experts(self) -> Experts:
        return Experts(partial(_unchanged, self._given, self._fingerprint), self.settings)

    @property
    def expert_costs(self) -> list[Fraction]:
        """Each expert's total cost, or its mistakes. With gains, minus its total gain."""
        return self.experts.totals.costs

    @property
    def expert_squares(self) -> list[Fraction]:
        return self.experts.totals.squares

    @property
    def expert_magnitudes(self) -> list[Fraction]:
        return self.experts.totals.magnitudes

    @property
    def cost_range(self) -> tuple[Fraction, Fraction]:
        """The lowest and the highest cost, or zeros if there are no days."""
        return self.experts.cost_range

    @cached_property
    def expected_squares(self) -> Real:
        """Σₜ Σᵢ pᵢ·costᵢ², which `hedge.regret` speaks of."""
        self._require("expected_squares", EXPECTED_COST)

        @isolated
        def enclose(bits: int) -> Interval:
            if bits <= FIRST_BITS and not self.is_replayed:
                return expected_total(self._table(), squared=True)
            terms = []
            states = play.states(self.settings, self.each_day(), bits)
            for day, state in zip(self.each_day(), states, strict=False):
                costs = self.settings.costs(day, at_bits(bits))
                terms.append(expected_cost(state.weights, costs * costs))
            return intervals.total(terms, bits)

        return Real(enclose)

    @property
    def best_cost(self) -> Fraction:
        return self.experts.best_cost

    @property
    def best_expert(self) -> int:
        return self.experts.best

    @property
    def regret(self) -> Fraction | Real:
        regret: Fraction | Real = self.score - self.best_cost
        return regret

    @isolated
    def best_sequence(self, price: Real) -> tuple[Real, int]:
        """The total cost and the switches of the best sequence of experts, at a price a switch."""
        return best_sequence(self._table, price)

    @isolated
    def bounds(self, comparator: Any = None) -> list[Verdict]:
        """Each of the algorithm's bounds, checked on this run.

        `comparator` is the distribution q of `mwu.relative_entropy`, uniform by default.
        """
        return certify(self, comparator)


def _is_large(array: NDArray[Any]) -> bool:
    """Fractions take so long to play that copying them never shows."""
    return array.nbytes > _COPIED_BYTES and array.dtype != object


def _unchanged(table: CheckedTable, fingerprint: Fingerprint | None) -> CheckedTable:
    """The table, for one more reading. If it was not copied, it must be as it was."""
    if fingerprint and not fingerprint.still_fits():
        raise InputError(
            "the array has changed since it was run: run it again, or give run() a copy"
        )
    return table
