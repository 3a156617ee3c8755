"""Pictures of a run. They are drawn in floats, and decide nothing."""

import io
import warnings
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from reference.algorithm import EXPECTED_COST
from reference.arithmetic import floats, reals
from reference.bounds import BOUNDS, Bound, total_score
from reference.certify import Verdict
from reference.errors import InputError, UndecidedError
from reference.fast.entries import doubles
from reference.feedback import Day
from reference.runs import Run

FORMATS = ("png", "svg", "pdf")
# Mostly Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c6d31")
GREY = "#999999"
_CURVE_POINTS, _BOUND_POINTS, _GREY_CURVES = 2000, 200, 60


class Regret(NamedTuple):
    """A run as it stood after some of its days, against the best expert until then."""

    days: NDArray[np.int64]
    regret: NDArray[np.float64]
    theorem: str | None  # None where no bound applies
    bound_days: NDArray[np.int64]
    bound: NDArray[np.float64]  # the theorem's limit for that expert, less that expert's cost


def _spread(last: int, points: int) -> NDArray[np.int64]:
    return np.unique(np.linspace(0, last, points).round().astype(np.int64))


def _running(daily: NDArray[Any]) -> NDArray[np.float64]:
    """Totals after 0, 1, 2, … days."""
    totals = np.zeros((len(daily) + 1, *daily.shape[1:]))
    np.cumsum(daily, axis=0, out=totals[1:])
    return totals


def _daily(run: Run) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Each expert's cost on each day, the algorithm's score, and its expected squared cost."""
    settings: Any = run.settings
    ends = [float(end) for end in getattr(settings, "range", (0, 1))]

    def scaled(values: Any) -> Any:
        return (np.asarray(doubles(np.asarray(values)), float) - ends[0]) / (ends[1] - ends[0])

    outcomes = None if run.outcomes is None else scaled(run.outcomes)[:, None]
    costs = settings.costs(Day(scaled(run.values), outcomes), floats)
    if settings.scored == EXPECTED_COST:
        paid = run.probabilities()[:-1] * costs
        return costs, paid.sum(1), (paid * costs).sum(1)
    # A vote or a blend is scored as an expert's would be.
    scores = settings.costs(Day(scaled(run.predictions)[:, None], outcomes), floats)[:, 0]
    return costs, scores, scores * scores


def _limit(bound: Bound, known: dict[str, Any]) -> float | None:
    """The bound on the regret. None if it does not apply, or speaks of more than one expert."""
    facts: Any = SimpleNamespace(**known)
    with suppress(AttributeError):  # where it asks for the whole run
        vars(facts).update(bound.given(facts))
    with suppress(AttributeError, UndecidedError):
        if bound.measured is total_score and all(met for _, met in bound.hypotheses(facts, reals)):
            return float(reals.Real.of(bound.limit(facts, reals) - facts.expert_score).estimate)
    return None


def regret_over_time(run: Run, verdicts: Sequence[Verdict]) -> Regret:
    """With the tightest of the bounds that hold on every day."""
    costs, scores, squares = _daily(run)
    totals, scores, squares = map(_running, (costs, scores, squares))
    days = _spread(run.days, _CURVE_POINTS)
    regret = scores[days] - totals[days].min(1)
    settings, (lowest, highest) = run.settings, run.cost_range

    @cache
    def facts(day: int) -> dict[str, Any]:
        best = int(totals[day].argmin())
        own, total = costs[:day, best], Fraction(totals[day, best])
        return dict(
            vars(settings),
            n=Fraction(settings.n),
            days=Fraction(day),
            lowest_cost=lowest,
            highest_cost=highest,
            expert_score=total,
            sequence_score=total,
            switches=0,
            squares=Fraction((own * own).sum()),
            magnitudes=Fraction(abs(own).sum()),
            prior=settings.prior[best] if settings.prior else None,
            expected_squares=Fraction(squares[day]),
        )

    bound_days = _spread(run.days, _BOUND_POINTS)
    applying = [BOUNDS[verdict.theorem] for verdict in verdicts if verdict.holds is not None]
    at_end = {bound: _limit(bound, facts(run.days)) for bound in applying if run.days}
    fitting = {bound: limit for bound, limit in at_end.items() if limit is not None}
    for bound in sorted(fitting, key=fitting.__getitem__):
        limits = [_limit(bound, facts(day)) for day in bound_days.tolist()]
        if None not in limits[1:]:  # a bound that needs a day has a gap before the first
            return Regret(days, regret, bound.theorem, bound_days, np.array(limits, float))
    return Regret(days, regret, None, days[:0], regret[:0])


def draw_regret(axes: Axes, run: Run, verdicts: Sequence[Verdict] | None = None) -> None:
    """The regret so far, under the tightest bound among `verdicts` (by default, all the run's)."""
    history = regret_over_time(run, run.bounds() if verdicts is None else verdicts)
    lines, labels = axes.plot(history.days, history.regret, color=COLOURS[0]), ["regret"]
    if history.theorem is None:
        labels = ["regret\n(no bound applies)"]
    else:
        lines[:0] = axes.plot(history.bound_days, history.bound, "--", color=COLOURS[4])
        labels[:0] = [f"bound\n{history.theorem}"]
    axes.axhline(0, color=GREY, linewidth=0.8, zorder=0)
    _finish(axes, "Regret against the best expert so far", lines, labels)


def draw_weights(axes: Axes, run: Run, names: Sequence[str] | None = None) -> None:
    """Each expert's share of the weight. Of many experts, the heaviest get a colour and a name."""
    days = _spread(run.days, _CURVE_POINTS)
    shares = run.probabilities()[days]
    by_weight = np.argsort(-shares.mean(0) - shares[-1], kind="stable")
    named, others = sorted(by_weight[: len(COLOURS)]), by_weight[len(COLOURS) :]
    lines, labels = [], []
    for expert, colour in zip(named, COLOURS, strict=False):
        lines += axes.plot(days, shares[:, expert], color=colour, linewidth=1.4)
        labels.append(f"expert {expert}" if names is None else _shortened(names[expert]))
    if len(others):
        drawn = shares[:, others[:_GREY_CURVES]]
        lines += axes.plot(days, drawn, color=GREY, linewidth=0.6, alpha=0.5, zorder=1)[:1]
        labels.append(
            f"{drawn.shape[1]} of {len(others)} others"
            if len(others) > _GREY_CURVES
            else f"{len(others)} more"
        )
    axes.set_ylim(bottom=0)
    _finish(axes, "Share of the total weight", lines, labels)


def _shortened(name: str) -> str:
    name = "".join(filter(str.isprintable, " ".join(name.split())))
    return name if len(name) <= 24 else f"{name[:23]}…"


def _finish(axes: Axes, title: str, lines: Sequence[Any], labels: Sequence[str]) -> None:
    axes.set_title(title, loc="left", fontsize="medium")
    axes.set_xlabel("days played")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.margins(x=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    legend = axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)  # a name with dollar signs is no formula


def run_figure(
    run: Run, verdicts: Sequence[Verdict], names: Sequence[str] | None = None, title: str = ""
) -> Figure:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    above, below = figure.subplots(2, 1)
    draw_weights(above, run, names)
    draw_regret(below, run, verdicts)
    figure.suptitle(title, parse_math=False)
    return figure


def check_format(path: Path) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in .{', .'.join(FORMATS)}")


def save(figure: Figure, path: Path) -> None:
    """Draws in memory first, so that an interruption leaves no half of a file."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(picture, format=path.suffix[1:].lower(), dpi=150)
    path.write_bytes(picture.getvalue())
