"""Check the proofs: all of them, the named ones, or those in your own Python files."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from proofs.cli import coq, options
from proofs.cli.output import JUnitCase, Status, print_json, print_lines, write_junit

if TYPE_CHECKING:
    from proofs.checking import Checkup

SOLVERS = {"z3": ("z3",), "cvc5": ("cvc5",), "both": ("z3", "cvc5")}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="NAME", help="a theorem, or a FILE.py")
    parser.add_argument("--all", action="store_true", help="list every lemma that was checked")
    parser.add_argument("--solver", choices=SOLVERS, default="z3", help="who closes each query")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write a JUnit report")
    parser.add_argument("--smtlib", type=Path, metavar="DIR", help="write each query as .smt2")
    coq.add_option(parser)
    options.add_json(parser)


class _Row(NamedTuple):
    """What is reported of a lemma. Unlike a theorem, it can pass between processes."""

    name: str
    status: str
    statement: str
    axioms: list[str]
    uses: list[str]
    failure: str | None
    follows_another: bool
    seconds: float
    queries: int
    conclusion: str


def execute(arguments: Namespace) -> Status:
    from proofs.checking import prove

    solvers = SOLVERS[arguments.solver]
    for solver in solvers:
        import_module(solver)  # a missing extra is no failed proof
    # What a user's file prints is no part of the report.
    with coq.Export(arguments.coq) as export, redirect_stdout(sys.stderr):
        if arguments.targets or arguments.smtlib or arguments.coq:
            report = prove(arguments.targets, solvers, arguments.smtlib)
            rows = _rows(report, arguments)
        else:
            report, rows = _in_halves(arguments)
        checked: list[Any] = [*rows, *report.errata]
        failures = [each.failure for each in checked if each.failure]
        recheck = export.recheck([] if failures else report.results, report.asked_for)
    if arguments.junit:
        timed = [(row, row.seconds) for row in rows] + [(each, 0.0) for each in report.errata]
        cases = [JUnitCase(e.name, e.failure and "failure", e.failure or "", s) for e, s in timed]
        write_junit(arguments.junit, "mwu prove", [*cases, *recheck.junit_cases])
    if arguments.json:
        print_json({"solvers": solvers, **_as_json(report, rows), **recheck.json})
    else:
        statuses, queries = Counter(row.status for row in rows), sum(row.queries for row in rows)
        axioms = ", ".join(row.name for row in rows if row.status == "axiom") or "none"
        summary = f"{statuses['proved']} proved, {len(failures)} failed; {queries} queries to "
        summary += f"{' and '.join(solvers)}; axioms: {axioms}"
        from_coq = [line for text in recheck.lines for line in text.split("\n")]
        print_lines([*_lines(report, rows, arguments.all), "", summary, *from_coq])
    return Status.FAILS if failures else recheck.status


def _in_halves(arguments: Namespace) -> tuple["Checkup", list[_Row]]:
    """Each process checks all that its lemmas cite, so no theorem is taken on the other's word."""
    from proofs.checking import prove_library
    from proofs.search.workers import FORKS, cores, parallel_map

    solvers, rows = SOLVERS[arguments.solver], dict[str, _Row]()
    if not FORKS or cores() == 1:
        return (report := prove_library(solvers)), _rows(report, arguments)
    with parallel_map(1) as mapped:
        middle = mapped(_other_half, [arguments])
        outer = _rows(report := prove_library(solvers, half=0), arguments)
        for row in chain(outer[: report.gap], *middle, outer[report.gap :]):
            if row.failure or row.name not in rows:
                rows[row.name] = row
    return report, list(rows.values())


def _other_half(arguments: Namespace) -> list[_Row]:
    from proofs.checking import prove_library

    return _rows(prove_library(SOLVERS[arguments.solver], half=1), arguments)


def _rows(report: "Checkup", arguments: Namespace) -> list[_Row]:
    """A formula takes time to print, so it is left empty unless it is to be shown."""
    from proofs.language.printing import notation
    from proofs.study.contents import MAIN

    rows, asked = [], set(report.asked_for)
    for each in report.results:
        name = each.lemma.name
        is_listed = arguments.all or name in MAIN or each.status == "axiom"
        shown = notation.text(each.conclusion) if is_listed and each.theorem and not asked else ""
        statement = each.statement if arguments.json or name in asked else ""
        queries = len(report.queries.get(name, ()))
        head = (name, each.status, statement, each.axioms, each.uses, each.failure)
        rows.append(_Row(*head, each.follows_another, each.seconds, queries, shown))
    return rows


def _lines(report: "Checkup", rows: list[_Row], everything: bool) -> list[str]:
    """The axioms, the failures, and what was asked for or else the main theorems."""
    asked = report.asked_for
    lines = [
        f"{row.status:8}{row.name:26} {row.conclusion}".rstrip()
        for row in rows
        if everything or row.conclusion or row.name in asked or row.status != "proved"
    ]
    if hidden := len(rows) - len(lines):
        lines.append(f"{'':8}and {hidden} more, which --all lists")
    if not asked:
        lines.append(f"{'':8}Each holds under its conditions, which mwu explain NAME shows.")
    if report.errata:
        lines += ["", "Errors in the notes:"]
    for name, erratum, finding, _ in report.errata:
        lines.append(f"{'refuted' if finding else 'failed':8}{name}: {erratum.claim}")
        if finding:
            lines.append(f"{'':8}{finding.text}; {erratum.corrected} is the true form")
    for row in rows:
        if row.status != "failed" and row.name in asked:
            lines += ["", f"{row.name}: {row.statement}"]
    # A failure that only follows from another would bury the cause.
    causes = [row.failure for row in rows if not row.follows_another]
    for failure in filter(None, [*causes, *(each.failure for each in report.errata)]):
        lines += ["", *failure.split("\n")]
    return lines


def _as_json(report: "Checkup", rows: list[_Row]) -> dict[str, Any]:
    fields = ("name", "status", "statement", "axioms", "uses", "failure")
    theorems = [{k: v for k in fields if (v := getattr(row, k)) is not None} for row in rows]
    errata = [
        {
            "name": name,
            "status": "refuted" if finding else "failed",
            "claim": erratum.claim,
            "corrected": erratum.corrected,
            **(
                {"finding": finding.text, "witness": finding.witness.to_json()}
                if finding
                else {"failure": failure}
            ),
        }
        for name, erratum, finding, failure in report.errata
    ]
    return {"queries": sum(row.queries for row in rows), "theorems": theorems, "errata": errata}
