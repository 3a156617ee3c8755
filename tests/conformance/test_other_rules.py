"""Rules beyond a plain product, and users' own, as the reference."""

import math
import random
import shlex

import numpy as np
import pytest

from proofs.conformance import vectors, verify, verify_trace
from reference.algorithm import Algorithm, ProductRule
from reference.algorithms.majority import VotingRule
from reference.errors import InputError
from reference.feedback import COSTS
from reference.parameters import Rate
from tests.conformance.subtle import giving, sums
from tests.reference import rule_files

# Enough to earn a pass, without the long runs.
PART = {"only": ["reversal", "random", "digits", "large-rate", "comeback"]}


def softmax(logs):
    weights = np.exp(logs - np.max(logs, axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def anytime(case, lag=0):
    days = np.arange(1, len(case["costs"]) + 1)[:, None]
    rates = case["eta"] / np.sqrt(np.maximum(days - lag, 1))
    return {"probabilities": softmax(-rates * sums(np.array(case["costs"])))}


def share(case, others=False):
    n, alpha, rows = case["n"], case["alpha"], []
    shares = [1 / n] * n
    for costs in case["costs"]:
        rows.append(shares)
        least = min(costs)
        kept = [p * math.exp(case["eta"] * (least - c)) for p, c in zip(shares, costs, strict=True)]
        total = sum(kept)
        pools = [(1 - w / total) / (n - 1) if others and n > 1 else 1 / n for w in kept]
        shares = [
            (1 - alpha) * w / total + alpha * pool for w, pool in zip(kept, pools, strict=True)
        ]
    return {"probabilities": rows}


def blend(case, loss=None):
    forecasts, outcomes = np.array(case["forecasts"]), np.array(case["outcomes"])
    lose = {"square": np.square, "absolute": abs}[loss or case["loss"]]
    shares = softmax(-case["eta"] * sums(lose(forecasts - outcomes[:, None])))
    said = (shares * forecasts).sum(axis=1)
    return {"predictions": said, "total_loss": float(lose(said - outcomes).sum())}


def only(field, implementation):
    return lambda case: {field: implementation(case)[field]}


def drawn(implementation):
    def answer(case):
        draw, rows = random.Random(case["seed"]).choices, implementation(case)["probabilities"]
        return {"choices": [draw(range(case["n"]), row)[0] for row in rows]}

    return answer


def with_prior(case):
    logs = np.log(case["prior"]) - case["eta"] * sums(np.array(case["costs"]))
    return {"log_weights": logs}


@pytest.mark.parametrize(
    ("algorithm", "implementation", "options"),
    [
        ("anytime", anytime, {}),
        ("share", share, {}),
        ("share", share, {"alpha": "0.01", "eta": 2, **PART, "only": ["reversal", "comeback"]}),
        ("ewa", only("predictions", blend), {}),
        ("ewa", only("total_loss", blend), {"loss": "absolute", "skip": "range"}),
        ("hedge", with_prior, {"prior": ["1/6", "1/3", "1/2"]}),
    ],
)
@pytest.mark.usefixtures("lean")
def test_right_code_passes(algorithm, implementation, options):
    assert verify(implementation, algorithm, **options)


@pytest.mark.parametrize(("algorithm", "rows"), [("anytime", anytime), ("share", share)])
def test_right_draws_alone_earn_a_pass(algorithm, rows):
    assert verify(drawn(rows), algorithm, only=["steady-draws", "comeback"])


@pytest.mark.parametrize(
    ("algorithm", "implementation", "options"),
    [
        ("anytime", giving("probabilities"), {}),
        ("anytime", lambda case: anytime(case, lag=1), {}),
        ("share", giving("probabilities"), {}),
        ("share", lambda case: share(case, others=True), {}),
        ("share", lambda case: share(case | {"alpha": 1 / 64}), {}),
        ("share", lambda case: share(case | {"alpha": case["alpha"] or 0.01}), {}),
        ("share", lambda case: share(case | {"alpha": max(case["alpha"], 1e-9)}), {}),
        (
            "share",
            lambda case: share(case | {"alpha": case["alpha"] * (case["alpha"] > 1e-16)}),
            {},
        ),
        ("ewa", lambda case: blend(case, "absolute"), {}),
        ("ewa", only("total_loss", lambda case: blend(case, "square")), {"loss": "absolute"}),
        ("hedge", giving("probabilities"), {"prior": ["1/6", "1/3", "1/2"]}),
    ],
)
@pytest.mark.usefixtures("undiagnosed")
def test_a_neighbour_fails(algorithm, implementation, options):
    assert (
        verify(implementation, algorithm, only=["random", "extreme"], **options).verdict == "fail"
    )


@pytest.mark.parametrize("algorithm", ["anytime", "share", "ewa"])
def test_exact_vectors_are_traces_that_pass(algorithm):
    exported = vectors(algorithm, exact=True, n=2, days=3)
    traces = [vector for vector in exported if vector["group"] == "logic"]
    assert verify_trace(traces, algorithm, tolerance="1e-36", skip="range")
    assert not verify_trace(traces, algorithm, tolerance="1e-45", skip="range")


def test_blends_are_judged_in_the_units_of_their_range():
    trace = {"n": 2, "eta": 4, "range": [10, 30], "forecasts": [[10, 20]] * 2, "outcomes": [10, 15]}
    second = 10 + 10 / (1 + math.e)
    assert verify_trace(trace | {"predictions": [15, second + 1.9e-8]}, "ewa", skip="range")
    [failure] = verify_trace(trace | {"predictions": [15, second + 2.1e-8]}, "ewa").failures
    assert failure.day == 2
    assert float(failure.finding.expected) == pytest.approx(second)


@pytest.fixture
def rule(tmp_path):
    def write(source):
        (path := tmp_path / "my rule.py").write_text(source)
        return path

    return write


def test_draws_alone_tell_an_optimistic_rule_from_hedge(rule):
    def answer(case):
        costs, dice = np.array(case["costs"]), np.random.default_rng(case["seed"])
        guesses = np.vstack([0 * costs[0], costs[:-1]])
        shares = softmax(-case["eta"] * (sums(costs) + guesses))
        return {"choices": (shares[:, 0] <= dice.random(len(costs))).astype(int)}

    report = verify(answer, rule(rule_files.OPTIMISTIC), only="levered-draws/seesaw")
    assert not report.failures
    assert any("hedge" in each.text and each.ruled_out_by for each in report.reach.neighbours)


def test_a_rule_file_is_a_reference(rule):
    report = verify(share, rule(rule_files.SHARE), alpha="0.01", **PART)
    assert report
    names = {standing.name for standing in report.reach.neighbours}
    assert {"hedge", "alpha-high", "rate-low", "lost-expert"} <= names
    assert "share" not in names  # which is the same rule


def test_a_failure_against_a_rule_file_is_shrunk_and_replays(mwu, rule, tmp_path):
    (mine := tmp_path / "mine.py").write_text(
        "def answer(case):\n    return {'weights': [[1] * case['n']] * len(case['costs'])}"
    )
    command = ("verify", rule(rule_files.FLOOR), "--set", "floor=0.05", "--only", "random")
    [failure] = mwu(*command, "--python", f"{mine}:answer", "--json").json["failures"]
    case = failure["case"]
    assert (case["algorithm"], case["floor"], case["n"], len(case["costs"])) == (
        "my rule.py",
        0.05,
        2,
        2,
    )
    assert mwu(*shlex.split(failure["replay"])[1:]).status == 1


def test_a_rule_file_gets_no_rate_that_it_is_not_defined_on(rule):
    assert verify(giving("probabilities", linear=True), rule(rule_files.LINEAR), **PART)


def test_a_case_without_a_right_answer_leaves_the_verdict_open(rule):
    source = rule_files.LINEAR.replace("eta * costs", "eta * costs * ones.sum() / 3")
    source = source.replace("costs, eta", "costs, eta, ones")
    report = verify(lambda case: {"skip": "none"}, rule(source), only="many")
    assert report.verdict == "incomplete"
    assert "the reference has no answer" in str(report)


def test_a_number_of_unknown_range_must_be_given(rule):
    with pytest.raises(InputError, match="--set alpha="):
        verify(share, rule(rule_files.SHARE))


class Dividing(ProductRule):
    name = "dividing"
    feedback = COSTS
    eta: Rate

    def factors(self, costs, math):
        return 1 / (1 + self.eta * costs)


def test_an_algorithm_from_outside_is_a_reference():
    def dividing(case):
        return {"log_weights": -sums(np.log1p(case["eta"] * np.array(case["costs"])))}

    assert verify(dividing, Dividing, **PART)
    assert verify(giving("probabilities", linear=True), Dividing, only="tiny").verdict == "fail"
    vector = next(vectors(Dividing))
    assert vector["probabilities"][1] == pytest.approx([5 / 9, 4 / 9])
    assert Algorithm.of(Dividing, 2, eta=vector["eta"]).eta == 0.25


def test_another_kind_of_vote_is_refused():
    class Unanimous(VotingRule):
        name = "unanimous"

        def predict(self, state, values, math):
            return math.where(state.weights.dot(1 - values) > 0, 0, 1)

    with pytest.raises(InputError, match="not a weighted majority"):
        verify(giving("predictions"), Unanimous)
