"""What is to be verified: the algorithm, and whatever the implementation has fixed."""

import hashlib
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from reference import rules
from reference.errors import InputError
from reference.numbers import exact_text, rational
from reference.settings import Settings

Array: TypeAlias = NDArray[Any]

GRID = 2**16  # most generated numbers are multiples of 1/GRID
MAX_CELLS = 4_000_000  # days × experts, in one case
MAX_DAYS = 500_000


@dataclass(frozen=True)
class Plan:
    """Make one with `Plan.of`, which validates."""

    template: Settings  # its size and its rate count only where they are pinned
    rate_is_pinned: bool
    n: int | None
    days: int | None
    signed: bool
    exact: bool
    ties_are_pinned: bool
    is_open: bool = False  # the cases come from outside the suite

    @classmethod
    def of(
        cls,
        algorithm: str,
        *,
        n: int | None = None,
        days: int | None = None,
        signed: bool = False,
        exact: bool = False,
        **options: Any,
    ) -> "Plan":
        """`options` are those of `Settings.of`. A rate among them is pinned."""
        options = {name: value for name, value in options.items() if value is not None}
        if foreign := sorted(options.keys() & {"counts", "doubling"}):
            raise InputError(f"the suite has no cases with {foreign[0]}; check a trace instead")
        pinned = algorithm == "halving" or bool(options.keys() & {"eta", "beta"})
        if not pinned and algorithm != "wm":
            options["eta"] = Fraction(1, 2)
        if n is None and "prior" in options:
            n = len(options["prior"])
        template = Settings.of(algorithm, 2 if n is None else n, **options)
        if signed and template.takes_advice:
            raise InputError(f"{algorithm} takes advice, so it has no signed costs")
        if days is not None and not (isinstance(days, int) and 1 <= days <= MAX_DAYS):
            raise InputError(f"days must be a whole number from 1 to {MAX_DAYS:,}, not {days!r}")
        if template.n * (days or 100) > MAX_CELLS:
            raise InputError(f"a case is limited to {MAX_CELLS:,} entries (days × experts)")
        if not exact:
            template = _as_sent(template)
        if algorithm not in ("halving", "hedge") and rate_of(template) >= 1:
            raise InputError("that rate takes a weight to zero in one day: it must be below 1")
        return cls(template, pinned, n, days, signed, exact, "ties" in options)

    @classmethod
    def open_to(cls, settings: Settings) -> "Plan":
        """For cases from outside the suite, which pin nothing."""
        plain = replace(settings, counts=None, n=settings.columns)
        return cls(
            plain, settings.algorithm == "halving", None, None, False, False, False, is_open=True
        )

    @property
    def flags(self) -> list[str]:
        """What asks the command for this plan's cases, but for `--exact`."""
        settings, flags = self.template, []
        if self.rate_is_pinned and settings.algorithm != "halving":
            name = "beta" if settings.votes else "eta"
            flags += [f"--{name}", exact_text(getattr(settings, name))]
        if settings.prior:
            flags += ["--prior", ",".join(map(exact_text, settings.prior))]
        flags += ["--ties", settings.ties] * self.ties_are_pinned
        flags += ["--n", str(self.n)] * bool(self.n) + ["--days", str(self.days)] * bool(self.days)
        switches = {"--lazy": settings.lazy, "--gains": settings.gains, "--signed": self.signed}
        return flags + [flag for flag, is_on in switches.items() if is_on]

    @property
    def takes_any_rate(self) -> bool:
        """Otherwise a rate of 1 takes a weight to zero."""
        return self.template.name == "hedge"

    @property
    def allows_comebacks(self) -> bool:
        """Whether an expert can fall as far behind as one likes, and return."""
        is_tied_down = self.template.lazy and self.n == 2  # they never part by more than a factor
        return self.n != 1 and not is_tied_down and math.isfinite(self.nats(1 / 2))

    @property
    def is_wide(self) -> bool:
        """So many experts are pinned that one large case of each kind has to do."""
        return (self.n or 0) > 500

    def unpinned(self) -> "Plan":
        return replace(self, rate_is_pinned=self.template.algorithm == "halving", n=None, days=None)

    def settings(self, n: int, rate: float) -> Settings:
        """`rate` is η, or 1 − β, and gives way to a pinned one."""
        if self.rate_is_pinned:
            return replace(self.template, n=n)
        sent = _as_sent(at_rate(self.template, Fraction(rate)))
        return replace(sent, n=n, prior=self.template.prior)

    def nats(self, rate: float, value: float = 1) -> float:
        """How far a day with this cost, or gain, moves the logarithm of a weight."""
        settings = self.settings(1, rate)
        cost = rules.as_costs(value) if settings.gains else value
        return abs(float(log_factors(settings, np.array(cost, float), rate_of(settings))))

    def days_to_move(self, nats: float, rate: float, value: float = 1, *, most: int) -> int:
        step = self.nats(rate, value)
        return most if step * most <= nats else max(1, math.ceil(nats / step))


def _as_sent(settings: Settings) -> Settings:
    """The nearest doubles, so that the reference runs on what the implementation reads."""

    def sent(value: Fraction) -> Fraction:
        return rational(float(value))

    return replace(
        settings,
        eta=settings.eta and sent(settings.eta),
        beta=settings.beta and sent(settings.beta),
        prior=settings.prior and tuple(map(sent, settings.prior)),
    )


def rate_of(settings: Settings) -> float:
    """η, or 1 − β."""
    return float(settings.eta or 0) if settings.beta is None else float(1 - settings.beta)


def at_rate(settings: Settings, rate: Fraction) -> Settings:
    if settings.votes:
        return replace(settings, beta=rules.subtracting_beta(rate))
    return replace(settings, eta=rate)


def log_factors(settings: Settings, costs: Array, rate: Any) -> Array:
    """In plain floats. They size cases and explain failures, and never decide a verdict."""
    if settings.algorithm == "hedge":
        return np.asarray(rules.exponential_factors(costs, rate, lambda exponent: exponent))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.log(rules.linear_factors(costs, rate)))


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
