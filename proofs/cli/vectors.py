"""Print the cases of `mwu verify` with their right answers, as JSON Lines."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from proofs.cli.options import add_algorithm, given_options
from proofs.cli.output import Status
from proofs.conformance.export import vector_lines
from proofs.conformance.suite.plan import Plan
from reference.errors import InputError

_KEYWORDS = ("skip", "tolerance", "timeout", "search", "only", "case", "whole")


def configure(parser: ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument("--whole", action="store_true", help="with the largest cases too")


def add_suite(parser: ArgumentParser) -> None:
    add_algorithm(parser, without=("doubling",))
    parser.add_argument("--n", type=int, help="pin the number of experts")
    parser.add_argument("--days", type=int, metavar="T", help="pin the number of days")
    parser.add_argument("--signed", action="store_true", help="costs in [−1,1], not [0,1]")
    parser.add_argument("--exact", action="store_true", help='numbers as strings, such as "1/3"')


def suite_options(arguments: Namespace) -> dict[str, Any]:
    names = ("n", "days", "signed", "exact")
    if taken := sorted(arguments.algorithm.numbers().keys() & {*names, *_KEYWORDS}):
        raise InputError(f"{taken[0]} is the name of a flag here: give the parameter another")
    return given_options(arguments) | {name: getattr(arguments, name) for name in names}


def execute(arguments: Namespace) -> Status:
    plan = Plan.of(arguments.algorithm, **suite_options(arguments))
    warn = partial(print, "mwu:", file=sys.stderr)
    for line in vector_lines(plan, warn, whole=arguments.whole):
        print(line.decode())
    return Status.HOLDS
