from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference.algorithm import Algorithm
from reference.fast import voters
from reference.fast.voters import LeadTally
from reference.runs import Run
from tests.reference.agreement import assert_agrees, use_small_blocks

pytestmark = pytest.mark.filterwarnings("error")

GOLDEN = Fraction("0.618033988749894848204586834365638")  # β² + β is 1 to 33 digits
BETAS = [
    0,
    1,
    "1/2",
    "1/3",
    "2/3",
    "0.9",
    "0.1",
    "0.001",
    "1e-400",
    1 - Fraction(1, 10**30),
    GOLDEN,
]
COUNTS = [1, 1, 2, 3, 9, 10, 2**53 + 1, 2**172, 2**172 + 1, 2**3000]


def majority(beta, columns, counts=None, **options):
    return Algorithm.of("wm", sum(counts or [columns]), beta=beta, counts=counts, **options)


@st.composite
def games(draw):
    """Stretches of one repeated day, which make ties, near ties and comebacks common."""
    columns = draw(st.integers(1, 6))
    counts = st.lists(st.sampled_from(COUNTS), min_size=columns, max_size=columns)
    rules = majority(
        draw(st.sampled_from(BETAS)),
        columns,
        draw(st.none() | counts),
        lazy=draw(st.booleans()),
        ties=draw(st.sampled_from(["up", "down"])),
    )
    day = st.lists(st.integers(0, 1), min_size=columns + 1, max_size=columns + 1)
    stretches = draw(st.lists(st.tuples(day, st.sampled_from([1, 1, 1, 2, 9])), max_size=12))
    rows = [row for row, repeats in stretches for _ in range(repeats)]
    return rules, [row[1:] for row in rows], [row[0] for row in rows]


@settings(max_examples=800)
@given(games(), st.sampled_from([1, 64, 2**17]))
def test_votes_are_those_of_the_rule(game, cells):
    with pytest.MonkeyPatch.context() as patch:
        use_small_blocks(patch, cells)
        assert_agrees(*game)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(("beta", "columns"), [("1/2", 4), ("0.9", 300), (0, 300), ("0.001", 20)])
def test_random_advice(beta, columns, lazy):
    table = np.random.default_rng(5).integers(0, 2, (2400 // columns + 50, columns + 1))
    table[:, 1] = table[:, 0] if beta == 0 else table[:, 1]
    assert_agrees(majority(beta, columns, lazy=lazy), table[:, 1:], table[:, 0])


@pytest.mark.parametrize("beta", ["1/2", "0.9", "1e-400"])
def test_an_expert_comes_back_from_5000_mistakes(beta):
    advice = [[1, 0]] * 10_003
    run = Run(majority(beta, 2, ties="down"), advice, [1] * 5000 + [0] * 5003)
    assert run.predictions == [0] + [1] * 9999 + [0] * 3


@pytest.mark.parametrize("beta", ["1/2", "0.9"])
@pytest.mark.parametrize("last", [0, 1])
def test_an_expert_far_behind_breaks_the_leaders_tie(beta, last):
    run = Run(majority(beta, 3), [[1, 1, 0]] * 5000 + [[1, 0, last]], [1] * 5001)
    assert run.predictions[-1] == last


def test_a_tie_across_levels_is_broken_far_below():
    # 1 against ½ + ½, and the fourth expert at 2⁻⁵⁰⁰¹.
    advice = [[1, 0, 0, 0]] + [[1, 1, 1, 0]] * 5000 + [[1, 0, 0, 0]]
    assert Run(majority("1/2", 4), advice, [1] * 5002).predictions[-1] == 0


@settings(max_examples=200)
@given(st.sampled_from(BETAS), st.data())
def test_the_tally_has_the_sign_of_the_exact_lead(beta, data):
    beta = Fraction(beta)
    counts = data.draw(st.lists(st.sampled_from(COUNTS), min_size=1, max_size=6))
    expert = st.tuples(st.sampled_from([0, 0, 1, 1, 2, 3, 70, 71, 72]), st.integers(0, 1))
    day = st.lists(expert, min_size=len(counts), max_size=len(counts))
    days = data.draw(st.lists(day, min_size=1, max_size=4))
    leads = [
        sum((-1) ** wrong * k * beta**level for (level, wrong), k in zip(day, counts, strict=True))
        for day in days
    ]
    table = np.array(days)
    signs = LeadTally(beta, tuple(counts)).signs(table[..., 0], table[..., 1].astype(np.uint8))
    assert signs.tolist() == [(lead > 0) - (lead < 0) for lead in leads]


@pytest.mark.parametrize("lazy", [False, True])
def test_too_small_an_error_bound_is_noticed(monkeypatch, lazy):
    # 10⁸⁰ experts, wrong 80 times at β = 0.1, tie with one. But the double 0.1 is too large.
    game = majority("0.1", 2, [10**80, 1], lazy=lazy, ties="down"), [[1, 0]] * 81, [0] * 81
    assert_agrees(*game)
    monkeypatch.setattr(voters, "NEGLIGIBLE", 2.0**-600)
    monkeypatch.setattr(voters, "MARGIN", 1 / 20)
    with pytest.raises(AssertionError):
        assert_agrees(*game)
