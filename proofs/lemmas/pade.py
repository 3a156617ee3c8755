"""A finer bound on the logarithm.

Hoeffding's constant 1/8 needs a bound that is exact to third order at 1. No fixed root of the
tangent bound is that exact. So take k square roots, see the error halve each time, and let k grow.
"""

from proofs.language import And, Eq, Fact, Proof, Term, floor, lemma, ln, real, sqrt
from proofs.language.definitions import define, recursive
from proofs.language.syntax import Notation
from proofs.lemmas import logarithm
from proofs.lemmas.setting import HALF, eta, k, power, x, y, z


def rational(value: Term) -> Term:
    return (value - 1) * (5 * value + 1) / (2 * value * (value + 2))


surplus = define(
    "surplus",
    (x,),
    ln(x) - rational(x),
    shown=Notation("h({0})", "what the logarithm exceeds its rational estimate by"),
)
distance = define(
    "distance", (x,), (x - 1) ** 2 / x, shown=Notation("G({0})", "a squared distance from 1")
)
root = recursive(
    "root",
    (x, k),
    x,
    lambda root: sqrt(root(x, k)),
    shown=Notation("r({0}, {1})", "the number after so many square roots"),
)


@lemma("pade.rough")
def rough(proof: Proof) -> Fact:
    """The tangent bound leaves an error of second order."""
    proof.assume(x > 0)
    proof.example(x=2)
    close = proof.have(
        1 - 1 / x - rational(x) >= -distance(x),
        "The left side is −3(x − 1)²/(2x(x + 2)).",
        distance,
    )
    return proof.have(
        And(distance(x) >= 0, surplus(x) >= -distance(x)),
        "ln x is at least 1 − 1/x.",
        close,
        logarithm.lower,
        surplus,
        distance,
    )


@lemma("pade.halving")
def halving(proof: Proof) -> Fact:
    """Going to the square root y of x at least halves the surplus, and quarters the distance."""
    proof.assume(y > 0, Eq(x, y * y))
    proof.example(x=4, y=2)
    estimates = proof.have(
        rational(x) <= 2 * rational(y), "The difference is (y − 1)⁴ times a positive fraction."
    )
    quartered = distance(x) >= 4 * distance(y)
    return proof.have(
        And(surplus(x) >= 2 * surplus(y), quartered),
        "The logarithm itself halves exactly.",
        estimates,
        logarithm.product.at(x=y),
        surplus,
        proof.have(quartered, "(y + 1)² ≥ 4y.", distance),
    )


@lemma("ln.pade")
def pade(proof: Proof) -> Fact:
    """The logarithm lies above (x − 1)(5x + 1)/(2x(x + 2))."""
    proof.assume(x > 0)
    proof.example(x=2)
    reached, scale = root(x, k), power(2, k)
    roots = proof.induct(
        k, And(reached > 0, scale >= k + 1), "Roots stay positive, and 2ᵏ outgrows k.", root, power
    )
    next_root = proof.have(
        And(
            surplus(reached) >= 2 * surplus(root(x, k + 1)),
            distance(reached) >= 4 * distance(root(x, k + 1)),
            Eq(power(2, k + 1), 2 * scale),
        ),
        "Take one more root.",
        roots,
        halving.at(x=reached, y=root(x, k + 1)),
        root,
        power,
    )
    first = proof.have(
        And(Eq(root(x, 0), x), Eq(power(2, 0), 1)), "No root is taken yet.", root, power
    )
    scaled = proof.induct(
        k,
        And(surplus(x) >= scale * surplus(reached), distance(x) >= scale**2 * distance(reached)),
        "Each root doubles the one scale, and quadruples the other.",
        first,
        roots,
        next_root,
    )
    shrinking = proof.have(
        scale * surplus(x) >= -distance(x),
        "Use the rough bound at the k-th root.",
        scaled,
        roots,
        rough.at(x=reached),
    )
    vanishing = proof.have(
        (k + 1) * surplus(x) >= -distance(x), "2ᵏ is at least k + 1.", shrinking, roots, rough
    )
    nonnegative = proof.have(
        surplus(x) >= 0,
        "This holds for every k, and a negative surplus would break it once k is large enough.",
        vanishing.at(k=floor(-distance(x) / surplus(x))),
        rough,
    )
    return proof.have(ln(x) >= rational(x), "That is the claim.", nonnegative, surplus)


slope, mu = real("s"), real("mu")


@lemma("ln.entropy_lower")
def entropy_lower(proof: Proof) -> Fact:
    """x ln x lies above a family of lines, one for each s."""
    proof.assume(x > 0)
    proof.example(x=2)
    line = (1 + slope) * (x - 1) - slope**2 * (x + 2) / 6
    square = proof.have(
        x * rational(x) >= line, "The difference is (3(x − 1) − s(x + 2))²/(6(x + 2))."
    )
    above = proof.have(x * ln(x) >= x * rational(x), "Multiply the bound on ln x by x.", pade)
    return proof.have(x * ln(x) >= line, "Chain the two.", square, above)


@lemma("ln.pinsker")
def pinsker(proof: Proof) -> Fact:
    """Pinsker's inequality for a coin μ, tilted by x and y whose logarithms differ by η."""
    proof.assume(mu >= 0, mu <= 1, x > 0, y > 0, Eq(mu * x + (1 - mu) * y, 1))
    proof.assume(Eq(ln(x), z - eta), Eq(ln(y), z))
    proof.example(mu=HALF, x=1, y=1, z=0, eta=0)
    heads = proof.have(
        mu * x * (z - eta) >= mu * ((1 - eta / 2) * (x - 1) - eta**2 * (x + 2) / 24),
        "Take the line with s = −η/2 at x, and multiply by μ.",
        entropy_lower.at(s=-eta / 2),
    )
    tails = proof.have(
        (1 - mu) * y * z >= (1 - mu) * ((1 + eta / 2) * (y - 1) - eta**2 * (y + 2) / 24),
        "Take the line with s = η/2 at y, and multiply by 1 − μ.",
        entropy_lower.at(x=y, s=eta / 2),
    )
    return proof.have(
        z >= eta * mu - eta**2 / 8, "Add the two; the tilted probabilities sum to 1.", heads, tails
    )
