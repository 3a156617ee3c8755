"""An algorithm and a bound from outside the package, through every command."""

import json
import textwrap
from fractions import Fraction

import pytest

from reference.algorithm import ALGORITHMS, Algorithm, State, expected_cost, register
from reference.bounds import BOUNDS, small_rate, unit_costs
from reference.feedback import COSTS
from reference.parameters import Rate


@pytest.fixture
def dividing():
    """Divides each weight by 1 + η·cost. No tool has heard of it."""

    @register
    class Dividing(Algorithm):
        name = "dividing"
        feedback = COSTS

        eta: Rate

        def day(self, state, today, math):
            costs = self.costs(today, math)
            paid = state.score + expected_cost(state.weights, costs)
            return State(state.weights / (1 + self.eta * costs), paid)

    @Dividing.bound("dividing.regret", unit_costs, small_rate)
    def limit(run, math):
        return (1 + run.eta) * (run.expert_score + math.ln(run.n) / run.eta)

    yield Dividing
    del ALGORITHMS["dividing"]
    for bound in Dividing.bounds:
        del BOUNDS[bound.theorem]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "costs.csv").write_text("ann,bob\n0,1\n1,0\n0,0.5\n")
    return tmp_path


def test_run_plays_its_own_day_and_checks_its_bound(mwu, dividing):
    report = mwu("run", "dividing", "costs.csv", "--eta", "1/2", "--json").json
    total = Fraction(1, 2) + Fraction(3, 5) + Fraction(1, 4)
    assert Fraction(report["expected_cost"]["lower"]) <= total
    assert total <= Fraction(report["expected_cost"]["upper"]) < total + Fraction(1, 10**15)
    assert [(each["theorem"], each["holds"]) for each in report["bounds"]] == [
        ("dividing.regret", True)
    ]


def test_a_false_bound_fails_a_run_and_an_attack(mwu, dividing):
    dividing.bound("dividing.wishful", small_rate)(lambda run, math: run.expert_score)
    assert mwu("run", "dividing", "costs.csv", "--eta", "1/2").status == 1
    outcome = mwu("attack", "dividing", "--budget", 5, "--json")
    violated = {each["theorem"] for each in outcome.json["bounds"] if each["violations"]}
    assert (outcome.status, violated) == (1, {"dividing.wishful"})


ADAPTER = """
    import numpy as np

    def answer(case, step=np.log1p):
        steps = step(case["eta"] * np.reshape(case["costs"], (-1, case["n"])))
        logs = -np.cumsum(np.vstack([np.zeros(case["n"]), steps]), axis=0, dtype=np.longdouble)
        return {"log_weights": (logs - logs.max(axis=1, keepdims=True)).astype(float)}

    def hedge(case):
        return answer(case, lambda exponent: exponent)
"""


def test_verify_and_vectors_take_it_as_the_reference(mwu, dividing, folder):
    (folder / "mine.py").write_text(textwrap.dedent(ADAPTER))
    pins = ("dividing", "--eta", "1/2", "--n", 2, "--days", 20)
    checked = (*pins, "--skip", "range", "--python")
    assert mwu("verify", *checked, "mine.py:answer").status == 0
    assert mwu("verify", *checked, "mine.py:hedge").status == 1
    vectors = map(json.loads, mwu("vectors", *pins).out.splitlines())
    vector = next(each for each in vectors if each["costs"][0] == [0, 1])
    assert float(vector["probabilities"][1][0]) == pytest.approx(3 / 5)


def test_worst_and_claim(mwu, dividing):
    worst = mwu("worst", "dividing", "--eta", "1/2", "--n", 2, "--days", 3, "--json").json
    assert Fraction(worst["value"]) == Fraction(1, 2) + Fraction(2, 5) + Fraction(4, 13)
    refuted = mwu("claim", "dividing", "C <= c + 1", "--eta", "1/2", "--json")
    assert (refuted.status, refuted.json["witness"]["algorithm"]) == (1, "dividing")
    # Its bound is true, but a bound that is only stated proves nothing.
    stated = mwu("claim", "dividing", "C <= (1 + eta)(c + ln(n)/eta)", "--eta", "1/2")
    assert stated.status == 3


LEMMAS = '''
    from proofs.language import Sum, lemma, ln
    from proofs.lemmas import logarithm, potential
    from proofs.lemmas.playing import played
    from proofs.lemmas.setting import T, bound, cost, eta, i, j, n, t

    run = played("dividing")
    w, paid = run.weights, run.score
    before, after, share = run.potential(t), run.potential(t + 1), eta / (1 + eta)

    def factor(j, t):
        return 1 / (1 + eta * cost(j, t))

    @lemma("dividing.regret")
    def regret(proof):
        """Dividing does nearly as well as any expert."""
        goal, lost = bound(proof, "dividing.regret", run.facts), share * run.expected(t)
        proof.example(cost=0)
        proof.have(factor(j, t) > 0, "Costs are not negative.")
        kept = proof.have(w(j, t) > 0, "So", potential.positive.at(weight=w, factor=factor), w)
        chord = proof.have(factor(j, t) <= 1 - share * cost(j, t), "Below its chord.")
        each = w(j, t + 1) <= w(j, t) - share * (w(j, t) * cost(j, t))
        each = proof.have(each, "Times the weight.", chord, kept, w)
        drop = proof.add_up(j, after <= before - share * run.weighted_cost, "Add up.", each)
        parts = [potential.part.at(weight=w, t=days) for days in (t, t + 1)]
        drop = proof.have(after <= before * (1 - lost), "Factor.", drop, *parts, run.expected)
        shrink = logarithm.shrink_upper.at(x=lost, y=before, z=after)
        drop = proof.have(ln(after) <= ln(before) - lost, "Logarithms.", drop, shrink, *parts)
        own = logarithm.lower.at(x=factor(i, t))
        own = proof.have(ln(factor(i, t)) >= -eta * cost(i, t), "The tangent.", own)
        method = potential.method.at(
            weight=w,
            factor=factor,
            fall=lambda days: share * paid(days),
            loss=lambda days: eta * Sum(cost(i, t), t, days),
        )
        ends = share * paid(T) <= eta * run.facts.expert_score + ln(n)
        start = potential.even.at(weight=w), logarithm.one
        ends = proof.have(ends, "The method.", drop, own, *start, method, w, paid, run.expected)
        return proof.have(goal, "Divide.", ends)
'''


def test_its_bound_is_proved_and_explained(mwu, dividing, folder):
    (folder / "dividing_lemmas.py").write_text(textwrap.dedent(LEMMAS))
    shown = mwu("explain", "dividing_lemmas.py")
    assert shown.status == 0, shown.out
    assert "dividing.regret, proved" in shown.out
    assert "then C ≤ (1 + η)(c + (ln n)/η)" in shown.out
