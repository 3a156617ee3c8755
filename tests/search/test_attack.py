import json
import subprocess
import sys
from fractions import Fraction

import pytest

from proofs.search.attack import attack
from proofs.search.audit import audit
from reference import rules
from reference.bounds import BOUNDS

TARGETS = {
    "halving.mistakes": 1,
    "wm.half.mistakes": 0.995,
    "wm.eta.mistakes": 0.95,
    "wm.divide.mistakes": 0.95,
    "mwu.unit_costs": 0.95,
    "mwu.signed_costs": 0.95,
}


@pytest.fixture(scope="module")
def tallies():
    return attack(budget=10)


def test_every_bound_is_tried_and_none_breaks(tallies):
    assert tallies.keys() > BOUNDS.keys() | {"halving.drop", "wm.drop", "mwu.potential"}
    for tally in tallies.values():
        assert tally.cases and not tally.violations and not tally.undecided, tally.theorem
        assert 0.3 < tally.tightness <= 1, tally.theorem


@pytest.mark.parametrize("theorem", TARGETS)
def test_tightness(theorem, tallies):
    tally = tallies[theorem]
    assert tally.tightness >= TARGETS[theorem]
    assert tally.tightest.settings.n >= 2 and len(tally.tightest.values) >= 10


@pytest.mark.parametrize("theorem", BOUNDS)
def test_a_bound_shrunk_below_its_tightest_run_is_violated(theorem, tallies, monkeypatch):
    bound, tally = BOUNDS[theorem], tallies[theorem]
    share = Fraction(tally.tightness * 0.99)

    def shrunk(facts, math):
        level = 0 if facts.beta is not None else facts.expert_score
        level = level if facts.mixture_score is None else facts.mixture_score
        base = bound.measured(facts._replace(score=level, gain=-level), math)
        return base + share * (bound.limit(facts, math) - base)

    monkeypatch.setitem(BOUNDS, theorem, bound._replace(limit=shrunk))
    assert (theorem, False) in [check[:2] for check in audit(tally.tightest)]


def pay_after_update(state, costs, factors):
    weights = state.weights * factors
    return rules.State(weights, state.score + rules.expected_cost(weights, costs))


def minority(weights, advice, tie, where):
    return where(weights.dot(advice) > weights.dot(1 - advice), rules.DOWN, rules.UP)


@pytest.mark.parametrize(
    ("algorithm", "rule", "broken", "theorem"),
    [
        ("halving", "vote", minority, "halving.mistakes"),
        ("halving", "majority_factors", lambda advice, *_: advice * 0, "halving.mistakes"),
        ("wm", "majority_factors", lambda advice, *_: advice * 0 + 1, "wm.drop"),
        ("rwm", "pay_and_update", pay_after_update, "mwu.potential"),
        ("rwm", "linear_factors", lambda costs, eta: eta * costs + 1, "rwm.mistakes"),
        ("hedge", "exponential_factors", lambda c, eta, exp: exp(eta * c), "hedge.regret"),
    ],
)
def test_a_broken_rule_is_found(algorithm, rule, broken, theorem, monkeypatch):
    monkeypatch.setattr(rules, rule, broken)
    tally = attack(algorithm, budget=3)[theorem]
    assert tally.violations and tally.witness


def test_the_command_prints_a_witness_that_replays(mwu, monkeypatch, tmp_path):
    bound = BOUNDS["halving.mistakes"]
    shrunk = bound._replace(limit=lambda facts, math: math.ln(facts.n))
    monkeypatch.setitem(BOUNDS, bound.theorem, shrunk)
    outcome = mwu("attack", "halving", "--budget", 5, "--json")
    found = outcome.json["bounds"][0]
    assert outcome.status == 1 and found["violations"] and isinstance(found["tightness"], float)
    (tmp_path / "witness.json").write_text(json.dumps(found["witness"]))
    assert mwu("run", "halving", tmp_path / "witness.json").status == 1


def test_a_seed_repeats_and_no_folder_is_left(tmp_path):
    def report(seed):
        words = [sys.executable, "-m", "proofs", "attack", "rwm", "--budget", "9", "--seed", seed]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout

    assert report("1") == report("1")
    assert not list(tmp_path.iterdir())


def test_a_negative_budget_is_refused(mwu):
    assert mwu("attack", "--budget", -1).status == 2
