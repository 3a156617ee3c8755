"""A user's lemma followed through the values that showed its hypotheses can be met."""

from fractions import Fraction
from typing import Any

import sympy

from proofs.kernel import terms
from proofs.kernel.terms import Apply, Meaning, Node, Sort, build, shape
from proofs.language.evaluation import Evaluator
from proofs.language.examples import example_meanings
from proofs.language.printing.notation import Printer
from proofs.language.walking import arbitrary, reached
from proofs.study.derivation import Derivation
from proofs.study.example import Example, Lenient, Quantity
from reference.errors import UndecidedError

_WHERE_ANY_WILL_DO = {Sort.NATURAL: 2, Sort.REAL: Fraction(1, 2), Sort.TRUTH: False}
_MOST_VALUES = 24  # of sequences, to list


class OwnExample(Example):
    def __init__(self, derivation: Derivation) -> None:
        self._derivation, result = derivation, derivation.result
        assert result.proof
        self._claims = [result.conclusion, *(step.goal for step in result.steps)]
        bound = {symbol for each in result.hypotheses for symbol in _symbols(each.formula)}
        fixed = {variable for each in result.hypotheses for variable in each.fixed}
        self._meanings: dict[Node, Meaning] = example_meanings(result.proof, bound | fixed)
        free = fixed.union(*(shape(claim).variables for claim in self._claims))
        self._values = {each.name: self._value(each) for each in sorted(free, key=str)}
        self._free, self._asked = set(self._values), {}
        self.evaluate = Lenient(self._values, self._sequence)
        try:
            for claim in self._claims:
                self.comparisons(claim)
        except (ZeroDivisionError, ValueError):
            raise UndecidedError(
                f"a step of {derivation.name} has no value in its example"
            ) from None

    def _value(self, variable: Node) -> Any:
        if variable not in self._meanings:
            return _WHERE_ANY_WILL_DO[shape(variable).sort]
        return Evaluator({}, self._sequence)(self._meanings[variable].body)

    def _sequence(self, function: Node, arguments: tuple[Any, ...]) -> Any:
        node = build(Apply, function, *map(sympy.Integer, arguments))
        if function in self._meanings:
            value = Evaluator({}, self._sequence)(terms.interpret(node, self._meanings))
        else:
            value = (
                sum(arguments) % 2
                if function.result is Sort.NATURAL
                else Fraction(1, 2 + sum(arguments))
            )
        self._asked[node] = value
        return value

    def constants(self) -> list[Quantity]:
        asked = sorted(self._asked, key=lambda node: (node.args[0].name, node.args[1:]))
        shown = asked[:_MOST_VALUES]
        return [Quantity(str(Printer([node]).formula(node)), [self._asked[node]]) for node in shown]

    def days(self) -> list[Quantity]:
        return []


def _symbols(node: Node) -> set[Node]:
    """The arbitrary sequences in a term, or in the definitions that it rests on."""
    return {each for symbol in reached(node) for each in arbitrary(symbol)}
