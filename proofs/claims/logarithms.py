"""Facts about particular logarithms, each derived in the kernel from the axioms when it is needed."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

import gmpy2
from sympy import Mul, Pow, factorint

from proofs.kernel.terms import SQRT, Apply, Node
from proofs.language import And, Eq, Fact, Proof, Term, ln, term
from proofs.lemmas import logarithm
from reference import reals
from reference.numbers import fraction

_MOST_FACTORS = 40


def enclosure(proof: Proof, number: Fraction, bits: int) -> Fact:
    """Rationals on both sides of ln(number), within about 2^−bits of it.

    Each square root halves the logarithm, until the tangent at 1 is close enough. The roots are
    rounded, and the tangent bound pays for that too.
    """
    known = reals.ln(number).enclose(bits + 64)
    size = ceil(abs(float(known.upper))) + 1
    halvings = bits + 2 * size.bit_length() + 2
    context = gmpy2.context(precision=halvings + 8)
    facts, current = [logarithm.one.at()], number
    for _ in range(halvings):
        root = fraction(context.sqrt(gmpy2.mpq(current)))
        facts += [logarithm.product.at(x=root, y=root), *_between(current, root * root)]
        current = root
    unit = Fraction(1, 2**bits)
    lower = (floor(fraction(known.lower) / unit) - 1) * unit
    upper = (ceil(fraction(known.upper) / unit) + 1) * unit
    return proof.have(
        And(lower <= ln(number), ln(number) <= upper),
        "Take square roots until the tangent at 1 is close enough.",
        *facts,
        *_between(current, Fraction(1)),
    )


def _between(first: Fraction | Term, second: Fraction | Term) -> list[Fact]:
    return [
        logarithm.ratio_upper.at(x=first, y=second),
        logarithm.ratio_upper.at(x=second, y=first),
    ]


def factorisation(proof: Proof, number: Fraction) -> list[Fact]:
    """ln(number) by the logarithms of its primes, if they are few: no enclosure shows ln 4 = 2 ln 2."""
    if max(number.numerator, number.denominator) > 2**_MOST_FACTORS:
        return []
    powers = factorint(number.numerator) | {p: -e for p, e in factorint(number.denominator).items()}
    if powers == {number: 1}:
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
