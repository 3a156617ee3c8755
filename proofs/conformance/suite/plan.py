"""What is to be verified: the algorithm, and whatever the implementation has fixed."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from os import PathLike, fspath
from typing import Any, TypeAlias

import numpy as np

from proofs.conformance.suite import rates
from proofs.conformance.suite.rates import Array, Motion, at_rate
from reference.algorithm import ALGORITHMS, EXPECTED_COST, MISTAKES, Algorithm
from reference.algorithms.majority import VotingRule
from reference.arithmetic.numbers import exact_text, rational
from reference.errors import InputError
from reference.feedback import COSTS
from reference.rulefiles import RuleFile, algorithm_named

Named: TypeAlias = str | PathLike[str] | type[Algorithm]  # a name, a rule file or a class

GRID = 2**16  # most generated numbers are multiples of 1/GRID
MAX_CELLS = 4_000_000  # days × experts, in one case
MAX_DAYS = 500_000
_OUTSIDE_THE_SUITE = {"counts", "doubling", "range"}


def kind_named(algorithm: Named) -> type[Algorithm]:
    kind = algorithm if isinstance(algorithm, type) else algorithm_named(fspath(algorithm))
    # A near tie leaves an implementation free, and only this vote says when a tie is near.
    if kind.scored == MISTAKES and kind.predict is not VotingRule.predict:
        raise InputError(f"{kind.name} cannot be verified: its vote is not a weighted majority")
    return kind


def word_for(kind: type[Algorithm]) -> str:
    """What names it on a command line."""
    return str(kind.path) if issubclass(kind, RuleFile) else kind.name


def flags_for(kind: type[Algorithm], options: Mapping[str, Any]) -> list[str]:
    """What gives these options on a command line."""
    flags = []
    for name, value in options.items():
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        if name in kind.numbers() and name != "eta" and kind.name not in ALGORITHMS:
            flags += ["--set", f"{name}={text}"]
        elif value is not None and value is not False:
            flags += [f"--{name}"] if value is True else [f"--{name}", text]
    return flags


@dataclass(frozen=True)
class Plan:
    """Make one with `Plan.of`, which validates."""

    template: Algorithm  # its size and its numbers count only where they are not varied
    pinned: frozenset[str] = frozenset()  # the parameters that were given
    n: int | None = None
    days: int | None = None
    signed: bool = False
    exact: bool = False
    is_open: bool = False  # the cases come from outside the suite

    @classmethod
    def of(
        cls,
        algorithm: Named,
        *,
        n: int | None = None,
        days: int | None = None,
        signed: bool = False,
        exact: bool = False,
        **options: Any,
    ) -> "Plan":
        """`options` are those of `Algorithm.of`. The suite varies the numbers that they omit."""
        kind = kind_named(algorithm)
        given = {k: v for k, v in options.items() if v is not None and v is not False}
        if foreign := sorted(given.keys() & _OUTSIDE_THE_SUITE):
            raise InputError(f"the suite has no cases with {foreign[0]}; check a trace instead")
        pinned = given.keys() - kind.spellings.keys()
        if given.keys() & kind.spellings.keys():  # they stand for the rate
            pinned |= {rates.rate_name(kind) or ""}
        if n is None and "prior" in given:
            n = len(given["prior"])
        stand_ins = dict.fromkeys(_variable(kind).keys() - pinned, Fraction(1, 2))
        template = Algorithm.of(kind, 2 if n is None else n, **stand_ins, **given)
        if signed and template.feedback is not COSTS:
            taken = template.feedback.field(template)
            raise InputError(f"{kind.name} takes {taken}, so it has no signed costs")
        if days is not None and not (isinstance(days, int) and 1 <= days <= MAX_DAYS):
            raise InputError(f"days must be a whole number from 1 to {MAX_DAYS:,}, not {days!r}")
        if template.n * (days or 100) > MAX_CELLS:
            raise InputError(f"a case is limited to {MAX_CELLS:,} entries (days × experts)")
        template = template if exact else _as_sent(template)
        if rates.rate_name(kind) and not math.isfinite(
            rates.nats_a_day(template.but(gains=False), 1)
        ):
            raise InputError("that rate takes a weight to zero in one day: it must be below 1")
        return cls(template, frozenset(pinned), n, days, signed, exact)

    @classmethod
    def open_to(cls, settings: Algorithm) -> "Plan":
        """For cases from outside the suite, which pin nothing."""
        others = settings.numbers().keys() - {rates.rate_name(settings)}
        return cls(settings.but(counts=None, n=settings.columns), frozenset(others), is_open=True)

    @property
    def flags(self) -> list[str]:
        """What asks the command for this plan's cases, but for `--exact`."""
        settings = self.template
        pins = {
            name: parameter.written(getattr(settings, name), exact_text)
            for name, parameter in settings.parameters.items()
            if name in self.pinned
        }
        sizes = {"n": self.n, "days": self.days, "signed": self.signed}
        return flags_for(type(settings), pins | sizes)

    @property
    def variable(self) -> dict[str, Any]:
        return _variable(type(self.template))

    @property
    def rate_is_pinned(self) -> bool:
        """Or there is none to vary."""
        return rates.rate_name(self.template) in (None, *self.pinned)

    @property
    def varies_other_numbers(self) -> bool:
        return bool(self.variable.keys() - self.pinned - {rates.rate_name(self.template)})

    @property
    def draws(self) -> bool:
        return self.template.scored == EXPECTED_COST

    @property
    def is_lazy(self) -> bool:
        return rates.is_lazy(self.template)

    @property
    def takes_any_rate(self) -> bool:
        return rates.takes_any_rate(self.template)

    @property
    def allows_comebacks(self) -> bool:
        """Whether an expert can fall behind for as long as one likes, and return."""
        is_tied_down = self.is_lazy and self.n == 2  # they never part by more than a factor
        return self.n != 1 and not is_tied_down and math.isfinite(self.nats(1 / 2))

    @property
    def motion(self) -> Motion:
        return Motion.of(self.template)

    @cached_property
    def is_slow(self) -> bool:
        """The reference has no fast path for it, so every entry is dear."""
        return rates.trial_run(self.template).is_replayed

    @property
    def is_lean(self) -> bool:
        """Long runs are dear, for that reason or because exact numbers grow with them."""
        return self.is_slow or self.exact

    @property
    def is_wide(self) -> bool:
        """So many experts are pinned that one large case of each kind has to do."""
        return (self.n or 0) > 500

    def unpinned(self) -> "Plan":
        pinned = self.pinned - {rates.rate_name(self.template)}
        return replace(self, pinned=pinned, n=None, days=None)

    @lru_cache(maxsize=256)  # noqa: B019  a plan is small
    def settings(self, n: int, rate: float, part: float = 1 / 64) -> Algorithm:
        """`rate` is η, or 1 − β. Any other number lies `part` of the way through its range.

        Each gives way to a pin.
        """
        settings, name = self.template.but(n=n), rates.rate_name(self.template)
        varied = {
            other: number.lowest + Fraction(part) * (number.highest - number.lowest)
            for other, number in self.variable.items()
            if other not in self.pinned
        }
        if name in varied:
            varied[name] = getattr(at_rate(settings, Fraction(rate)), name)
        return settings.but(**{other: _sent(value) for other, value in varied.items()})

    @lru_cache(maxsize=256)  # noqa: B019
    def nats(self, rate: float, value: float = 1) -> float:
        """How far a day with this cost, or gain, moves the logarithm of a weight."""
        return rates.nats_a_day(self.settings(2, rate).but(prior=None), value)

    def days_to_move(self, nats: float, rate: float, value: float = 1, *, most: int) -> int:
        step = self.nats(rate, value)
        return most if step * most <= nats else max(1, math.ceil(nats / step))


def _variable(kind: type[Algorithm]) -> dict[str, Any]:
    """The numbers that the suite can vary, since it knows their range."""
    numbers = kind.numbers().items()
    return {name: each for name, each in numbers if None not in (each.lowest, each.highest)}


def _sent(value: Fraction) -> Fraction:
    """The nearest double, so that the reference runs on what the implementation reads."""
    return rational(float(value))


def _as_sent(settings: Algorithm) -> Algorithm:
    numbers = {name: _sent(getattr(settings, name)) for name in settings.numbers()}
    return settings.but(**numbers, prior=settings.prior and tuple(map(_sent, settings.prior)))


def noise(name: str, *shape: int) -> Array:
    """Multiples of 1/GRID in [0,1), fixed by the name on every platform and in every release."""
    stream = hashlib.shake_128(name.encode()).digest(2 * math.prod(shape))
    return np.asarray(np.frombuffer(stream, "<u2").reshape(shape) / GRID)


def fine_noise(name: str, *shape: int) -> Array:
    """As `noise`, with all 53 bits."""
    return np.asarray(sum(noise(f"{name} {k}", *shape) / float(GRID) ** k for k in range(4)))


def seed_of(name: str) -> int:
    """Positive, and small enough for a signed 32-bit integer."""
    return int.from_bytes(hashlib.shake_128(f"seed {name}".encode()).digest(4)) % (2**31 - 1) + 1
