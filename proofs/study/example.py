"""A derivation followed through one small run. It illustrates; the proof is what decides."""

import inspect
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise, product
from math import prod
from typing import Any, NamedTuple

import sympy
from sympy import Eq, Ge, Gt, Ne

from proofs.kernel import terms
from proofs.kernel.rules import Assumption
from proofs.kernel.terms import All, AnyOf, Apply, Node, build, shape, substitute
from proofs.language.evaluation import Evaluator
from proofs.language.printing.names import NOTATIONS
from proofs.language.printing.notation import DAY, SIGNS, Printer
from proofs.study import glossary
from proofs.study.derivation import Derivation
from reference import Real
from reference.errors import UndecidedError

_BITS = 256
AGREEING_DIGITS = 60
_HALF, _QUARTER = Fraction(1, 2), Fraction(1, 4)

# A row a day, repeated for as long as is needed. The vote goes wrong on day 2.
_SIGNED = [(0, 1, -1), (-_HALF, 1, 1), (1, -1, 0), (-1, 0, 1), (0, _HALF, 1)]
_USUAL: dict[str, Any] = {
    "n": 3,
    "advice": [(1, 0, 0), (1, 1, 0), (1, 0, 1), (1, 1, 0), (0, 1, 1)],
    "outcome": [1, 0, 1, 1, 0],
    "tie": [1],
    "cost": _SIGNED,
    "gain": [tuple(-cost for cost in day) for day in _SIGNED],
    "prior": [_HALF, _QUARTER, _QUARTER],
    "mixture": [Fraction(3, 4), _QUARTER, 0],
    "a": [_HALF, 1, _QUARTER],
    "b": _SIGNED,
}
_UNIT_COSTS: dict[str, Any] = {
    "cost": [(0, 1, _HALF), (_HALF, 1, 1), (1, 0, 0), (0, 0, 1), (0, _HALF, 1)]
}


def _factor(j: int, t: int) -> Fraction:
    return Fraction(1 - _HALF * _UNIT_COSTS["cost"][t % 5][j])


def _weight(j: int, t: int) -> Fraction:
    return prod((_factor(j, day) for day in range(t)), start=Fraction(1))


def _paid(t: int) -> Fraction:
    """Under the factor 1 − cost/2, a day leaves the share 1 − mean/2 of the potential."""
    potentials = [sum(_weight(j, day) for j in range(3)) for day in range(t + 1)]
    return Fraction(
        sum(2 * (1 - Fraction(after) / before) for before, after in pairwise(potentials))
    )


_USUAL |= {"factor": _factor, "weight": _weight, "paid": _paid, "loss": int}
_USUAL |= {"fall": lambda t: _paid(t) / 2, "drops": lambda t: t // 2}

# The variables are chosen in this order, each as its first value that lets the hypotheses hold.
_REALS = (
    _HALF,
    2,
    _QUARTER,
    Fraction(2, 5),
    1,
    Fraction(1, 8),
    0,
    Fraction(37, 25),
    Fraction(9, 10),
)
_CHOICES: dict[str, tuple[Any, ...]] = {
    "T": (4, 5),
    "t": (1, 0),
    "i": (0,),
    "j": (1,),
    "k": (1,),
    "L": (2,),
    "m": (2,),
    "s": (1,),
    "epsilon": (1, _QUARTER),
    "mu": (_QUARTER,),
    "y": (2, Fraction(19, 20), 1),
    "x": _REALS,
    "z": _REALS,
    "eta": _REALS,
    "beta": _REALS,
}


class Comparison(NamedTuple):
    left: Any
    sign: str
    right: Any
    slack: Any  # None for = and ≠, and where the two sides only agree to AGREEING_DIGITS
    holds: bool
    certain: bool  # rather than to AGREEING_DIGITS


class Quantity(NamedTuple):
    label: str
    values: list[Any]


def _sign(difference: Any) -> int | None:
    """None where two irrational numbers agree to AGREEING_DIGITS, which is all that can be seen."""
    if not isinstance(difference, Real):
        return int(difference > 0) - int(difference < 0)
    enclosure, tiny = difference.enclose(_BITS), Fraction(1, 10**AGREEING_DIGITS)
    if enclosure.lower == enclosure.upper == 0:
        return 0
    if -tiny < enclosure.lower <= 0 <= enclosure.upper < tiny:
        return None
    if not enclosure.is_finite:
        raise UndecidedError("a term has no value here")
    return difference.sign()


class Lenient(Evaluator):
    """Takes two irrational numbers to be equal if they agree to AGREEING_DIGITS."""

    def compare(self, kind: type, left: Any, right: Any) -> bool:
        return super().compare(kind, _sign(left - right) or 0, 0)


class Example:
    """Raises `UndecidedError` if none of the small runs meets the lemma's hypotheses."""

    def __init__(self, derivation: Derivation) -> None:
        self._derivation = derivation
        self._hypotheses = derivation.result.hypotheses
        result = derivation.result
        self._claims = [result.conclusion, *(step.goal for step in result.steps)]
        claimed = {v.name for node in self._claims for v in shape(node).variables}
        self._free = free = claimed.union(*map(_needs, self._hypotheses))
        self._order = [name for name in _CHOICES if name in free]
        self._order += sorted(free - _CHOICES.keys() - {"n"})
        topic = inspect.getmodule(result.lemma.argument)
        samples: tuple[dict[str, Any], ...] = (*getattr(topic, "SAMPLES", ()), {})
        for data in (costs | own for own in samples for costs in ({}, _UNIT_COSTS)):
            self._data = _USUAL | data
            self._asked: dict[Node, Any] = {}
            if values := next(self._search({"n": self._data["n"]}), None):
                self._values = values
                self.evaluate = Lenient(values, self._sequence)
                return
        raise UndecidedError(f"no small run is known to meet the hypotheses of {derivation.name}")

    def _sequence(self, function: Node, arguments: tuple[Any, ...]) -> Any:
        if callable(rule := self._data.get(function.name)):
            value = rule(*arguments)
        else:
            value = self._data.get(function.name, _HALF)
            for index in reversed(arguments if function.name in self._data else ()):
                value = value[index % len(value)]
        self._asked[build(Apply, function, *map(sympy.Integer, arguments))] = value
        return value

    def _search(self, values: dict[str, Any]) -> Iterator[dict[str, Any]]:
        ready = [each for each in self._hypotheses if _needs(each) <= values.keys()]
        if not all(self._meets(each, values) for each in ready):
            return
        name = next((name for name in self._order if name not in values), None)
        if name is None:
            yield values
            return
        for value in (*self._solutions(name, values), *self._choices(name)):
            yield from self._search(values | {name: value})

    def _choices(self, name: str) -> tuple[Any, ...]:
        is_flag = any(
            terms.Flag(name) in shape(node).variables for node in self._derivation.formulas
        )
        return (False, True) if is_flag else _CHOICES.get(name, _REALS)

    def _meets(self, hypothesis: Assumption, values: Mapping[str, Any]) -> bool:
        evaluate, bound = Lenient(values, self._sequence), [v.name for v in hypothesis.for_all]
        ranges = [range(values["n"] if name == "j" else max(_CHOICES["T"]) + 2) for name in bound]
        try:
            return all(
                evaluate(hypothesis.formula, **dict(zip(bound, point, strict=True)))
                for point in product(*ranges)
            )
        except (ZeroDivisionError, UndecidedError):
            return False

    def _solutions(self, name: str, values: dict[str, Any]) -> Iterator[Any]:
        """What would solve each equation that lacks only this variable, were it linear in it."""
        for hypothesis in self._hypotheses:
            node, lacking = hypothesis.formula, _needs(hypothesis) - values.keys()
            is_equation = type(node) is Eq and not hypothesis.for_all
            if is_equation and lacking == {name} and self._choices(name) is _REALS:
                evaluate = Lenient(values, self._sequence)
                one, two = (
                    evaluate(node.lhs, **{name: k}) - evaluate(node.rhs, **{name: k})
                    for k in (Fraction(1), Fraction(2))
                )
                if _sign(two - one):
                    yield 1 - one / (two - one)

    def variables(self) -> list[Quantity]:
        printer = self._derivation.printer
        shown = {name: value for name, value in self._values.items() if name in self._free}
        if printer.numbers_days and DAY.name in shown:
            shown[DAY.name] += 1
        return [Quantity(printer.style.name(name), [value]) for name, value in shown.items()]

    def days(self) -> list[Quantity]:
        """A row for each quantity that changes from day to day, with a value for each day."""
        rows: list[tuple[Node, int]] = []
        count = self._values.get("T", _CHOICES["T"][0])
        for function in glossary.functions_behind(self._derivation.formulas):
            node, notation = glossary.typical(function), NOTATIONS[function]
            if notation.final:
                rows.append((glossary.through_today(node), count))
            elif ":day" in notation.template:
                length = count + (len(function.equations) > 1)  # a state outlasts the last day
                each = glossary.ANY_EXPERT
                experts = range(self._values["n"] if each in shape(node).variables else 1)
                rows += [(substitute(node, {each: sympy.Integer(j)}), length) for j in experts]
                if notation.total:
                    rows.append((terms.total(each, terms.Natural("n"), node), length))
        printer = Printer(node for node, _ in rows)
        return [
            Quantity(str(printer.formula(node)), [self.evaluate(node, t=t) for t in range(length)])
            for node, length in rows
        ]

    def constants(self) -> list[Quantity]:
        """The values that were asked of arbitrary sequences with no day, such as a prior."""
        self._asked.clear()
        fresh = Lenient(self._values, self._sequence)
        for node in self._claims:
            fresh(node)
        rows = [
            (
                node.args[0].name,
                node.args[1:],
                Quantity(str(Printer([node]).formula(node)), [value]),
            )
            for node, value in self._asked.items()
            if ":day" not in NOTATIONS[node.args[0]].template
        ]
        return [row for *_, row in sorted(rows)]

    def comparisons(self, node: Node) -> list[Comparison]:
        """Both sides of each comparison that a formula claims of this run."""
        kind = type(node)
        if kind is sympy.Implies:
            return self.comparisons(node.args[1]) if self.evaluate(node.args[0]) else []
        if kind is All:
            return [found for part in node.args for found in self.comparisons(part)]
        if kind is AnyOf:
            return self.comparisons(next(filter(self.evaluate, node.args), node.args[0]))
        if kind not in SIGNS:
            return []
        left, right = self.evaluate(node.lhs), self.evaluate(node.rhs)
        slack = left - right if kind in (Ge, Gt) else right - left
        certain = left is right or _sign(slack) is not None
        if kind in (Eq, Ne) or not certain:
            slack = None
        return [Comparison(left, SIGNS[kind], right, slack, self.evaluate(node), certain)]


def _needs(hypothesis: Assumption) -> set[str]:
    return {each.name for each in hypothesis.fixed}
