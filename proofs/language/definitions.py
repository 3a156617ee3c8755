"""Defined functions. Variables that a definition is `given` become its hidden arguments."""

from collections.abc import Callable
from typing import Any

from proofs.kernel import rules, terms
from proofs.kernel.rules import Theorem
from proofs.kernel.terms import FunctionSymbol, Node, Sort
from proofs.language.printing.names import GIVEN
from proofs.language.syntax import Notation, Sequence, Term, term
from proofs.language.walking import predecessor

DEFINITIONS: dict[FunctionSymbol, "Defined"] = {}


class Defined(Sequence):
    """Cite one in a step, and its equations are supplied wherever they apply."""

    def __init__(
        self,
        symbol: FunctionSymbol,
        equations: tuple[Theorem, ...],
        given: tuple[Term, ...],
        shown: Notation | None = None,
    ) -> None:
        super().__init__(symbol, shown)
        self.equations, self.given = equations, given
        GIVEN[symbol] = tuple(variable.node for variable in given)

    def __call__(self, *arguments: Any) -> Term:
        return super().__call__(*self.given, *arguments)

    def unfold(self, application: Node) -> Theorem | None:
        """The equation for this application, unless recursion has no 0 or k + 1 to work on."""
        arguments, equation = list(terms.operands(application)), self.equations[0]
        parameters = list(terms.operands(equation.formula.lhs))
        if len(self.equations) > 1:
            parameters.pop()
            if (counter := arguments.pop()) != terms.ZERO:
                if (before := predecessor(counter)) is None:
                    return None
                equation = self.equations[1]
                parameters.append(predecessor(equation.formula.lhs.args[-1]))
                arguments.append(before)
        return rules.instantiate(equation, dict(zip(parameters, arguments, strict=True)))


def define(
    name: str,
    parameters: tuple[Term, ...],
    value: Any,
    *,
    given: tuple[Term, ...] = (),
    shown: Notation | None = None,
) -> Defined:
    """name(parameters) = value."""
    node = term(value).node
    made = rules.define(name, _nodes(given, parameters), terms.shape(node).sort, node)
    DEFINITIONS[made[0]] = Defined(*made, given, shown)
    return DEFINITIONS[made[0]]


def recursive(
    name: str,
    parameters: tuple[Term, ...],
    first: Any,
    following: Callable[[Defined], Any],
    *,
    given: tuple[Term, ...] = (),
    whole: bool = False,
    shown: Notation | None = None,
) -> Defined:
    """A function f that is `first` where its last parameter t is 0, and `following(f)` at t + 1.

    Its values are reals, or natural numbers if `whole`.
    """
    made = rules.define(
        name,
        _nodes(given, parameters),
        Sort.NATURAL if whole else Sort.REAL,
        term(first).node,
        lambda symbol: term(following(Defined(symbol, (), given))).node,
    )
    DEFINITIONS[made[0]] = Defined(*made, given, shown)
    return DEFINITIONS[made[0]]


def _nodes(given: tuple[Term, ...], parameters: tuple[Term, ...]) -> list[Node]:
    return [parameter.node for parameter in (*given, *parameters)]
