"""Each Python call on a usual size and on ten times the days, in ms."""

import sys
from functools import partial
from random import Random

import numpy as np

import reference
from tests.benchmarks.timing import best_times, heading, milliseconds, row

N, DAYS = 30, 3_000

LEARNERS = {
    "wm": reference.WeightedMajority(N),
    "rwm": reference.RandomizedMajority(N, "0.05"),
    "mwu": reference.MultiplicativeWeights(N, "0.05"),
    "doubling": reference.Doubling(N),
    "hedge": reference.Hedge(N, "0.05"),
    "anytime": reference.AnytimeHedge(N),
    "share": reference.FixedShare(N, "0.05", "0.001"),
    "ewa": reference.Forecaster(N, "0.5"),
}
OF_A_RUN = {
    "`run()`": lambda run: None,
    "`bounds()`": lambda run: run.bounds(),
    "`probabilities()`": lambda run: run.probabilities(),
    "`regret`": lambda run: run.regret,
    "`expert_costs`": lambda run: run.expert_costs,
    "`float(score)`": lambda run: float(run.score),
}


def total(learner):
    return getattr(learner, learner.settings.scored)


def nothing(learner):
    pass


# What each day is given as, what is read after it, and what at the end.
BY_DAY = {
    "arrays": (np.asarray,),
    "lists": (np.ndarray.tolist,),
    "strings": (lambda values: values.astype(str).tolist(),),
    "`float_probabilities`": (np.asarray, lambda learner: learner.float_probabilities),
    "the total": (np.asarray, total),
    "`float` of it": (np.asarray, lambda learner: float(total(learner))),
    "`probabilities` at the end": (
        np.asarray,
        nothing,
        lambda learner: list(map(float, learner.probabilities)),
    ),
}


def table_for(learner, days):
    values = np.random.default_rng(days).beta(2, 3, (days, N + 1))
    if learner.settings.takes_advice:
        values = values.round().astype(np.int64)
    rest = [values[:, 0].copy()] if learner.settings.feedback.has_outcomes else []
    return [values[:, 1:].copy(), *rest]


def run_and_read(learner, table, read):
    read(learner.run(*table))


def play_and_read(settings, table, read=nothing, last=nothing):
    learner, rng = reference.learners.learner_for(settings), Random(1)
    for day in zip(*table, strict=True):
        learner.choose(rng) if hasattr(learner, "choose") else learner.predict(day[0])
        learner.update(*day)
        read(learner)
    last(learner)


def timed(jobs):
    usual, large = best_times(jobs, 2)
    return f"{milliseconds(usual)}, {milliseconds(large)}"


if __name__ == "__main__":
    learners = {name: LEARNERS[name] for name in sys.argv[1:] or LEARNERS}
    heading(f"A run of {N} × {DAYS:,}, and of ten times the days", "", *OF_A_RUN)
    for name, learner in learners.items():
        tables = [table_for(learner, days) for days in (DAYS, 10 * DAYS)]
        jobs = (
            [partial(run_and_read, learner, t, read) for t in tables] for read in OF_A_RUN.values()
        )
        row(name, *map(timed, jobs))
    heading(f"Day by day, {N} × {DAYS // 10:,}, and ten times the days", "", *BY_DAY)
    for name, learner in learners.items():
        tables = [table_for(learner, days) for days in (DAYS // 10, DAYS)]
        jobs = (
            [partial(play_and_read, learner.settings, list(map(form, t)), *reads) for t in tables]
            for form, *reads in BY_DAY.values()
        )
        row(name, *map(timed, jobs))
