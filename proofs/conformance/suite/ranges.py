"""The tables of the group `range`: long runs, and weights that a double cannot hold."""

import math
from collections.abc import Sequence

import numpy as np

from proofs.conformance.suite import sweeps
from proofs.conformance.suite.patterns import (
    Draft,
    Drafts,
    close_splits,
    leaders_take_turns,
)
from proofs.conformance.suite.plan import GRID, MAX_DAYS, Plan, fine_noise, noise
from proofs.conformance.suite.probes import SAFE_NATS
from proofs.conformance.suite.rates import Array, Motion, log_steps
from proofs.conformance.suite.spells import Dice
from proofs.search.adversaries import stretches
from reference import play
from reference.algorithm import TOTAL_LOSS

PAST_FLOAT64 = 800  # nats: the least double is e⁻⁷⁴⁵, and the greatest e⁷¹⁰
_QUIET_DAYS = 10_500


def _long_cells(plan: Plan) -> int:
    """With many experts pinned, a long run is cut to this."""
    return 300_000 if plan.is_slow else 1_000_000 if plan.is_wide else 2_100_000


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
        yield Draft(label, stretches((depth, [value] * 3), ending), rate, 0)


def _comeback(plan: Plan, depth: int, rate: float) -> Array:
    """The last expert falls so many factors behind, and then overtakes."""
    back = depth + _tail(plan, rate)
    if not plan.is_lazy:
        return stretches((depth, [0, 1]), (back, [1, 0]))
    n = min(plan.n or 4, 4)
    return stretches((depth, leaders_take_turns(n - 1, n)), (back, np.arange(n) < n - 1))


def comeback(plan: Plan) -> Drafts:
    if plan.allows_comebacks:
        rate, lazy = _steep_rate(plan), plan.is_lazy
        depth = _depth(plan, rate)
        yield Draft("lazy" if lazy else "last", _comeback(plan, depth, rate), rate, 0)
        if not (lazy or plan.rate_is_pinned or plan.is_wide):
            back = depth + _tail(plan, rate)
            yield Draft("first", stretches((depth, [1, 0, 0]), (back, [0, 1, 1])), rate, 1)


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
        rate, n = _steep_rate(plan), 9 if plan.is_lean else 34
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
        # The reference's floats settle only so much of a steep run that mixes or blends.
        is_quick = plan.motion is not Motion.MIXED and plan.template.scored != TOTAL_LOSS
        depth = min(
            1500 if is_quick and not plan.is_lean else 200,
            _affordable_depth(plan, rate, _long_cells(plan) // 16),
        )
        if depth > 0:
            yield Draft("last", _comeback(plan, depth, rate), rate, 0)
        if not (plan.n or plan.days or plan.is_lean or plan.is_lazy):
            # The run ends before the expert has caught up, but near enough for it to count.
            short = stretches((100, [0, 1]), (99, [1, 0]))
            yield Draft("short", short, 6 if plan.takes_any_rate else 3 / 4, 0, part=1e-100)
            depth = _depth(plan, rate) + 1
            table = _comeback(plan, depth, rate)[: 2 * depth + 8]
            yield Draft("wide", _spread(plan, table, min(4100, 160_000 // len(table))), rate, 0)
        if plan.takes_any_rate:  # every factor underflows, and only their ratio tells who leads
            high = 1 - 1 / 1024
            yield Draft("high", stretches((20, [high, 1]), (60, [1, high])), rate, 0)
        elif not (plan.template.takes_advice or plan.exact):
            # A double holds few digits of this 1 − η, so the shares are kept next to 0 and 1.
            yield Draft("brink", stretches((10, [1, 0]), (360, [0, 1 / 2])), 1 - 1e-12, 0)


def faint_costs(plan: Plan) -> Drafts:
    if not (plan.template.takes_advice or plan.is_lean or plan.is_wide):
        days = min(plan.days or 10_000, _long_cells(plan) // 8 // (plan.n or 1))
        yield Draft("9e-13", stretches((days, [0, 9e-13])))


def high_counts(plan: Plan) -> Drafts:
    """A rate so low that the weights still show a large total, or a large gap between two."""
    is_free = not (plan.n or plan.days or plan.is_lean or plan.rate_is_pinned)
    if is_free and plan.template.votes:
        # Two experts outweigh a third until they are 66,000 mistakes behind. Then the lead seesaws.
        # Votes are right until then, where lazy weights do not need them to be wrong.
        sides = np.array([[0, 0, 0, 1, 1], [1, 1, 0, 0, 0], [0, 0, 1, 1, 1]])
        sides = sides[:, [0, 3, 4]] if plan.is_lazy else sides
        table = stretches((66_001, sides[0]), (33_000, sides[1:]))
        rate = 1 - 2 ** (-1 / 66_000.5)
        if not plan.is_lazy:
            table = sweeps.shown(plan, Dice("gap"), table, len(table) + 16, rate)
        yield Draft("gap", table, rate)
        # Two sides have had all but the same mistakes, and only the rate says which is heavier.
        table = stretches((1499, [0, 1, 1, 1]), (1, [0, 1, 1, 0]), (1500, [0, 1, 0, 0]))
        yield Draft("slight-rate", stretches((1, table), (1, [0, 0, 1, 1])), 4e-7)
    elif is_free:
        # Long streaks of one kind of day, in numbers that single precision does not hold.
        days, cost = 4200 if plan.motion is Motion.MIXED else 66_000, 0.997
        last = [0, 0, 1]
        table = stretches((days, [0, cost, cost]), (4200, [0, 0, 0]), (9, last), (1100, [1, 1, 1]))
        table = stretches((1, table), (-len(table) % 2048 + 1, last))  # one day into a new batch
        yield Draft("gap", table.round() if plan.template.takes_advice else table, 7e-5, part=1e-6)
    elif math.isinf(plan.nats(1 / 2)) and not (plan.n or plan.days or plan.is_lazy):
        yield Draft("rout", stretches((2, np.arange(3000) > 1)))
        yield _attrition(range(1, 521))
        yield _attrition([1000, 1024, 2000, 2048, 4096, 5000, 8192, 10_000])


def _attrition(days: Sequence[int]) -> Draft:
    """Each of these days puts out two experts, who would turn the last vote if it were lost."""
    table = np.zeros((days[-1] + 1, 2 * len(days) + 3))
    table[np.repeat(days, 2) - 1, np.arange(2 * len(days))] = table[-1, :-2] = 1
    return Draft(f"attrition-{days[-1]}", table)


def crowd(plan: Plan) -> Drafts:
    """Over 2¹⁶ experts and 2²⁰ entries. A few pull ahead at once, so that each of them shows."""
    if plan.n or plan.days or plan.is_lean:
        return
    n, days, dice = 66_003, 18, Dice("crowd")
    if plan.template.votes:
        # More than 2¹⁶ agree with each other, and then every one is needed for the majority.
        opening = stretches((1, np.arange(n) % 200 == 199))
        yield Draft("n66003", sweeps.shown(plan, dice, opening, days, 1 / 4), 1 / 4)
        return
    rate = 999.9 if plan.takes_any_rate else 0.99998
    few = np.array([0, *dice.randint(n, size=5), 2**15, 2**16, *range(n - 4, n)])
    table, unit = np.ones((days, n)), 2.0 ** -math.ceil(math.log2(max(plan.nats(rate) / 12, 1)))
    table[0] = np.round(2 * noise("crowd", n)) / 8 * unit
    # Two camps of them take the lead in turns, so that draws too show each day's update.
    pays = np.add.outer(range(days - 1), range(len(few))) % 2 * min(1.0, 4 * unit)
    pays[0] /= 2
    table[1:, few] = np.maximum(pays, fine_noise("few", days - 1, len(few)) * unit / 4)
    if plan.template.takes_advice:
        table = np.floor(table + 0.1)
    yield Draft("n66003", table, rate, 0, part=1e-6)


def marathon(plan: Plan) -> Drafts:
    # Votes cannot tell a reset from counts that have all reached a cap, so only one gets that far.
    is_short = plan.is_lean or plan.motion is Motion.MIXED
    is_voted = plan.template.votes and (plan.n or 5) > 4
    return _marathon(plan, 71_000 if is_short else 75_000 if is_voted else 131_500, 4096)


def long_marathon(plan: Plan) -> Drafts:
    if plan.n or plan.days or plan.is_lean or plan.motion is Motion.MIXED:
        return
    for draft in _marathon(plan, 263_000, 10_000):
        idle = 3 * plan.template.votes  # experts, who take it past 2²¹ entries
        yield draft._replace(table=np.pad(draft.table, ((0, 0), (0, idle)), constant_values=1))
    if math.isinf(plan.nats(1 / 2)) and not plan.is_lazy:
        yield _attrition(range(1, 1031))


def _marathon(plan: Plan, days: int, block: int) -> Drafts:
    """Every day moves the weights, and what any one day did still shows at the end.

    Three leaders take turns. A fourth expert keeps pace from far behind, which a reset or a decay
    would undo, and comes back at the end. Any others stay further behind.
    """
    n = min(plan.n or (2 if plan.is_slow else 4 if plan.exact else 5), 5)
    days = plan.days or min(days, _long_cells(plan) // (plan.n or n))
    live, part = np.arange(min(n, 4)), 1e-5
    rate = 1 / 2 if plan.exact or plan.template.votes else 0.49  # exact powers of ½ stay short
    # The further behind, the more of a logarithm's digits each day's rounding takes.
    gap = plan.days_to_move(25 if plan.is_lean else min(110, 1.5e7 / days), rate, most=days // 20)
    if n == 1 or gap < 1 or days <= (2 if plan.days else _QUIET_DAYS):
        return
    if math.isinf(plan.nats(rate)):  # an expert who comes back to life turns the vote
        expert, twins = np.arange(n), 2 if n > 4 else 1  # who agree until the last days
        yield Draft("busy", stretches((days - 2, expert >= twins), (2, expert != twins - 1)), rate)
        return
    turns, back = leaders_take_turns(min(n, 3), len(live)), live != live[-1]
    lead = min(gap, plan.days_to_move(2.5, rate, most=gap))  # at which draws show the most
    is_level = plan.template.votes and n > 3
    opening = stretches((0 if is_level else lead, live > 0), (gap, turns))
    splits = close_splits(plan, "marathon", np.ones(len(live)), np.zeros(40 * is_level), rate)
    ending = stretches((gap, back), (1, splits), (min(_tail(plan, rate), days // 10), back))
    turns[:, 3:] = turns[:, :1]
    rounds = (days - len(opening) - len(ending)) // len(turns)
    if rounds <= 0:
        return
    busy = stretches((rounds, turns))
    if plan.exact and play.is_rational(plan.template):  # or weights would have 20,000 digits
        day = len(opening) + np.arange(len(busy)) + 2
        is_round = (day % 1000 < 3) | (day % 1024 < 3)
        busy *= is_round.reshape(rounds, -1).any(axis=1).repeat(len(turns))[:, None]
    table = stretches((1, opening), (1, busy), (1, ending))
    table = np.vstack([table, sweeps.ending(plan, table, rate, part)])
    if n > len(live):
        table = _with_one_more(plan, table, rate)
    if not (plan.n or plan.days or plan.is_lean):  # the last batch of days may be a full one
        table = np.pad(table, ((0, -len(table) % block), (0, 0)), constant_values=1)
    yield Draft("busy", table, rate, part=part)


def _with_one_more(plan: Plan, table: Array, rate: float) -> Array:
    """An expert who is out of the range of a double for nearly all the run.

    It is the first, whom a draw of exactly 0 takes, unless it has to stand for more experts.
    """
    ones, depth = np.ones((len(table), 1)), _depth(plan, rate)
    if plan.n:
        return np.hstack([table, ones])
    if plan.template.votes or plan.motion is not Motion.PRODUCT or plan.days or depth > 5000:
        return np.hstack([ones, table])
    # It keeps pace with the winner. It stops short of it, where its rounding would show in full.
    winner = log_steps(plan.settings(4, rate), table).sum(axis=0).argmax()
    first, short = np.arange(5) == 0, plan.days_to_move(4, rate, most=depth)
    return stretches((depth, first), (1, table[:, [winner, 0, 1, 2, 3]]), (depth - short, ~first))
