"""A case: settings and a table, in the one JSON format of vectors, traces and witnesses."""

import json
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from reference.errors import InputError
from reference.numbers import exact_text, rational
from reference.settings import ADVISED, ALGORITHMS, Settings, listed

if TYPE_CHECKING:
    from reference.runs import Run

FORMAT = 1
_OPTIONS = ("eta", "beta", "rule", "lazy", "ties", "doubling", "prior", "counts")
_FIELDS = ("format", "algorithm", "n", "costs", "gains", "advice", "outcomes", *_OPTIONS)


@dataclass(frozen=True, eq=False)
class Case:
    settings: Settings
    values: Any  # advice, costs or gains: a row a day, in any form that `Run` takes
    outcomes: Any = None
    id: str = ""
    seed: int = 0

    def run(self) -> "Run":
        from reference.runs import Run

        return Run(self.settings, self.values, self.outcomes)

    @classmethod
    def from_json(cls, fields: Any) -> "Case":
        """Read a parsed case. Other fields, such as a trace's answer, are left to the caller."""
        if not isinstance(fields, Mapping):
            raise InputError(f"a case is a JSON object, not {reprlib.repr(fields)}")
        for name in map(str, fields):
            if name not in _FIELDS and (meant := name.strip().lower()) in _FIELDS:
                raise InputError(f"the case has {name!r}, which must be spelled {meant!r}")
        if _whole(fields.get("format", FORMAT)) != FORMAT:
            found = reprlib.repr(fields["format"])
            raise InputError(f"the case has format {found}, and this release reads format {FORMAT}")
        algorithm = _required(fields, "algorithm")
        if algorithm not in ALGORITHMS:
            raise InputError(f"unknown algorithm {reprlib.repr(algorithm)} in the case")
        if "gains" in fields and "costs" in fields:
            raise InputError("a case has costs or gains, not both")
        options = {name: fields.get(name) for name in _OPTIONS}
        if algorithm == "wm" and "beta" in fields and options["beta"] is options["eta"] is None:
            raise InputError("the case's beta is null")
        if options["counts"] is not None:
            options["counts"] = list(map(_whole, listed("counts", options["counts"])))
        n = _whole(_required(fields, "n"))
        settings = Settings.of(algorithm, n, gains="gains" in fields, **options)
        table = table_field(settings)
        seed = _whole(fields.get("seed", 0))
        if not isinstance(seed, int):
            raise InputError(f"the seed must be a whole number, not {reprlib.repr(seed)}")
        outcomes = _required(fields, "outcomes") if algorithm in ADVISED else None
        values = listed(table, _required(fields, table))
        return cls(settings, values, outcomes, str(fields.get("id", "")), seed)

    def to_json(self, *, exact: bool = True) -> dict[str, Any]:
        """Numbers become strings such as "1/3", or, if not `exact`, the nearest doubles."""
        settings = self.settings
        number: Callable[[Fraction], Any] = exact_text if exact else float
        fields: dict[str, Any] = {"format": FORMAT, "id": self.id}
        fields |= {"algorithm": settings.algorithm, "n": settings.n}
        if settings.eta is not None:
            fields["eta"] = number(settings.eta)
        if settings.algorithm == "wm" and settings.beta is not None:
            fields["beta"] = number(settings.beta)
        fields |= {flag: True for flag in ("lazy", "doubling") if getattr(settings, flag)}
        if settings.ties != "up":
            fields["ties"] = settings.ties
        if settings.prior:
            fields["prior"] = [number(share) for share in settings.prior]
        if settings.counts:
            fields["counts"] = list(settings.counts)
        fields["seed"] = self.seed
        dtype = getattr(self.values, "dtype", None)
        if settings.takes_advice:
            rows = self.values if dtype is None else self.values.tolist()
            fields["advice"] = [list(map(int, row)) for row in rows]
            fields["outcomes"] = list(map(int, self.outcomes))
        elif dtype == "float64" and not exact:
            fields[table_field(settings)] = self.values.tolist()
        else:
            written = lru_cache(1 << 12, typed=True)(lambda value: number(rational(value)))
            fields[table_field(settings)] = [list(map(written, row)) for row in self.values]
        return fields


def table_field(settings: Settings) -> str:
    return "advice" if settings.takes_advice else "gains" if settings.gains else "costs"


def case_with_options(fields: Any, algorithm: str, options: Mapping[str, Any]) -> Case:
    """A case under a user's options, which may add to it but never contradict it."""
    if not isinstance(fields, Mapping):
        return Case.from_json(fields)
    if (stated := fields.get("algorithm", algorithm)) != algorithm:
        raise InputError(f"the case is for {reprlib.repr(stated)}, not for {algorithm}")
    if options.get("gains") and "gains" not in fields:
        raise InputError("--gains contradicts the case, which has no gains")
    added = {name: value for name, value in options.items() if name != "gains"}
    rates = ("eta", "beta", "rule")
    own = {name: value for name, value in fields.items() if value is not None or name not in added}
    own["algorithm"] = algorithm
    has_rate = any(own.get(name) is not None for name in rates)
    # A rate has several spellings, so each side's is taken whole, and the results are compared.
    case = Case.from_json(_without(added, rates if has_rate else ()) | own)
    asked = Case.from_json(_without(own, rates if added.keys() & rates else ()) | added).settings
    for name in ("eta", "beta", "lazy", "ties", "doubling", "prior"):
        found, wanted = getattr(case.settings, name), getattr(asked, name)
        # A generated case carries a pinned rate as the nearest double.
        if found != wanted and not (name in rates and found == rational(float(wanted))):
            raise InputError(
                f"the flags contradict the case: they make {name} {_shown(wanted)}, "
                f"and it has {_shown(found)}"
            )
    return case


def _without(fields: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def _shown(setting: Any) -> str:
    if isinstance(setting, tuple):
        return ",".join(map(exact_text, setting))
    return exact_text(setting) if isinstance(setting, Fraction) else str(setting).lower()


def parse_json(text: str) -> Any:
    """JSON whose decimals keep every digit that was written."""
    try:
        return json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, ArithmeticError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data":
            raise InputError(f"line {error.lineno}: more than one JSON value; give one") from None
        raise InputError(f"not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the field {reprlib.repr(name)} is given twice")
    return fields


def _whole(value: Any) -> Any:
    """Some languages write 3 as 3.0 or "3". Anything else is left for its own check to refuse."""
    if isinstance(value, str | float | Decimal):
        with suppress(InputError):
            number = rational(value)
            return int(number) if number.denominator == 1 else str(value)
    return value


def _required(fields: Mapping[str, Any], name: str) -> Any:
    if name not in fields:
        raise InputError(f"the case has no {name!r}")
    return fields[name]
