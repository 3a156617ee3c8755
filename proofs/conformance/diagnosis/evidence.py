"""What a diagnosis has to go on."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from proofs.conformance.diagnosis.fitting import RULE_FILE
from proofs.conformance.findings import Finding
from proofs.conformance.judging.examine import Assessment, Examiner
from reference.algorithm import ALGORITHMS, Algorithm
from reference.feedback import COSTS

# A stable name, unless the evidence leaves the cause open, and a text.
Diagnosis: TypeAlias = tuple[str | None, str]


class Evidence(NamedTuple):
    failure: Assessment  # shrunk
    original: Assessment
    group: str
    results: Sequence[Assessment]  # all that the implementation was asked, but for shrinking
    examiner: Examiner
    is_whole_suite: bool
    flags: Sequence[str]  # of the command
    words: Sequence[str]  # that name the implementation

    @property
    def finding(self) -> Finding:
        return self.failure.findings[self.group]

    @property
    def settings(self) -> Algorithm:
        return self.failure.probe.case.settings

    @property
    def tolerance(self) -> float:
        return float(self.examiner.tolerance)

    def of(self, group: str) -> list[Assessment]:
        """A group's results: the failure, then the others that failed, then the rest."""
        distinct = (result for result in dict.fromkeys(self.results) if result is not self.failure)
        results = [r for r in distinct if r.probe.group == group and not r.skipped]
        return [self.failure, *sorted(results, key=lambda result: not result.findings)]

    def how_to_check(self, algorithm: str, *flags: str) -> str:
        """How to verify the same implementation as another algorithm, with the pins that apply."""
        own = self.settings.options().keys() | {"set"}
        taken = ALGORITHMS[algorithm].options() if algorithm in ALGORITHMS else ("eta", "gains")
        dropped = {*flags, *(f"--{name}" for name in own if name not in taken)}
        kept, is_kept = [], True
        for word in self.flags:
            is_kept = word not in dropped if word.startswith("--") else is_kept
            kept += [word] * is_kept
        command = shlex.join(["mwu", "verify", algorithm, *flags, *kept, *self.words])
        if algorithm not in RULE_FILE:
            return f"Check it with {command}"
        if self.settings.feedback is not COSTS:
            return "If that is meant, it is not yet covered: a rule file takes costs only"
        return f"If that is meant, write it as a rule file, and check it with {command}"
