"""Check the proofs: all of them, the named ones, or those in your own Python files."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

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


def execute(arguments: Namespace) -> Status:
    from proofs.checking import prove

    solvers = SOLVERS[arguments.solver]
    for solver in solvers:
        import_module(solver)  # a missing extra is no failed proof
    # What a user's file prints is no part of the report.
    with coq.Export(arguments.coq) as export, redirect_stdout(sys.stderr):
        report = prove(arguments.targets, solvers, arguments.smtlib)
        recheck = export.recheck([] if report.failures else report.results, report.asked_for)
    if arguments.junit:
        write_junit(arguments.junit, "mwu prove", [*_junit_cases(report), *recheck.junit_cases])
    if arguments.json:
        print_json({"solvers": solvers, **_as_json(report), **recheck.json})
    else:
        from_coq = [line for text in recheck.lines for line in text.split("\n")]
        print_lines([*_lines(report, solvers, arguments.all), *from_coq])
    return Status.FAILS if report.failures else recheck.status


def _listing(report: "Checkup", everything: bool) -> list[str]:
    """The axioms, the failures, and what was asked for or else the main theorems."""
    from proofs.language.printing import notation
    from proofs.study.contents import MAIN

    wanted = set(report.asked_for) or MAIN
    lines, hidden = [], 0
    for result in report.results:
        name = result.lemma.name
        if not (everything or name in wanted or result.status != "proved"):
            hidden += 1
        elif result.theorem and not report.asked_for:
            lines.append(f"{result.status:8}{name:26} {notation.text(result.conclusion)}")
        else:
            lines.append(f"{result.status:8}{name}")
    if hidden:
        lines.append(f"{'':8}and {hidden} more, which --all lists")
    if not report.asked_for:
        lines.append(f"{'':8}Each holds under its conditions, which mwu explain NAME shows.")
    return lines


def _lines(report: "Checkup", solvers: tuple[str, ...], everything: bool) -> list[str]:
    lines = _listing(report, everything)
    if report.errata:
        lines += ["", "Errors in the notes:"]
    for name, erratum, finding, _ in report.errata:
        lines.append(f"{'refuted' if finding else 'failed':8}{name}: {erratum.claim}")
        if finding:
            lines.append(f"{'':8}{finding.text}; {erratum.corrected} is the true form")
    for result in report.results:
        if result.theorem and result.lemma.name in report.asked_for:
            lines += ["", f"{result.lemma.name}: {result.statement}"]
    # A failure that only follows from another would bury the cause.
    causes = [result.failure for result in report.results if not result.follows_another]
    for failure in filter(None, [*causes, *(each.failure for each in report.errata)]):
        lines += ["", *failure.split("\n")]
    statuses = Counter(result.status for result in report.results)
    axioms = [result.lemma.name for result in report.results if result.status == "axiom"]
    summary = f"{statuses['proved']} proved, {len(report.failures)} failed"
    summary += f"; {report.queries} queries to {' and '.join(solvers)}"
    return [*lines, "", f"{summary}; axioms: {', '.join(axioms) or 'none'}"]


def _as_json(report: "Checkup") -> dict[str, Any]:
    theorems = [
        {
            "name": result.lemma.name,
            "status": result.status,
            "statement": result.statement,
            "axioms": result.axioms,
            "uses": result.uses,
            **({"failure": result.failure} if result.failure else {}),
        }
        for result in report.results
    ]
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
    return {"queries": report.queries, "theorems": theorems, "errata": errata}


def _junit_cases(report: "Checkup") -> list[JUnitCase]:
    rows = [(each.lemma.name, each.failure, each.seconds) for each in report.results]
    rows += [(each.name, each.failure, 0.0) for each in report.errata]
    return [
        JUnitCase(name, "failure" if failure else None, failure or "", seconds)
        for name, failure, seconds in rows
    ]
