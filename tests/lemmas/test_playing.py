"""An algorithm's definitions on symbols, against the same algorithm on numbers."""

from fractions import Fraction
from typing import NamedTuple

import pytest

from proofs.language import Eq, KernelError, Lemma
from proofs.language.evaluation import Evaluator
from proofs.lemmas.playing import played
from proofs.lemmas.setting import cost, eta, j, t
from reference import InputError, Real
from reference.algorithm import ALGORITHMS, Algorithm, expected_cost
from reference.arithmetic import floats
from reference.feedback import ADVICE, COSTS, Day
from reference.rulefiles import load_rule

NUMBERS = {"eta": Fraction(1, 3), "beta": Fraction(1, 4), "alpha": Fraction(1, 5)}
AMOUNTS = [(1, 0, Fraction(1, 2)), (0, Fraction(1, 4), 1), (Fraction(1, 3), 1, 0)]
LABELS, OUTCOMES = [(1, 0, 0), (1, 1, 0), (0, 1, 1)], (1, 0, 1)

RULES = {
    "shifted": """
import numpy as np
def start(ones): return np.zeros_like(ones)
def probabilities(state, t, eta):
    w = np.exp(eta * (state.min() - state) / np.sqrt(t))
    return w / w.sum()
def update(state, costs, t): return state + costs / t
""",
    "entangled": """
import numpy as np
def start(ones): return ones, 1, 2 * ones
def probabilities(state): return state[0] / state[0].sum()
def update(state, costs, alpha):
    w, rate, other = state
    return w / (1 + rate * costs) + alpha * other, rate / (1 + w @ costs), np.maximum(w, 0.9)
""",
}


class Growing(NamedTuple):
    weights: object
    score: object
    last: object


class Remembering(Algorithm):
    name, feedback = "remembering", COSTS

    def start(self, weights, math):
        return Growing(weights, 0, 0)

    def day(self, state, today, math):
        paid = state.score + expected_cost(state.weights, today.values)
        return Growing(state.weights * (1 + state.last), paid, today.values)


def assert_agrees(kind, **options):
    rows = LABELS if kind.feedback is ADVICE else AMOUNTS
    settings = kind(n=3, **{name: float(NUMBERS[name]) for name in kind.numbers()}, **options)
    state, run = settings.start(floats.vector([1, 1, 1]), floats), played(kind, **options)
    evaluate = Evaluator(
        NUMBERS | {"n": 3}, lambda _, at: rows[at[1]][at[0]] if at[1:] else OUTCOMES[at[0]]
    )
    for days, row in enumerate(rows, 1):
        state = settings.day(state, Day(floats.vector(row), OUTCOMES[days - 1]), floats)
        stated = [run.score(days), *(run.weights(expert, days) for expert in range(3))]
        found = [float(Real.of(evaluate(each.node)).lower) for each in stated]
        assert found == pytest.approx([state.score, *state.weights], rel=1e-12)


@pytest.mark.parametrize("kind", [*ALGORITHMS.values(), Remembering])
def test_an_algorithm(kind):
    assert_agrees(kind)


@pytest.mark.parametrize(
    ("name", "options"),
    [("wm", {"lazy": True}), ("mwu", {"gains": True}), ("ewa", {"loss": "absolute"})],
)
def test_an_option(name, options):
    assert_agrees(ALGORITHMS[name], **options)


@pytest.mark.parametrize("name", RULES)
def test_a_rule_file(name, tmp_path):
    (path := tmp_path / f"{name}.py").write_text(RULES[name])
    assert_agrees(load_rule(path))


def test_a_field_is_cited_to_unfold_it():
    run = played("mwu")

    def update(sign):
        claim = Eq(run.weights(j, t + 1), run.weights(j, t) * (1 + sign * eta * cost(j, t)))
        return Lemma("mine", "", lambda proof: proof.have(claim, "", run.weights))

    update(-1).check()
    with pytest.raises(KernelError, match="counterexample"):
        update(1).check()


def test_an_option_that_the_algorithm_lacks():
    with pytest.raises(InputError, match="takes no alpha"):
        played("hedge", alpha=1)
