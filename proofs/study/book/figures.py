"""The book's plots. Runs come from the reference, and bounds from the theorems' own statements."""

import io
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from proofs.kernel.terms import Node
from proofs.language.evaluation import Evaluator
from proofs.language.printing.notation import Printer
from proofs.language.printing.styles import LATEX
from proofs.search.adversaries import alternating, reversal
from proofs.search.attack import attack
from proofs.study import plots
from proofs.study.derivation import Shelf
from proofs.study.plots import COLOURS, GREY
from reference import WeightedMajority, bounds, reals, rules
from reference.cases import Case
from reference.settings import Settings

_ACTUAL, _UPPER, _LOWER = COLOURS[0], COLOURS[4], COLOURS[2]
_RATE = Fraction(1, 4)


class Plot(NamedTuple):
    svg: str
    caption: str


def _statement(shelf: Shelf, name: str) -> Node:
    return shelf.results[name].conclusion


def _label(node: Node) -> str:
    return f"${Printer([node], LATEX).formula(node)}$"


def _curve(
    axes: Axes, places: Iterable[Any], values: Iterable[Any], label: str, colour: str
) -> None:
    dashes = "-" if colour == _ACTUAL else "--"
    axes.plot([*map(float, places)], [*map(float, values)], dashes, color=colour, label=label)


def _estimates(axes: Axes, shelf: Shelf) -> str:
    upper, lower = (_statement(shelf, f"ln.one_minus_{side}") for side in ("upper", "lower"))
    places = [Fraction(k, 100) for k in range(51)]
    evaluate = Evaluator({}, lambda *_: 0)
    for node, colour in ((upper.rhs, _UPPER), (upper.lhs, _ACTUAL), (lower.lhs, _LOWER)):
        _curve(axes, places, [evaluate(node, x=x) for x in places], _label(node), colour)
    axes.set_xlabel("x, for which the proofs put the rate η")
    return "The logarithm between its two estimates. For a small rate the three nearly agree."


def _noisy_experts(days: int) -> tuple[list[list[int]], list[int]]:
    """Advice and outcomes, from six experts of whom the first is much the best."""
    draw, error_rates = Random(7).random, (0.15, 0.45, 0.5, 0.5, 0.55, 0.6)
    outcomes = [int(draw() < 0.5) for _ in range(days)]
    return [[came ^ (draw() < rate) for rate in error_rates] for came in outcomes], outcomes


def _sandwich(axes: Axes, shelf: Shelf) -> str:
    advice, outcomes = _noisy_experts(40)
    n, beta = len(advice[0]), rules.DEFAULT_BETA
    learner = WeightedMajority(n, beta=beta)
    potentials = [learner.potential]
    for said, outcome in zip(advice, outcomes, strict=True):
        learner.update(said, outcome)
        potentials.append(learner.potential)
    inputs: dict[str, Callable[..., int]] = {
        "advice": lambda j, t: advice[t][j],
        "outcome": outcomes.__getitem__,
        "tie": lambda _: rules.UP,
    }
    variables = {"n": n, "i": 0, "beta": beta, "lazy": False}
    evaluate = Evaluator(variables, lambda function, at: inputs[function.name](*at))
    floor, ceiling = _statement(shelf, "wm.sandwich").args
    days = range(len(potentials))
    above, below = ([evaluate(side, T=day) for day in days] for side in (ceiling.rhs, floor.lhs))
    _curve(axes, days, above, f"ceiling {_label(ceiling.rhs)}", _UPPER)
    _curve(axes, days, potentials, f"potential {_label(floor.rhs)}", _ACTUAL)
    _curve(axes, days, below, f"floor {_label(floor.lhs)}", _LOWER)
    axes.set_yscale("log")
    axes.minorticks_off()
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("days played, T")
    return (
        f"The potential between its two bounds, on a run with {n} experts and β = {beta}. The "
        "ceiling falls with each mistake of the algorithm, and the floor with each of the expert. "
        "They can never cross."
    )


def _alternating(axes: Axes, shelf: Shelf) -> str:
    days = range(41)
    # The outcome is always down, so each tie goes against a vote that breaks it upwards.
    advice = [[day % 2, 1 - day % 2] for day in days]
    for algorithm, label, colour in (
        ("wm", "weighted majority", _UPPER),
        ("rwm", "randomized, in expectation", _ACTUAL),
    ):
        settings = Settings.of(algorithm, 2, eta=_RATE)
        runs = [Case(settings, advice[:day], [rules.DOWN] * day).run() for day in days]
        axes.plot(days, [float(run.score) for run in runs], color=colour, label=label)
    _curve(axes, days, [run.best_cost for run in runs], "the better expert", _LOWER)
    axes.set(xlabel="days played", ylabel="mistakes")
    return (
        f"Two experts who are right on alternate days, at η = {_RATE}. The vote errs every day. "
        "Drawing an expert by the very same weights errs on little more than half of the days."
    )


def _regret(axes: Axes, shelf: Shelf) -> str:
    run = reversal(Settings.of("mwu", 16, eta=_RATE), 12, 48).run()
    history = plots.regret_over_time(run, run.bounds())
    _curve(axes, history.bound_days, history.bound, f"bound {history.theorem}", _UPPER)
    _curve(axes, history.days, history.regret, "regret", _ACTUAL)
    axes.set(xlabel="days played", ylabel="regret against the best so far")
    return (
        f"Regret against its bound, with {run.settings.n} experts at η = {_RATE}. One expert "
        "starts badly and then is always right, so the algorithm has to win its weight back."
    )


def _rates(axes: Axes, shelf: Shelf) -> str:
    n, days, theorem = 16, 200, "mwu.signed_costs"
    rates = [Fraction(k, 100) for k in range(2, 51, 2)]
    limits, steady, swinging = [], [], []
    for eta in rates:
        settings = Settings.of("mwu", n, eta=eta)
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
    ideal = float(bounds.ideal_rate(n, days, reals))
    axes.axvline(ideal, color=GREY, linestyle=":", label="the tuned rate")
    axes.set(xlabel="rate η", ylabel="regret", ylim=(0, None))
    return (
        f"The regret after {days} days with {n} experts, at each rate, on two tables of costs ±1. "
        "One punishes a small rate and the other a large one. The tuned rate is where the bound "
        "is lowest."
    )


def _tightness(axes: Axes, shelf: Shelf) -> str:
    tallies = [tally for name, tally in attack(budget=0).items() if name in bounds.BOUNDS]
    shares = [tally.tightness for tally in tallies]
    bars = axes.barh([tally.theorem for tally in tallies], shares, color=_ACTUAL, height=0.65)
    axes.bar_label(bars, [f"{int(share * 1000) / 10}%" for share in shares], padding=3)
    axes.set(xlim=(0, 1.2), ylim=(len(tallies) - 0.4, -0.6), xticks=[0, 0.5, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("share of the bound reached")
    axes.figure.set_figheight(6)  # type: ignore[union-attr]
    cases = "a run broke a bound" if any(t.violations for t in tallies) else "none broke a bound"
    return f"How near the adversaries get to each bound. Of their runs, {cases}."


_BY_PAGE = {
    "logarithm": _estimates,
    "majority": _sandwich,
    "randomize": _alternating,
    "mwu": _regret,
    "tuning": _rates,
    "tightness": _tightness,
}


def plot(page: str, shelf: Shelf) -> Plot | None:
    if page not in _BY_PAGE:
        return None
    picture = io.StringIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # not the reader's own style
        matplotlib.rcParams.update({"svg.hashsalt": page, "font.size": 11})
        figure = Figure(figsize=(5.4, 3.7), layout="constrained")
        axes = figure.subplots()
        caption = _BY_PAGE[page](axes, shelf)
        axes.spines[["top", "right"]].set_visible(False)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False)
        figure.savefig(picture, format="svg", transparent=True, metadata={"Date": None})
    svg = picture.getvalue()
    # It takes its colours from the page, so that one picture serves both light and dark.
    svg = svg[svg.index("<svg") :].replace("#000000", "currentColor")
    svg = svg.replace(_ACTUAL, "var(--accent)")
    return Plot(re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg, flags=re.S), caption)
