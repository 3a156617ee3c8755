"""Coq has to refuse what is wrong, whatever the kernel says."""

from proofs.coq import checking
from proofs.coq.project import Project
from proofs.kernel import rules
from proofs.kernel.solvers import Solvers

HEADER = """\
from proofs.language import Eq, lemma, natural, real

x, n = real("x"), natural("n")
"""


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_the_constant_cannot_become_2_40(mwu, coq, tmp_path):
    done = mwu("prove", "wm.half.mistakes", "--coq", tmp_path, "--json")
    assert done.status == 0
    assert done.json["coq"]["status"] == "accepted"
    assert done.json["coq"]["axioms"] == sorted(checking.AXIOMS_OF_REALS)
    assert "wm_half_mistakes" in done.json["coq"]["theorems"]

    edit(tmp_path / "Statements.v", "≤ 2.41 *", "≤ 2.40 *")
    (failure,) = coq(tmp_path, start="Statements")
    assert failure.startswith("wm.half.mistakes: Coq rejects")

    # Nor does it help to change it throughout.
    changed = [path for path in sorted(tmp_path.glob("*.v")) if "2.41" in path.read_text("utf-8")]
    for path in changed:
        edit(path, "2.41", "2.40")
    (failure,) = coq(tmp_path, start=changed[0].stem)
    assert "Cannot find witness" in failure


def test_a_proved_claim_is_accepted_until_its_rule_changes(mwu, coq, tmp_path):
    done = mwu("claim", "mwu", "C >= 0", "--given", "T >= 3 ln n", "--coq", tmp_path, "--json")
    assert (done.status, done.json["verdict"]) == (0, "proved")
    assert (done.json["coq"]["status"], done.json["coq"]["without_example"]) == ("accepted", [])
    assert "claim" in done.json["coq"]["theorems"]

    edit(tmp_path / "Definitions.v", "1 - eta *", "1 + eta *")
    (failure,) = coq(tmp_path)
    assert "Coq rejects" in failure
    assert "of Proofs.v" in failure


def test_a_solver_that_closes_anything_is_caught(mwu, coq, tmp_path, monkeypatch):
    source = tmp_path / "false.py"
    source.write_text(f"""{HEADER}
@lemma("my.false")
def false(proof):
    return proof.have(x * x >= x, "It looks right.")
""")
    monkeypatch.setattr(Solvers, "close", lambda self, query: None)
    assert mwu("prove", source).status == 0
    done = mwu("prove", source, "--coq", tmp_path / "out")
    assert done.status == 1
    assert "my.false, step 1 at false.py:7: no certificate was found" in done.out
    assert "my.false, step 1 at false.py:7: Coq rejects" in done.out


def test_a_rule_that_skips_its_check_is_caught(mwu, coq, tmp_path, monkeypatch):
    """Each step's algebra is right here, so only Coq's logic can object."""
    source = tmp_path / "false.py"
    source.write_text(f"""{HEADER}
@lemma("my.false")
def false(proof):
    proof.assume(x > 0)
    return proof.have(x > 1, "Put x − 1 for x.", proof.have(x > 0, "Assumed.").at(x=x - 1))
""")
    assert mwu("prove", source).status == 1
    monkeypatch.setattr(rules, "_require_free", lambda *_: None)
    assert mwu("prove", source).status == 0
    done = mwu("prove", source, "--coq", tmp_path / "out")
    assert done.status == 1
    assert "my.false, step 2 at false.py:8: Coq rejects" in done.out
    assert "no certificate" not in done.out


def test_an_admitted_lemma_and_a_new_axiom_show(coq, tmp_path):
    audit = """\
Lemma skipped : False. Admitted.
Axiom classic : 0 = 1.
Definition everything := (skipped, classic).
Print Assumptions everything.
"""
    project = Project([{"Audit": audit}], [], [])
    project.write(tmp_path)
    assert sorted(checking.check(project, tmp_path).failures) == [
        f"the proofs assume {name}, which is no axiom of Coq's reals"
        for name in ("classic", "skipped")
    ]


def test_no_list_of_assumptions_is_no_pass(coq, tmp_path):
    project = Project([{"Audit": ""}], [], [])
    project.write(tmp_path)
    assert checking.check(project, tmp_path).failures
