"""Finds the rules' named formulas, such as the vote, in the terms that running the rules gave.

Each formula is got by running its function on symbols. Coq unfolds it again, so a wrong match
would fail there.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import sympy

from proofs.coq.printer import fresh_index, in_order
from proofs.kernel import terms
from proofs.kernel.terms import Apply, KernelError, Meaning, Node, Total, shape
from proofs.language import natural, real, sequence, symbolic
from proofs.language.symbolic import SymbolicVector
from proofs.language.walking import reached
from reference import algorithm, algorithms, feedback
from reference.feedback import PerExpert, Scalar
from reference.games import rounds

_EXPERTS, _EXPERT = natural("n"), natural("j")
Meanings: TypeAlias = dict[Node, Meaning]


class Helper(NamedTuple):
    name: str
    description: str
    parameters: tuple[Node, ...]
    formula: Node


def fold(node: Node, within: Helper | None = None) -> tuple[Helper, Meanings] | None:
    """The longest formula that the term is an instance of, with its arguments.

    The blend and the expected cost are one formula. Their parameters' names tell them apart.
    `within` another formula only shorter ones with sums count, since 1 − 2x is no factor there.
    """

    def fit(found: tuple[Helper, Meanings]) -> tuple[int, int]:
        named = {f"{function.name}s" for function in reached(node)}
        return _size(found[0].formula), sum(each.name in named for each in found[0].parameters)

    helpers = _helpers()
    if within:
        smaller = (each for each in helpers if _size(each.formula) < _size(within.formula))
        helpers = [each for each in smaller if each.formula.has(Total)]
    matches = ((helper, _match(helper, node)) for helper in helpers)
    return max(((helper, found) for helper, found in matches if found), key=fit, default=None)


@cache
def _helpers() -> list[Helper]:
    modules = [algorithm, feedback, rounds]
    modules += (getattr(algorithms, name) for name in algorithms.__all__)
    functions: list[Callable[..., Any]] = [
        function
        for module in modules
        for _, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and PerExpert in function.__annotations__.values()
    ]
    traced = map(_traced, [*functions, largest])
    # One that mentions a single letter once, such as −x, would be found everywhere.
    return [each for each in traced if len(list(_letters(each.formula))) > 1]


def largest(values: PerExpert) -> Scalar:
    """The greatest value: the sum of the one that no other exceeds, or equals before it."""
    return values.largest()


def _traced(function: Callable[..., Any]) -> Helper:
    """A function that adds nothing up acts on each expert alike, so it is run on one."""
    adds_up = not {"dot", "total", "largest"}.isdisjoint(function.__code__.co_names)
    arguments: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if adds_up and parameter.annotation == PerExpert:
            arguments[name] = SymbolicVector(_EXPERTS, sequence(name))
        else:
            arguments[name] = {"math": symbolic, "n": _EXPERTS}.get(name, real(name))
    value = function(**arguments)
    formula = (value(_EXPERT) if isinstance(value, SymbolicVector) else value).node
    position = {name: k for k, name in enumerate(dict.fromkeys(["n", *arguments, "j"]))}
    parameters = sorted(set(_letters(formula)), key=lambda letter: position[letter.name])
    summary = " ".join((inspect.getdoc(function) or "").split())
    description = f"{function.__module__}.{function.__name__}: {summary}".removesuffix(": ")
    return Helper(function.__name__, description, tuple(parameters), formula)


def _letters(node: Node) -> Iterator[Node]:
    parts = sympy.preorder_traversal(node)
    return (part for part in parts if part.is_Symbol and part not in terms.BUILT_IN)


@cache
def _size(node: Node) -> int:
    return len(list(sympy.preorder_traversal(node)))


def _match(helper: Helper, node: Node) -> Meanings | None:
    """Reads the arguments off where they first appear, and then sees whether they give the term."""
    found: Meanings = {}

    def read(pattern: Node, part: Node, index: Node | None) -> bool:
        if pattern in helper.parameters:
            found.setdefault(pattern, Meaning((), part))
            return bool(part != terms.MINUS_ONE)  # Coq tells −1·x from −x
        if type(pattern) is Apply and pattern.args[0] in helper.parameters:
            if pattern.args[1] == index:
                found.setdefault(pattern.args[0], Meaning((index,), part))
            return True
        if type(pattern) is not type(part) or len(pattern.args) != len(part.args):
            return False
        if type(pattern) is Total:
            around = terms.build(sympy.Add, node, pattern, helper.formula)
            own = fresh_index(around, over_experts=True)
            is_counted = read(pattern.args[0], part.args[0], index)
            return is_counted and read(terms.summand(pattern, own), terms.summand(part, own), own)
        return all(read(a, b, index) for a, b in zip(pattern.args, part.args, strict=True))

    if not read(helper.formula, node, None):
        return None
    naturals = [each for each in in_order(shape(node).variables) if type(each) is terms.Natural]
    for expert in naturals or [terms.ZERO]:
        meanings = {_EXPERT.node: Meaning((), expert), **found}
        with suppress(KernelError):  # the sorts do not fit
            if terms.interpret(helper.formula, meanings) == node:
                return meanings
    return None
