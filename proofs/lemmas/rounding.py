"""Rounding errors.

Whole runs are played in floating point, with a bound on the error. These are the inequalities
behind that bound. They say what given errors can add up to. That NumPy commits no larger ones is
tested, not proved.
"""

from proofs.language import And, Eq, Fact, Proof, lemma, ln, real, recursive, sequence
from proofs.language.syntax import Notation
from proofs.lemmas import logarithm
from proofs.lemmas.setting import HALF, epsilon, j, k, over_experts, t, x, y

HEADLINE = ("rounding.expected_cost", "rounding.vote")
SAMPLES = [
    {
        "slip": [HALF / 4, -HALF / 2],
        "charge": [1, 1, -1],
        "true_weight": [1 + HALF / 4, HALF, HALF / 2],
        "rounded_weight": [1, HALF, HALF / 2],
    }
]

g, near_x, near_y = real("g"), real("u"), real("v")

slip = sequence("slip", shown=Notation("δ_{0}", "the relative error of one step"))
true = sequence("true_weight", shown=Notation("w_{0}", "an expert's true weight"))
rounded = sequence("rounded_weight", shown=Notation("v_{0}", "an expert's computed weight"))
charge = sequence("charge", shown=Notation("c_{0}", "an expert's cost, or the side that it is on"))
drifted = recursive(
    "drifted",
    (k,),
    1,
    lambda drifted: drifted(k) * (1 + slip(k)),
    shown=Notation("ρ_{0}", "a computed product over the true one, after so many steps"),
)


@lemma("rounding.step")
def step(proof: Proof) -> Fact:
    """A relative error of at most ε moves a logarithm by at most ε/(1 − ε)."""
    proof.assume(epsilon < 1, x >= -epsilon, x <= epsilon)
    proof.example(epsilon=0, x=0)
    most = epsilon / (1 - epsilon)
    return proof.have(
        And(ln(1 + x) >= -most, ln(1 + x) <= most),
        "ln(1 + x) lies between x/(1 + x) and x.",
        logarithm.lower.at(x=1 + x),
        logarithm.tangent.at(x=1 + x),
    )


@lemma("rounding.drift")
def drift(proof: Proof) -> Fact:
    """The relative errors of a product's steps add up in its logarithm."""
    proof.assume(epsilon < 1)
    proof.assume(And(slip(t) >= -epsilon, slip(t) <= epsilon), for_all=(t,))
    proof.example(epsilon=0, slip=0)
    most = k * (epsilon / (1 - epsilon))
    shown = proof.induct(
        k,
        And(drifted(k) > 0, ln(drifted(k)) >= -most, ln(drifted(k)) <= most),
        "Each step adds the logarithm of its own error.",
        drifted,
        step.at(x=slip(k)),
        logarithm.one,
        logarithm.product.at(x=drifted(k), y=1 + slip(k)),
    )
    proof.defined(shown)
    return shown


@lemma("rounding.odds")
def odds(proof: Proof) -> Fact:
    """Multiplying the odds by at most g² raises a probability by at most (g − 1)/2."""
    proof.assume(g >= 1, x >= 0, x <= 1, y >= 0, y <= 1, y * (1 - x) <= g**2 * x * (1 - y))
    proof.example(g=1, x=0, y=0)
    return proof.have(y <= x + (g - 1) / 2, "The most is (g − 1)/(g + 1), at x = 1/(g + 1).")


@lemma("rounding.share")
def share(proof: Proof) -> Fact:
    """If x grows and y shrinks by a factor of at most g, x's share rises by at most (g − 1)/2."""
    proof.assume(g >= 1, x >= 0, y >= 0, x + y > 0, near_x >= 0, near_y >= 0, near_x + near_y > 0)
    proof.assume(near_x <= g * x, y <= g * near_y)
    proof.example(g=1, x=1, y=1, u=1, v=1)
    before, after = x / (x + y), near_x / (near_x + near_y)
    crossed = proof.have(near_x * y <= (g * x) * (g * near_y), "Multiply the last two hypotheses.")
    grown = proof.have(
        after * (1 - before) <= g**2 * before * (1 - after), "Divide by both totals.", crossed
    )
    return proof.have(
        after <= before + (g - 1) / 2,
        "So the odds grow by at most g².",
        grown,
        odds.at(x=before, y=after),
    )


def _assume_charges(proof: Proof) -> None:
    proof.example(charge=1, true_weight=1, rounded_weight=1)
    proof.assume(And(charge(j) >= -1, charge(j) <= 1), for_all=(j,))


@lemma("rounding.expected_cost")
def expected_cost(proof: Proof) -> Fact:
    """Weights within a factor g of the true ones raise the expected cost by at most g − 1.

    Negate the costs to see that they lower it by no more.
    """
    _assume_charges(proof)
    proof.assume(
        And(true(j) >= 0, rounded(j) >= 0, rounded(j) <= g * true(j), true(j) <= g * rounded(j)),
        for_all=(j,),
    )
    proof.assume(g >= 1, over_experts(true(j)) > 0, over_experts(rounded(j)) > 0)
    proof.example(g=1, n=1)
    sums = [(over_experts(w(j)), over_experts(w(j) * charge(j))) for w in (true, rounded)]
    (up, down), (near_up, near_down) = ((whole + paid, whole - paid) for whole, paid in sums)
    exact, computed = (paid / whole for whole, paid in sums)
    signs = And(up >= 0, down >= 0, near_up >= 0, near_down >= 0)
    claims = signs, near_up <= g * up, down <= g * near_down
    split = "Split each weight w into w(1 + c) and w(1 − c), neither of which is negative."
    parts = [proof.add_up(j, claim, split) for claim in claims]
    before, after = up / (up + down), near_up / (near_up + near_down)
    doubled = And(Eq(exact, 2 * before - 1), Eq(computed, 2 * after - 1))
    shares = proof.have(doubled, "The expected cost is twice the first share, less 1.")
    risen = proof.have(
        after <= before + (g - 1) / 2,
        "So the first part's share rises little.",
        *parts,
        share.at(x=up, y=down, u=near_up, v=near_down),
    )
    return proof.have(computed <= exact + g - 1, "Double that.", shares, risen)


@lemma("rounding.vote")
def vote(proof: Proof) -> Fact:
    """A computed lead of more than ε times the computed potential is a true lead."""
    _assume_charges(proof)
    error = rounded(j) - true(j)
    proof.assume(And(error <= epsilon * rounded(j), -error <= epsilon * rounded(j)), for_all=(j,))
    proof.assume(over_experts(rounded(j) * charge(j)) > epsilon * over_experts(rounded(j)))
    proof.example(epsilon=0, n=1)
    computed, exact = (over_experts(w(j) * charge(j)) for w in (rounded, true))
    each = proof.have(error * charge(j) <= epsilon * rounded(j), "A side is at most 1 in size.")
    summed = proof.add_up(
        j, computed - exact <= epsilon * over_experts(rounded(j)), "Add up the errors.", each
    )
    return proof.have(exact > 0, "The lead exceeds its error.", summed)
