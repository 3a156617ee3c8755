import pickle
from fractions import Fraction

import numpy as np
import pytest

from reference import Doubling, Halving, Hedge, InputError, MultiplicativeWeights, WeightedMajority
from reference.algorithm import Algorithm
from reference.bounds import BOUNDS
from reference.certify import RunFacts, check
from reference.runs import PROBABILITY_ERROR, Run
from reference.tables.files import read_table
from reference.tables.roles import Reading
from tests.reference.agreement import assert_agrees, replayed, use_small_blocks

pytestmark = pytest.mark.filterwarnings("error")

ALL = [
    Algorithm.of("halving", 2),
    Algorithm.of("wm", 2),
    Algorithm.of("wm", 2, lazy=True),
    Algorithm.of("rwm", 2, eta="0.1"),
    Algorithm.of("mwu", 2, eta="0.1"),
    Algorithm.of("mwu", 2, doubling=True),
    Algorithm.of("hedge", 2, eta="0.1"),
    Algorithm.of("anytime", 2),
    Algorithm.of("share", 2, eta="0.1", alpha="0.01"),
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


FORMS = {
    "by columns": np.asfortranarray,
    "strided": lambda array: array.repeat(3, axis=0).repeat(2, axis=-1)[::3, ..., ::2],
    "backwards": lambda array: np.flip(np.flip(array).copy()),
    "single": lambda array: array.astype(np.float32),
    "half": lambda array: array.astype(np.float16),
    "big-endian": lambda array: array.astype(">f8"),
}


@pytest.mark.parametrize("settings", ALL[1:])
@pytest.mark.parametrize("form", FORMS)
def test_awkward_arrays_play_as_the_learners_do(monkeypatch, settings, form):
    monkeypatch.setattr("reference.runs._COPIED_BYTES", 0)
    use_small_blocks(monkeypatch, 16)
    awkward = [0.0, -0.0, 1] + ([] if settings.takes_advice else [-1, 0.1, 5e-324, -1e-310, 1e-40])
    table = FORMS[form](np.random.default_rng(2).choice(awkward, (30, 2)))
    outcomes = table[::-1, 0] if settings.takes_advice else None
    assert_agrees(settings, table, outcomes)
    if outcomes is None:
        totals = [sum(Fraction(str(cost)) for cost in column) for column in table.T]
        assert Run(settings, table).expert_costs == totals


@pytest.mark.parametrize("settings", ALL[1:])
def test_numpy_may_be_set_to_raise(settings):
    table, outcomes = steady(settings, 3000, float)
    table[0, 0] = 0 if settings.takes_advice else 5e-324
    with np.errstate(all="raise"):
        run = Run(settings, table, outcomes)
        probabilities, verdicts = run.probabilities(), run.bounds()
    assert (probabilities == Run(settings, table, outcomes).probabilities()).all()
    assert not any(verdict.holds is False for verdict in verdicts)


@pytest.mark.parametrize("settings", ALL)
def test_a_small_array_may_be_reused(settings):
    table, outcomes = steady(settings, 20)
    run, untouched = Run(settings, table, outcomes), Run(settings, *steady(settings, 20))
    table[:] = 1 - table
    if outcomes is not None:
        outcomes[3] = 1
    assert run.expert_costs == untouched.expert_costs
    assert (run.probabilities() == untouched.probabilities()).all()


@pytest.mark.parametrize("settings", ALL[1:])
@pytest.mark.parametrize("read", [Run.bounds, Run.probabilities, Run.each_day])
def test_a_large_array_that_has_changed_is_refused(monkeypatch, settings, read):
    monkeypatch.setattr("reference.runs._COPIED_BYTES", 0)
    table, outcomes = steady(settings, 20)
    run = Run(settings, table, outcomes)
    table[11, 0] = 1
    with pytest.raises(InputError, match="the array has changed"):
        read(run)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("mwu", {"eta": "0.1"}),
        ("mwu", {"eta": 1, "gains": True}),
        ("hedge", {"eta": "0.1", "gains": True}),
        ("hedge", {"eta": 500}),
    ],
)
def test_long_decimals_give_the_run_of_their_fractions(monkeypatch, algorithm, options):
    monkeypatch.setattr("reference.tables.files.BLOCK_BYTES", 256)
    monkeypatch.setattr("reference.fast.paths.PROBABILITY_DRIFT", 2e-15)  # to anchor
    rng = np.random.default_rng(3)
    costs = rng.uniform(-1, 1, (40, 2)) * 10.0 ** rng.choice([0, 0, -1, -30], (40, 2))
    rows = [[f"{cost:.18e}" for cost in day] for day in costs]
    # These share a double, so only the digits show the lowest, and that no factor is 0.
    rows += [["-0.99999999999999999", "-0.999999999999999999"], ["0.1", "0"]]
    table = read_table("\n".join(map(",".join, rows)).encode(), Reading("costs")).values
    settings = Algorithm.of(algorithm, 2, **options)
    run, usual = Run(settings, table), Run(settings, rows)
    assert table.dtype != usual.values.dtype
    for name in ("expert_costs", "expert_squares", "expert_magnitudes", "cost_range"):
        assert getattr(run, name) == getattr(usual, name)
    assert abs(run.probabilities() - replayed(settings, rows)[2]).max() <= PROBABILITY_ERROR
    narrow, expected = (each.expected_cost.enclose(256) for each in (run, usual))
    assert (narrow.lower, narrow.upper) == (expected.lower, expected.upper)
    assert run.expected_cost.lower <= narrow.lower <= run.expected_cost.upper
    assert [v.holds for v in run.bounds()] == [v.holds for v in usual.bounds()]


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
    with pytest.raises(InputError, match="wm has no expected_cost: use mistakes"):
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
        bound = BOUNDS[verdict.theorem]
        facts = [RunFacts(run=run, comparator=None, expert=expert) for expert in range(30)]
        each = [check(bound, one.but(**bound.given(one))) for one in facts]
        assert verdict.slack.lower == min(other.slack.lower for other in each)


def test_fractions_of_numpy_integers_do_not_overflow():
    row = [Fraction(np.int64(1), 2**61 - 1), Fraction(np.int64(1), 10**18)]
    plain = [Fraction(1, 2**61 - 1), Fraction(1, 10**18)]
    states = [replayed(ALL[4], [costs])[0] for costs in (row, plain)]
    assert states[0].weights.fractions() == states[1].weights.fractions()
    assert Run(ALL[4], [row]).expert_squares == [cost * cost for cost in plain]


@pytest.mark.parametrize(
    ("name", "options"), [("hedge", {}), ("anytime", {}), ("share", {"alpha": 0.5}), ("ewa", {})]
)
def test_a_rate_that_no_error_bound_covers_is_replayed(name, options):
    settings = Algorithm.of(name, 2, eta=1, **options).but(eta=Fraction(1100))
    game = settings, [[0, 1], [1, 0]], [0, 0] if name == "ewa" else None
    assert Run(*game).is_replayed
    assert_agrees(*game)


@pytest.mark.parametrize("form", ["by columns", "strided", "backwards"])
@pytest.mark.parametrize("name", ["best_expert", "expert_costs", "cost_range", "values"])
def test_a_change_that_keeps_the_total_is_noticed(form, name):
    table = FORMS[form](np.tile([0.25, 0.75], (40_000, 1)))
    run, untouched = Hedge(2, 0).run(table), Hedge(2, 0).run(table)
    assert untouched.best_expert == 0
    table[-1] = table[-1, ::-1].copy()
    assert run.expected_cost.estimate == pytest.approx(20_000)
    with pytest.raises(InputError, match="the array has changed"):
        getattr(run, name)


@pytest.mark.parametrize("settings", ALL)
def test_a_run_can_be_pickled_after_it_was_read(monkeypatch, settings):
    monkeypatch.setattr("reference.runs._COPIED_BYTES", 0)
    run = Run(settings, *steady(settings, 20))
    answers = float(run.score), run.best_cost
    twin = pickle.loads(pickle.dumps(run))
    assert (float(twin.score), twin.best_cost) == answers
