"""What every command's output shares: exit statuses, numbers, JSON and JUnit."""

import json
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from proofs.text import one_line
from proofs.text import printable as printable


class Status(IntEnum):
    HOLDS = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def print_lines(lines: Iterable[str]) -> None:
    """Each stays one line, whatever users' text is in it."""
    print("\n".join(map(one_line, lines)))


def print_json(report: dict[str, Any]) -> None:
    print(json.dumps(report))


class JUnitCase(NamedTuple):
    name: str
    outcome: str | None = None  # "failure", "error" or "skipped"; None for a pass
    message: str = ""
    seconds: float = 0.0


def write_junit(path: Path, suite: str, cases: Iterable[JUnitCase]) -> None:
    from xml.etree.ElementTree import Element, ElementTree, SubElement

    cases = list(cases)
    outcomes = [case.outcome for case in cases]
    root = Element("testsuites")
    parent = SubElement(
        root,
        "testsuite",
        name=suite,
        tests=str(len(cases)),
        failures=str(outcomes.count("failure")),
        errors=str(outcomes.count("error")),
        skipped=str(outcomes.count("skipped")),
        time=f"{sum(case.seconds for case in cases):.3f}",
    )
    for case in cases:
        name, message = one_line(case.name), printable(case.message)
        child = SubElement(
            parent, "testcase", classname=suite, name=name, time=f"{case.seconds:.3f}"
        )
        if case.outcome:
            SubElement(child, case.outcome, message=message.partition("\n")[0]).text = message
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
