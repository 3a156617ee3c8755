"""The algorithms as objects that learn day by day."""

from collections.abc import Callable
from contextvars import Context
from copy import deepcopy
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self

from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm
from reference.arithmetic.numbers import fraction
from reference.arithmetic.reals import Real
from reference.arithmetic.rigorous import WORKING_BITS
from reference.arithmetic.vectors import Vector
from reference.errors import InputError

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

    from reference.fast.daily.players import Player
    from reference.runs import Run


class Learner:
    """What all the algorithms share. A call that raises leaves the learner as it was.

    Its player works in an empty `Context`, where a user's NumPy and gmpy2 settings do not hold.
    """

    def __init__(self, settings: Algorithm) -> None:
        self.settings = settings
        self._made: Player | None = None

    def __copy__(self) -> Self:
        """A copy goes its own way, so it cannot share the days."""
        return deepcopy(self)

    @property
    def _player(self) -> "Player":
        """A day's calls try `_made` first, since a property would show in their time."""
        if self._made is None:
            from reference.fast.daily import player_for  # `import reference` loads no NumPy

            self._made = player_for(self.settings)
        return self._made

    @property
    def days(self) -> int:
        return self._player.days

    def _narrowing(self) -> Callable[[int], Vector]:
        """Today's weights, to so many bits unless they are exact."""
        return cache(partial(self._player.weights, self.days))

    @property
    def _exact_weights(self) -> Vector | None:
        is_rational = self._player.history.working_bits is None
        return self._player.weights(self.days, WORKING_BITS) if is_rational else None

    @property
    def weights(self) -> list[Any]:
        """Fractions where the algorithm is rational, and else Reals."""
        if (exact := self._exact_weights) is not None:
            return list(exact.fractions())
        weights_at = self._narrowing()

        def weight(expert: int) -> Real:
            return Real(lambda bits: weights_at(bits).entries[expert])

        return [weight(expert) for expert in range(self.settings.columns)]

    @property
    def potential(self) -> Any:
        """Φ, the total weight."""
        if (exact := self._exact_weights) is not None:
            return fraction(exact.total())
        weights_at = self._narrowing()
        return Real(lambda bits: weights_at(bits).total())

    @property
    def probabilities(self) -> list[Any]:
        if (exact := self._exact_weights) is not None:
            return list((exact / exact.total()).fractions())
        potential = self.potential
        return [weight / potential for weight in self.weights]

    @property
    def float_probabilities(self) -> "NDArray[float64]":
        """Each within `reference.runs.PROBABILITY_ERROR`. These are quick to read on any day."""
        return Context().run(self._player.shares)

    def _dated(self, error: InputError) -> InputError:
        return InputError(f"day {self.days + 1}: {error}")

    def _run(self, values: Any, outcomes: Any = None) -> "Run":
        from reference.runs import Run

        return Run(self.settings, values, outcomes)


class _Advised(Learner):
    def update(self, advice: Any, outcome: Any) -> None:
        """Play one day: each expert's advice and the outcome, as 1 (up) or 0 (down)."""
        try:
            Context().run((self._made or self._player).update, advice, outcome)
        except InputError as error:
            raise self._dated(error) from None

    def run(self, advice: Any, outcomes: Any) -> "Run":
        """Play a row of advice a day, from day one. The learner's own state takes no part."""
        return self._run(advice, outcomes)


class _Charged(Learner):
    def update(self, costs: Any) -> None:
        """Play one day: each expert's cost (or gain), in [−1, 1]."""
        try:
            Context().run((self._made or self._player).update, costs, None)
        except InputError as error:
            raise self._dated(error) from None

    def run(self, costs: Any) -> "Run":
        """Play a row of costs a day, from day one. The learner's own state takes no part."""
        return self._run(costs)


class Voter(_Advised):
    @property
    def mistakes(self) -> int:
        return int(self._player.score())

    def predict(self, advice: Any) -> int:
        return Context().run((self._made or self._player).vote, advice)


class _Drawing(Learner):
    @property
    def expected_cost(self) -> Real:
        """The total so far. With gains, minus the expected gain."""
        return self._player.total()

    def choose(self, rng: Any) -> int:
        """An expert's index, drawn with exactly the current probabilities.

        `rng` is a `random.Random` or a NumPy generator.
        """
        return (self._made or self._player).choose(rng)


class Chooser(_Charged, _Drawing):
    pass


class Follower(_Advised, _Drawing):
    def predict(self, advice: Any, rng: Any) -> int:
        """The advice of a drawn expert."""
        return self._player.advice(advice)[self.choose(rng)]


class Blender(Learner):
    @property
    def total_loss(self) -> Real:
        return self._player.total()

    def predict(self, forecasts: Any) -> Real:
        """The blend, in the forecasts' own units. Its `estimate` is the quick way to a float."""
        return Context().run((self._made or self._player).blend, forecasts)

    def update(self, forecasts: Any, outcome: Any) -> None:
        """Play one day: each expert's forecast and the outcome, within the range."""
        try:
            Context().run((self._made or self._player).update, forecasts, outcome)
        except InputError as error:
            raise self._dated(error) from None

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
