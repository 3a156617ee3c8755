"""Every lemma of the project."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from types import ModuleType

from proofs.language import Lemma
from reference.bounds import BOUNDS
from reference.errors import InputError

# In reading order.
TOPICS = (
    "logarithm",
    "sums",
    "maxima",
    "potential",
    "voting",
    "halving",
    "majority",
    "determinism",
    "linear",
    "mwu",
    "randomized",
    "tuning",
    "gains",
    "prior",
    "periods",
    "doubling",
    "pade",
    "exponential",
    "totals",
    "discounting",
    "hedge",
    "anytime",
    "share",
    "blend",
    "game",
    "rounding",
)


@cache
def topics() -> dict[str, list[Lemma]]:
    return {topic: _declared_in(import_module(f"proofs.lemmas.{topic}")) for topic in TOPICS}


def _declared_in(module: ModuleType) -> list[Lemma]:
    found = (value for value in vars(module).values() if isinstance(value, Lemma))
    return [each for each in found if not each.place or each.place.file == module.__file__]


@cache
def lemmas() -> dict[str, Lemma]:
    return {lemma.name: lemma for topic in topics().values() for lemma in topic}


def lemma_named(name: str) -> Lemma:
    if name not in lemmas():
        raise unknown_name(name, lemmas())
    return lemmas()[name]


def unknown_name(name: str, known: Iterable[str]) -> InputError:
    known = sorted(known, key=lambda each: each not in BOUNDS)  # the main theorems first
    near = [each for each in known if name in each][:3] or get_close_matches(name, known)
    hint = f"did you mean {' or '.join(near)}?" if near else "mwu explain lists them."
    return InputError(f"nothing is called {name!r}: {hint}")
