from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference import Forecaster, InputError
from reference.algorithm import Algorithm
from reference.arithmetic.rigorous import at_bits
from reference.fast import entries, paths
from reference.runs import Run
from tests.reference.agreement import assert_agrees, use_small_blocks

pytestmark = pytest.mark.filterwarnings("error")

RANGES = [(0, 1), (-40, 50), (250, 320), ("0.1", "0.3"), (0, 10**15), (10**9, 10**9 + 8)]


@st.composite
def games(draw):
    ends = draw(st.sampled_from(RANGES))
    low, high = map(Fraction, ends)
    kinds = [
        st.floats(float(low), float(high)),
        st.integers(0, 8).map(lambda eighths: float(low + (high - low) * eighths / 8)),
        st.integers(0, 7).map(lambda sevenths: low + (high - low) * sevenths / 7),
    ]
    value, columns = draw(st.sampled_from(kinds)), draw(st.integers(1, 4))
    rows = draw(st.lists(st.lists(value, min_size=columns + 1, max_size=columns + 1), max_size=12))
    counts = draw(st.sampled_from([None, [1, 2**172, 3, 1][:columns]]))
    rule = Algorithm.of(
        "ewa",
        sum(counts or [columns]),
        eta=draw(st.sampled_from([0, "1e-5", "1/2", 7, 1000])),
        loss=draw(st.sampled_from(["square", "absolute"])),
        range=ends,
        counts=counts,
    )
    return rule, [row[1:] for row in rows], [row[0] for row in rows]


@settings(max_examples=250)
@given(games(), st.sampled_from([1, 12, 2**17]), st.sampled_from([None, 2e-15, 5e-14]))
def test_blends_and_totals_are_those_of_the_rule(game, cells, drift):
    with pytest.MonkeyPatch.context() as patch:
        use_small_blocks(patch, cells)
        if drift:
            patch.setattr(paths, "COST_DRIFT", drift)
            patch.setattr(paths, "PROBABILITY_DRIFT", drift)
        assert_agrees(*game)
    run = Run(*game)
    losses = [run.settings.costs(day, at_bits(128)).fractions() for day in run.each_day()]
    if losses:
        assert run.expert_costs == list(map(sum, zip(*losses, strict=True)))
        assert run.best_expert == run.expert_costs.index(min(run.expert_costs))
        assert run.cost_range == (min(map(min, losses)), max(map(max, losses)))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_any_numeric_array(dtype):
    table = np.random.default_rng(1).integers(0, 2, (70, 4)).astype(dtype)
    assert_agrees(Algorithm.of("ewa", 3, eta=2), table[:, 1:], table[:, 0])
    assert Forecaster(3, 2).run(table[:, 1:], table[:, 0]).expert_costs == [
        np.count_nonzero(column != table[:, 0]) for column in table.T[1:]
    ]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, np.nextafter(0.3, 1), 0.09])
@pytest.mark.parametrize(("column", "place"), [(0, "the outcome"), (2, "expert 1")])
def test_a_bad_value_is_named(monkeypatch, bad, column, place):
    use_small_blocks(monkeypatch, 128)
    table = np.tile([0.1, 0.3, 0.2], (300, 1))
    table[211, column] = bad
    with pytest.raises(InputError, match=f"^day 212: {place}: "):
        Forecaster(2, 1, range=(0.1, 0.3)).run(table[:, 1:], table[:, 0])


def test_digits_that_a_double_loses_count():
    long = [[Fraction("25.00000000000000001"), Fraction("-3.999999999999999999")], [0.1, 25.0]]
    table = entries.as_written(np.array(long, object))
    run = Forecaster(2, 1, "absolute", (-4, 26)).run(table, [25, 0])
    assert run.expert_costs == [(long[0][0] - Fraction("24.9")) / 30, (50 - long[0][1]) / 30]
    with pytest.raises(InputError, match=r"day 1: expert 0: .* outside the range"):
        Forecaster(2, 1, range=(-4, 25)).run(table, [25, 0])


@pytest.mark.parametrize(
    "form", [lambda columns: list(zip(*columns.values(), strict=True)), pd.DataFrame, pl.DataFrame]
)
def test_a_long_integer_beside_a_float_keeps_its_digits(form):
    long = 2**53 + 1
    table = form({"a": [long, 0], "b": [0.5, 0.0]})
    run = Forecaster(2, 1, "absolute", (0, 10**17)).run(table, [long, 0.0])
    assert run.expert_costs == [0, (long - Fraction(1, 2)) / 10**17]


def test_a_blend_too_small_for_a_double_is_within_its_error():
    game = Algorithm.of("ewa", 2, eta=1, range=(0, "1e-320")), [["1e-324", "2e-324"]], [0]
    assert Run(*game).prediction_error > 0
    assert_agrees(*game)
