"""Holds the day-by-day learners to plain exact replay."""

import copy
import pickle
import random
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

import gmpy2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference import (
    FixedShare,
    Forecaster,
    Hedge,
    InputError,
    MultiplicativeWeights,
    WeightedMajority,
    play,
)
from reference.algorithm import Algorithm
from reference.arithmetic.rigorous import at_bits, enclosed
from reference.fast.daily import history, voting, weighing
from reference.fast.weights.weigher import PRECISE_BITS
from reference.learners import learner_for
from reference.runs import PROBABILITY_ERROR
from tests.reference import test_fast_costs, test_fast_forecasts
from tests.reference.agreement import BITS, overlap

pytestmark = pytest.mark.filterwarnings("error")

HAIRS = [Fraction(1, 10**power) for power in (7, 13, 15, 17, 45)]
FORMS = st.sampled_from([list, tuple, np.array, lambda row: list(map(str, row))])


class Fixed(random.Random):
    """Gives the binary digits of one number in [0, 1)."""

    def __init__(self, number):
        self.rest = number

    def getrandbits(self, bits):
        digits, self.rest = divmod(self.rest * 2**bits, 1)
        return digits


def shares_of(state):
    weights = state.weights.enclose(BITS)
    return [
        Fraction(*share.upper.as_integer_ratio()) for share in (weights / weights.total()).entries
    ]


def assert_draws(learner, shares, hair):
    """On each side of the end of each share."""
    ends = list(accumulate(shares))
    for point in (end + side for end in ends for side in (-hair, hair)):
        if 0 <= point < 1 and min(abs(point - end) for end in ends) > hair / 2:
            assert learner.choose(Fixed(point)) == sum(end <= point for end in ends)


def assert_plays_alike(rule, rows, outcomes=None, form=list, hair=HAIRS[1], every=1):
    learner, bits = learner_for(rule), play.working_bits(rule) and BITS
    state = play.opening(rule, bits)
    for index, row in enumerate(rows):
        ending = [] if outcomes is None else [outcomes[index]]
        day, given = rule.read(row, *ending), form(row)
        if index % every == 0:
            shares = shares_of(state)
            assert (
                abs(learner.float_probabilities - np.array(shares, float)).max()
                <= PROBABILITY_ERROR
            )
            if rule.scored == "expected_cost":
                assert_draws(learner, shares, hair)
        if rule.votes and index % 3:
            assert learner.predict(given) == rule.predict(state, day.values, at_bits(BITS))
        if rule.scored == "total_loss":
            blend = enclosed(rule.predict(state, day.values, at_bits(BITS)), BITS)
            (blend,), said = rule.feedback.in_units(rule, [blend]), learner.predict(given)
            assert all(overlap(said.enclose(each), blend) for each in (64, PRECISE_BITS, BITS))
        try:
            state = play.advance(rule, state, day, bits)
        except InputError as error:
            with pytest.raises(InputError) as refusal:
                learner.update(given, *ending)
            assert str(refusal.value) == f"day {learner.days + 1}: {error}"
        else:
            learner.update(given, *ending)
    total = getattr(learner, rule.scored)
    if rule.votes:
        assert total == state.score
    else:
        assert all(overlap(total.enclose(each), state.score) for each in (64, PRECISE_BITS))
        assert total.upper - total.lower <= 1e-8 * len(rows)
    if bits is None:
        assert learner.weights == state.weights.fractions()
    else:
        pairs = zip(learner.weights, state.weights.entries, strict=True)
        assert all(overlap(weight.enclose(BITS), true) for weight, true in pairs)


def use_short_stretches(patch, drift):
    patch.setattr(weighing, "LONGEST_STRETCH", 3)
    patch.setattr(voting, "_MOST_PENALTIES", 3)
    if drift:
        patch.setattr(weighing, "PROBABILITY_DRIFT", drift)


@settings(max_examples=250)
@given(
    test_fast_costs.games() | test_fast_forecasts.games(),
    FORMS,
    st.sampled_from(HAIRS),
    st.sampled_from([None, 3e-15, 1e-14]),
)
def test_draws_blends_and_totals(game, form, hair, drift):
    with pytest.MonkeyPatch.context() as patch:
        use_short_stretches(patch, drift)
        assert_plays_alike(*game, form, hair)


@st.composite
def elections(draw):
    """Stretches and their reversals bring ties, and a factor near 1 or 0 near ties."""
    columns = draw(st.integers(1, 5))
    beta = draw(st.sampled_from([0, "1e-400", "1e-20", "1/3", "1/2", 1 - HAIRS[3], 1]))
    counts = draw(st.sampled_from([None, None, [2**70, 2**70 + 1, 1, 3, 2**3000][:columns]]))
    options = {"lazy": draw(st.booleans()), "ties": draw(st.sampled_from(["up", "down"]))}
    day = st.lists(st.integers(0, 1), min_size=columns + 1, max_size=columns + 1)
    stretches = draw(st.lists(st.tuples(day, st.sampled_from([1, 1, 2, 70])), max_size=5))
    rows = [row for row, repeats in stretches for _ in range(repeats)]
    rows += [[1 - row[0], *row[1:]] for row in rows]
    rule = Algorithm.of("wm", sum(counts or [columns]), beta=beta, counts=counts, **options)
    return rule, [row[1:] for row in rows], [row[0] for row in rows]


@settings(max_examples=120)
@given(elections(), FORMS | st.just(lambda row: np.array(row, float)), st.booleans())
def test_votes(election, form, is_short):
    with pytest.MonkeyPatch.context() as patch:
        if is_short:
            use_short_stretches(patch, None)
        assert_plays_alike(*election, form, every=40)


RULES = [
    Algorithm.of("wm", 2),
    Algorithm.of("rwm", 2, eta="1/2"),
    Algorithm.of("mwu", 2, eta="1/2"),
    Algorithm.of("mwu", 2, doubling=True),
    Algorithm.of("hedge", 2, eta=3),
    Algorithm.of("hedge", 2, eta=500),
    Algorithm.of("anytime", 2, eta=60),
    Algorithm.of("share", 2, eta=3, alpha="1e-80"),
    Algorithm.of("ewa", 2, eta=3),
]


@pytest.mark.parametrize("rule", RULES, ids=Algorithm.described)
def test_a_comeback_from_below_the_least_double(rule):
    rows = [[0, 1]] * 1101 + [[1, 0]] * 1102
    outcomes = [0] * len(rows) if rule.feedback.has_outcomes else None
    if rule.name == "ewa":
        rows, outcomes = rows[800:-800], outcomes[1600:]
    assert_plays_alike(rule, rows, outcomes, every=1101 if rule.name != "ewa" else 301)


def play_days(learner, table):
    rng = np.random.default_rng(1)
    for row in table:
        if hasattr(learner, "choose"):
            learner.choose(rng)
        learner.update(row, *[0] * learner.settings.feedback.has_outcomes)
    return learner


def table_for(rule, days):
    table = np.random.default_rng(2).random((days, 2))
    return table.round() if rule.takes_advice else table


@pytest.mark.parametrize("rule", RULES, ids=Algorithm.described)
def test_ordinary_days_are_never_replayed(monkeypatch, rule):
    monkeypatch.setattr(history.History, "state", None)
    table = table_for(rule, 1500)
    learner = play_days(learner_for(rule), table)
    run = learner.run(table, *[np.zeros(1500)] * rule.feedback.has_outcomes)
    assert float(getattr(learner, rule.scored)) == pytest.approx(float(run.score), rel=3e-16)
    assert abs(learner.float_probabilities - run.final_probabilities()).max() < 2e-10
    if rule.name != "share":
        assert (
            abs(learner.float_probabilities - np.array(learner.probabilities, float)).max() < 1e-10
        )


@pytest.mark.parametrize("rule", RULES, ids=Algorithm.described)
def test_a_copy_goes_its_own_way(rule):
    table = table_for(rule, 9)
    learner = play_days(learner_for(rule), table[:4])
    for twin in (
        copy.copy(learner),
        copy.deepcopy(learner),
        pickle.loads(pickle.dumps(learner)),
        learner,
    ):
        assert twin.days == 4
        expected = play_days(learner_for(rule), table).float_probabilities
        assert (play_days(twin, table[4:]).float_probabilities == expected).all()


@pytest.mark.parametrize("rule", RULES, ids=Algorithm.described)
def test_global_settings_change_nothing(rule):
    table = table_for(rule, 40) * (1 if rule.takes_advice else [[1e-310, 1]])

    def answers():
        learner = play_days(learner_for(rule), table)
        run = learner.run(table, *[np.zeros(40)] * rule.feedback.has_outcomes)
        totals = [float(getattr(learner, rule.scored)), float(run.score), run.best_cost]
        slacks = [verdict.slack and verdict.slack.lower for verdict in run.bounds()]
        return totals, slacks, learner.float_probabilities.tolist(), run.probabilities().tolist()

    usual = answers()
    narrow = gmpy2.context(precision=10, round=gmpy2.RoundUp, trap_inexact=True, emin=-20)
    with np.errstate(all="raise"), np.printoptions(legacy="1.13"), narrow:
        assert answers() == usual


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1.0000000000000002, 10**400, "x", None])
@pytest.mark.parametrize("form", [list, np.array])
@pytest.mark.parametrize("rule", RULES, ids=Algorithm.described)
def test_a_bad_entry_is_named(rule, form, bad):
    learner = learner_for(rule)
    with pytest.raises(InputError, match=r"^day 1: expert 1: "):
        learner.update(form([0, bad]), *[0] * rule.feedback.has_outcomes)
    assert (learner.days, learner.float_probabilities.tolist()) == (0, [0.5, 0.5])


def test_a_row_may_be_reused_and_an_earlier_total_kept():
    learner, row = Hedge(2, 1), np.array([0.1, 0.2])
    learner.update(row)
    earlier, row[:] = learner.expected_cost, 1
    learner.update(row)
    assert (float(learner.expected_cost), float(earlier)) == (1.15, 0.15)


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, random.Random])
def test_any_generator_draws_at_the_probabilities(make):
    learner, rng = MultiplicativeWeights(3, 1, prior=[1, 2, 3]), make(4)
    learner.update([0, 1, 0])
    counts = np.bincount([learner.choose(rng) for _ in range(4000)])
    assert counts[1] == 0 and abs(counts[0] - 1000) < 100


def test_a_margin_that_is_too_small_is_noticed(monkeypatch):
    game = FixedShare(3, "0.1", "0.01").settings, np.random.default_rng(3).random((9, 3)).tolist()
    assert_plays_alike(*game, hair=HAIRS[3])
    monkeypatch.setattr(weighing, "MARGIN", 0.0)
    with pytest.raises(AssertionError):
        assert_plays_alike(*game, hair=HAIRS[3])


@pytest.mark.parametrize("form", [list, np.array])
def test_a_row_that_changes_after_its_blend_is_read_again(form):
    learner, row = Forecaster(2, 1), form([0.25, 0.5])
    learner.predict(row)
    row[1] = 1.5
    for _ in range(2):
        with pytest.raises(InputError, match="expert 1: "):
            learner.update(row, 0.0)
    row[1] = 0.75
    learner.update(row, 0.0)
    assert float(learner.total_loss) == 0.25


@pytest.mark.parametrize(
    "entry", [np.float32(0.1), np.float64(0.1), Fraction(0.1), Decimal("0.1"), "0.1", 1, True]
)
def test_each_kind_of_entry_beside_floats_keeps_its_meaning(entry):
    rows = [[0.5, 0.1, 0.25], [0.5, entry, 0.25], [entry] * 3]
    assert_plays_alike(Algorithm.of("mwu", 3, eta="1/2"), rows)


@pytest.mark.parametrize("dtype", ["i1", "<i2", ">i2", "<u8", ">i8", "f4", "f8"])
@pytest.mark.parametrize("bad", [2, 256])
def test_advice_in_an_array_is_read_by_its_values(dtype, bad):
    learner = WeightedMajority(3)
    assert learner.predict(np.array([0, 1, 0], dtype)) == 0
    assert learner.predict(np.array([0, 1, 1], dtype)) == 1
    with pytest.raises(InputError, match="expert 1: "):
        learner.predict(np.array([0, 2 if dtype == "i1" else bad, 0], dtype))
