"""The proofs are about the code: break a rule or shrink a bound, and `mwu prove` fails."""

import json

import pytest

from tests.mutation.mutants import copy_project, python_in, rewrite

PAID = "paid = state.score + expected_cost(state.weights, costs)"
CHANGES = {
    "nothing": ("rules", "UP = 1", "UP = 1", "wm.half.mistakes"),
    "the default factor": ("rules", "Fraction(1, 2)", "Fraction(1, 3)", "wm.half.mistakes"),
    "the factor 1 − η": ("rules", "return 1 - eta\n", "return 1 - eta / 2\n", "wm.eta.mistakes"),
    "the linear factor": ("rules", "1 - eta * costs", "1 + eta * costs", "mwu.signed_costs"),
    "Hedge's factor": ("rules", "exp(-eta * costs)", "exp(eta * costs)", "hedge.regret"),
    "the vote's direction": ("rules", "up > down, UP", "up > down, DOWN", "wm.mistakes"),
    "who is penalised": ("rules", "* wrong(advice, outcome)", "* advice", "halving.mistakes"),
    "mistakes go uncounted": ("rules", "where(erred, 1, 0)", "where(erred, 0, 0)", "wm.mistakes"),
    "laziness is ignored": ("rules", "where(erred, factors, 1)", "factors", "wm.lazy"),
    "the expected cost": ("rules", " / weights.total()", "", "mwu.unit_costs"),
    "scoring after the update": (
        "rules",
        PAID,
        PAID.replace("state.weights", "state.weights * factors"),
        "mwu.second_order",
    ),
    "a rule branches in Python": (
        "rules",
        "where(erred, 1, 0)",
        "(prediction != outcome)",
        "wm.mistakes",
    ),
    "2.41 to 2.40": ("bounds", "Fraction(241, 100)", "Fraction(240, 100)", "wm.half.mistakes"),
    "a condition is dropped": ("bounds", "run.eta <= HALF", "run.eta <= 1", "rwm.mistakes"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_prove_notices(change, tmp_path):
    module, old, new, theorem = CHANGES[change]
    copy_project(tmp_path)
    path = tmp_path / "reference" / f"{module}.py"
    source = path.read_text(encoding="utf-8")
    assert source.count(old) == 1
    rewrite(path, source.replace(old, new))
    done = python_in(tmp_path, "-m", "proofs", "prove", theorem, "--json")
    statuses = {each["name"]: each["status"] for each in json.loads(done.stdout)["theorems"]}
    if old == new:
        assert (done.returncode, statuses[theorem]) == (0, "proved")
    else:
        assert done.returncode == 1
        assert statuses.get(theorem, "failed") == "failed"
