"""Search for runs that break the bounds or the daily inequalities on the potential.

Tightness is the largest share of the allowed mistakes, or of the allowed regret, that a run with
at least 2 experts and 10 days reached.
"""

import json
from argparse import ArgumentParser, Namespace
from math import floor
from typing import Any

from proofs.cli import options
from proofs.cli.output import Status, print_json
from proofs.cli.progress import progress_bar
from proofs.search.attack import DEFAULT_BUDGET, Record, attack
from reference.algorithm import ALGORITHMS


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("algorithm", nargs="?", choices=ALGORITHMS, type=str.lower)
    parser.add_argument(
        "--budget",
        type=int,
        default=DEFAULT_BUDGET,
        metavar="CASES",
        help="drawn cases for each variant of an algorithm (default %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the search (default 0)")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    with progress_bar() as stage:
        progress = stage("Attacking", 1)
        tallies = attack(
            arguments.algorithm, budget=arguments.budget, seed=arguments.seed, progress=progress
        ).values()
    if arguments.json:
        print_json({"seed": arguments.seed, "bounds": [_fields(tally) for tally in tallies]})
    else:
        _print_table(list(tallies))
    if any(tally.violations for tally in tallies):
        return Status.FAILS
    incomplete = any(tally.undecided or not tally.cases for tally in tallies)
    return Status.UNDECIDED if incomplete else Status.HOLDS


def _fields(tally: Record) -> dict[str, Any]:
    witness = tally.witness and tally.witness.to_json()
    fields = vars(tally) | {"witness": witness}
    del fields["tightest"]
    return fields


def _print_table(tallies: list[Record]) -> None:
    print(f"{'theorem':22}{'cases':>7}{'violations':>12}{'tightness':>11}")
    for tally in tallies:
        tightness = floor(tally.tightness * 10**4) / 10**4
        print(f"{tally.theorem:22}{tally.cases:7}{tally.violations:12}{tightness:11.4f}")
    for tally in tallies:
        if tally.undecided:
            print(f"{tally.theorem}: {tally.undecided} of its cases were too close to decide.")
        if not tally.cases:
            print(f"{tally.theorem}: no case met its conditions.")
        if tally.witness:
            print(f"{tally.theorem} is violated by: {json.dumps(tally.witness.to_json())}")
    if not any(tally.violations for tally in tallies):
        print("No violation.")
