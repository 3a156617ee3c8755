"""The tables that the suite is made of.

A table holds costs, or gains; for an algorithm that takes advice, 1 marks a wrong expert.
Ids are public: give a new table a new label, and leave the old ones as they are.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from proofs.conformance.suite.plan import GRID, MAX_DAYS, Array, Plan, noise, rate_of
from reference import rules

PAST_FLOAT64 = 800  # nats: the least double is e⁻⁷⁴⁵, and the greatest e⁷¹⁰
RATES = (1 / 2, 1 / 4, 6554 / GRID, 3 / 8, 1 / 64)


class Draft(NamedTuple):
    """A case, before it is fitted to what the plan pins."""

    label: str
    table: Array
    rate: float = 1 / 2
    outcomes: Array | int | None = None  # random unless given


Drafts: TypeAlias = Iterator[Draft]


def blocks(*runs: tuple[int, Sequence[float] | Array]) -> Array:
    """Each row, or group of rows, so many times over."""
    return np.vstack([np.tile(np.asarray(rows, float), (times, 1)) for times, rows in runs])


def random_table(plan: Plan, name: str, days: int, n: int) -> Array:
    values = noise(name, days, n)
    if plan.template.takes_advice:
        return np.asarray(values < noise(f"skill {name}", n) * 0.6 + 0.15, float)
    return 2 * values - 1 if plan.signed else values


# Logic


def day_one(plan: Plan) -> Drafts:
    for n in (2, 3, 5, 10):
        yield Draft(f"n{n}", blocks((1, np.arange(n) % 2)), 1 / 4)


def each_expert(plan: Plan) -> Drafts:
    for n in (2, 3, 4, 7):
        marks = np.eye(min(plan.n or n, 100), plan.n or n)
        yield Draft(f"alone-n{n}", blocks((3, marks)), 1 / 4)
        yield Draft(f"spared-n{n}", blocks((3, 1 - marks)))


def tiny(plan: Plan) -> Drafts:
    advised = plan.template.takes_advice
    digits = {"0": 0, "1": 1} | ({"m": -1} if plan.signed else {})
    for n, days in ((2, 1), (3, 1), (2, 2), (2, 3), (3, 2)):
        width = n + advised
        if len(digits) ** (width * days) > 256:
            continue
        for word in product(digits, repeat=width * days):
            label = f"n{n}-t{days}-{''.join(word)}"
            rows = np.array([digits[digit] for digit in word], float).reshape(days, width)
            if advised:
                yield Draft(label, rules.wrong(rows[:, :n], rows[:, n:]), 1 / 2, rows[:, n])
            else:
                yield Draft(label, rows, 1 / 4)


def one_expert(plan: Plan) -> Drafts:
    if plan.n is None:
        yield Draft("0", blocks((1, [0])))
        yield Draft("1", blocks((2, [1])))
        yield Draft("random", random_table(plan, "one expert", 12, 1), 1 / 4)


def reversal(plan: Plan) -> Drafts:
    for days, rate in ((1, 1 / 4), (2, 1 / 4), (5, 1 / 2), (12, 3 / 8), (40, 1 / 2)):
        yield Draft(str(days), blocks((days, [0, 1]), (days + 4, [1, 0])), rate)


def equal_costs(plan: Plan) -> Drafts:
    levels = [0, 1] + [0.5] * (not plan.template.takes_advice) + [-1] * plan.signed
    for level in levels:
        yield Draft(str(level), blocks((1, [0, 1, 1]), (50, [level] * 3), (6, [1, 0, 1])))


def fine_costs(plan: Plan) -> Drafts:
    if not plan.template.takes_advice:
        for name, row in (("least", [0, 1]), ("half", [GRID / 2, GRID / 2 + 1])):
            yield Draft(name, blocks((20, np.array(row) / GRID)))
        yield Draft("most", blocks((20, [1, 1 - 1 / GRID])))
        yield Draft("steps", blocks((6, np.arange(9) / 8)), 1 / 4)


def rates(plan: Plan) -> Drafts:
    if not plan.rate_is_pinned:
        for steps in (1, 64, 655, 6554, 21845, 32767):
            yield Draft(str(steps), random_table(plan, "rates", 16, 4), steps / GRID)


def large_rates(plan: Plan) -> Drafts:
    if not plan.rate_is_pinned:
        for rate in {"hedge": (1, 2), "wm": (3 / 4, 7 / 8)}.get(plan.template.algorithm, ()):
            yield Draft(str(rate), random_table(plan, "large rates", 24, 5), rate)


def ties(plan: Plan) -> Drafts:
    if plan.template.votes:
        for outcome in (0, 1):
            yield Draft(f"pair-{outcome}", blocks((6, 1 - np.eye(2))), outcomes=outcome)
            one_against_two = blocks((1, [0, 1, 1]), (1, [1, 0, 0]), (1, [0, 1, 1]))
            yield Draft(f"three-{outcome}", one_against_two, outcomes=outcome)
            if plan.n:  # an odd number of experts ties only once some no longer count
                fading = (plan.days_to_move(45, 1 / 2, most=5000), [0, 0, 1])
                yield Draft(f"faded-{outcome}", blocks(fading, (1, [0, 1, 1])), outcomes=outcome)


def _leaders_take_turns(leaders: int, n: int) -> Array:
    """One leader is right a day, and nobody else. The vote is wrong, so lazy weights move too."""
    return 1 - np.eye(leaders, n)


def near_ties(plan: Plan) -> Drafts:
    """Two leaders are level every other day, and an ever lighter third expert settles the vote."""
    if plan.template.algorithm == "wm":
        for rate, outcome in product((1 / 2, 1 / 4), (0, 1)):
            rounds = plan.days_to_move(18, rate, most=2000)
            table = blocks((rounds, _leaders_take_turns(2, plan.n or 3)))
            yield Draft(f"{rate}-{outcome}", table, rate, outcome)


def close_votes(plan: Plan) -> Drafts:
    """Each day's split is nearly even, so that any error in the weights turns a vote."""
    if not plan.template.votes:
        return
    for index, (size, rate) in enumerate(product((5, 9, 16), RATES[:4])):
        n, days = plan.n or size, 40
        settings = plan.settings(n, rate)
        weights, table = np.ones(n), np.zeros((days, n))
        spared = noise(f"spared {index}", days) < index % 2 / 3
        for day in range(days):
            splits = noise(f"splits {index} {day}", 24, n) < 1 / 2
            margins = np.round((2.0 * splits - 1) @ weights / weights.sum(), 10)
            closest = np.argmin(np.where(abs(margins) > 1e-6, abs(margins), 2))
            heavier = splits[closest] == (margins[closest] > 0)
            errs = not spared[day] and weights[~heavier].any()
            table[day] = heavier == errs
            if errs or not settings.lazy:
                weights *= rules.linear_factors(table[day], rate_of(settings))
                weights /= weights.max()
        yield Draft(str(index), table, rate)


def random_runs(plan: Plan) -> Drafts:
    for index, (n, days) in enumerate(product((2, 3, 4, 6, 8), (4, 9, 25, 60))):
        table = random_table(plan, f"random {index}", days, plan.n or n)
        yield Draft(str(index), table, RATES[index % len(RATES)])


def many_experts(plan: Plan) -> Drafts:
    if plan.n is None:
        for n, days in ((17, 12), (65, 8), (130, 6), (301, 5)):
            yield Draft(f"n{n}", random_table(plan, f"many {n}", days, n), 1 / 4)
        if plan.template.votes:
            for n in (65, 301):  # every expert is needed for the majority
                for name, order in (("first", 1), ("last", -1)):
                    wrong = (np.arange(n) <= n // 2)[::order]
                    yield Draft(f"{name}-n{n}", blocks((1, wrong), (1, ~wrong)))


# Range


def long_run(plan: Plan) -> Drafts:
    days, n = plan.days or min(10_500, 1_000_000 // (plan.n or 1)), 3
    table = np.zeros((days, n))
    active = np.unique(np.linspace(0, days - 1, 60).astype(int))
    table[active] = _leaders_take_turns(n, n)[np.arange(len(active)) % n]
    table[days - min(days // 2, 80) :] = [0, 1, 1]  # a late lead, which shows in samples too
    yield Draft("quiet", table)


def _depth(plan: Plan, rate: float, value: float = 1) -> int:
    return plan.days_to_move(PAST_FLOAT64, rate, value, most=MAX_DAYS)


def _tail(plan: Plan, rate: float) -> int:
    """Days enough for a lead to show in votes, samples or a total."""
    return 60 + plan.days_to_move(6, rate, most=2000)


def _steep_rate(plan: Plan) -> float:
    return 1 if plan.template.algorithm == "hedge" else 1 / 2


def exhaustion(plan: Plan) -> Drafts:
    if plan.template.algorithm == "halving":
        return
    steep = _steep_rate(plan)
    # At the gentle rate the factor is above ½, so a product sticks at the least double.
    runs = [("steep", steep, 1), ("gentle", steep / 2, 1)] + [("negative", steep, -1)] * plan.signed
    for label, rate, value in runs:
        depth = _depth(plan, rate, value)
        ending = (_tail(plan, rate) // 2, np.array([[0, 1, 1], [0, 1, 1]]))
        yield Draft(label, blocks((depth, [value] * 3), ending), rate, 0)


def comeback(plan: Plan) -> Drafts:
    settings, rate = plan.template, _steep_rate(plan)
    if settings.algorithm == "halving" or plan.n == 1:
        return
    depth = _depth(plan, rate)
    back = depth + _tail(plan, rate)
    if not settings.lazy:
        yield Draft("last", blocks((depth, [0, 1]), (back, [1, 0])), rate, 0)
        if not plan.rate_is_pinned:
            yield Draft("first", blocks((depth, [1, 0, 0]), (back, [0, 1, 1])), rate, 1)
    elif plan.n != 2:  # two lazy weights never part by more than one factor
        n = min(plan.n or 4, 4)
        fall = (depth, _leaders_take_turns(n - 1, n))
        yield Draft("lazy", blocks(fall, (back, np.arange(n) < n - 1)), rate, 0)


# Sampling


def _held(
    plan: Plan, losers: Sequence[float] | Array, nats: float, days: int, rate: float = 1 / 2
) -> Array:
    """The weights part by about so many nats, and then stay as they are."""
    parting = plan.days_to_move(nats, rate, most=2000)
    gaining = 1 - np.asarray(losers) if plan.template.gains else losers
    return blocks((parting, gaining), (days, np.zeros(len(losers))))


def equal_draws(plan: Plan) -> Drafts:
    for n, days in ((4, 1000), (3, 4000), (10, 1500)):
        yield Draft(f"n{n}", np.zeros((days, n)))


def unequal_draws(plan: Plan) -> Drafts:
    yield Draft("pair", _held(plan, [1, 0], 2, 6000))
    yield Draft("middle", _held(plan, [1, 0, 1], 1.5, 2500, 1 / 8), 1 / 8)
    yield Draft("rare", _held(plan, [0] + [1] * 7, 4.8, 2000))
    yield Draft("lopsided", _held(plan, [1, 1, 0, 1], 25, 3000))
    if plan.signed:
        yield Draft("negative", blocks((4, [0, -1]), (1500, [0, 0])))
    yield Draft("many", _held(plan, np.arange(plan.n or 300) < (plan.n or 300) * 0.9, 4, 80))


def moving_draws(plan: Plan) -> Drafts:
    yield Draft("pair", blocks((800, np.eye(2))))
    if plan.rate_is_pinned:  # a small step takes many more draws to show
        rounds = 1 + int(400 / max(plan.nats(1 / 2), 0.075) ** 2)
        yield Draft("patient", blocks((rounds, np.eye(2))))
    yield Draft("four", blocks((500, np.eye(4))))
    yield Draft("leaders", blocks((300, _leaders_take_turns(3, 3))))


def first_draws(plan: Plan) -> Drafts:
    yield Draft("n4", blocks((1, [1, 0, 0, 0]), (2, [0, 1, 1, 1])))


def levered_draws(plan: Plan) -> Drafts:
    """Weights that balance only under the right rule, which lets samples alone show the rule."""
    crowd = np.arange(plan.n or 24) > 0
    lead = plan.days_to_move(np.log(max(2, crowd.sum())), 1 / 2, most=2000)
    yield Draft("crowd", blocks((lead, crowd), (700, np.array([~crowd, crowd]))))
    if not plan.template.takes_advice:
        lead = plan.days_to_move(200, 1 / 2, most=4000) if plan.rate_is_pinned else 40
        quarters = round(lead * min(10, plan.nats(1 / 2) / max(plan.nats(1 / 2, 1 / 4), 1e-300)))
        yield Draft("balance", blocks((lead, [1, 0]), (quarters, [0, 1 / 4]), (1000, [0, 0])))


def _race(plan: Plan, n: int, rate: float) -> Array:
    """One expert overtakes a crowd, and goes on until it is well ahead."""
    crowd = np.arange(plan.n or n) > 0
    days = plan.days_to_move(np.log(len(crowd)) + 3, rate, most=2000)
    return blocks((days, ~crowd if plan.template.gains else crowd))


def races(plan: Plan) -> Drafts:
    """How long one expert takes to overtake a crowd shows the rate, even in a sampled total."""
    for label, n, rate in (("steep", 64, 1 / 2), ("gentle", 6, 1 / 8)):
        yield Draft(label, _race(plan, n, rate), rate)


def close_races(plan: Plan) -> Drafts:
    """The rules part by about η/2 of the rate. Above this range other cases show that, and below it
    no affordable number of races would.
    """
    if plan.rate_is_pinned and 0.04 < plan.nats(1 / 2) < 0.4:
        yield Draft("crowd", _race(plan, 14, 1 / 2))
