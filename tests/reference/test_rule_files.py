"""Rule files against separate code, and what is said of each mistake in one."""

import random
from fractions import Fraction

import numpy as np
import pytest
from mpmath import mp

from reference import InputError, MultiplicativeWeights, UndecidedError, play
from reference.algorithm import Algorithm
from reference.arithmetic import floats
from reference.cases import Case
from reference.feedback import Day
from reference.learners import learner_for
from reference.rulefiles import algorithm_named, load_rule
from reference.runs import Run
from tests.reference.rule_files import FLOOR, HEAD, LINEAR, PLAIN, RULES, SHARE


@pytest.fixture
def load(tmp_path):
    def load(source, encoding="utf-8"):
        (tmp_path / "rule.py").write_text(source, encoding=encoding, newline="")
        return load_rule(tmp_path / "rule.py")

    return load


def table(days, n, seed=0):
    rng = random.Random(seed)
    return [[str(rng.randint(-100, 100) / 100) for _ in range(n)] for _ in range(days)]


def updating(*lines, takes="state, costs, eta"):
    """A file whose `update` has these lines, from line 12."""
    return f"{HEAD}{PLAIN}def update({takes}):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("name", RULES)
@mp.workdps(60)
def test_agrees_with_mpmath(load, name):
    source, separate, options = RULES[name]
    rows = table(300, 4)
    run = Run(Algorithm.of(load(source), 4, **options), rows)
    costs = [list(map(mp.mpf, row)) for row in rows]
    shares = list(separate(costs, **{key: mp.mpf(value) for key, value in options.items()}))
    total = Fraction(mp.nstr(mp.fsum(map(mp.fdot, shares, costs)), 55))
    assert abs(run.expected_cost - total) < Fraction(1, 10**50)
    assert np.abs(run.probabilities() - np.array(shares, float)).max() < 1e-15


@pytest.mark.parametrize("name", RULES)
def test_normalising_each_day_leaves_the_enclosures_narrow(load, name):
    source, _, options = RULES[name]
    settings = Algorithm.of(load(source), 5, **options)
    score = play.last_state(settings, map(settings.read, table(400, 5)), 64).score
    assert score.upper - score.lower < 1e-11


def test_a_rational_rule_is_exact(load):
    rows = table(60, 3)
    ours, theirs = (
        learner_for(Algorithm.of(load(LINEAR), 3, eta=0.3)),
        MultiplicativeWeights(3, 0.3),
    )
    for row in rows:
        ours.update(row)
        theirs.update(row)
    assert ours.probabilities == theirs.probabilities
    assert ours.run(rows).expected_cost.exact() == theirs.expected_cost.exact()


FORMULAS = [
    "state * (1 - eta) ** costs",
    "state * 2.0 ** -(costs * t ** -1.5)",
    "state / (1 + np.abs(costs)) ** 2",
    "np.exp(np.log(state) + np.log1p(-eta * costs))",
    "np.sqrt(state) + np.ones_like(state) * (state @ costs) ** 2 + np.zeros_like(costs)",
    "np.where(costs > 0.25, state / 2, state) + np.where(costs != 0, 0, 1e-3)",
    "np.where(costs <= 0, 1, eta / np.where(costs == 0, 1, costs))",
    "np.clip(state * np.exp(-costs), 0.1, None) + costs.clip(min=0) + np.clip(costs, 0, 0.5)",
    "np.minimum(state, 3) + np.max(costs) - np.min(costs) + abs(np.mean(costs)) + 1 / n",
    "state * min(0.5, np.sqrt(np.log(n) / t)) + max(state) + np.dot(state, costs * costs)",
    "(+state).copy() + np.abs(costs) ** 1.25",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_each_operation_means_what_it_does_in_numpy(load, formula):
    source = updating(f"return {formula}", takes="state, costs, eta, n, t")
    rows, real = [[0.5, 0, -0.75], [0.25, 1, 0], [-1, 0.3, 0.3]], {}
    exec(source, real)
    settings = Algorithm.of(load(source), 3, eta=0.25)
    rough, state = settings.on(floats), np.ones(3)
    played = rough.start(floats.vector(state), floats)
    for t, (row, ours) in enumerate(zip(rows, Run(settings, rows).probabilities()[1:]), 1):  # noqa: B905
        state = real["update"](state, np.array(row), 0.25, 3, t)
        played = rough.day(played, Day(floats.vector(row)), floats)
        assert ours == pytest.approx(state / state.sum(), rel=1e-12)
        assert ours == pytest.approx(np.asarray(played.weights), rel=1e-12)


def test_a_change_in_place_shows_under_every_name(load):
    lines = ["same = state", "other = state.copy()", "same *= 1 - eta * costs", "other += 7"]
    run = Run(Algorithm.of(load(updating(*lines, "return state")), 2, eta=0.5), [[0, 1]])
    assert run.probabilities()[1] == pytest.approx([2 / 3, 1 / 3])


def test_arguments_are_worked_out_in_the_order_written(load):
    doubled = "def doubled(x, dtype=1):\n    x *= 2\n    return x * dtype\n\nfloat = 3\n"
    clipped = "np.clip(0 * state, a_max=doubled(state), a_min=doubled(state, dtype=float))"
    source = updating(f"return {clipped} + costs") + doubled
    learner = learner_for(Algorithm.of(load(source), 2, eta=0))
    learner.update([0, 1])
    assert learner.probabilities == [Fraction(2, 5), Fraction(3, 5)]


def test_literals_are_the_decimals_that_they_print_as(load):
    source = updating("return np.where(costs == 0.1 + 0.2, 1 / 3, state)")
    learner = learner_for(Algorithm.of(load(source), 2, eta=0))
    learner.update(["3/10", 0])
    assert learner.probabilities == [Fraction(1, 4), Fraction(3, 4)]


def test_an_undefined_entry_matters_only_if_it_is_used(load):
    passed_over = load(updating("return np.where(costs > 0, 1 / costs, state)"))
    assert Run(Algorithm.of(passed_over, 2, eta=0), [[0.5, 0]]).probabilities()[1, 0] == 2 / 3
    for formula, cause in (("1 / costs", "a division by zero"), ("-np.log(costs)", "log is not")):
        settings = Algorithm.of(load(updating(f"return {formula}")), 2, eta=0)
        with pytest.raises(InputError, match=f"day 2: rule.py: line 12: {cause}"):
            Run(settings, [[0.5, 0.5], [0.5, 0]])


def test_a_comparison_that_no_precision_settles_is_undecided(load):
    formula = "np.where(np.exp(np.log(2 + costs)) > 2.5, state, state / 2)"
    settings = Algorithm.of(load(updating(f"return {formula}")), 2, eta=0)
    with pytest.raises(UndecidedError, match="by day 3"):
        Run(settings, [[0, 1], [0.5, 1], [0, 0]])


def test_a_rule_that_magnifies_rounding_gets_more_digits(load):
    source = updating("return (state * np.exp(-costs)) * 2 - state * np.exp(-costs)")
    rows = table(200, 2)
    run = Run(Algorithm.of(load(source), 2, eta=0), rows)
    hedge = Run(Algorithm.of("hedge", 2, eta=1), rows)
    assert np.abs(run.probabilities() - hedge.probabilities()).max() < 1e-10


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["if costs > 0:", "    state = state / 2"], r"line 12: `if costs > 0:`.*np\.where"),
        (["return state if eta else costs"], r"line 12: .*np\.where"),
        (["for i in range(3):", "    pass"], "line 12: .*cannot loop"),
        (["return np.array([w for w in state])"], "line 12: "),
        (["state[0] = 1"], r"line 12: .*np\.where"),
        (["state[0] *= 2"], r"line 12: .*np\.where"),
        (["return state * costs[0]"], "line 12: .*cannot pick out an expert"),
        (["return state * (costs > 0)"], r"line 12: a comparison goes only in np\.where"),
        (["return np.where((costs > 0) & (costs < 1), 1, 2)"], "line 12: .*inside another"),
        (["return state / len(state)"], "line 12: .*take n as an argument"),
        (["return state / state.size"], "line 12: .*take n as an argument"),
        (["return np.tanh(state)"], "line 12: .*may use"),
        (["return np.power(state, 2)"], r"line 12: .*x \*\* y"),
        (["return state / state.sum(axis=0)"], r"line 12: write sum\(a\)"),
        (["return state * max(costs, 0)"], r"line 12: .*np\.maximum"),
        (["return state * rate"], "line 12: rate is not known"),
        (["return state * eta.sum()"], "line 12: this needs a vector"),
        (["global seen", "return state"], "line 12: .*keeps nothing outside"),
        (["print(state)", "return state"], "line 12: `print"),
        (["return state * isinstance(state, float)"], "line 12: `isinstance"),
        (["return update(state, costs, eta)"], "line 11: update calls itself"),
        (["state = state * 2"], "line 11: update returns nothing"),
        (["return state, costs"], r"line 12: update returns \(a vector, a vector\), but start"),
        (["return state * (1 / 0)"], "line 12: a division by zero"),
        (["return state * 1e999"], "line 12: .*finite"),
        (["return state *"], "line 12: not Python"),
    ],
)
def test_a_mistake_gets_its_line_and_a_remedy(load, lines, message):
    with pytest.raises(InputError, match=f"rule.py: {message}"):
        load(updating(*lines))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import math\n" + updating("return state * math.exp(costs)"), r"line 13: .*np\.exp"),
        ("from math import exp\n" + updating("return exp(costs)"), r"line 13: .*np\.exp"),
        ("import os\n" + SHARE, "line 1: .*cannot import os"),
        ("seen = [0]\n" + SHARE, "line 1: "),
        ("__name__ = 1\nif __name__ == '__main__':\n    pass\n" + SHARE, "line 2: .*__name__"),
        (
            "from numpy import int64 as float\n"
            + updating("return state * costs.sum(dtype=float)"),
            r"line 13: write sum\(a\)",
        ),
        (HEAD + PLAIN, "there is no function update"),
        (SHARE.replace("ies(state)", "ies(state, costs)"), "line 8: .*before there is any costs"),
        (SHARE.replace("alpha", "seed"), "line 12: .*cannot be named seed"),
        (SHARE.replace("return state / ", "return "), "line 9: .*has to return a vector"),
        (SHARE.replace("return state / state.sum()", "state /= 2; return state"), "line 8: .*copy"),
        (FLOOR.replace("return ones / n", "return ones").replace("eta,", "eta, ones,"), ".*copy"),
    ],
)
def test_a_mistake_in_the_file_as_a_whole(load, source, message):
    with pytest.raises(InputError, match=f"rule.py: {message}"):
        load(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (updating("return state - 2 * costs"), "day 1: rule.py: line 9: .*expert 1 is negative"),
        (SHARE.replace("state / state.sum()", "state"), "rule.py: line 9: .*sum to 2, not to 1"),
        (SHARE.replace("state.sum()", "(state.sum() + 1e-12)"), "line 9: .*not to 1"),
        (SHARE.replace("state.sum()", "2"), "day 1: rule.py: line 9: .*not to 1"),
    ],
)
def test_probabilities_have_to_be_a_distribution(load, source, message):
    kind = load(source)
    with pytest.raises(InputError, match=message):
        Run(Algorithm.of(kind, 2, **dict.fromkeys(kind.numbers(), "0.5")), [[0, 0.75]])


def test_parameters(load):
    with pytest.raises(InputError, match=r"rule\.py: line 12: .*--set alpha=VALUE"):
        Algorithm.of(load(SHARE), 2, eta=1)
    with pytest.raises(InputError, match="takes no gamma"):
        Algorithm.of(load(SHARE), 2, eta=1, alpha=0, gamma=1)
    assert Algorithm.of(load(FLOOR), 2, eta=1).described() == "rule.py, η = 1, floor = 0.01"


def test_the_file_is_read_as_editors_save_it_and_never_run(load, tmp_path):
    main = f"\nif __name__ == '__main__':\n    open({str(tmp_path / 'ran')!r}, 'w')\n"
    source = '"""Mine."""\nfrom __future__ import annotations\n' + SHARE + main
    assert load(source.replace("\n", "\r\n"), "utf-8-sig").numbers().keys() == {"eta", "alpha"}
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="not Python in UTF-8"):
        load(source, "utf-16")


def test_a_case_carries_the_parameters_and_never_names_a_file_to_read(load, tmp_path, monkeypatch):
    kind = load(SHARE)
    fields = Case(Algorithm.of(kind, 2, eta=1, alpha="1/3"), [[0, 1]]).to_json()
    assert (fields["algorithm"], fields["alpha"]) == ("rule.py", "1/3")
    assert Case.from_json(fields, kind).settings.alpha == Fraction(1, 3)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="name that rule file in the command"):
        Case.from_json(fields)


def test_a_word_is_a_name_or_a_file(tmp_path):
    assert algorithm_named("Hedge").name == "hedge"
    with pytest.raises(InputError, match="unknown algorithm 'hegde'"):
        algorithm_named("hegde")
    with pytest.raises(InputError, match="No such file"):
        algorithm_named(str(tmp_path / "missing.py"))
