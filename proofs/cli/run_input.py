"""What `mwu run` plays: a table or a case, under the flags."""

import csv
import re
import shlex
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from reference.algorithm import ALGORITHMS, Algorithm, kind_of, tuning
from reference.cases import FRAME, case_with_options, parse_json
from reference.errors import InputError
from reference.fast.entries import doubles, extremes
from reference.feedback import ADVICE, COSTS, FORECASTS
from reference.tables.arrays import as_arrays
from reference.tables.files import Table, read_table
from reference.tables.roles import Reading
from reference.tables.shapes import OutcomeError
from reference.tables.sources import read_text

_JSON = re.compile(rb'\s*(\{\s*["\'}/]|\[\s*[\[{])')
_HOLDS = {ADVICE: "advice", COSTS: "costs", FORECASTS: "forecasts"}
_USUAL = {ADVICE: "wm", COSTS: "mwu"}  # to offer for such a table, in place of the first that fits


def _names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True)) or [""]


_READING: dict[str, dict[str, Any]] = {
    "experts": {"metavar": "A,B,…", "type": _names, "help": "just these, by name or number"},
    "day": {"metavar": "COLUMN", "help": "the column that holds the day"},
    "outcome": {"metavar": "COLUMN", "help": "the column that holds the outcomes"},
    "labels": {"metavar": "UP,DOWN", "type": _names, "help": "the two labels of advice"},
    "order": {"choices": ["file", "date"], "help": "how to play days that do not ascend"},
    "header": {"action": BooleanOptionalAction, "help": "whether the table has a header"},
}


class Input(NamedTuple):
    settings: Algorithm
    table: Table
    tuned: Mapping[str, Any]  # the options that were chosen for the run's size
    has_own_range: bool = False  # taken from the table's least and greatest values

    def day_name(self, index: int) -> str:
        names = self.table.day_names
        return str(index + 1) if names is None else str(names[index].decode(errors="ignore"))


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="a table, or a case in JSON; - reads standard input")
    group = parser.add_argument_group("reading the file")
    for name, spec in _READING.items():
        group.add_argument(f"--{name}", **spec)
    group.add_argument("--encoding", metavar="NAME", help="of text that is not UTF-8")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook that has several")


def text_of(arguments: Namespace) -> bytes:
    if arguments.file != "-":
        with Path(arguments.file).open("rb") as stream:
            return read_text(stream, arguments.encoding, arguments.sheet)
    if sys.stdin is None:
        raise InputError("it is closed")
    return read_text(sys.stdin.buffer, arguments.encoding, arguments.sheet)


def input_of(
    data: bytes, arguments: Namespace, options: dict[str, Any], progress: Callable[[int], object]
) -> Input:
    kind = kind_of(arguments.algorithm, options)
    flags = {name: value for name in _READING if (value := getattr(arguments, name)) is not None}
    if _JSON.match(data) or arguments.file.lower().endswith((".json", ".jsonl")):
        if flags:
            raise InputError(f"--{min(flags)} and its like are for tables, and this is a case")
        return _from_case(parse_json(data.decode()), arguments.algorithm, options)
    reading = Reading(_HOLDS[kind.feedback], **flags)
    for flag, is_taken in [("outcome", reading.has_outcomes), ("labels", kind.feedback is ADVICE)]:
        if flag in flags and not is_taken:
            raise InputError(f"{kind.name} takes {reading.holds}, so it has no --{flag}")
    try:
        return _from_table(read_table(data, reading, progress), kind, options)
    except OutcomeError as error:
        offer = _other_reading(data, arguments, reading, error.column)
        raise InputError(f"{error}{offer}") from None


def _from_table(table: Table, kind: type[Algorithm], options: dict[str, Any]) -> Input:
    days, n = table.values.shape
    tuned = tuning(kind, n, days, options, signed=_is_signed(kind, table.values, options))
    own = {}
    if "range" in kind.parameters and "range" not in options and table.outcomes is not None:
        ends = (*extremes(table.values), *extremes(table.outcomes))
        if min(ends) < 0 or max(ends) > 1:
            if min(ends) == max(ends):
                raise InputError("the table holds just one value: give --range LOW,HIGH")
            own = {"range": (min(ends), max(ends))}
    return Input(Algorithm.of(kind, n, **options, **tuned, **own), table, tuned, bool(own))


def _is_signed(kind: type[Algorithm], values: Any, options: Mapping[str, Any]) -> bool:
    """Whether some cost is below 0."""
    if kind.feedback is not COSTS or not len(values):
        return False
    return bool(doubles(values).max() > 0 if options.get("gains") else doubles(values).min() < 0)


def _other_reading(data: bytes, arguments: Namespace, reading: Reading, column: str | None) -> str:
    """A command that takes the table in another way. It is tried before it is offered."""
    for feedback, holds in sorted(_HOLDS.items(), key=lambda item: item[1] != reading.holds):
        fitting = (name for name, kind in ALGORITHMS.items() if kind.feedback is feedback)
        name = _USUAL.get(feedback) or next(fitting)
        other = reading._replace(holds=holds)
        other = other._replace(outcome=(reading.outcome or column) if other.has_outcomes else None)
        if other == reading or (reading.labels and holds != "advice"):
            continue
        with suppress(InputError):
            _from_table(read_table(data, other), kind_of(name, {}), {})
            if holds == reading.holds:
                return f". The table reads with {shlex.join(_flag_words('outcome', column))}"
            words = ["mwu", "run", name, arguments.file]
            for flag in (*_READING, "encoding", "sheet"):
                value = other.outcome if flag == "outcome" else getattr(arguments, flag)
                words += _flag_words(flag, value)
            return f". If the table holds {holds}, run: {shlex.join(words)}"
    return ""


def _flag_words(flag: str, value: str | list[str] | bool | None) -> list[str]:
    if isinstance(value, bool | None):
        return [] if value is None else [f"--{flag}" if value else f"--no-{flag}"]
    if isinstance(value, list):
        value = ",".join(f'"{name}"' if "," in name else name for name in value)
    return [f"--{flag}={value}"] if value.startswith("-") else [f"--{flag}", value]


def _from_case(fields: Any, algorithm: Any, options: dict[str, Any]) -> Input:
    if isinstance(fields, Mapping) and "witness" in fields:
        fields = fields["witness"]
        if fields is None:
            raise InputError("the report has no witness to run")
    given = {**fields, **options} if isinstance(fields, Mapping) else options

    def read(n: int, days: int, *, signed: bool) -> Input:
        tuned = tuning(algorithm, n, days, given, signed=signed)
        tuned = {name: value for name, value in tuned.items() if name not in given}
        case = case_with_options(fields, algorithm, options | tuned)
        settings, names = case.settings, [f"expert {i}" for i in range(case.settings.columns)]
        holds = settings.feedback.field(settings)
        arrays = as_arrays(holds, settings.columns, case.values, case.outcomes)
        known = {*FRAME, *kind_of(algorithm, {}).options()}
        others = tuple(f"the field {name}" for name in fields if name not in known)
        return Input(settings, Table(*arrays, names, left_out=others), tuned)

    # Any size will do to learn the case's own, which the tuned options depend on.
    settings, table, tuned, _ = first = read(2, 2, signed=False)
    signed = _is_signed(type(settings), table.values, {"gains": settings.gains})
    return read(settings.n, len(table.values), signed=signed) if tuned else first
