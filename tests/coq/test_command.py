import os
import subprocess
import sys
from pathlib import Path

OWN_LEMMAS = Path(__file__).with_name("own_lemmas.py")


def test_a_users_lemmas_are_accepted(mwu, coq, tmp_path):
    done = mwu("prove", OWN_LEMMAS, "--coq", tmp_path)
    assert done.status == 0, done.out
    stated = (tmp_path / "Statements.v").read_text("utf-8")
    assert "Theorem my_algebra" in stated
    assert "Example my_built_in_can_be_met" in stated


def test_a_refuted_claim_exports_nothing(mwu, tmp_path):
    done = mwu("claim", "halving", "M <= ln n", "--coq", tmp_path)
    assert done.status == 1
    assert "Nothing was exported" in done.out
    assert not list(tmp_path.iterdir())


def test_a_proof_of_a_users_code_is_accepted(mwu, coq, tmp_path):
    source = tmp_path / "mine.py"
    source.write_text("""
def start(ones):
    return ones / ones.sum()

def probabilities(state):
    return state

def update(state, costs, eta):
    kept = state - eta * costs * state
    return kept / kept.sum()
""")
    words = ["--days", 5, "--skip", "range", "--coq", tmp_path / "out", "--json"]
    done = mwu("verify", "mwu", "--prove", source, *words)
    assert (done.status, done.json["coq"]["status"]) == (0, "accepted")
    assert "code_is_mwu" in done.json["coq"]["theorems"]


def test_an_example_that_is_too_large_fails_and_says_so(mwu, no_coq, tmp_path):
    source = tmp_path / "large.py"
    source.write_text("""
from proofs.language import Eq, Sum, lemma, natural

j, n = natural("j"), natural("n")

@lemma("my.large")
def large(proof):
    proof.assume(Eq(Sum(j, j, n), 4950))
    proof.example(n=100)
    return proof.have(n >= 0, "")
""")
    done = mwu("prove", source, "--coq", tmp_path / "out")
    assert done.status == 1
    assert "my.large: no derivation shows that its example meets" in done.out


def test_with_no_coq_the_files_are_written_and_nothing_is_claimed(mwu, no_coq, tmp_path):
    folder, junit = tmp_path / "new folder", tmp_path / "junit.xml"
    done = mwu("prove", "mwu.unit_costs", "--coq", folder, "--junit", junit)
    assert done.status == 3
    assert f"cd '{folder}' && coq_makefile" in done.out
    assert "<skipped" in junit.read_text()
    listed = [line for line in (folder / "_CoqProject").read_text().split() if line.endswith(".v")]
    assert sorted(listed) == sorted(path.name for path in folder.glob("*.v"))
    stated = (folder / "Statements.v").read_text("utf-8")
    for part in ("(i_below : (i < n)%nat)", "eta ≤ 1 / 2", "ln (INR n) / eta"):
        assert part in stated


def test_the_export_is_the_same_from_run_to_run(no_coq, tmp_path):
    def export(seed):
        command = [
            sys.executable,
            "-m",
            "proofs",
            "prove",
            "mwu.potential",
            "--coq",
            tmp_path / seed,
        ]
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        assert subprocess.run(command, env=environment, capture_output=True).returncode == 3
        return {path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()}

    assert export("1") == export("2")


def test_a_file_of_the_users_own_is_not_overwritten(mwu, tmp_path):
    (tmp_path / "Proofs.v").write_text("(* mine *)")
    done = mwu("prove", "ln.product", "--coq", tmp_path)
    assert done.status == 2
    assert "Proofs.v is not from an export" in done.err
    assert (tmp_path / "Proofs.v").read_text() == "(* mine *)"


def test_a_failed_proof_leaves_no_earlier_export(mwu, no_coq, tmp_path):
    folder, source = tmp_path / "out", tmp_path / "empty.py"
    assert mwu("prove", "ln.product", "--coq", folder).status == 3
    (folder / "notes.txt").touch()
    (folder / "Statements.vo").touch()
    source.touch()
    done = mwu("prove", source, "--coq", folder)
    assert done.status == 1
    assert "Nothing was exported" in done.out
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]
