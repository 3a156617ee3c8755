"""Run an algorithm on a table or on a case in JSON, and check its bounds on that run."""

import re
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from proofs.cli import run_days, run_report
from proofs.cli.options import add_algorithm, add_json, given_options
from proofs.cli.output import Status, print_json
from proofs.cli.progress import progress_bar
from proofs.cli.run_report import Source
from reference.cases import Case, case_with_options, parse_json
from reference.errors import InputError, located
from reference.rates import tuned_rate
from reference.runs import Run
from reference.settings import ADVISED, VOTERS, Settings
from reference.tables.arrays import as_arrays
from reference.tables.files import read_table, read_text

_BAR_FROM_BYTES = 1 << 20
_JSON = re.compile(rb'\s*(\{\s*["\'}/]|\[\s*[\[{])')


def configure(parser: ArgumentParser) -> None:
    add_algorithm(parser)
    parser.add_argument("file", help="a table, or a case in JSON; - reads standard input")
    parser.add_argument("--outcome", metavar="COLUMN", help="the column that holds the outcomes")
    parser.add_argument(
        "--header", action=BooleanOptionalAction, help="whether the table has a header"
    )
    parser.add_argument("--days", action="store_true", help="print the day-by-day table")
    parser.add_argument(
        "--plot", metavar="FILE", type=Path, help="draw weights and regret to a .png, .svg or .pdf"
    )
    add_json(parser)


def execute(arguments: Namespace) -> Status:
    if arguments.outcome is not None and arguments.algorithm not in ADVISED:
        raise InputError(f"{arguments.algorithm} takes costs, so it has no --outcome")
    if arguments.plot:
        from proofs.study import plots

        plots.check_path(arguments.plot)
    name = "standard input" if arguments.file == "-" else arguments.file
    with located(name):
        data = _read(arguments.file)
    with progress_bar(wanted=len(data) >= _BAR_FROM_BYTES) as stage:
        if _JSON.match(data) or arguments.file.lower().endswith((".json", ".jsonl")):
            case, source = _from_case(data, name, arguments)
        else:
            case, source = _from_table(data, name, arguments, stage("Reading", len(data)))
        del data
        if arguments.days:
            run_days.check_size(len(case.values), case.settings.columns)
        with located(name):
            progress = stage("Playing", len(case.values))
            run = Run(case.settings, case.values, case.outcomes, progress)
            verdicts = run.bounds()
    if arguments.plot:
        figure = plots.run_figure(run, verdicts, source.experts, run_report.title(run.settings))
        plots.save(figure, arguments.plot)
    if arguments.json:
        daily = {"daily": run_days.as_json(run)} if arguments.days else {}
        print_json(run_report.as_json(run, source, verdicts) | daily)
    else:
        if arguments.days:
            print(*run_days.as_text(run, source), "", sep="\n")
        print(*run_report.as_text(run, source, verdicts), sep="\n")
    return run_report.status_of(verdicts)


def _read(file: str) -> bytes:
    if file == "-":
        if sys.stdin is None:
            raise InputError("it is closed")
        return read_text(sys.stdin.buffer)
    with Path(file).open("rb") as stream:
        return read_text(stream)


def _needs_rate(algorithm: str, options: Mapping[str, Any]) -> bool:
    return algorithm not in VOTERS and "eta" not in options and not options.get("doubling")


def _from_table(
    data: bytes, name: str, arguments: Namespace, progress: Callable[[int], object]
) -> tuple[Case, Source]:
    algorithm, options = arguments.algorithm, given_options(arguments)
    with located(name):
        table = read_table(
            data,
            advice=algorithm in ADVISED,
            header=arguments.header,
            outcome=arguments.outcome,
            progress=progress,
        )
    days, n = table.values.shape
    if tuned := _needs_rate(algorithm, options):
        options["eta"] = tuned_rate(n, days)
    case = Case(Settings.of(algorithm, n, **options), table.values, table.outcomes)
    return case, Source(table.experts, table.outcome, table.left_out, table.day_names, tuned)


def _from_case(data: bytes, name: str, arguments: Namespace) -> tuple[Case, Source]:
    if arguments.header is not None or arguments.outcome is not None:
        raise InputError("--header, --no-header and --outcome are for tables, and this is a case")
    algorithm, options = arguments.algorithm, given_options(arguments)
    with located(name):
        fields = parse_json(data.decode())
        if isinstance(fields, Mapping) and "witness" in fields:
            fields = fields["witness"]
            if fields is None:
                raise InputError("the report has no witness to run")
        tuned = isinstance(fields, Mapping) and _needs_rate(algorithm, {**fields, **options})
        if tuned:
            # Any rate will do to read the case's size, which the tuned rate depends on.
            untuned = case_with_options(fields, algorithm, options | {"eta": 0})
            options["eta"] = tuned_rate(untuned.settings.n, len(untuned.values))
        case = case_with_options(fields, algorithm, options)
        case = Case(case.settings, *as_arrays(case.settings, case.values, case.outcomes))
    return case, Source([f"expert {index}" for index in range(case.settings.columns)], tuned=tuned)
