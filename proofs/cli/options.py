"""The flags that describe an algorithm, spelled alike in every command."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import defaultdict
from typing import Any

from reference.algorithm import ALGORITHMS, Algorithm
from reference.errors import InputError
from reference.parameters import Grouping, OneOf, Parameter, Switch


def _flags() -> dict[str, dict[Parameter, list[str]]]:
    """For each flag, what it means to which algorithms."""
    flags: dict[str, dict[Parameter, list[str]]] = defaultdict(lambda: defaultdict(list))
    for kind in ALGORITHMS.values():
        for name, parameter in kind.options().items():
            if not isinstance(parameter, Grouping):
                flags[name][parameter].append(kind.name)
    return flags


def _form(name: str, parameter: Parameter) -> dict[str, Any]:
    if isinstance(parameter, Switch):
        return {"action": "store_true"}
    if isinstance(parameter, OneOf):
        return {"choices": parameter.choices, "type": str.lower}
    if parameter.metavar:
        return {"metavar": parameter.metavar, "type": lambda text: text.split(",")}
    return {"metavar": name[0].upper()}


def algorithm(word: str) -> type[Algorithm]:
    """As an argument's `type`. argparse would hide the message of any other error."""
    if word in ALGORITHMS:
        return ALGORITHMS[word]
    from reference.rulefiles import algorithm_named

    try:
        return algorithm_named(word)
    except InputError as error:
        raise ArgumentTypeError(error) from None


def add_algorithm(
    parser: ArgumentParser, *, without: tuple[str, ...] = (), **positional: Any
) -> None:
    """`arguments.algorithm` is then a class."""
    parser.add_argument(
        "algorithm",
        type=algorithm,
        help=f"{', '.join(ALGORITHMS)}, or a rule file such as rule.py",
        **positional,
    )
    for name, uses in _flags().items():
        if name not in without:
            text = "; ".join(f"{', '.join(names)}: {each.meaning}" for each, names in uses.items())
            parser.add_argument(f"--{name}", help=text, **_form(name, next(iter(uses))))
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a parameter of a rule file; may be repeated",
    )
    # Before Python 3.13, `--range -5,5` reads as two flags.
    parser._negative_number_matcher = re.compile(r"-\.?\d")


def add_conditions(parser: ArgumentParser) -> None:
    """Which runs a typed formula is about."""
    parser.add_argument(
        "--given",
        action="append",
        default=[],
        metavar="CONDITION",
        help='claim it only of the runs that meet this, such as "T >= 4 ln(n)"; may be repeated',
    )
    parser.add_argument("--signed", action="store_true", help="costs lie in [−1, 1]")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def given_options(arguments: Namespace) -> dict[str, Any]:
    """The flags that the user gave, as keywords for `Algorithm.of`."""
    values = {name: getattr(arguments, name, None) for name in _flags()}
    given = {name: value for name, value in values.items() if value not in (None, False)}
    kind = arguments.algorithm
    for pair in arguments.set:
        name, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {pair!r}")
        if name not in kind.numbers():
            known = ", ".join(kind.numbers()) or "none"
            raise InputError(f"--set: {kind.name} has no parameter {name!r}; it has {known}")
        if given.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice")
    return given
