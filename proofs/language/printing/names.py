"""What authors have said about how their functions are shown."""

from typing import NamedTuple

from proofs.kernel.terms import FunctionSymbol, Node


class Notation(NamedTuple):
    """How a function is shown: a template such as "f({0}, {1})" or "w_{0}^{1:day}".

    {0} is an argument, and {0:day} is the number of the day that follows so many days.
    """

    template: str
    meaning: str = ""
    total: "Notation | None" = None  # for its sum over the n experts, its first argument
    over_days: "Notation | None" = (
        None  # for its sum over all T days; any expert but i is a subscript
    )
    final: "Notation | None" = None  # for its value after all T days


NOTATIONS: dict[FunctionSymbol, Notation] = {}
GIVEN: dict[FunctionSymbol, tuple[Node, ...]] = {}  # a definition's hidden arguments
