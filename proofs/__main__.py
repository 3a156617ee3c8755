"""`python -m proofs`, the same as `mwu`."""

import sys
from pathlib import Path

# Python puts the working directory first, where a user's own reference.py would hide ours.
if Path(sys.path[0]) == Path.cwd() and Path.cwd() != Path(__file__).parents[1]:
    del sys.path[0]

from proofs.cli.main import console

sys.exit(console())
