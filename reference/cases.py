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
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from reference.algorithm import ALGORITHMS, Algorithm, kind_of
from reference.arithmetic.numbers import exact_text, rational
from reference.errors import InputError
from reference.parameters import Number, listed

if TYPE_CHECKING:
    from reference.runs import Run

FORMAT = 1
_TABLES = ("costs", "gains", "advice", "forecasts", "outcomes")
FRAME = ("format", "id", "seed", "algorithm", "n", *_TABLES)  # a case's fields beside parameters
# An algorithm that does not take one of these refuses it. Other fields are the user's own.
_RESERVED = ("eta", "beta", "rule", "lazy", "ties", "doubling", "prior", "counts")


@dataclass(frozen=True, eq=False)
class Case:
    settings: Algorithm
    values: Any  # advice, costs, gains or forecasts: a row a day, in any form that `Run` takes
    outcomes: Any = None
    id: str = ""
    seed: int = 0

    def run(self) -> "Run":
        from reference.runs import Run

        return Run(self.settings, self.values, self.outcomes)

    @classmethod
    def from_json(cls, fields: Any, kind: type[Algorithm] | None = None) -> "Case":
        """Read a parsed case. Other fields, such as a trace's answer, are left to the caller.

        A case never causes a rule file to be read: its algorithm has to be given as `kind`.
        """
        if not isinstance(fields, Mapping):
            raise InputError(f"a case is a JSON object, not {reprlib.repr(fields)}")
        _check_spelling(fields, FRAME, slips_of=())
        if _whole(fields.get("format", FORMAT)) != FORMAT:
            found = reprlib.repr(fields["format"])
            raise InputError(f"the case has format {found}, and this release reads format {FORMAT}")
        settings = _settings(fields, _kind(_required(fields, "algorithm"), kind))
        seed = _whole(fields.get("seed", 0))
        if not isinstance(seed, int):
            raise InputError(f"the seed must be a whole number, not {reprlib.repr(seed)}")
        outcomes = _required(fields, "outcomes") if settings.feedback.has_outcomes else None
        table = table_field(settings)
        values = listed(table, _required(fields, table))
        return cls(settings, values, outcomes, str(fields.get("id", "")), seed)

    def to_json(self, *, exact: bool = True) -> dict[str, Any]:
        """Numbers become strings such as "1/3", or, if not `exact`, the nearest doubles."""
        settings = self.settings
        number: Callable[[Fraction], Any] = exact_text if exact else float
        fields = {"format": FORMAT, "id": self.id, "algorithm": settings.name, "n": settings.n}
        fields |= settings.written(number) | {"seed": self.seed}
        fields.pop("gains", None)  # the table's name says so
        written = lru_cache(1 << 12, typed=True)(lambda value: number(rational(value)))

        def row(values: Any) -> list[Any]:
            dtype = getattr(values, "dtype", None)
            if settings.takes_advice:
                return list(map(int, values if dtype is None else values.tolist()))
            return list(
                values.tolist() if dtype == "float64" and not exact else map(written, values)
            )

        fields[table_field(settings)] = list(map(row, self.values))
        return fields | ({"outcomes": row(self.outcomes)} if settings.feedback.has_outcomes else {})


def table_field(settings: Algorithm) -> str:
    return settings.feedback.field(settings)


def _kind(name: Any, kind: type[Algorithm] | None) -> type[Algorithm]:
    if kind is not None:
        if name != kind.name:
            raise InputError(f"the case is for {reprlib.repr(name)}, not for {kind.name}")
        return kind
    if isinstance(name, str) and name in ALGORITHMS:
        return ALGORITHMS[name]
    hint = ": name that rule file in the command" if str(name).endswith(".py") else ""
    raise InputError(f"unknown algorithm {reprlib.repr(name)} in the case{hint}")


def _settings(fields: Mapping[str, Any], kind: type[Algorithm]) -> Algorithm:
    own = kind.options()
    # A second spelling is seldom there, so a slip in it would be looked for in every case.
    _check_spelling(fields, [*own, *_RESERVED], slips_of=own.keys() - kind.spellings.keys())
    if "gains" in fields and "costs" in fields:
        raise InputError("a case has costs or gains, not both")
    options = {name: fields.get(name) for name in (*own, *_RESERVED)}
    if all(options[name] is None for name in kind.spellings):
        for name in kind.numbers().keys() - kind.required():
            if name in fields and fields[name] is None:
                raise InputError(f"the case's {name} is null")
    if options["counts"] is not None:
        options["counts"] = list(map(_whole, listed("counts", options["counts"])))
    options["gains"] = "gains" in fields
    return Algorithm.of(kind, _whole(_required(fields, "n")), **options)


def _check_spelling(fields: Mapping[str, Any], known: Any, slips_of: Any) -> None:
    """Refuses a known name in another letter case, and a slip in the name of a missing field."""
    missing = [name for name in slips_of if name not in fields]
    for name in (str(name) for name in fields if name not in known and name not in FRAME):
        folded = name.strip().lower()
        meant = [folded] if folded in known else [m for m in missing if _is_slip(folded, m)]
        if meant:
            raise InputError(f"the case has {name!r}, which must be spelled {meant[0]!r}")


def _is_slip(typed: str, name: str) -> bool:
    """One letter more, fewer or other, or two swapped. With another first, it is another word."""
    same = sum(takewhile(bool, map(str.__eq__, typed, name)))
    left, right = typed[same:], name[same:]
    swapped = left[1::-1] + left[2:]
    return same > 0 and (left[1:] in (right, right[1:]) or right[1:] == left or swapped == right)


def case_with_options(
    fields: Any, algorithm: str | type[Algorithm], options: Mapping[str, Any]
) -> Case:
    """A case under a user's options, which may add to it but never contradict it."""
    kind = kind_of(algorithm, {})
    if not isinstance(fields, Mapping):
        return Case.from_json(fields)
    if options.get("gains") and "gains" not in fields:
        raise InputError("--gains contradicts the case, which has no gains")
    added = {name: value for name, value in options.items() if name != "gains"}
    if foreign := sorted(added.keys() - kind.options().keys()):
        raise InputError(f"{kind.name} takes no {foreign[0]}")
    own = {name: value for name, value in fields.items() if value is not None or name not in added}
    own.setdefault("algorithm", kind.name)
    # Where a number has several spellings, each side's is taken whole, and the results compared.
    spelled = (*kind.spellings, *kind.numbers()) if kind.spellings else ()
    has_rate = any(own.get(name) is not None for name in spelled)
    case = Case.from_json(_without(added, spelled if has_rate else ()) | own, kind)
    asked = Case.from_json(_without(own, spelled if added.keys() & spelled else ()) | added, kind)
    for name, parameter in asked.settings.parameters.items():
        found, wanted = getattr(case.settings, name, False), getattr(asked.settings, name)
        # A generated case carries a pinned number as the nearest double.
        is_rounded = isinstance(parameter, Number) and found == rational(float(wanted))
        if found != wanted and not is_rounded:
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
        _check_spelling(fields, (), slips_of=[name])
        raise InputError(f"the case has no {name!r}")
    return fields[name]
