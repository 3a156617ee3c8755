import html
import inspect
import re
from itertools import pairwise

import pytest

from proofs.language.printing.styles import LATEX
from proofs.study import contents, witness
from proofs.study.book import pages as book_pages
from proofs.study.book import stepper, typeset, words
from proofs.study.derivation import Derivation
from reference.algorithm import ALGORITHMS
from reference.algorithms import majority
from reference.bounds import BOUNDS


@pytest.fixture(scope="module")
def pages(book):
    return {path.name: path.read_text(encoding="utf-8") for path in book.glob("*.html")}


def articles(pages):
    found = re.findall(r'<article id="(.*?)"(.*?)</article>', "".join(pages.values()), re.S)
    assert len(dict(found)) == len(found)
    return dict(found)


def test_every_theorem_and_erratum_has_its_place(pages, shelf):
    placed = articles(pages)
    assert placed.keys() == {*shelf.results, *shelf.errata}
    for name, result in shelf.results.items():
        assert ("✓ checked" in placed[name]) == (result.status == "proved")
        assert placed[name].count(f'<li id="{name}:') == len(result.steps)
        assert f'#{name}"' in pages["results.html"]
    assert {name for name in placed if 'class="theorem' in placed[name]} == contents.MAIN


def test_every_link_leads_somewhere_within_the_book(book, pages):
    anchors = {name: re.findall(r' id="(.*?)"', page) for name, page in pages.items()}
    assert all(len(set(ids)) == len(ids) for ids in anchors.values())
    texts = pages | {"book.css": (book / "book.css").read_text(encoding="utf-8")}
    for name, text in texts.items():
        targets = re.findall(r'(?:href="|src="|url\()(.*?)[")]', text)
        assert targets
        for target in set(map(html.unescape, targets)) - {"data:,"}:
            file, _, anchor = target.partition("#")
            assert (book / (file or name)).is_file(), (name, target)
            assert not anchor or anchor in anchors[file or name], (name, target)


def test_a_theorem_has_the_rule_that_it_is_about_beside_it(pages):
    text = plain(articles(pages)["wm.eta.mistakes"])
    for rule in (majority.VotingRule.day, majority.vote, majority.majority_factors):
        assert plain(html.escape(inspect.getsource(rule))) in text


def test_the_chapters_have_their_plots(pages):
    plotted = {name.removesuffix(".html") for name in pages if 'class="plot"' in pages[name]}
    assert plotted == {"logarithm", "determinism", "mwu", "tuning"}


def test_a_failed_proof_is_never_shown_as_checked(broken_shelf):
    files = book_pages.render(broken_shelf)
    pages = {name: files[name].decode() for name in files if name.endswith(".html")}
    placed = articles(pages)
    assert {"mwu.signed_costs", "mwu.tuned"} <= set(broken_shelf.failed)
    for name in (*broken_shelf.failed, "erratum.tuned_rate"):
        assert "✗ failed" in placed[name]
        assert "✓" not in placed[name]
    assert "✓ checked" in placed["wm.sandwich"]
    assert not any('class="stepper"' in page for page in pages.values())
    assert all("Some checks failed" in page for page in pages.values())


def plain(markup):
    return " ".join(html.unescape(re.sub("<.*?>", "", markup)).split())


@pytest.mark.parametrize("name", ALGORITHMS)
def test_each_run_has_its_potential_between_floor_and_ceiling(name, shelf, pages):
    runs = stepper.runs(shelf, ALGORITHMS[name], ())
    assert any("adversary" in run.title for run in runs)
    for run in runs:
        for floor, potential, ceiling in zip(*run.levels, strict=True):
            assert floor <= potential <= ceiling
        assert all(day.filled for day in run.days)
        for today, tomorrow in pairwise(run.days):
            assert [each.after for each in today.experts] == [e.before for e in tomorrow.experts]
    assert sum(runs[0].settings.described() in page for page in pages.values()) == 1


def test_a_day_of_the_adversary_is_as_worked_out_by_hand(shelf):
    run = stepper.runs(shelf, ALGORITHMS["wm"], ())[-1]
    day = run.days[0]  # four of eight experts are wrong, and the tie is lost
    assert sorted(expert.after for expert in day.experts) == [0.5] * 4 + [1] * 4
    assert (day.prediction, day.outcome, day.score) == (1, 0, 1)
    assert [line[:2] for line in run.levels] == [[1, 1], [8, 6], [8, 6]]
    assert re.fullmatch(r"6 \\le .* \\cdot 8 = 6", day.filled)
    assert run.levels[1][1:] == pytest.approx([sum(e.after for e in d.experts) for d in run.days])


def test_a_day_is_filled_in_with_its_own_number(shelf):
    second = stepper.runs(shelf, ALGORITHMS["anytime"], ())[0].days[1]
    assert set(re.findall(r"\\sqrt{(.*?)}", second.filled)) == {"1", "2", "3"}


def test_the_argument_comes_after_the_run_and_before_the_lemmas(pages):
    page = pages["halving.html"]
    marks = ('class="stepper"', '<article id="halving.mistakes"', 'class="lemma')
    assert sorted(marks, key=page.index) == list(marks)


def test_used_by_leads_to_a_proof_that_cites_it(pages, shelf):
    placed = articles(pages)
    for name in shelf.results:
        links = re.findall(r'#(.*?):(.*?)"', placed[name].partition("Used by")[2])
        assert [user for user, _ in links] == shelf.used_by(name)
        for user, place in links:
            step = placed[user].partition(f'id="{user}:{place}"')[2].partition("</p>")[0]
            assert f'#{name}"' in step


def test_each_theorem_has_its_whole_chain(pages, shelf):
    chains = dict(re.findall(r'class="chain" id="(.*?)"(.*?)</details>', pages["graph.html"], re.S))
    assert chains.keys() == {name for name in shelf.results if shelf.kind(name) == "theorem"}
    for name, chain in chains.items():
        lines = re.findall(r'<dt.*?#(.*?)"', chain)
        assert set(re.findall(r'#(.*?)"', chain)) == set(lines) >= set(shelf.results[name].axioms)


def test_an_erratum_can_be_put_on_the_board(shelf, pages):
    caption, header, rows = witness.table(shelf.errata["erratum.liu_step_3"].finding.witness)
    assert "β = 2/3" in caption and "a tie predicts 1" in caption
    second = dict(zip(header, map(str, rows[1]), strict=True))
    wanted = {"advice": "0 1", "weights": "2/3, 1", "vote": "1", "outcome": "0", "Φ after": "4/3"}
    assert wanted.items() <= second.items()
    assert "2/3, 1" in pages["errata.html"]


def test_each_bar_of_tightness_says_its_run(pages, shelf):
    bars = dict(re.findall(r'<li id="(.*?)"(.*?)</li>', pages["tightness.html"], re.S))
    assert bars.keys() == BOUNDS.keys() & shelf.results.keys()
    assert "breaks" not in pages["tightness.html"]
    for name in ("wm.mistakes", "wm.half.mistakes", "wm.eta.mistakes", "wm.divide.mistakes"):
        runs = re.findall(r"% n = \d+, T = \d+, β = .*?, m = (\d+)", plain(bars[name]))
        assert max(map(int, runs)) >= 20
    assert "η = " in plain(bars["wm.eta.mistakes"])


def test_the_index_defines_its_words(pages):
    for word in ("regret", "β", "sandwich"):
        assert f'<dt id="word-{word}">' in pages["index.html"]
    assert words.linked("<regret> regret").count("<") == 2


def test_breaking_a_formula_loses_none_of_it(shelf):
    def signs(markup):
        """Tall brackets may be drawn by the style sheet."""
        return re.sub(r"[\s()\[\]|{\u2061-\u2063]", "", plain(markup))

    for name in shelf.results:
        for line in Derivation(shelf, name, LATEX).lines:
            for claim in map(str, (*line.claims, *line.definitions)):
                whole = typeset._CONVERTER.convert_with_local_state(claim, displaystyle=True)
                assert signs(typeset.formula(claim)) == signs(whole)
