"""What a verification came to, as data, as JSON and as text."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from proofs.conformance.diagnosis.shrink import stretches
from proofs.conformance.diagnosis.worst import WorstDay
from proofs.conformance.findings import Finding, counted, shown
from proofs.conformance.judging.reach import Reach
from proofs.conformance.suite.probes import Probe
from reference.cases import table_field

PASS, FAIL, INCOMPLETE, SKIPPED, ERROR = "pass", "fail", "incomplete", "skipped", "error"
NEIGHBOURS = "neighbours"  # the name of the check that a pass has been earned
_SHOWN_STRETCHES = 8
_SHOWN_LINES = 12  # of standard error


@dataclass(frozen=True)
class Failure:
    """One way in which an implementation fails, on the smallest case found."""

    group: str
    probe: Probe
    finding: Finding
    cause: str | None  # a stable name for the diagnosis
    diagnosis: str | None
    stderr: str
    replay: str
    worst: WorstDay | None = None  # over all the cases that fail in this way
    is_shrunk: bool = False
    is_echo: bool = False  # of a failure in another group, as far as can be told

    @property
    def day(self) -> int | None:
        return self.finding.day

    def to_json(self) -> dict[str, Any]:
        case = self.probe.case.to_json(exact=self.probe.exact)
        fields = {"group": self.group, "case": case, **self.finding._asdict()}
        fields["worst"] = self.worst and self.worst._asdict()
        names = ("diagnosis", "cause", "stderr", "replay")
        return fields | {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        finding, name = self.finding, self.probe.name
        head = f"FAILED {self.group}, {name}{' (shrunk)' * self.is_shrunk}: {finding.message}"
        if self.worst and not self.probe.case.settings.votes:
            head += f"; at worst by {self.worst.size}"
        if self.is_echo:
            return f"{head}\n  This looks like the same fault again, so mend the other first."
        day = self.day and f"{self.day:,}" + " (after the last day)" * (self.day > self.probe.days)
        rows = {
            "case": "\n".join(_described(self.probe, self.day)),
            "by day" if finding.kind == "draws" else "first wrong day": day,
            "got": finding.got,
            "expected": finding.expected,
            "worst day" if self.worst and self.worst.day else "worst total": str(self.worst or ""),
            "diagnosis": self.diagnosis or ("no known fault fits" if finding.field else None),
            "standard error": "\n".join(self.stderr.rstrip().splitlines()[-_SHOWN_LINES:]),
            "replay": self.replay,
        }
        lines = [
            f"  {label:<16} {textwrap.indent(text, ' ' * 19).lstrip()}"
            for label, text in rows.items()
            if text
        ]
        return "\n".join([head, *lines])


def _described(probe: Probe, last: int | None) -> Iterator[str]:
    case, settings = probe.case, probe.case.settings
    # Any tie rule will do unless one was asked for.
    names = [name for name in settings.parameters if name != "ties" or probe.binds_ties]
    parts = [settings.parameters[name].described(name, getattr(settings, name)) for name in names]
    yield ", ".join(filter(None, [f"n = {settings.n:,}", *parts, counted(probe.days, "day")]))
    table = case.values[:last].astype(float)
    if not len(table):
        return
    has_outcomes = settings.feedback.has_outcomes
    rows = np.column_stack([table, case.outcomes[:last].astype(float)]) if has_outcomes else table
    spans = list(stretches(rows))
    if len(spans) > _SHOWN_STRETCHES:
        yield f"… and from day {spans[-3][0] + 1:,}:"
        spans = spans[-3:]
    for start, stop in spans:
        days = f"day {stop:,}" if stop == start + 1 else f"days {start + 1:,}–{stop:,}"
        outcome = f", outcome {shown(rows[start, -1])}" if has_outcomes else ""
        yield f"{days}: {table_field(settings)} {shown(table[start])}{outcome}"


@dataclass(frozen=True)
class CheckOutcome:
    name: str
    group: str
    status: str
    run: int = 0
    failed: int = 0
    skipped: int = 0  # by the implementation
    not_run: int = 0  # after crashes or hangs
    reason: str = ""  # for any status but a pass, and for skipped cases
    failed_groups: tuple[str, ...] = ()  # a case can show a fault of another group


@dataclass(frozen=True)
class Report:
    """True just if the verdict is a pass. `str` gives the text that the command prints."""

    algorithm: str
    verdict: str
    groups: Mapping[str, str]
    checks: Sequence[CheckOutcome]
    failures: Sequence[Failure]
    fields: Sequence[str]  # of the answers, which were checked
    notes: Sequence[str] = field(default_factory=tuple)
    reach: Reach | None = None  # unless something failed

    def __bool__(self) -> bool:
        return self.verdict == PASS

    @property
    def covered(self) -> list[str]:
        return [group for group, status in self.groups.items() if status in (PASS, FAIL)]

    def counts(self, group: str | None = None) -> dict[str, int]:
        checks = [check for check in self.checks if group in (None, check.group)]
        names = ("run", "failed", "skipped", "not_run")
        return {name: sum(getattr(check, name) for check in checks) for name in names}

    def explain(self, check: CheckOutcome) -> str:
        """Why this check did not pass, with the failures that bear on it."""
        causes = [f for f in self.failures if check.status == FAIL and not f.is_echo]
        own = [failure for failure in causes if failure.group == check.group]
        return "\n\n".join([check.reason, *map(str, own or causes)])

    def to_json(self) -> dict[str, Any]:
        return {
            "algorithm": self.algorithm,
            "verdict": self.verdict,
            "groups": dict(self.groups),
            "covered": self.covered,
            "cases": self.counts(),
            "fields": list(self.fields),
            "checks": [vars(check) for check in self.checks],
            "failures": [failure.to_json() for failure in self.failures],
            "notes": list(self.notes),
            "reach": self.reach and _reach_json(self.reach),
        }

    def __str__(self) -> str:
        lines = [f"{failure}\n" for failure in self.failures]
        for group, status in self.groups.items():
            counts = self.counts(group)
            parts = [
                f"{count:,} {name.replace('_', ' ')}"
                for name, count in counts.items()
                if count or (name in ("run", "skipped") and status != SKIPPED)
            ]
            checks = [
                check for check in self.checks if check.group == group and check.name != NEIGHBOURS
            ]
            reasons = {check.reason: None for check in checks if check.status == status}
            why = [reason for reason in reasons if status in (INCOMPLETE, SKIPPED) and reason]
            lines += [
                f"{group:<9} {status:<10} {'; '.join(filter(None, [', '.join(parts), *why[:1]]))}"
            ]
        lines += [f"incomplete: {c.reason}" for c in self.checks if c.name == NEIGHBOURS]
        lines += [f"reach: {_reach_text(self.reach)}"] if self.reach else []
        lines += [f"note: {note}" for note in self.notes]
        checked = f" (checked: {', '.join(self.fields)})" if self.fields else ""
        never = ": the implementation never answered" * (self.verdict == ERROR)
        lines += [f"{self.algorithm}: {self.verdict}{never}{checked}"]
        return "\n".join(line.rstrip(" ") for line in lines)

    __repr__ = __str__  # so that a failed `assert verify(...)` shows the reason


def _reach_json(reach: Reach) -> dict[str, Any]:
    neighbours = [standing._asdict() for standing in reach.neighbours]
    return reach._asdict() | {"experts": list(reach.experts), "neighbours": neighbours}


def _reach_text(reach: Reach) -> str:
    fewest, most = reach.experts
    parts = [f"{fewest:,} to " * (fewest < most) + counted(most, "expert")]
    parts += [f"up to {counted(reach.days, 'day')}"]
    parts += [f"a comeback from {counted(reach.nats_behind, 'nat')}"] * bool(reach.nats_behind)
    if reach.rate_error:
        parts += [f"a rate off by 1 part in {round(1 / reach.rate_error):,} would have shown"]
    return ", ".join(parts)
