"""Show a checked derivation, or those in your own file. Without either, list the theorems."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any

from proofs import library
from proofs.checking import prove
from proofs.cli import options
from proofs.cli.output import Status, print_json, print_lines
from proofs.language.printing.styles import LATEX
from proofs.study import latex, records, terminal
from proofs.study.derivation import Derivation
from proofs.study.example import Example
from proofs.study.own_example import OwnExample
from proofs.study.shelf import Shelf
from reference.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="NAME", help="a theorem, lemma or erratum; a FILE.py of yours"
    )
    parser.add_argument("--deep", action="store_true", help="also show all that it rests on")
    parser.add_argument(
        "--full", action="store_true", help="also show side conditions, and what each citation says"
    )
    parser.add_argument("--example", action="store_true", help="follow it through a small run")
    parser.add_argument("--latex", action="store_true", help="print LaTeX for lecture notes")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    files = [target for target in arguments.targets if target.endswith(".py")]
    name, *others = [target for target in arguments.targets if target not in files] or [None]
    if others:
        raise InputError(f"give one name, not both {name} and {others[0]}")
    arguments.name = name
    for flag in ("deep", "full", "example", "latex"):
        if getattr(arguments, flag) and not arguments.targets:
            raise InputError(f"--{flag} needs a name: mwu explain lists them")
    if arguments.latex and (arguments.json or arguments.example):
        raise InputError("--latex goes with neither --json nor --example")

    # Only what is shown is checked. A name beside a file may be the library's or the file's.
    shelf = checked(files) if files and name else checked(arguments.targets, everything=False)
    if shelf.report.obstacles:
        return report_obstacles(shelf, arguments)
    if name not in (None, *shelf.results, *shelf.errata):
        raise library.unknown_name(name, [*shelf.results, *shelf.errata])
    if not arguments.targets:
        if arguments.json:
            print_json(records.listing(shelf))
        else:
            print_lines(terminal.listing(shelf))
        return Status.FAILS if shelf.report.failures else Status.HOLDS
    erratum = shelf.errata.get(name or "")
    names = [erratum.erratum.corrected if erratum else name] if name else shelf.report.own
    below = {each for name in names for each in shelf.below(name)} if arguments.deep else set()
    beneath = [each for each in shelf.results if each in below and each not in names]
    if arguments.json:
        print_json(_as_json(shelf, names, beneath, arguments))
    else:
        print_lines((_as_latex if arguments.latex else _as_text)(shelf, names, beneath, arguments))
    failed = any(shelf.results[each].failure for each in names) or (erratum and erratum.failure)
    return Status.FAILS if failed else Status.HOLDS


def checked(targets: Sequence[str], *, everything: bool = True) -> Shelf:
    with redirect_stdout(sys.stderr):  # what a file prints is no part of the report
        return Shelf(prove(targets, everything=everything))


def report_obstacles(shelf: Shelf, arguments: Namespace) -> Status:
    failure = "\n\n".join(result.failure or "" for result in shelf.report.obstacles)
    if arguments.json:
        print_json({"status": "failed", "failure": failure})
    else:
        print_lines(failure.split("\n"))
    return Status.FAILS


def _shown(
    shelf: Shelf, names: list[str], arguments: Namespace
) -> Iterator[tuple[Derivation, Example | None]]:
    for name in names:
        shown = Derivation(shelf, name, full=arguments.full or arguments.json)
        kind = OwnExample if name in shelf.report.own else Example
        yield shown, kind(shown) if arguments.example and not shown.failed else None


def _as_text(
    shelf: Shelf, names: list[str], beneath: list[str], arguments: Namespace
) -> Iterator[str]:
    if arguments.name in shelf.errata:
        yield from terminal.erratum(shelf.errata[arguments.name], example=arguments.example)
        yield ""
    known: set[object] = set()
    for position, (shown, example) in enumerate(_shown(shelf, names + beneath, arguments)):
        if position == len(names):
            subject = "these rest" if names[1:] else f"{names[0]} rests"
            yield from ("", "", f"What {subject} on, from the axioms up:")
        yield from ["", ""] * (position > 0)
        yield from terminal.derivation(shown, example, known)


def _as_latex(
    shelf: Shelf, names: list[str], beneath: list[str], arguments: Namespace
) -> Iterator[str]:
    yield latex.PREAMBLE
    if arguments.name in shelf.errata:
        yield from latex.erratum(shelf.errata[arguments.name])
    known: set[object] = set()
    for name in beneath + names:
        yield ""
        for text in latex.derivation(Derivation(shelf, name, LATEX, arguments.full), known):
            yield from text.split("\n")


def _as_json(
    shelf: Shelf, names: list[str], beneath: list[str], arguments: Namespace
) -> dict[str, Any]:
    shown = [records.derivation(*each) for each in _shown(shelf, names + beneath, arguments)]
    first = shown[0] if arguments.name else {"lemmas": shown[: len(names)]}
    if arguments.deep:
        first["below"] = shown[len(names) :]
    if arguments.name not in shelf.errata:
        return first
    erratum = shelf.errata[arguments.name]
    return records.erratum(erratum, example=arguments.example) | {"theorem": first}
