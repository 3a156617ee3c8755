"""Whole commands of the harness, against the time to import sympy and z3."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmarks import inputs
from tests.benchmarks.command import write
from tests.benchmarks.timing import at_most, best_times, heading, row
from tests.reference.rule_files import SHARE

HEDGE = Path(__file__).parents[2] / "docs" / "examples" / "hedge.py"
IMPORT = [sys.executable, "-c", "import sympy, z3"]
MWU = [str(Path(sys.executable).with_name("mwu"))]

PROOFS = [("prove", 5), ("prove --solver both", 15), ("prove wm.eta.mistakes", 5)]
OTHERS = [
    ["verify", "hedge", "--python", f"{HEDGE}:answer"],
    ["verify", "mwu", "--python", f"{HEDGE}:answer"],
    ["verify", "share", "--prove", "rule.py"],
    ["run", "rule.py", "costs.csv", "--eta", "1/2", "--alpha", "1/100"],
    ["vectors", "wm"],
    ["attack"],
    ["worst", "mwu", "--eta", "1/4", "--n", "3", "--days", "12"],
    ["worst", "wm", "--n", "8", "--days", "16"],
    ["claim", "wm", "M <= 3*(m + log2(n))"],
    ["claim", "wm", "M <= 2.4*(m + log2(n))"],
    ["explain", "wm.eta.mistakes"],
    ["book", "book"],
]


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rule.py").write_text(SHARE)
        write(Path(folder, "costs.csv"), inputs.hundredths(10, 1_000), "%.2f")

        def call(words):
            status = subprocess.run(words, cwd=folder, capture_output=True).returncode
            assert status in (0, 1), words

        def against_import(words, rounds):
            jobs = [partial(call, IMPORT), partial(call, MWU + words)]
            return best_times(jobs, rounds, time.perf_counter)

        heading("Proofs", "Command", "Seconds", "Over the import")
        for command, target in PROOFS:
            baseline, seconds = against_import(command.split(), 3)
            row(command, f"{seconds:.2f}", at_most(seconds / baseline, target))
        heading("Other commands", "Command", "Seconds", "Over the import")
        for words in OTHERS:
            baseline, seconds = against_import(words, 2)
            row(" ".join(words), f"{seconds:.2f}", f"{seconds / baseline:.1f}×")


if __name__ == "__main__":
    main()
