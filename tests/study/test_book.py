import html
import inspect
import json
import os
import re
import shutil
import subprocess

import pytest

from proofs.cli import book as command
from proofs.cli.main import main
from proofs.study import contents
from proofs.study.book import pages as book_pages
from reference import rules

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Loads each page at a phone's width, follows a citation, and writes what it saw into its own title.
PROBE = """<!doctype html><body><script>
async function look(name) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.width = 360;
  await new Promise(done => { frame.onload = done; frame.src = name; });
  const page = frame.contentDocument, root = page.documentElement;
  const fonts = await page.fonts.load('1em "Book Math"');
  const fraction = page.querySelector(".statement mfrac");
  const [top, bottom] = [...fraction?.children ?? []].map(part => part.getBoundingClientRect());
  const seen = {
    name,
    font: fonts.length == 1,
    fits: root.scrollWidth <= root.clientWidth,
    stacked: !fraction || top.top < bottom.top,
    unfolded: page.querySelector(":target .proof")?.open ?? !name.includes("#"),
    fetched: frame.contentWindow.performance.getEntriesByType("resource").map(each => each.name),
  };
  frame.remove();
  return seen;
}
(async () => {
  const seen = [];
  for (const name of PAGES) seen.push(await look(name));
  document.title = JSON.stringify(seen);
})();
</script>"""


@pytest.fixture(scope="module")
def book(shelf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "checked", lambda files: shelf)
        assert main(["book", str(folder)]) == 0
    return folder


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
        assert f'#{name}"' in pages["graph.html"]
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
    text = html.unescape(re.sub("<.*?>", "", articles(pages)["wm.eta.mistakes"]))
    for rule in (rules.majority_day, rules.vote, rules.majority_factors):
        assert inspect.getsource(rule) in text


def test_the_chapters_have_their_plots(pages):
    plotted = {name.removesuffix(".html") for name in pages if 'class="plot"' in pages[name]}
    assert plotted == {"logarithm", "majority", "randomize", "mwu", "tuning", "tightness"}


def test_a_failed_proof_is_never_shown_as_checked(broken_shelf):
    files = book_pages.render(broken_shelf)
    pages = {name: files[name].decode() for name in files if name.endswith(".html")}
    placed = articles(pages)
    assert {"wm.mistakes", "wm.eta.mistakes"} <= set(broken_shelf.failed)
    for name in (*broken_shelf.failed, "erratum.rounded_constant"):
        assert "✗ failed" in placed[name]
        assert "✓" not in placed[name]
    assert "✓ checked" in placed["wm.sandwich"]
    assert all("Some checks failed" in page for page in pages.values())


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_in_a_browser_it_is_typeset_fits_a_phone_and_asks_nothing_of_the_network(
    book, pages, tmp_path
):
    addresses = [(book / name).as_uri() for name in pages]
    addresses.append(f"{(book / 'halving.html').as_uri()}#wm.day")
    probe = tmp_path / "probe.html"
    probe.write_text(PROBE.replace("PAGES", json.dumps(addresses)))
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
        --disable-background-networking --disable-component-update --allow-file-access-from-files
        --virtual-time-budget=60000""".split()  # noqa: SIM905
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    dom = subprocess.run(
        [CHROMIUM, *flags, probe.as_uri()], capture_output=True, text=True, timeout=120, check=True
    ).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    assert [page["name"] for page in seen] == addresses
    for page in seen:
        assert all(page[check] for check in ("font", "fits", "stacked", "unfolded")), page
        assert all(address.startswith(book.as_uri()) for address in page["fetched"])
