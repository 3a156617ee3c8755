"""Each theorem is a test."""

from pathlib import Path

import pytest

from proofs.language.checker import DECLARED
from proofs.library import lemmas
from reference.bounds import BOUNDS

# A weaker bound or a stronger condition would still be proved, so the public statements are pinned.
PINNED = Path(__file__).with_name("statements.txt").read_text(encoding="utf-8")
PUBLIC = dict(line.split(": ", 1) for line in PINNED.splitlines())


@pytest.mark.parametrize("name", lemmas())
def test_theorem(name, checker):
    result = checker.check(lemmas()[name])
    assert result.failure is None
    assert result.status == ("axiom" if name in result.axioms else "proved")
    if not name.startswith(("hedge.", "exp.", "weights.", "anytime.", "share.", "ewa.")):
        assert set(result.axioms) <= {"ln.product", "ln.tangent"}
    assert all(step.reason for step in result.steps)


@pytest.mark.parametrize("name", sorted({*PUBLIC, *BOUNDS}))
def test_a_public_theorem_says_what_it_said(name, checker):
    assert checker.check(lemmas()[name]).statement == PUBLIC[name]


def test_no_lemma_is_left_out_of_the_library():
    listed = set(lemmas().values())
    ours = [each for each in DECLARED if each.argument.__module__.startswith("proofs.lemmas")]
    assert ours
    assert [each.name for each in ours if each not in listed] == []
