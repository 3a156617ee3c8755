"""Every example in the README and the manual runs, and prints what its page says.

A page runs from the top in a fresh folder that holds docs/examples. A `console` block is commands
and their output, where ... matches anything; a `pycon` block is a doctest; a block with a
title="NAME" is saved under that name.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
TOOLCHAINS = ("node", "cc", "gcc")


def run_console(block):
    environment = {**os.environ, "COLUMNS": "80"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        if any(tool in command.split() and not shutil.which(tool) for tool in TOOLCHAINS):
            return
        if "--coq" in command.split() and not shutil.which("coqc") and not os.environ.get("CI"):
            pytest.skip("the rest of this page needs Coq's coqc on the path")
        done = subprocess.run(
            ["bash", "-c", command],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        status = re.search(r"# exits (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        matches = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert matches, f"{command}\n{done.stdout}"


def run_page(text, name):
    namespace, parser = {}, doctest.DocTestParser()
    for block in MarkdownIt().parse(text):
        if title := re.search(r'title="(.+)"', block.info):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block.content, encoding="utf-8")
        elif block.info == "console":
            run_console(block.content)
        elif block.info == "pycon":
            test = parser.get_doctest(block.content, namespace, name, name, block.map[0] + 1)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            namespace = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    run_page(page.read_text(encoding="utf-8"), page.name)


@pytest.mark.parametrize(
    "text", ["```console\n$ echo 1\n2\n```", "```console\n$ false\n```", "```pycon\n>>> 1\n2\n```"]
)
def test_a_wrong_example_would_show(text):
    with pytest.raises(AssertionError):
        run_page(text, "wrong")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")


def test_the_readme_quotes_the_rule_as_it_stands():
    blocks = MarkdownIt().parse(PAGES[0].read_text("utf-8"))
    (quoted,) = (block.content for block in blocks if block.info == "python")
    assert quoted in (ROOT / "reference" / "algorithms" / "linear.py").read_text("utf-8")
