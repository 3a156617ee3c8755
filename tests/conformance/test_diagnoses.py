"""A diagnosis names the variant, says where a valid one is checked, and fits the evidence."""

import math
import re
import time

import numpy as np
import pytest

from proofs.conformance import verify, verify_trace
from tests.conformance import faults, relatives, subtle
from tests.conformance.learners import Logs
from tests.reference import rule_files

SHORT = ["tiny", "reversal", "rate", "random"]
OPEN = "these answers do not single out a cause"
RULE_FILE = "rule file, and check it with mwu verify RULE.py"


class ClipsGains(Logs):
    def factor(self, cost):
        return super().factor(min(cost, 0))


class AnyoneCarriesTheVote(Logs):
    def vote(self, shares, advice):
        return int(self.pay(shares, advice) > 0)


def first_failure(learner, algorithm, fields="probabilities", **options):
    return verify(learner.giving(fields), algorithm, **options).failures[0]


@pytest.mark.parametrize(
    ("learner", "fields", "cause", "words"),
    [
        (relatives.FixedShare, "probabilities", "share", "mwu verify share --alpha 0.03"),
        (relatives.FixedShare, "expected_cost", "share", "mwu verify share --alpha 0.03"),
        (
            relatives.SharesWithOthers,
            "weights",
            "share-others",
            "not over all n, with α = 0.03",
        ),
        (relatives.SharesOnlyTheOutput, "probabilities", "mixed", "never fed back"),
        (relatives.Anytime, "probabilities", "anytime", "mwu verify anytime"),
        (relatives.AnytimeADayLate, "expected_costs", "anytime-off-by-one", "mwu verify anytime"),
        (relatives.AnytimeTuned, "probabilities", "anytime", "√(8 ln n / t)"),
        (relatives.CubeRootOfTime, "probabilities", "changing-rate", "mwu verify RULE.py"),
        (relatives.DailyRate, "expected_cost", "daily-rate", RULE_FILE),
        (relatives.SlowDailyRate, "log_weights", "daily-rate", "mwu verify RULE.py"),
        (relatives.Floored, "probabilities", "floor", "floor of 0.002 under each share"),
        (relatives.Floored, "expected_costs", "floor", RULE_FILE),
        (relatives.Optimistic, "probabilities", "optimistic", RULE_FILE),
        (relatives.Discounted, "probabilities", "discounted", "by 0.01 a day"),
        (relatives.FromAPrior, "probabilities", "own-prior", "mwu verify hedge --prior 0.6666"),
        (relatives.CautiousExp3, "probabilities", "bandit", "not yet covered"),
        (relatives.CautiousExp3, "probabilities choices", "bandit", "not yet covered"),
    ],
)
def test_a_relative_of_hedge_is_named_with_its_command(learner, fields, cause, words):
    failure = first_failure(learner, "hedge", fields, only=SHORT)
    assert failure.cause == cause, failure
    assert words in failure.diagnosis


@pytest.mark.parametrize(
    ("learner", "algorithm", "fields", "options", "words"),
    [
        (ClipsGains, "hedge", "weights", {"gains": True, "signed": True}, "gains that are clipped"),
        (AnyoneCarriesTheVote, "wm", "predictions", {}, "compared with 0, not with half"),
        (relatives.BlendsTheAdvice, "wm", "predictions", {}, "mwu verify ewa"),
        (
            relatives.Exp3,
            "hedge",
            "choices",
            {"gains": True},
            "this is Exp3",
        ),
    ],
)
def test_other_variants_are_named(learner, algorithm, fields, options, words):
    assert words in first_failure(learner, algorithm, fields, skip="range", **options).diagnosis


@pytest.mark.parametrize(
    ("algorithm", "learner", "fields", "cause"),
    [
        ("anytime", relatives.Hedge, "probabilities", "hedge"),
        ("anytime", relatives.AnytimeADayLate, "expected_cost", "anytime-off-by-one"),
        ("anytime", relatives.AnytimeTuned, "probabilities", "rate"),
        ("anytime", relatives.DailyRate, "probabilities", "daily-rate"),
        ("anytime", relatives.FixedShare, "probabilities", "share"),
        ("share", relatives.Hedge, "expected_costs", "hedge"),
        ("share", relatives.SharesWithOthers, "probabilities", "share-others"),
        ("share", relatives.SharesOnlyTheOutput, "expected_cost", "mixed"),
        ("share", relatives.SharesFirst, "probabilities", "share-first"),
        ("share", relatives.SharesTooMuch, "weights", "share-undivided"),
        ("share", relatives.SharesLinearly, "probabilities", "linear"),
        ("share", relatives.IgnoresAlpha, "probabilities", "parameter"),
        ("share", relatives.Floored, "probabilities", "floor"),
        ("ewa", relatives.BlendFromOnes, "predictions", "day-one"),
        ("ewa", relatives.BlendFromOnes, "total_loss", "day-one"),
        ("ewa", relatives.AbsoluteBlend, "predictions total_loss", "loss"),
        ("ewa", relatives.HalfSquareBlend, "predictions", "rate"),
        ("ewa", relatives.GradientBlend, "predictions", "gradient"),
    ],
)
def test_a_neighbour_of_another_algorithm_is_named(algorithm, learner, fields, cause):
    failure = first_failure(learner, algorithm, fields, only=SHORT)
    assert failure.cause == cause, failure


@pytest.mark.parametrize(
    ("algorithm", "learner", "fields", "check", "cause"),
    [
        ("share", relatives.UnscaledShare, "weights", "exhaustion", "all-underflow"),
        ("share", relatives.ShareOfTheMean, "weights", "exhaustion", "all-underflow"),
        ("ewa", relatives.Blend, "predictions", "comeback", "one-underflow"),
    ],
)
def test_other_algorithms_run_out_of_range_too(algorithm, learner, fields, check, cause):
    failure = first_failure(learner, algorithm, fields, only=check)
    assert failure.cause == cause, failure


@pytest.mark.parametrize(
    ("source", "options", "learner", "words"),
    [
        (rule_files.SHARE, {"alpha": "0.1"}, relatives.IgnoresAlpha, "--set alpha=0.2 pins it"),
        (rule_files.FLOOR, {}, relatives.Floored, "floor is always 0.002"),
        (rule_files.OPTIMISTIC, {}, relatives.Hedge, "mwu verify hedge"),
        (rule_files.FALLING, {}, relatives.Anytime, "mwu verify anytime"),
        (rule_files.OPTIMISTIC, {}, relatives.CubeRootOfTime, "changes by the day"),
    ],
)
def test_a_failure_against_a_rule_file_is_diagnosed(tmp_path, source, options, learner, words):
    (path := tmp_path / "rule.py").write_text(source)
    assert words in first_failure(learner, path, only=SHORT, **options).diagnosis


def test_anytime_hedge_underflows_unless_it_is_shifted():
    case = {"n": 2, "eta": 100, "seed": 1, "costs": [[1, 1]] * 60}
    failure = first_failure(relatives.UnshiftedAnytime, "anytime", case=case)
    assert "every weight underflowed on day 57" in failure.diagnosis


def test_the_command_keeps_the_pins_that_apply():
    options = {"alpha": "1/8", "eta": "1/4", "gains": True, "only": "random"}
    diagnosis = first_failure(relatives.Anytime, "share", **options).diagnosis
    assert "mwu verify anytime --eta 0.25 --gains --python" in diagnosis


def test_a_count_that_wraps_is_no_underflow():
    def saturating(case):
        return {"mistakes": min(Logs(case).play(["mistakes"])["mistakes"], 1500)}

    case = {"n": 2, "beta": 0.5, "seed": 1, "advice": [[1, 1]] * 1600, "outcomes": [0] * 1600}
    assert verify(saturating, "wm", case=case).failures[0].cause is None


def test_code_that_wants_forecasts_is_sent_to_ewa():
    [failure] = verify(lambda case: case["forecasts"], "hedge").failures
    assert "mwu verify ewa" in failure.diagnosis


def trace_of(learner, eta, fields, *runs):
    rows = [list(row) for days, row in runs for _ in range(days)]
    case = {"algorithm": "hedge", "n": 2, "eta": eta, "seed": 1, "costs": rows}
    return case | learner.giving(fields)(case)


@pytest.mark.parametrize(
    ("learner", "fields", "eta"),
    [
        (relatives.FixedShare, "probabilities", 8),
        (relatives.FixedShare, "expected_cost", 4),
        (relatives.Floored, "expected_costs", 4),
        (relatives.Anytime, "probabilities", 2),
    ],
)
def test_no_underflow_is_reported_where_no_weight_is_small(learner, fields, eta):
    trace = trace_of(learner, eta, fields, (round(790 / eta), (1, 1)), (15, (0, 1)))
    [failure] = verify_trace(trace, "hedge").failures
    assert failure.cause in (None, "share", "floor", "anytime"), failure


class SharesNearlyAll(relatives.FixedShare):
    alpha = 0.99


def test_a_total_near_that_of_lost_weights_is_no_underflow():
    trace = trace_of(SharesNearlyAll, 2, "expected_cost", (400, (1, 1)), (100, (0, 1)))
    assert verify_trace(trace, "hedge").failures[0].cause is None


class FallsBackOnUniform(faults.NeverRescaled):
    def probabilities(self):
        return super().probabilities() if sum(self.state) else [1 / self.n] * self.n


@pytest.mark.parametrize("learner", [faults.NeverRescaled, faults.Unshifted, FallsBackOnUniform])
@pytest.mark.parametrize("fields", ["probabilities", "expected_costs", "expected_cost"])
def test_a_real_underflow_in_the_same_run_is_reported(learner, fields):
    trace = trace_of(learner, 1, fields, (790, (1, 1)), (15, (0, 1)))
    [failure] = verify_trace(trace, "hedge").failures
    assert re.match("every weight underflowed on day 74[56]:", failure.diagnosis)


class DeepFloor(Logs):
    def update(self, costs):
        super().update(costs)
        self.state = [max(log, max(self.state) - 1000) for log in self.state]


def test_a_floor_past_the_range_of_floats_is_no_underflow():
    trace = trace_of(DeepFloor, 4, "probabilities", (300, (0, 1)), (320, (1, 0)))
    [failure] = verify_trace(trace, "hedge").failures
    assert "none falls over 1,000 nats behind" in failure.diagnosis


def test_one_wrong_number_is_not_explained_by_a_number_fitted_to_it():
    trace = trace_of(Logs, 1, "probabilities", (1, (0, 1)))
    trace["probabilities"][1] = [1 / math.sqrt(2), 1 - 1 / math.sqrt(2)]
    assert verify_trace(trace, "hedge").failures[0].diagnosis is None


@pytest.mark.parametrize("days", [6, 200])
def test_one_wrong_total_is_not_explained_by_a_variant_that_fits_anything(days):
    costs = [[(day * step) % 11 / 11 for step in (3, 5, 7)] for day in range(1, days + 1)]
    case = {"algorithm": "hedge", "n": 3, "eta": 0.25, "seed": 1, "costs": costs}
    trace = case | relatives.CubeRootOfTime.giving("expected_cost")(case)
    assert verify_trace(trace, "hedge").failures[0].diagnosis is None


class RoundsSharesUp(Logs):
    def choose(self, shares):
        return self.random.choices(range(self.n), [int(1000 * share) + 1 for share in shares])[0]


@pytest.mark.parametrize("learner", [faults.DrawsAByte, RoundsSharesUp])
@pytest.mark.usefixtures("lean")
def test_draws_that_are_slightly_off_single_out_no_cause(learner):
    failure = first_failure(learner, "hedge", "choices", skip="range")
    assert failure.cause is None
    assert failure.diagnosis is None or failure.diagnosis.startswith(OPEN)
    if learner is faults.DrawsAByte:
        assert "256 values" in failure.diagnosis
        assert "mixed" not in failure.diagnosis


def diagnosis_of(learner, algorithm, fields, **case):
    case = {"algorithm": algorithm, "seed": 3, **case}
    failure = verify_trace(case | learner.giving(fields)(case), algorithm).failures[0]
    return failure.cause, failure.diagnosis


def test_causes_that_a_short_trace_cannot_tell_apart_are_all_given():
    case = {"n": 2, "beta": 0.75, "advice": [[0, 1], [1, 1]], "outcomes": [1, 1]}
    cause, text = diagnosis_of(faults.PenalisesEveryone, "wm", "log_weights", **case)
    assert cause is None
    assert re.match(f"{OPEN}.*--lazy.*penalised alike", text)


def test_one_rate_does_not_tell_a_fixed_rate_from_a_doubled_one():
    costs = [[0.1, 0.7, 0.4], [0.9, 0.2, 0.3]] * 30
    cause, text = diagnosis_of(faults.AlwaysHalves, "hedge", "weights", n=3, eta=0.25, costs=costs)
    assert cause is None
    assert re.match(f"{OPEN}.*applied twice.*η = 0.5, where it should be 0.25", text)


def test_a_few_draws_do_not_tell_two_samplers_apart():
    case = {"n": 4, "eta": 0.25, "costs": [[0, 1, 1, 1]] + [[0, 0, 0, 0]] * 60}
    cause, text = diagnosis_of(faults.GeneratorRestarts, "mwu", "choices", **case)
    assert cause is None
    assert all(words in text for words in (OPEN, "restarts", "heaviest"))


def test_one_wrong_vote_singles_out_no_cause():
    case = {"n": 3, "beta": 0.5, "advice": [[1, 1, 0]], "outcomes": [1]}
    trace = case | {"algorithm": "wm", "predictions": [0]}
    assert verify_trace(trace, "wm").failures[0].cause is None


@pytest.mark.parametrize(
    "rows", [[[0.3, 0.7]], [[0, 0], [0, 0]], [[0.5, 0.5], [-0.5, 0.5], [0.1, 0.2]]]
)
def test_rows_that_show_nothing_get_no_diagnosis(rows):
    trace = {"n": 2, "eta": 0.5, "costs": [[0, 1]] * len(rows), "probabilities": rows}
    assert verify_trace(trace, "hedge").failures[0].diagnosis is None


def test_a_wrong_schedule_is_shown_beside_the_right_one():
    failure = first_failure(relatives.CubeRootOfTime, "anytime", only=["tiny", "random"], eta=1)
    assert failure.cause == "changing-rate"
    assert f"{2 ** (-1 / 3):.6g} on day 2 (not {2**-0.5:.6g})" in failure.diagnosis


class StopsCounting(relatives.Anytime):
    def rate(self, day):
        return super().rate(min(day, 1023))


class SkipsFreeDays(relatives.Anytime):
    def update(self, costs):
        if any(costs):
            super().update(costs)


@pytest.mark.parametrize(
    ("learner", "words"), [(StopsCounting, "stops counting at 1,023"), (SkipsFreeDays, "no cost")]
)
@pytest.mark.usefixtures("lean")
def test_a_day_counter_that_goes_wrong_is_named(learner, words):
    assert words in first_failure(learner, "anytime").diagnosis


def test_the_worst_day_is_shown_beside_the_first():
    failure = first_failure(faults.NormalisedDaily, "hedge", only="comeback")
    assert failure.cause == "one-underflow"
    assert failure.to_json()["worst"]["error"] == pytest.approx(1)
    assert "at worst by 1.0\n" in str(failure)
    assert f"worst day        {failure.worst.day:,} of comeback/" in str(failure)


def test_a_slow_machine_gives_the_same_report(monkeypatch):
    def report():
        return verify(faults.NormalisedDaily.giving("weights"), "hedge", only="comeback").to_json()

    quick, hours = report(), iter(range(0, 10**9, 3600))
    monkeypatch.setattr(time, "monotonic", lambda: next(hours))
    assert report() == quick


def test_a_deep_floor_under_logarithms_is_no_factor_out_of_range():
    floored = subtle.giving("probabilities", accumulate=subtle.daily(lambda x: x.clip(-10_000)))
    [failure] = verify(floored, "hedge", only="large-rate-comeback/last").failures
    assert failure.cause != "factor-range"


def test_a_capped_count_is_no_horizon(keeping):
    keeping(lambda family: not family.is_costly or family.name in ("marathon", "high-counts"))
    capped = subtle.giving("predictions", count=lambda counts: counts.clip(max=65_535))
    [failure] = verify(capped, "wm").failures
    assert failure.cause is None


def test_late_votes_that_fit_several_changes_name_no_cause():
    def settled(case):
        """Follows one survivor, once nobody has been put out for 500 days."""
        advice, came = np.array(case["advice"]), np.array(case["outcomes"])
        alive = subtle.sums(1.0 * (advice != came[:, None]))[: len(came)] == 0
        votes, left = (alive * (2 * advice - 1)).sum(axis=1) > 0, alive.sum(axis=1)
        for day in np.flatnonzero(left[500:] == left[:-500])[:1] + 500:
            votes[day:] = advice[day:, alive[day].argmax()]
        return {"predictions": votes.astype(int)}

    failure = verify(settled, "halving").failures[0]
    assert failure.cause is None and "do not single out" in failure.diagnosis


class LosesTheEndOfABlock(Logs):
    def update(self, costs):
        if self.day != 200 // self.n:
            super().update(costs)


@pytest.mark.parametrize(("long_runs", "cause"), [("comeback", None), (None, "size")])
def test_size_is_blamed_only_if_no_case_with_fewer_experts_fails(keeping, long_runs, cause):
    keeping(lambda family: family.name in ("day-one", "sizes", long_runs))
    report = verify(LosesTheEndOfABlock.giving("expected_cost"), "hedge")
    assert (report.failures[0].group, report.failures[0].cause) == ("logic", cause)


class TakesANearHalfForAHalf(Logs):
    def __init__(self, case):
        super().__init__(case | {"beta": 0.5} if abs(case["beta"] - 0.5) < 1e-6 else case)

    def weights(self):
        return [2 ** round(math.log2(w), 12) if w else 0 for w in super().weights()]


def test_powers_of_two_in_the_wrong_answers_alone_are_not_single_precision(keeping):
    keeping(lambda family: family.name in ("rate", "large-rate"))
    assert first_failure(TakesANearHalfForAHalf, "wm", "weights").cause is None


class StopsCountingEarly(Logs):
    """Takes two of five for a majority, since Python rounds a half to the even number."""

    def vote(self, shares, advice):
        said = [vote for share, vote in zip(shares, advice, strict=True) if share]
        enough = round(len(said) / 2)
        return next(vote for k, vote in enumerate(said, 1) if said[:k].count(vote) >= enough)


class LastHasNoVote(Logs):
    def vote(self, shares, advice):
        return super().vote(shares[:-1], advice[:-1])


@pytest.mark.parametrize("fields", ["predictions", "mistakes"])
@pytest.mark.parametrize(
    ("learner", "cause"), [(StopsCountingEarly, None), (LastHasNoVote, "last-expert")]
)
def test_a_variant_must_not_need_luck_on_its_own_ties(learner, cause, fields):
    assert first_failure(learner, "halving", fields, skip="range").cause == cause
