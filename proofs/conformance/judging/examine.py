"""Puts one case to an implementation, and judges what comes back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from proofs.conformance.adapters.answers import Answer, NoAnswerError, is_list, read_answer, roughly
from proofs.conformance.adapters.implementations import Implementation
from proofs.conformance.findings import Finding
from proofs.conformance.judging import sampling, voting
from proofs.conformance.judging.judge import judge
from proofs.conformance.suite.probes import GROUPS, LOGIC, RANGE, SAMPLING, Probe
from proofs.conformance.suite.truth import Truth
from proofs.text import one_line
from reference.arithmetic.numbers import exact_text, rational
from reference.errors import InputError, UndecidedError, located

DEFAULT_TOLERANCE = Fraction(1, 10**9)
UNANSWERED = ("start", "crash", "hang")
_KEPT_CELLS, _KEPT_EXPERTS = 20_000, 500  # of a larger answer that is right, only arrays are kept


@dataclass(frozen=True, eq=False)
class Assessment:
    probe: Probe
    truth: Truth
    answer: Answer | None = None
    findings: Mapping[str, Finding] = field(default_factory=dict)  # by the group that they fail
    skipped: str | None = None  # the reason
    tally: sampling.Tally | None = None
    stderr: str = ""
    is_pooled: bool = False
    is_right_alone: bool = False  # when the case is the first that the implementation is asked
    lengths: Mapping[str, int] = field(default_factory=dict)  # of the lists in a misshapen answer


@dataclass(frozen=True)
class Examiner:
    tolerance: Fraction
    waived: tuple[str, ...] = ()  # groups

    @classmethod
    def of(cls, tolerance: Any, skip: str | Iterable[str]) -> "Examiner":
        with located("the tolerance"):
            number = rational(tolerance)
        if not 0 <= number < 1:
            raise InputError(f"the tolerance must be at least 0 and below 1, not {tolerance}")
        waived = {skip} if isinstance(skip, str) else set(skip)
        if unknown := sorted(waived - set(GROUPS)):
            raise InputError(f"there is no group {unknown[0]!r}; there are {', '.join(GROUPS)}")
        return cls(number, tuple(sorted(waived)))

    @property
    def flags(self) -> list[str]:
        """What asks the command for this examiner."""
        is_given = self.tolerance != DEFAULT_TOLERANCE
        skips = [f"--skip={group}" for group in self.waived]
        return skips + ["--tolerance", exact_text(self.tolerance)] * is_given

    def examine(self, implementation: Implementation, probe: Probe) -> Assessment:
        if probe.obstacle:
            return Assessment(probe, probe.truth, skipped=probe.obstacle)
        try:
            result = self.assess(probe, implementation.ask(probe))
        except NoAnswerError as error:
            result = unanswered(probe, error)
        return replace(result, stderr=implementation.stderr) if result.findings else result

    def assess(self, probe: Probe, raw: Any) -> Assessment:
        if isinstance(raw, Mapping) and roughly(raw).get("skip"):
            return Assessment(probe, probe.truth, skipped=one_line(str(raw["skip"])[:200]))
        try:
            answer = read_answer(probe.case.settings, probe.days, raw)
            with np.errstate(all="ignore"):
                finding, truth = judge(
                    probe.truth, answer, self.tolerance, binds_ties=probe.binds_ties
                )
        except NoAnswerError as error:
            fields = roughly(raw).items() if error.kind == "shape" else ()
            lengths = {name: len(value) for name, value in fields if is_list(value)}
            return replace(unanswered(probe, error), lengths=lengths)
        except UndecidedError as error:
            return Assessment(probe, probe.truth, skipped=f"undecided: {error}")
        drawn, tally = self._draws(probe, answer, finding) if answer.sampled else (None, None)
        grouped = ((_group(probe, answer, found), found) for found in (drawn, finding) if found)
        findings = {group: found for group, found in grouped if group not in self.waived}
        if not finding and (
            truth.costs.size > _KEPT_CELLS or probe.case.settings.n > _KEPT_EXPERTS
        ):
            answer = replace(answer, raw=answer.values)
            for cached in ("shares", "costs"):  # they are worked out again if they are needed
                vars(truth).pop(cached, None)
        return Assessment(probe, truth, answer, findings, tally=tally)

    def with_pool(self, last: Assessment, tally: sampling.Tally) -> Assessment | None:
        """The last run of a table as a failure, if the draws of all its runs are too unlikely."""
        if not (last.answer and (drawn := sampling.unlikely(tally))):
            return None
        group = _group(last.probe, last.answer, drawn)
        return replace(last, findings={group: drawn}, is_pooled=True)

    def _draws(
        self, probe: Probe, answer: Answer, finding: Finding | None
    ) -> tuple[Finding | None, sampling.Tally | None]:
        truth = probe.truth
        if finding and finding.kind == "label":
            return None, None
        if impossible := sampling.impossible(truth, answer):
            # A sampler is not to blame for what it makes of weights that are already lost.
            excused = finding and impossible.is_sampled and probe.group == RANGE
            return (None if excused else impossible), None
        if probe.days < sampling.FEWEST_DRAWS and probe.group != SAMPLING:
            return None, None
        error = float(self.tolerance) + truth.error
        tally = sampling.tally(truth, answer, truth.shares, error)
        drawn = sampling.unlikely(tally) or sampling.pattern(truth, answer, error)
        if finding is None or drawn is None:
            return drawn, None if finding else tally
        # The weights are wrong, and the sampler is judged apart: against those that it had.
        if probe.group != SAMPLING or (rows := answer.distributions) is None:
            return None, None
        return sampling.unlikely(sampling.tally(truth, answer, rows, error)), None


def unanswered(probe: Probe, error: NoAnswerError) -> Assessment:
    return Assessment(probe, probe.truth, findings={probe.group: Finding(error.kind, str(error))})


def _group(probe: Probe, answer: Answer, finding: Finding) -> str:
    if finding.is_sampled:
        return RANGE if probe.group == RANGE and answer.only_sampled else SAMPLING
    return LOGIC if probe.group == SAMPLING else probe.group


def tally_of(repeats: Sequence[Assessment]) -> sampling.Tally | None:
    """The draws of these runs of one table, together."""
    tallies = [result.tally for result in repeats if result.tally]
    alike = [tally for tally in tallies if tally.events == tallies[0].events]
    return reduce(add, alike) if alike else None


def with_peeking(results: Sequence[Assessment], tolerance: Fraction) -> list[Assessment]:
    """These results, with a failure on the last twin if their ties follow the outcome.

    Twins differ in the last outcome alone. Whatever breaks a tie without reading it, even an
    unseeded coin, is wrong in one of the two on average.
    """
    twins: dict[object, dict[int, tuple[Assessment, bool]]] = {}
    for result in results:
        case, answer = result.probe.case, result.answer
        if not case.settings.votes or answer is None or result.findings:
            continue
        if (erred := voting.last_tie(result.truth, answer, tolerance)) is not None:
            key = (case.settings, case.seed, case.values.tobytes(), case.outcomes[:-1].tobytes())
            twins.setdefault(key, {})[int(case.outcomes[-1])] = result, erred
    votes = [vote for pair in twins.values() if len(pair) == 2 for vote in pair.values()]
    sizes = sorted({result.probe.case.settings.n for result, _ in votes})
    for some in (votes, *([v for v in votes if v[0].probe.case.settings.n == n] for n in sizes)):
        wrong = sum(erred for _, erred in some)
        if sampling.is_unfair(wrong, len(some)):
            last = some[-1][0]
            message = "the vote on a tie depends on the outcome, which is not yet known"
            got = f"{len(some) - wrong} right votes on {len(some)} ties"
            finding = Finding(
                "peek", message, None, last.probe.days, got, f"about {len(some) // 2}"
            )
            failed = replace(last, findings={LOGIC: finding}, is_pooled=True)
            return [failed if result is last else result for result in results]
    return list(results)
