from fractions import Fraction

import pytest

from proofs.claims.prove.constants import enclosure, factorisation
from proofs.language import Checker, Eq, KernelError, Proof, ln
from reference.arithmetic import reals


@pytest.mark.parametrize("number", [Fraction(2), Fraction(3, 4), Fraction(10**30)])
def test_an_enclosure_is_narrow_and_rests_on_the_axioms_alone(number):
    proof, value, step = Proof(Checker()), reals.ln(number).lower, Fraction(1, 10**6)
    fact = enclosure(proof, number, 24)
    theorem = proof.theorem(proof.have(abs(ln(number) - value) < step, "", fact))
    assert theorem.axioms == {"ln.product", "ln.tangent"} and not theorem.assumptions
    with pytest.raises(KernelError):
        proof.have(ln(number) > value + step, "", fact)


def test_factorisation_shows_an_equality():
    proof, number = Proof(Checker()), Fraction(8, 9)
    facts = factorisation(proof, number)
    assert proof.theorem(proof.have(Eq(ln(number), 3 * ln(2) - 2 * ln(3)), "", *facts)).axioms
    with pytest.raises(KernelError):
        proof.have(Eq(ln(number), 3 * ln(2) - ln(3)), "", *facts)
