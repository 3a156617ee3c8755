"""Rules from outside the package, in claim, worst and attack."""

import json
from fractions import Fraction
from itertools import product
from typing import Annotated, Any

import mpmath
import pytest

from proofs.claims.settle import claim
from proofs.search.attack import attack
from proofs.search.worst import worst
from reference.algorithm import Algorithm, ProductRule
from reference.bounds import Bound, unit_costs
from reference.feedback import COSTS
from reference.parameters import Number

FALLING = """
import numpy as np

def start(ones):
    return ones

def probabilities(state):
    return state / state.sum()

def update(state, costs, t, eta):
    return state * np.exp(-eta / np.sqrt(t) * costs)
"""


@pytest.fixture
def falling(tmp_path):
    (tmp_path / "falling.py").write_text(FALLING)
    return tmp_path / "falling.py"


def falling_regret(rows):
    """At η = 1, by separate code."""
    weights, paid = [mpmath.mpf(1)] * len(rows[0]), 0
    for day, row in enumerate(rows, 1):
        paid += mpmath.fdot(weights, row) / sum(weights)
        weights = [w * mpmath.exp(-c / mpmath.sqrt(day)) for w, c in zip(weights, row, strict=True)]
    return float(paid - min(map(sum, zip(*rows, strict=True))))


def costs_of(case):
    return [[float(Fraction(cost)) for cost in row] for row in case["costs"]]


def test_a_falling_rate_on_each_days_cost_has_no_root_bound(falling, mwu):
    outcome = mwu("claim", falling, "C <= c + 8 sqrt(T)", "--eta", 1, "--json")
    rows = costs_of(outcome.json["witness"])
    assert outcome.status == 1 and falling_regret(rows) > 8 * len(rows) ** 0.5


def test_the_worst_case_of_a_rule_file(falling, mwu):
    report = mwu("worst", falling, "--eta", 1, "--n", 2, "--days", 5, "--json").json
    most = max(map(falling_regret, product(product((0, 1), repeat=2), repeat=5)))
    assert float(report["value"]["lower"]) == pytest.approx(most)
    assert falling_regret(costs_of(report["witness"])) == pytest.approx(most)


def test_an_attack_on_a_typed_bound(falling, mwu):
    bounds = "--bound", "C - c <= sqrt(T ln n)", "--bound", "C <= T"
    outcome = mwu("attack", falling, "--eta", 1, *bounds, "--budget", 3, "--json")
    broken, true = outcome.json["bounds"]
    rows = costs_of(broken["witness"])
    assert falling_regret(rows) > mpmath.sqrt(len(rows) * mpmath.ln(len(rows[0])))
    assert outcome.status == 1 and true["cases"] and not true["violations"]


def test_an_attack_with_no_bound_gives_the_worst_run_and_no_verdict(falling, mwu):
    outcome = mwu("attack", falling, "--eta", 1, "--budget", 0)
    rows = costs_of(json.loads(outcome.out.partition("Witness: ")[2]))
    ratio = falling_regret(rows) / mpmath.sqrt(len(rows) * mpmath.ln(len(rows[0])))
    assert f"{float(ratio):.4f} √(T ln n)" in outcome.out and "No violation" not in outcome.out


def test_a_rule_whose_digits_double_is_attacked_where_it_has_a_distribution(tmp_path, mwu):
    head = FALLING.partition("def update")[0]
    update = "return state * (1 + eta * (state @ costs / state.sum() - costs))"
    (rule := tmp_path / "prod.py").write_text(f"{head}def update(state, costs, eta):\n    {update}")
    words = "attack", rule, "--bound", "C <= c + ln(n)/eta + eta T", "--budget", 20
    assert mwu(*words, "--given", "eta <= 1/2").status == 0
    assert "is negative" in mwu(*words, "--eta", 2).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--bound", "C <= T"], "name the algorithm"),
        (["mwu", "--bound", "C = T"], "with <= or >="),
        (["wm", "--bound", "M <= T/eta"], "cannot vary eta"),
        (["mwu", "--signed"], "there is none"),
    ],
)
def test_an_attack_refuses_what_it_cannot_ask(words, message, mwu):
    outcome = mwu("attack", *words)
    assert outcome.status == 2 and message in outcome.err


class Dividing(ProductRule):
    name = "dividing"
    feedback = COSTS

    gamma: Annotated[Any, Number("the rate", "γ", 0, 1)]

    def factors(self, costs, math):
        return 1 / (1 + self.gamma * costs * costs)


def too_bold(run, math):
    return run.expert_score + math.ln(run.n)


def test_an_algorithm_of_ones_own_is_not_taken_for_a_known_one(monkeypatch):
    monkeypatch.setattr(Dividing, "bounds", [Bound("dividing.bold", (unit_costs,), too_bold)])
    assert attack(Dividing, budget=2)["dividing.bold"].violations
    assert worst(Algorithm.of(Dividing, 2, gamma=1), 2).value == Fraction(5, 6)
    # True of MWU, and false here, since small costs hardly count.
    answer = claim(Dividing, "C <= (1 + γ)c + ln(n)/γ", given="γ <= 1/2")
    assert answer.verdict == "refuted" and "every γ in (0, ½]" in answer.question.scope
