"""A pass needs answers that are wrong for each of the usual wrong neighbours."""

import json

import numpy as np
import pytest

from proofs.conformance import verify, verify_trace
from tests.conformance.subtle import giving

pytestmark = pytest.mark.usefixtures("undiagnosed")

ROWS = giving("probabilities")


def left(report):
    assert report.verdict == "incomplete"
    return {standing.name for standing in report.reach.neighbours if not standing.ruled_out_by}


def test_samples_at_a_small_pinned_rate_do_not_show_the_rule():
    report = verify(
        giving("choices", linear=True), "hedge", eta="0.01", only="long-races", skip="range"
    )
    assert left(report) == {"mwu"}
    assert "the rule of mwu" in str(report)
    assert "give probabilities, weights or log_weights, or unpin --eta" in str(report)


def test_a_few_draws_show_nothing():
    report = verify(lambda case: {"choices": [0] * len(case["costs"])}, "hedge", only="tiny")
    assert {"no-learning", "rate-high", "rate-low", "mwu", "lost-expert"} <= left(report)


def test_right_weights_do_not_vouch_for_the_draws():
    def answer(case):
        return ROWS(case) | {"choices": [0] * len(case["costs"])}

    assert left(verify(answer, "hedge", only="tiny", skip="range")) == {"blind-draws"}


def test_part_of_the_suite_passes_only_with_a_comeback_or_a_waiver():
    assert left(verify(ROWS, "hedge", only="reversal")) == {"lost-expert"}
    assert verify(ROWS, "hedge", only="reversal", skip="range")
    assert verify(ROWS, "hedge", only="comeback/last")


@pytest.mark.usefixtures("lean")
def test_the_votes_of_two_experts_do_not_show_the_rate():
    report = verify(giving("predictions"), "wm", n=2, beta="1/2", skip="range")
    assert left(report) >= {"rate-high", "rate-low"}


def test_one_expert_shows_nothing():
    assert "no-learning" in left(verify(ROWS, "mwu", n=1, skip="range"))


def test_a_wide_tolerance_hides_the_rate():
    assert "rate-high" in left(verify(ROWS, "hedge", tolerance="0.2", eta=1, n=2, skip="range"))


def trace(costs):
    case = {"algorithm": "hedge", "n": 2, "eta": 1, "seed": 1, "costs": costs}
    return case | {"probabilities": ROWS(case)["probabilities"].tolist()}


def test_a_trace_in_which_nothing_is_learned_shows_nothing():
    assert "no-learning" in left(verify_trace(trace([[0, 1]]), "hedge"))
    assert "no-learning" in left(verify_trace(trace([[1, 1]] * 50), "hedge"))


def test_a_trace_earns_range_by_a_comeback():
    assert left(verify_trace(trace([[0, 1]] * 2), "hedge")) == {"lost-expert"}
    assert verify_trace(trace([[0, 1]] * 2), "hedge", skip="range")
    falling = [[0, 1]] * 800
    assert left(verify_trace(trace(falling), "hedge")) == {"lost-expert"}
    assert verify_trace(trace(falling + [[1, 0]] * 810), "hedge").groups["range"] == "pass"


@pytest.mark.parametrize("field", ["probabilities", "choices"])
def test_a_rate_that_is_off_by_the_stated_reach_does_not_pass(field):
    options = {
        "skip": "range",
        "tolerance": "1e-4",
        "only": "long-races" if field == "choices" else "random",
    }
    error = verify(giving(field), "hedge", **options).reach.rate_error
    assert 1e-7 < error <= 0.1
    assert not verify(giving(field, rate=lambda eta: eta * (1 + error)), "hedge", **options)


def test_the_reach_is_in_the_text_and_the_json():
    report = verify(ROWS, "hedge", only="reversal", skip="range")
    assert "reach: 2 experts, up to 84 days, a comeback from 20 nats, a rate off by" in str(report)
    reach = json.loads(json.dumps(report.to_json()))["reach"]
    assert (reach["experts"], reach["days"], reach["nats_behind"]) == ([2, 2], 84, 20)
    assert np.isclose(reach["rate_error"], 1e-8, atol=0)
    assert all(entry["ruled_out_by"].startswith("reversal/") for entry in reach["neighbours"])
