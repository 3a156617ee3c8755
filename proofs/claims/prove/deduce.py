"""Derives a goal in the kernel, finding the facts that it needs from the solver's counterexamples.

To the solver a logarithm is any number, and a count any real. Where a counterexample gives one a
value that it cannot have, a theorem that rules the value out joins the premises. Nothing here is
trusted: a wrong guess can only lose a proof.
"""

from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, combinations, permutations, repeat
from math import floor, prod
from time import process_time
from typing import Any, NamedTuple, TypeAlias

from sympy import Add, Mul, Pow

from proofs.claims.prove import constants
from proofs.kernel.solvers import StepFailedError
from proofs.kernel.terms import EXP, LN, SQRT, Apply, Node, Sort, Where, shape
from proofs.language import Fact, Or, Proof, Term, sqrt
from proofs.language.walking import applications
from proofs.lemmas import exponential, logarithm, pade
from reference.arithmetic import reals
from reference.arithmetic.numbers import rounded

FIRST_BITS, FINEST_BITS = 24, 64  # of the logarithm of a constant

Lesson: TypeAlias = tuple[Hashable, list[Fact]]


class _Logarithm(NamedTuple):
    """A logarithm in a counterexample."""

    argument: Node
    at: Fraction
    value: Fraction
    right_bits: int  # how many bits after the point it has right


class Deducer:
    """Tries so many rounds, and begins no query once the processor time has passed the deadline."""

    def __init__(self, proof: Proof, rounds: int, deadline: float) -> None:
        self.proof, self._rounds, self._deadline = proof, rounds, deadline
        self._enclosures: dict[Fraction, tuple[int, list[Fact]]] = {}

    def derive(self, goal: Term, ways: Mapping[str, Sequence[Fact]]) -> tuple[str, Fact] | None:
        """The goal from one of the lists of premises, and which. They take a round each in turn."""
        attempts = {name: self._attempt(goal, cited) for name, cited in ways.items()}
        for _ in range(self._rounds):
            for name, attempt in attempts.items():
                if process_time() < self._deadline and (fact := next(attempt, None)):
                    return name, fact
        return None

    def _attempt(self, goal: Term, cited: Sequence[Fact]) -> Iterator[Fact | None]:
        """A query each round, until a counterexample has nothing left to teach."""
        learned: dict[Hashable, list[Fact]] = {}
        stated: list[Node] = []
        cited = [*cited, *self._inverses(goal, cited)]
        for bits in chain(repeat(FIRST_BITS, 4), repeat(FINEST_BITS)):
            facts = [fact for lesson in learned.values() for fact in lesson]
            try:
                yield self.proof.have(goal, "By algebra.", *cited, *facts)
                return
            except StepFailedError as error:
                model = _numbers(error.counterexample or {})
            yield None
            logs = list(_logarithms(model))
            stated = stated or [x for log in logs for x in (log.argument, sqrt(log.argument).node)]
            # Lessons bring in logarithms of their own. Teaching about those too would never end.
            logs = [
                log
                for log in logs
                if log.argument in stated
                or (_is_rational(log.argument) and ("point", log.at) not in learned)
            ]
            lessons = self._lessons(logs, model, learned, bits)
            if not (new := {key: facts for key, facts in lessons if key not in learned}):
                return
            learned |= new

    def _inverses(self, goal: Term, cited: Sequence[Fact]) -> list[Fact]:
        """Each exponential gets a logarithm, through which all else about it is learned."""
        known: list[Any] = [*self.proof.hypotheses, *map(self.proof.theorem, cited)]
        formulas = [goal.node, *(each.formula for each in known)]
        calls = [call for formula in formulas for call in applications(formula)]
        exponents = dict.fromkeys(call.args[1] for call in calls if call.args[0] == EXP)
        facts = [exponential.inverse.at(x=Term(exponent)) for exponent in exponents]
        # A comparison with a power on one side is one of logarithms.
        sides = goal.node.args if goal.node.is_Relational else ()
        if any(type(side) is Apply and side.args[0] == EXP for side in sides):
            facts += [logarithm.increasing.at(x=Term(x), y=Term(y)) for x, y in permutations(sides)]
        return facts

    def _lessons(
        self,
        logs: list[_Logarithm],
        model: Mapping[Node, Fraction],
        learned: Container[Hashable],
        bits: int,
    ) -> Iterator[Lesson]:
        wrong = [log for log in logs if log.right_bits < FINEST_BITS]
        varying = [log for log in wrong if not _is_rational(log.argument)]
        for log in wrong:
            if log in varying:
                yield from self._about_varying(log, model, learned)
            else:
                needed = bits if varying or (log.at, bits) not in learned else FINEST_BITS
                yield (log.at, needed), self._enclosure(log.at, needed)
        for low, high in permutations(logs, 2):
            swapped = low.at <= high.at and low.value >= high.value and low[1:3] != high[1:3]
            if swapped and (low in varying or high in varying):
                pair = {"x": Term(low.argument), "y": Term(high.argument)}
                yield (low.argument, high.argument), [logarithm.increasing.at(**pair)]
        yield from _proportions([log for log in logs if not _is_rational(log.argument)], model)
        for node, value in model.items():
            if shape(node).sort is Sort.NATURAL and value != (below := floor(value)):
                gap = Or(Term(node) <= below, Term(node) >= below + 1)
                yield (node, "gap", below), [self.proof.have(gap, "It is a whole number.")]

    def _about_varying(
        self, log: _Logarithm, model: Mapping[Node, Fraction], learned: Container[Hashable]
    ) -> Iterator[Lesson]:
        """First what holds everywhere; then a tie to the logarithm of a plain number nearby."""
        if log.argument not in learned:
            yield log.argument, [*_general_facts(log.argument, model), *self._limits(log.argument)]
            return
        if (log.argument, "finer") not in learned and shape(log.argument).sort is Sort.REAL:
            yield (log.argument, "finer"), _finer(Term(log.argument))
        argument, point, right_bits = Term(log.argument), log.at, max(log.right_bits, 0)
        if point.denominator > 100:
            point = Fraction(rounded(point, right_bits // 6 + 2, up=False))
        yield ("point", point), []
        yield (point, right_bits // 16), self._enclosure(point, (right_bits // 16 + 1) * 16 + 4)
        if log.value > reals.ln(log.at):
            yield (log.argument, "below", point), [logarithm.ratio_upper.at(x=point, y=argument)]
        elif shape(log.argument).sort is Sort.NATURAL:
            yield (log.argument, "above", point), [logarithm.monotone.at(x=point, y=argument)]
        else:
            yield (log.argument, "above", point), [logarithm.ratio_upper.at(x=argument, y=point)]

    def _limits(self, argument: Node) -> Iterator[Fact]:
        """What a hypothesis such as n ≤ 1024 says of the logarithm."""
        for hypothesis in self.proof.hypotheses:
            sides = hypothesis.formula.args
            if hypothesis.formula.is_Relational and argument in sides:
                for x, y in permutations(sides) if any(side.is_Rational for side in sides) else ():
                    yield logarithm.monotone.at(x=Term(x), y=Term(y))

    def _enclosure(self, number: Fraction, bits: int) -> list[Fact]:
        if number == 1:
            return [logarithm.one.at()]
        if self._enclosures.get(number, (0, []))[0] < bits:
            enclosure = constants.enclosure(self.proof, number, bits)
            factors = constants.factorisation(self.proof, number)
            self._enclosures[number] = bits, [enclosure, *factors]
        return self._enclosures[number][1]


def _numbers(found: Mapping[Node, Any]) -> dict[Node, Fraction]:
    """An irrational value comes as a decimal that ends in a question mark."""
    return {
        node: Fraction(value.rstrip("?")) if isinstance(value, str) else value
        for node, value in found.items()
        if node is not None and not isinstance(value, bool)
    }


def _is_rational(node: Node) -> bool:
    return not shape(node).variables and not node.atoms(Apply)


def _value(node: Node, model: Mapping[Node, Fraction]) -> Fraction:
    if node.is_Rational:
        return Fraction(node.p, node.q)
    if type(node) in (Add, Mul):
        combine: Any = sum if type(node) is Add else prod
        return Fraction(combine(_value(part, model) for part in node.args))
    if type(node) is Pow and (base := _value(node.base, model)):
        return base ** int(node.exp)
    if type(node) is Where and (test := node.args[0]).is_Relational:
        is_met = type(test)(*(_value(side, model) for side in test.args))
        return _value(node.args[1 if is_met else 2], model)
    return model.get(node, Fraction(0))


def _logarithms(model: Mapping[Node, Fraction]) -> Iterator[_Logarithm]:
    for node, value in model.items():
        if type(node) is Apply and node.args[0] == LN and (at := _value(node.args[1], model)) > 0:
            error = abs((reals.ln(at) - value).enclose(2 * FINEST_BITS).lower)
            right = -error.as_mantissa_exp()[1] - 2 * FINEST_BITS if error else FINEST_BITS
            yield _Logarithm(node.args[1], at, value, int(right))


def _proportions(logs: list[_Logarithm], model: Mapping[Node, Fraction]) -> Iterator[Lesson]:
    """Ties arguments whose quotient or product seems constant, as that of 1 − η/2 and 2/(2 − η)."""
    moved = {node: value + Fraction(1, 97 + k) for k, (node, value) in enumerate(model.items())}
    for first, second in combinations(logs, 2):
        x, y = _value(first.argument, moved), _value(second.argument, moved)
        key, other = (first.argument, "tied to", second.argument), Term(second.argument)
        if first.value == -second.value != 0 and first.at * second.at != 1:
            yield key, _reciprocals(Term(first.argument), other)
        elif x * second.at == y * first.at:
            yield key, [logarithm.product.at(x=first.at / second.at, y=other)]
        elif x * y == first.at * second.at:
            constant = logarithm.product.at(x=x * y, y=1)  # so that its logarithm counts as known
            yield key, [constant, logarithm.product.at(x=Term(first.argument), y=other)]


def _reciprocals(x: Term, y: Term) -> list[Fact]:
    """From these, numbers with opposite logarithms have the product 1."""
    return [
        logarithm.product.at(x=x, y=y),
        logarithm.one.at(),
        *(logarithm.increasing.at(x=a, y=b) for a, b in permutations((x * y, 1))),
    ]


def _finer(x: Term) -> list[Fact]:
    """The logarithm from above, to third order."""
    return [pade.pade.at(x=1 / x), logarithm.quotient.at(x=1, y=x), logarithm.one.at()]


def _general_facts(argument: Node, model: Mapping[Node, Fraction]) -> list[Fact]:
    """What holds of this logarithm wherever its argument lies."""
    x = Term(argument)
    facts = [logarithm.tangent.at(x=x), *constants.expansion(argument)]
    if shape(argument).sort is Sort.NATURAL:
        facts.append(logarithm.nonnegative.at(x=x))
    else:
        facts += [logarithm.lower.at(x=x), logarithm.one_minus_sharp.at(x=1 - x)]
    if any(type(node) is Apply and node.args == (SQRT, argument) for node in model):
        facts += constants.expansion(sqrt(x).node)
    return facts
