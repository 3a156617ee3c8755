"""Each theorem is a test."""

import pytest

from proofs.language.checker import DECLARED
from proofs.library import lemmas
from reference.bounds import BOUNDS

PUBLIC = """
    ln.one_minus_upper ln.one_minus_lower potential.initial halving.drop halving.mistakes wm.drop
    wm.sandwich wm.mistakes wm.half.drop wm.half.mistakes wm.eta.drop wm.eta.mistakes
    wm.divide.drop wm.divide.mistakes wm.alternating deterministic.lower_bound mwu.potential
    mwu.unit_costs mwu.signed_costs mwu.tuned mwu.tuned_rational mwu.average mwu.no_regret
    rwm.mistakes mwu.second_order mwu.absolute mwu.gains mwu.prior mwu.relative_entropy
    mwu.doubling wm.lazy hedge.regret hedge.hoeffding
"""


@pytest.mark.parametrize("name", lemmas())
def test_theorem(name, checker):
    result = checker.check(lemmas()[name])
    assert result.failure is None
    assert result.status == ("axiom" if name in result.axioms else "proved")
    if not name.startswith(("hedge.", "exp.inverse")):
        assert set(result.axioms) <= {"ln.product", "ln.tangent"}
    assert all(step.reason for step in result.steps)


def test_every_public_name_and_every_bound_is_a_theorem():
    assert {*PUBLIC.split(), *BOUNDS} <= lemmas().keys()


def test_no_lemma_is_left_out_of_the_library():
    listed = set(lemmas().values())
    ours = [each for each in DECLARED if each.argument.__module__.startswith("proofs.lemmas")]
    assert ours
    assert [each.name for each in ours if each not in listed] == []
