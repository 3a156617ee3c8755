"""The kinds of parameter. Each yields its validation, its flag, its JSON and its description."""

import numbers
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Any, ClassVar

from reference.arithmetic.numbers import exact_text, rational
from reference.arithmetic.printing import number_text
from reference.errors import InputError, located

MAX_RATE = 1000

Writer = Callable[[Fraction], Any]


@dataclass(frozen=True)
class Parameter:
    """Annotate a field of an `Algorithm` with one. `meaning` is the flag's help."""

    meaning: str
    metavar: ClassVar[str | None] = None  # of a flag that takes a list
    is_always_written: bool = field(default=False, kw_only=True)  # in a case, even at its default

    def read(self, name: str, value: Any, n: int) -> Any:
        """The value as the algorithm keeps it, or `InputError`."""
        raise NotImplementedError

    def written(self, value: Any, number: Writer) -> Any:
        return value

    def described(self, name: str, value: Any) -> str | None:
        return None


@dataclass(frozen=True)
class Number(Parameter):
    """A rational. It is also a variable of claims, under its name and its `symbol`."""

    symbol: str
    lowest: int | None = None
    highest: int | None = None
    safe_below: int | None = None  # from here on, some tables leave the algorithm no distribution
    usual: Fraction | None = None  # the largest value that a claim is about, unless it says more
    is_always_written: bool = field(default=True, kw_only=True)

    def read(self, name: str, value: Any, n: int) -> Fraction:
        with located(name):
            number = rational(value)
        lowest, highest = self.lowest, self.highest
        if (lowest is not None and number < lowest) or (highest is not None and number > highest):
            ends = f"{'−∞' if lowest is None else lowest} and {'∞' if highest is None else highest}"
            raise InputError(f"{name} must lie between {ends}, not {exact_text(number)}")
        return number

    def written(self, value: Any, number: Writer) -> Any:
        return number(value)

    def described(self, name: str, value: Any) -> str:
        return f"{self.symbol} = {number_text(value)}".replace("= ≈", "≈ ")


class Switch(Parameter):
    def read(self, name: str, value: Any, n: int) -> bool:
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {reprlib.repr(value)}")
        return value

    def described(self, name: str, value: Any) -> str | None:
        return name if value else None


@dataclass(frozen=True)
class OneOf(Parameter):
    choices: tuple[str, ...]
    wording: str = "{}"

    def read(self, name: str, value: Any, n: int) -> str:
        return one_of(name, value, self.choices)

    def described(self, name: str, value: Any) -> str:
        return self.wording.format(value)


class Distribution(Parameter):
    """A positive share an expert, scaled to sum to 1."""

    metavar = "P,P,…"

    def read(self, name: str, value: Any, n: int) -> tuple[Fraction, ...]:
        shares = distribution(name, value, n)
        if not all(shares):
            raise InputError(f"{name} gives expert {shares.index(Fraction(0))} no weight")
        return shares

    def written(self, value: Any, number: Writer) -> list[Any]:
        return list(map(number, value))

    def described(self, name: str, value: Any) -> str | None:
        return f"with a {name}" if value else None


class Span(Parameter):
    """The least and the greatest value of something."""

    metavar = "LOW,HIGH"

    def read(self, name: str, value: Any, n: int) -> tuple[Fraction, ...]:
        entries = listed(name, value)
        with located(name):
            ends = tuple(map(rational, entries))
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise InputError(f"{name} takes two numbers, the lower one first")
        return ends

    def written(self, value: Any, number: Writer) -> list[Any]:
        return list(map(number, value))

    def described(self, name: str, value: Any) -> str:
        return f"{name} {number_text(value[0])} to {number_text(value[1])}"


class Grouping(Parameter):
    """Whole numbers that sum to n. No flag gives them."""

    def read(self, name: str, value: Any, n: int) -> tuple[int, ...]:
        counts = tuple(positive_integer("each count", count) for count in listed(name, value))
        if sum(counts) != n:
            raise InputError(f"{name} sum to {sum(counts)}, but n is {n}")
        return counts

    def written(self, value: Any, number: Writer) -> list[int]:
        return list(value)


# A field's type is open, since an algorithm also runs on floats and on symbols.
RATE = Number("the rate", "η", 0, MAX_RATE)
Rate = Annotated[Any, RATE]
Gains = Annotated[bool, Switch("take gains in place of costs")]
Prior = Annotated[Any, Distribution("the starting distribution")]
Counts = Annotated[Any, Grouping("how many identical experts each column stands for")]


def listed(name: str, values: Any) -> list[Any]:
    if hasattr(values, "columns"):  # going through a frame would give its labels or its columns
        raise InputError(f"{name} must be a list, not a frame: give one of its rows")
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | set)
    if not is_list or getattr(values, "ndim", None) == 0:
        raise InputError(f"{name} must be a list, not {reprlib.repr(values)}")
    # A series would widen its floats, which then print as other decimals.
    return list(values.to_numpy() if hasattr(values, "to_numpy") else values)


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {reprlib.repr(value)}")
    return value


def positive_integer(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {reprlib.repr(value)}")
    return int(value)


def distribution(name: str, values: Any, size: int) -> tuple[Fraction, ...]:
    """Shares that are not negative, scaled to sum to 1."""
    entries = listed(name, values)
    with located(name):
        shares = [rational(entry) for entry in entries]
    if len(shares) != size:
        raise InputError(f"{name} has {len(shares)} entries for {size} experts")
    if min(shares) < 0 or not any(shares):
        raise InputError(f"{name} needs entries of at least 0, and one above it")
    whole = sum(shares)
    return tuple(share / whole for share in shares)
