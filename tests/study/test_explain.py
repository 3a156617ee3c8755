import re
import shutil
import subprocess
from fractions import Fraction

import pytest

from proofs.checking import Checkup, prove
from proofs.language import Lemma, Result
from proofs.language.printing.styles import LATEX
from proofs.lemmas.setting import x
from proofs.study import contents, latex, terminal
from proofs.study.derivation import Derivation
from proofs.study.example import Example
from proofs.study.shelf import Shelf
from reference import WeightedMajority


@pytest.fixture
def explain(mwu, use, shelf):
    use(shelf)
    return lambda *words: mwu("explain", *words)


def test_the_list_has_every_name_and_sets_the_main_theorems_apart(explain, shelf):
    status, out, _ = explain()
    assert status == 0
    assert {*shelf.results, *shelf.errata} <= set(re.split(r"[\s,]+", out))
    own_lines = {line.split()[0] for line in out.splitlines() if re.match(r"  \w+\.\S+  ", line)}
    assert own_lines == {*contents.MAIN, *shelf.errata, "ln.product", "ln.tangent", "exp.inverse"}
    assert max(map(len, out.splitlines())) <= 80
    assert [each["name"] for each in explain("--json").json["errata"]] == list(shelf.errata)


def test_a_derivation_has_its_setting_steps_and_links(explain):
    status, out, _ = explain("wm.mistakes", "--full")
    assert status == 0
    for expected in (
        "Theorem wm.mistakes, proved",
        "m = Σ[t=1…T] eᵢ^t",
        "then M ≤ (ln n + m ln(1/β))/ln(2/(1 + β))",
        "If   aⱼ^t ∈ {0, 1} for all j, t;",
        "- potential.initial: Φ¹ = n",
        "- ln.quotient with x := 1, y := β: ln(1/β) = ln 1 − ln β",
        "Axioms   ln.product, ln.tangent",
        "Uses     ln.one,",
    ):
        assert expected in out


def test_every_example_meets_every_step_and_fits_80_columns(shelf):
    for name, result in shelf.results.items():
        shown = Derivation(shelf, name)
        example = Example(shown)
        found = example.comparisons(result.conclusion)
        assert found, name
        found += [each for step in result.steps for each in example.comparisons(step.goal)]
        assert all(each.holds for each in found), name
        lines = list(terminal.derivation(shown, example))
        assert all(len(line) <= 80 and line.isprintable() for line in lines), name


def test_an_example_would_show_a_false_step(shelf):
    example = Example(Derivation(shelf, "ln.lower"))
    (found,) = example.comparisons((x >= 1).node)
    assert terminal.comparison(found) == "1/2 ≥ 1, slack −1/2, which is FALSE"


def test_the_example_is_a_run_of_the_reference(explain):
    example = explain("wm.sandwich", "--example", "--json").json["example"]
    days = example["days"]
    learner = WeightedMajority(3, beta=example["values"]["β"])
    for *advice, outcome in zip(days["a₀^t"], days["a₁^t"], days["a₂^t"], days["o^t"], strict=True):
        learner.update(advice, outcome)
    floor, ceiling = example["conclusion"]
    assert Fraction(days["Φ^t"][-1]) == Fraction(floor["right"]) == learner.potential
    assert Fraction(ceiling["slack"]) == Fraction(3, 4) ** learner.mistakes * 3 - learner.potential


def test_deep_shows_each_lemma_once_and_after_what_it_cites(explain):
    top = explain("wm.eta.mistakes", "--deep", "--json").json
    seen = set()
    for record in [*top["below"], top]:
        assert record["name"] not in seen
        assert set(record["uses"]) <= seen
        seen.add(record["name"])
    text = explain("wm.eta.mistakes", "--deep").out
    assert set(re.findall(r"^(?:Axiom|Lemma|Theorem) (\S+),", text, re.M)) == seen


def test_each_erratum_comes_with_its_run_and_its_correction(explain, shelf):
    for name, erratum, finding, _ in shelf.errata.values():
        status, out, _ = explain(name, "--example")
        assert status == 0
        assert max(map(len, out.splitlines())) <= 80
        assert finding.text in " ".join(out.split())
        assert f"Theorem {erratum.corrected}, proved" in out
        assert explain(name, "--example", "--json").json["witness"] == finding.witness.to_json()
    first_day = r"1 +1 0 +1, 1 +1 +1 +1 +0 +5/3 +1\n"
    assert re.search(first_day, explain("erratum.liu_step_3", "--example").out)


@pytest.fixture(scope="module")
def all_latex(shelf):
    parts = [latex.derivation(Derivation(shelf, name, LATEX), set()) for name in shelf.results]
    parts += map(latex.erratum, shelf.errata.values())
    return "\n\n".join(map("\n".join, parts))


def test_latex_is_plain_ascii(explain, all_latex):
    assert all_latex.isascii()
    assert r"\Phi^{T + 1}" in explain("wm.sandwich", "--latex").out


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(all_latex, tmp_path):
    opening = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{opening}\n{all_latex}\n\\end{{document}}")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-600:]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["wm.eta.mistake"], "did you mean wm.eta.mistakes"),
        (["erratum.liu"], "did you mean erratum.liu_step_3"),
        (["--deep"], "needs a name"),
        (["ln.one", "--latex", "--example"], "--latex goes with neither"),
    ],
)
def test_bad_usage(explain, words, message):
    status, out, err = explain(*words)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("name", ["mwu.signed_costs", "mwu.tuned"])
def test_a_failed_proof_is_never_shown_as_checked(mwu, use, broken_shelf, name):
    use(broken_shelf)
    status, out, _ = mwu("explain", name, "--example")
    assert status == 1
    assert out.startswith(f"Theorem {name}: FAILED, NOT PROVED")
    assert "each step checked" not in out
    record = mwu("explain", name, "--json").json
    assert record["status"] == "failed"
    assert not any(step["checked"] for step in record["steps"])
    assert "NOT PROVED" in mwu("explain", name, "--latex").out


def test_a_failure_marks_the_list_and_leaves_other_theorems_alone(mwu, use, broken_shelf):
    use(broken_shelf)
    status, out, _ = mwu("explain")
    assert status == 1
    assert re.search(r"mwu.tuned +FAILED", out)
    assert mwu("explain", "erratum.tuned_rate").status == 1
    assert mwu("explain", "wm.sandwich").status == 0


def test_a_library_that_cannot_load_is_a_failure(mwu, use, tmp_path):
    use(Shelf(Checkup([Result(Lemma("the library", "", None), failure="a rule is broken")])))
    assert mwu("explain", "wm.drop") == (1, "a rule is broken\n", "")
    assert mwu("book", tmp_path / "book").status == 1
    assert not (tmp_path / "book").exists()


def test_only_what_is_shown_is_checked_yet_every_user_is_listed(mwu, shelf):
    alone = Shelf(prove(["ln.one"]))
    assert alone.results.keys() == {"ln.product", "ln.one"}
    assert all(alone.used_by(name) == shelf.used_by(name) for name in shelf.results)
    assert mwu("explain", "ln.one", "--json").json["used_by"] == shelf.used_by("ln.one")
    assert "wm.half.mistakes" in shelf.used_by("ln.one")
