"""What a diagnosis has to go on."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from proofs.conformance.findings import Finding
from proofs.conformance.judging.examine import Examiner, Result

# Each cause that the evidence bears out, as a stable name and a text, the likeliest first.
Found: TypeAlias = Iterator[tuple[str, str]]


class Evidence(NamedTuple):
    failure: Result  # shrunk
    original: Result
    group: str
    results: Sequence[Result]  # all that the implementation was asked, but for shrinking
    examiner: Examiner
    is_whole_suite: bool
    words: Sequence[str]  # the pins and the implementation, as the command takes them

    @property
    def finding(self) -> Finding:
        return self.failure.findings[self.group]

    @property
    def tolerance(self) -> float:
        return float(self.examiner.tolerance)

    def of(self, group: str) -> list[Result]:
        """A group's results: the failure, then the others that failed, then the rest."""
        distinct = (result for result in dict.fromkeys(self.results) if result is not self.failure)
        results = [r for r in distinct if r.probe.group == group and not r.skipped]
        return [self.failure, *sorted(results, key=lambda result: not result.findings)]

    def command(self, algorithm: str, *flags: str) -> str:
        """What verifies the same implementation as another algorithm."""
        return shlex.join(["mwu", "verify", algorithm, *flags, *self.words])
