"""`mwu verify --prove`: right rule files are proved, and no wrong one is."""

import re
import sys
from fractions import Fraction

import pytest

from proofs.conformance import as_tests, verify
from proofs.conformance.adapters import worker
from proofs.conformance.proving import serving
from proofs.conformance.proving.attempt import attempt
from proofs.conformance.suite.plan import Plan
from reference import InputError
from tests.conformance import rule_mutants
from tests.conformance.right_rules import NORMALISED, ONES, RIGHT, written

FACTOR = "np.exp(-eta * costs)"


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    """Loading a user's file puts its folder first."""
    monkeypatch.setattr(sys, "path", list(sys.path))


def hedge_with(update, start=ONES, probabilities=NORMALISED):
    return f"{start}{probabilities}def update(state, costs, eta, n, t):\n    return {update}\n"


def left(tmp_path, source, algorithm="hedge", **options):
    return attempt(written(tmp_path, source), Plan.of(algorithm, **options)).left


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_file_is_proved(name, tmp_path):
    assert left(tmp_path, RIGHT[name], name.partition("/")[0]) is None


@pytest.mark.parametrize(
    ("name", "other"), [("hedge/raw", "mwu"), ("hedge/raw", "share"), ("anytime/totals", "hedge")]
)
def test_it_is_not_proved_to_be_another_algorithm(name, other, tmp_path):
    assert "the probabilities are the algorithm's" in left(tmp_path, RIGHT[name], other)


WRONG = {
    "a floor": hedge_with(f"np.maximum(state * {FACTOR}, 1e-300)"),
    "clipped costs": hedge_with("state * np.exp(-eta * np.clip(costs, 0, 1))"),
    "a capped rate": hedge_with("state * np.exp(-min(eta, 700) * costs)"),
    "an ε": hedge_with(
        f"state * {FACTOR}",
        probabilities=NORMALISED.replace("sum()", "sum() + 1e-30")
        .replace("/ ", "/ (")
        .replace("30", "30)"),
    ),
    "a rate off by 1e-14": hedge_with("state * np.exp(-eta * 1.00000000000001 * costs)"),
    "one cost": hedge_with(f"state * np.where(costs == 0.123, 1, {FACTOR})"),
    "a late day": hedge_with(f"np.where(t > 1e9, state, state * {FACTOR})"),
    "one size": hedge_with(f"state * np.where(n == 5000, 1, {FACTOR})"),
    "no normalising": hedge_with(
        f"state * {FACTOR}", probabilities="def probabilities(state): return state\n"
    ),
    "a start of 0": hedge_with(f"state * {FACTOR}", start="def start(ones): return 0 * ones\n"),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_file_is_not(fault, tmp_path):
    assert left(tmp_path, WRONG[fault]).startswith("Left to show")


@pytest.mark.parametrize(
    "gap",
    [
        "0 / (costs - 0.3)",
        "0 * np.log(abs(costs - 0.3))",
        "0 * np.sqrt(2e9 - t)",
        "np.where(t > 0, 0, 1 / (t - 2000000000))",
        "0 * (t - 2000000000) ** -1",
        "0 * (costs + 0.5) ** eta",
    ],
)
def test_an_operation_that_is_undefined_somewhere(gap, tmp_path):
    source = hedge_with(f"state * {FACTOR}").replace(
        "    return state *", f"    _ = {gap}\n    return state *"
    )
    assert left(tmp_path, source).startswith("Left to show: line 5 never")


@pytest.mark.parametrize(
    "body",
    [
        "    if isinstance(state, np.ndarray): state = state + 0\n",
        "    if n > 10**6: return state\n",
        "    global calls\n",
        "    update.calls = 1\n",
        "    size = len(state)\n",
        "    other = flag = np.where(t > 1e9, 1.0, 0.0); other *= 2\n",
    ],
)
def test_code_that_the_trace_cannot_vouch_for(body, tmp_path):
    source = hedge_with(f"state * {FACTOR}").replace(
        "    return state *", f"{body}    return state *"
    )
    assert "mine.py: line 5" in left(tmp_path, source)


def test_an_annotation_that_runs_code(tmp_path):
    source = RIGHT["hedge/raw"]
    assert left(tmp_path, source.replace("(state)", "(state: np.ndarray | None)")) is None
    assert "line 3" in left(tmp_path, source.replace("(state)", "(state: setattr(np, 'exp', abs))"))


def test_a_pinned_rate_may_be_written_in(tmp_path):
    source = hedge_with("state * np.exp(-0.3 * costs)")
    assert left(tmp_path, source, eta=Fraction(3, 10)) is None
    assert left(tmp_path, source, eta=Fraction(1, 3))
    assert left(tmp_path, source)


def test_a_parameter_that_the_algorithm_lacks(tmp_path):
    source = (
        RIGHT["hedge/raw"]
        .replace("costs, eta)", "costs, eta, scale)")
        .replace("state *", "scale * state *")
    )
    with pytest.raises(InputError, match="hedge has no parameter scale"):
        left(tmp_path, source)
    assert left(tmp_path, source.replace("scale)", "scale=2)")) is None


SHORT = ("--days", "6", "--skip", "range")


def test_the_verdict_proved(mwu, tmp_path):
    outcome = mwu(
        "verify", "hedge", "--prove", written(tmp_path, RIGHT["hedge/totals"]), *SHORT, "--json"
    )
    report = outcome.json
    assert (outcome.status, report["verdict"], report["groups"]["logic"]) == (0, "proved", "proved")
    assert "hedge.hoeffding" in report["proof"]["bounds"]
    assert "wⱼ^(t+1) = wⱼ^t + cⱼ^t" in report["proof"]["formulas"]


def test_a_right_rule_that_underflows_fails_with_its_logic_proved(tmp_path):
    report = verify(
        written(tmp_path, RIGHT["hedge/raw"]), "hedge", prove=True, only="exhaustion/steep"
    )
    assert (bool(report), report.verdict, report.groups["logic"]) == (False, "fail", "proved")
    assert "the rule is hedge, for all n" in str(report)


def test_a_counter_in_a_closure_leaves_it_incomplete(mwu, tmp_path):
    source = f"""{ONES}{NORMALISED}
def make():
    calls = [0]
    def update(state, costs, eta):
        calls[0] += 1
        return state * {FACTOR} if calls[0] < 10**9 else state
    return update
update = make()
"""
    outcome = mwu("verify", "hedge", "--prove", written(tmp_path, source), *SHORT)
    assert outcome.status == 3
    assert "mine.py: line 6" in outcome.out
    assert "hedge: incomplete" in outcome.out


@pytest.mark.parametrize("fault", ["one cost", "one size"])
def test_the_solvers_counterexample_becomes_a_case(fault, tmp_path):
    report = verify(written(tmp_path, WRONG[fault]), "hedge", prove=True, days=6, skip="range")
    assert report.verdict == "fail"
    assert report.failures[0].probe.name.startswith("counterexample")


def test_code_that_departs_from_its_trace_is_noted(tmp_path):
    path, note = written(tmp_path, RIGHT["hedge/raw"]), tmp_path / "note"
    note.touch()
    player = serving.RuleServer(path, note, ["eta"])
    case = {"algorithm": "hedge", "id": "two", "n": 2, "eta": 1, "costs": [[0, 0], [0, 1]]}
    player.answer(case)
    assert not note.read_text()
    player._update = lambda known: known["state"] * 2.0 ** -known["costs"]
    player.answer(case)
    assert note.read_text() == "update did not give what its traced formula does, on day 2 of 'two'"


def test_as_tests_has_a_case_for_the_proof(tmp_path):
    path = written(tmp_path, WRONG["a late day"])
    test = as_tests(path, "hedge", prove=True, days=6, skip="range")
    assert "logic-proof" in test.pytestmark[0].args[1]
    with pytest.raises(pytest.fail.Exception, match="Left to show"):
        test("logic-proof")


@pytest.mark.parametrize(
    ("words", "cause"), [(["wm"], "--prove is for"), (["hedge", "--exact"], "neither --exact")]
)
def test_what_cannot_be_proved(mwu, tmp_path, words, cause):
    outcome = mwu("verify", *words, "--prove", written(tmp_path, RIGHT["hedge/raw"]))
    assert (outcome.status, cause in outcome.err) == (2, True)


def test_a_mutant_is_proved_just_if_it_is_still_right(tmp_path):
    found = {
        (right, proved) for right, proved, _ in rule_mutants.outcomes("hedge/shifted", tmp_path)
    }
    assert found == {(True, True), (False, False)}


def test_the_logarithm_of_a_share_narrows_the_range_and_says_so(tmp_path):
    source = RIGHT["share/normalised"].replace("alpha / n", "np.exp(np.log(alpha)) / n")
    found = attempt(written(tmp_path, source), Plan.of("share"))
    assert found.left is None
    assert re.search("(alpha|α) > 0", found.scope)


LATE = f"state * {FACTOR} ** np.where(t > 1e9, %s, 1.0)"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "from numpy import int8 as float\n"
            + hedge_with(LATE % "np.sum(0 * costs + 1 / n, dtype=float)"),
            "write sum(a)",
        ),
        (
            "float = 0\ndef one(dtype=1): return dtype\n" + hedge_with(LATE % "one(dtype=float)"),
            "Left to show",
        ),
        (hedge_with(LATE % "np.maximum(t, 1) ** 3 / t**3"), "64-bit integer"),
        (
            "def put(v, x):\n    v *= 0\n    v += x\n    return 1 * v\n"
            + hedge_with(LATE % "0 * np.clip(state, a_max=put(s, 1), a_min=put(s, 0)) + s").replace(
                "t):\n", "t):\n    s = 1 * costs\n"
            ),
            "Left to show",
        ),
    ],
    ids=["float is rebound", "dtype is its own", "an integer wraps", "the order of keywords"],
)
def test_python_that_does_not_mean_what_it_seems_to(source, cause, tmp_path):
    assert cause in left(tmp_path, source)


def test_a_file_named_main_is_not_run_as_a_script(tmp_path):
    source = RIGHT["hedge/raw"] + "if __name__ == '__main__':\n    raise SystemExit\n"
    assert worker.load(written(tmp_path, source, "__main__"), "update")


def test_a_pin_leaves_only_the_bounds_that_allow_it(tmp_path):
    def bounds(eta):
        return attempt(written(tmp_path, RIGHT["mwu/raw"]), Plan.of("mwu", eta=eta)).bounds

    assert bounds(Fraction(9, 10)) == []
    assert "mwu.unit_costs" in (allowed := bounds(Fraction(1, 4)))
    assert "mwu.tuned" not in allowed
