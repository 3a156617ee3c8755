"""The book's plots. Runs come from the reference, and bounds from the theorems' own statements."""

import io
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from proofs.kernel.terms import Node
from proofs.language.evaluation import Evaluator
from proofs.language.printing.notation import Printer
from proofs.language.printing.styles import LATEX
from proofs.lemmas import logarithm
from proofs.search.adversaries import alternating, reversal
from proofs.study import plots
from proofs.study.plots import COLOURS, GREY
from reference.algorithm import Algorithm
from reference.algorithms.linear import ideal_rate
from reference.arithmetic import reals

_ACTUAL, _UPPER, _LOWER = COLOURS[0], COLOURS[4], COLOURS[2]
_RATE = Fraction(1, 4)


class Plot(NamedTuple):
    svg: str
    caption: str


def _label(node: Node) -> str:
    return f"${Printer([node], LATEX).formula(node)}$"


def _curve(
    axes: Axes, places: Iterable[Any], values: Iterable[Any], label: str, colour: str
) -> None:
    dashes = "-" if colour == _ACTUAL else "--"
    axes.plot([*map(float, places)], [*map(float, values)], dashes, color=colour, label=label)


def _estimates(axes: Axes) -> str:
    upper: Node = logarithm.one_minus_upper.check().conclusion
    lower: Node = logarithm.one_minus_lower.check().conclusion
    places = [Fraction(k, 100) for k in range(51)]
    evaluate = Evaluator({}, lambda *_: 0)
    for node, colour in ((upper.rhs, _UPPER), (upper.lhs, _ACTUAL), (lower.lhs, _LOWER)):
        _curve(axes, places, [evaluate(node, x=x) for x in places], _label(node), colour)
    axes.set_xlabel("x, for which the proofs put the rate η")
    return "The logarithm between its two estimates. For a small rate the three nearly agree."


def _alternating(axes: Axes) -> str:
    days = range(41)
    for algorithm, label, colour in (
        ("wm", "weighted majority", _UPPER),
        ("rwm", "randomized, in expectation", _ACTUAL),
    ):
        settings = Algorithm.of(algorithm, 2, eta=_RATE)
        runs = [alternating(settings, day).run() for day in days]
        axes.plot(days, [float(run.score) for run in runs], color=colour, label=label)
    _curve(axes, days, [run.best_cost for run in runs], "the better expert", _LOWER)
    axes.set(xlabel="days played", ylabel="mistakes")
    return (
        f"Two experts who are right on alternate days, at η = {_RATE}. The vote errs every day. "
        "Drawing an expert by the very same weights errs on little more than half of the days."
    )


def _regret(axes: Axes) -> str:
    run = reversal(Algorithm.of("mwu", 16, eta=_RATE), 12, 48).run()
    history = plots.regret_over_time(run, run.bounds())
    _curve(axes, history.bound_days, history.bound, f"bound {history.theorem}", _UPPER)
    _curve(axes, history.days, history.regret, "regret", _ACTUAL)
    axes.set(xlabel="days played", ylabel="regret against the best so far")
    return (
        f"Regret against its bound, with {run.settings.n} experts at η = {_RATE}. One expert "
        "starts badly and then is always right, so the algorithm has to win its weight back."
    )


def _rates(axes: Axes) -> str:
    n, days, theorem = 16, 200, "mwu.signed_costs"
    rates = [Fraction(k, 100) for k in range(2, 51, 2)]
    limits, steady, swinging = [], [], []
    for eta in rates:
        settings = Algorithm.of("mwu", n, eta=eta)
        run = reversal(settings, 0, days, low=-1).run()
        verdict = next(each for each in run.bounds() if each.theorem == theorem)
        limits.append(verdict.limit - run.best_cost)  # type: ignore[operator]
        steady.append(run.regret)
        swinging.append(alternating(settings, days, low=-1).run().regret)
    _curve(axes, rates, limits, f"bound {theorem}", _UPPER)
    _curve(axes, rates, steady, "one expert is always best", _ACTUAL)
    axes.plot(
        [*map(float, rates)], [*map(float, swinging)], color=_LOWER, label="the lead swings daily"
    )
    ideal = float(ideal_rate(n, days, reals))
    axes.axvline(ideal, color=GREY, linestyle=":", label="the tuned rate")
    axes.set(xlabel="rate η", ylabel="regret", ylim=(0, None))
    return (
        f"The regret after {days} days with {n} experts, at each rate, on two tables of costs ±1. "
        "One punishes a small rate and the other a large one. The tuned rate is where the bound "
        "is lowest."
    )


BY_PAGE = {"logarithm": _estimates, "determinism": _alternating, "mwu": _regret, "tuning": _rates}


def plot(page: str) -> Plot:
    picture = io.StringIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # not the reader's own style
        matplotlib.rcParams.update({"svg.hashsalt": page, "font.size": 11})
        figure = Figure(figsize=(5.4, 3.7), layout="constrained")
        axes = figure.subplots()
        caption = BY_PAGE[page](axes)
        axes.spines[["top", "right"]].set_visible(False)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False)
        figure.savefig(picture, format="svg", transparent=True, metadata={"Date": None})
    svg = picture.getvalue()
    # It takes its colours from the page, so that one picture serves both light and dark.
    svg = svg[svg.index("<svg") :].replace("#000000", "currentColor")
    svg = svg.replace(_ACTUAL, "var(--accent)")
    return Plot(re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg, flags=re.S), caption)
