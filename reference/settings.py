"""An algorithm and its parameters, validated."""

import numbers
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from reference import rules
from reference.errors import InputError, located
from reference.numbers import exact_text, rational

MAX_COLUMNS = 10**7
MAX_RATE = 1000

OPTIONS = {
    "halving": {"lazy", "ties", "counts"},
    "wm": {"beta", "eta", "rule", "lazy", "ties", "counts"},
    "rwm": {"eta", "counts"},
    "mwu": {"eta", "gains", "prior", "doubling", "counts"},
    "hedge": {"eta", "gains", "counts"},
}
ALGORITHMS = tuple(OPTIONS)
VOTERS = ("halving", "wm")
ADVISED = (*VOTERS, "rwm")
TIES = {"up": rules.UP, "down": rules.DOWN}
BETA_RULES = {"subtract": rules.subtracting_beta, "divide": rules.dividing_beta}


@dataclass(frozen=True)
class Settings:
    """Make one with `Settings.of`, which validates."""

    algorithm: str
    n: int
    eta: Fraction | None = None  # of rwm, mwu and hedge, unless doubling
    beta: Fraction | None = None  # of halving and wm
    lazy: bool = False
    ties: str = "up"
    gains: bool = False
    doubling: bool = False
    prior: tuple[Fraction, ...] | None = None  # sums to 1
    counts: tuple[int, ...] | None = None  # how many identical experts each column stands for

    @classmethod
    def of(cls, algorithm: str, n: object, **options: Any) -> "Settings":
        """Takes the fields above, and for `wm` also `eta` with a `rule`. None means not given."""
        _choice("algorithm", algorithm, ALGORITHMS)
        given = {k: v for k, v in options.items() if v is not None and v is not False}
        if foreign := sorted(given.keys() - OPTIONS[algorithm]):
            raise InputError(f"{algorithm} takes no {foreign[0]}")
        for flag in ("lazy", "gains", "doubling"):
            if given.get(flag, True) is not True:
                raise InputError(f"{flag} must be true or false, not {reprlib.repr(given[flag])}")
        experts = _positive_integer("n", n)
        if "prior" in given and given.keys() & {"counts", "doubling"}:
            raise InputError("a prior goes with neither counts nor doubling")
        if experts > MAX_COLUMNS and "counts" not in given:
            raise InputError(f"n is past the limit of {MAX_COLUMNS:,}; group experts with counts")
        return cls(
            algorithm,
            experts,
            eta=None if algorithm in VOTERS else _learning_rate(algorithm, given),
            beta=_beta(algorithm, given) if algorithm in VOTERS else None,
            lazy="lazy" in given,
            ties=_choice("ties", given.get("ties", "up"), TIES),
            gains="gains" in given,
            doubling="doubling" in given,
            prior=_prior(given["prior"], experts) if "prior" in given else None,
            counts=_counts(given["counts"], experts) if "counts" in given else None,
        )

    @property
    def votes(self) -> bool:
        return self.algorithm in VOTERS

    @property
    def takes_advice(self) -> bool:
        return self.algorithm in ADVISED

    @property
    def columns(self) -> int:
        return len(self.counts) if self.counts else self.n

    @property
    def starting_weights(self) -> tuple[Fraction | int, ...]:
        """A column of k identical experts acts as one expert of weight k."""
        return self.prior or self.counts or (1,) * self.n


def listed(name: str, values: Any) -> list[Any]:
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | set)
    if not is_list or getattr(values, "ndim", None) == 0:
        raise InputError(f"{name} must be a list, not {reprlib.repr(values)}")
    # A pandas Series would widen its floats, which then print as other decimals.
    return list(values.array if hasattr(type(values), "array") else values)


def _choice(name: str, value: object, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {reprlib.repr(value)}")
    return value


def _positive_integer(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {reprlib.repr(value)}")
    return int(value)


def _up_to(name: str, value: object, highest: int) -> Fraction:
    with located(name):
        number = rational(value)
    if not 0 <= number <= highest:
        raise InputError(f"{name} must lie between 0 and {highest}, not {exact_text(number)}")
    return number


def _learning_rate(algorithm: str, given: dict[str, Any]) -> Fraction | None:
    if "doubling" in given:
        if "eta" in given:
            raise InputError("doubling tunes its own rates, so it takes no eta")
        return None
    if "eta" not in given:
        raise InputError(f"{algorithm} needs a rate eta; tuned_rate(n, days) gives a good one")
    return _up_to("eta", given["eta"], MAX_RATE)


def _beta(algorithm: str, given: dict[str, Any]) -> Fraction:
    if algorithm == "halving":
        return rules.HALVING_BETA
    if "eta" not in given:
        if "rule" in given:
            raise InputError("a rule turns eta into the factor, so it needs eta")
        return _up_to("beta", given.get("beta", rules.DEFAULT_BETA), 1)
    if "beta" in given:
        raise InputError("give beta or eta, not both")
    rule = _choice("rule", given.get("rule", "subtract"), BETA_RULES)
    beta = Fraction(BETA_RULES[rule](_up_to("eta", given["eta"], MAX_RATE)))
    if beta < 0:
        raise InputError("eta is above 1, so the factor 1 − eta would make a weight negative")
    return beta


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


def _prior(values: Any, n: int) -> tuple[Fraction, ...]:
    prior = distribution("prior", values, n)
    if not all(prior):
        raise InputError(f"prior gives expert {prior.index(Fraction(0))} no weight")
    return prior


def _counts(values: Any, n: int) -> tuple[int, ...]:
    counts = tuple(_positive_integer("each count", count) for count in listed("counts", values))
    if sum(counts) != n:
        raise InputError(f"counts sum to {sum(counts)}, but n is {n}")
    return counts
