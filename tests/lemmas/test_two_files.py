"""An algorithm is one file in reference/algorithms and one in proofs/lemmas."""

import ast
import inspect
import textwrap
from pathlib import Path

import pytest

from reference.algorithm import ALGORITHMS
from tests.mutation.mutants import copy_project, python_in, rewrite
from tests.test_outside_algorithm import LEMMAS

ROOT = Path(__file__).parents[2]
# The lists that register an algorithm, and give it its public learner.
LISTS = {"reference/algorithms/__init__.py", "reference/learners.py", "proofs/library.py"}
# The mistakes that people make include playing one algorithm for another.
MISTAKES = {"proofs/conformance/diagnosis/relatives.py"}


def mentions(source):
    """What it imports, its names, and its strings up to any dot, as in a theorem's name."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.ImportFrom(module=module, names=names):
                yield from (module, *(f"{module}.{each.name}" for each in names))
            case ast.alias(name=name) | ast.Name(id=name) | ast.Attribute(attr=name):
                yield name
            case ast.Constant(value=str(text)):
                yield repr(text.partition(".")[0])


def marks(name):
    kind = ALGORITHMS[name]
    topic = Path(inspect.getfile(kind)).stem
    own = {f"reference/algorithms/{topic}.py", f"proofs/lemmas/{topic}.py"}
    return own, {repr(name), kind.__name__, kind.__module__, f"proofs.lemmas.{topic}"}


@pytest.fixture(scope="module")
def sources():
    paths = [path for package in ("reference", "proofs") for path in (ROOT / package).rglob("*.py")]
    return {each.relative_to(ROOT).as_posix(): set(mentions(each.read_bytes())) for each in paths}


@pytest.mark.parametrize("name", ["anytime", "share", "ewa"])
def test_no_other_file_names_it(name, sources):
    own, words = marks(name)
    assert {path for path, found in sources.items() if found & words} - LISTS - MISTAKES == own


@pytest.mark.parametrize(
    "line",
    [
        "from reference.algorithms import share",
        "from proofs.lemmas.share import run",
        "isinstance(rule, algorithms.share.ShareRule)",
        "rule.name == 'share'",
        "lemma_named('share.tracking')",
    ],
)
def test_a_mention_would_show(line):
    assert set(mentions(line)) & marks("share")[1]


RULE = """
from reference.algorithm import ProductRule, register
from reference.bounds import small_rate, unit_costs
from reference.feedback import COSTS
from reference.parameters import Rate

@register
class Dividing(ProductRule):
    name = "dividing"
    feedback = COSTS
    eta: Rate

    def factors(self, costs, math):
        return 1 / (1 + self.eta * costs)

@Dividing.bound("dividing.regret", unit_costs, small_rate)
def limit(run, math):
    return (1 + run.eta) * (run.expert_score + math.ln(run.n) / run.eta)
"""
TOPIC = """
from proofs.lemmas.accounts import Account

HEADLINE = ("dividing.regret",)
ACCOUNTS = {type(run.algorithm): lambda _: [Account(run.facts, lambda *_: [])]}
"""
USE = """
from proofs.checking import prove
from proofs.cli.main import main
from proofs.study import contents, shelf
from proofs.study.book import stepper
from reference.algorithms.dividing import Dividing

assert main(["explain", "dividing.regret", "--example"]) == 0
assert main(["claim", "dividing", "C <= 1.5(c + ln(n)/eta)", "--eta", "1/2"]) == 0
chapter = contents.chapters()[0]
runs = stepper.runs(shelf.Shelf(prove(chapter.headline)), Dividing, chapter.headline)
print(chapter.title, chapter.idea, len(runs), sep="|")
"""


def test_two_files_make_an_algorithm_with_a_chapter_examples_and_claims(tmp_path):
    def edit(name, change):
        rewrite(tmp_path / name, change((tmp_path / name).read_text(encoding="utf-8")))

    copy_project(tmp_path)
    rewrite(tmp_path / "reference/algorithms/dividing.py", RULE)
    topic = '"""Dividing.\\n\\nIts idea."""' + textwrap.dedent(LEMMAS) + TOPIC
    rewrite(tmp_path / "proofs/lemmas/dividing.py", topic)
    edit("reference/algorithms/__init__.py", lambda text: f"{text}from . import dividing")
    edit(
        "proofs/library.py", lambda text: text.replace("CHAPTERS = (", "CHAPTERS = (['dividing'],")
    )
    done = python_in(tmp_path, "-c", USE)
    assert done.stdout.decode().splitlines()[-1:] == ["Dividing|Its idea.|3"], done.stderr
