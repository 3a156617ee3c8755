"""What the library knows of an algorithm besides its bounds, for `mwu claim` and `mwu attack`.

A topic's `ACCOUNTS` maps an algorithm's class to a function from its settings to accounts. These
belong to that class and to no subclass of it, since the day may differ.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from proofs.language import And, Eq, Fact, Lemma, Proof
from proofs.language.facts import Citation
from proofs.lemmas import totals
from proofs.lemmas.playing import Played
from proofs.lemmas.setting import j, t
from reference.bounds import Facts

# From the range of the costs, and the steps that put the parameters within their own ranges.
Totals: TypeAlias = Callable[[Proof, tuple[int, int], Sequence[Fact]], list[Fact]]


class Account(NamedTuple):
    facts: Facts
    totals: Totals  # what the run's totals are known to lie between
    assume: Callable[[Proof], None] = lambda proof: None  # what holds, but of numbers and costs
    sharper: tuple[Lemma, ...] = ()  # bounds that the algorithm does not list
    daily: tuple[Lemma, ...] = ()  # the statements behind its bounds that a run can be held to


def stated_by(lemma: Lemma) -> Totals:
    return lambda *_: [lemma.at()]


def drawn(run: Played, positive: Callable[..., Any] | Citation, *spelled: Citation) -> Totals:
    """For a run that pays the mean cost. `spelled` is what else spells out its costs.

    `positive` is the fact that its weights are positive, or a function that takes the steps to it.
    """

    def within(proof: Proof, costs: tuple[int, int], known: Sequence[Fact]) -> list[Fact]:
        paid, (low, high), mean = run.score, costs, run.weighted_cost / run.potential(t)
        if callable(positive):
            positive(proof, run, *known, *spelled)
        else:
            proof.have(run.weights(j, t) > 0, "Every weight is positive.", positive, *known)
        proof.have(And(run.cost(j, t) >= low, run.cost(j, t) <= high), "By its range.", *spelled)
        proof.have(Eq(paid(t + 1), paid(t) + mean), "By the code.", paid, *spelled)
        return [
            proof.have(Eq(paid(0), 0), "Nothing is paid at first.", paid),
            totals.expert.at(cost=run.cost, x=low, y=high),
            totals.drawn.at(weight=run.weights, cost=run.cost, paid=paid, x=low, y=high),
        ]

    return within
