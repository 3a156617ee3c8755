"""Every lemma of the project."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from types import ModuleType

from proofs.language import Lemma
from proofs.lemmas.accounts import Account
from reference.algorithm import Algorithm
from reference.bounds import BOUNDS
from reference.errors import InputError

# The chapters in reading order, each as its topics: the modules of proofs.lemmas.
CHAPTERS = (
    ("logarithm", "sums", "maxima"),
    ("potential",),
    ("halving", "voting"),
    ("majority",),
    ("determinism",),
    ("mwu", "randomized", "gains", "linear", "totals"),
    ("tuning",),
    ("hedge", "discounting", "exponential", "pade"),
    ("anytime",),
    ("share",),
    ("blend",),
    ("game", "replies"),
    ("prior",),
    ("doubling", "periods"),
    ("rounding",),
)


@cache
def modules() -> dict[str, ModuleType]:
    return {name: import_module(f"proofs.lemmas.{name}") for each in CHAPTERS for name in each}


@cache
def topics() -> dict[str, list[Lemma]]:
    return {topic: _declared_in(module) for topic, module in modules().items()}


def _declared_in(module: ModuleType) -> list[Lemma]:
    found = (value for value in vars(module).values() if isinstance(value, Lemma))
    return [each for each in found if not each.place or each.place.file == module.__file__]


@cache
def lemmas() -> dict[str, Lemma]:
    return {lemma.name: lemma for topic in topics().values() for lemma in topic}


def accounts_of(settings: Algorithm) -> list[Account]:
    """Cases that together cover these settings; none, if the library does not speak of them.

    With gains an algorithm plays their negatives as costs, so the account of costs covers it.
    """
    found = (vars(each).get("ACCOUNTS", {}).get(type(settings)) for each in modules().values())
    return [account for accounts in found if accounts for account in accounts(settings)]


def lemma_named(name: str) -> Lemma:
    if name not in lemmas():
        raise unknown_name(name, lemmas())
    return lemmas()[name]


def unknown_name(name: str, known: Iterable[str]) -> InputError:
    known = sorted(known, key=lambda each: each not in BOUNDS)  # the main theorems first
    near = [each for each in known if name in each][:3] or get_close_matches(name, known)
    hint = f"did you mean {' or '.join(near)}?" if near else "mwu explain lists them."
    return InputError(f"nothing is called {name!r}: {hint}")
