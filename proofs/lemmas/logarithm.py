"""The logarithm.

Every bound ends by taking logarithms. Two axioms say all that is needed of them: a logarithm turns
products into sums, and lies below its tangent. You may skip ahead, and come back here when a proof
cites one of these facts.
"""

from fractions import Fraction

from proofs.language import And, Eq, Fact, Proof, axiom, lemma, ln, sqrt, term
from proofs.lemmas.setting import HALF, k, power, x, y, z

HEADLINE = ("ln.one_minus_upper", "ln.one_minus_lower")

CURVATURE = Fraction(9, 10)

product = axiom("ln.product", "The logarithm of a product is the sum of the logarithms.")
tangent = axiom("ln.tangent", "The logarithm lies below its tangent at 1.")


@lemma("ln.one")
def one(proof: Proof) -> Fact:
    """The logarithm of 1 is 0."""
    return proof.have(Eq(ln(1), 0), "1 = 1·1, so ln 1 is its own double.", product.at(x=1, y=1))


@lemma("ln.quotient")
def quotient(proof: Proof) -> Fact:
    """The logarithm of a quotient is the difference of the logarithms."""
    proof.assume(x > 0, y > 0)
    proof.example(x=1, y=2)
    return proof.have(
        Eq(ln(x / y), ln(x) - ln(y)), "x is the product of x/y and y.", product.at(x=x / y)
    )


@lemma("ln.ratio_upper")
def ratio_upper(proof: Proof) -> Fact:
    """A logarithm grows by at most the relative change of its argument."""
    proof.assume(x > 0, y > 0)
    proof.example(x=1, y=2)
    return proof.have(
        ln(y) <= ln(x) + y / x - 1,
        "The difference is ln(y/x), which lies below the tangent.",
        quotient.at(x=y, y=x),
        tangent.at(x=y / x),
    )


@lemma("ln.scaled_ratio")
def scaled_ratio(proof: Proof) -> Fact:
    """The tangent at x, with its denominator cleared."""
    proof.assume(x > 0, y > 0)
    proof.example(x=1, y=2)
    return proof.have(x * (ln(y) - ln(x)) <= y - x, "Multiply by x.", ratio_upper)


@lemma("ln.monotone")
def monotone(proof: Proof) -> Fact:
    """The logarithm keeps the order of positive numbers."""
    proof.assume(x > 0, x <= y)
    proof.example(x=1, y=2)
    return proof.have(
        ln(x) <= ln(y), "Going from y down to x is a change of at most 0.", ratio_upper.at(x=y, y=x)
    )


@lemma("ln.increasing")
def increasing(proof: Proof) -> Fact:
    """The logarithm keeps strict order too."""
    proof.assume(x > 0, x < y)
    proof.example(x=1, y=2)
    return proof.have(
        ln(x) < ln(y), "Going from y down to x is a negative change.", ratio_upper.at(x=y, y=x)
    )


@lemma("ln.lower")
def lower(proof: Proof) -> Fact:
    """The tangent at 1, turned round, bounds the logarithm from below."""
    proof.assume(x > 0)
    proof.example(x=2)
    return proof.have(
        ln(x) >= 1 - 1 / x, "Go from x to 1, where the logarithm is 0.", ratio_upper.at(y=1), one
    )


@lemma("ln.positive")
def positive(proof: Proof) -> Fact:
    """Above 1 the logarithm is positive."""
    proof.assume(x > 1)
    proof.example(x=2)
    return proof.have(ln(x) > 0, "It is at least 1 − 1/x, and 1/x is below 1.", lower)


@lemma("ln.nonnegative")
def nonnegative(proof: Proof) -> Fact:
    """From 1 on the logarithm is not negative."""
    proof.assume(x >= 1)
    proof.example(x=2)
    return proof.have(ln(x) >= 0, "It is at least 1 − 1/x, and 1/x is at most 1.", lower)


@lemma("ln.power")
def of_power(proof: Proof) -> Fact:
    """A power of a positive number is positive, and its exponent comes out of the logarithm."""
    proof.assume(x > 0)
    proof.example(x=2)
    shown = proof.induct(
        k,
        And(power(x, k) > 0, Eq(ln(power(x, k)), k * ln(x))),
        "Each further factor x adds ln x.",
        power,
        one,
        product.at(x=power(x, k), y=x),
    )
    proof.defined(shown)
    return shown


@lemma("ln.one_minus_upper", notes="Maheshwari, “Analysis”")
def one_minus_upper(proof: Proof) -> Fact:
    """The upper estimate of ln(1 − x)."""
    proof.assume(x < 1)
    proof.example(x=HALF)
    below = proof.have(
        ln(1 - x) <= (1 - x) - 1, "ln lies below its tangent at 1.", tangent.at(x=1 - x)
    )
    return proof.have(ln(1 - x) <= -x, "The ones cancel.", below)


@lemma("ln.eighth_root")
def eighth_root(proof: Proof) -> Fact:
    """The lower bound 1 − 1/y is good near 1, so apply it to a root, which is nearer."""
    proof.assume(y > 0)
    proof.example(y=2)
    squarings = [product.at(x=factor, y=factor) for factor in (y, y**2, y**4)]
    eightfold = proof.have(
        Eq(ln(y**8), 8 * ln(y)), "Each of three squarings doubles the logarithm.", *squarings
    )
    return proof.have(
        ln(y**8) >= 8 * (1 - 1 / y), "Bound ln y from below.", eightfold, lower.at(x=y)
    )


def eighth_root_of(proof: Proof, value: object) -> tuple[object, Fact]:
    root = sqrt(sqrt(sqrt(value)))
    return root, proof.have(
        And(root > 0, Eq(root**8, value)), "Three square roots make an eighth root."
    )


@lemma("ln.one_minus_polynomial")
def one_minus_polynomial(proof: Proof) -> Fact:
    """For the eighth root y of 1 − x, that lower bound beats a parabola."""
    proof.assume(y > 0, Eq(y**8, 1 - x), x >= -HALF, x <= HALF)
    proof.example(x=0, y=1)
    level = sum((y**exponent for exponent in range(2, 8)), 1 + y)
    falling = sum(((8 - exponent) * y**exponent for exponent in range(2, 7)), 8 + 7 * y) + y**7
    large = proof.have(y >= Fraction(917, 1000), "y⁸ is at least ½, and 0.917⁸ is just below ½.")
    mean = proof.have(
        falling <= Fraction(496, 100) * level,
        "The quotient of the sums is a mean of 8, 7, …, 1 that leans further to the small end as "
        "y grows. At y = 0.917 it is 4.95.",
        large,
    )
    grown = proof.have(
        y * level >= Fraction(552, 100), "This grows with y. At y = 0.917 it is 5.524.", large
    )
    gap = CURVATURE * y * level**2 - falling
    positive = proof.have(gap >= 0, "0.9·5.52 is above 4.96.", mean, grown)
    factored = proof.have(
        Eq(y * (8 * (1 - 1 / y) + x + CURVATURE * x**2), (y - 1) ** 2 * gap),
        "Put 1 − y⁸ for x, and take out the factor y − 1 twice.",
    )
    return proof.have(
        -x - CURVATURE * x**2 <= 8 * (1 - 1 / y), "Neither factor is negative.", positive, factored
    )


@lemma("ln.one_minus_sharp")
def one_minus_sharp(proof: Proof) -> Fact:
    """A lower estimate of ln(1 − x), with 9/10 where the notes have 1.

    The tenth to spare is what lets a rational rate stand in for the irrational tuned one.
    """
    proof.assume(x >= -HALF, x <= HALF)
    proof.example(x=HALF)
    root, is_root = eighth_root_of(proof, 1 - x)
    return proof.have(
        -x - CURVATURE * x**2 <= ln(1 - x),
        "The parabola lies below the bound that the eighth root gives.",
        is_root,
        eighth_root.at(y=root),
        one_minus_polynomial.at(y=root),
    )


@lemma("ln.one_minus_lower", notes="Maheshwari, “Analysis”")
def one_minus_lower(proof: Proof) -> Fact:
    """The lower estimate of ln(1 − x)."""
    proof.assume(x >= -HALF, x <= HALF)
    proof.example(x=HALF)
    sharper = proof.have(
        -x - CURVATURE * x**2 <= ln(1 - x),
        "For the eighth root y of 1 − x, ln(1 − x) = 8 ln y ≥ 8(1 − 1/y), which lies above this.",
        one_minus_sharp,
    )
    return proof.have(-x - x**2 <= ln(1 - x), "x² is not negative.", sharper)


@lemma("ln.scaled")
def scaled(proof: Proof) -> Fact:
    """Keeping at most the share x adds at most ln x to the logarithm."""
    proof.assume(y > 0, z > 0, z <= y * x)
    proof.example(x=HALF, y=2, z=1)
    ordered = monotone.at(x=z, y=y * x)
    return proof.have(ln(z) <= ln(y) + ln(x), "Split the product.", ordered, product.at(x=y, y=x))


@lemma("ln.shrink_upper")
def shrink_upper(proof: Proof) -> Fact:
    """Losing a share x or more lowers the logarithm by x or more."""
    proof.assume(y > 0, z > 0, z <= y * (1 - x))
    proof.example(x=HALF, y=2, z=1)
    reason = "The logarithm changes by at most the relative change."
    return proof.have(ln(z) <= ln(y) - x, reason, ratio_upper.at(x=y, y=z))


@lemma("ln.shrink_lower")
def shrink_lower(proof: Proof) -> Fact:
    """Losing a small share x lowers the logarithm by little more than x."""
    proof.assume(y > 0, Eq(z, y * (1 - x)), x >= -HALF, x <= HALF)
    proof.example(x=HALF, y=2, z=1)
    reason, split = "Split the product, and estimate ln(1 − x).", product.at(x=y, y=1 - x)
    return proof.have(ln(z) >= ln(y) - x - CURVATURE * x**2, reason, split, one_minus_sharp)


def literal_power(proof: Proof, base: Fraction | int, exponent: int) -> Fact:
    """ln(baseᵉ) = e·ln base for given numbers, by squaring and multiplying."""
    products, reached, number = [], 1, term(base)
    for digit in f"{exponent:b}"[1:]:
        products.append(product.at(x=number**reached, y=number**reached))
        reached *= 2
        if digit == "1":
            products.append(product.at(x=number**reached, y=number))
            reached += 1
    return proof.have(
        Eq(ln(number**exponent), exponent * ln(number)),
        "Build the power up by squaring and multiplying.",
        *products,
    )


@lemma("ln.four_thirds", notes="Maheshwari, “Bounding number of mistakes”")
def four_thirds(proof: Proof) -> Fact:
    """Where the constant 2.41 comes from: 1/log₂(4/3) is just below it."""
    ratio = Fraction(4, 3)
    twos, ratios = literal_power(proof, 2, 100), literal_power(proof, ratio, 241)
    return proof.have(
        100 * ln(2) <= 241 * ln(ratio),
        "3²⁴¹·2¹⁰⁰ ≤ 4²⁴¹, a fact about whole numbers.",
        twos,
        ratios,
        monotone.at(x=term(2) ** 100, y=term(ratio) ** 241),
    )
