"""The exponential, as the inverse of the logarithm, and the two estimates that Hedge needs."""

from proofs.language import And, Eq, Fact, Proof, axiom, exp, lemma, ln, real
from proofs.lemmas import logarithm, pade
from proofs.lemmas.setting import HALF, eta, x, y

inverse = axiom("exp.inverse", "The exponential is positive, and the logarithm undoes it.")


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
    shares = proof.have(
        And(
            (1 - x) * (1 - middle * (1 + eta * x)) >= 0,
            x * (end - middle * (1 + eta * x - eta)) >= 0,
        ),
        "Weigh the two gaps by 1 − x and x.",
        at_start,
        at_end,
    )
    return proof.have(middle <= 1 - x + x * end, "Add them; the tangent's slope cancels.", shares)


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
