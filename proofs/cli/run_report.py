"""What `mwu run` prints: a run and its bounds, as text or as JSON."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from proofs.cli.output import Status, number_json, number_text, printable
from reference.bounds import BOUNDS, total_score
from reference.certify import Verdict
from reference.numbers import exact_text
from reference.reals import Real
from reference.runs import Run
from reference.settings import Settings

_MOST_NAMES = 12


class Source(NamedTuple):
    """How the input was read."""

    experts: Sequence[str]
    outcome: str | None = None
    left_out: Sequence[str] = ()  # the columns and lines that hold no advice or cost
    day_names: Any = None  # an array of UTF-8, where the table has a day column
    tuned: bool = False

    def day_name(self, index: int) -> str:
        return str(self.day_names[index].decode(errors="ignore").strip())


def status_of(verdicts: Sequence[Verdict]) -> Status:
    if any(verdict.holds is False for verdict in verdicts):
        return Status.FAILS
    return Status.UNDECIDED if any(verdict.undecided for verdict in verdicts) else Status.HOLDS


def as_json(run: Run, source: Source, verdicts: Sequence[Verdict]) -> dict[str, Any]:
    settings = run.settings
    report: dict[str, Any] = {"algorithm": settings.algorithm, "n": settings.n, "days": run.days}
    if settings.beta is not None:
        report |= {"beta": exact_text(settings.beta), "lazy": settings.lazy, "ties": settings.ties}
    if settings.eta is not None:
        report |= {"eta": exact_text(settings.eta), "tuned": source.tuned}
    report |= {flag: True for flag in ("gains", "doubling") if getattr(settings, flag)}
    if settings.prior:
        report["prior"] = list(map(number_json, settings.prior))
    if settings.counts:
        report["counts"] = settings.counts
    return report | {
        "experts": source.experts,
        "outcome": source.outcome,
        "left_out": source.left_out,
        "best_expert": run.best_expert,
        "best_expert_name": source.experts[run.best_expert],
        "best_cost": number_json(int(run.best_cost) if settings.takes_advice else run.best_cost),
        "mistakes" if settings.votes else "expected_cost": number_json(run.score),
        "regret": number_json(_regret(run)),
        "bounds": list(map(_verdict_json, verdicts)),
    }


def _regret(run: Run) -> Real | Fraction | int:
    return run.mistakes - int(run.best_cost) if run.settings.votes else run.regret


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    fields: dict[str, Any] = {"theorem": verdict.theorem, "holds": verdict.holds}
    if verdict.holds is None:
        return fields | {"reason": verdict.reason, "undecided": verdict.undecided}
    sides = ("measured", "limit", "slack")
    return fields | {side: number_json(getattr(verdict, side)) for side in sides}


def as_text(run: Run, source: Source, verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield from aligned(list(_summary(run, source)))
    yield ""
    width = max(len(verdict.theorem) for verdict in verdicts)
    for verdict in verdicts:
        yield f"{verdict.theorem:{width}}  {_verdict_text(verdict)}"


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [[printable(" ".join(cell.splitlines())) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def title(settings: Settings) -> str:
    parts = [settings.algorithm]
    if settings.algorithm == "wm" and settings.beta is not None:
        parts.append(f"β = {number_text(settings.beta)}")
    if settings.eta is not None:
        parts.append(f"η = {number_text(settings.eta)}")
    parts += [flag for flag in ("lazy", "doubling", "gains") if getattr(settings, flag)]
    if settings.prior:
        parts.append("with a prior")
    if settings.votes:
        parts.append(f"ties predict {settings.ties}")
    return ", ".join(parts).replace("= ≈", "≈ ")


def _summary(run: Run, source: Source) -> Iterator[tuple[str, str]]:
    settings = run.settings
    tuned = " (the tuned rate; --eta sets another)" if source.tuned else ""
    yield "Algorithm", title(settings) + tuned
    names = list(source.experts)
    if settings.counts:
        names = [f"{name} × {count}" for name, count in zip(names, settings.counts, strict=True)]
    yield "Experts", f"{settings.n}: {_some(names)}"
    if source.outcome is not None:
        yield "Outcome", source.outcome
    if source.left_out:
        yield "Left out", _some(source.left_out)
    if source.day_names is None:
        yield "Days", str(run.days)
    else:
        yield "Days", f"{run.days}, from {source.day_name(0)} to {source.day_name(-1)}"
    unit = "mistakes" if settings.takes_advice else "gain" if settings.gains else "cost"
    score, best = (-run.score, -run.best_cost) if settings.gains else (run.score, run.best_cost)
    yield "Mistakes" if settings.votes else f"Expected {unit}", number_text(score)
    yield "Best expert", f"{source.experts[run.best_expert]} ({unit}: {number_text(best)})"
    yield "Regret", number_text(_regret(run))


def _some(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 2], "…", names[-1]]
    return ", ".join(names)


def _verdict_text(verdict: Verdict) -> str:
    if verdict.measured is None or verdict.limit is None or verdict.slack is None:
        return str(verdict.reason) if verdict.undecided else f"does not apply: {verdict.reason}"
    bound = BOUNDS[verdict.theorem]
    measured, limit, slack = (
        number_text(side, 6) for side in (verdict.measured, verdict.limit, verdict.slack)
    )
    subject = "" if bound.measured is total_score else "gain " if bound.is_floor else "daily cost "
    if verdict.holds:
        return f"holds: {subject}{measured} {'≥' if bound.is_floor else '≤'} {limit}, slack {slack}"
    return f"FAILS: {subject}{measured} {'<' if bound.is_floor else '>'} {limit}, slack {slack}"
