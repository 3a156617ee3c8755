"""Check an implementation against the reference, and say what is wrong with it.

Name it in one way: a command after --, which reads a case a line and writes an answer a line, in
JSON; a Python function, with --python; a rule file to prove right as well, with --prove; or a
recorded run, with --trace.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from proofs.cli import coq, vectors
from proofs.cli.options import add_json
from proofs.cli.output import JUnitCase, Status, print_json, printable, write_junit
from proofs.cli.progress import Stages, progress_bar
from proofs.conformance import Report, verify, verify_trace
from proofs.conformance.adapters.orphans import ending_orphans, unwinding_on_signals
from proofs.conformance.judging.examine import DEFAULT_TOLERANCE
from proofs.conformance.live import DEFAULT_TIMEOUT
from proofs.conformance.proving.outcome import ProofReport
from proofs.conformance.report import ERROR, FAIL, INCOMPLETE, PASS, SKIPPED
from proofs.conformance.suite.checks import Check
from proofs.conformance.suite.probes import GROUPS
from reference.cases import parse_json
from reference.errors import InputError, located

_SWITCH_SECONDS = 2e-4  # the longest that the thread which feeds the command waits for its turn
_JUNIT = {PASS: None, FAIL: "failure", INCOMPLETE: "error", SKIPPED: "skipped"}


def configure(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s ALGO [options] (-- COMMAND… | --python FILE.py:FUNCTION | "
        "--prove FILE.py | --trace FILE)"
    )
    parser.set_defaults(command=[])
    vectors.add_suite(parser)
    add = parser.add_argument
    add("--python", metavar="FILE.py:FUNCTION", help="a function from a case to an answer")
    add("--prove", metavar="FILE.py", help="a rule file: prove it right, and test it in floats")
    add("--trace", metavar="FILE", help="recorded cases with their answers; - is standard input")
    add("--skip", action="append", default=[], choices=GROUPS, help="waive a group")
    add("--tolerance", default=DEFAULT_TOLERANCE, metavar="X", help="default 1e-9")
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="for a case")
    add("--search", type=float, default=0, metavar="SECONDS", help="then hunt with Hypothesis")
    add("--only", action="append", default=[], metavar="ID", help="run this case or check alone")
    add("--case", metavar="JSON", help="run this case alone, in place of the suite")
    add("--junit", type=Path, metavar="FILE", help="also write the checks as JUnit XML")
    coq.add_option(parser)
    add_json(parser)


def execute(arguments: Namespace) -> Status:
    if arguments.junit and not os.access(arguments.junit.parent, os.W_OK):
        raise InputError(f"{arguments.junit}: its directory is missing or cannot be written to")
    if arguments.coq and not arguments.prove:
        raise InputError("--coq exports a proof, so it needs --prove")
    with coq.Export(arguments.coq) as export:
        report = _verify(arguments)
        proof = report.proof if isinstance(report, ProofReport) else None
        results = proof.results if proof and not proof.left else []
        recheck = export.recheck(results, [result.lemma.name for result in results[-1:]])
    if arguments.junit:
        cases = [*_junit_cases(report), *recheck.junit_cases]
        write_junit(arguments.junit, f"verify.{report.algorithm}", cases)
    if arguments.json:
        print_json(report.to_json() | recheck.json)
    else:
        print(printable("\n".join([str(report), *recheck.lines])))
    if Status.FAILS is recheck.status or report.verdict == FAIL:
        return Status.FAILS
    return recheck.status if report else Status.UNDECIDED


def _verify(arguments: Namespace) -> Report:
    if sum(map(bool, (arguments.command, arguments.python, arguments.prove, arguments.trace))) != 1:
        raise InputError(
            "name one implementation: -- COMMAND…, --python FILE.py:FUNCTION, --prove FILE.py or "
            "--trace FILE"
        )
    options = vectors.suite_options(arguments)
    options |= {"skip": arguments.skip, "tolerance": arguments.tolerance}
    if arguments.trace:
        if arguments.search or arguments.only or arguments.case:
            raise InputError("a trace is checked as it is, without --search, --only or --case")
        return verify_trace(arguments.trace, arguments.algorithm, **options)
    with located("--case"):
        options["case"] = None if arguments.case is None else parse_json(arguments.case)
    options |= {name: getattr(arguments, name) for name in ("timeout", "search", "only")}
    sys.setswitchinterval(_SWITCH_SECONDS)
    with unwinding_on_signals(), ending_orphans(), progress_bar() as stage:
        implementation = arguments.python or arguments.prove or arguments.command
        progress = partial(_counted, stage)
        return verify(
            implementation,
            arguments.algorithm,
            progress=progress,
            prove=bool(arguments.prove),
            **options,
        )


def _counted(stage: Stages, checks: Sequence[Check]) -> Iterator[Check]:
    done = stage("verifying", len(checks))
    for count, check in enumerate(checks, 1):
        yield check
        done(count)


def _junit_cases(report: Report) -> Iterator[JUnitCase]:
    for check in report.checks:
        outcome = "error" if report.verdict == ERROR else _JUNIT[check.status]
        yield JUnitCase(f"{check.group}/{check.name}", outcome, report.explain(check))
    if not report and all(check.status in (PASS, SKIPPED) for check in report.checks):
        yield JUnitCase("verdict", "error", str(report))
