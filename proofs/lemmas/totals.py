"""Weighted means, and the range of the totals.

These hold whatever the rule, and `mwu claim` draws on them.
"""

from proofs.language import And, Eq, Fact, Implies, Proof, Sum, lemma
from proofs.lemmas import potential, setting
from proofs.lemmas.linear import paid
from proofs.lemmas.potential import weight
from proofs.lemmas.setting import T, cost, i, j, n, over_days, t, total, weighted, x, y, z
from proofs.lemmas.sums import b

SAMPLES = [{"n": 1}]

whole, mean, c = total(weight), setting.mean(weight), over_days(cost(i, t))


def _assume_weights(proof: Proof) -> Fact:
    potential.assume_positive_weights(proof)
    proof.assume(n >= 1)
    proof.example(n=1, x=0, y=1)
    proof.defined(alive := potential.part.at(i=0))
    return alive


@lemma("mean.line")
def line(proof: Proof) -> Fact:
    """What lies below a line at each expert's cost lies, on average, below it at the mean cost."""
    alive = _assume_weights(proof)
    proof.assume(z * b(j, t) <= x + y * cost(j, t), for_all=j)
    proof.example(b=0, cost=0, z=1)
    left = z * weighted(weight, b)
    summed = proof.add_up(j, left <= x * whole + y * weighted(weight), "Weigh the experts.")
    return proof.have(left <= whole * (x + y * mean), "Take out the potential.", summed, alive)


@lemma("totals.mean")
def between(proof: Proof) -> Fact:
    """A weighted mean lies within the range of its terms."""
    alive, paid = _assume_weights(proof), weighted(weight)
    setting.assume_costs(proof, x, y)
    summed = proof.add_up(j, And(x * whole <= paid, paid <= y * whole), "Weigh each cost's range.")
    return proof.have(And(x <= mean, mean <= y), "Divide by the potential.", summed, alive)


@lemma("totals.alone")
def alone(proof: Proof) -> Fact:
    """With one expert, the mean cost is that expert's."""
    _assume_weights(proof)
    proof.assume(Eq(n, 1))
    single = proof.have(
        Eq(Sum(weight(j, t) * cost(j, t), j, 1) / Sum(weight(j, t), j, 1), cost(0, t)),
        "A sum of one term is that term, and the weight cancels.",
    )
    return proof.have(Eq(mean, cost(0, t)), "The sums have one term.", single)


@lemma("totals.expert")
def expert(proof: Proof) -> Fact:
    """An expert's total lies within T times the range of the costs, and so bounds its squares."""
    setting.assume_costs(proof, x, y)
    proof.example(x=0, y=1)
    return proof.induct(
        T,
        And(x * T <= c, c <= y * T, over_days(cost(i, t) ** 2) <= (x + y) * c - x * y * T),
        "On each day, (cost − x)(y − cost) is not negative.",
    )


@lemma("totals.drawn")
def drawn(proof: Proof) -> Fact:
    """So does the total of whoever pays the mean cost. With one expert, the two are equal."""
    _assume_weights(proof)
    setting.assume_costs(proof, x, y)
    proof.assume(Eq(paid(0), 0), Eq(paid(t + 1), paid(t) + mean), i < n, for_all=t)
    proof.example(paid=0, i=0)
    return proof.induct(
        T,
        And(x * T <= paid(T), paid(T) <= y * T, Implies(Eq(n, 1), Eq(paid(T), c))),
        "Each day's mean lies within the range.",
        between.at(t=T),
        alone.at(t=T),
    )
