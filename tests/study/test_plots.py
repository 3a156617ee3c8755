import numpy as np
import pytest
from matplotlib.figure import Figure

from proofs.study import plots
from reference.algorithm import Algorithm
from reference.bounds import BOUNDS
from reference.certify import verdicts_of
from reference.runs import Run


def random_run(algorithm, n=3, days=12, **options):
    settings, rng = Algorithm.of(algorithm, n, **options), np.random.default_rng(1)
    if algorithm == "ewa":
        return Run(settings, rng.integers(2, 9, (days, n)), rng.integers(2, 9, days))
    if not settings.takes_advice:
        lowest = 0 if algorithm in ("anytime", "share") else -4
        return Run(settings, rng.integers(lowest, 5, (days, n)) / 4)
    advice, outcomes = rng.integers(0, 2, (days, n)), rng.integers(0, 2, days)
    if algorithm == "halving":
        advice[:, 0] = outcomes
    return Run(settings, advice, outcomes)


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("halving", {}),
        ("wm", {"lazy": True}),
        ("rwm", {"eta": 0.25}),
        ("mwu", {"eta": 0.3}),
        ("mwu", {"eta": 0.25, "gains": True, "prior": [1, 2, 5]}),
        ("mwu", {"doubling": True}),
        ("hedge", {"eta": 0.5}),
        ("anytime", {}),
        ("share", {"eta": 1, "alpha": 0.1}),
        ("ewa", {"eta": 0.5, "range": [2, 8]}),
        ("ewa", {"eta": 2, "range": [0, 10], "loss": "absolute"}),
    ],
)
def test_the_curves_are_those_of_the_run_cut_short(algorithm, options):
    run = random_run(algorithm, **options)
    history = plots.regret_over_time(run, run.bounds())
    assert (history.regret[1:] <= history.bound[1:] + 1e-9).all()
    for day in (1, 5, run.days):
        outcomes = None if run.outcomes is None else run.outcomes[:day]
        shorter = Run(run.settings, run.values[:day], outcomes)
        assert history.regret[day] == pytest.approx(float(shorter.regret))
        staying = {"sequence_score": shorter.best_cost, "switches": 0}
        bound = BOUNDS[history.theorem]._replace(given=lambda run: {})
        limit = next(verdicts_of(shorter, bound, **staying)).limit
        assert history.bound[day] == pytest.approx(float(limit - shorter.best_cost))


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_draws_no_bound_where_none_applies():
    axes = Figure().subplots()
    plots.draw_regret(axes, random_run("mwu", eta=0.9))
    assert legend(axes) == ["regret\n(no bound applies)"]


def test_of_many_experts_the_heaviest_are_named():
    costs = np.ones((5, 30))
    costs[:, 20] = 0
    run, axes = Run(Algorithm.of("mwu", 30, eta=0.5), costs), Figure().subplots()
    plots.draw_weights(axes, run)
    assert legend(axes)[-2:] == ["expert 20", "23 more"]
    assert axes.lines[6].get_ydata() == pytest.approx(run.probabilities()[:, 20])


@pytest.mark.parametrize("days", [0, 4])
def test_names_stay_text(tmp_path, days):
    run = random_run("mwu", days=days, eta=0.5)
    figure = plots.run_figure(run, run.bounds(), ["$\\nope{$", "_<b>", "専門家"])
    plots.save(figure, tmp_path / "run.svg")
    assert legend(figure.axes[0]) == ["$\\nope{$", "_<b>", "専門家"]
    assert "<b>" not in (tmp_path / "run.svg").read_text("utf-8")
