"""What an installation needs, and what it must not be confused by."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
OURS = ("reference", "proofs")


def plain(name):
    return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")


def used_by_the_source():
    providers, used = packages_distributions(), set()
    for path in (path for package in OURS for path in (ROOT / package).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        used |= set(re.findall(r'distribution\("([\w-]+)"\)', source))  # for a file that it carries
        for node in ast.walk(ast.parse(source)):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for module in [node.module] if isinstance(node, ast.ImportFrom) else names:
                root = module.partition(".")[0]
                if root not in (*OURS, *sys.stdlib_module_names):
                    used.add(plain(providers[root][0]))
    return used


def test_the_source_uses_just_the_packages_that_are_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for name, each in project["optional-dependencies"].items() if name != "dev"]
    declared = {plain(name) for names in (project["dependencies"], *extras) for name in names}
    assert used_by_the_source() == declared


def test_a_users_own_reference_is_named(tmp_path):
    (tmp_path / "reference.py").write_text("")

    def python(*words):
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True
        )

    last = python("-c", "import proofs.conformance").stderr.splitlines()[-1]
    assert f"{tmp_path / 'reference.py'} hides" in last
    assert "rename yours" in last
    assert python("-m", "proofs", "prove", "ln.one").returncode == 0
