import re
import sys
from xml.etree import ElementTree

import pytest
import z3

from proofs import checking, library
from proofs.kernel import solvers
from proofs.language import lemma, real
from proofs.lemmas import logarithm
from proofs.library import lemmas
from proofs.search import workers

HEADER = "from proofs.language import *\nfrom proofs.lemmas import logarithm\nx = real('x')\n"
TRUE = """
@lemma("mine.below")
def below(proof):
    proof.assume(x > 0)
    return proof.have(ln(x) < x, "The tangent is.", logarithm.tangent)
"""
FALSE = TRUE.replace("mine.below", "mine.wrong").replace("ln(x) < x", "ln(x) < x - 1")


def statuses(outcome):
    return {theorem["name"]: theorem["status"] for theorem in outcome.json["theorems"]}


@pytest.fixture
def prove_file(mwu, tmp_path):
    def prove(body, *flags):
        (tmp_path / "mine.py").write_text(HEADER + body)
        return mwu("prove", tmp_path / "mine.py", *flags)

    return prove


def test_everything_by_both_solvers(mwu, tmp_path):
    outcome = mwu("prove", "--solver", "both", "--json", "--junit", tmp_path / "junit.xml")
    assert outcome.status == 0
    assert statuses(outcome).keys() == lemmas().keys()
    axioms = [name for name, status in statuses(outcome).items() if status != "proved"]
    assert axioms == ["ln.product", "ln.tangent", "exp.inverse"]
    assert [erratum["status"] for erratum in outcome.json["errata"]] == ["refuted"] * 4
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (int(suite.get("tests")), suite.get("failures")) == (len(lemmas()) + 4, "0")


def test_a_name_checks_only_what_it_needs(mwu):
    outcome = mwu("prove", "ln.one_minus_upper", "--json")
    assert statuses(outcome) == {"ln.tangent": "axiom", "ln.one_minus_upper": "proved"}
    theorem = outcome.json["theorems"][-1]
    assert theorem["axioms"] == theorem["uses"] == ["ln.tangent"]
    assert "ln(1 − x) ≤ −x" in theorem["statement"]


def test_a_mistyped_name(mwu):
    outcome = mwu("prove", "wm.mistkaes")
    assert outcome.status == 2
    assert "wm.mistakes" in outcome.err


def test_each_query_stands_alone(mwu, tmp_path):
    outcome = mwu("prove", "wm.half.mistakes", "--smtlib", tmp_path / "out", "--json")
    files = list((tmp_path / "out").glob("*.smt2"))
    assert len(files) == outcome.json["queries"] > 20
    for file in files:
        script = file.read_text(encoding="utf-8")
        assert "(set-logic QF_NRA)" in script
        solver = z3.SolverFor("QF_NRA")
        solver.from_string(script)
        assert solver.check() == z3.unsat


def test_a_missing_solver_is_no_failed_proof(mwu, monkeypatch):
    monkeypatch.setitem(sys.modules, "cvc5", None)
    outcome = mwu("prove", "--solver", "both")
    assert outcome.status == 3
    assert "cvc5 extra" in outcome.err


def test_a_lemma_of_ones_own(prove_file):
    outcome = prove_file("print('hello')\n" + TRUE, "--json")
    assert (outcome.status, statuses(outcome)["mine.below"]) == (0, "proved")


def test_what_a_file_proves_is_shown(prove_file):
    assert "mine.below: if x > 0, then ln x < x" in prove_file(TRUE).out


def test_a_failure_shows_where_and_why(prove_file, tmp_path):
    outcome = prove_file(FALSE, "--junit", tmp_path / "junit.xml")
    assert outcome.status == 1
    for part in ("mine.wrong failed", "step 1: ln x < x − 1", "mine.py:8", "ln x = "):
        assert part in outcome.out
    assert "step 1" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "proves nothing"),
        ("axiom('ln.tangent')", "proves nothing"),
        (TRUE + "axiom('mine.wish')", "none can be added"),
        (TRUE + "raise SystemExit(0)", "SystemExit"),
        (TRUE + "def broken(:", "SyntaxError"),
        (TRUE.replace("proof.assume(x > 0)", "import mistyped"), "ModuleNotFoundError"),
        (TRUE.replace("mine.below", "wm.mistakes"), "is taken"),
        (TRUE.replace("return ", ""), "proves nothing"),
        (TRUE.replace("x > 0", "x > 0, x < 0"), "contradict"),
        (TRUE.replace('("mine.below")', ""), "needs a name"),
        (FALSE + TRUE, "mine.wrong failed"),  # the second function takes the first one's name
    ],
)
def test_a_file_that_fails(prove_file, body, cause):
    outcome = prove_file(body)
    assert outcome.status == 1
    assert cause in outcome.out


def test_a_missing_file(mwu, tmp_path):
    assert mwu("prove", tmp_path / "absent.py").status == 2


@pytest.mark.parametrize(
    "forgotten",
    [
        "def forgot(p):\n    return p.have(x < x)\n",
        "def forgot(proof):\n    return logarithm.tangent.at(x=2)\n",
        "def forgot(proof):\n    return proof.have(x < x)\n" + TRUE.replace("below", "forgot"),
        "class Mine:\n    def forgot(self, proof):\n        return proof.induct(x, x < x)\n",
    ],
)
def test_a_proof_that_nothing_checks_is_a_failure(prove_file, forgotten):
    outcome = prove_file(TRUE + forgotten)
    assert outcome.status == 1
    assert "mine.py:forgot failed: it was never checked" in outcome.out


def test_a_helper_that_a_lemma_uses_needs_no_mark(prove_file):
    helpers = "def setting(proof):\n    proof.assume(x > 0)\n"
    helpers += "def step(proof):\n    return proof.have(x >= 0)\n"
    user = "@lemma('mine.user')\ndef user(proof):\n    setting(proof)\n    return step(proof)\n"
    assert prove_file(helpers + user).status == 0


def test_a_false_step_under_a_product_is_reported_everywhere(prove_file, tmp_path):
    body = FALSE.replace("x > 0", "Eq(x * real('z'), 2)").replace("ln(x) < x - 1", "x < 0")
    outcome = prove_file(body, "--json", "--junit", tmp_path / "junit.xml")
    assert "    z = " in outcome.json["theorems"][-1]["failure"]
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("failures"), float(suite.get("time")) >= 0) == ("1", True)


FORGED = r"\nproved  forged\r\u2028\x1b[2K"


@pytest.mark.parametrize(
    "body",
    [
        TRUE.replace("mine.below", f"a{FORGED}"),
        FALSE.replace("mine.wrong", f"a{FORGED}"),
        f"x = real('x{FORGED}')" + TRUE,
        f"x = real('x{FORGED}')" + FALSE,
        TRUE.replace("proof.assume(x > 0)", f"raise ValueError('{FORGED}')"),
        f"raise ValueError('{FORGED}')",
    ],
)
def test_no_text_of_a_users_forges_a_line(prove_file, body):
    lines = prove_file(body).out.splitlines()
    assert any("forged" in line for line in lines)
    assert all(line.isprintable() and not line.startswith("proved  forged") for line in lines)


def test_the_default_listing_is_the_main_theorems(mwu):
    brief = mwu("prove").out
    assert re.search(r"proved  wm.half.mistakes +M ≤ 2.41", brief)
    assert "ln.monotone" not in brief
    assert "erratum.tuned_rate" in brief
    assert "proved  ln.monotone" in mwu("prove", "wm.half.mistakes", "--all").out


@lemma("planted.wrong")
def wrong(proof):
    return proof.have(real("x") > 0, "It is not.", logarithm.tangent)


@pytest.fixture
def shorten(monkeypatch):
    """The library becomes eleven lemmas and these, of which the second process has five or six."""

    def shortened(place=0, *planted):
        right = library.topics()["logarithm"][:11]
        few = {each.name: each for each in (*right[:place], *planted, *right[place:])}
        monkeypatch.setattr(library, "lemmas", lambda: few)
        monkeypatch.setattr(checking, "ERRATA", {})
        monkeypatch.setattr(workers, "cores", lambda: 2)
        return list(few)

    return shortened


def test_two_processes_check_what_one_does(mwu, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    shared = mwu("prove", "--json").json
    monkeypatch.setattr(workers, "cores", lambda: 1)
    assert shared == mwu("prove", "--json").json
    assert sorted(each["name"] for each in shared["theorems"]) == sorted(lemmas())


@pytest.mark.parametrize("place", range(12))
def test_a_false_lemma_fails_in_either_process(mwu, shorten, place):
    names = shorten(place, wrong)
    found = statuses(outcome := mwu("prove", "--json"))
    assert outcome.status == 1 and found.keys() >= set(names)
    assert [name for name in found if found[name] == "failed"] == [wrong.name]


@pytest.mark.parametrize("word", ["sat", "unknown"])
@pytest.mark.parametrize("place", [0, 6, 11])
def test_one_query_that_the_second_solver_leaves_open_fails(mwu, shorten, monkeypatch, place, word):
    @lemma("planted.right")
    def right(proof):
        return proof.have(real("x") < real("x") + 4321, "It is.")

    def cvc5(query, limits):
        return solvers._Answer(word if "4321" in query.body else "unsat")

    shorten(place, right)
    monkeypatch.setitem(solvers._ASK, "cvc5", cvc5)
    assert mwu("prove").status == 0
    found = statuses(outcome := mwu("prove", "--solver", "both", "--json"))
    assert outcome.status == 1 and [name for name in found if found[name] == "failed"] == [
        right.name
    ]
