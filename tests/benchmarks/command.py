"""The `mwu` command, as a whole process, against NumPy's start-up and `numpy.loadtxt`."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks import inputs
from tests.benchmarks.timing import at_most, best_times, heading, milliseconds, row

MWU = [sys.executable, "-m", "proofs"]
IMPORT = [sys.executable, "-c", "import numpy"]
LOAD = "import sys, numpy; numpy.loadtxt(sys.argv[1], delimiter=',', skiprows=1)"
TO_DECIMAL_COMMAS = bytes.maketrans(b",.", b";,")

LARGE = [
    ("mwu", "hundredths", inputs.hundredths, "%.2f", (100, 100_000)),
    ("mwu", "hundredths", inputs.hundredths, "%.2f", (10_000, 1_000)),
    ("hedge", "hundredths", inputs.hundredths, "%.2f", (10, 1_000_000)),
    ("mwu", "doubles in full", inputs.costs, "%s", (100, 100_000)),
    ("mwu", "`%.18e`", inputs.costs, "%.18e", (100, 100_000)),
    ("mwu", "`%.18e`, hundredths", inputs.hundredths, "%.18e", (10, 1_000_000)),
    ("hedge", "`%.17g`", inputs.costs, "%.17g", (1_000, 10_000)),
    ("mwu", "decimal commas, hundredths", inputs.hundredths, "%.2f", (100, 100_000)),
    ("mwu", "decimal commas, four places", inputs.costs, "%.4f", (10, 1_000_000)),
    ("mwu", "decimal commas, 15 digits", inputs.costs, "%.15g", (100, 100_000)),
    ("wm", "0 and 1", inputs.advice, "%d", (100, 100_000)),
]


def write(path, table, style):
    names = [f"expert{index}" for index in range(table[0].shape[1])] + ["outcome"] * len(table[1:])
    np.savetxt(path, np.column_stack(table), style, ",", header=",".join(names), comments="")


def compare(name, command, baseline, rounds, target=3):
    jobs = [
        partial(subprocess.run, c, check=True, capture_output=True) for c in (command, baseline)
    ]
    ours, theirs = best_times(jobs, rounds, time.perf_counter)
    row(name, milliseconds(theirs), milliseconds(ours), at_most(ours / theirs, target))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        heading("Start-up, in ms", "Command", "import numpy", "mwu", "Time")
        write(path, inputs.hundredths(5, 100), "%.2f")
        compare("`mwu --help`", [*MWU, "--help"], IMPORT, 7)
        compare("`mwu run mwu`, 5 × 100", [*MWU, "run", "mwu", path], IMPORT, 7)
        heading("10⁷ cells, in ms", "Command", "numpy.loadtxt", "mwu", "Time")
        for algorithm, kind, table, style, (n, days) in LARGE:
            write(path, table(n, days), style)
            ours = path
            if kind.startswith("decimal commas"):  # NumPy cannot read them, so it keeps its points
                ours = Path(folder, "commas.csv")
                ours.write_bytes(path.read_bytes().translate(TO_DECIMAL_COMMAS))
            name = f"`mwu run {algorithm}`, {kind}, {n:,} × {days:,}"
            compare(name, [*MWU, "run", algorithm, ours], [sys.executable, "-c", LOAD, path], 3)
        heading("Other shapes, in ms", "Command", "Baseline", "mwu", "Time")
        write(path, inputs.hundredths(1_000_000, 3), "%.2f")
        wide = "`mwu run mwu`, 1,000,000 × 3, against `numpy.loadtxt`"
        compare(wide, [*MWU, "run", "mwu", path], [sys.executable, "-c", LOAD, path], 3, 5)
        longer = Path(folder, "longer.csv")
        write(path, inputs.costs(10, 5_000), "%.4f")
        write(longer, inputs.costs(10, 50_000), "%.4f")
        commands = ([*MWU, "run", "mwu", each, "--days"] for each in (longer, path))
        compare("`--days`, 10 × 50,000, against 10 × 5,000", *commands, 1, 12)
