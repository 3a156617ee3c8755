"""The names that every topic shares, and the link from a theorem to its bound.

Sequences are indexed by the number of days gone by: weight(j, 0) is the notes' w¹ⱼ, cost(j, t) is
paid on the day after t days, and the potential after T days is the notes' Φ^(T+1).
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from proofs.language import Eq, Ne, Or, Proof, Sum, Term, natural, real, recursive, sequence, syntax
from proofs.language.definitions import define
from proofs.language.symbolic import SymbolicVector
from proofs.language.syntax import Notation, where
from reference.bounds import BOUNDS, Conditions, Facts

HALF = Fraction(1, 2)

Table: TypeAlias = Callable[[Any, Any], Term]  # of an expert and a day

n, T = natural("n"), natural("T")  # how many experts, and how many days
i, j = natural("i"), natural("j")  # the expert to compare with, and any expert
t, k = natural("t"), natural("k")  # any day, and any count
eta, beta, epsilon = real("eta"), real("beta"), real("epsilon")
x, y, z = real("x"), real("y"), real("z")

WEIGHT = Notation(
    "w_{0}^{1:day}",
    "an expert's weight as the day begins",
    total=Notation("Φ^{1:day}", "the potential, or total weight, as the day begins"),
)

advice = sequence("advice", 2, shown=Notation("a_{0}^{1:day}", "an expert's advice on a day"))
outcome = sequence("outcome", shown=Notation("o^{0:day}", "a day's outcome"))
_TOTAL_COST = Notation("c", "the expert's total cost")
cost = sequence(
    "cost", 2, shown=Notation("c_{0}^{1:day}", "an expert's cost on a day", over_days=_TOTAL_COST)
)

errs = define(
    "errs",
    (j, t),
    where(Ne(advice(j, t), outcome(t)), 1, 0),
    shown=Notation(
        "e_{0}^{1:day}",
        "1 if the expert is wrong on that day, else 0",
        over_days=Notation("m", "the expert's mistakes in all"),
    ),
)
power = recursive(
    "power", (x, k), 1, lambda power: power(x, k) * x, shown=Notation("{0}^{1}", "a power")
)


def over_experts(summand: Any) -> Term:
    return Sum(summand, j, n)


def over_days(summand: Any) -> Term:
    return Sum(summand, t, T)


def total(weight: Table, days: Term | int = t) -> Term:
    """The potential."""
    return over_experts(weight(j, days))


def weighted(weight: Table, value: Table = cost) -> Term:
    return over_experts(weight(j, t) * value(j, t))


def mean(weight: Table, value: Table = cost) -> Term:
    return weighted(weight, value) / total(weight)


def each_expert(entry: Callable[[Term], Any]) -> SymbolicVector:
    return SymbolicVector(n, entry)


def is_label(value: Term) -> Term:
    return Or(Eq(value, 0), Eq(value, 1))


def assume_labels(proof: Proof) -> None:
    proof.assume(is_label(advice(j, t)), is_label(outcome(t)), for_all=(j, t))
    proof.example(advice=0, outcome=0)


def assume_costs(proof: Proof, low: Any, high: Any) -> None:
    proof.assume(cost(j, t) >= low, cost(j, t) <= high, for_all=(j, t))
    proof.example(cost=0)


def assume_an_expert(proof: Proof) -> None:
    proof.assume(i < n)
    proof.example(i=0, n=2)


def assume_all(proof: Proof, conditions: Conditions, facts: Facts) -> None:
    proof.assume(*(condition for _, condition in conditions(facts, syntax)), for_all=(j, t))


def conclusion(proof: Proof, theorem: str, facts: Facts) -> Term:
    """Assume the conditions that the reference gives for a theorem; return its conclusion."""
    assume_all(proof, BOUNDS[theorem].hypotheses, facts)
    return syntax.term(BOUNDS[theorem].conclusion(facts, syntax))


def bound(proof: Proof, theorem: str, facts: Facts) -> Term:
    """The same for a theorem that compares with expert i."""
    assume_an_expert(proof)
    return conclusion(proof, theorem, facts)
