"""The flags that describe an algorithm, spelled alike in every command."""

from argparse import ArgumentParser, Namespace
from typing import Any

from reference.settings import ALGORITHMS, BETA_RULES, TIES

_FLAGS: dict[str, dict[str, Any]] = {
    "eta": {"metavar": "E", "help": "the rate; for wm it makes the factor 1−E"},
    "beta": {"metavar": "B", "help": "wm: the factor on a wrong expert's weight (default 1/2)"},
    "rule": {"choices": list(BETA_RULES), "help": "wm: divide makes the factor 1/(1+E)"},
    "lazy": {"action": "store_true", "help": "wm, halving: update only on own mistakes"},
    "ties": {"choices": list(TIES), "help": "wm, halving: the vote on a tie (default up)"},
    "gains": {"action": "store_true", "help": "mwu, hedge: take gains in place of costs"},
    "doubling": {"action": "store_true", "help": "mwu: restart on periods of doubling length"},
    "prior": {
        "metavar": "P,P,…",
        "type": lambda text: text.split(","),
        "help": "mwu: the starting distribution",
    },
}


def add_algorithm(parser: ArgumentParser, *, without: tuple[str, ...] = ()) -> None:
    parser.add_argument("algorithm", choices=ALGORITHMS, type=str.lower)
    for name, spec in _FLAGS.items():
        if name not in without:
            parser.add_argument(f"--{name}", **spec)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def given_options(arguments: Namespace) -> dict[str, Any]:
    """The flags that the user gave, as keywords for `Settings.of`."""
    values = {name: getattr(arguments, name, None) for name in _FLAGS}
    return {name: value for name, value in values.items() if value not in (None, False)}
