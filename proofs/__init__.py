"""Proofs about the reference, searches against it, and checks of other implementations."""

import sys
from importlib.util import find_spec
from pathlib import Path


def _refuse_a_shadow() -> None:
    """`reference` is a common name for a user's own file, and Python finds that one first."""
    found = find_spec("reference")
    ours = Path(__file__).resolve().parents[1] / "reference" / "__init__.py"
    if found and found.origin and Path(found.origin).resolve() != ours:
        raise ImportError(
            f"{found.origin} hides the package `reference` of mwu-reference: rename yours, or "
            "move it out of the folder that Python starts from"
        )


if sys.argv[:1] != ["-m"]:  # `python -m proofs` takes that folder off the path by itself
    _refuse_a_shadow()
