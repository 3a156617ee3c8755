from fractions import Fraction

import numpy as np
import pytest

from reference import Doubling, Halving, Hedge, InputError, MultiplicativeWeights, WeightedMajority
from reference.bounds import BOUNDS
from reference.certify import check, facts_of
from reference.runs import Run
from reference.settings import Settings
from tests.reference.agreement import play_by_day, use_small_blocks

pytestmark = pytest.mark.filterwarnings("error")

ALL = [
    Settings.of("halving", 2),
    Settings.of("wm", 2),
    Settings.of("wm", 2, lazy=True),
    Settings.of("rwm", 2, eta="0.1"),
    Settings.of("mwu", 2, eta="0.1"),
    Settings.of("mwu", 2, doubling=True),
    Settings.of("hedge", 2, eta="0.1"),
]


def steady(settings, days, dtype=int):
    table = np.tile(np.array([0, 1], dtype), (days, 1))
    return table, np.zeros(days, dtype) if settings.takes_advice else None


def test_a_voting_run():
    run = WeightedMajority(3).run([[1, 0, 0], [1, 1, 0], [0, 1, 1]], [1, 0, 0])
    assert run.predictions == [0, 1, 1]
    assert {type(label) for label in [*run.predictions, run.mistakes]} == {int}
    assert (run.mistakes, run.score, run.regret) == (3, 3, 2)
    assert (run.expert_costs, run.best_expert, run.cost_range) == ([1, 3, 2], 0, (0, 1))


def test_a_run_with_gains():
    run = MultiplicativeWeights(2, "1/2", gains=True).run([[0.1, -0.5], [0.2, 1.0]])
    assert run.expected_cost.exact() == Fraction(1, 5) - Fraction(8, 15)
    assert run.expert_costs == [Fraction("-0.3"), Fraction("-0.5")]
    assert run.expert_magnitudes == [Fraction("0.3"), Fraction("1.5")]
    assert run.expert_squares == [Fraction("0.05"), Fraction("1.25")]
    assert (run.best_expert, run.cost_range) == (1, (-1, Fraction(1, 2)))


@pytest.mark.parametrize("settings", ALL)
def test_no_days(settings):
    run = Run(settings, *steady(settings, 0))
    assert run.score == run.best_cost == 0
    assert run.probabilities().tolist() == [[0.5, 0.5]]
    assert not any(verdict.holds is False for verdict in run.bounds())


@pytest.mark.parametrize("settings", ALL)
@pytest.mark.parametrize("dtype", [bool, np.uint8, ">i4", np.uint64, float])
def test_any_numeric_array_gives_the_same_run(settings, dtype):
    run, usual = (Run(settings, *steady(settings, 20, kind)) for kind in (dtype, int))
    assert (float(run.score), run.expert_costs) == (float(usual.score), usual.expert_costs)


@pytest.mark.parametrize("settings", ALL)
def test_progress_rises_to_the_last_day_once(monkeypatch, settings):
    use_small_blocks(monkeypatch, 128)
    told = []
    run = Run(settings, *steady(settings, 300), progress=told.append)
    run.bounds(), run.probabilities()
    assert len(told) > 3 and told == sorted(set(told)) and told[-1] == 300


@pytest.mark.parametrize("settings", ALL)
@pytest.mark.parametrize("bad", [2, -2, 256, np.nan, np.inf, np.nextafter(1, 2)])
def test_a_bad_entry_is_named(monkeypatch, settings, bad):
    use_small_blocks(monkeypatch, 128)
    table, outcomes = steady(settings, 300, type(bad))
    table[211, 1] = bad
    with pytest.raises(InputError, match=r"^day 212: expert 1: "):
        Run(settings, table, outcomes)


def test_a_bad_outcome_is_named():
    with pytest.raises(InputError, match=r"^day 2: the outcome must be"):
        Halving(1).run(np.array([[1], [1]]), np.array([1, 2]))


def test_each_kind_of_run_refuses_the_others_results():
    with pytest.raises(InputError, match="wm votes, so it has no expected_cost"):
        _ = WeightedMajority(1).run([[1]], [1]).expected_cost
    for name in ("mistakes", "predictions"):
        with pytest.raises(InputError, match=f"has no {name}: use expected_cost"):
            getattr(Doubling(1).run([[1]]), name)


def test_an_enclosure_narrows_when_a_verdict_needs_it():
    cost = MultiplicativeWeights(2, "0.1").run([[0.1, 0.3]] * 3).expected_cost
    hair = Fraction(1, 10**40)
    assert cost.upper - cost.lower > hair
    assert cost.exact() - hair < cost < cost.exact() + hair
    assert cost == cost.exact()


def test_expected_squares_hold_their_narrower_enclosure():
    squares = Hedge(2, 1).run([[0.5, -1], [-0.1, 0.3], [1, 0]]).expected_squares
    wide, narrow = squares.enclose(64), squares.enclose(256)
    assert wide.lower < narrow.lower <= narrow.upper < wide.upper < wide.lower + 1e-12


@pytest.mark.parametrize("options", [{}, {"gains": True}, {"prior": range(1, 31)}])
@pytest.mark.parametrize("seed", range(4))
def test_bounds_name_the_tightest_of_all_experts(options, seed):
    costs = np.random.default_rng(seed).integers(-2, 3, (4, 30)) / 2
    run = MultiplicativeWeights(30, "1/2", **options).run(costs)
    for verdict in filter(lambda verdict: verdict.holds, run.bounds()):
        each = [check(BOUNDS[verdict.theorem], facts) for facts in facts_of(run, verdict.theorem)]
        assert verdict.slack.lower == min(other.slack.lower for other in each)


def test_fractions_of_numpy_integers_do_not_overflow():
    row = [Fraction(np.int64(1), 2**61 - 1), Fraction(np.int64(1), 10**18)]
    plain = [Fraction(1, 2**61 - 1), Fraction(1, 10**18)]
    learners = [play_by_day(ALL[4], [costs])[0] for costs in (row, plain)]
    assert learners[0].weights == learners[1].weights
    assert Run(ALL[4], [row]).expert_squares == [cost * cost for cost in plain]
