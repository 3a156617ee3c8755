"""Finds the potential argument in a checked proof, and puts a run's numbers into it.

No inequality is typed again here. Each is a step or a lemma of the library, known by its shape.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import sympy
from sympy import Eq, Ge, Le

from proofs.kernel import terms
from proofs.kernel.terms import Apply, Node, Total, build, shape, substitute
from proofs.language import Result, walking
from proofs.language.evaluation import Evaluator
from proofs.language.printing import forms
from proofs.language.printing.names import NOTATIONS
from proofs.language.printing.notation import DAY, DAYS, SIGNS, Printer
from proofs.language.printing.styles import LATEX, Latex
from proofs.lemmas.playing import variables_of
from proofs.study.glossary import functions_behind
from proofs.study.shelf import Shelf
from reference.arithmetic.reals import Real
from reference.cases import Case
from reference.errors import UndecidedError

_TOMORROW = build(sympy.Add, DAY, terms.ONE)


class Inequality(NamedTuple):
    """A comparison that the library has checked, under its `premise` if it has one."""

    lemma: str
    step: int | None
    premise: Node | None
    comparison: Node


class Sandwich(NamedTuple):
    floor: Inequality
    ceiling: Inequality
    daily: list[Inequality]  # the most telling first: those with a premise, and then inequalities

    @property
    def sides(self) -> tuple[Node, Node, Node]:
        return self.floor.comparison.lts, self.floor.comparison.gts, self.ceiling.comparison.gts


class RunValues:
    """The values of the library's terms on a run after so many days, against its best expert."""

    def __init__(self, case: Case) -> None:
        self._case, settings = case, case.settings
        self.expert = case.run().best_expert
        self._evaluate = Evaluator(variables_of(settings) | {"i": self.expert}, self._input)

    def __call__(self, node: Node, days: int) -> Any:
        return self._evaluate(node, T=days, t=days - 1)

    def _input(self, function: Node, arguments: tuple[int, ...]) -> Any:
        case, settings = self._case, self._case.settings
        if function.name == settings.feedback.field(settings).removesuffix("s"):
            return case.values[arguments[1]][arguments[0]]
        if function.name == "outcome":
            return case.outcomes[arguments[0]]
        if function.result is terms.Sort.NATURAL:  # a sequence of experts, to compare with
            return self.expert
        return {"tie": getattr(settings, "tie", None)}[function.name]

    def meets(self, result: Result) -> bool:
        days = len(self._case.values)
        for formula, bound in result.hypotheses:
            names = [variable.name for variable in bound]
            ranges = [range(days if name == DAY.name else self._case.settings.n) for name in names]
            for point in product(*ranges):
                place = {"T": days, "t": 0} | dict(zip(names, point, strict=True))
                if not self._evaluate(formula, **place):
                    return False
        return True

    def filled(self, comparison: Node, days: int) -> str:
        """In LaTeX: the comparison with a number for each letter, and then its sides' values."""

        def number(node: Node) -> Node | None:
            if type(node) is terms.Where:
                condition, then, otherwise = node.args
                return walking.replace(then if self(condition, days) else otherwise, number)
            is_letter = node.is_Symbol and type(node) is not terms.FunctionSymbol
            is_read = type(node) is Apply and not _is_arithmetic(node.args[0])
            # The logic's t + 1 is printed as t, so it has to become one number.
            is_day = type(node) is sympy.Add and DAY in forms.flattened(sympy.Add, node)
            if is_letter or is_read or is_day or type(node) is Total:
                return _numeral(self(node, days))
            return None

        left, right = (walking.replace(side, number) for side in comparison.args)
        sides = [str(Printer([], _NUMERALS).formula(side)) for side in (left, right)]
        values = [decimal(self(side, days)) for side in comparison.args]
        first, last = dict.fromkeys((values[0], sides[0])), dict.fromkeys((sides[1], values[1]))
        return f" {LATEX.sign(SIGNS[type(comparison)])} ".join(map(" = ".join, (first, last)))


class _Numerals(Latex):
    def name(self, name: str) -> str:
        return name

    def times(self, left: str, right: str) -> str:
        return rf"{left} \cdot {right}"


_NUMERALS = _Numerals()


def _numeral(value: Any) -> Node:
    text = decimal(value)
    return terms.Natural(f"({text})" if text.startswith("-") else text)  # it fits every place


def _is_arithmetic(function: Node) -> bool:
    is_power = function in NOTATIONS and NOTATIONS[function].template.startswith("{")
    return is_power or function in terms.BUILT_IN


def decimal(value: Any) -> str:
    return f"{rough(value):.4f}".rstrip("0").rstrip(".")


def rough(value: Any) -> float:
    return round(value.estimate if isinstance(value, Real) else float(Fraction(value)), 12) + 0.0


def _weights(node: Node) -> list[Node]:
    """The summand of each potential in a term."""
    bodies = (total.args[1] for total in node.atoms(Total) if type(total.args[1]) is Apply)
    return [body for body in bodies if getattr(NOTATIONS.get(body.args[0]), "total", None)]


def _potential_days(node: Node) -> set[Node]:
    return {weight.args[-1] for weight in _weights(node)}


def _comparisons(claim: Node, premise: Node | None = None) -> Iterator[tuple[Node | None, Node]]:
    if type(claim) is terms.All:
        for part in claim.args:
            yield from _comparisons(part, premise)
    elif type(claim) is sympy.Implies and premise is None:
        yield from _comparisons(claim.args[1], claim.args[0])
    elif type(claim) in (Le, Ge, Eq):
        yield premise, claim


def _facts(shelf: Shelf, theorems: Sequence[str], numbers: RunValues) -> Iterator[Inequality]:
    """Those about the potential that speak of this run, the nearest to the theorems first."""
    names = list(theorems)
    own = set(functions_behind([shelf.results[name].conclusion for name in theorems]))
    for name in names:
        names += [lower for lower in shelf.uses(name) if lower not in names]
        result = shelf.results[name]
        steps = ((step.number, step.goal) for step in reversed(result.steps))
        claims = [(None, result.conclusion), *steps]
        found = [
            Inequality(name, step, premise, comparison)
            for step, claim in claims
            for premise, comparison in _comparisons(claim)
            if any(weight.args[0] in own for weight in _weights(comparison))
        ]
        # A fact may speak of a letter or a sequence that this run does not have.
        with suppress(KeyError, UndecidedError):
            for fact in found if found and numbers.meets(result) else ():
                with suppress(KeyError):
                    [numbers(side, 1) for side in fact.comparison.args]
                    yield fact


def find(shelf: Shelf, theorems: Sequence[str], numbers: RunValues) -> Sandwich | None:
    daily, floors, ceilings = [], [], []
    for fact in _facts(shelf, theorems, numbers):
        if _potential_days(fact.comparison) == {DAY, _TOMORROW}:
            daily.append(fact)
        elif fact.premise is None and type(fact.comparison) is not Eq:
            if DAYS not in shape(fact.comparison).variables:
                fact = fact._replace(comparison=substitute(fact.comparison, {DAY: DAYS}))
            lower, upper = map(_potential_days, (fact.comparison.lts, fact.comparison.gts))
            floors += [fact] * (not lower and upper == {DAYS})
            ceilings += [fact] * (lower == {DAYS} and upper <= {terms.ZERO})
    daily.sort(key=lambda fact: (fact.premise is None, type(fact.comparison) is Eq))
    for ceiling, floor in product(ceilings, floors):
        if floor.comparison.gts == ceiling.comparison.lts:
            return Sandwich(floor, ceiling, daily)
    return None
