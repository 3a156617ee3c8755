"""Looks for a run that breaks a claim. Doubles propose runs, and only the reference accepts one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from proofs.claims.formula.tree import EXACT, Relation
from proofs.claims.question import Pin, Question
from proofs.claims.refute.forced import promising_splits, small_splits
from proofs.claims.refute.populations import GENES, random_tables, two_camps
from proofs.claims.refute.steering import Pool, Scores, score, seems_met
from proofs.search.irrational import score_at
from reference.algorithms.majority import VotingRule
from reference.arithmetic.reals import Real
from reference.cases import Case
from reference.errors import InputError, UndecidedError

MOST_DAYS = 100_000
_REPLAYS_A_POOL = 3
_MOST_REMEMBERED = 2000  # of the runs of a pool that seem to break the claim
_MOST_LISTED = 100  # experts in a random table


class Trial(NamedTuple):
    """A run of the reference that meets the conditions, and the claim's two sides on it."""

    case: Case
    values: dict[str, Any]
    claim: Relation
    left: Fraction | Real
    right: Fraction | Real
    holds: bool
    rounded: bool = False  # the values are those at a rate which the case has only rounded


class _Lead(NamedTuple):
    rank: float
    pool: Pool
    place: tuple[int, ...]


class Hunt:
    """Seeded and limited by its work, not by the clock, so that every machine gives one answer."""

    def __init__(self, question: Question) -> None:
        self.question, self.rng = question, np.random.default_rng(0)
        self._splits = isinstance(question.model, VotingRule) and not question.has_sequence
        self._nearest: list[_Lead] = []
        self._elite = np.empty((GENES + len(question.free), 0))  # the genes that did most harm
        self._is_closing_in = False  # whether their runs come ever nearer as they grow
        self._broken: list[dict[str, Any]] = []

    def short_runs(self) -> Trial | None:
        return self._smallest(self._short_pools())

    def long_runs(self) -> Trial | None:
        return next(filter(None, map(self._smallest, self._long_stages())), None)

    def nearest_miss(self) -> Trial | None:
        """The run searched so far that came closest, with n ≥ 2 and T ≥ 1 if there was one."""
        examples = (self._replay(lead.pool, lead.place) for lead in self._nearest)
        return next(filter(None, examples), None)

    def has_broken(self, narrower: Question) -> bool:
        """Whether a run seen so far seems to break the claim under these conditions too."""
        return any(np.any(seems_met(narrower.conditions, runs)) for runs in self._broken)

    def _tables(self, experts: Iterable[int], days: int, runs: int) -> Iterator[Pool]:
        prior = self.question.model.prior
        for n in [len(prior)] if prior else experts:
            if n <= _MOST_LISTED:
                yield random_tables(self.question, n, days, runs, self.rng)

    def _short_pools(self) -> Iterator[Pool]:
        yield from self._tables(range(1, 7), days=8, runs=600)
        if self._splits:
            yield from small_splits(self.question)
        yield from self._evolve(days=16, runs=1000, generations=5)

    def _long_stages(self) -> Iterator[Iterable[Pool]]:
        yield self._evolve(days=100, runs=600, generations=12)
        yield self._tables([3, 5, 10], days=400, runs=100)
        if self._splits:
            yield from ([pool] for pool in promising_splits(self.question, self.rng))
        yield self._evolve(days=700, runs=300, generations=8)
        yield self._tables([8, 24, 100], days=4000, runs=12)
        yield self._evolve(days=10_000, runs=150, generations=3)
        if self._is_closing_in:
            yield [two_camps(self.question, self._elite, MOST_DAYS, self.rng)]

    def _evolve(self, days: int, runs: int, generations: int) -> Iterator[Pool]:
        """Breed from the runs that harm the claim most, by three measures, and add fresh ones."""
        genes = np.hstack([self._elite, self.rng.random((len(self._elite), runs))])[:, :runs]
        for _ in range(generations):
            pool = two_camps(self.question, genes, days, self.rng)
            yield pool
            scores = score(self.question, pool.values)
            # A run that meets the claim with equality, as one expert alone may, leads nowhere.
            slack = np.where(abs(scores.gap) < 1e-9, 1, scores.slack)
            harms = (
                np.where(scores.broken, -1 / scores.size, slack)[days // 8 :],
                np.where(scores.broken, -1 / scores.size, np.inf),
                scores.gap[days // 2 :] - scores.gap[days // 8],
            )
            ranks = (np.argsort(np.fmin.reduce(harm, axis=0)) for harm in harms)
            chosen = np.concatenate([rank[: runs // 50] for rank in ranks])
            parents = self._elite = genes[:, chosen]
            early, late = 1 - slack[days // 8, chosen], 1 - harms[0][:, chosen].min(axis=0)
            self._is_closing_in = bool(np.any((late > 2 * early) & (late > 0.3) & (early > 0)))
            genes = np.repeat(parents, runs * 2 // 3 // parents.shape[1], axis=1)
            steps = self.rng.normal(size=genes.shape) * 10 ** self.rng.uniform(-2, 0, genes.shape)
            genes = np.clip(genes + steps * (self.rng.random(genes.shape) < 0.3), 0, 1)
            fresh = self.rng.random((len(genes), runs - genes.shape[1] - parents.shape[1]))
            genes = np.hstack([parents, genes, fresh])

    def _smallest(self, pools: Iterable[Pool]) -> Trial | None:
        found, limit = None, np.inf
        for pool in pools:
            scores = score(self.question, pool.values)
            self._note_nearest(pool, scores)
            self._note_broken(pool, scores)
            for lead in _leads(pool, np.where(scores.broken, scores.size, np.inf), limit):
                example = self._replay(pool, lead.place)
                if example and not example.holds:
                    found, limit = example, lead.rank
                    break
        return found

    def _note_nearest(self, pool: Pool, scores: Scores) -> None:
        trivial = (pool.values["n"] < 2) | (pool.values["T"] < 1)
        ranks = np.round(scores.slack, 9) + 10 * trivial + 1e-18 * scores.size
        self._nearest += _leads(pool, np.where(scores.broken, np.inf, ranks), np.inf)
        self._nearest = sorted(self._nearest, key=lambda lead: lead.rank)[:_REPLAYS_A_POOL]

    def _note_broken(self, pool: Pool, scores: Scores) -> None:
        if len(places := np.flatnonzero(scores.broken)):
            places = places[:: 1 + len(places) // _MOST_REMEMBERED]
            spread = {k: np.broadcast_to(v, scores.broken.shape) for k, v in pool.values.items()}
            self._broken.append({name: values.flat[places] for name, values in spread.items()})

    def _replay(self, pool: Pool, place: tuple[int, ...]) -> Trial | None:
        """None if the run is outside the claim or the rules, or too close to decide."""
        question, pin = self.question, self.question.pin
        with suppress(InputError, UndecidedError):
            candidate = pool.build(place)
            trial = _trial(question, candidate.case, question.values_on(*candidate))
            if not trial or not pin or pin.given.truth(trial.values):
                return trial
            return _at_pinned_rate(question, pin, trial)
        return None


def _trial(question: Question, case: Case, values: dict[str, Any]) -> Trial | None:
    if not all(condition.truth(values) for condition in question.unpinned_conditions):
        return None
    trials = [
        Trial(case, values, claim, *claim.sides(values, EXACT), holds)
        for claim in question.claims
        if (holds := claim.truth(values)) is not None
    ]
    return min(trials, key=lambda trial: trial.holds, default=None)


def _at_pinned_rate(question: Question, pin: Pin, nearby: Trial) -> Trial | None:
    """No case has a rate such as √(ln n / T). So its table has to do the same at that very rate."""
    values = nearby.values
    rate = pin.rate(values)
    if question.model.votes or rate is None:
        return None
    score = score_at(nearby.case, {pin.name: Real.of(rate)})
    values = values | question.values(values["n"], values["T"], score, values["c"])
    trial = _trial(question, nearby.case, values | {pin.name: rate})
    return trial._replace(rounded=True) if trial and trial.holds == nearby.holds else None


def _leads(pool: Pool, ranks: np.ndarray, limit: float) -> list[_Lead]:
    """The few lowest below `limit`, one a column, since a run's prefixes are much alike."""
    rows, lowest = ranks.argmin(axis=0), ranks.min(axis=0)
    return [
        _Lead(lowest[column], pool, (int(rows[column]), int(column)))
        for column in np.argsort(lowest, kind="stable")[:_REPLAYS_A_POOL]
        if lowest[column] < limit
    ]
