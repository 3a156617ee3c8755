"""The learners against examples worked by hand, bad input, and their lemmas and bounds."""

import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction as F

import numpy
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import (
    Doubling,
    Halving,
    Hedge,
    InputError,
    MultiplicativeWeights,
    RandomizedMajority,
    WeightedMajority,
    bounds,
    tuned_rate,
)
from reference.algorithms import linear
from reference.arithmetic import reals
from reference.certify import check


def test_weighted_majority_by_hand():
    learner = WeightedMajority(3, eta="1/4")
    assert learner.predict([1, 0, 0]) == 0
    learner.update([1, 0, 0], outcome=1)
    assert (learner.weights, learner.mistakes) == ([1, F(3, 4), F(3, 4)], 1)
    assert learner.potential == F(5, 2)
    assert all(type(weight.numerator) is int for weight in learner.weights)


@pytest.mark.parametrize(
    ("options", "factor"),
    [({}, F(1, 2)), ({"beta": 0.9}, F(9, 10)), ({"eta": "1/3", "rule": "divide"}, F(3, 4))],
)
def test_factors(options, factor):
    learner = WeightedMajority(2, **options)
    learner.update([0, 1], 1)
    assert learner.weights == [factor, 1]


def test_ties():
    assert WeightedMajority(2).predict([0, 1]) == 1
    assert WeightedMajority(2, ties="down").predict([0, 1]) == 0


def test_lazy_updates_wait_for_a_mistake():
    learner = WeightedMajority(3, lazy=True)
    learner.update([1, 1, 0], 1)
    assert learner.weights == [1, 1, 1]
    learner.update([1, 1, 0], 0)
    assert learner.weights == [F(1, 2), F(1, 2), 1]


@pytest.mark.parametrize("tenth", ["1/10", "0.1", 0.1, Decimal("0.1"), F(1, 10)])
def test_mwu_by_hand(tenth):
    learner = MultiplicativeWeights(3, eta=tenth)
    learner.update(["1/2", 0, -1])
    assert learner.probabilities == [F(19, 61), F(20, 61), F(22, 61)]
    earlier = learner.expected_cost
    learner.update([1, 0, 0])
    cost = learner.expected_cost
    assert cost.lower <= cost.exact() == F(-1, 6) + F(19, 61) <= cost.upper
    assert earlier.exact() == F(-1, 6)


@pytest.mark.parametrize(
    ("row", "first"),
    [(pandas.Series([0.1, 0], dtype="float32"), F(19, 20)), (numpy.array([True, False]), F(1, 2))],
)
def test_a_row_from_pandas_or_numpy(row, first):
    learner = MultiplicativeWeights(2, "1/2")
    learner.update(row)
    assert learner.weights == [first, 1]


def test_gains_and_a_prior():
    learner = MultiplicativeWeights(2, "1/2", gains=True, prior=[1, 3])
    learner.update([1, 0])
    assert learner.weights == [F(3, 8), F(3, 4)]
    assert learner.expected_cost.exact() == F(-1, 4)


def test_doubling_restarts_after_1_3_and_7_days():
    learner, fresh = Doubling(2), []
    for day in range(1, 16):
        learner.update([1, 0])
        fresh += [day] if learner.weights == [1, 1] else []
    assert fresh == [1, 3, 7, 15]


def test_hedge_by_hand():
    learner = Hedge(2, 1)
    learner.update([0, 1])
    assert learner.expected_cost == F(1, 2)
    assert float(learner.probabilities[1]) == pytest.approx(0.2689414213699951, abs=1e-15)
    # Only a replay at a higher precision can tell these apart.
    assert learner.weights[1] < reals.exp(-1) + F(1, 2**200)


def test_counts_stand_for_identical_experts():
    grouped, spelled = WeightedMajority(5, counts=[3, 2]), WeightedMajority(5)
    for a, b, outcome in [(1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0)]:
        grouped.update([a, b], outcome)
        spelled.update([a] * 3 + [b] * 2, outcome)
        assert (grouped.mistakes, grouped.potential) == (spelled.mistakes, spelled.potential)


class Fixed(random.Random):
    """Gives the binary digits of one number in [0, 1)."""

    def getrandbits(self, bits):
        digits, self.rest = divmod(self.rest * 2**bits, 1)
        return digits


def test_sampling_is_exactly_at_the_probabilities():
    learner, rng, hair = MultiplicativeWeights(4, 1), Fixed(), F(1, 3**200)
    learner.update(["1/3", 1, 0, "-1/2"])
    first, _, third, _ = learner.probabilities
    edges = {0: 0, first - hair: 0, first + hair: 2, first + third - hair: 2, 1 - hair: 3}
    for rng.rest, expert in (edges | {first + third + hair: 3}).items():
        assert learner.choose(rng) == expert


def test_hedge_draws_more_digits_at_the_edge_of_a_share():
    class Scripted(random.Random):
        def getrandbits(self, bits):
            return self.script.pop(0)(bits)

    for rest, expert in ((lambda bits: 0, 0), (lambda bits: 2**bits - 1, 1)):
        rng = Scripted()
        rng.script = [lambda bits: 2**bits // 3, rest]
        assert Hedge(3, 1).choose(rng) == expert
        assert rng.script == []


def test_rwm_follows_the_drawn_expert():
    learner = RandomizedMajority(2, 1)
    learner.update([1, 0], 1)
    assert {learner.predict([0, 1], random.Random(seed)) for seed in range(20)} == {0}


@pytest.mark.parametrize(
    ("make", "day", "message"),
    [
        (lambda: MultiplicativeWeights(2, "1/2"), ([0, 1.5],), r"day 1: expert 1: .*1\.5"),
        (lambda: MultiplicativeWeights(2, "1/2"), ([float("nan"), 0],), "expert 0"),
        (lambda: MultiplicativeWeights(2, "1/2"), ([0, 0, 0],), "3 experts"),
        (lambda: MultiplicativeWeights(2, "1/2"), ("01",), "list"),
        (lambda: MultiplicativeWeights(2, "3/2"), ([0, 1],), "expert 1: .*negative"),
        (lambda: MultiplicativeWeights(2, 1), ([1, 1],), "zero"),
        (lambda: MultiplicativeWeights(2, 1), (numpy.ones(2, "m8[s]"),), "not a number"),
        (lambda: Halving(2), ([1, 1], 0), "no expert"),
        (lambda: WeightedMajority(2), ([1, 2], 0), "expert 1"),
        (lambda: WeightedMajority(2), ([1, 0], -1), "outcome"),
        (lambda: RandomizedMajority(2, "1/2"), ([1, 0.5], 1), "expert 1"),
    ],
)
def test_bad_input_leaves_the_learner_as_it_was(make, day, message):
    learner = make()
    with pytest.raises(InputError, match=message):
        learner.update(*day)
    assert (learner.days, learner.weights) == (0, [1, 1])
    assert (learner.mistakes if learner.settings.votes else learner.expected_cost) == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: Halving(0),
        lambda: WeightedMajority(2, eta=2),
        lambda: WeightedMajority(2, beta="1/2", eta="1/2"),
        lambda: MultiplicativeWeights(2, "-1/2"),
        lambda: Hedge(2, "1e-999999999"),
    ],
)
def test_bad_settings(make):
    with pytest.raises(InputError):
        make()


def verdicts(run):
    return {verdict.theorem: verdict for verdict in run.bounds()}


@pytest.mark.parametrize(
    ("eta", "costs", "theorem", "reason"),
    [
        (0, [[0, 1]], "mwu.signed_costs", "η > 0"),
        ("1/2", [[0, 1]], "mwu.tuned_rational", "T ≥ 4 ln n"),
        ("1/2", [[0, -1]], "mwu.unit_costs", "at least 0"),
        ("3/4", [[0, 1]], "mwu.second_order", "η ≤ ½"),
        ("1/2", [], "mwu.average", "T ≥ 4 ln n"),
    ],
)
def test_outside_its_conditions_a_bound_does_not_apply(eta, costs, theorem, reason):
    verdict = verdicts(MultiplicativeWeights(2, eta).run(costs))[theorem]
    assert verdict.holds is None
    assert reason in verdict.reason


def test_a_bound_met_with_equality_holds_and_one_mistake_more_does_not():
    advice = [[1, 1, 0, 0], [0, 0, 1, 0]]
    (verdict,) = Halving(4).run(advice, [0, 0]).bounds()
    assert (verdict.holds, verdict.slack) == (True, 0)
    assert check(bounds.BOUNDS[verdict.theorem], verdict.facts.but(score=3)).holds is False


@given(st.integers(2, 10**6), st.integers(1, 10**12))
def test_the_tuned_rate_is_in_the_range_that_the_theorems_cover(n, days):
    capped = linear.capped_rate(n, days, reals)
    assert linear.SLOWEST_SHARE * capped <= tuned_rate(n, days) <= capped


rates = st.integers(1, 32).map(lambda top: F(top, 64))


@st.composite
def tables(draw, entries):
    n = draw(st.integers(1, 5))
    return n, draw(st.lists(st.lists(entries, min_size=n, max_size=n), max_size=25))


bits = st.integers(0, 1)
unit = st.integers(0, 8).map(lambda top: F(top, 8))
signed = st.integers(-8, 8).map(lambda top: F(top, 8))


def assert_bounds(run, *expected):
    found = verdicts(run)
    assert not any(verdict.holds is False or verdict.undecided for verdict in found.values())
    assert all(found[theorem].holds for theorem in expected)


@given(tables(bits), st.booleans(), st.sampled_from(["up", "down"]))
def test_halving(table, lazy, ties):
    n, advice = table[0] + 1, [[0, *row] for row in table[1]]
    learner = Halving(n, lazy=lazy, ties=ties)
    for row in advice:
        before, wrong = learner.potential, learner.predict(row)
        learner.update(row, 0)
        assert learner.potential <= (before / 2 if wrong else before)
    assert_bounds(learner.run(advice, [0] * len(advice)), "halving.mistakes")


@given(tables(bits), rates, st.booleans(), st.randoms(use_true_random=True))
@pytest.mark.parametrize("rule", ["subtract", "divide", None])
def test_weighted_majority(rule, table, eta, lazy, rng):
    n, advice = table
    learner = WeightedMajority(n, eta=rule and eta, rule=rule, lazy=lazy)
    theorem, left = {
        "subtract": ("wm.eta.mistakes", 1 - eta / 2),
        "divide": ("wm.divide.mistakes", 1 - eta / (2 * (1 + eta))),
        None: ("wm.half.mistakes", F(3, 4)),
    }[rule]
    outcomes = []
    for row in advice:
        before, contrary = learner.potential, rng.random() < 0.8
        outcomes.append(learner.predict(row) ^ contrary)
        learner.update(row, outcomes[-1])
        assert learner.potential <= (left * before if contrary else before)
    run = learner.run(advice, outcomes)
    assert run.mistakes == learner.mistakes
    assert_bounds(run, "wm.mistakes", theorem, *["wm.lazy"] * lazy)


@given(tables(bits), rates)
def test_randomized_majority(table, eta):
    n, advice = table
    assert_bounds(RandomizedMajority(n, eta).run(advice, [1] * len(advice)), "rwm.mistakes")


@given(tables(signed), rates)
def test_mwu(table, eta):
    n, costs = table
    learner = MultiplicativeWeights(n, eta)
    total = 0
    for row in costs:
        before, paid = learner.potential, sum(map(F.__mul__, learner.probabilities, row))
        learner.update(row)
        total += paid
        assert learner.potential == before * (1 - eta * paid)
    assert learner.expected_cost.exact() == total
    assert_bounds(learner.run(costs), "mwu.second_order", "mwu.absolute", "mwu.signed_costs")


@given(tables(signed), rates)
def test_the_variants_of_mwu(table, eta):
    n, costs = table
    assert_bounds(MultiplicativeWeights(n, eta, gains=True).run(costs), "mwu.gains")
    from_prior = MultiplicativeWeights(n, eta, prior=range(1, n + 1)).run(costs)
    assert_bounds(from_prior, "mwu.prior", "mwu.relative_entropy")
    assert all(verdict.holds for verdict in from_prior.bounds([1] + [0] * (n - 1)))
    assert_bounds(Doubling(n).run(costs), *["mwu.doubling"] * (n > 1))
    tuned = MultiplicativeWeights(n, tuned_rate(n, len(costs))).run(costs)
    applies = n > 1 and len(costs) >= 7
    assert_bounds(tuned, *["mwu.tuned_rational", "mwu.average", "mwu.no_regret"] * applies)


@given(tables(unit), rates)
def test_unit_costs(table, eta):
    n, costs = table
    assert_bounds(MultiplicativeWeights(n, eta).run(costs), "mwu.unit_costs")
    assert_bounds(Hedge(n, 2 * eta).run(costs), "hedge.regret", "hedge.hoeffding")


def test_the_reference_stands_alone():
    heavy = {"proofs", "sympy", "z3", "hypothesis"}
    code = (
        "import sys, reference; assert 'numpy' not in sys.modules;"
        "reference.Hedge(2, 1).run([[0, 1]]).bounds();"
        f"assert not {heavy} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
