"""Runs a command on a copy of the project in which one file has been changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def copy_project(folder):
    for name in ("reference", "proofs", "tests/kernel"):
        shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)


def python_in(folder, *arguments, **options):
    """The copy comes first on the path, and no stale bytecode can stand in for a changed file."""
    environment = {**os.environ, "PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-P", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, **options)


def rewrite(path, source):
    path.write_text(source, encoding="utf-8")
    for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
        compiled.unlink()
