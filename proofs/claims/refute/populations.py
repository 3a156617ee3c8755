"""Hundreds of runs at once, against adversaries drawn at random, with a claim's values on them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from proofs.claims.question import Question, Rates
from proofs.claims.refute.sizes import draw_experts, draw_sizes, exact_rates
from proofs.claims.refute.steering import Candidate, Pool
from proofs.search import adversaries
from proofs.search.costs import Array, case_of, day_of, losing_outcome
from proofs.search.lockstep import Adversary, play_together
from proofs.search.switching import least_costs
from reference.arithmetic import floats

GENES = 5 + adversaries.CAMP_GENES  # and one more for each free parameter
MOST_SWITCHES = 4
_MOST_ENTRIES = 400_000  # of a witness that lists every expert


def random_tables(question: Question, n: int, days: int, runs: int, rng: Any) -> Pool:
    """Costs by the toss of a coin that each run bends its own way, or else on the leader alone."""
    sizes = draw_sizes(question, np.full(runs, float(n)), rng.integers(days + 1, size=runs), rng)
    shares = np.array(question.model.prior or [1] * n, float)
    adversary = adversaries.coins(rng.uniform(-0.3, 1, runs), question.cost_range, rng)
    start = np.repeat(shares[:, None], runs, axis=1)
    field = _Field(start, start, lambda run: (list(range(n)), None))
    return _pool(question, sizes, days, field, adversary, rng.random(runs))


def two_camps(question: Question, genes: Array, days: int, rng: Any) -> Pool:
    """Runs against `adversaries.two_camps`. `genes` has a row a gene, in [0, 1]."""
    (size, length, even, luck, pick), plans, rates = np.split(genes, [5, GENES])
    n = draw_experts(question, size, rng)
    if not question.groups:
        n = np.minimum(n, max(2, _MOST_ENTRIES // days))
    sizes = draw_sizes(question, n, np.ceil(days * np.sqrt(length)), rng, rates)
    is_whole = question.model.takes_advice
    camps = adversaries.two_camps(plans, sizes["T"], question.cost_range, is_whole)

    def adversary(day: int, weights: Array) -> Any:
        costs = camps(day, weights)
        return np.where(n == 1, costs[0] * (not question.has_perfect_expert), costs)

    field = _lone_expert(question, pick) if question.model.prior else _crowds(question, n, even)
    return _pool(question, sizes, days, field, adversary, luck)


class _Field(NamedTuple):
    """The experts behind the rows of a population."""

    start: Array
    priors: Array | None  # of one expert of each row
    columns: Callable[[int], tuple[list[int], list[int] | None]]  # of a run: their rows, and counts
    copies: Any = None


def _lone_expert(question: Question, pick: Array) -> _Field:
    shares = np.array(question.model.prior, float)
    lone = (pick * (len(shares) - 1)).round().astype(int)
    start = np.array([shares[lone], 1 - shares[lone]])
    priors = np.array([shares[lone], shares[(lone == 0) % len(shares)]])
    rows = (np.arange(len(shares)) != lone[:, None]).astype(int)
    return _Field(start, priors, lambda run: (rows[run].tolist(), None))


def _crowds(question: Question, n: Array, even: Array) -> _Field:
    first = np.where(even > 0.8, np.ceil(n / 2), 1)
    sizes = np.array([first, n - first])

    def columns(run: int) -> tuple[list[int], list[int] | None]:
        counts = [int(first[run]), int(n[run]) - int(first[run])]
        if question.groups and n[run] > 2:
            return [0, 1], counts
        return [0] * counts[0] + [1] * counts[1], None

    if question.groups:
        return _Field(sizes, None, columns)
    return _Field(np.ones_like(sizes), None, columns, copies=sizes)


def _pool(
    question: Question, sizes: Rates, days: int, field: _Field, adversary: Adversary, luck: Array
) -> Pool:
    """Every prefix of every run. Ties go the algorithm's way where `luck` is high."""
    model, n, known = question.model, sizes["n"], dict(sizes)
    outcomes = np.where(luck > 0.8, 1 - losing_outcome(model), losing_outcome(model))
    settings = model.but(**{name: known[name] for name in {"n", *model.numbers()} & known.keys()})
    daily = np.broadcast_to(outcomes, (days, len(luck)))
    rows, scores = play_together(settings, field.start, adversary, daily, field.copies)
    costs = np.asarray(settings.costs(day_of(settings, rows, outcomes), floats))
    totals = np.concatenate([np.zeros_like(costs[:1]), costs.cumsum(axis=0)])
    if model.prior:
        known["p"] = np.take_along_axis(np.asarray(field.priors), totals.argmin(axis=1), axis=0)
    switches = (luck * 97 % 1 * (MOST_SWITCHES + 1)).astype(int)
    if question.has_sequence:
        daily_least = least_costs(costs, MOST_SWITCHES)
        least = np.array([luck * np.nan, *(switches.choose(each) for each in daily_least)])
        scores = np.where(np.isfinite(least) & ((n > 1) | (switches == 0)), scores, np.nan)
        known |= {"k": switches, "s": least}
    prefixes = np.arange(days + 1.0)[:, None]
    values = known | question.values(n, prefixes, scores, totals.min(axis=1))

    def build(index: tuple[int, ...]) -> Candidate:
        length, run = index
        rates, (used, counts) = exact_rates(question, sizes, run), field.columns(run)
        settings = question.settings(int(n[run]), rates, counts)
        case = case_of(settings, rows[:length, used, run], "claim", outcomes[run])
        return Candidate(case, rates, int(switches[run]))

    return Pool(values, build)
