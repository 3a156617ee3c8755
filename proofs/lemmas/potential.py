"""The potential method.

One argument lies behind every bound. The potential is the total weight. It falls when the
algorithm pays, yet it stays above the weight of a good expert. Here the argument stands for any
weights and any factors. It is easier to meet it first on an algorithm: read on, and come back when
a proof cites it.
"""

from collections.abc import Callable
from typing import Any

from proofs.language import And, Eq, Fact, Implies, Or, Proof, Term, lemma, ln, natural, sequence
from proofs.language.facts import Citation
from proofs.language.syntax import Notation
from proofs.lemmas import logarithm, setting, sums
from proofs.lemmas.playing import Played
from proofs.lemmas.setting import HALF, WEIGHT, T, i, j, k, n, power, t, total, x, y

HEADLINE = ("potential.method",)

weight = sequence("weight", 2, shown=WEIGHT)
factor = sequence("factor", 2, shown=Notation("f_{0}^{1:day}", "what a weight is multiplied by"))
fall = sequence("fall", shown=Notation("F_{0}", "what ln Φ loses in t days, at least"))
loss = sequence("loss", shown=Notation("G_{0}", "what expert i's ln w loses in t days, at most"))
drops = sequence("drops", whole=True, shown=Notation("D_{0}", "the drops in the first t days"))


def assume_positive_weights(proof: Proof) -> None:
    proof.assume(weight(j, t) > 0, for_all=(j, t))
    proof.example(weight=1)


def _assume_products(proof: Proof) -> None:
    proof.assume(weight(j, 0) > 0, factor(j, t) > 0, for_all=(j, t))
    proof.assume(Eq(weight(j, t + 1), weight(j, t) * factor(j, t)), for_all=(j, t))
    proof.example(weight=1, factor=1, loss=lambda days: days)


def _assume_falls(proof: Proof) -> None:
    after, before = ln(total(weight, t + 1)), ln(total(weight, t))
    proof.assume(after <= before - (fall(t + 1) - fall(t)), for_all=t)
    proof.example(n=2, fall=lambda days: -days)


def _assume_losses(proof: Proof) -> None:
    proof.assume(ln(factor(i, t)) >= -(loss(t + 1) - loss(t)), for_all=t)
    proof.example(by=[logarithm.one])


@lemma("potential.even")
def even(proof: Proof) -> Fact:
    """If every weight starts at 1, the potential starts at n."""
    proof.assume(Eq(weight(j, 0), 1), for_all=j)
    proof.example(weight=1)
    return proof.add_up(j, Eq(total(weight, 0), n), "n weights of 1 make n.")


@lemma("potential.positive")
def positive(proof: Proof) -> Fact:
    """Weights that start positive and take positive factors stay positive."""
    _assume_products(proof)
    kept = Implies(weight(j, t) > 0, weight(j, t) * factor(j, t) > 0)
    daily = proof.have(kept, "A product of positive numbers is positive.")
    return proof.induct(t, weight(j, t) > 0, "Each day takes such a product.", daily)


@lemma("potential.part")
def part(proof: Proof) -> Fact:
    """A weight is part of the potential, and so their logarithms are in that order too."""
    assume_positive_weights(proof)
    setting.assume_an_expert(proof)
    own, whole = weight(i, t), total(weight, t)
    below = proof.have(
        And(own > 0, own <= whole),
        "No term of the sum is negative.",
        sums.term_at_most.at(a=lambda j: weight(j, t)),
    )
    proof.defined(below)
    return proof.have(
        And(own > 0, own <= whole, ln(own) <= ln(whole)),
        "The logarithm keeps their order.",
        below,
        logarithm.monotone.at(x=own, y=whole),
    )


@lemma("potential.ceiling")
def ceiling(proof: Proof) -> Fact:
    """What the logarithm of the potential loses each day adds up."""
    assume_positive_weights(proof)
    _assume_falls(proof)
    proof.assume(n >= 1)
    proof.defined(*(part.at(i=0, t=days) for days in (0, t, t + 1, T)))
    return proof.induct(
        T, ln(total(weight, T)) <= ln(total(weight, 0)) - (fall(T) - fall(0)), "Add up the days."
    )


@lemma("potential.floor")
def floor(proof: Proof) -> Fact:
    """The logarithm of a weight loses just what the logarithms of its factors take."""
    _assume_products(proof)
    _assume_losses(proof)
    proof.defined(positive.at(j=i, t=T))
    return proof.induct(
        T,
        ln(weight(i, T)) >= ln(weight(i, 0)) - (loss(T) - loss(0)),
        "The logarithm turns each product into a sum.",
        positive.at(j=i, t=T),
        logarithm.product.at(x=weight(i, T), y=factor(i, T)),
    )


@lemma("potential.method")
def method(proof: Proof) -> Fact:
    """The potential cannot fall further than any one weight does, but for its head start."""
    _assume_products(proof)
    _assume_falls(proof)
    _assume_losses(proof)
    setting.assume_an_expert(proof)
    with proof.aside():
        proof.have(weight(j, t) > 0, "Every weight is positive.", positive)
    proof.defined(*(part.at(t=days) for days in (0, t, t + 1)))
    whole, start = ln(total(weight, T)), ln(total(weight, 0))
    under = ln(weight(i, 0)) - (loss(T) - loss(0))
    over = proof.have(whole <= start - (fall(T) - fall(0)), "This is the ceiling.", ceiling)
    below = proof.have(under <= whole, "The weight is part of the potential.", floor, part.at(t=T))
    return proof.have(
        fall(T) - fall(0) <= loss(T) - loss(0) + start - ln(weight(i, 0)),
        "So the floor lies below the ceiling.",
        below,
        over,
    )


def tell_start(proof: Proof, run: Played) -> Fact:
    start = even.at(weight=run.weights)
    return proof.have(Eq(run.potential(0), n), "Every weight starts at 1.", start, run.weights)


def tell_ceiling(
    proof: Proof, run: Played, fallen: Callable[[Term], Term], *by: Citation, start: Any = n
) -> Fact:
    """From a potential that starts at `start`, and from what its logarithm loses in a day."""
    added = ceiling.at(weight=run.weights, fall=fallen)
    claim = ln(run.potential(T)) <= ln(start) - fallen(T)
    return proof.have(claim, "Add up the days.", *by, added, run.score, run.expected)


# A vote needs no logarithms until the end, since its days are of two kinds only.


@lemma("power.empty")
def empty_power(proof: Proof) -> Fact:
    """The empty product is 1."""
    return proof.have(Eq(power(x, 0), 1), "By definition.", power)


@lemma("power.next")
def next_power(proof: Proof) -> Fact:
    """Raising the exponent by one adds a factor."""
    return proof.have(Eq(power(x, k + 1), power(x, k) * x), "By definition.", power)


@lemma("potential.power_ceiling")
def power_ceiling(proof: Proof) -> Fact:
    """If each drop leaves at most the share x of the potential, and no day raises it."""
    after, before = total(weight, t + 1), total(weight, t)
    stays = And(Eq(drops(t + 1), drops(t)), after <= before)
    proof.assume(Or(stays, And(Eq(drops(t + 1), drops(t) + 1), after <= x * before)), for_all=t)
    proof.assume(Eq(drops(0), 0), x >= 0)
    proof.example(weight=1, drops=0, n=1, x=HALF)
    return proof.induct(
        T,
        total(weight, T) <= power(x, drops(T)) * total(weight, 0),
        "A drop puts one more factor on both sides; another day puts none.",
        empty_power,
        next_power.at(k=drops(T)),
    )


@lemma("potential.logarithms")
def logarithms(proof: Proof) -> Fact:
    """The logarithms of a floor and a ceiling that are powers."""
    L = natural("L")
    under, shrunk = power(x, k), power(y, L)
    proof.assume(x > 0, y > 0, n >= 1)
    proof.example(x=HALF, y=HALF, n=2)
    powers = logarithm.of_power.at(), logarithm.of_power.at(x=y, k=L)
    return proof.have(
        Implies(under <= shrunk * n, k * ln(x) <= L * ln(y) + ln(n)),
        "Split the product, and bring the exponents down.",
        *powers,
        logarithm.scaled.at(z=under, y=shrunk, x=n),
    )
