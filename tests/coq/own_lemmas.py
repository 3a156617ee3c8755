"""A user's lemmas, which between them take each way through the printer and the search."""

from fractions import Fraction

from proofs.language import And, Eq, Implies, Ne, Not, Or, Sum, flag, lemma, natural, real, sequence
from proofs.language.definitions import define, recursive
from proofs.language.syntax import exp, floor, ln, sqrt, where

x, y, z = real("x"), real("y"), real("z")
i, k, n = natural("i"), natural("k"), natural("n")
a, choice = sequence("a"), sequence("choice", whole=True)


@lemma('my.names *) "(* ')
def names(proof):
    """Neither *) nor " nor (* ends a comment."""
    words = [real(name) for name in ("fun", "R", "sum", "1st", "h0_", "a b", "a_b", "θ′", "名")]
    proof.assume(*(word > 0 for word in words))
    return proof.have(sum(words) > 0, "")


@lemma("my.signs")
def signs(proof):
    product = proof.have(Eq(x * y - (x - y), -(-y * x) + y - x), "")
    return proof.have(Eq(-y - (-1 - y), -(-y * -1) + y + 1), "", product.at(x=-1))


@lemma("my.naturals")
def naturals(proof):
    proof.assume(Or(k + 1 < n * n, Not(Ne(k, 7))), Implies(k > 7, Eq(n, k)))
    general = proof.have(Implies(i < n, abs(i - n) >= 1), "")
    count = where(x > 0, k**2 + 1, Sum(choice(i) * 2, i, k))
    return proof.have(Implies(count < n, abs(count - n) >= 1), "", general.at(i=count))


@lemma("my.large")
def large(proof):
    proof.assume(n >= 2**70)
    general = proof.have(k + 1 > k, "")
    return proof.have(And(n > 10**6, Not(Eq(n, 3))), "", general.at(k=10**9))


gap = define("my.gap", (k, n), k - n)
doubled = recursive("my.doubled", (k,), 1, lambda f: 2 * f(k) + where(a(k) > 0, 1, 0), whole=True)


@lemma("my.definitions")
def definitions(proof):
    proof.assume(a(i) >= 0, for_all=i)
    proof.assume(Eq(doubled(n), 7))
    proof.example(n=2, a=lambda i: i + 1)
    grows = proof.induct(k, doubled(k) > k, "", doubled)
    return proof.have(And(doubled(k) >= k + 1, Implies(gap(k, n) > 0, gap(k, n) >= 1)), "", grows)


@lemma("my.built_in")
def built_in(proof):
    on = flag("on")
    proof.assume(x >= exp(1), y <= ln(3), y >= 1, on)
    proof.example(x=3, y=Fraction(21, 20))
    proof.assume(x > 0)
    proof.defined()
    return proof.have(And(floor(y) >= 1 - y, Eq(sqrt(y) ** -2 * y, where(on, 1, 0))), "")


@lemma("my.algebra")
def algebra(proof):
    steps = [
        x**2 + y**2 >= 2 * x * y,
        x**4 - 4 * x + 3 >= 0,
        x**6 - x + 1 > 0,
        Implies(And(x * y > 0, y * z > 0), x * z > 0),
        Implies(And(x > 0, y > 0), x / y + y / x >= 2),
        Implies(And(x >= 0, y >= 0), sqrt(x * y) <= (x + y) / 2),
        Implies(And(x <= y, y <= x), Eq(x**3, y**3)),
        x**2 + y**2 + z**2 >= x * y + y * z + z * x,
        (x * y + z) ** 2 <= (x**2 + 1) * (y**2 + z**2),
    ]
    return proof.have(And(*steps), "", *(proof.have(step, "") for step in steps))
