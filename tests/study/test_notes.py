"""Each theorem's default page is the notes' own argument, with the notes' constants."""

import re

import pytest

from proofs.study import contents, terminal
from proofs.study.derivation import Derivation

DROP = "v^t ≠ o^t ⇒ Φ^(t+1) ≤ "
LIU = "(1 − η/(2(1 + η)))"  # corrected, by erratum.liu_step_3
LIU_LOG = "ln(2(1 + η)/(2 + η))"
LINES = {
    "halving.mistakes": ["Φ¹ = n", f"{DROP}Φ^t/2", "1 ≤ Φ^(T+1) ≤ (½)^M·n", "M ≤ log₂ n"],
    "wm.half.mistakes": [
        "Φ¹ = n",
        f"{DROP}¾·Φ^t",
        "Φ^(T+1) ≤ (¾)^M·Φ¹",
        "Φ^(T+1) ≤ (¾)^M·n",
        "wᵢ^(T+1) ≥ (½)^m",
        "(½)^m ≤ Φ^(T+1) ≤ (¾)^M·n",
        "−m ≤ M log₂(¾) + log₂ n",
        "−M log₂(¾) ≤ m + log₂ n",
        "M log₂(4/3) ≤ m + log₂ n",
        "M ≤ 2.41(m + log₂ n)",
    ],
    "wm.eta.mistakes": [
        "(1 − η)^m ≤ Φ^(T+1) ≤ (1 − η/2)^M·n",
        "−η − η² ≤ ln(1 − η) ≤ −η",
        "M ≤ 2(1 + η)m + (2/η) ln n",
    ],
    "wm.divide.mistakes": [
        "Φ¹ = n",
        f"{DROP}{LIU}·Φ^t",
        f"Φ^(T+1) ≤ {LIU}^M·Φ¹",
        f"Φ^(T+1) ≤ {LIU}^M·n",
        f"(1/(1 + η))^m ≤ Φ^(T+1) ≤ {LIU}^M·n",
        "−m ≤ (ln n)/ln(1 + η) + M·(ln((2 + η)/(2(1 + η)))/ln(1 + η))",
        f"−m ≤ (ln n)/ln(1 + η) − M·({LIU_LOG}/ln(1 + η))",
        f"M·({LIU_LOG}/ln(1 + η)) ≤ m + (ln n)/ln(1 + η)",
        f"M ≤ (ln(1 + η)/{LIU_LOG})(m + (ln n)/ln(1 + η))",
        "M ≤ 2(1 + η)(m + (ln n)/η)",
    ],
    "mwu.unit_costs": ["Φ¹ = n", "Φ^(t+1) = Φ^t·(1 − η·E^t)", "C ≤ (ln n)/η + (1 + η)c"],
    "mwu.signed_costs": ["Φ¹ = n", "Φ^(t+1) = Φ^t·(1 − η·E^t)", "C ≤ (ln n)/η + ηT + c"],
    "mwu.tuned": [
        "C ≤ (ln n)/η + ηT + c",
        "(ln n)/η = √(T ln n)",
        "ηT = √(T ln n)",
        "C ≤ 2√(T ln n) + c",
    ],
    "mwu.average": ["C ≤ 2√(T ln n) + c", "C/T ≤ 2√((ln n)/T) + c/T"],
}


def page(shelf, name):
    return Derivation(shelf, name, full=False)


@pytest.mark.parametrize("name", LINES)
def test_each_line_of_the_notes_is_a_step_in_its_order(shelf, name):
    steps = [str(claim) for line in page(shelf, name).lines for claim in line.claims]
    assert [step for step in steps if step in LINES[name]] == LINES[name]


def test_the_notes_theorems_fit_on_two_screens(shelf):
    for name in (name for name in contents.MAIN if shelf.results[name].lemma.notes):
        text = "\n".join(terminal.derivation(page(shelf, name)))
        assert text[text.index("Proof") : text.index("Axioms")].count("\n") <= 48, name


def test_no_main_theorem_only_points_to_a_lemma(shelf):
    assert [name for name in sorted(contents.MAIN) if len(page(shelf, name).lines) < 2] == []


def test_side_conditions_are_shown_when_asked_for(shelf):
    brief, full = page(shelf, "wm.half.mistakes"), Derivation(shelf, "wm.half.mistakes")
    assert [str(each) for each in brief.hypotheses] == ["i < n", "β = ½"]
    assert len(full.hypotheses) == 5
    assert len(brief.lines) < len(full.lines) == len(full.result.steps)
    assert "are 0 or 1" in "\n".join(terminal.derivation(brief))


def test_a_day_is_never_called_j(shelf):
    for name in shelf.results:
        text = "\n".join(terminal.derivation(Derivation(shelf, name)))
        assert not re.search(r"Σ\[j(=|<[Tt]\b)|\^\(?j\b", text), name
