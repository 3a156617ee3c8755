"""The potential argument for the factor 1 − η·cost.

The potential falls with the algorithm's cost, an expert's weight falls with its own, and the
weight never exceeds the potential. So the algorithm cannot pay much more than the expert.
"""

from collections.abc import Callable

from proofs.language import Defined, Eq, Fact, Lemma, Proof, Term, lemma, ln
from proofs.lemmas import logarithm
from proofs.lemmas.logarithm import CURVATURE
from proofs.lemmas.randomized import RandomizedRun
from proofs.lemmas.setting import (
    HALF,
    T,
    assume_all,
    assume_an_expert,
    eta,
    i,
    j,
    n,
    over_experts,
    t,
)
from reference import bounds


class LinearArgument:
    """The lemmas that lead to the regret bound of one run.

    `setting` assumes what the run's input has to meet. Where the code computes a cost as
    `coded_cost`, and the theorems write it through definitions, those are `spelled`.
    """

    def __init__(
        self,
        run: RandomizedRun,
        setting: Callable[[Proof], None] = lambda proof: None,
        coded_cost: Term | None = None,
        spelled: tuple[Defined, ...] = (),
    ) -> None:
        self.run, self._setting = run, setting
        self._coded_cost, self._spelled = coded_cost, spelled
        self._factor = 1 - eta * run.cost(j, t)
        self.lemmas: list[Lemma] = []
        self.update = self._lemma("update", self._update, "Maheshwari, the MWU method, step 3")
        self.payment = self._lemma("payment", self._payment, "Maheshwari, the MWU method, step 2")
        self.positive = self._lemma("positive", self._positive)
        self.floor = self._lemma("potential_floor", self._floor)
        self.potential = self._lemma("potential", self._potential)
        self.ceiling = self._lemma("potential_ceiling", self._ceiling)
        self.weight_day = self._lemma("weight_day", self._weight_day)
        self.regret = self._lemma("regret", self._regret)

    def _lemma(self, name: str, argument: Callable[[Proof], Fact], notes: str = "") -> Lemma:
        self.lemmas.append(lemma(f"{self.run.name}.{name}", notes=notes)(argument))
        return self.lemmas[-1]

    def _assume_positive_factors(self, proof: Proof) -> None:
        self._setting(proof)
        if self._spelled:  # such a cost is 0 or 1
            proof.assume(eta < 1)
        else:
            proof.assume(self._factor > 0, for_all=(j, t))
        proof.example(eta=HALF, cost=0, gain=0)

    def assume_small_steps(self, proof: Proof) -> None:
        self._setting(proof)
        assume_all(proof, bounds.small_rate, self.run.facts)
        proof.example(eta=HALF, cost=0, gain=0)
        if not self._spelled:
            assume_all(proof, bounds.signed_costs, self.run.facts)
            proof.have(self._factor > 0, "A day takes at most half of a weight.")

    def _update(self, proof: Proof) -> Fact:
        """Each weight is multiplied by 1 − η·cost."""
        self._setting(proof)
        weight = self.run.weight
        return proof.have(
            Eq(weight(j, t + 1), weight(j, t) * self._factor),
            "Read it off the code of a day.",
            weight,
            *self._spelled,
        )

    def _payment(self, proof: Proof) -> Fact:
        """Each day adds the average of its costs, under the weights that it began with."""
        self._setting(proof)
        if self._coded_cost is None:
            return self.run.pays(proof)
        same = proof.add_up(
            j,
            Eq(over_experts(self.run.weight(j, t) * self._coded_cost), self.run.weighted_cost),
            "The code's formula gives each expert that very cost.",
            *self._spelled,
        )
        return self.run.pays(proof, same)

    def _positive(self, proof: Proof) -> Fact:
        """While the factors are positive, so is each weight."""
        self._assume_positive_factors(proof)
        weight = self.run.weight
        first = proof.have(weight(j, 0) > 0, "It starts positive.", weight)
        return proof.induct(
            T,
            weight(j, T) > 0,
            "It takes positive factors only.",
            first,
            self.update.at(t=T),
            *self._spelled,
        )

    def _floor(self, proof: Proof) -> Fact:
        """The potential is at least any one expert's weight."""
        self._assume_positive_factors(proof)
        assume_an_expert(proof)
        return self.run.within_potential(proof, self.positive.at())

    def _potential(self, proof: Proof) -> Fact:
        """The potential falls by the share η times the day's expected cost."""
        self._assume_positive_factors(proof)
        proof.assume(n >= 1)
        proof.example(n=2)
        run = self.run
        summed = proof.add_up(
            j,
            Eq(run.potential(t + 1), run.potential(t) - eta * run.weighted_cost),
            "Add up the experts' updates.",
            self.update,
        )
        return proof.have(
            Eq(run.potential(t + 1), run.potential(t) * (1 - eta * run.expected(t))),
            "The potential is positive, and the weighted costs over it are the expected cost.",
            summed,
            self.floor.at(i=0, T=t),
            run.expected,
        )

    def _ceiling(self, proof: Proof) -> Fact:
        """The logarithm of the potential falls by at least η times the algorithm's cost."""
        self.assume_small_steps(proof)
        proof.assume(n >= 1)
        proof.example(n=2)
        run, positive = self.run, self.floor.at
        proof.defined(positive(i=0), positive(i=0, T=0))
        before, after, paid = run.potential(t), run.potential(t + 1), eta * run.expected(t)
        one_day = proof.have(
            ln(after) <= ln(before) - paid,
            "The potential takes the factor 1 − x with x = η·E, and ln(1 − x) ≤ −x.",
            self.potential,
            positive(i=0, T=t),
            positive(i=0, T=t + 1),
            logarithm.shrink_upper.at(x=paid, y=before, z=after),
        )
        return proof.induct(
            T,
            ln(run.potential(T)) <= ln(run.potential(0)) - eta * run.paid(T),
            "Add up the days.",
            one_day.at(t=T),
            self.payment.at(t=0),
            self.payment.at(t=T),
        )

    def _weight_day(self, proof: Proof) -> Fact:
        """In a day, the logarithm of a weight falls by little more than η times the cost."""
        self.assume_small_steps(proof)
        run, positive = self.run, self.positive.at
        proof.defined(positive(T=t), positive(T=t + 1))
        before, after, lost = run.weight(j, t), run.weight(j, t + 1), eta * run.cost(j, t)
        small = proof.have(abs(lost) <= HALF, "η ≤ ½ and |cost| ≤ 1.", *self._spelled)
        return proof.have(
            ln(after) >= ln(before) - lost - CURVATURE * lost**2,
            "The weight takes the factor 1 − x with x = η·cost; estimate ln(1 − x) from below.",
            small,
            self.update,
            positive(T=t),
            logarithm.shrink_lower.at(x=lost, y=before, z=after),
        )

    def _regret(self, proof: Proof) -> Fact:
        """The algorithm pays for the expert's cost, its squares, and the expert's small start."""
        self.assume_small_steps(proof)
        assume_an_expert(proof)
        run, facts = self.run, self.run.facts
        proof.defined(self.floor.at(T=0))
        expert_paid = eta * facts.expert_score + CURVATURE * eta**2 * facts.squares
        weight_floor = proof.induct(
            T,
            ln(run.weight(i, T)) >= ln(run.weight(i, 0)) - expert_paid,
            "Add up what the expert's weight loses each day.",
            self.weight_day.at(j=i, t=T),
        )
        below = proof.have(
            ln(run.weight(i, T)) <= ln(run.potential(T)),
            "The weight is part of the potential.",
            self.floor,
            logarithm.monotone.at(x=run.weight(i, T), y=run.potential(T)),
        )
        return proof.have(
            eta * facts.score <= expert_paid + ln(run.potential(0)) - ln(run.weight(i, 0)),
            "So the floor under the weight lies below the ceiling over the potential.",
            weight_floor,
            below,
            self.ceiling,
        )
