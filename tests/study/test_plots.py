import numpy as np
import pytest
from matplotlib.figure import Figure

from proofs.study import plots
from reference.bounds import BOUNDS
from reference.certify import check, facts_of
from reference.runs import Run
from reference.settings import Settings


def random_run(algorithm, n=3, days=12, **options):
    settings, rng = Settings.of(algorithm, n, **options), np.random.default_rng(1)
    if not settings.takes_advice:
        return Run(settings, rng.integers(-4, 5, (days, n)) / 4)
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
    ],
)
def test_the_curves_are_those_of_the_run_cut_short(algorithm, options):
    run = random_run(algorithm, **options)
    history = plots.regret_over_time(run, run.bounds())
    assert (history.regret <= history.bound + 1e-9).all()
    for day in (1, 5, run.days):
        outcomes = None if run.outcomes is None else run.outcomes[:day]
        shorter = Run(run.settings, run.values[:day], outcomes)
        assert history.regret[day] == pytest.approx(float(shorter.regret))
        facts = [*facts_of(shorter, history.theorem)]
        best = facts[shorter.best_expert] if len(facts) > 1 else facts[0]
        limit = check(BOUNDS[history.theorem], best).limit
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
    run, axes = Run(Settings.of("mwu", 30, eta=0.5), costs), Figure().subplots()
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
