"""What an algorithm is told each day: advice, costs or forecasts. Each kind leads to costs."""

import reprlib
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

from reference.arithmetic.numbers import exact_text, rational
from reference.arithmetic.vectors import ExactVector
from reference.errors import InputError, located
from reference.parameters import listed

Scalar: TypeAlias = Any  # a rational, an interval, a double or a term, as the caller chooses
# A vector of those, with arithmetic, `total()` and `dot(other)`. The export to Coq reads the mark.
PerExpert: TypeAlias = Annotated[Any, "one for each expert"]

UP = 1
DOWN = 0

Entry = TypeVar("Entry")

_LABELS = {0: DOWN, 1: UP, "0": DOWN, "1": UP}
_SHORT = 2**64  # a denominator that is plainly within the limit on digits


class Day(NamedTuple):
    values: PerExpert  # advice, costs, gains, or forecasts scaled to [0, 1]
    outcome: Scalar = None


def wrong(advice: PerExpert, outcome: Scalar) -> PerExpert:
    """1 where the advice differs from the outcome, and 0 where it agrees."""
    return advice * (1 - 2 * outcome) + outcome


def as_costs(gains: PerExpert) -> PerExpert:
    return -gains


def square_loss(error: PerExpert, math: Any) -> PerExpert:
    return error * error


def absolute_loss(error: PerExpert, math: Any) -> PerExpert:
    return math.where(error < 0, -error, error)


LOSSES = {"square": square_loss, "absolute": absolute_loss}


class Feedback:
    """`settings` is the algorithm that it is given to."""

    has_outcomes: bool

    def field(self, settings: Any) -> str:
        """What a day's values are called, in a case and in a message."""
        raise NotImplementedError

    def row(self, settings: Any, values: Any) -> ExactVector:
        """A day's values as a user gave them, validated."""
        raise NotImplementedError

    def outcome(self, settings: Any, value: Any) -> Scalar:
        return None

    def costs(self, settings: Any, today: Day, math: Any) -> PerExpert:
        raise NotImplementedError

    def in_units(self, settings: Any, predictions: list[Any]) -> list[Any]:
        """Predictions as the user's own values."""
        return predictions

    def _entries(self, settings: Any, values: Any, read: Callable[[Any], Entry]) -> list[Entry]:
        name = self.field(settings)
        entries = listed(name, values)
        if len(entries) != settings.columns:
            raise InputError(
                f"got {name} for {len(entries)} experts, but there are {settings.columns}"
            )
        row: list[Entry] = []
        try:
            row.extend(map(read, entries))
        except InputError as error:
            raise InputError(f"expert {len(row)}: {error}") from None
        return row


class _Advice(Feedback):
    """Each expert says up or down, and a wrong one costs 1."""

    has_outcomes = True

    def field(self, settings: Any) -> str:
        return "advice"

    def row(self, settings: Any, values: Any) -> ExactVector:
        return ExactVector(self._entries(settings, values, partial(_label, "advice")))

    def outcome(self, settings: Any, value: Any) -> int:
        return _label("the outcome", value)

    def costs(self, settings: Any, today: Day, math: Any) -> PerExpert:
        return wrong(today.values, today.outcome)


class _Costs(Feedback):
    """Each expert's cost, or with `gains` its gain, in [−1, 1]."""

    has_outcomes = False

    def field(self, settings: Any) -> str:
        return "gains" if settings.gains else "costs"

    def row(self, settings: Any, values: Any) -> ExactVector:
        read = partial(_amount, "gain" if settings.gains else "cost")
        return ExactVector.of_ratios(self._entries(settings, values, read))

    def costs(self, settings: Any, today: Day, math: Any) -> PerExpert:
        return as_costs(today.values) if settings.gains else today.values


class _Forecasts(Feedback):
    """Each expert names a number within `range`, and its `loss` is its cost."""

    has_outcomes = True

    def field(self, settings: Any) -> str:
        return "forecasts"

    def row(self, settings: Any, values: Any) -> ExactVector:
        return ExactVector.of(self._entries(settings, values, partial(_scaled, settings.range)))

    def outcome(self, settings: Any, value: Any) -> Fraction:
        with located("the outcome"):
            return _scaled(settings.range, value)

    def costs(self, settings: Any, today: Day, math: Any) -> PerExpert:
        return settings.loss_of(today.values - today.outcome, math)

    def in_units(self, settings: Any, predictions: list[Any]) -> list[Any]:
        low, high = settings.range
        return [low + (high - low) * prediction for prediction in predictions]


ADVICE, COSTS, FORECASTS = _Advice(), _Costs(), _Forecasts()


def _label(name: str, value: Any) -> int:
    try:
        return _LABELS[value]
    except (KeyError, TypeError):
        raise InputError(f"{name} must be 1 (up) or 0 (down), not {reprlib.repr(value)}") from None


def _amount(name: str, value: Any) -> tuple[int, int]:
    """A cost's numerator and denominator. The commonest kinds of number take a short way."""
    if type(value) is Fraction or type(value) is int:
        top, bottom = ratio = value.as_integer_ratio()
        # A Fraction made of NumPy's integers keeps them, and they overflow.
        if type(top) is type(bottom) is int and abs(top) <= bottom < _SHORT:
            return ratio
    elif isinstance(value, (float, str)):
        return _remembered_amount(name, value)
    return _checked_amount(name, value)


def _checked_amount(name: str, value: Any) -> tuple[int, int]:
    amount = rational(value)
    if abs(amount) > 1:
        raise InputError(f"the {name} {exact_text(amount)} is outside [−1, 1]")
    return amount.as_integer_ratio()


_remembered_amount = lru_cache(4096)(_checked_amount)


def _scaled(ends: tuple[Fraction, Fraction], value: Any) -> Fraction:
    (low, high), number = ends, rational(value)
    if not low <= number <= high:
        raise InputError(
            f"{exact_text(number)} is outside the range {exact_text(low)} to {exact_text(high)}"
        )
    return (number - low) / (high - low)
