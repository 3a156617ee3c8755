"""Every adversary: those with a fixed plan, those that answer the weights, and a vote's."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from proofs.search.costs import Array, case_of, day_of, losing_outcome, needs_perfect_expert
from proofs.search.lockstep import Adversary, play_together
from reference import play
from reference.algorithm import Algorithm
from reference.arithmetic.vectors import ExactVector
from reference.cases import Case
from reference.errors import InputError

PHASES = 3
CAMP_GENES = 6 * PHASES
_LEVELS = np.array([0] * 12 + [2.0**-k for k in range(8, 0, -1)] + [0.5, 0.75, 0.875] + [1] * 12)
_MOST_LISTED = 64  # up to so many voters, each has a column of its own
_RATIONED = 0  # the column of the one voter whose mistakes are rationed


def stretches(*runs: tuple[int, Sequence[Any] | Array]) -> Array:
    """A table of doubles: each row, or group of rows, so many times over."""
    return np.vstack([np.tile(np.asarray(rows, float), (times, 1)) for times, rows in runs])


def drawn_stretches(drawn: Array, costs: Sequence[float], longest: int) -> Array:
    """Stretches of equal rows, since faults hide in long leads, ties and reversals.

    Each comes from a row of bytes: one for its length, and one to pick each expert's cost.
    """
    is_long, length = drawn[:, 0] % 2, drawn[:, 0] // 2 % longest
    return np.take(costs, drawn[:, 1:], mode="wrap").repeat(1 + is_long * length, axis=0)


def _one_and_the_rest(settings: Algorithm, pairs: Array, name: str) -> Case:
    return case_of(settings, np.repeat(pairs, [1, settings.columns - 1], axis=1), name)


def alternating(settings: Algorithm, days: int, low: float = 0) -> Case:
    """Expert 0 and the others take turns to be wrong."""
    return _one_and_the_rest(settings, np.resize([low, 1, 1, low], (days, 2)), "alternating")


def reversal(settings: Algorithm, behind: int, ahead: int, low: float = 0) -> Case:
    """Expert 0 alone is wrong for `behind` days, and then alone is right for `ahead` days."""
    return _one_and_the_rest(settings, stretches((behind, [1, low]), (ahead, [low, 1])), "reversal")


def feint(settings: Algorithm, turns: int, ahead: int) -> Case:
    """Expert 0 and the others take turns to be wrong, and then it alone is right."""
    pairs = stretches((turns // 2, [[0, 1], [1, 0]]), (ahead, [0, 1]))
    return _one_and_the_rest(settings, pairs, "feint")


def restless(settings: Algorithm, days: int, steady: float) -> Case:
    """Expert 0 pays 1 and −1 in turn, which costs it only weight. The rest pay little."""
    return _one_and_the_rest(settings, np.resize([1, steady, -1, steady], (days, 2)), "restless")


def _heavier_half(weights: Array) -> Any:
    order = np.argsort(-weights, kind="stable")
    reached = weights[order].cumsum()
    return (2 * (reached - weights[order]) < reached[-1])[order.argsort()]


# From the weights and the experts' numbers: whom to charge.
VICTIMS: dict[str, Callable[[Array, Array], Any]] = {
    "heavier half": lambda weights, experts: _heavier_half(weights),
    "leader": lambda weights, experts: experts == weights.argmax(),
    "all but the leader": lambda weights, experts: experts != weights.argmax(),
    "all but the last": lambda weights, experts: experts != weights.argmin(),
    "expert 0": lambda weights, experts: experts == 0,
    "all but expert 0": lambda weights, experts: experts != 0,
}


class Move(NamedTuple):
    """For so many days, charge the victims `high` and the others `low`."""

    victims: str
    low: float
    high: float
    days: int
    outcome: int


def adaptive(settings: Algorithm, moves: Sequence[Move]) -> Case:
    """Pick each day's victims by the weights in force."""
    daily = [move for move in moves for _ in range(move.days)]
    experts, outcomes = np.arange(settings.columns), np.array([move.outcome for move in daily])

    def adversary(day: int, weights: Array) -> Array:
        victims, low, high, *_ = daily[day]
        return np.where(VICTIMS[victims](weights, experts), high, low)

    start = np.array(settings.starting_weights, float)
    rows, _ = play_together(settings, start, adversary, outcomes)
    return case_of(settings, rows, "adaptive", outcomes)


def coins(biases: Array, costs: tuple[int, int], rng: np.random.Generator) -> Adversary:
    """Charges each expert with the run's chance, or where that is negative the leader alone."""

    def adversary(day: int, weights: Array) -> Array:
        tossed = rng.random(weights.shape) < biases
        leads = np.arange(len(weights))[:, None] == weights.argmax(axis=0)
        return np.take(costs, np.where(biases < 0, leads, tossed))

    return adversary


def two_camps(genes: Array, days: Array, costs: tuple[int, int], is_whole: bool) -> Adversary:
    """Charges two camps of like experts by whether the first holds more than a certain share.

    Each phase has its own share and costs. That covers alternation, reversal, a lone good expert,
    and small costs that let it catch up. `genes` has CAMP_GENES rows of numbers in [0, 1].
    """
    ends = np.sort(genes[:PHASES] * days, axis=0)[:-1]
    plans = genes[PHASES:].reshape(PHASES, -1, len(days))
    marks = np.clip(1.5 * plans[:, 0] - 0.25, 0, 1)
    levels = _LEVELS[(plans[:, 1:] * (len(_LEVELS) - 1)).round().astype(int)]
    levels = costs[0] + (costs[1] - costs[0]) * (levels.round() if is_whole else levels)
    runs = np.arange(len(days))

    def adversary(day: int, weights: Array) -> Array:
        phase = (day >= ends).sum(axis=0)
        ahead = 2 * (weights[0] >= marks[phase, runs] * (weights[0] + weights[1]))
        return np.array([levels[phase, ahead, runs], levels[phase, ahead + 1, runs]])

    return adversary


def even_splits(settings: Algorithm, ration: int, days: int, *, precision: int = 13) -> Case:
    """Force mistakes for at most `days` days, while one expert makes at most `ration`.

    The aim is a wrong side within 2^−`precision` of half of the weight. Identical experts share a
    column, which is divided only when no set of whole columns comes close to that. So n = 2¹⁷²
    takes a few dozen columns.
    """
    n, ration = settings.n, 0 if needs_perfect_expert(settings) else ration
    counts = [1] * n if n <= _MOST_LISTED else [1, n - 1]
    state = play.opening(settings.but(counts=tuple(counts)))
    histories: list[list[int]] = [[] for _ in counts]
    outcome = losing_outcome(settings)
    for _ in range(days):
        weights = list(state.weights.numerators)
        if not ration and 2 * weights[_RATIONED] > sum(weights):
            break
        wrong = _wrong_side(weights, counts, not ration, precision)
        for column, taken in wrong.items():
            if left := counts[column] - taken:
                weights.append(weights[column] // counts[column] * left)
                counts.append(left)
                histories.append(histories[column].copy())
                weights[column] -= weights[-1]
                counts[column] = taken
        costs = [int(column in wrong) for column in range(len(counts))]
        for history, cost in zip(histories, costs, strict=True):
            history.append(cost)
        ration -= costs[_RATIONED]
        state = state._replace(weights=ExactVector(weights))  # a vote does not mind their scale
        try:
            state = play.advance(settings, state, day_of(settings, ExactVector(costs), outcome))
        except InputError:
            break  # the case ends with the day that the rule refuses
    grouped = settings.but(counts=tuple(counts) if len(counts) < n else None)
    return case_of(grouped, list(zip(*histories, strict=True)), "even-splits")


def _wrong_side(
    weights: list[Any], counts: list[int], spare: bool, precision: int
) -> dict[int, int]:
    """How many experts of each column to take, for half of the weight and little more."""
    half, allowed = (sum(weights) + 1) // 2, sum(weights) >> precision
    order = sorted(range(spare, len(weights)), key=weights.__getitem__, reverse=True)
    columns = _whole_columns(weights, order, half, precision + 3)
    least = sum(weights[column] for column in columns) - half
    side = {column: counts[column] for column in columns}
    taken: dict[int, int] = {}
    for column in order:
        if least <= allowed:
            break
        if weights[column] >= half:
            each = weights[column] // counts[column]
            enough = -(-half // each)
            if enough * each - half < least:
                least, side = enough * each - half, taken | {column: int(enough)}
        else:
            taken[column] = counts[column]
            half -= weights[column]
    return side


def _whole_columns(weights: list[Any], order: list[int], floor: Any, width: int) -> list[int]:
    """Columns whose weight just reaches `floor`.

    Of `width` columns of all sizes, every set is tried. Of the rest the heaviest go first, which
    keeps the weights alike.
    """
    window, taken = order, []
    if len(order) > width:
        window = [order[1 + place * (len(order) - 1) // width] for place in range(width)]
        room = sum(weights[column] for column in window)
        for column in order:
            # The window's sums lie thickest around half of its weight.
            if column not in window and (floor > room or 2 * floor - weights[column] > room):
                taken.append(column)
                floor -= weights[column]
    picked = _least_sum([weights[column] for column in window], floor)
    return taken + [column for place, column in enumerate(window) if picked >> place & 1]


def _least_sum(numbers: list[Any], floor: Any) -> int:
    """As a bit mask, the numbers whose sum is the least that reaches `floor`, met in the middle."""
    shift = max(sum(numbers).bit_length() - 62, 0)  # they are rounded down, and the floor up
    rounded = np.array([int(number >> shift) for number in numbers], np.int64)
    middle, goal = len(numbers) // 2, min(max(int(-(-floor >> shift)), 0), rounded.sum())
    firsts, seconds = (_subsets(len(half)) @ half for half in (rounded[:middle], rounded[middle:]))
    order = seconds.argsort(kind="stable")
    partners = order.take(seconds[order].searchsorted(goal - firsts), mode="clip")
    sums = firsts + seconds[partners]
    first = np.where(sums >= goal, sums, 2**62).argmin()
    return int(first | partners[first] << middle)


@cache
def _subsets(size: int) -> Array:
    """A row of 0 and 1 for each, at the index that is its bit mask."""
    return np.arange(2**size)[:, None] >> np.arange(size) & 1
