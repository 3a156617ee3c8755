"""Looks for a run that breaks a claim. Doubles propose runs, and only the reference accepts one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from proofs.claims.formulas import Comparison
from proofs.claims.populations import GENES, random_tables, two_camps
from proofs.claims.question import Question, truth
from proofs.claims.steering import Candidate, Pool, Scores, score
from proofs.claims.votes import promising_splits, small_splits
from proofs.search.irrational import cost_at_rate
from reference import reals
from reference.cases import Case
from reference.errors import UndecidedError
from reference.reals import Real

_REPLAYS_A_POOL = 3
_MOST_LISTED = 100  # experts in a random table


class Example(NamedTuple):
    """A run of the reference that meets the conditions, and the claim's two sides on it."""

    case: Case
    values: dict[str, Any]
    claim: Comparison
    left: Fraction | Real
    right: Fraction | Real
    holds: bool
    rounded: bool = False  # the values are those at a rate which the case has only rounded


class _Lead(NamedTuple):
    rank: float
    pool: Pool
    place: tuple[int, ...]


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
        """The run searched so far that came closest, with n ≥ 2 and T ≥ 1 if there was one."""
        examples = (self._replay(lead.pool.build(lead.place)) for lead in self._nearest)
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
        """Breed from the runs that harm the claim most, by three measures, and add fresh ones."""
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
                example = self._replay(pool.build(lead.place))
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
        case, values = candidate.case, question.values_on(*candidate)
        with suppress(UndecidedError):
            example = _example(question, case, values, question.other_givens)
            if not example or not question.pin or truth(question.pin.given, values):
                return example
            return _at_pinned_rate(question, example)
        return None


def _example(
    question: Question, case: Case, values: dict[str, Any], givens: list[Comparison]
) -> Example | None:
    if not all(truth(given, values) for given in givens):
        return None
    examples = [
        Example(case, values, claim, *claim.sides(values, reals), holds)
        for claim in question.claims
        if (holds := truth(claim, values)) is not None
    ]
    return min(examples, key=lambda example: example.holds, default=None)


def _at_pinned_rate(question: Question, nearby: Example) -> Example | None:
    """No case has a rate such as √(ln n / T). So its table has to do the same at that very rate."""
    values = nearby.values
    rate = question.pinned_rate(values)
    if question.model.votes or rate is None or not question.allows(rate):
        return None
    score = cost_at_rate(nearby.case, Real.of(rate))
    values = values | question.values(values["n"], values["T"], score, values["c"], eta=rate)
    example = _example(question, nearby.case, values, question.other_givens)
    return example._replace(rounded=True) if example and example.holds == nearby.holds else None


def _leads(pool: Pool, ranks: np.ndarray, limit: float) -> list[_Lead]:
    """The few lowest below `limit`, one a column, since a run's prefixes are much alike."""
    rows, lowest = ranks.argmin(axis=0), ranks.min(axis=0)
    return [
        _Lead(lowest[column], pool, (int(rows[column]), int(column)))
        for column in np.argsort(lowest, kind="stable")[:_REPLAYS_A_POOL]
        if lowest[column] < limit
    ]
