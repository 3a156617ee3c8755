"""Every lemma of the project, and those of a user's own file."""

import sys
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import Any

from proofs.language import KernelError, Lemma
from proofs.language.checker import DECLARED
from reference.errors import InputError

# In reading order.
TOPICS = (
    "logarithm",
    "voting",
    "halving",
    "majority",
    "determinism",
    "mwu",
    "tuning",
    "gains",
    "prior",
    "periods",
    "doubling",
    "pade",
    "exponential",
    "hedge",
    "rounding",
)


def _lemmas_among(values: Iterable[Any]) -> Iterator[Lemma]:
    for value in values:
        if isinstance(value, Lemma):
            yield value
        elif isinstance(getattr(value, "lemmas", None), list):  # a shared argument, for one run
            yield from _lemmas_among(value.lemmas)


@cache
def topics() -> dict[str, list[Lemma]]:
    modules = {topic: import_module(f"proofs.lemmas.{topic}") for topic in TOPICS}
    return {topic: list(_lemmas_among(vars(module).values())) for topic, module in modules.items()}


@cache
def lemmas() -> dict[str, Lemma]:
    return {lemma.name: lemma for topic in topics().values() for lemma in topic}


def lemma_named(name: str) -> Lemma:
    if name not in lemmas():
        raise unknown_name(name, lemmas())
    return lemmas()[name]


def unknown_name(name: str, known: Iterable[str]) -> InputError:
    known = list(known)
    near = [each for each in known if name in each][:3] or get_close_matches(name, known)
    hint = f"did you mean {' or '.join(near)}?" if near else "mwu explain lists them."
    return InputError(f"nothing is called {name!r}: {hint}")


def own_lemmas(path: Path, taken: set[str]) -> list[Lemma]:
    """Run a user's Python file, and take the lemmas that it declares. Their names join `taken`."""
    before = len(DECLARED)
    sys.path.append(str(path.resolve().parent))  # last, so that it cannot hide `reference`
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
