"""The worst case of any algorithm, from its `start` and `day` alone: every sequence is played.

Experts that have been alike so far are interchangeable, and two sequences that lead to the same
state go on as one. The arithmetic is exact, or on enclosures that hold the largest value.
"""

from collections.abc import Hashable, Iterator
from itertools import accumulate, chain, count, groupby, islice, product, takewhile
from math import log
from typing import Any, NamedTuple

from gmpy2 import mpq

from proofs.search.costs import day_of, losing_outcome
from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic.intervals import ends
from reference.arithmetic.vectors import ExactVector, Vector
from reference.errors import InputError, UndecidedError

MAX_ENTRIES = 600_000  # days played, times the experts
MAX_EXPERTS = 12
_SETTLED = 2000  # entries in a day, from which their growth is a guide
BITS = 128
_WIDEST = 2.0**-64  # by which the worst case may exceed the witness's value


class _Branch(NamedTuple):
    """The sequences that lead to one state, and the one of them that surely costs the most."""

    state: Any
    totals: tuple[int, ...]  # each expert's count of high costs
    camps: tuple[int, ...]  # how many neighbours in turn have been alike so far
    rows: tuple[Any, ...]  # the last row, and likewise those before it
    lower: Any  # at most that sequence's total
    upper: Any  # at least the total of any of them


def reaches(settings: Algorithm, days: int, ration: int | None) -> bool:
    """How many states merge is known only once they are played, so `worst_play` may yet refuse."""
    return bool(settings.n <= MAX_EXPERTS)


def worst_play(
    settings: Algorithm, costs: tuple[int, int], days: int, ration: int | None
) -> tuple[list[Any], float]:
    """The rows of the worst run, and its regret or, with a `ration` of high costs, its total."""
    camps = tuple(len(list(alike)) for _, alike in groupby(settings.starting_weights))
    lines = [_Branch(play.opening(settings, BITS), (0,) * settings.n, camps, (), 0, 0)]
    entries: list[int] = []
    for _ in range(days):
        moves = [(line, move) for line in lines for move in _moves(line, ration)]
        entries.append(len(moves) * settings.n)
        if (reach := _reach(entries, days)) < days:
            raise InputError(
                f"{days:,} days are beyond reach: for n = {settings.n} the limit is about {reach:,}"
            )
        lines = _merged(_after(settings, costs, line, *move) for line, move in moves)

    def baseline(line: _Branch) -> int:
        return (
            0 if ration is not None else costs[0] * days + (costs[1] - costs[0]) * min(line.totals)
        )

    best = max(lines, key=lambda line: line.lower - baseline(line))
    value = best.lower - baseline(best)
    if not max(line.upper - baseline(line) for line in lines) - value <= _WIDEST:
        raise UndecidedError(f"enclosures of {BITS} bits are too wide to find the worst case")
    rows, rest = [], best.rows
    while rest:
        row, rest = rest
        rows.append(row)
    return rows[::-1], float(value)


def _reach(entries: list[int], days: int) -> int:
    """For about how many of the days the work will last, from that of each day so far.

    It grows by a factor a day where no states merge, and otherwise as a power of the days.
    """
    if entries[-1] < _SETTLED or len(entries) < 3:
        return days if sum(entries) <= MAX_ENTRIES else len(entries) - 1
    (first, second, last), now = entries[-3:], len(entries)
    is_geometric = last > 1.5 * second and last * first > 0.97 * second**2
    steps = (k - now if is_geometric else log(k / now, now / (now - 1)) for k in count(now + 1))
    expected = islice(chain(entries, (last * (last / second) ** step for step in steps)), days)
    return sum(1 for _ in takewhile(lambda work: work <= MAX_ENTRIES, accumulate(expected)))


def _moves(line: _Branch, ration: int | None) -> Iterator[tuple[list[int], tuple[int, ...]]]:
    """Who is charged, which is the last few of each camp, and the camps that this leaves."""
    for charged in product(*(range(size + 1) for size in line.camps)):
        parts = [
            part for size, k in zip(line.camps, charged, strict=True) for part in (size - k, k)
        ]
        move = [place % 2 for place, part in enumerate(parts) for _ in range(part)]
        if ration is None or min(map(int.__add__, line.totals, move)) <= ration:
            yield move, tuple(filter(None, parts))


def _after(
    settings: Algorithm,
    costs: tuple[int, int],
    line: _Branch,
    move: list[int],
    camps: tuple[int, ...],
) -> _Branch:
    row = [costs[charged] for charged in move]
    today = day_of(settings, ExactVector(row), losing_outcome(settings))
    state = play.advance(settings, line.state, today, BITS)
    lower, upper = map(mpq, ends(state.score))
    totals = tuple(map(int.__add__, line.totals, move))
    rows = (row, line.rows)
    return _Branch(
        state._replace(score=0), totals, camps, rows, line.lower + lower, line.upper + upper
    )


def _merged(lines: Iterator[_Branch]) -> list[_Branch]:
    """Equal enclosures of a state lead to equal enclosures of all that follows."""
    kept: dict[Hashable, _Branch] = {}
    for line in lines:
        rival = kept.setdefault(key := (_frozen(line.state), line.totals, line.camps), line)
        better = line if line.lower > rival.lower else rival
        kept[key] = better._replace(upper=max(line.upper, rival.upper))
    return list(kept.values())


def _frozen(value: Any) -> Hashable:
    if isinstance(value, Vector | tuple):
        return tuple(map(_frozen, value.entries if isinstance(value, Vector) else value))
    return ends(value)
