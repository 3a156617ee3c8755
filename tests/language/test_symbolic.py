"""Symbolic vectors, against the exact ones that the learners run on."""

from fractions import Fraction

import pytest

from proofs.language import natural, real, sequence, symbolic, term
from proofs.language.evaluation import Evaluator
from proofs.language.symbolic import SymbolicVector
from reference import Real
from reference.arithmetic import rigorous
from reference.arithmetic.vectors import ExactVector

n, entry = natural("n"), sequence("entry")
VALUES = [Fraction(9, 4), Fraction(1, 4), Fraction(9, 4), Fraction(1)]

FORMULAS = [
    lambda v, x, math: ((x + v) * (v - x) + (x - v) / v - x / -v).total(),
    lambda v, x, math: (v**2 + v**-1 + v**0).dot(2 * v / x),
    lambda v, x, math: math.where(v < x, v, 3).total() + math.where(x <= v, 1, v).total(),
    lambda v, x, math: math.where(v > 1, x, -v).dot(math.where(v >= v * v, 1, 0 * v)),
    lambda v, x, math: math.where(math.equal(v, x), 1, 0 * v).total(),
    lambda v, x, math: math.where(x > 2, v, 5).total() + math.where(1 < 2, v, 5).total(),
    lambda v, x, math: v.largest() + 10 * (-v).largest() + (v - v.largest()).largest(),
    lambda v, x, math: (v / v.total()).dot(v * v.total()),
    lambda v, x, math: (math.sqrt(v) + math.power(v, math.number(-2))).total(),
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_each_operation_means_what_it_does_on_exact_vectors(formula):
    exact = rigorous.at_bits(64)
    expected = formula(ExactVector.of(VALUES), exact.number(1), exact)
    stated = term(formula(SymbolicVector(n, entry), real("x"), symbolic))
    value = Real.of(Evaluator({"n": 4, "x": 1}, lambda _, at: VALUES[at[0]])(stated.node))
    assert value.lower <= expected <= value.upper < expected + Fraction(1, 10**9)


def test_a_total_within_an_entry_has_an_index_of_its_own():
    rows = SymbolicVector(n, lambda j: SymbolicVector(n, lambda k: j * (k + 1)).total())
    assert Evaluator({"n": 3}, None)(rows.total().node) == (0 + 1 + 2) * (1 + 2 + 3)


def test_a_maximum_is_shown_as_one():
    vector = SymbolicVector(n, entry)
    assert repr(vector.largest()) == "max[j<n] entry(j)"
    rows = SymbolicVector(n, lambda j: (vector * j).largest())
    assert repr(rows.total()) == "Σ[j<n] max[k<n] entry(k)·j"
    assert repr(symbolic.where(vector > 0, vector, 0).total()) == "Σ[j<n] max(entry(j), 0)"
