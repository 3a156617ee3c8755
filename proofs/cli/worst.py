"""Find the exact largest regret over all sequences of 0/1 costs, with a run that reaches it."""

import json
from argparse import ArgumentParser, Namespace

from proofs.cli import options
from proofs.cli.output import Status, number_json, number_text, print_json
from proofs.search.worst import worst
from reference.numbers import exact_text
from reference.rates import tuned_rate
from reference.settings import VOTERS, Settings


def configure(parser: ArgumentParser) -> None:
    options.add_algorithm(parser, without=("doubling", "prior"))
    parser.add_argument("--n", type=int, required=True, help="the number of experts")
    parser.add_argument("--days", type=int, required=True, metavar="T", help="the number of days")
    parser.add_argument(
        "--best", metavar="K", help="find the largest total when some expert costs at most K"
    )
    parser.add_argument("--signed", action="store_true", help="mwu, hedge: costs are −1 or 1")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    given = options.given_options(arguments)
    tuned = arguments.algorithm not in VOTERS and "eta" not in given
    if tuned:
        given["eta"] = tuned_rate(arguments.n, arguments.days)
    settings = Settings.of(arguments.algorithm, arguments.n, **given)
    value, witness = worst(settings, arguments.days, best=arguments.best, signed=arguments.signed)
    total = "mistakes" if settings.votes else "expected cost"
    measure = "regret" if arguments.best is None else total
    if arguments.json:
        report = {"measure": measure, "value": number_json(value), "tuned": tuned}
        print_json(report | {"witness": witness.to_json()})
        return Status.HOLDS
    if tuned:
        print(f"η = {exact_text(given['eta'])}, the tuned rate (at most ½)")
    print(f"Worst {measure}: {number_text(value)}")
    print(f"Witness: {json.dumps(witness.to_json())}")
    return Status.HOLDS
