"""Find the exact largest regret over all sequences of 0/1 costs, with a run that reaches it."""

import json
from argparse import ArgumentParser, Namespace

from proofs.cli import options
from proofs.cli.output import Status, print_json
from proofs.search.worst import worst
from reference.algorithm import Algorithm, tuning
from reference.arithmetic.printing import number_json, number_text
from reference.errors import InputError


def configure(parser: ArgumentParser) -> None:
    options.add_algorithm(parser, without=("range",))
    parser.add_argument("--n", type=int, required=True, help="the number of experts")
    parser.add_argument("--days", type=int, required=True, metavar="T", help="the number of days")
    parser.add_argument(
        "--best", metavar="K", help="find the largest total when some expert costs at most K"
    )
    parser.add_argument("--signed", action="store_true", help="costs are −1 or 1")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    given = options.given_options(arguments)
    if arguments.n < 1 or arguments.days < 0:
        raise InputError("--n must be at least 1, and --days at least 0")
    tuned = tuning(arguments.algorithm, arguments.n, arguments.days, given, signed=arguments.signed)
    settings = Algorithm.of(arguments.algorithm, arguments.n, **given, **tuned)
    value, witness = worst(settings, arguments.days, best=arguments.best, signed=arguments.signed)
    total = settings.scored.replace("_", " ")
    measure = "regret" if arguments.best is None else total
    if arguments.json:
        report = {"measure": measure, "value": number_json(value), "tuned": bool(tuned)}
        print_json(report | {"witness": witness.to_json()})
        return Status.HOLDS
    if tuned:
        values = (settings.parameters[name].described(name, value) for name, value in tuned.items())
        print(f"{' and '.join(filter(None, values))}, the tuned rate")
    print(f"Worst {measure}: {number_text(value)}")
    print(f"Witness: {json.dumps(witness.to_json())}")
    return Status.HOLDS
