"""The best expert, the best sequence and the bounds, where floats enclose the totals."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference import FixedShare, Hedge, MultiplicativeWeights
from reference.arithmetic import reals
from reference.arithmetic.numbers import rational
from reference.bounds import BOUNDS
from reference.certify import verdicts_of
from reference.fast import experts

pytestmark = pytest.mark.filterwarnings("error")

# 0.1 + 0.2 ties with 0.3, though not in doubles.
COSTS = st.sampled_from([0, 0.1, 0.2, 0.3, 0.30000000000000004, 1e-20, -0.1, -1, 1])


def tables(most_days):
    def rows(n):
        return st.lists(st.lists(COSTS, min_size=n, max_size=n), min_size=1, max_size=most_days)

    return st.integers(1, 3).flatmap(rows)


@given(tables(6), st.sampled_from([1, 20]), st.sampled_from(["gains", "prior", None]))
def test_enclosed_totals_give_what_exact_ones_do(rows, copies, option):
    table = np.tile(rows, copies)
    n = table.shape[1]
    options = {"gains": {"gains": True}, "prior": {"prior": np.arange(n) % 3 + 1}}.get(option, {})
    exact, run = (MultiplicativeWeights(n, "1/4", **options).run(table) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experts, "refined", lambda first, closely: closely())
        verdicts = exact.bounds()
    assert run.best_cost == min(exact.expert_costs)
    assert run.best_expert == exact.expert_costs.index(run.best_cost)
    for name, totals in exact.experts.totals._asdict().items():
        enclosed = reals.Real.of(run.experts.least(name, [n - 1]))
        assert enclosed.lower <= totals[-1] == enclosed.exact() <= enclosed.upper
    for rough, verdict in zip(run.bounds(), verdicts, strict=True):
        assert rough.holds == verdict.holds
        assert not rough.holds or abs(rough.slack.estimate - verdict.slack.estimate) < 1e-12


@given(st.lists(st.tuples(*[st.sampled_from([1, 3, "1/7", "1e-400", 10**30])] * 2), min_size=1))
def test_a_divergence_in_floats_holds_the_true_one(pairs):
    prior, comparator = zip((1, 0), *pairs, strict=True)
    run = MultiplicativeWeights(len(prior), "1/4", prior=prior).run([[0.1] * len(prior)])
    divergence = run.bounds(comparator)[-1].facts.divergence
    rough, close = divergence.enclose(64), divergence.enclose(256)
    assert rough.lower < close.lower <= close.upper < rough.upper < rough.lower + 1e-9


def test_a_large_run_is_certified_with_no_exact_total(monkeypatch):
    monkeypatch.setattr(experts, "exact_totals", None)
    costs = np.random.default_rng(1).random((3000, 7))
    for learner in (
        MultiplicativeWeights(7, "0.1", prior=range(1, 8)),
        Hedge(7, "0.1"),
        FixedShare(7, "0.1", "0.1"),
    ):
        assert {verdict.holds for verdict in learner.run(costs).bounds()} - {None} == {True}


@settings(max_examples=150)
@given(tables(5), st.sampled_from(["-1/3", 0, "1/10", "1/7", 1, 10**30]))
def test_the_best_sequence_is_the_best_of_all(rows, price):
    n, price = len(rows[0]), Fraction(price)
    least = min(
        sum(rational(row[expert]) for row, expert in zip(rows, sequence, strict=True))
        + price * sum(a != b for a, b in pairwise(sequence))
        for sequence in product(range(n), repeat=len(rows))
    )
    cost, switches = FixedShare(n, 1, "0.1").run(rows).best_sequence(reals.Real.of(price))
    assert cost.lower <= least - price * switches <= cost.upper < cost.lower + 1e-12
    narrow = cost.enclose(256)
    assert narrow.lower <= least - price * switches <= narrow.upper
    assert narrow.upper - narrow.lower < 1e-40


def test_a_long_best_sequence():
    table = np.repeat([[0.1, 0.7], [0.9, 0.2], [0.3, 0.8]], 400, axis=0)
    cost, switches = FixedShare(2, 1, "0.1").run(table).best_sequence(reals.ln(20))
    assert (cost.exact(), switches) == (240, 2)
    assert cost.lower <= 240 <= cost.upper < cost.lower + 1e-9


def test_many_experts_that_none_beats_on_all_totals_take_few_checks():
    run = MultiplicativeWeights(5000, "0.1").run(np.linspace([-1, -1], [0, 0], 5000).T)
    assert len(list(verdicts_of(run, BOUNDS["mwu.absolute"]))) < 10


def test_a_bound_that_fails_only_for_a_costlier_expert_is_caught():
    costs = np.random.default_rng(5).choice([-1.0, 1.0], (100, 60))
    costs[:, 37] = 0
    run = MultiplicativeWeights(60, "1/2").run(costs)
    verdicts = list(verdicts_of(run, BOUNDS["mwu.second_order"], score=9))
    assert [verdict.facts.expert for verdict in verdicts if not verdict.holds] == [37]
