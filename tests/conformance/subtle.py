"""Implementations in whole-array NumPy, quick on long runs, with a place for each slip."""

import numpy as np


def same(values):
    return values


def sums(steps):
    return np.cumsum(np.vstack([0 * steps[:1], steps[:-1]]), axis=0)


def reset_on(day):
    return lambda steps: sums(steps) - (np.arange(len(steps)) >= day)[:, None] * steps[:day].sum(0)


def losing(day):
    return lambda steps: sums(steps * (np.arange(1, len(steps) + 1) != day)[:, None])


def daily(adjust):
    """`adjust` changes each day's logarithms, of which the greatest is 0."""

    def accumulate(steps):
        logs = np.zeros_like(steps)
        for day, step in enumerate(steps[:-1]):
            moved = logs[day] + step
            logs[day + 1] = adjust(moved - moved.max())
        return logs

    return accumulate


def uniform(generator, days):
    return generator.random(days)


def giving(
    field,
    *,
    cost=same,
    rate=same,
    accumulate=sums,
    count=same,
    linear=None,
    tie=None,
    odds=same,
    draw=uniform,
):
    """`count` changes the counters of mistakes, and `odds` the shares that are drawn from.

    `tie` gives a case's votes on ties, and `draw` a point of [0, 1) for each day.
    """

    def answer(case):
        votes, advised = "beta" in case, "advice" in case
        eta = rate(1 - case["beta"] if votes else case["eta"])
        if advised:
            advice, came = np.array(case["advice"]), np.array(case["outcomes"])
            costs = 1.0 * (advice != came[:, None])
            logs = count(accumulate(cost(costs))) * np.log1p(-eta)
        else:
            costs = np.array(case["costs"])
            is_linear = case["algorithm"] == "mwu" if linear is None else linear
            logs = accumulate(np.log1p(-eta * cost(costs)) if is_linear else -eta * cost(costs))
        shares = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        points = draw(np.random.default_rng(case["seed"]), len(shares))[:, None]
        choices = (odds(shares).cumsum(axis=1)[:, :-1] <= points).sum(axis=1)
        fields = {"probabilities": shares, "choices": choices}
        fields["expected_costs"] = (shares * costs).sum(axis=1)
        fields["expected_cost"] = float(fields["expected_costs"].sum())
        if advised:
            said = advice[np.arange(len(advice)), choices]
            if votes:
                lead = (shares * (2 * advice - 1)).sum(axis=1)
                said = np.where(abs(lead) < 1e-12, tie(case) if tie else 1, lead > 0)
            fields |= {"predictions": said, "mistakes": int((said != came).sum())}
        return {name: fields[name] for name in field.split()}

    return answer
