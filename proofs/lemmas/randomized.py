"""What holds of every algorithm that follows a randomly drawn expert.

Each of them gets its definitions from its own day in `reference.rules`. An argument that several
share is written once, as a function of the run, and checked anew for each.
"""

from collections.abc import Callable
from typing import Any

from proofs.language import And, Eq, Fact, Lemma, Proof, Sum, Term, lemma
from proofs.language.definitions import define, recursive
from proofs.language.syntax import Notation, Sequence
from proofs.lemmas import sums
from proofs.lemmas.setting import (
    WEIGHT,
    T,
    each_expert,
    eta,
    i,
    j,
    k,
    n,
    over_days,
    over_experts,
    t,
)
from reference import rules
from reference.bounds import Facts

PAID = Notation(
    "C_{0}",
    "the algorithm's expected cost in the first t days",
    final=Notation("C", "the algorithm's expected cost in all"),
)
EXPECTED = Notation("E^{0:day}", "that day's expected cost")


class RandomizedRun:
    """The weights and the total cost that a day's rule yields, and what to compare them with.

    `cost(j, t)` is how the theorems write an expert's cost.
    """

    def __init__(
        self,
        name: str,
        start: rules.State | rules.DoublingState,
        day: Callable[[rules.State], rules.State | rules.DoublingState],
        cost: Callable[[Term, Term], Term],
        given: tuple[Term, ...] = (eta,),
    ) -> None:
        def after(weight: Sequence, paid: Any) -> rules.State | rules.DoublingState:
            return day(rules.State(each_expert(lambda expert: weight(expert, t)), paid))

        self.name, self.cost = name, cost
        self.weight = weight = recursive(
            f"{name}.weight",
            (j, t),
            start.weights(j),
            lambda weight: after(weight, 0).weights(j),
            given=given,
            shown=WEIGHT,
        )
        self.paid = recursive(
            f"{name}.paid",
            (t,),
            start.score,
            lambda paid: after(weight, paid(t)).score,
            given=(n, *given),
            shown=PAID,
        )
        self.weighted_cost = over_experts(weight(j, t) * cost(j, t))
        self.expected = define(
            f"{name}.expected",
            (t,),
            self.weighted_cost / self.potential(t),
            given=(n, *given),
            shown=EXPECTED,
        )
        self.facts = Facts(
            n,
            T,
            self.paid(T),
            over_days(cost(i, t)),
            eta=eta,
            lowest_cost=cost(j, t),
            highest_cost=cost(j, t),
            squares=over_days(cost(i, t) ** 2),
            magnitudes=over_days(abs(cost(i, t))),
        )

    def potential(self, days: Term | int) -> Term:
        return over_experts(self.weight(j, days))

    def pays(self, proof: Proof, *by: Fact) -> Fact:
        paid = self.paid
        return proof.have(
            And(Eq(paid(0), 0), Eq(paid(t + 1), paid(t) + self.expected(t))),
            "Read it off the code of a day.",
            paid,
            self.expected,
            *by,
        )

    def within_potential(self, proof: Proof, positive: Fact) -> Fact:
        """From the fact that every weight after T days is positive."""
        below = sums.one_below_total(proof, lambda expert: self.weight(expert, T), positive)
        return proof.have(
            And(self.weight(i, T) > 0, self.weight(i, T) <= self.potential(T)),
            "Expert i is among the n.",
            positive.at(j=i),
            below,
        )

    def uniform_start(self) -> Lemma:
        @lemma(f"{self.name}.initial", notes="Maheshwari, “Potential Function”, 1")
        def initial(proof: Proof) -> Fact:
            """Every weight starts at 1, and so the potential at n."""
            weight = self.weight
            some = proof.induct(k, Eq(Sum(weight(j, 0), j, k), k), "k weights of 1 make k.", weight)
            return proof.have(
                And(Eq(weight(i, 0), 1), Eq(self.potential(0), n)),
                "There are n experts.",
                some.at(k=n),
                weight,
            )

        return initial
