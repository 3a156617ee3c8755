"""What `mwu run` prints: a run and its bounds, as text or as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from proofs.cli.output import Status, printable
from proofs.cli.run_input import Input
from reference.algorithm import Algorithm
from reference.arithmetic import reals
from reference.arithmetic.numbers import exact_text
from reference.arithmetic.printing import number_json, number_text
from reference.arithmetic.rigorous import WORKING_BITS, enclosed
from reference.bounds import BOUNDS
from reference.certify import Verdict
from reference.feedback import FORECASTS
from reference.runs import Run

_MOST_NAMES, _MOST_WEIGHTS = 12, 8
# What the mean of each loss is called in the table's units, and how to undo the loss.
_ERRORS = {"square": ("root mean square", reals.sqrt), "absolute": ("mean absolute", reals.Real.of)}


def status_of(verdicts: Sequence[Verdict]) -> Status:
    if any(verdict.holds is False for verdict in verdicts):
        return Status.FAILS
    return Status.UNDECIDED if any(verdict.undecided for verdict in verdicts) else Status.HOLDS


def as_json(run: Run, given: Input, verdicts: Sequence[Verdict]) -> dict[str, Any]:
    settings, table = run.settings, given.table
    report: dict[str, Any] = {"algorithm": settings.name, "n": settings.n, "days": run.days}
    for name, parameter in settings.parameters.items():
        if (value := getattr(settings, name)) is not None:
            report[name] = parameter.written(value, exact_text)
    best = int(run.best_cost) if settings.takes_advice else run.best_cost
    return report | {
        "tuned": bool(given.tuned),
        "experts": table.experts,
        "outcome": table.outcome,
        "left_out": table.left_out,
        "best_expert": run.best_expert,
        "best_expert_name": table.experts[run.best_expert],
        "best_cost": number_json(best),
        settings.scored: number_json(run.score),
        "regret": number_json(run.score - best),
        **{name: number_json(error) for name, error in _mean_errors(run).items()},
        "final_probabilities": run.final_probabilities().tolist(),
        "bounds": list(map(_verdict_json, verdicts)),
    }


def _mean_errors(run: Run) -> dict[str, Any]:
    """Of the blend and of the best expert, in the table's units."""
    settings: Any = run.settings
    if settings.feedback is not FORECASTS or not run.days:
        return {}
    (low, high), (_, undo) = settings.range, _ERRORS[settings.loss]
    totals = {"mean_error": run.score, "best_mean_error": run.best_cost}
    return {name: (high - low) * undo(total / run.days) for name, total in totals.items()}


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    fields: dict[str, Any] = {"theorem": verdict.theorem, "holds": verdict.holds}
    if verdict.holds is None:
        return fields | {"reason": verdict.reason, "undecided": verdict.undecided}
    sides = ("measured", "limit", "slack")
    return fields | {side: number_json(getattr(verdict, side)) for side in sides}


def as_text(run: Run, given: Input, verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield from _labelled([*_how_read(run, given), *_results(run, given.table.experts)])
    if verdicts:
        yield ""
        yield from _labelled([(verdict.theorem, _verdict_text(verdict)) for verdict in verdicts])


def _labelled(rows: Sequence[tuple[str, str]]) -> Iterator[str]:
    width = max(len(label) for label, _ in rows)
    return (line(row, (width, 0)) for row in rows)


def line(cells: Iterable[str], widths: Iterable[int]) -> str:
    return printable("  ".join(map(str.ljust, cells, widths)).replace("\n", " ").rstrip())


def score_name(settings: Algorithm) -> str:
    name = settings.scored.replace("_", " ")
    return name.replace("cost", "gain") if settings.gains else name


def _how_read(run: Run, given: Input) -> Iterator[tuple[str, str]]:
    settings, table = run.settings, given.table
    flags = " and ".join(f"--{name}" for name in given.tuned)
    note = f"the tuned rate; {flags} sets another"
    note = note if len(given.tuned) == 1 else f"tuned; {flags} set others"
    yield "Algorithm", settings.described() + f" ({note})" * bool(flags)
    if given.has_own_range:
        yield "Range", "the table's least and greatest values; --range sets another"
    names = table.experts
    if settings.counts:
        names = [f"{name} × {count}" for name, count in zip(names, settings.counts, strict=True)]
    yield "Experts", f"{settings.n}: {_some(names)}"
    if table.outcome is not None:
        yield "Outcome", table.outcome
    if table.left_out:
        yield "Left out", _some(table.left_out)
    span = "" if table.day_names is None else f", from {given.day_name(0)} to {given.day_name(-1)}"
    yield "Days", f"{run.days}{span}"


def _results(run: Run, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    settings: Any = run.settings
    name, sign = score_name(settings), -1 if settings.gains else 1
    unit = "mistakes" if settings.takes_advice else name.split()[-1]
    best = names[run.best_expert]
    title = f"Expected {unit}" if "expected" in name else name.capitalize()
    yield title, number_text(sign * run.score)
    yield "Best expert", f"{best} ({unit}: {_total_text(sign * run.best_cost)})"
    yield "Regret", number_text(run.regret)
    if errors := [number_text(error, 6) for error in _mean_errors(run).values()]:
        measure = f"{_ERRORS[settings.loss][0]}, in the table's units"
        yield "Error", f"{errors[0]}, against {errors[1]} for {best} ({measure})"
    shares = run.final_probabilities()
    heavy = np.flatnonzero(shares >= np.sort(shares)[-_MOST_WEIGHTS:][0])
    heaviest = heavy[np.argsort(-shares[heavy], kind="stable")[:_MOST_WEIGHTS]].tolist()
    shown = [f"{names[expert]} {_percent(shares[expert])}" for expert in heaviest]
    if others := len(shares) - len(heaviest):
        shown.append(f"{others:,} more {_percent(np.delete(shares, heaviest).sum())}")
    yield "Final weights", ", ".join(shown)


def _total_text(total: Fraction) -> str:
    """A long fraction would be hard to compare with the algorithm's total."""
    text = number_text(total)
    return number_text(enclosed(total, WORKING_BITS)) if "/" in text and len(text) > 7 else text


def _percent(share: float) -> str:
    """A share is known only to 10⁻¹⁰, so a tiny one shows no digits."""
    return f"{100 * share:.4g}%" if share > 1e-6 else "<0.0001%"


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
    measured = f"{bound.subject} {measured}".lstrip()
    if verdict.holds:
        return f"holds: {measured} {'≥' if bound.is_floor else '≤'} {limit}, slack {slack}"
    return f"FAILS: {measured} {'<' if bound.is_floor else '>'} {limit}, slack {slack}"
