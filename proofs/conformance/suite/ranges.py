"""The tables of the group `range`: long runs, and weights that a double cannot hold."""

import math

import numpy as np

from proofs.conformance.suite import sweeps
from proofs.conformance.suite.patterns import (
    Draft,
    Drafts,
    blocks,
    close_splits,
    leaders_take_turns,
)
from proofs.conformance.suite.plan import GRID, MAX_DAYS, Plan
from proofs.conformance.suite.probes import SAFE_NATS
from proofs.conformance.suite.rates import Array

PAST_FLOAT64 = 800  # nats: the least double is e⁻⁷⁴⁵, and the greatest e⁷¹⁰
_QUIET_DAYS = 10_500


def _long_cells(plan: Plan) -> int:
    """With many experts pinned, a long run is cut to this."""
    return 300_000 if plan.is_slow else 2_000_000


def long_run(plan: Plan) -> Drafts:
    cells = 200_000 if plan.is_wide or plan.is_slow else 1_000_000
    days, n = plan.days or min(2000 if plan.is_slow else _QUIET_DAYS, cells // (plan.n or 1)), 3
    table = np.zeros((days, n))
    active = np.unique(np.linspace(0, days - 1, 60).astype(int))
    table[active] = leaders_take_turns(n, n)[np.arange(len(active)) % n]
    table[days - min(days // 2, 80) :] = [0, 1, 1]  # a late lead, which shows in samples too
    yield Draft("quiet", table)


def _depth(plan: Plan, rate: float, value: float = 1) -> int:
    return plan.days_to_move(PAST_FLOAT64, rate, value, most=MAX_DAYS)


def _tail(plan: Plan, rate: float) -> int:
    """Days enough for a lead to show in votes, samples or a total."""
    return 60 + plan.days_to_move(6, rate, most=2000)


def _steep_rate(plan: Plan) -> float:
    return 1 if plan.takes_any_rate else 1 / 2


def exhaustion(plan: Plan) -> Drafts:
    if math.isinf(plan.nats(1 / 2)):  # a weight is kept whole, or lost whole
        return
    steep = _steep_rate(plan)
    # At the gentle rate the factor is above ½, so a product sticks at the least double.
    runs = [("steep", steep, 1), ("gentle", steep / 2, 1)] + [("negative", steep, -1)] * plan.signed
    for label, rate, value in runs:
        if label == "gentle" and plan.is_wide:
            continue
        depth = _depth(plan, rate, value)
        ending = (_tail(plan, rate) // 2, np.array([[0, 1, 1], [0, 1, 1]]))
        yield Draft(label, blocks((depth, [value] * 3), ending), rate, 0)


def _comeback(plan: Plan, depth: int, rate: float) -> Array:
    """The last expert falls so many factors behind, and then overtakes."""
    back = depth + _tail(plan, rate)
    if not plan.is_lazy:
        return blocks((depth, [0, 1]), (back, [1, 0]))
    n = min(plan.n or 4, 4)
    return blocks((depth, leaders_take_turns(n - 1, n)), (back, np.arange(n) < n - 1))


def comeback(plan: Plan) -> Drafts:
    if plan.allows_comebacks:
        rate, lazy = _steep_rate(plan), plan.is_lazy
        depth = _depth(plan, rate)
        yield Draft("lazy" if lazy else "last", _comeback(plan, depth, rate), rate, 0)
        if not (lazy or plan.rate_is_pinned or plan.is_wide):
            back = depth + _tail(plan, rate)
            yield Draft("first", blocks((depth, [1, 0, 0]), (back, [0, 1, 1])), rate, 1)


def deepest_fall(plan: Plan) -> Drafts:
    """Of the group `logic`: comebacks from as far behind as plain doubles, or the size, allow."""
    rate, deepest = 1 / 2, SAFE_NATS / (2 if plan.is_lazy else 1) - 45
    is_narrow = plan.n or plan.is_lean or plan.is_lazy
    for n, nats in [(2, deepest)] + [(40, 50), (260, 25), (1100, 12)] * (not is_narrow):
        depth = plan.days_to_move(nats, rate, most=150 if plan.exact else 10_000 // min(n, 200))
        depth = min(depth, _affordable_depth(plan, rate, _long_cells(plan) // 8))
        if plan.allows_comebacks and depth > 0:
            table = _comeback(plan, depth, rate)
            if n > 2:  # all fall but one, who is the first or the last
                table = table[: 2 * depth + 8, (np.arange(n) != (0 if n < 100 else n - 1)) * 1]
            yield Draft(f"n{n}", table, rate, 0, part=1e-6)


def _spread(plan: Plan, table: Array, n: int) -> Array:
    """A comeback among n experts, in which the last returns, and every third unless it is lazy."""
    expert = np.arange(n)
    returns = (expert % 3 == 2) | (expert == n - 1)
    return table[:, np.minimum(expert, 3) if plan.is_lazy else returns.astype(int)]


def wide_comeback(plan: Plan) -> Drafts:
    if plan.allows_comebacks and not plan.n:
        rate, n = _steep_rate(plan), 9 if plan.is_lean else 70
        table = _comeback(plan, _depth(plan, rate), rate)
        if len(table) <= (plan.days or len(table)) <= _long_cells(plan) // n:
            yield Draft(f"n{n}", _spread(plan, table, n), rate, 0)


def _affordable_depth(plan: Plan, rate: float, cells: int) -> int:
    days = min(plan.days or MAX_DAYS // 2, cells // (plan.n or 1))
    return (days - _tail(plan, rate)) // (4 if plan.is_lazy else 2)


def deep_comeback(plan: Plan) -> Drafts:
    """As deep as the pins allow. Exact weights grow a digit with every two or three nats."""
    if plan.allows_comebacks and not plan.is_wide:
        rate, nats = _steep_rate(plan), 2100 if plan.is_lean else 5200
        depth = plan.days_to_move(nats, rate, most=_affordable_depth(plan, rate, _long_cells(plan)))
        if depth > _depth(plan, rate):
            yield Draft("last", _comeback(plan, depth, rate), rate, 0)


def steep_comeback(plan: Plan) -> Drafts:
    if plan.allows_comebacks and not plan.rate_is_pinned:
        rate = 1000 if plan.takes_any_rate else 1 - 1 / GRID
        depth = min(
            200 if plan.is_lean or plan.mixes else 1500,
            _affordable_depth(plan, rate, _long_cells(plan) // 16),
        )
        if depth > 0:
            yield Draft("last", _comeback(plan, depth, rate), rate, 0)
        if not (plan.n or plan.days or plan.is_lean or plan.is_lazy):
            depth = _depth(plan, rate) + 1
            table = _comeback(plan, depth, rate)[: 2 * depth + 8]
            yield Draft("wide", _spread(plan, table, min(4100, 160_000 // len(table))), rate, 0)
        if plan.takes_any_rate:  # every factor underflows, and only their ratio tells who leads
            high = 1 - 1 / 1024
            yield Draft("high", blocks((20, [high, 1]), (60, [1, high])), rate, 0)
        elif not (plan.template.takes_advice or plan.exact):
            # A double holds few digits of this 1 − η, so the shares are kept next to 0 and 1.
            yield Draft("brink", blocks((10, [1, 0]), (360, [0, 1 / 2])), 1 - 1e-12, 0)


def faint_costs(plan: Plan) -> Drafts:
    if not (plan.template.takes_advice or plan.is_lean or plan.is_wide):
        days = min(plan.days or 10_000, _long_cells(plan) // 8 // (plan.n or 1))
        yield Draft("9e-13", blocks((days, [0, 9e-13])))


def high_counts(plan: Plan) -> Drafts:
    """A rate so low that the weights still show a large total, or a large gap between two."""
    is_free = not (plan.n or plan.days or plan.is_lean or plan.rate_is_pinned)
    if is_free and plan.template.votes:
        # Two experts outweigh a third until they are 66,000 mistakes behind. Then the lead seesaws.
        table = blocks((66_001, [0, 1, 1]), (33_000, np.array([[1, 0, 0], [0, 1, 1]])))
        yield Draft("gap", table, 1 - 2 ** (-1 / 66_000.5))
    elif is_free and not plan.mixes:
        yield Draft("gap", blocks((34_000, [0, 1, 1]), (500, [0, 0, 1])), 1 / 8192, part=1e-6)


def marathon(plan: Plan) -> Drafts:
    """Every day moves the weights, and what any one day did still shows at the end.

    Three leaders take turns. A fourth expert keeps pace from far behind, which a reset or a decay
    would undo, and comes back at the end. Any others are always wrong. Some counter passes 2¹⁶.
    """
    # Votes cannot tell a reset from counts that have all reached a cap, so only one gets that far.
    n, days = (5, 75_000) if plan.template.votes and (plan.n or 5) > 4 else (4, 132_000)
    n, days = (2, 71_000) if plan.is_slow else (n, 71_000 if plan.exact or plan.mixes else days)
    n, days = min(plan.n or n, 5), plan.days or min(days, _long_cells(plan) // (plan.n or n))
    leaders, expert, rate = min(n, 3), np.arange(n), 1 / 2
    turns = leaders_take_turns(leaders, n)
    gap = plan.days_to_move(25, rate, most=days // 20)
    if n == 1 or gap < 1 or (days <= _QUIET_DAYS and not plan.days):
        return
    if math.isinf(plan.nats(rate)):  # an expert who comes back to life turns the vote
        twins = 2 if n > 4 else 1  # who agree until the last days
        yield Draft("busy", blocks((days - 2, expert >= twins), (2, expert != twins - 1)), rate)
        return
    lead = min(gap, plan.days_to_move(2.5, rate, most=gap))  # at which draws show the most
    is_level = plan.template.votes and n > 3
    opening = blocks((0 if is_level else lead, expert > 0), (gap, turns))
    back = expert != min(n, 4) - 1
    ending = blocks((gap, back))
    if is_level:
        splits = close_splits(plan, "marathon", np.ones(4), np.zeros(40), rate)
        ending = blocks((1, ending), (1, np.pad(splits, ((0, 0), (0, n - 4)), constant_values=1)))
    ending = blocks((1, ending), (min(_tail(plan, rate), days // 10), back))
    turns[:, 3:4] = turns[:, :1]
    rounds = (days - len(opening) - len(ending)) // len(turns)
    if rounds > 0:
        busy = blocks((rounds, turns))
        if plan.exact:  # or exact weights would grow to tens of thousands of digits
            day = len(opening) + np.arange(len(busy)) + 2
            is_round = (day % 1000 < 3) | (day % 1024 < 3)
            busy *= is_round.reshape(rounds, -1).any(axis=1).repeat(len(turns))[:, None]
        table = blocks((1, opening), (1, busy), (1, ending))
        late = sweeps.ending(plan, table, rate, 1 / 64)
        yield Draft("busy", np.vstack([table, late]), rate, part=1 / 64)
