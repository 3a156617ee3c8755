"""What the range of the costs says of the totals.

This holds whatever the rule, and `mwu claim` draws on it.
"""

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, lemma
from proofs.lemmas import potential
from proofs.lemmas.linear import mean, paid, weighted_cost
from proofs.lemmas.potential import total, weight
from proofs.lemmas.setting import T, assume_an_expert, cost, i, j, n, over_days, t, x, y

SAMPLES = [{"n": 1}]

c = over_days(cost(i, t))


def _assume_range(proof: Proof) -> None:
    proof.assume(cost(j, t) >= x, cost(j, t) <= y, for_all=(j, t))
    proof.example(cost=0, x=0, y=1)


@lemma("totals.expert")
def expert(proof: Proof) -> Fact:
    """An expert's total lies within T times the range of the costs, and so bounds its squares."""
    _assume_range(proof)
    square = proof.have(
        cost(i, t) ** 2 <= (x + y) * cost(i, t) - x * y, "(cost − x)(y − cost) is not negative."
    )
    return proof.induct(
        T,
        And(x * T <= c, c <= y * T, over_days(cost(i, t) ** 2) <= (x + y) * c - x * y * T),
        "Add up the days.",
        square.at(t=T),
    )


@lemma("totals.mean")
def between(proof: Proof) -> Fact:
    """A weighted mean lies within the range of its terms."""
    potential.assume_positive_weights(proof)
    _assume_range(proof)
    proof.assume(n >= 1)
    whole, alive = total(weight, t), potential.part.at(i=0)
    proof.defined(alive)
    summed = proof.add_up(
        j,
        And(x * whole <= weighted_cost, weighted_cost <= y * whole),
        "Multiply each cost's range by its weight.",
    )
    return proof.have(And(x <= mean, mean <= y), "Divide by the potential.", summed, alive)


@lemma("totals.alone")
def alone(proof: Proof) -> Fact:
    """With one expert, the mean cost is that expert's."""
    proof.assume(weight(j, t) > 0, for_all=(j, t))
    assume_an_expert(proof)
    proof.assume(Eq(n, 1))
    proof.example(weight=1, n=1)
    proof.defined(potential.part.at(i=0))
    single = proof.have(
        And(
            Eq(Sum(weight(j, t), j, 1), weight(0, t)),
            Eq(Sum(weight(j, t) * cost(j, t), j, 1), weight(0, t) * cost(0, t)),
        ),
        "A sum of one term is that term.",
    )
    return proof.have(Eq(mean, cost(i, t)), "The weight cancels.", single)


@lemma("totals.drawn")
def drawn(proof: Proof) -> Fact:
    """So does the total of whoever pays the mean cost. With one expert, the two are equal."""
    _assume_range(proof)
    proof.assume(weight(j, t) > 0, Eq(paid(t + 1), paid(t) + mean), for_all=(j, t))
    proof.assume(Eq(paid(0), 0))
    assume_an_expert(proof)
    proof.example(weight=1, paid=0)
    proof.defined(potential.part.at(i=0))
    return proof.induct(
        T,
        And(x * T <= paid(T), paid(T) <= y * T, Implies(Eq(n, 1), Eq(paid(T), c))),
        "Each day's mean lies within the range.",
        between.at(t=T),
        alone.at(t=T),
    )
