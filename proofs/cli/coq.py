"""The option --coq, of each command that proves something."""

import shlex
import shutil
from argparse import ArgumentParser
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofs.cli.output import JUnitCase, Status
from proofs.cli.progress import progress_bar

if TYPE_CHECKING:
    from proofs.language import Result

_VERDICTS = {
    "accepted": (Status.HOLDS, None),
    "failed": (Status.FAILS, "failure"),
    "unchecked": (Status.UNDECIDED, "skipped"),
}
_UNCHECKED = """\
The export is written, but not checked: there is no coqc on the path. With Coq 8.16, run
  cd {folder} && coq_makefile -f _CoqProject -o Makefile && make
That ends by printing what the proofs assume, which should be the four axioms of Coq's reals."""


def add_option(parser: ArgumentParser) -> None:
    parser.add_argument("--coq", type=Path, metavar="DIR", help="export to Coq, and have it check")


@dataclass
class Recheck:
    """What to add to a command's output. With no export, that is nothing."""

    status: Status = Status.HOLDS
    lines: list[str] = field(default_factory=list)
    json: dict[str, Any] = field(default_factory=dict)
    junit_cases: list[JUnitCase] = field(default_factory=list)


class Export(ExitStack):
    """Records the kernel while it is open, if there is a folder. Prove and recheck inside it."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self._folder = folder
        if folder:
            from proofs.coq import project, recording

            project.clear(folder)  # so that an earlier export cannot pass for this one
            self._record = self.enter_context(recording.recording())

    def recheck(
        self, results: Sequence["Result"], stated: Collection[str], *, needs_examples: bool = True
    ) -> Recheck:
        """Statements.v gets the main theorems among the results, and those named in `stated`.

        Without `needs_examples`, an example that cannot be derived is reported, and is no failure.
        """
        if self._folder is None:
            return Recheck()
        if not results:
            return Recheck(
                lines=["", "Nothing was exported to Coq, since there is no complete proof."]
            )
        from proofs.coq import checking, project
        from proofs.study.contents import MAIN

        axioms = [result.lemma.name for result in results if result.status == "axiom"]
        has_coq = shutil.which("coqc") is not None
        verdict = checking.Audit([], [])
        with progress_bar() as stage:
            shown = {*stated, *MAIN, *axioms}
            made = project.export(self._record, results, shown, stage("Exporting", len(results)))
            made.write(self._folder)
            if has_coq:
                verdict = checking.check(made, self._folder, stage("Coq", len(made.stages)))
        rejections, assumed = verdict
        unmet = [f"{name}: {why}" for name, why in made.without_example.items()]
        fields = {
            "theorems": made.stated,
            "axioms": assumed,
            "without_example": [*made.without_example],
        }
        if failures := [*made.failures, *(unmet if needs_examples else []), *rejections]:
            lines = [*failures, "", f"The export in {self._folder} failed."]
            return _recheck("failed", lines, **fields, failures=failures)
        if not has_coq:
            how = _UNCHECKED.format(folder=shlex.quote(str(self._folder)))
            return _recheck("unchecked", [how], **fields, failures=[])
        lines = [
            f"Coq accepts every proof. Read {self._folder / 'Statements.v'}",
            f"Coq's axioms: {', '.join(name.rpartition('.')[2] for name in assumed) or 'none'}",
            *(
                f"Coq was not shown that the hypotheses of {name} can be met."
                for name in made.without_example
            ),
        ]
        return _recheck("accepted", lines, **fields, failures=[])


def _recheck(verdict: str, lines: list[str], **fields: list[str]) -> Recheck:
    status, outcome = _VERDICTS[verdict]
    case = JUnitCase("coq", outcome, "\n".join(lines))
    return Recheck(status, ["", *lines], {"coq": {"status": verdict, **fields}}, [case])
