"""`mwu explain` and `mwu book` on a user's own lemmas."""

from html.parser import HTMLParser

import pytest

from proofs.checking import prove
from proofs.cli import explain

HOSTILE = r'<script>alert(1)</script>"\' & \input{x} $ % ' + "\n\x1b[2J"
LEMMAS = f"""
from proofs.language import *
from proofs.lemmas import sums
print("loading")
n, j, odd = natural("n"), natural("j"), real("<")
load = sequence({"load" + HOSTILE!r})

@lemma("mine.squares")
def squares(proof):
    cited = sums.nonnegative.at(a=lambda j: load(j) ** 2)
    return proof.have(Sum(load(j) ** 2, j, n) >= 0, "None is negative.", cited)

def hostile(proof):
    return proof.have(Sum(load(j) ** 2, j, n) + odd**2 >= 0, {HOSTILE!r}, squares)

hostile.__doc__ = {HOSTILE!r}
lemma({HOSTILE!r}, notes={HOSTILE!r})(hostile)
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "mine.py"
    path.write_text(LEMMAS, encoding="utf-8")
    return path, prove([str(path)], everything=True)


@pytest.fixture
def mine(checked, monkeypatch):
    monkeypatch.setattr(explain, "prove", lambda *_, **__: checked[1])
    return checked[0]


def test_a_file_shows_each_of_its_lemmas(mwu, checked):
    outcome = mwu("explain", checked[0], "--json")
    assert [each["name"] for each in outcome.json["lemmas"]] == ["mine.squares", HOSTILE]


def test_one_lemma_of_a_file(mwu, mine):
    outcome = mwu("explain", mine, "mine.squares", "--deep")
    assert outcome.status == 0
    assert "None is negative." in outcome.out
    assert "Lemma sum.nonnegative, proved" in outcome.out


def test_text_stays_text_in_the_terminal_and_in_latex(mwu, mine):
    assert all(line.isprintable() for line in mwu("explain", mine).out.split("\n"))
    latex = mwu("explain", mine, "--latex").out
    assert r"\textbackslash{}input" in latex
    assert r"\input" not in latex


def test_the_book_has_them_as_text(mwu, mine, tmp_path):
    assert mwu("book", tmp_path, mine).status == 0
    words = []

    class Reader(HTMLParser):
        def handle_data(self, data):
            words.append((self.lasttag, data))

    for page in ("own", "graph", "results"):
        Reader().feed((tmp_path / f"{page}.html").read_text(encoding="utf-8"))
    assert {tag for tag, data in words if "alert(1)" in data} >= {"a", "p", "span"}
    assert not any(tag == "script" and "alert" in data for tag, data in words)


def test_a_file_that_cannot_be_run(mwu, tmp_path):
    (tmp_path / "broken.py").write_text("1 / 0")
    outcome = mwu("book", tmp_path / "book", tmp_path / "broken.py")
    assert (outcome.status, (tmp_path / "book").exists()) == (1, False)
    assert "ZeroDivisionError" in outcome.out


def test_an_example_of_ones_own_lemma(mwu, mine):
    lines = mwu("explain", mine, "mine.squares", "--example").out
    assert "n = 2" in lines
    assert "Here: 13/36 ≥ 0" in lines
