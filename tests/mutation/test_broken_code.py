"""The proofs are about the code: break a rule or shrink a bound, and `mwu prove` fails."""

import json

import pytest

from tests.mutation.mutants import copy_project, python_in, rewrite

MAJORITY, LINEAR, HEDGE = (f"algorithms/{name}" for name in ("majority", "linear", "hedge"))
ANYTIME, SHARE, BLEND = (f"algorithms/{name}" for name in ("anytime", "share", "blend"))
PAID = "paid = state.score + expected_cost(state.weights, costs)"
# What is changed: the file under reference/, the text, its replacement, and who has to notice.
CHANGES = {
    "nothing": ("feedback", "UP = 1", "UP = 1", "wm.half.mistakes"),
    "the default factor": (MAJORITY, "Fraction(1, 2)", "Fraction(1, 3)", "wm.half.mistakes"),
    "the factor 1 − η": (MAJORITY, "return 1 - eta\n", "return 1 - eta / 2\n", "wm.eta.mistakes"),
    "the linear factor": (LINEAR, "1 - eta * costs", "1 + eta * costs", "mwu.signed_costs"),
    "Hedge's factor": (HEDGE, "exp(-eta * costs)", "exp(eta * costs)", "hedge.regret"),
    "a small loss is too cheap": (HEDGE, "(1 - math.exp(-run.eta))", "run.eta", "hedge.small_loss"),
    "signed costs as unit ones": (
        HEDGE,
        "run.eta * run.days / 2",
        "run.eta * run.days / 8",
        "hedge.signed",
    ),
    "the prior is ignored": (HEDGE, "math.ln(1 / run.prior)", "math.ln(run.n)", "hedge.prior"),
    "the linear rule's rate": (HEDGE, "sqrt(8 * math.ln(n)", "sqrt(math.ln(n)", "hedge.tuned"),
    "rounding is free": (HEDGE, "Fraction(10001, 10000)", "1", "hedge.tuned_rational"),
    "anytime's rate": (ANYTIME, "self.eta / math.sqrt(day)", "self.eta / day", "anytime.regret"),
    "anytime is a day behind": (ANYTIME, "rate(days + 1,", "rate(days,", "anytime.regret"),
    "nothing is shared": (SHARE, " + alpha * kept.total() / n", "", "share.tracking"),
    "too much is shared": (SHARE, "kept.total() / n", "kept.total()", "share.tracking"),
    "a switch is too cheap": (SHARE, "run.n / run.alpha", "1 / run.alpha", "share.tracking"),
    "the blend is no mean": (BLEND, " / weights.total()", "", "ewa.convex"),
    "the absolute loss": (
        "feedback",
        "error < 0, -error, error",
        "error < 0, -error, 2 * error",
        "ewa.convex",
    ),
    "any rate for the square": (
        BLEND,
        '"ewa.square", small_rate',
        '"ewa.square", positive_rate',
        "ewa.square",
    ),
    "the worst reply": ("games/rounds", "(row @ matrix,", "(-(row @ matrix),", "game.minimax"),
    "rows are not averaged": ("games/rounds", "state.rows + row", "row", "game.minimax"),
    "the vote's direction": (MAJORITY, "up > down, UP", "up > down, DOWN", "wm.mistakes"),
    "who is penalised": (
        "feedback",
        "wrong(today.values, today.outcome)",
        "today.values",
        "halving.mistakes",
    ),
    "mistakes go uncounted": (MAJORITY, "where(erred, 1, 0)", "where(erred, 0, 0)", "wm.mistakes"),
    "laziness is ignored": (MAJORITY, "math.where(erred, factors, 1)", "factors", "wm.lazy"),
    "the expected cost": ("algorithm", " / weights.total()", "", "mwu.unit_costs"),
    "scoring after the update": (
        "algorithm",
        PAID,
        PAID.replace("state.weights", "state.weights * self.factors(costs, math)"),
        "mwu.second_order",
    ),
    "a rule branches in Python": (
        MAJORITY,
        "math.where(erred, 1, 0)",
        "(prediction != today.outcome)",
        "wm.mistakes",
    ),
    "2.41 to 2.40": (MAJORITY, "Fraction(241, 100)", "Fraction(240, 100)", "wm.half.mistakes"),
    "a condition is dropped": ("bounds", "run.eta <= HALF", "run.eta <= 1", "rwm.mistakes"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_prove_notices(change, tmp_path):
    module, old, new, theorem = CHANGES[change]
    copy_project(tmp_path)
    path = tmp_path / "reference" / f"{module}.py"
    source = path.read_text(encoding="utf-8")
    assert source.count(old) == 1
    rewrite(path, source.replace(old, new))
    done = python_in(tmp_path, "-m", "proofs", "prove", theorem, "--json")
    statuses = {each["name"]: each["status"] for each in json.loads(done.stdout)["theorems"]}
    if old == new:
        assert (done.returncode, statuses[theorem]) == (0, "proved")
    else:
        assert done.returncode == 1
        assert statuses.get(theorem, "failed") == "failed"


def test_each_of_hedges_theorems_notices_another_factor(tmp_path):
    theorems = {f"hedge.{name}" for name in ("small_loss", "signed", "prior", "tuned")}
    copy_project(tmp_path)
    path = tmp_path / "reference" / f"{HEDGE}.py"
    rewrite(path, path.read_text(encoding="utf-8").replace("-eta * costs)", "-eta * costs / 2)"))
    done = python_in(tmp_path, "-m", "proofs", "prove", *theorems, "--json")
    report = json.loads(done.stdout)["theorems"]
    assert theorems <= {each["name"] for each in report if each["status"] == "failed"}
