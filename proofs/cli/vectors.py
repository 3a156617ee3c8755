"""Print the cases of `mwu verify` with their right answers, as JSON Lines."""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from proofs.cli.options import add_algorithm, given_options
from proofs.cli.output import Status
from proofs.conformance import vectors
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Plan


def configure(parser: ArgumentParser) -> None:
    add_algorithm(parser, without=("doubling",))
    parser.add_argument("--n", type=int, help="pin the number of experts")
    parser.add_argument("--days", type=int, metavar="T", help="pin the number of days")
    parser.add_argument("--signed", action="store_true", help="costs in [−1,1], not [0,1]")
    parser.add_argument("--exact", action="store_true", help='numbers as strings, such as "1/3"')


def suite_options(arguments: Namespace) -> dict[str, Any]:
    names = ("n", "days", "signed", "exact")
    return given_options(arguments) | {name: getattr(arguments, name) for name in names}


def execute(arguments: Namespace) -> Status:
    options = suite_options(arguments)
    for check in suite(Plan.of(arguments.algorithm, **options)):
        if check.shortfall:
            print(f"mwu: {check.family.name} lacks cases: {check.shortfall}", file=sys.stderr)
    for vector in vectors(arguments.algorithm, **options):
        print(json.dumps(vector))
    return Status.HOLDS
