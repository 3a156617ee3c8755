"""Coq identifiers for users' text. The export's own names end in an underscore."""

import re
from collections.abc import Container, Hashable
from functools import cache
from importlib.resources import files

# Coq's keywords, and what the export needs of its library.
_COQ = """
    as at by cofix else end exists exists2 fix for forall fun if in let match return then using
    where with mod If IF Prop Set SProp Type Axiom CoFixpoint Definition Fixpoint Hypothesis
    Parameter Theorem Variable R nat O S I INR Rabs ln exp sqrt True False conj eq_refl ex_intro
    proj1 proj2 ltac
"""


def theory(name: str) -> str:
    return (files(__package__) / "theories" / f"{name}.v").read_text(encoding="utf-8")


@cache
def _reserved() -> frozenset[str]:
    text = theory("Prelude") + theory("Logic")
    declared = re.findall(r"(?:Definition|Fixpoint|Inductive|Lemma|Ltac) (\w+)", text)
    return frozenset((*_COQ.split(), *declared))


def identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9'α-ω]+", "_", text.replace("′", "'")).strip("_")
    return name if name[:1].isalpha() else f"x{name}"


def unused(name: str, taken: Container[str]) -> str:
    while name in taken or name in _reserved():
        name += "'"
    return name


class Names:
    """One identifier for each thing, first come first served."""

    def __init__(self) -> None:
        self.given: dict[Hashable, str] = {}
        self.taken: set[str] = set()

    def __call__(self, thing: Hashable, wanted: str) -> str:
        if thing not in self.given:
            self.given[thing] = unused(identifier(wanted), self.taken)
            self.taken.add(self.given[thing])
        return self.given[thing]
