from fractions import Fraction

import gmpy2
import numpy as np
import pytest
from gmpy2 import mpq

from reference import AnytimeHedge, FixedShare, Hedge, MultiplicativeWeights, play
from reference.algorithm import Algorithm
from reference.fast import entries, factors, pairs, table
from reference.fast.weights import product, weigher_for
from tests.reference.agreement import replayed

RNG = np.random.default_rng(11)
DOUBLES = RNG.uniform(-1, 1, 600) * 10.0 ** RNG.integers(-9, 1, 600)


def exact(pair):
    return np.array([mpq(a) + mpq(b) for a, b in zip(pair.high.flat, pair.low.flat, strict=True)])


@pytest.mark.parametrize(
    "values",
    [
        DOUBLES,
        DOUBLES * 1e11,
        DOUBLES.round(2),
        RNG.integers(-(2**63), 2**63 - 1, 50),
        np.array([Fraction(1, 3), Fraction(0), Fraction(-2, 7)]),
        entries.as_written(np.array([Fraction("-0.1234567890123456789"), 0.1, 0.0], object)),
    ],
)
def test_entries_keep_their_digits(values):
    true = np.array(entries.exact(values))
    assert (abs(exact(pairs.of_entries(values)) - true) <= 2.0**-100 * abs(true)).all()


def test_arithmetic_is_as_accurate_as_it_claims():
    first, second = pairs.of_entries(DOUBLES), pairs.of_entries(DOUBLES[::-1].copy())
    a, b = exact(first), exact(second)
    for found, true, size in [
        (first + second, a + b, abs(a) + abs(b)),
        (first * second, a * b, abs(a * b)),
        (first / second, a / b, abs(a / b)),
        (pairs.sqrt(first * first), abs(a), abs(a)),
    ]:
        assert 0 < max(abs(exact(found) - true) / size) <= 2.0**-101
    assert abs(first.total().exact() - sum(a)) <= pairs.summing_error(600) * sum(abs(a))


def unscaled(scaled):
    powers = [mpq(2) ** exponent for exponent in scaled.exponents.ravel().tolist()]
    return exact(scaled.mantissas) * powers


def test_powers_are_as_accurate_as_they_claim():
    powers = pairs.of_entries(RNG.uniform(-2, 2, 2000)) * 900
    with gmpy2.context(precision=200):
        true = np.array([gmpy2.exp2(gmpy2.mpfr(power)) for power in exact(powers)])
        worst = max(abs(unscaled(pairs.exp2(powers)) / true - 1))
    assert pairs.EXP2_ERROR / 64 < worst <= pairs.EXP2_ERROR


@pytest.mark.parametrize("rate", ["1/3", 1])
def test_running_products_are_as_accurate_as_they_claim(rate):
    linear, costs = factors.Linear(Fraction(rate), 1), 1 - RNG.random((512, 1)) ** 4 * 2
    costs = costs.clip(None, 0.9999999999999999)
    first = pairs.ScaledPair.nearest([Fraction(1, 7**500)])[None]
    grown = linear.grown(first, pairs.of_entries(costs), table.ALL, costs.view)
    daily = [1 - mpq(rate) * cost for cost in entries.exact(costs[:, 0])]
    errors = abs(unscaled(grown) / np.cumprod([mpq(1, 7**500), *daily]) - 1)
    assert max(errors) > 0 and (errors <= np.arange(513).clip(1) * linear.precise_error).all()


def test_log1p_is_as_accurate_as_assumed():
    values = DOUBLES * 15 / 16
    with gmpy2.context(precision=100):
        found = zip(values.tolist(), np.log1p(values).tolist(), strict=True)
        assert (
            max(abs(log / gmpy2.log1p(value) - 1) for value, log in found) <= factors.EXP2_ERROR / 2
        )


@pytest.mark.parametrize("name", ["mwu", "hedge"])
@pytest.mark.parametrize("most_drift", [1, 0])
def test_an_anchor_is_within_its_drift(monkeypatch, name, most_drift):
    monkeypatch.setattr(product, "_TILE_CELLS", 400)
    rule, costs = Algorithm.of(name, 3, eta="0.7", prior=[1, 2, 3]), RNG.uniform(-1, 1, (300, 3))
    anchor = weigher_for(table.CheckedTable(rule, costs, None))
    anchor.anchored(7, most_drift)
    weights, drift = anchor.anchored(300, most_drift)
    (doubles,) = np.ldexp(weights.mantissas, weights.exponents).tolist()
    true = replayed(rule, costs)[0].weights.enclose(128).entries
    ratios = [mpq(each) / mpq(other.upper) for each, other in zip(doubles, true, strict=True)]
    assert max(abs(ratio - 1) for ratio in ratios) <= drift < (1e-12 if most_drift else 3e-16)


@pytest.mark.parametrize(
    "learner",
    [
        MultiplicativeWeights(3, 0.3),
        MultiplicativeWeights(3, 1),
        Hedge(3, 2),
        AnytimeHedge(3),
        FixedShare(3, 1, 0.01),
    ],
)
def test_a_total_is_narrowed_to_a_double_with_no_replay(monkeypatch, learner):
    costs = RNG.uniform(-1, 1, (1100, 3))
    true = play.last_state(learner.settings, map(learner.settings.read, costs), 128).score.upper
    monkeypatch.setattr(play, "advance", None)
    assert float(learner.run(costs).expected_cost) == float(true)


@pytest.mark.parametrize("learner", [MultiplicativeWeights(3, 0.3), AnytimeHedge(3)])
def test_identical_experts_have_no_regret(monkeypatch, learner):
    monkeypatch.setattr(play, "advance", None)
    assert learner.run(RNG.random((3001, 1)).repeat(3, axis=1)).regret == 0
