"""Run an algorithm on a table or on a case in JSON, and check its bounds on that run."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from proofs.cli import run_report
from proofs.cli.options import add_algorithm, add_json, given_options
from proofs.cli.output import Status, print_json
from reference.cases import case_with_options, parse_json


def configure(parser: ArgumentParser) -> None:
    add_algorithm(parser)
    parser.add_argument("file", help="a table or a case; - reads standard input")
    add_json(parser)


def execute(arguments: Namespace) -> Status:
    data = sys.stdin.buffer.read() if arguments.file == "-" else Path(arguments.file).read_bytes()
    fields = parse_json(data.decode("utf-8-sig"))
    case = case_with_options(
        fields.get("witness", fields), arguments.algorithm, given_options(arguments)
    )
    source = run_report.Source([f"expert {index}" for index in range(case.settings.columns)])
    run = case.run()
    verdicts = run.bounds()
    if arguments.json:
        print_json(run_report.as_json(run, source, verdicts))
    else:
        print(*run_report.as_text(run, source, verdicts), sep="\n")
    return run_report.status_of(verdicts)
