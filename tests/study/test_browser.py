"""The book in Chromium, opened from its files."""

import io
import os
import re
import shutil
import unicodedata
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 60_000  # milliseconds
PHONE, A4 = 360, 658  # in CSS pixels; A4 is without its margins

# Each formula or table that sticks out of its box, or of the page.
CUT_OFF = """() => {
  for (const fold of document.querySelectorAll("details")) {
    fold.removeAttribute("name");
    fold.open = true;
  }
  for (const day of document.querySelectorAll(".day")) day.hidden = false;
  const page = document.documentElement;
  const cut = [...document.querySelectorAll("math, table")].filter(each => {
    const box = each.parentElement.closest(".display, .given, dt, dd, li, article, .run");
    return each.getBoundingClientRect().right > box.getBoundingClientRect().right + 1;
  });
  if (page.scrollWidth > page.clientWidth) cut.push(document.querySelector("h1"));
  return cut.map(each => `${each.closest("[id]")?.id}: ${each.textContent}`);
}"""

# Three lemmas of the page, of which each cites the next.
CITED_IN_TURN = """() => {
  const cited = lemma => [...lemma.querySelectorAll(".proof > .steps > li > p a.name")]
    .map(link => document.getElementById(link.hash.slice(1)))
    .filter(other => other?.matches(".lemma"));
  for (const first of document.querySelectorAll(".lemma"))
    for (const second of cited(first))
      for (const third of cited(second)) return [first.id, second.id, third.id];
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, book):
    """Opens a page, and then requires that no script threw and only the book's files were read."""

    @contextmanager
    def opened(address, width=1280, scripts=True):
        size = {"width": width, "height": 800}
        with browser.new_context(viewport=size, java_script_enabled=scripts) as context:
            context.set_default_timeout(PATIENCE)
            page, errors, requests = context.new_page(), [], []
            page.on("pageerror", lambda error: errors.append(error))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(f"{book.as_uri()}/{address}")
            yield settled(page) if scripts else page
        assert not errors
        assert all(url.startswith(book.as_uri()) for url in requests)

    return opened


def settled(page):
    page.wait_for_selector("body[data-ready]")
    return page


def by_id(page, name):
    return page.locator(f'[id="{name}"]')


def top(locator):
    return round(locator.bounding_box()["y"])


def test_stepping_shows_one_day_at_a_time(visit):
    with visit("majority.html") as page:
        page.get_by_text("An adversary splits the vote").click()
        day = page.locator(".day:visible")
        page.get_by_role("button", name="Previous").click(force=True)
        expect(day).to_contain_text("Day 1 of")
        expect(day.locator(".levels dd:nth-of-type(4)")).to_have_text("6")  # 8, less half of 4
        expect(day.locator(".story")).to_contain_text("a mistake")
        page.get_by_role("button", name="Next").click()
        expect(day).to_contain_text("Day 2 of")
        expect(day.locator(".story")).to_contain_text("Mistakes so far: 2")
        page.get_by_role("slider").press("End")
        expect(day).to_contain_text(re.compile(r"Day (\d+) of \1"))
        last = day.text_content()
        day.locator("a").click()
        page.go_back()
        expect(settled(page).locator(".day:visible")).to_have_text(last)


def test_it_reads_without_javascript(visit):
    with visit("mwu.html", scripts=False) as page:
        assert page.locator(".day:visible").count() == 10
        assert page.locator("button:visible").count() == 0
        lemma = page.locator("article.lemma").first
        lemma.locator(".proof > summary").click()
        assert lemma.locator(".steps math").first.is_visible()
        page.get_by_role("link", name="All results").click()
        expect(page.locator('a[href$="#ln.pinsker"]')).to_be_visible()


def test_back_returns_through_the_citations_of_a_chapter(visit):
    """Each citation unfolds a lemma above the last, which moves all that follows it."""
    with visit("logarithm.html") as page:
        first, *cited = page.evaluate(CITED_IN_TURN)
        page.goto(f"{page.url}#{first}")
        places = []
        for name in cited:
            link = page.locator(f':target .steps > li > p a[href$="#{name}"]').first
            link.scroll_into_view_if_needed()
            article = by_id(page, page.url.partition("#")[2])
            places.append((article, top(article)))
            link.click()
            expect(by_id(page, name).locator(".steps").first).to_be_in_viewport()
        for article, before in reversed(places):
            assert top(article) != before
            page.go_back()
            assert top(article) == before


def test_back_from_another_chapter_finds_the_step_as_it_was_left(visit):
    with visit("majority.html") as page:
        page.get_by_role("button", name="Unfold all").click()
        link = page.locator('.facts a.name:not([href^="majority"])').last
        link.scroll_into_view_if_needed()
        before = top(link)
        link.click()
        page.wait_for_url(lambda url: "majority" not in url)
        page.go_back()
        settled(page)
        assert link.is_visible()
        assert top(link) == before


def test_a_citation_unfolds_its_proof_again(visit):
    with visit("halving.html#halving.mistakes") as page:
        theorem = by_id(page, "halving.mistakes")
        theorem.locator(".proof > summary").click()
        expect(theorem.locator(".steps")).to_be_hidden()
        page.wait_for_function("history.state")
        theorem.locator("h3 a").click()
        expect(theorem.locator(".steps")).to_be_visible()


def test_an_address_with_a_stray_percent_sign(visit):
    with visit("halving.html#wm.day%") as page:
        page.get_by_role("button", name="Next").click()
        expect(page.locator(".day:visible")).to_contain_text("Day 2 of")


def test_search(visit):
    with visit("index.html") as page:
        page.get_by_role("searchbox").fill("Pinsker")
        page.get_by_role("searchbox").press("Enter")
        page.wait_for_url(f"**/results.html?{urlencode({'q': 'Pinsker'})}")
        box, found = settled(page).get_by_role("searchbox"), page.locator(".listed li:visible")
        assert "ln.pinsker" in found.locator(".name").all_text_contents()
        for query, name in {
            "3/4": "wm.half.drop",
            "randomized weighted majority": "rwm.mistakes",
            "<b>": None,
            "2.4 (m": "erratum.rounded_constant",
        }.items():
            box.fill(query)
            names = found.locator(".name").all_text_contents()
            assert name in names if name else not names
            assert "ln.pinsker" not in names
            expect(page.get_by_role("status")).to_contain_text(query)
        found.get_by_role("link", name=name).click()
        page.go_back()
        assert settled(page).locator(".listed li:visible .name").all_text_contents() == names


@pytest.mark.parametrize("scripts", [True, False])
def test_a_printed_chapter_has_every_proof_and_no_menu(visit, scripts):
    def letters(text):
        return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text))  # as for ﬁ

    with visit("halving.html", scripts=scripts) as page:
        folded = page.locator(".proof:not([open])").count()
        reasons = page.locator(".steps > li > p").all_text_contents()
        document = PdfReader(io.BytesIO(page.pdf(format="A4")))
        assert page.locator(".proof:not([open])").count() == folded > 0
    printed = letters("".join(sheet.extract_text() for sheet in document.pages))
    assert [reason for reason in reasons if letters(reason)[:30] not in printed] == []
    assert letters("All results") not in printed


def test_nothing_is_cut_off_on_a_phone(visit, book):
    with visit("index.html", PHONE) as page:
        for path in sorted(book.glob("*.html"), key=lambda path: path.name == "index.html"):
            page.goto(path.as_uri())
            assert settled(page).evaluate(CUT_OFF) == [], path.name
        assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
        page.add_style_tag(content=".part { white-space: nowrap; max-width: none }")
        page.set_viewport_size({"width": PHONE // 2, "height": 800})
        assert page.evaluate(CUT_OFF)


def test_nothing_is_cut_off_on_paper(visit, book):
    (chapter,) = (p for p in book.glob("*.html") if b'<article id="mwu.doubling"' in p.read_bytes())
    for name in (chapter.name, "errata.html"):
        with visit(name, A4) as page:
            page.emulate_media(media="print")
            assert page.evaluate(CUT_OFF) == []
