"""A claim in doubles, over many runs at once. This only points at runs; it decides nothing."""

from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from proofs.claims.formula.tree import SIGNS, Relation
from proofs.claims.question import Question, Rates
from proofs.search.costs import Array
from reference.arithmetic import floats
from reference.cases import Case

DOUBLES = SimpleNamespace(**vars(floats), min=np.minimum, max=np.maximum)
NOISE = 1e-13  # a share of the sides' size that rounding may account for


class Candidate(NamedTuple):
    case: Case
    rates: Rates
    switches: int = 0  # of the sequence of experts to compare with


class Pool(NamedTuple):
    """Runs in doubles. The arrays share one shape, and `build` takes an index into it."""

    values: Mapping[str, Any]
    build: Callable[[tuple[int, ...]], Candidate]


class Scores(NamedTuple):
    """For each run of a pool. A run that the claim does not speak of has infinite slack."""

    slack: Array  # as a share of what a run with no regret would leave, or else of the larger side
    gap: Array  # the same, not scaled
    broken: Array
    size: Array


def parameters(question: Question, rates: Rates) -> dict[str, Any]:
    return {name: np.asarray(number, float) for name, number in question.parameters(rates).items()}


def _margin(relation: Relation, values: Mapping[str, Any]) -> tuple[Array, Array]:
    """By how much it holds, as a share and as it is. NaN where it is undefined."""
    left, right = relation.sides(values, DOUBLES)
    gap = right - left
    for need in relation.requirements():
        gap = np.where(SIGNS[need.sign](*need.sides(values, DOUBLES)), gap, np.nan)
    if relation.sign in ("=", "!="):
        gap = abs(gap) if relation.sign == "!=" else -abs(gap)
    elif relation.sign in (">", ">="):
        gap = -gap
    return gap / np.maximum(np.maximum(abs(left), abs(right)), 1e-3), gap


def _floor(relation: Relation) -> float:
    """The least share at which it seems to hold."""
    return NOISE if relation.sign in ("<", ">", "!=") else -NOISE


def seems_met(relations: Iterable[Relation], values: Mapping[str, Any]) -> Any:
    met: Any = np.True_
    for relation in relations:
        met = met & (_margin(relation, values)[0] >= _floor(relation))
    return met


def score(question: Question, values: Mapping[str, Any]) -> Scores:
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    slack, gap, broken = np.full(shape, np.inf), np.full(shape, np.inf), np.zeros(shape, bool)
    meant = seems_met(question.conditions, values) & ~np.isnan(values["M"])
    level = {**values, **question.values(values["n"], values["T"], values["c"], values["c"])}
    for claim in question.claims:
        (share, amount), (spare, room) = _margin(claim, values), _margin(claim, level)
        defined = meant & ~np.isnan(share)
        left = np.where((spare > NOISE) & bool(claim.names & {*"MCLG"}), amount / room, share)
        slack = np.minimum(slack, np.where(defined, left, np.inf))
        gap = np.minimum(gap, np.where(defined, amount, np.inf))
        broken |= defined & (share < _floor(claim))
    size = (values["T"] + 1) * (np.log2(values["n"]) + 1)
    for name in question.free:  # of two alike, the plainer rate
        size = size + np.minimum(abs(np.log2(values[name])), 99) / 100
    return Scores(slack, gap, broken, np.broadcast_to(size, shape))


def near_edges(
    question: Question, name: str, known: Mapping[str, Any], drawn: Array, rng: np.random.Generator
) -> Array:
    """Move draws of one name to where a condition on it just holds, or near there.

    Blind draws would never meet n = 1000, or a rate within a fifth of √(ln n / T).
    """
    edges = []
    for given in question.givens:
        if name in given.names and given.names <= {name, *known}:

            def above(power: Array, given: Relation = given) -> Array:
                left, right = given.sides({**known, name: 2.0**power}, DOUBLES)
                return np.asarray(left > right)

            edges.append(2.0 ** _crossing(above, len(drawn)))
    if not edges:
        return drawn
    edge = np.array(edges)[rng.integers(len(edges), size=len(drawn)), np.arange(len(drawn))]
    kind = rng.random(len(drawn))
    near = np.where(kind < 0.4, edge, edge * 2 ** rng.uniform(-1, 1, len(drawn)) ** 3)
    return np.where((kind < 0.8) & ~np.isnan(edge), near, drawn)


def _crossing(above: Callable[[Array], Array], count: int) -> Array:
    """The power of 2 at which `above` changes, by bisection; NaN where it does not."""
    low, high = np.full(count, -700.0), np.full(count, 1001.0)
    first = above(low)
    changes = first != above(high)
    for _ in range(75):
        middle = (low + high) / 2
        before = above(middle) == first
        low, high = np.where(before, middle, low), np.where(before, high, middle)
    return np.where(changes, low, np.nan)
