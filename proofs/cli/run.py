"""Run an algorithm on a table or on a case in JSON, and check its bounds on that run."""

import csv
import io
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from proofs.cli import run_days, run_input, run_report
from proofs.cli.options import add_algorithm, add_json, given_options
from proofs.cli.output import Status, print_json
from proofs.cli.progress import progress_bar
from proofs.cli.run_input import Input
from reference.algorithm import EXPECTED_COST, kind_of
from reference.errors import InputError, located
from reference.runs import Run

_BAR_FROM_BYTES = 1 << 20


def configure(parser: ArgumentParser) -> None:
    add_algorithm(parser)
    run_input.configure(parser)
    parser.add_argument("--days", action="store_true", help="print the day-by-day table")
    parser.add_argument(
        "--plot", metavar="FILE", type=Path, help="draw weights and regret to a .png, .svg or .pdf"
    )
    parser.add_argument(
        "--predictions", metavar="FILE", type=Path, help="write each day's blend or vote as CSV"
    )
    add_json(parser)


def execute(arguments: Namespace) -> Status:
    options = given_options(arguments)
    kind = kind_of(arguments.algorithm, options)
    if arguments.predictions and kind.scored == EXPECTED_COST:
        raise InputError(f"{kind.name} draws an expert, so it has no --predictions")
    for path in filter(None, (arguments.plot, arguments.predictions)):
        path.parent.stat()  # so that a missing folder shows before any work is done
        if path.exists() and arguments.file != "-" and path.samefile(arguments.file):
            raise InputError(f"{path} is the input: write to another file")
    if arguments.plot:
        from proofs.study import plots

        plots.check_format(arguments.plot)
    with located("standard input" if arguments.file == "-" else arguments.file):
        data = run_input.text_of(arguments)
        with progress_bar(wanted=len(data) >= _BAR_FROM_BYTES) as stage:
            given = run_input.input_of(data, arguments, options, stage("Reading", len(data)))
            del data
            settings, table = given.settings, given.table
            run = Run(settings, table.values, table.outcomes, stage("Playing", len(table.values)))
            verdicts = run.bounds()
    if arguments.plot:
        figure = plots.run_figure(run, verdicts, table.experts, settings.described())
        plots.save(figure, arguments.plot)
    if arguments.predictions:
        _write_predictions(arguments.predictions, run, given)
    if not arguments.json:
        for line in run_days.as_text(run, given) if arguments.days else ():
            print(line)
        print(*run_report.as_text(run, given, verdicts), sep="\n")
    elif arguments.days:
        report = json.dumps(run_report.as_json(run, given, verdicts))
        print(report.removesuffix("}"), end=', "daily": [')
        for entry in run_days.as_json(run):
            print(", " * (entry["day"] > 1) + json.dumps(entry), end="")
        print("]}")
    else:
        print_json(run_report.as_json(run, given, verdicts))
    return run_report.status_of(verdicts)


def _write_predictions(path: Path, run: Run, given: Input) -> None:
    """In memory first, so that an interruption leaves no half of a file."""
    text = io.StringIO()
    rows = zip(map(given.day_name, range(run.days)), run.predictions, strict=True)
    csv.writer(text, lineterminator="\n").writerows([("day", "prediction"), *rows])
    path.write_text(text.getvalue(), "utf-8")
