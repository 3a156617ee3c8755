"""The algorithms as objects that learn day by day. They validate, and call the algorithm's day."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import accumulate
from random import Random
from typing import TYPE_CHECKING, Any

from reference import play
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm
from reference.arithmetic.intervals import Interval
from reference.arithmetic.numbers import fraction
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS, at_bits, enclosed
from reference.errors import InputError
from reference.feedback import Day

if TYPE_CHECKING:
    from reference.runs import Run


class Learner:
    """What all the algorithms share. A call that raises leaves the learner as it was."""

    def __init__(self, settings: Algorithm) -> None:
        self.settings, self._bits = settings, play.working_bits(settings)
        self._state = play.opening(settings, self._bits)
        self._history: list[Day] = []

    @property
    def days(self) -> int:
        return len(self._history)

    def _narrowing(self) -> Callable[[int], Any]:
        """Today's state, with weights of so many bits."""
        days, known = self.days, self._state

        @cache
        def state_at(bits: int) -> Any:
            if self._bits is None or bits <= self._bits:
                return known._replace(weights=known.weights.enclose(bits))
            return play.last_state(self.settings, self._history[:days], bits)

        return state_at

    @property
    def weights(self) -> list[Any]:
        """Fractions where the algorithm is rational, and else Reals."""
        if self._bits is None:
            return list(self._state.weights.fractions())
        state_at = self._narrowing()

        def weight(expert: int) -> Real:
            return Real(lambda bits: state_at(bits).weights.entries[expert])

        return [weight(expert) for expert in range(self.settings.columns)]

    @property
    def potential(self) -> Any:
        """Φ, the total weight."""
        if self._bits is None:
            return fraction(self._state.weights.total())
        state_at = self._narrowing()
        return Real(lambda bits: state_at(bits).weights.total())

    @property
    def probabilities(self) -> list[Any]:
        potential = self.potential
        return [weight / potential for weight in self.weights]

    def _total(self) -> Real:
        count = self.days
        return play.total_cost(
            self.settings, count, lambda: self._history[:count], self._state.score
        )

    def _update(self, values: Any, outcome: Any = None) -> None:
        try:
            day = self.settings.read(values, outcome)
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


class Voter(_Advised):
    @property
    def mistakes(self) -> int:
        return int(self._state.score)

    def predict(self, advice: Any) -> int:
        values = self.settings.feedback.row(self.settings, advice)
        return int(self.settings.predict(self._state, values, at_bits(WORKING_BITS)))


class _Drawing(Learner):
    @property
    def expected_cost(self) -> Real:
        """The total so far. With gains, minus the expected gain."""
        return self._total()

    def choose(self, rng: Any) -> int:
        """An expert's index, drawn with exactly the current probabilities.

        A uniform number gets more binary digits until it lies surely within one expert's share.
        """
        state_at, drawn, digits = self._narrowing(), 0, 0
        while True:
            more = digits or WORKING_BITS
            drawn, digits = drawn << more | _random_bits(rng, more), digits + more
            ends = list(accumulate(state_at(digits).weights.entries))
            low, high = (
                Interval.around(Fraction(edge, 1 << digits), digits) * ends[-1]
                for edge in (drawn, drawn + 1)
            )
            passed = sum(end.upper <= low.lower for end in ends[:-1])
            if passed == len(ends) - 1 or high.upper <= ends[passed].lower:
                return passed


def _random_bits(rng: Any, count: int) -> int:
    if isinstance(rng, Random):
        return rng.getrandbits(count)
    if not hasattr(rng, "bytes"):
        raise InputError(f"a draw takes a random.Random or a NumPy generator, not {rng!r}")
    return int.from_bytes(rng.bytes(count // 8))


class Chooser(_Charged, _Drawing):
    pass


class Follower(_Advised, _Drawing):
    def predict(self, advice: Any, rng: Any) -> int:
        """The advice of a drawn expert."""
        return int(self.settings.feedback.row(self.settings, advice).numerators[self.choose(rng)])


class Blender(Learner):
    @property
    def total_loss(self) -> Real:
        return self._total()

    def predict(self, forecasts: Any) -> Real:
        """The blend, in the forecasts' own units."""
        settings, state_at = self.settings, self._narrowing()
        values = settings.feedback.row(settings, forecasts)
        blend = Real(
            lambda bits: enclosed(settings.predict(state_at(bits), values, at_bits(bits)), bits)
        )
        return Real.of(settings.feedback.in_units(settings, [blend])[0])

    def update(self, forecasts: Any, outcome: Any) -> None:
        """Play one day: each expert's forecast and the outcome, within the range."""
        self._update(forecasts, outcome)

    def run(self, forecasts: Any, outcomes: Any) -> "Run":
        """Play a row of forecasts a day, from day one. The learner's own state takes no part."""
        return self._run(forecasts, outcomes)


def learner_for(settings: Algorithm) -> Any:
    """A new learner of any algorithm."""
    drawing = Follower if settings.takes_advice else Chooser
    return {MISTAKES: Voter, EXPECTED_COST: drawing, TOTAL_LOSS: Blender}[settings.scored](settings)


class Halving(Voter):
    """Follow the majority of the experts who have never been wrong."""

    def __init__(self, n: int, *, lazy: bool = False, ties: str = "up", counts: Any = None) -> None:
        super().__init__(Algorithm.of("halving", n, lazy=lazy, ties=ties, counts=counts))


class WeightedMajority(Voter):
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
            Algorithm.of(
                "wm", n, beta=beta, eta=eta, rule=rule, lazy=lazy, ties=ties, counts=counts
            )
        )


class RandomizedMajority(Follower):
    """Follow one expert, drawn by weight, and multiply a wrong expert's weight by 1 − `eta`."""

    def __init__(self, n: int, eta: Any, *, counts: Any = None) -> None:
        super().__init__(Algorithm.of("rwm", n, eta=eta, counts=counts))


class MultiplicativeWeights(Chooser):
    """Draw an expert by weight, and multiply each weight by 1 − `eta`·cost."""

    def __init__(
        self, n: int, eta: Any, *, gains: bool = False, prior: Any = None, counts: Any = None
    ) -> None:
        super().__init__(Algorithm.of("mwu", n, eta=eta, gains=gains, prior=prior, counts=counts))


class Doubling(Chooser):
    """MWU for an unknown number of days: it restarts, retuned, on periods of 1, 2, 4, … days."""

    def __init__(self, n: int, *, gains: bool = False, counts: Any = None) -> None:
        super().__init__(Algorithm.of("mwu", n, doubling=True, gains=gains, counts=counts))


class Hedge(Chooser):
    """Draw an expert by weight, and multiply each weight by exp(−`eta`·cost).

    The weights are irrational, so they come as enclosures.
    """

    def __init__(
        self, n: int, eta: Any, *, gains: bool = False, prior: Any = None, counts: Any = None
    ) -> None:
        super().__init__(Algorithm.of("hedge", n, eta=eta, gains=gains, prior=prior, counts=counts))


class AnytimeHedge(Chooser):
    """Hedge at the rate `eta`/√t on day t, for an unknown number of days."""

    def __init__(self, n: int, eta: Any = None, *, gains: bool = False) -> None:
        super().__init__(Algorithm.of("anytime", n, eta=eta, gains=gains))


class FixedShare(Chooser):
    """Hedge that shares out a part `alpha` of the weight each day, to follow a change of leader."""

    def __init__(self, n: int, eta: Any, alpha: Any, *, gains: bool = False) -> None:
        super().__init__(Algorithm.of("share", n, eta=eta, alpha=alpha, gains=gains))


class Forecaster(Blender):
    """Predict the weighted mean of the forecasts, and weigh each expert by its loss."""

    def __init__(
        self, n: int, eta: Any, loss: str = "square", range: Any = (0, 1), *, counts: Any = None
    ) -> None:
        super().__init__(Algorithm.of("ewa", n, eta=eta, loss=loss, range=range, counts=counts))
