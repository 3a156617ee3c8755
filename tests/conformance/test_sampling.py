"""The bound on false alarms."""

import math
from fractions import Fraction

import numpy as np
import pytest

from proofs.conformance import verify
from proofs.conformance.judging import sampling
from proofs.conformance.suite.checks import suite
from proofs.conformance.suite.plan import Plan
from tests.conformance import faults
from tests.conformance.learners import FixedSeed


def tally(observed, mean, trials):
    counts = (np.array([[value]], float) for value in (observed, mean, mean, trials))
    return sampling.Tally(*counts, [sampling._Days("", trials, trials, slice(None))], [("", "")])


@pytest.mark.parametrize(
    "chances",
    [[Fraction(1, 3)] * 150, [Fraction(1, 1000)] * 60, [Fraction(1, 10), Fraction(4, 5)] * 60],
    ids=["even", "rare", "uneven"],
)
def test_the_exact_chance_of_an_alarm_is_within_its_share(chances):
    law = [Fraction(1)]
    for chance in chances:
        pairs = zip([*law, 0], [0, *law], strict=True)
        law = [missed * (1 - chance) + hit * chance for missed, hit in pairs]
    mean, trials = float(sum(chances)), len(chances)
    alarm = sum(p for count, p in enumerate(law) if sampling.unlikely(tally(count, mean, trials)))
    assert 0 < alarm < sampling.ALARM


def test_the_shares_add_up_to_less_than_a_billionth():
    assert 2 * sampling.MOST_ANSWERS * sampling.ALARM < 1e-9
    most_repeats = suite(Plan.of("rwm", days=1, eta="0.1"))
    assert sum(len(check.probes) for check in most_repeats) < sampling.MOST_ANSWERS / 2


def test_a_surprise_is_the_relative_entropy():
    assert tally(10, 5, 10).surprises()[0, 0] == pytest.approx(10 * math.log(2))


def test_a_short_horizon_is_made_up_for_by_repeats():
    implementation = faults.FreshRandomNumbers.giving("choices")
    report = verify(implementation, "mwu", days=20, only="equal-draws/n3")
    assert "runs with different seeds" in report.failures[0].finding.message


def test_a_sampled_total_tells_the_rules_apart_at_a_small_pinned_rate():
    options = {"eta": "0.1", "only": "close-races"}
    report = verify(faults.OtherRule.giving("mistakes"), "rwm", **options)
    assert report.verdict == "fail"
    assert "samples alone may not tell" in str(report)


def test_a_right_sampler_is_not_blamed_for_a_wrong_rule():
    report = verify(faults.OtherRule.giving("weights choices"), "mwu", skip="range")
    assert report.groups == {"logic": "fail", "range": "skipped", "sampling": "pass"}


def test_a_fixed_seed_under_a_short_horizon_is_untested_and_not_failed():
    report = verify(FixedSeed.giving("choices"), "mwu", days=20, only="equal-draws/n3")
    assert report.verdict == "incomplete"
