"""The algorithms as objects that learn day by day. They validate, and call `rules`."""

from bisect import bisect_right
from fractions import Fraction
from functools import cache
from itertools import accumulate
from random import Random
from typing import TYPE_CHECKING, Any, Self

from reference import play
from reference.days import Day, read_advice, read_day
from reference.errors import InputError
from reference.intervals import Interval, IntervalVector
from reference.numbers import fraction
from reference.reals import Real
from reference.settings import Settings

if TYPE_CHECKING:
    from reference.runs import Run


class Learner:
    """What all the algorithms share. A call that raises leaves the learner as it was."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._bits = settings, play.working_bits(settings)
        self._state = play.opening(settings, self._bits)
        self._history: list[Day] = []

    @classmethod
    def _of(cls, settings: Settings) -> Self:
        learner = cls.__new__(cls)
        Learner.__init__(learner, settings)
        return learner

    @property
    def days(self) -> int:
        return len(self._history)

    def _update(self, values: Any, outcome: Any = None) -> None:
        try:
            day = read_day(self.settings, values, outcome)
            self._state = play.advance(self.settings, self._state, day, self._bits)
        except InputError as error:
            raise InputError(f"day {self.days + 1}: {error}") from None
        self._history.append(day)

    def _run(self, values: Any, outcomes: Any = None) -> "Run":
        from reference.runs import Run  # NumPy loads only for whole runs

        return Run(self.settings, values, outcomes)


class _Advised(Learner):
    def update(self, advice: Any, outcome: Any) -> None:
        """Play one day: each expert's advice and the outcome, as 1 (up) or 0 (down)."""
        self._update(advice, outcome)

    def run(self, advice: Any, outcomes: Any) -> "Run":
        """Play a row of advice a day, from day one. The learner's own state takes no part."""
        return self._run(advice, outcomes)


class _Charged(Learner):
    def update(self, costs: Any) -> None:
        """Play one day: each expert's cost (or gain), in [−1, 1]."""
        self._update(costs)

    def run(self, costs: Any) -> "Run":
        """Play a row of costs a day, from day one. The learner's own state takes no part."""
        return self._run(costs)


class _Rational(Learner):
    @property
    def weights(self) -> list[Fraction]:
        weights: list[Fraction] = self._state.weights.fractions()
        return weights

    @property
    def potential(self) -> Fraction:
        """Φ, the total weight."""
        potential: Fraction = self._state.weights.total().reduced()
        return potential

    @property
    def probabilities(self) -> list[Fraction]:
        tops = self._state.weights.numerators
        whole = sum(tops)
        return [fraction(top, whole) for top in tops]


class _Voting(_Advised, _Rational):
    @property
    def mistakes(self) -> int:
        mistakes: int = self._state.score
        return mistakes

    def predict(self, advice: Any) -> int:
        return play.predict(self.settings, self._state.weights, read_advice(self.settings, advice))


class _Randomized(Learner):
    @property
    def expected_cost(self) -> Real:
        """The total so far. With gains, minus the expected gain."""
        count = self.days
        return play.total_cost(
            self.settings, count, lambda: self._history[:count], self._state.score
        )


class _Linear(_Randomized, _Rational):
    def choose(self, rng: Random) -> int:
        """An expert's index, drawn with exactly the current probabilities."""
        ends = list(accumulate(self._state.weights.numerators))
        return bisect_right(ends, rng.randrange(int(ends[-1])))


class Halving(_Voting):
    """Follow the majority of the experts who have never been wrong."""

    def __init__(self, n: int, *, lazy: bool = False, ties: str = "up", counts: Any = None) -> None:
        super().__init__(Settings.of("halving", n, lazy=lazy, ties=ties, counts=counts))


class WeightedMajority(_Voting):
    """Follow the weighted majority, and multiply a wrong expert's weight by a factor.

    The factor is ½, or `beta`, or 1 − `eta`, or with `rule="divide"` 1/(1 + `eta`).
    """

    def __init__(
        self,
        n: int,
        *,
        beta: Any = None,
        eta: Any = None,
        rule: str | None = None,
        lazy: bool = False,
        ties: str = "up",
        counts: Any = None,
    ) -> None:
        super().__init__(
            Settings.of("wm", n, beta=beta, eta=eta, rule=rule, lazy=lazy, ties=ties, counts=counts)
        )


class RandomizedMajority(_Advised, _Linear):
    """Follow one expert, drawn by weight, and multiply a wrong expert's weight by 1 − `eta`."""

    def __init__(self, n: int, eta: Any, *, counts: Any = None) -> None:
        super().__init__(Settings.of("rwm", n, eta=eta, counts=counts))

    def predict(self, advice: Any, rng: Random) -> int:
        """The advice of a drawn expert."""
        return int(read_advice(self.settings, advice).numerators[self.choose(rng)])


class MultiplicativeWeights(_Charged, _Linear):
    """Draw an expert by weight, and multiply each weight by 1 − `eta`·cost."""

    def __init__(
        self, n: int, eta: Any, *, gains: bool = False, prior: Any = None, counts: Any = None
    ) -> None:
        super().__init__(Settings.of("mwu", n, eta=eta, gains=gains, prior=prior, counts=counts))


class Doubling(_Charged, _Linear):
    """MWU for an unknown number of days: it restarts, retuned, on periods of 1, 2, 4, … days."""

    def __init__(self, n: int, *, gains: bool = False, counts: Any = None) -> None:
        super().__init__(Settings.of("mwu", n, doubling=True, gains=gains, counts=counts))


class Hedge(_Charged, _Randomized):
    """Draw an expert by weight, and multiply each weight by exp(−`eta`·cost).

    The weights are irrational, so they come as enclosures.
    """

    def __init__(self, n: int, eta: Any, *, gains: bool = False, counts: Any = None) -> None:
        super().__init__(Settings.of("hedge", n, eta=eta, gains=gains, counts=counts))

    def _weights_at(self, days: int, known: IntervalVector, bits: int) -> IntervalVector:
        if bits <= play.WORKING_BITS:
            return known
        weights: IntervalVector = play.last_state(self.settings, self._history[:days], bits).weights
        return weights

    @property
    def weights(self) -> list[Real]:
        days, known = self.days, self._state.weights
        enclose = cache(lambda bits: self._weights_at(days, known, bits))

        def weight(expert: int) -> Real:
            return Real(lambda bits: enclose(bits).entries[expert])

        return [weight(expert) for expert in range(self.settings.columns)]

    @property
    def potential(self) -> Real:
        days, known = self.days, self._state.weights
        return Real(lambda bits: self._weights_at(days, known, bits).total())

    @property
    def probabilities(self) -> list[Real]:
        potential = self.potential
        return [weight / potential for weight in self.weights]

    def choose(self, rng: Random) -> int:
        """An expert's index, drawn with exactly the current probabilities.

        A uniform number gets more binary digits until it lies surely within one expert's share.
        """
        drawn = digits = 0
        while True:
            more = digits or play.WORKING_BITS
            drawn, digits = drawn << more | rng.getrandbits(more), digits + more
            ends = list(
                accumulate(self._weights_at(self.days, self._state.weights, digits).entries)
            )
            low, high = (
                Interval.around(Fraction(edge, 1 << digits), digits) * ends[-1]
                for edge in (drawn, drawn + 1)
            )
            passed = sum(end.upper <= low.lower for end in ends[:-1])
            if passed == len(ends) - 1 or high.upper <= ends[passed].lower:
                return passed


def learner_for(settings: Settings) -> Any:
    """A new learner of the class that the settings name."""
    classes: dict[str, type[Learner]] = {
        "halving": Halving,
        "wm": WeightedMajority,
        "rwm": RandomizedMajority,
        "mwu": Doubling if settings.doubling else MultiplicativeWeights,
        "hedge": Hedge,
    }
    return classes[settings.algorithm]._of(settings)
