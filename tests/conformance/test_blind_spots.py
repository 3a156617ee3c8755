"""Slips that show only at some size, on some day or in some digit. A check catches each."""

import numpy as np
import pytest

from proofs.conformance import verify, verify_trace
from tests.conformance.learners import Products
from tests.conformance.subtle import daily, giving, losing, reset_on, sums

pytestmark = pytest.mark.usefixtures("undiagnosed")


def single(values):
    return np.asarray(values, np.float32).astype(float)


def short_of_a_block(size):
    return lambda costs: (
        costs * (np.arange(1, costs.shape[1] + 1) < costs.shape[1] + costs.shape[1] % size)
    )


def first(count):
    return lambda costs: costs * (np.arange(costs.shape[1]) < count)


def shifted(costs):
    return costs - costs.min(axis=1, keepdims=True)


def pruning(steps):
    is_many = steps.shape[1] >= 32
    return daily(lambda logs: np.where(is_many & (logs < -70), -np.inf, logs))(steps)


def factor_first(steps):
    if steps.min() < -745:
        raise ValueError("math domain error")
    return sums(steps)


def greedy_when_sure(shares):
    return np.where(shares.max(axis=1, keepdims=True) > 0.9999, shares > 0.9999, shares)


def byte_modulo_n(shares):
    weighed = shares * np.bincount(np.arange(256) % shares.shape[1], minlength=shares.shape[1])
    return weighed / weighed.sum(axis=1, keepdims=True)


def capped_gap(counts):
    return (counts - counts.min(axis=1, keepdims=True)).clip(max=4095)


def outcome(case):
    return case["outcomes"]


def without_block_ends(costs):
    return costs * (np.arange(1, len(costs) + 1) % max(1, 2**20 // costs.shape[1]) > 0)[:, None]


def in_hundredths(costs):
    return (costs / 0.01).astype(int) / 100 if (costs == costs.round(2)).all() else costs


def stratified(generator, days):
    decks = generator.permuted(np.tile(np.arange(64), (days // 64 + 1, 1)), axis=1)
    return (decks.ravel()[:days] + generator.random(days)) / 64


def of_period(period):
    return lambda generator, days: np.resize(generator.random(period), days)


def of_ten_bits(generator, days):
    return generator.integers(1024, size=days) / 1024


SLIPS = {
    "blocks of 2²⁰ entries": ("hedge", "expected_cost", {"cost": without_block_ends}, "crowd"),
    "65,536 experts": ("hedge", "choices", {"cost": first(2**16)}, "crowd"),
    "a table of hundredths": ("mwu", "expected_cost", {"cost": in_hundredths}, "pure-sweep"),
    "stratified draws": ("hedge", "choices", {"draw": stratified}, "shaped-draws/tilt"),
    "16 bits of state": ("mwu", "choices", {"draw": of_period(2**16)}, "marathon"),
    "draws of 10 bits": ("mwu", "choices", {"draw": of_ten_bits}, "shaped-draws/comb-n513"),
    "a floor under a vote's rate": (
        "wm",
        "mistakes",
        {"rate": lambda eta: max(eta, 1e-6)},
        "high-counts/slight-rate",
    ),
    "three decimals in draws": (
        "hedge",
        "choices",
        {"cost": lambda c: c.round(3)},
        "large-rate-deep-draws",
    ),
    "single costs": ("hedge", "probabilities", {"cost": single}, "digits"),
    "single costs in a total": ("mwu", "expected_cost", {"cost": single}, "digits"),
    "single rate": ("hedge", "probabilities", {"rate": single}, "digits"),
    "single rate in votes": ("wm", "mistakes", {"rate": single}, "digits"),
    "blocks of 16": ("hedge", "probabilities", {"cost": short_of_a_block(16)}, "sizes"),
    "blocks of 32": ("hedge", "expected_cost", {"cost": short_of_a_block(32)}, "sizes"),
    "blocks of 1024 in votes": ("wm", "predictions", {"cost": short_of_a_block(1024)}, "sizes"),
    "blocks of 32 in draws": ("mwu", "choices", {"cost": short_of_a_block(32)}, "sized-draws"),
    "512 experts": ("hedge", "probabilities", {"cost": first(512)}, "sizes"),
    "rate capped at 4": ("hedge", "probabilities", {"rate": lambda eta: min(eta, 4)}, "large-rate"),
    "0 for no rate": ("mwu", "probabilities", {"rate": lambda eta: eta or 0.5}, "extreme"),
    "small costs": ("hedge", "probabilities", {"cost": lambda c: c * (c > 1e-5)}, "tiny-costs"),
    "faint costs": ("hedge", "probabilities", {"cost": lambda c: c * (c > 1e-12)}, "faint-costs"),
    "peeks": ("wm", "predictions", {"tie": outcome}, "outcome"),
    "peeks in a total": ("wm", "mistakes", {"tie": outcome}, "outcome"),
    "rate 10% high in draws": ("hedge", "choices", {"rate": lambda eta: 1.1 * eta}, "long-races"),
    "rate 10% low in a total": ("rwm", "mistakes", {"rate": lambda eta: 0.9 * eta}, "long-races"),
    "shifted costs in draws": ("mwu", "choices", {"cost": shifted}, "varied-draws"),
    "rounded costs in draws": ("mwu", "choices", {"cost": lambda c: c.round(2)}, "varied-draws"),
    "reset on day 10,000": ("hedge", "probabilities", {"accumulate": reset_on(10_000)}, "marathon"),
    "reset on day 16,384": ("wm", "predictions", {"accumulate": reset_on(16_384)}, "marathon"),
    "16-bit counters": ("wm", "predictions", {"count": lambda count: count % 2**16}, "marathon"),
    "pruning among many": ("hedge", "expected_cost", {"accumulate": pruning}, "wide-comeback"),
    "log floor": (
        "hedge",
        "probabilities",
        {"accumulate": daily(lambda x: x.clip(-1000))},
        "deep-comeback",
    ),
    "greedy when sure": ("mwu", "choices", {"odds": greedy_when_sure}, "rare-draws/pair"),
    "a byte modulo n": ("mwu", "choices", {"odds": byte_modulo_n}, "shaped-draws/level-n171"),
    "capped gap": ("wm", "predictions", {"count": capped_gap}, "high-counts/gap"),
    "capped counters": ("wm", "mistakes", {"count": lambda c: c.clip(max=65_535)}, "high-counts"),
    "clipped factor": (
        "mwu",
        "probabilities",
        {"accumulate": lambda steps: sums(steps.clip(np.log(1e-9)))},
        "large-rate-comeback",
    ),
    "clipped exponent": (
        "hedge",
        "probabilities",
        {"accumulate": lambda steps: sums(steps.clip(-700))},
        "large-rate-comeback",
    ),
    "factor before logarithm": (
        "hedge",
        "probabilities",
        {"accumulate": factor_first},
        "large-rate-comeback",
    ),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_fails(name):
    algorithm, field, slip, check = SLIPS[name]
    assert verify(giving(field, **slip), algorithm, only=[check, "day-one"]).verdict == "fail"


@pytest.mark.parametrize(
    ("algorithm", "field", "slip", "options"),
    [
        (
            "hedge",
            "probabilities",
            {"cost": lambda c: np.where(c > -1e-4, abs(c), c)},
            {"signed": True, "only": "tiny-costs"},
        ),
        (
            "mwu",
            "choices",
            {"cost": lambda c: c.clip(-0.9)},
            {"signed": True, "only": "varied-draws"},
        ),
        ("hedge", "choices", {"cost": lambda c: c * (c > 1e-5)}, {"only": "large-rate-draws"}),
        ("rwm", "mistakes", {"rate": lambda eta: min(eta, 0.5)}, {"only": "large-rate-draws"}),
        ("wm", "mistakes", {"rate": lambda eta: min(eta, 0.99)}, {"only": "large-rate"}),
        ("wm", "predictions", {"tie": outcome}, {"n": 5, "only": "outcome"}),
        (
            "wm",
            "predictions",
            {"tie": lambda case: outcome(case) if case["n"] > 8 else 1},
            {"only": "outcome"},
        ),
    ],
)
def test_a_slip_shows_under_any_flag_and_in_any_field(algorithm, field, slip, options):
    assert verify(giving(field, **slip), algorithm, **options).verdict == "fail"
    assert not verify(giving(field), algorithm, **options).failures


def test_an_expert_who_never_returns_shows_in_a_sampled_total():
    class Normalised(Products):
        def update(self, costs):
            super().update(costs)
            self.state = self.probabilities()

    assert verify(Normalised.giving("mistakes"), "rwm", only="comeback/last").verdict == "fail"


@pytest.mark.parametrize(
    ("algorithm", "field"),
    [("hedge", "probabilities choices"), ("wm", "predictions mistakes"), ("rwm", "mistakes")],
)
@pytest.mark.usefixtures("light")
def test_the_same_code_without_a_slip_passes(algorithm, field):
    assert verify(giving(field), algorithm)


@pytest.mark.parametrize(
    ("algorithm", "field", "slip", "day"),
    [
        ("mwu", "expected_cost", losing, 70_000),
        ("wm", "predictions", losing, 70_001),
        ("wm", "mistakes", reset_on, 70_002),
    ],
)
def test_it_does_not_matter_on_which_day(algorithm, field, slip, day):
    report = verify(giving(field, accumulate=slip(day)), algorithm, only="marathon")
    assert report.verdict == "fail"


@pytest.mark.parametrize("field", ["predictions", "mistakes"])
def test_a_tie_rule_binds_once_it_is_named(field):
    report = verify(giving(field), "wm", ties="down", only="tiny")
    assert "--ties down" in report.failures[0].finding.message
    assert "--ties down" in report.failures[0].replay
    assert not verify(giving(field), "wm", ties="up", only=["tiny", "tie"]).failures
    down = giving(field, tie=lambda case: 0)
    assert verify(down, "wm", ties="up", only="tiny").verdict == "fail"


def test_a_tie_rule_binds_a_trace():
    trace = {"n": 3, "advice": [[0, 1, 1]] * 2, "outcomes": [0, 0], "predictions": [1, 1]}
    assert not verify_trace(trace, "wm").failures
    assert verify_trace(trace, "wm", ties="down").failures[0].day == 2


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("choice", "choices"),
        ("expected_loss", "expected_cost"),
        ("Weights", "weights"),
        ("logWeights", "log_weights"),
    ],
)
def test_a_near_miss_of_a_name_fails(name, meant):
    def answer(case):
        return giving("probabilities")(case) | {name: 0}

    [failure] = verify(answer, "hedge", only="day-one").failures
    assert f"{name!r} must be spelled {meant!r}" in failure.finding.message


def test_an_answer_may_repeat_its_case():
    assert verify(lambda case: case | giving("probabilities")(case), "hedge", only="comeback")


@pytest.mark.parametrize("fields", [{"expected_cost": 1}, {"skip": "no\nhedge: pass"}])
def test_a_newline_forges_no_line(fields):
    trace = {"id": "a\nhedge: pass", "n": 2, "eta": 1, "costs": [[0, 1]]} | fields
    lines = str(verify_trace(trace, "hedge")).splitlines()
    assert any("a\\nhedge: pass" in line for line in lines)
    assert not any(line.startswith("hedge: pass") for line in lines)


def where(condition, change):
    """A change to the costs, on the days and in the runs that meet a condition."""
    return lambda costs: np.where(condition(costs), change(costs), costs)


def spread(costs):
    return np.ptp(costs, axis=1, keepdims=True)


def sum_repeats(costs):
    sums = costs.sum(axis=1, keepdims=True)
    return (abs(sums - np.roll(sums, 1)) < 1e-12) & (costs.max(axis=1, keepdims=True) < 1)


def late(costs):
    return np.arange(len(costs))[:, None] > 10_000


REGIONS = {
    "wide and nearly even": (lambda c: (c.shape[1] > 100) & (spread(c) < 1e-4), np.zeros_like),
    "yesterday's sum": (sum_repeats, lambda costs: np.roll(costs, 1, axis=0)),
    "a sum of 1": (lambda c: (abs(c.sum(axis=1, keepdims=True) - 1) < 1e-9) & (c > 0), np.sqrt),
    "one cost among many": (lambda c: np.count_nonzero(c, 1)[:, None] * 500 < c.shape[1], np.ceil),
    "late": (late, single),
}


@pytest.mark.parametrize("region", REGIONS)
def test_a_sweep_finds_a_slip_that_no_case_was_made_for(region):
    implementation = giving("probabilities", cost=where(*REGIONS[region]))
    check = "marathon" if region == "late" else "sweep"
    assert verify(implementation, "hedge", only=check).verdict == "fail"


def test_a_deep_floor_fails_without_the_group_range():
    floored = giving("expected_cost", accumulate=daily(lambda logs: logs.clip(-550)))
    assert verify(floored, "mwu", only="fall/n2").groups["logic"] == "fail"


@pytest.mark.parametrize(("algorithm", "day"), [("mwu", 50_000), ("hedge", 54_321)])
def test_a_lost_update_shows_among_exact_cases(algorithm, day):
    def answer(case):
        numbers = {"eta": float(case["eta"]), "costs": np.array(case["costs"], float)}
        return giving("expected_costs", accumulate=losing(day))(case | numbers)

    assert verify(answer, algorithm, exact=True, only="marathon").verdict == "fail"


@pytest.mark.parametrize(
    ("guard", "takes_0", "is_right"),
    [(0, False, True), (0, True, False), (1e-30, False, False), (1e-100, False, False)],
)
@np.errstate(invalid="ignore")
def test_plain_fixed_share_at_a_large_rate_and_a_tiny_share(guard, takes_0, is_right):
    def answer(case):
        if not (case["alpha"] or takes_0):
            return {"skip": "with no sharing, a weight could underflow"}
        n, alpha, costs = case["n"], case["alpha"], np.array(case["costs"])
        rows = [np.full(n, 1 / n)]
        for factors in np.exp(-case["eta"] * shifted(costs)):
            kept = rows[-1] * factors
            rows.append((1 - alpha) * kept / (kept.sum() + guard) + alpha / n)
        return {"probabilities": rows}

    report = verify(answer, "share", only="large-rate-deep-sweep")
    assert bool(report.failures) == ("may answer them with skip" in str(report)) != is_right


def test_an_expert_who_cannot_catch_up_still_counts():
    def hopeless(steps):
        logs = sums(steps)
        behind = logs.max(axis=1, keepdims=True) - logs
        left = np.arange(len(logs))[::-1, None] * abs(steps).max()
        return np.where(np.logical_or.accumulate(behind > np.maximum(left, 40)), -np.inf, logs)

    pruned = giving("probabilities", accumulate=hopeless)
    assert verify(pruned, "hedge", only="large-rate-comeback/short").verdict == "fail"


def test_draws_from_the_heaviest_experts_alone_fail():
    def answer(case):
        shares = np.array(giving("probabilities")(case)["probabilities"])[: len(case["costs"])]
        heaviest = np.argsort(-shares, axis=1, kind="stable")[:, :2048]
        dice = np.random.default_rng(case["seed"])
        kept = zip(heaviest, np.take_along_axis(shares, heaviest, 1), strict=True)
        return {"choices": [int(dice.choice(who, p=p / p.sum())) for who, p in kept]}

    assert verify(answer, "hedge", only="shaped-draws/slope-n4097").verdict == "fail"


def test_a_draw_that_is_kept_while_the_weights_stand_still_fails():
    def answer(case):
        expert = case["seed"] % case["n"]
        return {"predictions": [advice[expert] for advice in case["advice"]]}

    assert verify(answer, "rwm", only="extreme/rate-0-draws").verdict == "fail"
