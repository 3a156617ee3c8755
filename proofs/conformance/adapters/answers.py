"""An implementation's answer, read into arrays."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from gmpy2 import mpq

from proofs.conformance.findings import shown
from proofs.conformance.suite.plan import Array
from reference.settings import Settings

ROWS = ("probabilities", "weights", "log_weights")
TOTALS = ("mistakes", "expected_cost")
FIELDS = (*ROWS, "predictions", "choices", "expected_costs", *TOTALS)
_MAX_EXPONENT = 100_000


class NoAnswerError(Exception):
    """What came back cannot be compared with anything. The message names the cause."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind  # crash, hang, flood, junk, empty or shape


def fields_for(settings: Settings) -> tuple[str, ...]:
    voting = ("predictions", "mistakes") if settings.takes_advice else ()
    drawing = () if settings.votes else ("choices", "expected_costs", "expected_cost")
    return tuple(name for name in FIELDS if name in (*ROWS, *voting, *drawing))


def sampled_fields(settings: Settings) -> tuple[str, ...]:
    return () if settings.votes else ("choices", "predictions", "mistakes")


@dataclass(frozen=True, eq=False)
class Answer:
    raw: Mapping[str, Any]
    # Rows are shares of the total, except that `probabilities` stay as they were given.
    # An entry that is no number is NaN.
    values: dict[str, Array]
    sampled: bool
    only_sampled: bool

    @property
    def rows(self) -> Array | None:
        return next((self.values[name] for name in ROWS if name in self.values), None)

    @property
    def distributions(self) -> Array | None:
        """The rows, if a sampler could draw from each of them."""
        rows = self.rows
        return rows.clip(0, 1) if rows is not None and np.allclose(rows.sum(axis=1), 1) else None


def read_answer(settings: Settings, days: int, raw: Any) -> Answer:
    if not isinstance(raw, Mapping):
        raise NoAnswerError("junk", f"an answer is a JSON object, not {shown(raw)}")
    known = fields_for(settings)
    given = [name for name in known if raw.get(name) is not None]
    if not given:
        found = f"only {shown(list(raw))}" if raw else "nothing"
        message = f"the answer is empty: it has {found}, and needs one of {', '.join(known)}"
        raise NoAnswerError("empty", message)
    values = {name: _read(name, raw[name], days, settings.columns) for name in given}
    sampled = [name in sampled_fields(settings) for name in given]
    return Answer(raw, values, any(sampled), all(sampled))


def exact(value: Any) -> Any:
    """The rational that a finite number stands for, of any length, or else None."""
    try:
        if isinstance(value, numbers.Rational | np.bool_):
            return mpq(int(value)) if isinstance(value, numbers.Integral | np.bool_) else mpq(value)
        if isinstance(value, str) and "/" in value:
            return mpq(value)
        if isinstance(value, str | Decimal | numbers.Real):
            number = Decimal(str(value))
            if number.is_finite() and abs(number.adjusted()) <= _MAX_EXPONENT:
                return mpq(*number.as_integer_ratio())
    except (ValueError, ArithmeticError):
        pass
    return None


def double(value: Any) -> float:
    try:
        return float(exact(value) if isinstance(value, str) and "/" in value else value)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return math.nan


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _read(name: str, raw: Any, days: int, n: int) -> Array:
    _check_length(name, raw, days)
    shape = () if name in TOTALS else (len(raw), n) if name in ROWS else (days,)
    try:
        array = np.array(raw, float)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.shape != shape:
        array = np.reshape([double(entry) for entry in _entries(name, raw, n)], shape)
    with np.errstate(all="ignore"):
        if name == "log_weights":
            return shares_of_logs(array)
        return _shares(array, raw) if name == "weights" else array


def _check_length(name: str, raw: Any, days: int) -> None:
    if _is_list(raw) == (name in TOTALS):
        wanted = "one number" if name in TOTALS else "a list with an entry a day"
        raise NoAnswerError("shape", f"wrong shape: {name} is {shown(raw)}, not {wanted}")
    if name not in TOTALS and len(raw) not in (days, days + (name in ROWS)):
        wanted = f"{days:,} or {days + 1:,}" if name in ROWS else f"{days:,}"
        raise NoAnswerError("shape", f"wrong shape: {name} has length {len(raw):,}, not {wanted}")


def _entries(name: str, raw: Any, n: int) -> list[Any]:
    if name not in ROWS:
        return [raw] if name in TOTALS else list(raw)
    for day, row in enumerate(raw, 1):
        if not _is_list(row) or len(row) != n:
            found = f"day {day:,} of {name} is {shown(row)}"
            raise NoAnswerError("shape", f"wrong shape: {found}, not a row of length {n:,}")
    return [entry for row in raw for entry in row]


def shares_of_logs(logs: Array) -> Array:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _shares(weights: Array, raw: Any) -> Array:
    totals = weights.sum(axis=1, keepdims=True)
    shares = np.where(totals > 0, weights / totals, np.nan)
    # A scale that doubles cannot hold is no fault, so such rows are divided exactly.
    for index in np.flatnonzero(~((totals > 1e-290) & (totals < 1e290))):
        row = exact_shares(raw[index])
        shares[index] = np.nan if row is None else [double(share) for share in row]
    return shares


def exact_shares(weights: Any) -> list[Any] | None:
    row = [exact(weight) for weight in weights]
    if any(weight is None for weight in row) or (total := sum(row)) <= 0:
        return None
    return [weight / total for weight in row]
