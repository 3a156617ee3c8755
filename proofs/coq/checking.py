"""Has `coqc` check an export, and reads which axioms it rests on."""

import os
import re
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from proofs.coq.project import LIBRARY, Project

# Those that Coq's own theorems about ln rest on.
AXIOMS_OF_REALS = (
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
)


class Audit(NamedTuple):
    failures: list[str]
    axioms: list[str]


def check(
    project: Project, folder: Path, progress: Callable[[int], object] = lambda done: None
) -> Audit:
    """Of the files as they are in the folder."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, stage in enumerate(project.stages):
            progress(done)
            runs = list(pool.map(partial(_compile, folder), stage))
            if failures := [_rejection(folder, run) for run in runs if run.returncode]:
                return Audit(failures, [])
    return _audit(runs[0].stdout)


def _compile(folder: Path, name: str) -> subprocess.CompletedProcess[str]:
    command = ["coqc", "-q", "-noglob", "-Q", ".", LIBRARY, f"{name}.v"]
    return subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )


def _rejection(folder: Path, run: subprocess.CompletedProcess[str]) -> str:
    """The comment above each lemma says which of ours it belongs to."""
    name, message = run.args[-1], run.stderr.strip() or f"coqc ended with status {run.returncode}"
    error = re.search(r'^File ".*", line (\d+).*\n(Error:(?s:.*))', message, re.MULTILINE)
    if error is None:
        return f"Coq rejects {name}\n{message}"
    before = (folder / name).read_text(encoding="utf-8").split("\n")[1 : int(error[1])]
    places = re.findall(r"^\(\* (.*?)(?:: .*| \*\))?$", "\n".join(before), re.MULTILINE)
    return f"{places[-1] if places else folder}: Coq rejects line {error[1]} of {name}\n{error[2]}"


def _audit(printed: str) -> Audit:
    """coqc accepts an admitted lemma, which only shows here. Each entry starts a line."""
    if printed.strip() == "Closed under the global context":
        return Audit([], [])
    heading, *entries = re.findall(r"^\S+", printed, re.MULTILINE) or [""]
    if heading != "Axioms:":
        return Audit([f"Print Assumptions gave no list of axioms\n{printed}"], [])
    foreign = [name for name in entries if name not in AXIOMS_OF_REALS]
    return Audit(
        [f"the proofs assume {name}, which is no axiom of Coq's reals" for name in foreign],
        sorted(entries),
    )
