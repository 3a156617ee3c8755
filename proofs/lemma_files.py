"""A user's own lemma files: running one, and finding the proofs in it that nothing checks."""

import ast
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from runpy import run_path
from threading import Lock

from proofs.language import KernelError, Lemma, Result
from proofs.language.checker import DECLARED
from proofs.language.facts import Place

_RUNNING = Lock()  # running a file changes what all threads share
_STEPS = ("have", "induct", "add_up")


def load(path: Path, taken: set[str]) -> list[Lemma]:
    """Run a Python file, and take the lemmas that it declares. Their names join `taken`."""
    with _RUNNING:
        before = len(DECLARED)
        sys.path.append(str(path.resolve().parent))  # last, so that it hides nothing
        try:
            run_path(str(path), run_name=path.stem)
        finally:
            sys.path.pop()
            declared = DECLARED[before:]
            del DECLARED[before:]
    if not declared:
        raise KernelError("it proves nothing: no function in it is marked @lemma")
    for lemma in declared:
        if lemma.name in taken:
            raise KernelError(f"the name {lemma.name} is taken")
        taken.add(lemma.name)
    return declared


def unchecked(path: Path, results: Iterable[Result]) -> Iterator[tuple[str, Place]]:
    """The functions that are written as proofs, yet had no part in these results."""
    reached = {place for result in results for place in _places(result)}
    lines = {place.line for place in reached if place.file == str(path)}
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    mentioned = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    for function in nodes:
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        first = min(node.lineno for node in (function, *function.decorator_list))
        if lines.isdisjoint(range(first, (function.end_lineno or first) + 1)) and (
            _takes_steps(function) or (_concludes(function) and function.name not in mentioned)
        ):
            yield function.name, Place(str(path), function.lineno)


def _places(result: Result) -> Iterator[Place]:
    yield from (step.place for step in result.steps)
    if result.lemma.place:
        yield result.lemma.place


def _takes_steps(function: ast.AST) -> bool:
    return any(getattr(node, "attr", None) in _STEPS for node in ast.walk(function))


def _concludes(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """As a proof does that only cites a lemma, or hands its work to a helper."""
    parameters = [each.arg for each in function.args.args]
    inside = list(ast.walk(function))
    cites = any(getattr(node, "attr", None) in ("at", "assume") for node in inside)
    returns = any(isinstance(node, ast.Return) and node.value for node in inside)
    return returns and len(parameters) == 1 and (cites or parameters == ["proof"])
