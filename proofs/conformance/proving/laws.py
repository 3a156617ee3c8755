"""Small general facts, and ways to put large terms into them without showing those to a solver."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from proofs.kernel import rules, terms
from proofs.kernel.rules import Assumption, Theorem
from proofs.kernel.solvers import StepFailedError
from proofs.kernel.terms import Meaning, Node, shape
from proofs.language import (
    And,
    Eq,
    Fact,
    Lemma,
    Ne,
    Not,
    Proof,
    Sum,
    Term,
    exp,
    flag,
    ln,
    real,
    sequence,
    sqrt,
    supplying,
    walking,
    where,
)
from proofs.lemmas import exponential, logarithm
from proofs.lemmas.setting import j, n

_WORK = 200_000  # most questions here are guesses, and those that hold are easy

x, y, z, d, e, g, k, m = map(real, "xyzdegkm")


@dataclass(frozen=True, eq=False)
class Law:
    premises: Sequence[Term]
    conclusion: Term
    cited: Sequence[Fact | Lemma] = ()


def quotient(value: Term, top: Any, bottom: Any) -> Term:
    """value = top/bottom, in a form with no division."""
    return And(Eq(value * bottom, top), Ne(bottom, 0))


ATOM = Law([], quotient(x, x, 1))
ADD = Law([quotient(x, m, d), quotient(y, k, e)], quotient(x + y, m * e + k * d, d * e))
MULTIPLY = Law([quotient(x, m, d), quotient(y, k, e)], quotient(x * y, m * k, d * e))
INVERT = Law([quotient(x, m, d), Ne(x, 0)], quotient(x**-1, d, m))
CANCEL = Law([quotient(x, m, d), Eq(m, k * g), Eq(d, e * g)], quotient(x, k, e))
REWRITE = Law([Eq(x, y), quotient(y, m, d)], quotient(x, m, d))
EQUAL = Law([quotient(x + y * -1, 0, d)], Eq(x, y))

condition = flag("condition")
CASE_TAKEN = Law([condition], Eq(where(condition, x, y), x))
CASE_PASSED = Law([Not(condition)], Eq(where(condition, x, y), y))
CASE_BLENDED = Law([], Eq(where(condition, x, y), y + where(condition, 1, 0) * (x - y)))

EXP_POSITIVE = Law([], exp(x) > 0, [exponential.inverse])
EXP_SAME = Law([Eq(x, y)], Eq(exp(x), exp(y)))
EXP_ZERO = Law([Eq(x, 0)], Eq(exp(x), 1), [exponential.zero])
EXP_SUM = Law([Eq(x, y + z)], Eq(exp(x), exp(y) * exp(z)), [exponential.of_sum.at(x=y, y=z)])
EXP_NEGATIVE = Law([Eq(x, y * -1)], Eq(exp(x), exp(y) ** -1), [exponential.of_negative.at(x=y)])
EXP_LN = Law([Eq(x, ln(y)), y > 0], Eq(exp(x), y), [exponential.of_logarithm.at(x=y)])

LN_POSITIVE = Law([x > 1], ln(x) > 0, [logarithm.positive])
LN_SAME = Law([Eq(x, y)], Eq(ln(x), ln(y)))
LN_ONE = Law([Eq(x, 1)], Eq(ln(x), 0), [logarithm.one])
LN_EXP = Law([Eq(x, exp(y))], Eq(ln(x), y), [exponential.inverse.at(x=y)])
COFACTOR_POSITIVE = Law([Eq(x, y * z), x > 0, y > 0], z > 0)
LN_PRODUCT = Law(
    [Eq(x, y * z), y > 0, z > 0], Eq(ln(x), ln(y) + ln(z)), [logarithm.product.at(x=y, y=z)]
)
LN_RECIPROCAL = Law(
    [Eq(x, y**-1), y > 0],
    Eq(ln(x), -ln(y)),
    [logarithm.product.at(x=y, y=y**-1), logarithm.one],
)

ROOT_POSITIVE = Law([x > 0], sqrt(x) > 0)
ROOT = Law(
    [x > 0],
    Eq(sqrt(x), exp(ln(x) / 2)),
    [logarithm.product.at(x=sqrt(x), y=sqrt(x)), exponential.of_logarithm.at(x=sqrt(x))],
)


@cache
def linearity(count: int) -> Lemma:
    """A sum of so many multiples f(j) = x0·f0(j) + …, taken apart."""
    whole = sequence("f")
    parts = [(real(f"x{number}"), sequence(f"f{number}")) for number in range(count)]

    def argument(proof: Proof) -> Fact:
        proof.assume(Eq(whole(j), added(factor * f(j) for factor, f in parts)), for_all=j)
        proof.example_values |= {f.symbol.name: 0 for f in (whole, *(f for _, f in parts))}
        apart = added(factor * Sum(f(j), j, n) for factor, f in parts)
        return proof.add_up(j, Eq(Sum(whole(j), j, n), apart), "Term by term.")

    return Lemma(f"sum.of_{count}_multiples", "A sum is linear.", argument)


ONES = Lemma(
    "sum.of_ones", "n ones make n.", lambda proof: proof.add_up(j, Eq(Sum(1, j, n), n), "Count.")
)


def added(parts: Iterable[Term]) -> Term:
    first, *others = parts
    return sum(others, first)


class Reasoner:
    """Whatever it gets wrong, the kernel refuses."""

    def __init__(self, proof: Proof) -> None:
        self._proof = proof
        self._solvers = replace(proof.checker.solvers, work=_WORK)
        self._answers: dict[object, Theorem | StepFailedError] = {}

    def use(self, law: Law, *theorems: Theorem, **values: Term) -> Theorem:
        """The law's conclusion, from theorems that have the form of its premises."""
        if law not in self._answers:
            given = [rules.assume(Assumption(premise.node)) for premise in law.premises]
            given += [self._proof.cited(each) for each in law.cited]
            self._answers[law] = rules.step(law.conclusion.node, given, self._proof.checker.solvers)
        named = {variable.name: variable for variable in shape(law.conclusion.node).variables}
        found = {named[name]: value.node for name, value in values.items()}
        for premise, theorem in zip(law.premises, theorems, strict=True):
            variables = shape(premise.node).variables
            found |= supplying.match(premise.node, theorem.formula, variables) or {}
        return _instance(self._answers[law], found, theorems)

    def follows(
        self, goal: Term, premises: Sequence[Theorem], is_hidden: Callable[[Node], bool]
    ) -> Theorem:
        """One step of algebra, in which the solver sees each hidden part as a mere number."""
        names: dict[Node, Node] = {}

        def hide(part: Node) -> Node | None:
            if part.is_Rational or part.is_Symbol or not is_hidden(part):
                return None
            return names.setdefault(part, real(f"part {len(names)}").node)

        question = tuple(
            walking.replace(each, hide) for each in (goal.node, *(p.formula for p in premises))
        )
        if question not in self._answers:
            given = [rules.assume(Assumption(premise)) for premise in question[1:]]
            try:
                self._answers[question] = rules.step(question[0], given, self._solvers)
            except StepFailedError as failure:
                self._answers[question] = failure
        parts = {name: part for part, name in names.items()}
        if isinstance(answer := self._answers[question], StepFailedError):
            values = (answer.counterexample or {}).items()
            raise StepFailedError(str(answer), {parts.get(name, name): v for name, v in values})
        return _instance(answer, parts, premises)

    def cite(self, fact: Fact | Lemma, *every: Theorem) -> Theorem:
        """A lemma whose hypothesis about every j, if it has one, is proved by `every`."""
        theorem = self._proof.cited(fact)
        for assumption, shown in zip(theorem.assumptions, every, strict=True):
            if shown.formula != assumption.formula:  # the lemma asks only about j < n
                shown = self.follows(
                    Term(assumption.formula), [shown], terms.operands(shown.formula).__contains__
                )
            theorem = rules.cut(theorem, assumption, shown)
        return theorem


def _instance(general: Any, values: dict[Node, Node], premises: Sequence[Theorem]) -> Theorem:
    meanings = {variable: Meaning((), value) for variable, value in values.items()}
    theorem = rules.interpret(general, meanings)
    for premise in premises:
        theorem = rules.cut(theorem, Assumption(premise.formula), premise)
    return theorem
