"""The tables of the group `logic`: runs on which any correct float64 code is right."""

import math
from itertools import product

import numpy as np

from proofs.conformance.suite.patterns import (
    RATES,
    Draft,
    Drafts,
    close_splits,
    leaders_take_turns,
    random_table,
)
from proofs.conformance.suite.plan import GRID, Plan, fine_noise, noise
from proofs.search.adversaries import stretches
from reference.feedback import wrong

SIZES = (
    *range(2, 66),
    96,
    100,
    192,
    200,
    384,
    500,
    1000,
    3000,
    *(2**power + step for power in range(7, 13) for step in (-1, 0, 1)),
)


def day_one(plan: Plan) -> Drafts:
    for n in (2, 3, 5, 10):
        yield Draft(f"n{n}", stretches((1, np.arange(n) % 2)), 1 / 4)


def each_expert(plan: Plan) -> Drafts:
    for n in (2, 3, 4, 7):
        marks = np.eye(min(plan.n or n, 100), plan.n or n)
        yield Draft(f"alone-n{n}", stretches((3, marks)), 1 / 4)
        yield Draft(f"spared-n{n}", stretches((3, 1 - marks)))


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
                yield Draft(label, wrong(rows[:, :n], rows[:, n:]), 1 / 2, rows[:, n])
            else:
                yield Draft(label, rows, 1 / 4)


def one_expert(plan: Plan) -> Drafts:
    if plan.n is None:
        yield Draft("0", stretches((1, [0])))
        yield Draft("1", stretches((2, [1])))
        yield Draft("random", random_table(plan, "one expert", 12, 1), 1 / 4)


def reversal(plan: Plan) -> Drafts:
    for days, rate in ((1, 1 / 4), (2, 1 / 4), (5, 1 / 2), (12, 3 / 8), (40, 1 / 2)):
        yield Draft(str(days), stretches((days, [0, 1]), (days + 4, [1, 0])), rate)


def equal_costs(plan: Plan) -> Drafts:
    levels = [0, 1] + [0.5] * (not plan.template.takes_advice) + [-1] * plan.signed
    for level in levels:
        yield Draft(str(level), stretches((1, [0, 1, 1]), (50, [level] * 3), (6, [1, 0, 1])))


def fine_costs(plan: Plan) -> Drafts:
    if not plan.template.takes_advice:
        for name, row in (("least", [0, 1]), ("half", [GRID / 2, GRID / 2 + 1])):
            yield Draft(name, stretches((20, np.array(row) / GRID)))
        yield Draft("most", stretches((20, [1, 1 - 1 / GRID])))
        yield Draft("steps", stretches((6, np.arange(9) / 8)), 1 / 4)


def rates(plan: Plan) -> Drafts:
    if not plan.rate_is_pinned:
        for steps in (1, 64, 655, 6554, 21845, 32767):
            yield Draft(str(steps), random_table(plan, "rates", 16, 4), steps / GRID)
        for rate in (1e-6, 1e-8, 0.4999999):
            yield Draft(str(rate), stretches((100, [0, 1, 1])), rate)
        if not (plan.template.votes or plan.is_lean):
            yield Draft("9e-11", stretches((300, [0, 1, 1])), 9e-11)
    elif not plan.template.votes and 5e-7 < (step := plan.nats(1 / 2)) < 1e-4:
        # The rules part by about η² a day, which has to add up to more than the tolerance.
        yield Draft("patient", stretches((math.ceil(5e-8 / step**2), [0, 1])))


def digits(plan: Plan) -> Drafts:
    """Numbers that need all 53 bits, repeated until the last ones add up."""
    for index, rate in enumerate(0.05 + 0.45 * fine_noise("digits", 4)):
        table = random_table(plan, f"digits {index}", 24, 3 + index)
        if not plan.template.takes_advice:
            table = fine_noise(f"digits {index}", *table.shape)
            table = 2 * table - 1 if plan.signed else table
            first, second = table[0, :2]
            level = np.array([[first, (first + second) / 2], [second, (first + second) / 2]])
            yield Draft(f"level-{index}", stretches((25, level), (6, [0, 1])))
        yield Draft(str(index), table, rate)
    for rate in (0.001, 0.0010000001) * (not (plan.rate_is_pinned or plan.exact)):
        yield Draft(
            f"rate-{rate}", stretches((200, [0, 1])), rate, part=1e-6
        )  # a cache may confuse them
    yield from _outweighing(plan, (2, 2), (3, 2), (2, 3))


def _slow_digits(plan: Plan) -> Drafts:
    return _outweighing(plan, (2, 90), (2, 300), (2, 1200))


def _outweighing(plan: Plan, *sizes: tuple[int, int]) -> Drafts:
    """On the last day one expert of weight 1 faces k of weight βᵐ, and kβᵐ is all but 1."""
    if plan.template.votes and not plan.rate_is_pinned:
        for (k, m), (side, sign) in product(sizes, (("above", 1), ("below", -1))):
            beta = k ** (-1 / m) * (1 + sign * 9e-9 / m)
            yield Draft(f"{k}-{m}-{side}", stretches((m + 1, np.arange(k + 1) > 0)), 1 - beta)


def tiny_costs(plan: Plan) -> Drafts:
    if not plan.template.takes_advice:
        for cost in (9e-5, 9e-6, 9e-7, 9e-8, 9e-9, 9e-10):
            yield Draft(f"{cost:.0e}", stretches((50, [0, cost]), (6, [0, 1])))
        yield Draft("second-order", stretches((400, [0, 1.9e-5]), (6, [0, 1])))
        yield Draft("half", stretches((1, [0.5, 0.5]), (200, [0.5, 0.500000004]), (12, [0, 1])))
        yield Draft("whole", stretches((50, [0.999999991, 1]), (6, [0, 1])))
        if not plan.exact:
            yield Draft(
                "halves", stretches((1, np.outer(0.5 ** np.arange(130), [0, 1])), (6, [0, 1]))
            )
        yield Draft("last-bit", stretches((2, [1 - 2**-53, 0.5 + 2**-53, 0.5 - 2**-54])))
        yield Draft("1e-300", stretches((1, [0, 1e-300]), (2, [0, 1])))


def large_rates(plan: Plan) -> Drafts:
    if not plan.rate_is_pinned:
        for rate in (
            (1, 0.9999999, 2, 5, 37.5, 1000) if plan.takes_any_rate else (3 / 4, 7 / 8, 127 / 128)
        ):
            yield Draft(str(rate), random_table(plan, "large rates", 24, 5), rate)
        yield from (
            ()
            if plan.n or plan.exact
            else _outweighing(plan, (2, 1), (3, 1), (10, 1), (130, 1), (3000, 1))
        )


def extremes(plan: Plan) -> Drafts:
    """A rate of 0, and any other number at the ends of its range and just above the lower one."""
    reversal = stretches((70, [0, 1]), (80, [1, 0]))
    if not plan.rate_is_pinned:
        yield Draft("rate-0", stretches((3, [0, 1, 1]), (3, [1, 0, 0])), 0)
    if plan.draws and not plan.rate_is_pinned:  # weights that never move, and draws that must
        yield Draft("rate-0-draws", stretches((400, [0, 1])), 0, 0)
    if plan.varies_other_numbers:
        for part in (0, 1e-12, 1e-9, 1):
            yield Draft(f"part-{part}", np.tile(reversal, 1 if plan.exact else 18), part=part)
        if not plan.exact:  # far below any constant that code may take for "as good as 0"
            yield Draft("part-1e-80", stretches((420, [0, 1]), (430, [1, 0])), part=1e-80)


def ties(plan: Plan) -> Drafts:
    if plan.template.votes:
        for outcome in (0, 1):
            yield Draft(f"pair-{outcome}", stretches((6, 1 - np.eye(2))), outcomes=outcome)
            one_against_two = stretches((1, [0, 1, 1]), (1, [1, 0, 0]), (1, [0, 1, 1]))
            yield Draft(f"three-{outcome}", one_against_two, outcomes=outcome)
            if plan.n:  # an odd number of experts ties only once some no longer count
                fading = (plan.days_to_move(45, 1 / 2, most=5000), [0, 0, 1])
                yield Draft(f"faded-{outcome}", stretches(fading, (1, [0, 1, 1])), outcomes=outcome)


def near_ties(plan: Plan) -> Drafts:
    """Two leaders are level every other day, and an ever lighter third expert settles the vote."""
    if plan.template.votes and math.isfinite(plan.nats(1 / 2)):
        for rate, outcome in product((1 / 2, 1 / 4), (0, 1)):
            rounds = plan.days_to_move(18, rate, most=2000)
            table = stretches((rounds, leaders_take_turns(2, plan.n or 3)))
            yield Draft(f"{rate}-{outcome}", table, rate, outcome)


def close_votes(plan: Plan) -> Drafts:
    if plan.template.votes:
        for index, (n, rate) in enumerate(product((5, 9, 16), RATES[:4])):
            spared = noise(f"spared {index}", 40) < index % 2 / 3
            table = close_splits(plan, str(index), np.ones(plan.n or n), spared, rate)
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
                    yield Draft(f"{name}-n{n}", stretches((1, wrong), (1, ~wrong)))


def sizes(plan: Plan) -> Drafts:
    """Vectorised code treats the experts in blocks, and the last few apart."""
    for n in () if plan.n else SIZES:
        if plan.is_slow and n > 65 and n % 4 != 1:
            continue
        if plan.template.votes:
            most = np.arange(n) <= n // 2
            # Every expert is wrong once, and the votes that follow show what that did to it.
            opening = stretches((1, most), (1, most[::-1]))
            weights = np.exp(-min(plan.nats(1 / 4), 50) * opening.sum(axis=0))
            splits = close_splits(plan, f"size {n}", weights, np.zeros(10), 1 / 4)
            yield Draft(f"n{n}", stretches((1, opening), (1, splits)), 1 / 4)
        else:
            odd = np.arange(n) % 2
            table = random_table(plan, f"size {n}", 2, n)
            table = stretches((1, odd), (1, table[0]), (1, 1 - odd), (1, table[1]))
            yield Draft(f"n{n}", table[1:3] if plan.is_slow and n > 65 else table)


def lengths(plan: Plan) -> Drafts:
    """Days are treated in batches too. In a square table, rows can be taken for columns."""
    for days in () if plan.days else SIZES:
        if days <= (33 if plan.is_lean else 1025) and days * (plan.n or 1) <= 3100:
            n = plan.n or (days if days <= 20 or days in (33, 64, 100) else 3)
            yield Draft(f"t{days}", random_table(plan, f"length {days}", days, n), 1 / 8)


def widened(plan: Plan) -> Drafts:
    """The cases that turn on a narrow margin again, with each expert many times over."""
    cells = 25_000 if plan.template.votes else 4000
    families = (day_one, ties, near_ties, digits, _slow_digits, tiny_costs, fine_costs)
    for family in () if plan.n or plan.is_lean else families:
        for draft in family(plan):
            n = 1100 if draft.label == "level-0" else min(300, cells / len(draft.table))
            copies = math.ceil(n / draft.table.shape[1])
            label = f"{family.__name__.strip('_').replace('_', '-')}-{draft.label}"
            yield draft._replace(label=label, table=np.tile(draft.table, copies))

    if plan.template.votes and not (plan.n or plan.is_lean or plan.rate_is_pinned):
        for outcome in (0, 1):  # experts who are each far too light to count, but do together
            table = stretches((38, leaders_take_turns(2, 300)))
            yield Draft(f"faint-crowd-{outcome}", table, 1 / 2, outcome)
        table[:12, 2] = 0  # and now one who is barely heavy enough outweighs them all
        yield Draft(
            "faint-crowd-outweighed", stretches((1, table), (1, np.eye(300)[[0, 2]].sum(0)))
        )


def outcomes(plan: Plan) -> Drafts:
    """Twins that end in a tie, and differ in the last outcome alone. No vote is right in both."""
    if not plan.template.votes:
        return
    for index in range(128):
        n = plan.n or (2, 4, 34)[index // 3 % 3]
        # An odd number of experts ties only once the last no longer counts.
        fading = n % 2 * plan.days_to_move(45, 1 / 2, most=2000)
        before = stretches((fading, np.arange(n) == n - 1), (index % 3, np.zeros(n)))
        says_up = (np.arange(n) + index // 4) % 2
        for outcome in (0, 1):
            table = stretches((1, before), (1, says_up != outcome))
            came = np.append(noise(f"outcomes {index}", len(before)) < 1 / 2, outcome)
            yield Draft(f"{index}-{outcome}", table, outcomes=came, twin=f"{index}-0")
