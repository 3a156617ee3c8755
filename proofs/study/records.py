"""Derivations as JSON."""

from typing import Any

from proofs.checking import CheckedErratum
from proofs.study.contents import chapters
from proofs.study.derivation import Derivation, Line
from proofs.study.example import Comparison, Example
from proofs.study.shelf import Shelf
from reference.arithmetic.printing import number_json


def _heading(shelf: Shelf, name: str) -> dict[str, Any]:
    result = shelf.results[name]
    return {
        "name": name,
        "kind": shelf.kind(name),
        "status": result.status,
        "summary": result.lemma.flat_summary,
        "statement": result.statement,
        **({"failure": result.failure} if result.failure else {}),
    }


def listing(shelf: Shelf) -> dict[str, Any]:
    theorems = [
        _heading(shelf, name) | {"chapter": chapter.title}
        for chapter in chapters()
        for name in chapter.names
    ]
    return {"theorems": theorems, "errata": [*map(erratum, shelf.errata.values())]}


def derivation(shown: Derivation, example: Example | None) -> dict[str, Any]:
    shelf, name = shown.shelf, shown.name
    record = _heading(shelf, name) | {
        "setting": shown.setting,
        "notation": {str(symbol): meaning for symbol, meaning in shown.glossary},
        "hypotheses": [*map(str, shown.hypotheses)],
        "conclusion": [*map(str, shown.conclusion)],
        "steps": [_step(shown, line, example) for line in shown.lines],
        "axioms": shown.result.axioms,
        "uses": shelf.uses(name),
        "used_by": shelf.used_by(name),
        "notes": shown.result.lemma.notes,
    }
    if example:
        rows = [*example.variables(), *example.constants()]
        record["example"] = {
            "values": {label: number_json(value) for label, (value,) in rows},
            "days": {label: [*map(number_json, values)] for label, values in example.days()},
            "conclusion": [*map(_comparison, example.comparisons(shown.result.conclusion))],
        }
    return record


def _step(shown: Derivation, line: Line, example: Example | None) -> dict[str, Any]:
    record = {
        "number": line.number,
        "side_condition": line.step.is_aside,
        "claims": [*map(str, line.claims)],
        "method": line.step.method,
        "reason": line.step.reason,
        "checked": not shown.failed,
        "cites": [
            {"step" if isinstance(source, int) else "lemma": source, "with": [*map(str, values)]}
            for source, values, _, _ in line.citations
        ],
        "definitions": [*map(str, line.definitions)],
    }
    if example:
        record["example"] = [*map(_comparison, example.comparisons(line.step.goal))]
    return record


def _comparison(found: Comparison) -> dict[str, Any]:
    numbers = {"left": found.left, "right": found.right, "slack": found.slack}
    return {
        **{key: None if value is None else number_json(value) for key, value in numbers.items()},
        "sign": found.sign,
        "holds": found.holds if found.certain else None,
    }


def erratum(checked: CheckedErratum, *, example: bool = False) -> dict[str, Any]:
    name, wrong, finding, failure = checked
    return {
        "name": name,
        "kind": "erratum",
        "status": "refuted" if finding else "failed",
        "where": wrong.where,
        "claim": wrong.claim,
        "corrected": wrong.corrected,
        **({"finding": finding.text} if finding else {"failure": failure}),
        **({"witness": finding.witness.to_json()} if finding and example else {}),
    }
