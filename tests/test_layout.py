"""Imports lead downward only, by the contracts in pyproject.toml."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINT = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"


def lint(folder):
    return subprocess.run([sys.executable, "-c", LINT], cwd=folder, capture_output=True, text=True)


def test_no_import_leads_upward_or_in_a_circle():
    done = lint(ROOT)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("path", "module", "contract"),
    [
        ("reference/errors.py", "proofs.kernel.terms", "upward"),
        ("reference/arithmetic/numbers.py", "reference.arithmetic.reals", "circle"),
    ],
)
def test_a_wrong_import_would_show(tmp_path, path, module, contract):
    for package in ("reference", "proofs"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (tmp_path / path).open("a") as source:
        source.write(f"\ndef late():\n    import {module}\n")
    assert re.search(f"{contract} .*BROKEN", lint(tmp_path).stdout)
