"""The exponential.

Its laws follow from its being the inverse of the logarithm.
"""

from proofs.language import And, Eq, Fact, Proof, axiom, exp, lemma, ln, real
from proofs.lemmas import logarithm, pade
from proofs.lemmas.setting import HALF, eta, k, power, x, y

inverse = axiom("exp.inverse", "The exponential is positive, and the logarithm undoes it.")


@lemma("exp.logarithm")
def of_logarithm(proof: Proof) -> Fact:
    """The exponential undoes the logarithm."""
    proof.assume(x > 0)
    proof.example(x=1)
    return proof.have(
        Eq(exp(ln(x)), x),
        "Both sides have the same logarithm, and the logarithm is increasing.",
        inverse.at(x=ln(x)),
        logarithm.increasing.at(x=x, y=exp(ln(x))),
        logarithm.increasing.at(x=exp(ln(x)), y=x),
    )


@lemma("exp.zero")
def zero(proof: Proof) -> Fact:
    """The exponential starts at 1."""
    return proof.have(Eq(exp(0), 1), "0 is ln 1.", logarithm.one, of_logarithm.at(x=1))


@lemma("exp.sum")
def of_sum(proof: Proof) -> Fact:
    """The exponential turns sums into products."""
    return proof.have(
        Eq(exp(x + y), exp(x) * exp(y)),
        "The product's logarithm is x + y.",
        inverse,
        inverse.at(x=y),
        logarithm.product.at(x=exp(x), y=exp(y)),
        of_logarithm.at(x=exp(x) * exp(y)),
    )


@lemma("exp.negative")
def of_negative(proof: Proof) -> Fact:
    """The exponential of a negative is the reciprocal."""
    proof.defined(inverse)
    return proof.have(Eq(exp(-x), 1 / exp(x)), "x and −x add up to 0.", of_sum.at(y=-x), zero)


@lemma("exp.power")
def of_multiple(proof: Proof) -> Fact:
    """The exponential turns multiples into powers."""
    return proof.induct(
        k,
        Eq(exp(k * x), power(exp(x), k)),
        "Each further x brings one more factor.",
        power,
        zero,
        of_sum.at(x=k * x, y=x),
    )


@lemma("exp.monotone")
def monotone(proof: Proof) -> Fact:
    """The exponential keeps the order of numbers."""
    proof.assume(x <= y)
    proof.example(x=0, y=1)
    return proof.have(
        exp(x) <= exp(y),
        "Otherwise their logarithms would be out of order.",
        inverse,
        inverse.at(x=y),
        logarithm.increasing.at(x=exp(y), y=exp(x)),
    )


@lemma("exp.increasing")
def increasing(proof: Proof) -> Fact:
    """It keeps a strict order too."""
    proof.assume(x < y)
    proof.example(x=0, y=1)
    return proof.have(
        exp(x) < exp(y),
        "Equal values would have equal logarithms.",
        monotone,
        inverse,
        inverse.at(x=y),
    )


@lemma("exp.tangent")
def tangent(proof: Proof) -> Fact:
    """The exponential lies above its tangent at 0."""
    return proof.have(
        exp(x) >= 1 + x,
        "This is ln y ≤ y − 1 at y = exp x.",
        inverse,
        logarithm.tangent.at(x=exp(x)),
    )


@lemma("ln.quadratic_polynomial")
def quadratic_polynomial(proof: Proof) -> Fact:
    """For the eighth root y of 1 − x + x², the lower bound on the logarithm beats −x."""
    proof.assume(y > 0, Eq(y**8, 1 - x + x**2), x >= -1, x <= 1)
    proof.example(x=0, y=1)
    return proof.have(
        -x <= 8 * (1 - 1 / y),
        "This says y ≥ 1/(1 + x/8), or (1 − x + x²)(1 + x/8)⁸ ≥ 1. The left side is 1 plus x² "
        "times a polynomial that is positive on [−1, 1].",
    )


@lemma("hedge.parabola")
def quadratic(proof: Proof) -> Fact:
    """On [−1, 1] the exponential lies below a parabola."""
    proof.assume(x >= -1, x <= 1)
    proof.example(x=1)
    parabola = 1 - x + x**2
    root, is_root = logarithm.eighth_root_of(proof, parabola)
    logarithms = proof.have(
        -x <= ln(parabola),
        "Bound the parabola's logarithm through its eighth root.",
        is_root,
        logarithm.eighth_root.at(y=root),
        quadratic_polynomial.at(y=root),
    )
    return proof.have(
        exp(-x) <= parabola,
        "Were the exponential larger, its logarithm −x would be larger too.",
        logarithms,
        inverse.at(x=-x),
        logarithm.increasing.at(x=parabola, y=exp(-x)),
    )


@lemma("hedge.chord")
def chord(proof: Proof) -> Fact:
    """The exponential is convex: between x = 0 and x = 1, exp(−ηx) lies below its chord."""
    proof.assume(x >= 0, x <= 1)
    proof.example(x=1)
    middle, end = exp(-eta * x), exp(-eta)
    positive = inverse.at(x=-eta * x)
    at_start = proof.have(
        middle * (1 + eta * x) <= 1,
        "At 0 the curve lies above its tangent at x.",
        positive,
        logarithm.lower.at(x=middle),
    )
    at_end = proof.have(
        middle * (1 + eta * x - eta) <= end,
        "And so it does at 1.",
        positive,
        inverse.at(x=-eta),
        logarithm.scaled_ratio.at(x=middle, y=end),
    )
    reason = "Weigh the two by 1 − x and x, and add them. The tangent's slope cancels."
    return proof.have(middle <= 1 - x + x * end, reason, at_start, at_end)


mu = real("mu")


@lemma("hedge.coin")
def hoeffding(proof: Proof) -> Fact:
    """Hoeffding's lemma, for a cost that is 1 with probability μ and otherwise 0."""
    proof.assume(mu >= 0, mu <= 1)
    proof.example(mu=HALF)
    end = exp(-eta)
    mean = 1 - mu + mu * end
    undone = inverse.at(x=-eta)
    positive = proof.have(mean > 0, "It is an average of positive numbers.", undone)
    proof.defined(positive)
    high, low = end / mean, 1 / mean
    tilted = proof.have(
        And(high > 0, low > 0, Eq(mu * high + (1 - mu) * low, 1)),
        "Tilt the two probabilities by the exponential, and normalise.",
        positive,
        undone,
    )
    logarithms = proof.have(
        And(Eq(ln(high), -eta - ln(mean)), Eq(ln(low), -ln(mean))),
        "Take the logarithms of the two tilts.",
        positive,
        undone,
        logarithm.one,
        logarithm.quotient.at(x=end, y=mean),
        logarithm.quotient.at(x=1, y=mean),
    )
    return proof.have(
        And(mean > 0, ln(mean) <= -eta * mu + eta**2 / 8),
        "Put them into Pinsker's inequality.",
        positive,
        tilted,
        logarithms,
        pade.pinsker.at(x=high, y=low, z=-ln(mean)),
    )
