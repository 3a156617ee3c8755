"""An implementation's answer, read into arrays."""

import json
import math
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq

from proofs.conformance.findings import shown
from proofs.conformance.suite.rates import Array
from proofs.conformance.suite.truth import shares_of_logs
from reference.algorithm import EXPECTED_COST, MISTAKES, TOTAL_LOSS, Algorithm
from reference.cases import FRAME

ROWS = ("probabilities", "weights", "log_weights")
TOTALS = (MISTAKES, EXPECTED_COST, TOTAL_LOSS)
FIELDS = (*ROWS, "predictions", "choices", "expected_costs", *TOTALS)
_MAX_EXPONENT = 100_000


class NoAnswerError(Exception):
    """What came back cannot be compared with anything. The message names the cause."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind  # crash, hang, flood, junk, empty, field or shape


class Reply(Mapping[str, Any]):
    """A JSON object with every digit that was written.

    Those take much time and memory, and doubles nearly always do, so they are read on demand.
    """

    def __init__(self, line: bytearray, doubles: dict[str, Any]) -> None:
        self._line, self._names = line, list(doubles)
        self.doubles: dict[str, Any] | None = doubles

    @cached_property
    def _exact(self) -> dict[str, Any]:
        return dict(json.loads(self._line, parse_float=Decimal, parse_int=Decimal))

    def __getitem__(self, name: str) -> Any:
        return self._exact[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def roughly(raw: Any) -> Any:
    return raw.doubles if isinstance(raw, Reply) and raw.doubles else raw


def fields_for(settings: Algorithm) -> tuple[str, ...]:
    own = {*ROWS, settings.scored, *sampled_fields(settings)}
    own.add("expected_costs" if settings.scored == EXPECTED_COST else "predictions")
    return tuple(name for name in FIELDS if name in own)


def sampled_fields(settings: Algorithm) -> tuple[str, ...]:
    if settings.scored != EXPECTED_COST:
        return ()
    return ("choices", "predictions", MISTAKES) if settings.takes_advice else ("choices",)


@dataclass(frozen=True, eq=False)
class Answer:
    raw: Mapping[str, Any]
    # Rows are shares of the total, except that `probabilities` stay as they were given.
    # An entry that is no number is NaN.
    values: dict[str, Array]
    sampled: bool
    only_sampled: bool
    unread: tuple[str, ...] = ()  # the names of other fields
    scales: Array | None = None  # of `log_weights`: the size of each row's greatest

    @property
    def rows(self) -> Array | None:
        return next((self.values[name] for name in ROWS if name in self.values), None)

    @property
    def distributions(self) -> Array | None:
        """The rows, if a sampler could draw from each of them."""
        rows = self.rows
        return rows.clip(0, 1) if rows is not None and np.allclose(rows.sum(axis=1), 1) else None


def read_answer(settings: Algorithm, days: int, raw: Any) -> Answer:
    if not isinstance(raw, Mapping):
        raise NoAnswerError("junk", f"an answer is a JSON object, not {shown(raw)}")
    known, fields = fields_for(settings), roughly(raw)
    given = [name for name in known if fields.get(name) is not None]
    unread = [
        str(name)
        for name, value in fields.items()
        if value is not None and name not in (*known, *settings.parameters)
    ]
    missing = [name for name in known if name not in given]
    if slips := [
        f"{shown(name)} must be spelled {meant!r}"
        for name in unread
        if (meant := _meant(name, missing))
    ]:
        raise NoAnswerError("field", f"the field {', and '.join(slips[:3])}")
    if not given:
        found = f"only {shown(list(raw))}" if raw else "nothing"
        message = f"the answer is empty: it has {found}, and needs one of {', '.join(known)}"
        raise NoAnswerError("empty", message)
    values = {name: _read(name, fields[name], days, settings.columns) for name in given}
    scales = None
    with np.errstate(all="ignore"):
        if "weights" in values:
            values["weights"] = _shares(values["weights"], raw)
        if (logs := values.get("log_weights")) is not None:
            values["log_weights"] = shares_of_logs(logs)
            scales = np.nan_to_num(abs(logs.max(axis=1)), posinf=0)
    if isinstance(raw, Reply):
        raw.doubles = None  # the arrays hold them now
    sampled = [name in sampled_fields(settings) for name in given]
    return Answer(raw, values, any(sampled), all(sampled), tuple(unread), scales)


def _meant(name: str, missing: list[str]) -> str | None:
    """The field of which `name` is a near miss or a short form. A case's own fields are neither."""
    if name in (*FIELDS, *FRAME):
        return None
    word = name.lower()
    if TOTAL_LOSS not in missing:
        word = word.replace("losses", "costs").replace("loss", "cost").replace("gain", "cost")
    shortened = [field for field in missing if len(word) > 3 and field.startswith(word.rstrip("s"))]
    return next(iter(get_close_matches(word, missing, 1, 0.75) or shortened), None)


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


def is_list(value: Any) -> bool:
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
    return array


def _check_length(name: str, raw: Any, days: int) -> None:
    if is_list(raw) == (name in TOTALS):
        wanted = "one number" if name in TOTALS else "a list with an entry a day"
        raise NoAnswerError("shape", f"wrong shape: {name} is {shown(raw)}, not {wanted}")
    if name not in TOTALS and len(raw) not in (days, days + (name in ROWS)):
        wanted = f"{days:,} or {days + 1:,}" if name in ROWS else f"{days:,}"
        raise NoAnswerError("shape", f"wrong shape: {name} has length {len(raw):,}, not {wanted}")


def _entries(name: str, raw: Any, n: int) -> list[Any]:
    if name not in ROWS:
        return [raw] if name in TOTALS else list(raw)
    for day, row in enumerate(raw, 1):
        if not is_list(row) or len(row) != n:
            found = f"day {day:,} of {name} is {shown(row)}"
            raise NoAnswerError("shape", f"wrong shape: {found}, not a row of length {n:,}")
    return [entry for row in raw for entry in row]


def _shares(weights: Array, raw: Any) -> Array:
    totals = weights.sum(axis=1, keepdims=True)
    shares = np.where(totals > 0, weights / totals, np.nan)
    # A scale that doubles cannot hold is no fault, so such rows are divided exactly.
    for index in np.flatnonzero(~((totals > 1e-290) & (totals < 1e290))):
        row = exact_shares(raw["weights"][index])
        shares[index] = np.nan if row is None else [double(share) for share in row]
    return shares


def exact_shares(weights: Any) -> list[Any] | None:
    row = [exact(weight) for weight in weights]
    if any(weight is None for weight in row) or (total := sum(row)) <= 0:
        return None
    return [weight / total for weight in row]
