"""Steps, and the facts that they cite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from proofs.kernel.rules import Theorem
from proofs.kernel.terms import KernelError, Node
from proofs.language.definitions import Defined
from proofs.language.syntax import Term, term


class Place(NamedTuple):
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Citable:
    """A lemma, as far as a proof that cites it has to know."""

    name: str

    def at(self, /, **values: Any) -> "Fact":
        """This lemma with terms for the named variables, and functions for the named sequences."""
        return Fact(self).at(**values)


@dataclass(frozen=True, eq=False)
class Fact:
    """A step of this proof or a lemma, perhaps at particular variables and sequences."""

    source: "Step | Citable"
    values: Mapping[str, Term] = field(default_factory=dict)
    sequences: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def at(self, /, **values: Any) -> "Fact":
        if self.values or self.sequences:
            raise KernelError("give all the values in one .at(…)")
        sequences = {name: value for name, value in values.items() if callable(value)}
        plain = {name: term(value) for name, value in values.items() if name not in sequences}
        return replace(self, values=plain, sequences=sequences)


Citation: TypeAlias = Fact | Citable | Defined


@dataclass(eq=False)
class Step:
    number: int
    method: str  # "have", "induct" or "add_up"
    goal: Node
    reason: str
    cited: tuple[Fact, ...]
    unfolded: tuple[Defined, ...]
    variable: Node | None  # that it inducts on or adds up over
    place: Place
    for_all: frozenset[Node] = frozenset()  # an induction's hypothesis holds for all their values
    is_aside: bool = False  # a side condition, which is shown only when asked for
    theorem: Theorem | None = None  # until the kernel has checked it


def split(citations: tuple[Citation, ...]) -> tuple[tuple[Fact, ...], tuple[Defined, ...]]:
    """The facts among a step's citations, and the definitions."""
    for citation in citations:
        if not isinstance(citation, Citation):
            hint = "; hypotheses need no citing" if citation is None else ""
            raise KernelError(f"{citation!r} is not a step, a lemma or a definition{hint}")
    cited = (each for each in citations if not isinstance(each, Defined))
    facts = tuple(each if isinstance(each, Fact) else Fact(each) for each in cited)
    return facts, tuple(each for each in citations if isinstance(each, Defined))
