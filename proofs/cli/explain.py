"""Show a checked derivation, step by step. Without a name, list the theorems and errata."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from typing import Any

from proofs import library
from proofs.checking import prove
from proofs.cli import options
from proofs.cli.output import Status, print_json, printable
from proofs.language.printing.styles import LATEX
from proofs.study import latex, records, terminal
from proofs.study.derivation import Derivation, Shelf
from proofs.study.example import Example
from reference.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a theorem, lemma or erratum")
    parser.add_argument("--deep", action="store_true", help="also show all that it rests on")
    parser.add_argument("--example", action="store_true", help="follow it through a small run")
    parser.add_argument("--latex", action="store_true", help="print LaTeX for lecture notes")
    options.add_json(parser)


def execute(arguments: Namespace) -> Status:
    name = arguments.name
    for flag in ("deep", "example", "latex"):
        if getattr(arguments, flag) and name is None:
            raise InputError(f"--{flag} needs a name: mwu explain lists them")
    if arguments.latex and (arguments.json or arguments.example):
        raise InputError("--latex goes with neither --json nor --example")

    shelf = Shelf(prove())
    if shelf.unloadable:
        return report_unloadable(shelf, arguments)
    if name not in (None, *shelf.results, *shelf.errata):
        raise library.unknown_name(name, [*shelf.results, *shelf.errata])
    if name is None:
        if arguments.json:
            print_json(records.listing(shelf))
        else:
            _print(terminal.listing(shelf))
        return Status.FAILS if shelf.report.failures else Status.HOLDS
    erratum = shelf.errata.get(name)
    names = [erratum.erratum.corrected if erratum else name]
    if arguments.deep:
        names += shelf.below(names[0])
    if arguments.json:
        print_json(_as_json(shelf, names, arguments))
    else:
        _print((_as_latex if arguments.latex else _as_text)(shelf, names, arguments))
    failed = shelf.results[names[0]].failure or (erratum and erratum.failure)
    return Status.FAILS if failed else Status.HOLDS


def report_unloadable(shelf: Shelf, arguments: Namespace) -> Status:
    if arguments.json:
        print_json({"status": "failed", "failure": shelf.report.failures[0]})
    else:
        _print(shelf.report.failures)
    return Status.FAILS


def _print(lines: Iterable[str]) -> None:
    print(printable("\n".join(lines)))


def _shown(
    shelf: Shelf, names: list[str], arguments: Namespace
) -> Iterator[tuple[Derivation, Example | None]]:
    for name in names:
        shown = Derivation(shelf, name)
        yield shown, Example(shown) if arguments.example and not shown.failed else None


def _as_text(shelf: Shelf, names: list[str], arguments: Namespace) -> Iterator[str]:
    if arguments.name in shelf.errata:
        yield from terminal.erratum(shelf.errata[arguments.name], example=arguments.example)
        yield ""
    known: set[object] = set()
    for position, (shown, example) in enumerate(_shown(shelf, names, arguments)):
        if position == 1:
            yield from ("", "", f"What {names[0]} rests on, from the axioms up:")
        yield from ["", ""] * (position > 0)
        yield from terminal.derivation(shown, example, known)


def _as_latex(shelf: Shelf, names: list[str], arguments: Namespace) -> Iterator[str]:
    yield latex.PREAMBLE
    if arguments.name in shelf.errata:
        yield from latex.erratum(shelf.errata[arguments.name])
    known: set[object] = set()
    for name in (*names[1:], names[0]):
        yield from ("", *latex.derivation(Derivation(shelf, name, LATEX), known))


def _as_json(shelf: Shelf, names: list[str], arguments: Namespace) -> dict[str, Any]:
    first, *below = (records.derivation(*each) for each in _shown(shelf, names, arguments))
    if arguments.deep:
        first["below"] = below
    if arguments.name not in shelf.errata:
        return first
    checked = shelf.errata[arguments.name]
    return records.erratum(checked, example=arguments.example) | {"theorem": first}
