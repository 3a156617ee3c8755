"""Looks for a run that breaks a claim. Doubles propose runs, and only the reference accepts one."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from proofs.claims.formulas import Comparison
from proofs.claims.populations import GENES, random_tables, two_camps
from proofs.claims.question import Question, truth
from proofs.claims.steering import Candidate, Pool, Scores, score
from proofs.claims.votes import promising_splits, small_splits
from reference import reals
from reference.cases import Case
from reference.errors import UndecidedError
from reference.reals import Real

_REPLAYS_A_POOL = 3
_MOST_LISTED = 100  # experts in a random table


class Example(NamedTuple):
    """A run that the reference has played, which meets the conditions, and the claim's sides on it."""

    case: Case
    values: dict[str, Any]
    claim: Comparison
    left: Real
    right: Real
    holds: bool


class _Lead(NamedTuple):
    rank: float
    pool: Pool
    index: tuple[int, ...]


class Search:
    """Seeded and limited by its work, not by the clock, so that every machine gives one answer."""

    def __init__(self, question: Question) -> None:
        self.question, self.rng = question, np.random.default_rng(0)
        self._nearest: list[_Lead] = []

    def short_runs(self) -> Example | None:
        with np.errstate(all="ignore"):
            return self._smallest(self._short_pools())

    def long_runs(self) -> Example | None:
        with np.errstate(all="ignore"):
            for pools in self._long_stages():
                if found := self._smallest(pools):
                    return found
        return None

    def nearest_miss(self) -> Example | None:
        """Of the runs searched so far, the one that came closest, with n ≥ 2 and T ≥ 1 if any did."""
        examples = (self._replay(lead.pool.build(lead.index)) for lead in self._nearest)
        return next(filter(None, examples), None)

    def _tables(self, experts: Iterable[int], days: int, runs: int) -> Iterator[Pool]:
        prior = self.question.model.prior
        for n in [len(prior)] if prior else experts:
            if n <= _MOST_LISTED:
                yield random_tables(self.question, n, days, runs, self.rng)

    def _short_pools(self) -> Iterator[Pool]:
        yield from self._tables(range(1, 7), days=8, runs=600)
        if self.question.model.votes:
            yield from small_splits(self.question)
        yield from self._evolve(days=16, runs=1000, generations=5)

    def _long_stages(self) -> Iterator[Iterable[Pool]]:
        yield self._evolve(days=100, runs=600, generations=12)
        yield self._tables([3, 5, 10], days=400, runs=100)
        if self.question.model.votes:
            yield from ([pool] for pool in promising_splits(self.question, self.rng))
        yield self._evolve(days=700, runs=300, generations=8)
        yield self._tables([8, 24, 100], days=4000, runs=12)
        yield self._evolve(days=10_000, runs=150, generations=3)

    def _evolve(self, days: int, runs: int, generations: int) -> Iterator[Pool]:
        """Breed from the runs that do the claim most harm, by three measures, and add fresh ones."""
        genes = self.rng.random((GENES, runs))
        for _ in range(generations):
            pool = two_camps(self.question, genes, days, self.rng)
            yield pool
            scores = score(self.question, pool.values)
            harms = (
                np.where(scores.broken, -1 / scores.size, scores.slack)[days // 8 :],
                np.where(scores.broken, -1 / scores.size, np.inf),
                scores.gap[days // 2 :] - scores.gap[days // 8],
            )
            ranks = (np.argsort(np.fmin.reduce(harm, axis=0)) for harm in harms)
            parents = genes[:, np.concatenate([rank[: runs // 50] for rank in ranks])]
            genes = np.repeat(parents, runs * 2 // 3 // parents.shape[1], axis=1)
            steps = self.rng.normal(size=genes.shape) * 10 ** self.rng.uniform(-2, 0, genes.shape)
            genes = np.clip(genes + steps * (self.rng.random(genes.shape) < 0.3), 0, 1)
            fresh = self.rng.random((GENES, runs - genes.shape[1] - parents.shape[1]))
            genes = np.hstack([parents, genes, fresh])

    def _smallest(self, pools: Iterable[Pool]) -> Example | None:
        found, limit = None, np.inf
        for pool in pools:
            scores = score(self.question, pool.values)
            self._note_nearest(pool, scores)
            for lead in _leads(pool, np.where(scores.broken, scores.size, np.inf), limit):
                example = self._replay(pool.build(lead.index))
                if example and not example.holds:
                    found, limit = example, lead.rank
                    break
        return found

    def _note_nearest(self, pool: Pool, scores: Scores) -> None:
        trivial = (pool.values["n"] < 2) | (pool.values["T"] < 1)
        ranks = np.round(scores.slack, 9) + 10 * trivial + 1e-18 * scores.size
        self._nearest += _leads(pool, np.where(scores.broken, np.inf, ranks), np.inf)
        self._nearest = sorted(self._nearest, key=lambda lead: lead.rank)[:_REPLAYS_A_POOL]

    def _replay(self, candidate: Candidate) -> Example | None:
        """None if the run is outside the claim, or its numbers cannot be told apart."""
        question = self.question
        if candidate.rate is not None and not question.allows(candidate.rate):
            return None
        values = question.values_on(*candidate)
        try:
            if not all(truth(given, values) for given in question.givens):
                return None
            truths = {claim: truth(claim, values) for claim in question.claims}
        except UndecidedError:
            return None
        examples = [
            Example(candidate.case, values, claim, *map(Real.of, claim.sides(values, reals)), holds)
            for claim, holds in truths.items()
            if holds is not None
        ]
        return min(examples, key=lambda e: (e.holds, abs(float(e.left - e.right))), default=None)


def _leads(pool: Pool, ranks: np.ndarray, limit: float) -> list[_Lead]:
    """The few lowest below `limit`, each from another column, since a column's prefixes are alike."""
    rows, lowest = ranks.argmin(axis=0), ranks.min(axis=0)
    return [
        _Lead(lowest[column], pool, (int(rows[column]), int(column)))
        for column in np.argsort(lowest, kind="stable")[:_REPLAYS_A_POOL]
        if lowest[column] < limit
    ]
