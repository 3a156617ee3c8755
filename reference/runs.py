"""A whole run, and what it came to."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from reference import intervals, play, rules
from reference.days import Day, read_day
from reference.intervals import Interval
from reference.reals import Real
from reference.settings import Settings
from reference.tables.arrays import as_arrays

if TYPE_CHECKING:
    from reference.certify import Verdict

PROBABILITY_ERROR = 1e-10


class Run:
    """An algorithm played from day one over a table with a row a day."""

    def __init__(self, settings: Settings, values: Any, outcomes: Any = None) -> None:
        self.settings = settings
        self.values, self.outcomes = as_arrays(settings, values, outcomes)
        self.days = len(self.values)
        self._bits = play.WORKING_BITS if settings.algorithm == "hedge" else None
        self._last = play.last_state(settings, self.each_day(), self._bits)

    def each_day(self) -> Iterator[Day]:
        for index, row in enumerate(self.values):
            outcome = None if self.outcomes is None else self.outcomes[index]
            yield read_day(self.settings, row, outcome)

    @cached_property
    def predictions(self) -> list[int]:
        states = play.states(self.settings, self.each_day())
        return [
            play.predict(self.settings, state.weights, day.values)
            for day, state in zip(self.each_day(), states, strict=False)
        ]

    @property
    def mistakes(self) -> int:
        return int(self._last.score)

    @cached_property
    def expected_cost(self) -> Real:
        return play.total_cost(self.settings, self.days, self.each_day, self._last.score)

    @property
    def score(self) -> int | Real:
        """The mistakes of an algorithm that votes, or else the expected cost."""
        return self.mistakes if self.settings.votes else self.expected_cost

    def probabilities(self) -> NDArray[np.float64]:
        """Normalised weights as each day begins and after the last, within PROBABILITY_ERROR."""
        rows = []
        for state in play.states(self.settings, self.each_day(), self._bits):
            weights = state.weights if self._bits else state.weights.enclose(64)
            whole = weights.total()
            rows.append([float((weight / whole).lower) for weight in weights.entries])
        return np.array(rows)

    @cached_property
    def _columns(self) -> list[list[Fraction]]:
        rows = [day.costs(self.settings).fractions() for day in self.each_day()]
        return [[row[expert] for row in rows] for expert in range(self.settings.columns)]

    @cached_property
    def expert_costs(self) -> list[Fraction]:
        """Each expert's total cost, or its mistakes. With gains, minus its total gain."""
        return [sum(column, Fraction(0)) for column in self._columns]

    @cached_property
    def expert_squares(self) -> list[Fraction]:
        return [sum((cost * cost for cost in column), Fraction(0)) for column in self._columns]

    @cached_property
    def expert_magnitudes(self) -> list[Fraction]:
        return [sum(map(abs, column), Fraction(0)) for column in self._columns]

    @cached_property
    def cost_range(self) -> tuple[Fraction, Fraction]:
        costs = [cost for column in self._columns for cost in column] or [Fraction(0)]
        return min(costs), max(costs)

    @cached_property
    def expected_squares(self) -> Real:
        """Σₜ Σᵢ pᵢ·costᵢ², which `hedge.regret` speaks of."""

        def enclose(bits: int) -> Interval:
            terms = [Interval.around(0, bits)]
            states = play.states(self.settings, self.each_day(), bits)
            for day, state in zip(self.each_day(), states, strict=False):
                squares = (day.values * day.values).enclose(bits)
                terms.append(rules.expected_cost(state.weights, squares))
            return intervals.total(terms)

        return Real(enclose)

    @property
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
