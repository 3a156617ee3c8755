"""Facts about particular logarithms, each derived from the axioms when it is needed."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

from sympy import Mul, Pow, factorint

from proofs.kernel.terms import SQRT, Apply, Node
from proofs.language import And, Eq, Fact, Proof, Term, ln, term
from proofs.lemmas import logarithm
from reference.arithmetic import reals
from reference.arithmetic.numbers import fraction

_MOST_FACTORS = 200


def enclosure(proof: Proof, number: Fraction, bits: int) -> Fact:
    """Rationals on both sides of ln(number), within about 2^−bits of it.

    Each square root halves the logarithm, until the tangent at 1 is close enough. The roots are
    rounded down for the lower end, and up for the upper.
    """
    known = reals.ln(number).enclose(bits + 64)
    halvings = bits + 2 * ceil(abs(float(known.upper)) + 1).bit_length() + 2
    unit, precision = Fraction(1, 2**bits), halvings + bits + 8
    facts, low, high = [], number, number
    for _ in range(halvings):
        below = fraction(reals.sqrt(low).enclose(precision).lower)
        above = fraction(reals.sqrt(high).enclose(precision).upper)
        facts += [logarithm.product.at(x=root, y=root) for root in (below, above)]
        facts += [logarithm.monotone.at(x=x, y=y) for x, y in ((below**2, low), (high, above**2))]
        low, high = below, above
    lower = (floor(fraction(known.lower) / unit) - 1) * unit
    upper = (ceil(fraction(known.upper) / unit) + 1) * unit
    return proof.have(
        And(lower <= ln(number), ln(number) <= upper),
        "Take square roots until the tangent at 1 is close enough.",
        *facts,
        logarithm.lower.at(x=low),
        logarithm.tangent.at(x=high),
    )


def factorisation(proof: Proof, number: Fraction) -> list[Fact]:
    """ln(number) by its small primes, since no enclosure shows that ln 4 = 2 ln 2."""
    above, below = (factorint(part, limit=1000) for part in number.as_integer_ratio())
    powers = above | {prime: -exponent for prime, exponent in below.items()}
    if powers == {number: 1} or sum(map(abs, powers.values())) > _MOST_FACTORS:
        return []
    facts, reached, total = [logarithm.one.at()], Fraction(1), term(0)
    for prime, exponent in ((int(prime), int(exponent)) for prime, exponent in powers.items()):
        total += exponent * ln(prime)
        for _ in range(abs(exponent)):
            after = reached * prime if exponent > 0 else reached / prime
            facts.append(logarithm.product.at(x=min(reached, after), y=prime))
            reached = after
    return [proof.have(Eq(ln(number), total), "Split it into primes.", *facts)]


def expansion(argument: Node) -> Iterator[Fact]:
    """The logarithm of a product, a reciprocal or a root, by those of its parts."""
    whole, parts = Term(argument), argument.args
    if type(argument) is Mul and len(parts) == 2:
        yield logarithm.product.at(x=Term(parts[0]), y=Term(parts[1]))
    elif type(argument) is Pow and argument.exp == -1:
        parts = (argument.base,)
        yield from (logarithm.product.at(x=Term(argument.base), y=whole), logarithm.one.at())
    elif type(argument) is Apply and parts[0] == SQRT:
        parts = parts[1:]
        yield logarithm.product.at(x=whole, y=whole)
    else:
        return
    for part in parts:
        yield from expansion(part)
