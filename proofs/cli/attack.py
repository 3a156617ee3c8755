"""Search for runs that break the bounds, the daily inequalities behind them, or a bound of yours.

Tightness is the largest share of the allowed mistakes, or of the allowed regret, that a run with
at least 2 experts and 10 days reached. A parameter that no flag pins is drawn at random.
"""

import json
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from math import floor
from tempfile import TemporaryDirectory
from typing import Any

from proofs.claims.conjectures import YARDSTICK, conjectures
from proofs.cli import options
from proofs.cli.output import Status, print_json
from proofs.cli.progress import progress_bar
from proofs.search.attack import DEFAULT_BUDGET, Findings, attack
from proofs.search.workers import parallel_map
from reference.cases import Case
from reference.errors import InputError


def configure(parser: ArgumentParser) -> None:
    options.add_algorithm(parser, without=("range",), nargs="?")
    parser.add_argument(
        "--bound",
        action="append",
        default=[],
        metavar="FORMULA",
        help='attack this too, such as "C <= c + sqrt(T ln n)"; may be repeated',
    )
    options.add_conditions(parser)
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
    kind = arguments.algorithm
    if kind is None and (arguments.set or arguments.bound):
        raise InputError("name the algorithm that these options are for")
    is_measuring = kind and not kind.bounds and not arguments.bound
    formulas = [YARDSTICK] if is_measuring else arguments.bound
    if not formulas and (arguments.given or arguments.signed):
        raise InputError("--given and --signed are about a --bound, and there is none")
    given = options.given_options(arguments)
    typed = list(conjectures(kind, formulas, arguments.given, arguments.signed, **given))
    # Another process knows only the library's own algorithms and bounds.
    is_own = not typed and (kind is None or kind.__module__.startswith("reference."))
    with (
        TemporaryDirectory() as folder,
        parallel_map(folder=folder) if is_own else nullcontext(map) as mapper,
        progress_bar() as stage,
    ):
        effort = {"budget": arguments.budget, "seed": arguments.seed, "mapper": mapper}
        found = attack(kind, progress=stage("Attacking", 1), conjectures=typed, **effort, **given)
    records = list(found.values())
    if is_measuring:
        return _measured(records[0], arguments)
    if arguments.json:
        print_json({"seed": arguments.seed, "bounds": [_fields(record) for record in records]})
    else:
        _print_table(records)
    if any(record.violations for record in records):
        return Status.FAILS
    incomplete = not records or any(record.undecided or not record.cases for record in records)
    return Status.UNDECIDED if incomplete else Status.HOLDS


def _written(case: Case | None) -> dict[str, Any] | None:
    return case.to_json() if case else None


def _measured(record: Findings, arguments: Namespace) -> Status:
    """Nothing was claimed, so there is no verdict: only the worst run that was found."""
    case = _written(record.tightest)
    if arguments.json:
        worst = {"cases": record.cases, "ratio": record.tightness, "witness": case}
        print_json({"seed": arguments.seed, "bounds": [], "largest_regret": worst})
    else:
        print(f"{arguments.algorithm.name} has no bound to break: state one with --bound FORMULA.")
        print(f"In {record.cases} runs, the regret reached {record.tightness:.4f} √(T ln n).")
        print(f"Witness: {json.dumps(case)}")
    return Status.HOLDS


def _fields(record: Findings) -> dict[str, Any]:
    fields = vars(record) | {"witness": _written(record.witness)}
    del fields["tightest"]
    return fields


def _print_table(records: list[Findings]) -> None:
    width = max([22, *(len(record.theorem) for record in records)])
    print(f"{'theorem':{width}}{'cases':>7}{'violations':>12}{'tightness':>11}")
    for record in records:
        tightness = floor(record.tightness * 10**4) / 10**4
        print(f"{record.theorem:{width}}{record.cases:7}{record.violations:12}{tightness:11.4f}")
    if level := [record.theorem for record in records if record.unconfirmed]:
        print(f"Enclosures cannot confirm an equality, as in some cases of {', '.join(level)}.")
    for record in records:
        if record.undecided:
            print(f"{record.theorem}: {record.undecided} of its cases were too close to decide.")
        if not record.cases:
            print(f"{record.theorem}: no case met its conditions.")
        if record.witness:
            print(f"{record.theorem} is violated by: {json.dumps(record.witness.to_json())}")
    if not any(record.violations for record in records):
        print("No violation." if records else "No theorem speaks of these settings.")
