"""The bound on false alarms."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from proofs.conformance import verify
from proofs.conformance.adapters.answers import read_answer
from proofs.conformance.judging import sampling
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Plan
from proofs.conformance.suite.truth import Truth
from reference.algorithm import Algorithm
from reference.cases import Case
from tests.conformance import faults
from tests.conformance.learners import FixedSeed
from tests.conformance.subtle import giving

pytestmark = pytest.mark.usefixtures("undiagnosed")


def tally(observed, mean, variance, trials):
    counts = (np.array([[value]], float) for value in (observed, mean, mean, variance, trials))
    return sampling.Tally(*counts, [("", trials)], [""])


@pytest.mark.parametrize(
    "chances",
    [
        [Fraction(1, 3)] * 150,
        [Fraction(1, 1000)] * 60,
        [Fraction(1, 10), Fraction(4, 5)] * 60,
        [Fraction(1, 200), Fraction(199, 200)] * 40,
    ],
    ids=["even", "rare", "uneven", "nearly certain"],
)
def test_the_exact_chance_of_an_alarm_is_within_its_share(chances):
    law = [Fraction(1)]
    for chance in chances:
        pairs = zip([*law, 0], [0, *law], strict=True)
        law = [missed * (1 - chance) + hit * chance for missed, hit in pairs]
    mean, trials = float(sum(chances)), len(chances)
    variance = float(sum(chance * (1 - chance) for chance in chances))
    tallies = (tally(count, mean, variance, trials) for count in range(trials + 1))
    alarm = sum(p for p, counts in zip(law, tallies, strict=True) if sampling.unlikely(counts))
    assert 0 < alarm < sampling.ALARM


def test_the_shares_add_up_to_less_than_a_billionth():
    assert (4 * sampling.MOST_ANSWERS + 100) * sampling.ALARM < 1e-9
    most_repeats = suite(Plan.of("rwm", days=1, eta="0.1"))
    assert sum(len(check.probes) for check in most_repeats) < sampling.MOST_ANSWERS / 2


@pytest.mark.parametrize("test", [sampling._echo, sampling._evenness])
@pytest.mark.parametrize("chances", [[1 / 2], [0.02], [0.1, 0.9, 0.5]])
def test_honest_tosses_show_a_pattern_no_more_often_than_allowed(test, chances, monkeypatch):
    monkeypatch.setattr(sampling, "_threshold", lambda each: math.log(2 * each.size / 0.05))
    chances, generator = np.resize(chances, 800), np.random.default_rng(0)
    alarms = [test(1.0 * (generator.random(800) < chances), chances, 0) for _ in range(100)]
    assert sum(map(bool, alarms)) <= 5


def test_an_honest_coin_is_called_unfair_within_its_share():
    alarm = sum(math.comb(256, heads) for heads in range(257) if sampling.is_unfair(heads, 256))
    assert 0 < Fraction(alarm, 2**256) < sampling.ALARM


@pytest.mark.parametrize("field", ["choices", "predictions", "mistakes"])
def test_a_rivals_own_draws_give_no_evidence_against_it_on_average(field):
    advice, outcomes = [[0, 1], [0, 1], [1, 0], [0, 1]], np.array([0, 0, 0, 1])
    cases = (
        Case(Algorithm.of("rwm", 2, eta=eta), np.array(advice), outcomes) for eta in (0.5, 0.1)
    )
    truth, rival = map(Truth, cases)
    mean = 0
    for choices in itertools.product((0, 1), repeat=4):
        said = np.array([row[choice] for row, choice in zip(advice, choices, strict=True)])
        fields = {"choices": choices, "predictions": said, "mistakes": (said != outcomes).sum()}
        answer = read_answer(truth.case.settings, 4, {field: fields[field]})
        nats = sampling.evidence(truth, [answer], rival.shares, 1e-9)
        mean += rival.shares[range(4), choices].prod() * math.exp(nats)
    assert 0.999 < mean <= 1


def test_a_surprise_is_the_relative_entropy():
    assert tally(10, 5, 2.5, 10).surprises()[0, 0] == pytest.approx(10 * math.log(2))


def test_a_short_horizon_is_made_up_for_by_repeats():
    implementation = faults.FreshRandomNumbers.giving("choices")
    report = verify(implementation, "mwu", days=20, only="equal-draws/n3")
    assert "runs with different seeds" in report.failures[0].finding.message


def test_a_sampled_total_tells_the_rules_apart_at_a_small_pinned_rate():
    options = {"eta": "0.1", "only": "close-races"}
    report = verify(faults.OtherRule.giving("mistakes"), "rwm", **options)
    assert report.verdict == "fail"


@pytest.mark.usefixtures("lean")
def test_a_right_sampler_is_not_blamed_for_a_wrong_rule():
    report = verify(faults.OtherRule.giving("weights choices"), "mwu", skip="range")
    assert report.groups == {"logic": "fail", "range": "skipped", "sampling": "pass"}


def test_a_fixed_seed_under_a_short_horizon_is_untested_and_not_failed():
    report = verify(FixedSeed.giving("choices"), "mwu", days=20, only="equal-draws/n3")
    assert report.verdict == "incomplete"


def tilted(case):
    """Off by too little for one run to prove."""
    return giving("choices", odds=lambda shares: shares * 0 + 1 / 2)(case)


def test_draws_that_look_odd_are_run_again():
    [failure] = verify(tilted, "hedge", only="shaped-draws/tilt").failures
    assert "runs with different seeds" in failure.finding.message
    assert "--only shaped-draws/tilt " in failure.replay


def test_runs_that_share_a_seed_are_not_pooled_in_following_up():
    report = verify(lambda case: tilted(case | {"seed": 1}), "hedge", only="shaped-draws/tilt")
    assert report.verdict == "incomplete"


def test_a_generator_with_a_short_period_fails():
    def answer(case):
        draws = np.random.default_rng(case["seed"]).permutation(999) % case["n"]
        return {"choices": np.resize(draws, len(case["costs"]))}

    [failure] = verify(answer, "hedge", only="equal-draws/n3").failures
    assert "the draws repeat themselves after 999 days" in failure.finding.message
