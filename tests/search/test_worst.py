import json
from fractions import Fraction
from itertools import product

import pytest

from proofs.search import by_standings
from proofs.search.costs import case_of, cost_range, days_of, needs_perfect_expert
from proofs.search.standings import blocks, moves_up_to, standings_within
from proofs.search.worst import worst
from reference import InputError, play
from reference.algorithm import Algorithm
from reference.algorithms.linear import LinearRule

KNOWN = {
    "wm --n 2 --days 10": "5",
    "wm --n 4 --days 10 --best 2": "7",
    "wm --n 5 --days 10 --best 1": "6",
    "mwu --eta 1/2 --n 2 --days 3": "31/30",
    "mwu --eta 1/4 --n 2 --days 40": "3.540952878",
    "mwu --eta 1/4 --n 3 --days 12": "3.912850440",
    "halving --n 100 --days 10": "6",
}


@pytest.mark.parametrize("words", KNOWN)
def test_known_value_and_its_witness_replays(words, mwu, tmp_path):
    report = mwu("worst", *words.split(), "--json").json
    value, known = Fraction(report["value"]), KNOWN[words]
    assert 0 <= value - Fraction(known) <= (Fraction(1, 10**9) if "." in known else 0)
    path = tmp_path / "witness.json"
    path.write_text(json.dumps(report["witness"]))
    replay = mwu("run", words.split()[0], path, "--json").json
    total = replay["mistakes"] if "mistakes" in replay else replay["expected_cost"]["lower"]
    best = 0 if "--best" in words else Fraction(replay["best_cost"])
    assert abs(Fraction(total) - best - value) < 1e-9


def every_run(settings, days, signed):
    """The total and the best expert's cost, for every sequence that the rule accepts."""
    bits = play.working_bits(settings)
    for rows in product(product(cost_range(settings, signed), repeat=settings.n), repeat=days):
        best = min(map(sum, zip(*rows, strict=True)))
        if not needs_perfect_expert(settings) or best == 0:
            score = play.last_state(settings, days_of(case_of(settings, rows, "")), bits).score
            yield float(getattr(score, "lower", score)), best


@pytest.mark.parametrize(
    ("algorithm", "n", "days", "options", "signed"),
    [
        ("halving", 4, 2, {}, False),
        ("wm", 3, 4, {"beta": "1/3", "ties": "down"}, False),
        ("wm", 3, 4, {"beta": "2/3", "lazy": True}, False),
        ("wm", 2, 4, {"beta": 1}, False),
        ("rwm", 3, 3, {"eta": "1/3"}, False),
        ("mwu", 2, 4, {"eta": "9/10"}, True),
        ("mwu", 3, 3, {"eta": "1/2", "gains": True}, False),
        ("hedge", 2, 4, {"eta": 2}, True),
        ("hedge", 3, 2, {"eta": 1, "prior": [1, 5, 5]}, False),
        ("mwu", 2, 4, {"doubling": True}, True),
        ("anytime", 3, 3, {"eta": 2}, False),
        ("share", 2, 4, {"eta": 2, "alpha": "1/10", "gains": True}, False),
        ("ewa", 2, 4, {"eta": 3}, False),
    ],
)
def test_agrees_with_trying_every_sequence(algorithm, n, days, options, signed):
    settings = Algorithm.of(algorithm, n, **options)
    runs = list(every_run(settings, days, signed))
    regret = max(total - best for total, best in runs)
    assert float(worst(settings, days, signed=signed).value) == pytest.approx(regret)
    for allowed in {best for _, best in runs}:
        most = max(total for total, best in runs if best <= allowed)
        found = worst(settings, days, best=allowed, signed=signed)
        assert float(found.value) == pytest.approx(most)
        assert found.witness.run().best_cost <= allowed


@pytest.mark.parametrize(
    ("algorithm", "options"), [("mwu", {"eta": "1/4"}), ("wm", {"lazy": True})]
)
def test_the_two_methods_agree(algorithm, options, monkeypatch):
    settings = Algorithm.of(algorithm, 3, **options)
    shortcut = worst(settings, 6).value
    monkeypatch.setattr(by_standings, "covers", lambda _: False)
    assert worst(settings, 6).value == shortcut


def test_a_rule_with_a_day_of_its_own_gets_no_shortcut():
    class Forgetful(LinearRule):
        def day(self, state, today, math):
            return super().day(state, today, math)._replace(weights=state.weights)

    assert worst(Algorithm.of(Forgetful, 2, eta="1/2"), 6).value == 3


def test_states_that_never_merge_are_refused_past_a_limit():
    with pytest.raises(InputError, match="for n = 2 the limit is about 9"):
        worst(Algorithm.of("share", 2, eta=1, alpha="1/10"), 30)


def test_hedge_at_its_own_rate_keeps_its_guarantee(mwu):
    report = mwu("worst", "hedge", "--n", 2, "--days", 9, "--json").json
    assert report["tuned"] and 1.5 < float(report["value"]["upper"]) < 1.77


def test_a_vote_too_close_for_doubles_is_exact():
    # With β = 1 − 10⁻³⁰ two experts never tie after an odd day, though doubles say that they do.
    settings = Algorithm.of("wm", 2, beta=1 - Fraction(1, 10**30))
    assert worst(settings, 6, best=0).value == 1


def test_the_work_is_known_beforehand():
    n, days = 4, 5
    counted = sum(
        block.successors.size for lag in range(days) for block in blocks(n, lag, leaders_only=False)
    )
    assert counted == moves_up_to(n, days)
    numbers = [k for block in blocks(n, days, leaders_only=False) for k in block.numbers]
    assert sorted(numbers) == list(range(standings_within(n, days)))


def test_eight_experts_for_sixteen_days(mwu):
    assert "Worst regret: 11" in mwu("worst", "wm", "--n", 8, "--days", 16).out


def test_says_when_the_rate_is_tuned(mwu):
    assert "η = 0.26, the tuned rate" in mwu("worst", "mwu", "--n", 2, "--days", 10).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("wm --n 8 --days 1000000000", "for n = 8 the limit is 17"),
        ("wm --n 100000 --days 1", "limited to 1,000 experts"),
        ("wm --n 2 --days -1", "at least 0"),
        ("wm --n 2 --days 3 --best -1", "less than 0"),
        ("wm --n 2 --days 3 --signed", "no signed costs"),
        ("mwu --n 2 --days 3 --eta 1", "leaves no weight"),
    ],
)
def test_refusals(words, message, mwu):
    outcome = mwu("worst", *words.split())
    assert outcome.status == 2 and message in outcome.err


def test_too_many_close_moves_are_refused(monkeypatch):
    monkeypatch.setattr(by_standings, "MAX_CLOSE_MOVES", 5)
    with pytest.raises(InputError, match="too close"):
        worst(Algorithm.of("mwu", 3, eta="1e-20"), 8)
