from fractions import Fraction

import gmpy2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference.algorithm import Algorithm
from reference.arithmetic.numbers import rational
from reference.fast import factors, paths
from reference.fast.table import CheckedTable
from reference.fast.weights import weigher_for
from reference.runs import PROBABILITY_ERROR, Run
from tests.reference.agreement import assert_agrees, use_small_blocks

pytestmark = pytest.mark.filterwarnings("error")

ALMOST_ONE = 1 - Fraction(1, 10**30)
RATES = [0, "1e-400", "1e-17", "1e-5", "0.1", "1/3", "1/2", "0.93", "0.996", "0.997"]
RATES += [ALMOST_ONE, 1, 2, 1000]
COSTS = [
    st.integers(0, 1),
    st.integers(-100, 100).map(lambda hundredths: hundredths / 100),
    st.floats(-1, 1),
    st.sampled_from([0.0, 0.5, 0.49999999999999994, 0.9999999999999999, 0.001, -1.0, 5e-324]),
    st.sampled_from([0, Fraction(1, 3), Fraction(-2, 7), ALMOST_ONE, Fraction(1, 10**400)]),
]


@st.composite
def games(draw):
    columns, kind = (
        draw(st.integers(1, 4)),
        draw(st.sampled_from(["mwu", "rwm", "hedge", "doubling", "anytime", "share"])),
    )
    options = {"doubling": True} if kind == "doubling" else {"eta": draw(st.sampled_from(RATES))}
    options["gains"] = kind != "rwm" and draw(st.booleans())

    def row(entries):
        return st.lists(entries, min_size=columns, max_size=columns)

    if kind == "share":
        options["alpha"] = draw(st.sampled_from([0, "1e-400", "1e-80", "0.01", "2/3", 1]))
    elif kind in ("mwu", "hedge") and draw(st.booleans()):
        options["prior"] = draw(row(st.sampled_from([1, "1/3", "1e-500"])))
    elif kind != "anytime":
        options["counts"] = draw(st.none() | row(st.sampled_from([1, 3, 2**172, 2**3000])))
    n = sum(options.get("counts") or [columns])
    day = row(COSTS[0] if kind == "rwm" else draw(st.sampled_from(COSTS)))
    stretches = draw(st.lists(st.tuples(day, st.sampled_from([1, 1, 4])), max_size=8))
    rows = [day for day, repeats in stretches for _ in range(repeats)]
    outcomes = [index % 2 for index in range(len(rows))] if kind == "rwm" else None
    return Algorithm.of(kind.replace("doubling", "mwu"), n, **options), rows, outcomes


@settings(max_examples=900)
@given(games(), st.sampled_from([1, 12, 2**17]), st.sampled_from([None, None, 2e-15, 1e-14]))
def test_costs_are_those_of_the_rule(game, cells, drift):
    with pytest.MonkeyPatch.context() as patch:
        use_small_blocks(patch, cells)
        if drift:  # so that the weights are anchored afresh every few days
            patch.setattr(paths, "COST_DRIFT", drift)
            patch.setattr(paths, "PROBABILITY_DRIFT", drift)
        assert_agrees(*game)


@pytest.mark.parametrize(
    "options", [{"eta": "0.1"}, {"eta": "1e-9"}, {"eta": 1}, {"doubling": True}]
)
@pytest.mark.parametrize("shape", [(333, 3), (9, 250)])
def test_random_costs_over_several_segments(options, shape):
    costs = np.random.default_rng(6).integers(-99, 100, shape) / 100
    assert_agrees(Algorithm.of("mwu", shape[1], **options), np.asfortranarray(costs))


@pytest.mark.parametrize(
    ("algorithm", "options", "log_odds"),
    [
        ("wm", {"beta": "0.3"}, -np.log(0.3)),
        ("rwm", {"eta": "0.99"}, np.log(100)),
        ("mwu", {"eta": "1/2"}, np.log(2)),
        ("hedge", {"eta": "0.7"}, 0.7),
        ("hedge", {"eta": 1000}, 1000),
    ],
)
def test_a_long_reversal_ends_even(algorithm, options, log_odds):
    half = 5000 if log_odds == 1000 else 100_000
    rules = Algorithm.of(algorithm, 2, **options)
    table = np.repeat([[0, 1], [1, 0]], half, axis=0)
    run = Run(rules, table, np.zeros(2 * half, int) if rules.takes_advice else None)
    behind = half - abs(np.arange(2 * half + 1) - half)
    first = 1 / (1 + np.exp(-log_odds * behind))
    assert abs(run.probabilities()[:, 0] - first).max() <= PROBABILITY_ERROR
    if not rules.votes:
        assert run.expected_cost.upper - run.expected_cost.lower <= 1e-8 * run.days
        assert run.expected_cost.estimate == pytest.approx(half + 0.5, abs=1e-6)


def test_drift_does_not_grow_with_the_days(monkeypatch):
    # 0.07 · 1.03 = 0.0721, but not in doubles.
    game = Algorithm.of("mwu", 2, eta=1), np.tile([[0.93, 0.9279], [-0.03, 0]], (30_000, 1))
    assert abs(Run(*game).probabilities()[::2] - 0.5).max() <= 1e-12
    monkeypatch.setattr(paths, "PROBABILITY_DRIFT", 1.0)  # so that nothing is anchored
    assert abs(Run(*game).probabilities()[::2] - 0.5).max() > 1e-12


class Unlucky(factors.Linear):
    """Factors that are off by all that they admit to, up for one expert and down for the other."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.error = 2.0**-43

    def fill(self, factors, costs):
        super().fill(factors, costs)
        factors *= [1 + self.error, 1 - self.error]


def test_a_tenth_less_error_bound_is_noticed(monkeypatch):
    game = Algorithm.of("mwu", 2, eta=0), [[1, -1]] * 200
    use_small_blocks(monkeypatch, 8)
    monkeypatch.setattr(factors, "Linear", Unlucky)
    assert_agrees(*game)
    monkeypatch.setattr(paths, "MARGIN", 0.9)
    with pytest.raises(AssertionError):
        assert_agrees(*game)


@pytest.mark.parametrize("rate", ["1e-7", "0.003", "0.1", "0.47", "0.93", "0.996", "0.9999", "1.1"])
def test_linear_factors_are_as_accurate_as_they_claim(rate):
    rate, costs = Fraction(rate), np.random.default_rng(9).uniform(-1, 1, 6000)
    linear = factors.Linear(rate, 2)
    if linear.plain_days:
        linear.fill(plain := np.empty(len(costs)), costs)
        computed = [gmpy2.mpq(factor) / (linear.pivot or 1) for factor in plain.tolist()]
    else:
        scaled = linear.scaled(costs, costs.view)
        computed = list(map(Fraction, np.ldexp(scaled.mantissas, scaled.exponents).tolist()))
    pairs = zip(computed, map(rational, costs.tolist()), strict=True)
    worst = max(abs(factor / (1 - rate * cost) - 1) for factor, cost in pairs)
    assert linear.error / 16 < worst <= linear.error


@pytest.mark.parametrize("rate", ["0.1", "7.7", "999.9"])
def test_exponential_factors_are_as_accurate_as_they_claim(rate):
    rate, costs = Fraction(rate), np.random.default_rng(9).uniform(-1, 1, 1500)
    exponential = factors.Exponential(rate)
    scaled = exponential.scaled(costs, costs.view)
    parts = zip(costs.tolist(), scaled.mantissas.tolist(), scaled.exponents.tolist(), strict=True)
    with gmpy2.context(precision=100):
        worst = max(
            abs(mantissa * gmpy2.exp2(exponent) * gmpy2.exp(gmpy2.mpq(rate * rational(cost))) - 1)
            for cost, mantissa, exponent in parts
        )
    assert exponential.error / 16 < worst <= exponential.error


def test_exp2_is_as_accurate_as_assumed():
    rng = np.random.default_rng(7)
    powers = rng.uniform(-factors.SPREAD, factors.SPREAD, 20_000) / 2.0 ** rng.integers(
        0, 40, 20_000
    )
    with gmpy2.context(precision=100):
        pairs = zip(powers.tolist(), np.exp2(powers).tolist(), strict=True)
        worst = max(abs(value / gmpy2.exp2(power) - 1) for power, value in pairs)
    assert 0 < worst <= factors.EXP2_ERROR / 2


@pytest.mark.parametrize("rate", ["1e-9", "0.1", 1])
def test_the_factors_come_from_the_rules(monkeypatch, rate):
    game = Algorithm.of("mwu", 2, eta=rate), [[0, 0.5], [0.25, 0], [0, 0.5]]
    before = Run(*game).probabilities()
    halved = lambda costs, eta: 1 - eta / 2 * costs  # noqa: E731
    monkeypatch.setattr("reference.algorithms.linear.linear_factors", halved)
    assert (Run(*game).probabilities()[1:] != before[1:]).all()
    assert_agrees(*game)


@pytest.mark.parametrize(
    "settings",
    [
        Algorithm.of("hedge", 3, eta=7),
        Algorithm.of("anytime", 3, eta=7),
        Algorithm.of("share", 3, eta=7, alpha="1e-60"),
    ],
)
def test_drift_covers_rounding_that_leans_one_way(settings):
    # Two experts tie every second day, though not in doubles. The third falls behind and returns.
    costs = np.tile([[0.9, 0.7, 1], [0.7, 0.9, 1], [0.1, 0.3, 1], [0.2, 0, 1]], (1000, 1))
    costs[2000:, 2] = -0.05
    table = CheckedTable(settings, costs, None)
    rough = Run(settings, costs).probabilities()[:-1]
    blocks = weigher_for(table).precise_blocks(len(costs))
    close = paths.normalise(np.vstack([weights.multiplied_out()[0] for weights in blocks]))
    *_, last = weigher_for(table).blocks(len(costs) + 1, paths.PROBABILITY_DRIFT)
    shown = close > 1e-55
    assert last.drift / 1000 < abs(np.log(rough[shown] / close[shown])).max() <= 2 * last.drift
