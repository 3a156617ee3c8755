import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from fractions import Fraction
from math import log

import pytest

from proofs.search import campaigns, workers
from proofs.search.attack import attack
from proofs.search.audit import audit
from proofs.search.workers import parallel_map
from reference.algorithms.halving import HalvingRule
from reference.algorithms.hedge import HedgeRule
from reference.algorithms.linear import LinearFactors
from reference.algorithms.majority import VotingRule
from reference.algorithms.share import ShareRule
from reference.bounds import BOUNDS
from reference.cases import Case
from reference.errors import UndecidedError

TARGETS = {
    "halving.mistakes": 1,
    "wm.half.mistakes": 0.995,
    "wm.eta.mistakes": 0.95,
    "wm.divide.mistakes": 0.95,
    "mwu.unit_costs": 0.95,
    "mwu.signed_costs": 0.95,
    "hedge.tuned": 0.9,
    "anytime.regret": 0.8,
    "share.tracking": 0.9,
}


@pytest.fixture(scope="module")
def tallies():
    return attack(budget=2)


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


@pytest.mark.parametrize(
    ("theorem", "case", "share"),
    [
        # One mistake, on a tie, where the better expert makes none.
        ("wm.half.mistakes", {"algorithm": "wm", "advice": [[1, 0]], "outcomes": [0]}, 1 / 2.41),
        # The mean cost is 5/8, which is 3/8 above the better expert's.
        (
            "hedge.hoeffding",
            {"algorithm": "hedge", "eta": 1, "costs": [[0.25, 1]]},
            3 / 8 / (log(2) + 1 / 8),
        ),
        # The mean gain is 3/8 below the better expert's.
        (
            "mwu.gains",
            {"algorithm": "mwu", "eta": 0.5, "gains": [[0.25, 1]]},
            3 / 8 / (1 / 2 + 2 * log(2)),
        ),
    ],
)
def test_tightness_is_the_part_of_the_allowance_that_a_run_took(theorem, case, share):
    outcomes = audit(Case.from_json({"n": 2, **case}))
    assert max(each.share for each in outcomes if each.theorem == theorem) == pytest.approx(share)


@pytest.mark.parametrize("theorem", BOUNDS)
@pytest.mark.parametrize("slack", [Fraction(1, 1000), Fraction(-1, 1000)])
def test_a_bound_is_violated_once_it_is_moved_past_the_run(theorem, slack, tallies):
    bound = BOUNDS[theorem]
    shift = -slack if theorem == "mwu.gains" else slack  # a gain is bounded from below
    moved = bound._replace(theorem="moved", limit=lambda *facts: bound.measured(*facts) + shift)
    outcomes = audit(tallies[theorem].tightest, [moved])
    assert {each.holds for each in outcomes if each.theorem == "moved"} == {slack > 0}


def minority(rule, state, advice, math):
    return math.where(state.weights.dot(advice) > state.weights.dot(1 - advice), 0, 1)


@pytest.mark.parametrize(
    ("algorithm", "owner", "method", "broken", "theorem"),
    [
        ("halving", VotingRule, "predict", minority, "halving.mistakes"),
        ("halving", VotingRule, "factors", lambda rule, costs, _: costs * 0, "halving.mistakes"),
        ("wm", VotingRule, "factors", lambda rule, costs, _: costs * 0 + 1, "wm.drop"),
        ("rwm", LinearFactors, "factors", lambda rule, c, _: 1 - rule.eta / 2 * c, "rwm.potential"),
        ("rwm", LinearFactors, "factors", lambda rule, c, _: rule.eta * c + 1, "rwm.mistakes"),
        (
            "hedge",
            HedgeRule,
            "factors",
            lambda rule, c, math: math.exp(rule.eta * c),
            "hedge.regret",
        ),
    ],
)
def test_a_broken_rule_is_found(algorithm, owner, method, broken, theorem, monkeypatch):
    monkeypatch.setattr(owner, method, broken)
    monkeypatch.setattr(campaigns, "_SPLITS", campaigns._SPLITS[:2])
    monkeypatch.setattr(campaigns, "_RACES", campaigns._RACES[:2])
    tally = attack(algorithm, budget=1)[theorem]
    assert tally.violations and tally.witness


def test_the_command_prints_a_witness_that_replays(mwu, monkeypatch, tmp_path):
    shrunk = BOUNDS["halving.mistakes"]._replace(limit=lambda facts, math: math.ln(facts.n))
    monkeypatch.setattr(HalvingRule, "bounds", [shrunk])
    monkeypatch.setattr("proofs.cli.attack.parallel_map", lambda **_: nullcontext(map))
    outcome = mwu("attack", "halving", "--budget", 5, "--json")
    found = outcome.json["bounds"][0]
    assert outcome.status == 1 and found["violations"] and isinstance(found["tightness"], float)
    (tmp_path / "witness.json").write_text(json.dumps(found["witness"]))
    assert mwu("run", "halving", tmp_path / "witness.json").status == 1


def test_a_seed_repeats_in_workers_that_are_not_forked(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "_CONTEXT", multiprocessing.get_context("spawn"))
    monkeypatch.setattr(workers, "cores", lambda: 2)

    def figures(mapper):
        found = attack("rwm", budget=20, seed=1, mapper=mapper).values()
        return [(each.theorem, each.cases, each.tightness) for each in found]

    with parallel_map(1) as mapper:
        assert figures(mapper) == figures(map)
    assert not list(tmp_path.iterdir())


def test_workers_start_from_any_thread(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)

    def magnitudes():
        with parallel_map() as mapper:
            return list(mapper(abs, [-1, 2, -3]))

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(magnitudes).result() == [1, 2, 3]


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
def test_ctrl_c_ends_the_workers_and_leaves_nothing(tmp_path):
    words = [sys.executable, "-m", "proofs", "attack", "--budget", "100000"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        words, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while not list(tmp_path.glob("*/*")) and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.read() == "mwu: interrupted\n"  # it ends once no worker holds it
    assert process.returncode == 130 and not list(tmp_path.iterdir())


def answers(case):
    return {each.theorem: each.holds for each in audit(Case.from_json({"n": 2, **case}))}


def test_enclosures_find_a_fault_near_their_last_bit_and_confirm_no_equation(monkeypatch):
    def factors(rule, costs, math):
        return math.exp(-rule.eta * costs) * (1 + Fraction(1, 2**120))

    case = {"algorithm": "share", "eta": 1, "alpha": 0.5, "costs": [[0, 1]]}
    right = {"share.potential": None, "share.carried": True, "share.tracking": True}
    assert answers(case) == right
    monkeypatch.setattr(ShareRule, "factors", factors)
    assert answers(case) == right | {"share.potential": False}


def test_a_rational_rule_is_held_to_its_lemma_exactly(monkeypatch):
    def factors(rule, costs, math):
        return 1 - rule.eta * costs + Fraction(1, 2**1000)

    case = {"algorithm": "mwu", "eta": 0.5, "costs": [[0, 1]]}
    assert answers(case)["mwu.potential"] is True
    monkeypatch.setattr(LinearFactors, "factors", factors)
    assert answers(case)["mwu.potential"] is False


def test_the_report_says_what_it_could_not_confirm(mwu):
    found = {
        each["theorem"]: each
        for each in mwu("attack", "share", "--budget", 0, "--json").json["bounds"]
    }
    assert found["share.potential"]["unconfirmed"] and not found["share.tracking"]["unconfirmed"]


def test_a_rate_that_makes_a_weight_negative_is_no_crash(mwu):
    assert mwu("attack", "mwu", "--eta", 2, "--budget", 0).status in (0, 3)


def die(_):
    signal.raise_signal(getattr(signal, "SIGKILL", signal.SIGTERM))


def test_a_killed_worker_ends_the_search_with_an_error(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    with pytest.raises(UndecidedError, match="worker process was killed"), parallel_map() as mapper:
        list(mapper(die, range(3)))
    assert not multiprocessing.active_children()


def test_an_interrupt_while_the_workers_start_is_not_lost(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "_in_order", lambda *_: signal.raise_signal(signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), parallel_map():
        pass
    signal.signal(signal.SIGINT, handler)


def test_a_negative_budget_is_refused(mwu):
    assert mwu("attack", "--budget", -1).status == 2
