"""The tables of the group `sampling`, on which draws show the weights behind them."""

import math
from collections.abc import Sequence

import numpy as np

from proofs.conformance.suite.patterns import (
    Draft,
    Drafts,
    leaders_take_turns,
    random_table,
)
from proofs.conformance.suite.plan import GRID, Plan, noise
from proofs.conformance.suite.rates import Array, Motion, log_steps, trial_run
from proofs.conformance.suite.spells import Dice
from proofs.conformance.suite.sweeps import levelling
from proofs.search.adversaries import stretches
from reference.arithmetic import floats
from reference.feedback import Day

_EVIDENCE = 170  # nats expected against a wrong rate, where about 45 raise an alarm


def _held(
    plan: Plan, losers: Sequence[float] | Array, nats: float, days: int, rate: float = 1 / 2
) -> Array:
    """The weights part by about so many nats, and then stay as they are."""
    parting = plan.days_to_move(nats, rate, most=2000)
    return stretches(
        (parting, _gained(plan, np.asarray(losers, float))), (days, np.zeros(len(losers)))
    )


def equal_draws(plan: Plan) -> Drafts:
    for n, days in ((4, 1000), (3, 4000), (10, 1500)):
        yield Draft(f"n{n}", np.zeros((days, n)))


def unequal_draws(plan: Plan) -> Drafts:
    yield Draft("pair", _held(plan, [1, 0], 2, 6000))
    yield Draft("middle", _held(plan, [1, 0, 1], 1.5, 2500, 1 / 8), 1 / 8)
    yield Draft("rare", _held(plan, [0] + [1] * 7, 4.8, 2000))
    yield Draft("lopsided", _held(plan, [1, 1, 0, 1], 25, 3000))
    if plan.signed:
        yield Draft("negative", stretches((4, [0, -1]), (1500, [0, 0])))
    yield Draft("many", _held(plan, np.arange(plan.n or 300) < (plan.n or 300) * 0.9, 4, 80))


def _shaped(plan: Plan, depths: Array, days: int, rate: float, part: float) -> Array:
    """Days that put the experts so many nats behind, and then keep them there."""
    settings = plan.settings(len(depths), rate, part)
    opening = levelling(settings, depths)[:2000]  # as for weights that were so far ahead
    if settings.takes_advice:  # a prediction shows who was drawn only if the advice differs
        light = depths > depths.mean() if depths.any() else np.arange(len(depths)) < len(depths) / 2
        return stretches((1, opening), (days // 2, np.array([light, ~light])))
    if plan.motion is not Motion.OTHER or plan.is_slow:
        return stretches((1, opening), (days, 0 * depths))
    # Where the past fades, costs make up for it. A run of faint costs shows how fast it does.
    day = np.arange(1, len(opening) + days + 1)
    shares = trial_run(settings, 2**-20, days=len(day)).probabilities()[1:]
    leads = np.log(shares[:, 0] / shares[:, 1]).clip(1e-300) / day
    fresh = plan.nats(rate) * 2**-20
    totals = np.minimum(day[:, None], np.outer(fresh / leads, opening.sum(axis=0)))
    return np.asarray(np.diff(np.round(totals * 256) / 256, axis=0, prepend=0).clip(0, 1))


def rare_draws(plan: Plan) -> Drafts:
    """Experts who share less than 1/10,000 of the weight, and should be drawn some seven times."""
    if 1 < (n := plan.n or 2) <= 8 and not plan.is_slow:
        depths = (np.arange(n) > 0) * (9.25 + math.log(n - 1))
        if not (plan.n or plan.template.takes_advice):  # and one whom only a draw of 0 takes
            depths = np.append(22, depths)
        rate = 1 / 8 if plan.motion is Motion.PRODUCT else 1 / 2
        repeats = 12 if plan.motion is Motion.MIXED else 1
        table = _shaped(plan, depths, 72_000 // repeats, rate, 1e-10)
        yield Draft("pair", table, rate, repeats=repeats, part=1e-10)
        if not plan.n:  # a draw that is clipped misses the ends of the list
            table = _shaped(plan, np.array([7.9, 0, 7.7]), 4000, rate, 1e-10)
            yield Draft("ends", table, rate, repeats=4, part=1e-10)


def moving_draws(plan: Plan) -> Drafts:
    yield Draft("pair", stretches((800, np.eye(2))))
    if plan.rate_is_pinned:  # a small step takes many more draws to show
        rounds = 1 + int(400 / max(plan.nats(1 / 2), 0.075) ** 2)
        yield Draft("patient", stretches((rounds, np.eye(2))))
    yield Draft("four", stretches((500, np.eye(4))))
    yield Draft("leaders", stretches((300, leaders_take_turns(3, 3))))


def first_draws(plan: Plan) -> Drafts:
    yield Draft("n4", stretches((1, [1, 0, 0, 0]), (2, [0, 1, 1, 1])))


def levered_draws(plan: Plan) -> Drafts:
    """Weights that balance only under the right rule, which lets samples alone show the rule."""
    crowd = np.arange(plan.n or 24) > 0
    lead = plan.days_to_move(np.log(max(2, crowd.sum())), 1 / 2, most=2000)
    rounds = 100 if plan.is_slow else 700
    yield Draft(
        "crowd",
        stretches((lead, crowd), (rounds, np.array([~crowd, crowd]))),
        repeats=700 // rounds,
    )
    if plan.is_slow:  # a user's rule may differ from ours just in how it takes the last day
        yield Draft("seesaw", stretches((100, np.array([[0, 1], [1, 0]]))), repeats=20)
    if not plan.template.takes_advice:
        lead = plan.days_to_move(200, 1 / 2, most=4000) if plan.rate_is_pinned else 40
        quarters = round(lead * min(10, plan.nats(1 / 2) / max(plan.nats(1 / 2, 1 / 4), 1e-300)))
        yield Draft("balance", stretches((lead, [1, 0]), (quarters, [0, 1 / 4]), (1000, [0, 0])))


def _levelled(plan: Plan, table: Array, rate: float = 1 / 2, days: int = 200) -> Array:
    """The table, then plain days that bring the weights level again, and then days to draw on."""
    settings = plan.settings(table.shape[1], rate)
    plain = levelling(settings, log_steps(settings, table).sum(axis=0))
    return stretches((1, table), (1, plain), (days, np.zeros(table.shape[1])))


def varied_draws(plan: Plan) -> Drafts:
    """Each kind of cost, for so long that a slight slip in it leaves the weights far from level."""
    if plan.template.takes_advice:
        return
    pairs = [(1, 1 / 2), (1, 0.9), (0.75, 0.25), (0.54, 0.46), (0.504, 0.496)]
    pairs += [(0.1, 0), (0.009, 0), (0.0009, 0)]
    if plan.signed:
        pairs += [(-a, -b) for a, b in pairs] + [(1, -1), (-1, 0), (0.01, -0.01)]
    # Many experts leave a case few days, and those must reach to the level end.
    most = min(250 if plan.is_slow else 5000, math.ceil(120_000 / (plan.n or 1)))
    for pair in pairs:
        days = plan.days_to_move(150, 1 / 2, max(pair, key=abs), most=most)
        camps = np.resize(pair, plan.n or (34 if days < 500 and not plan.is_slow else 2))
        yield Draft("_".join(map(str, pair)), _levelled(plan, stretches((days, camps))))
    for n in (5,) if plan.is_slow else (5, 70):
        days = plan.days_to_move(120, 1 / 2, most=300)
        table = random_table(plan, f"varied {n}", days, min(plan.n or n, 100))
        yield Draft(f"random-n{n}", _levelled(plan, table * np.linspace(0.3, 1, table.shape[1])))


def runaway(plan: Plan) -> Drafts:
    """A total of mistakes that should stop growing."""
    if plan.template.takes_advice and not (plan.n or plan.days):
        yield Draft("n3", stretches((20_000, [0, 1, 1])))


def large_rate_draws(plan: Plan) -> Drafts:
    if plan.rate_is_pinned:
        return
    if plan.takes_any_rate:
        for rate, cost in ((5, 1 / 2), (1000, 1 / 400), (1000, 9e-6)):
            days = round(2.5 / rate / cost)
            yield Draft(
                f"{rate}-{cost}", stretches((days, [0, cost]), (500, [0, 0])), rate, repeats=4
            )
        if plan.motion is Motion.OTHER:  # a rate that falls is most in doubt on the first days
            crowd = np.arange(plan.n or 128) > 0
            totals = np.log(max(2, crowd.sum())) * np.sqrt(np.arange(2, 8)) / 16
            table = np.outer(np.diff(np.round(totals * GRID) / GRID, prepend=0), crowd)
            yield Draft("early", _gained(plan, table), 16, repeats=80)
    else:
        for steep in (3 / 4, 127 / 128):
            yield Draft(str(steep), _race(plan, 128, steep), steep, repeats=150)
        # A gentler rate would put the same errors on both kinds of day, and they would cancel.
        if plan.template.takes_advice:
            table = stretches((2, [0, 1]), (4000, np.array([[0, 1], [1, 0]])))
            yield Draft("sure", table, 0.91)


def magnified_draws(plan: Plan) -> Drafts:
    """At so steep a rate, a slip in the fifth decimal of the costs decides who is drawn."""
    if plan.rate_is_pinned or plan.n or plan.days or plan.is_lean:
        return
    rate = 1000 if plan.takes_any_rate else 0.9999
    pairs = [(1, 0.9995), (0.50049, 0.49951), (0.300049, 0.299951), (0.50001, 0.5)]
    pairs += [(9e-4, 0), (9e-5, 0), (9e-6, 0)]
    for pair in () if plan.template.takes_advice else pairs:
        table = _levelled(plan, stretches((600, pair)), rate, 100)
        yield Draft("_".join(map(str, pair)), table, rate, part=1e-10)
    for n, days in ((40, 300), (130, 140), (603, 70), (2103, 24)):
        table = noise(f"magnified {n}", days, n)
        yield Draft(f"n{n}", table if plan.takes_any_rate else table.round(), rate, part=1e-10)


def _race(plan: Plan, n: int, rate: float, *, most: int = 2000) -> Array:
    """One expert overtakes a crowd, and goes on until it is well ahead."""
    crowd = np.arange(plan.n or n) > 0
    days = plan.days_to_move(np.log(len(crowd)) + 3, rate, most=most)
    return _gained(plan, stretches((days, crowd)))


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


def long_races(plan: Plan) -> Drafts:
    """Enough days of racing for a rate that is 10% off to show, even in a sampled total.

    Such a rate moves the finish by ln n/10η days, and a race's total has a variance of 1/η.
    """
    if plan.motion is not Motion.PRODUCT:
        return
    n = max(plan.n or 16, 2)
    nats = math.log(n) + 3
    days = _EVIDENCE * 200 * nats / math.log(n) ** 2
    rate = min(1 / 2, math.ceil(GRID * nats / min(days, plan.days or days)) / GRID)
    table = _race(plan, n, rate, most=math.ceil(days))
    yield Draft("crowd", table, rate, repeats=round(days / len(table)))


def steady_draws(plan: Plan) -> Drafts:
    """For a rule that forgets or slows down: a crowd pays whenever one expert's lead has shrunk."""
    if plan.motion is Motion.PRODUCT:
        return
    n, part = plan.n or 8, 1 / 4
    rule = plan.settings(n, 1 / 2, part).but(gains=False).on(floats)
    crowd = floats.vector(np.arange(n) > 0)
    repeats = 6 if plan.is_slow else 2
    table = np.zeros((min(plan.days or 36_000 // repeats, 1_000_000 // n), n))
    state = rule.start(floats.vector(rule.starting_weights), floats)
    with np.errstate(all="ignore"):
        for row in table:
            row[:] = crowd * (state.weights[0] < 0.85 * state.weights.total())
            state = rule.day(state, Day(floats.vector(row), 0), floats)
    yield Draft("crowd", _gained(plan, table), repeats=repeats, part=part, is_safe=True)


def sized_draws(plan: Plan) -> Drafts:
    """Whether the last expert is updated, and can be drawn, at each size."""
    sizes = (*range(2, 10), 17, 33) if plan.is_slow else (*range(2, 65), 128, 256, 512, 1024)
    for n in () if plan.n else sizes:
        last, days = np.arange(n) == n - 1, plan.days_to_move(math.log(n) + 5, 1 / 2, most=30)
        yield Draft(f"behind-n{n}", _gained(plan, stretches((days, np.ones(n)), (30, last))))
    for n in () if plan.n else (33, 65, 129, 257, 513, 1025)[: 4 if plan.is_slow else None]:
        days = plan.days_to_move(math.log(n), 1 / 2, most=30) + 24
        yield Draft(f"ahead-n{n}", _gained(plan, stretches((days, np.arange(n) < n - 1))))


def shaped_draws(plan: Plan) -> Drafts:
    """Each shape of the weights at each size, held still or rocking to and fro."""
    for n in (plan.n or 20,) if plan.n or plan.is_slow else (3, 9, 41, 171, 513):
        dice, rank = Dice(f"shapes {n}"), np.arange(n)
        days = min(1200, 24 + 12_000 // n) // (3 if plan.is_slow else 1)
        crowd = (rank > 0) * math.log(max(n - 1, 1))
        shapes = {
            "level": 0 * rank,
            "slope": 3 * rank / n,
            "power": np.log1p(rank),
            "leader": crowd + (rank > 0),
            "sure": crowd + (rank > 0) * math.log(max(days / 12, 1)),
        }
        shapes = {shape: depths[dice.order(np.zeros(n))] for shape, depths in shapes.items()}
        # Between 256 or 20 heavy experts, the light ones lie just where a coarse draw can land.
        shapes["comb"] = 10.0 * (rank % 2 == 0)
        for shape in ("level", "sure", "comb") if n > 500 else shapes:
            table = _shaped(plan, shapes[shape], days, 1 / 2, 1e-6)
            yield Draft(f"{shape}-n{n}", table, part=1e-6)
        half = dice.order(np.zeros(n)) < n / 2
        swing = np.repeat([half, ~half, ~half, half], 2, axis=0)
        yield Draft(f"rocking-n{n}", stretches((days // 8, swing)))
    tilt = np.arange(plan.n or 2) % 2 * 0.09
    if len(tilt) <= 20 and not plan.is_slow:
        yield Draft("tilt", _shaped(plan, tilt, 9000, 0.086, 1e-10), 0.086, part=1e-10)
    if not (plan.n or plan.is_slow):
        rank = np.arange(4097)
        for shape, depths in {"comb": 3.0 * (rank % 2 == 0), "slope": rank / 6000}.items():
            yield Draft(f"{shape}-n4097", _shaped(plan, depths, 12, 1 / 2, 1e-6), part=1e-6)


def _gained(plan: Plan, costs: Array) -> Array:
    return 1 - costs if plan.template.gains else costs
