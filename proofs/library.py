"""Every lemma of the project."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import Any

from proofs.language import Lemma
from reference.errors import InputError

# In reading order.
TOPICS = (
    "logarithm",
    "sums",
    "maxima",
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
    "discounting",
    "hedge",
    "anytime",
    "share",
    "blend",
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
