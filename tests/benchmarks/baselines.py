"""Plain float64 runs in NumPy, as fast as we can write them: by day, and on the whole matrix.

They check no input and bound no error. They do rescale, since without that the weights underflow
on these sizes and the answers are wrong.
"""

import math

import numpy as np

from reference import tuned_rate

CHUNK = 64  # days between rescalings, whose factors are worked out together


def _chunks(table):
    return (table[first : first + CHUNK] for first in range(0, len(table), CHUNK))


def _wrong(advice, outcomes):
    return advice != outcomes[:, None]


def _paying_loop(costs, factors_of):
    ones = np.ones(costs.shape[1])
    weights, paid = ones.copy(), 0.0
    for chunk in _chunks(costs):
        chunk = chunk.astype(float, copy=False)
        for day, factors in zip(chunk, factors_of(chunk), strict=True):
            paid += weights.dot(day) / weights.dot(ones)
            weights *= factors
        weights /= weights.max()
    return paid


def _weights_from_logs(logs):
    """Each day's weights, the largest being 1, from the logarithms of all but the last day."""
    weights = np.zeros((len(logs) + 1, logs.shape[1]))
    np.cumsum(logs, axis=0, out=weights[1:])
    weights -= weights.max(axis=1, keepdims=True)
    return np.exp(weights, out=weights)


def _paid(weights, costs):
    return (np.einsum("ti,ti->t", weights, costs) / (weights @ np.ones(costs.shape[1]))).sum()


def mwu_loop(costs, eta):
    return _paying_loop(costs, lambda chunk: 1 - eta * chunk)


def mwu_matrix(costs, eta):
    """One `cumprod`, of factors divided by their typical size so that they stay in range."""
    typical = np.exp(np.log1p(-eta * costs[:: max(1, costs.size // 50_000) | 1]).mean())
    weights = np.empty(costs.shape)
    weights[0] = 1
    np.multiply(costs[:-1], -eta / typical, out=weights[1:])
    weights[1:] += 1 / typical
    return _paid(np.cumprod(weights, axis=0, out=weights), costs)


def hedge_loop(costs, eta):
    return _paying_loop(costs, lambda chunk: np.exp(-eta * chunk))


def hedge_matrix(costs, eta):
    return _paid(_weights_from_logs(-eta * costs[:-1]), costs)


def anytime_loop(costs, eta):
    totals, paid = np.zeros(costs.shape[1]), 0.0
    rates = -eta / np.sqrt(np.arange(1, len(costs) + 1))[:, None]
    for chunk, rate in zip(_chunks(costs), _chunks(rates), strict=True):
        logs = np.empty(chunk.shape)
        logs[0] = totals
        for before, day, after in zip(logs, chunk, logs[1:], strict=False):
            np.add(before, day, after)
        totals = logs[-1] + chunk[-1]
        totals -= totals.min()
        logs *= rate
        paid += _paid(np.exp(logs, out=logs), chunk)
    return paid


def anytime_matrix(costs, eta):
    logs = np.zeros(costs.shape)
    np.cumsum(costs[:-1], axis=0, out=logs[1:])
    logs -= logs.min(axis=1, keepdims=True)
    logs *= -eta / np.sqrt(np.arange(1, len(costs) + 1))[:, None]
    return _paid(np.exp(logs, out=logs), costs)


def share_loop(costs, eta, alpha):
    n = costs.shape[1]
    rows, paid = np.ones((CHUNK + 1, n)), 0.0
    portions = np.full(n, alpha / n / (1 - alpha))
    for chunk in _chunks(costs):
        rows[0] = rows[-1] / rows[-1].max()
        for before, factors, after in zip(rows, np.exp(-eta * chunk), rows[1:], strict=False):
            np.multiply(before, factors, after)
            after += after.dot(portions)
        paid += _paid(rows[: len(chunk)], chunk)
    return paid


def ewa_loop(forecasts, outcomes, eta):
    ones = np.ones(forecasts.shape[1])
    weights, blends = ones.copy(), []
    for chunk, ends in zip(_chunks(forecasts), _chunks(outcomes), strict=True):
        all_factors = np.exp(-eta * (chunk - ends[:, None]) ** 2)
        for day, factors in zip(chunk, all_factors, strict=True):
            blends.append(weights.dot(day) / weights.dot(ones))
            weights *= factors
        weights /= weights.max()
    return ((blends - outcomes) ** 2).sum()


def ewa_matrix(forecasts, outcomes, eta):
    weights = _weights_from_logs(-eta * (forecasts[:-1] - outcomes[:-1, None]) ** 2)
    blends = np.einsum("ti,ti->t", weights, forecasts) / (weights @ np.ones(forecasts.shape[1]))
    return ((blends - outcomes) ** 2).sum()


def rwm_loop(advice, outcomes, eta):
    return mwu_loop(_wrong(advice, outcomes), eta)


def rwm_matrix(advice, outcomes, eta):
    return mwu_matrix(_wrong(advice, outcomes), eta)


def _doubling(play, costs):
    lengths = [1 << power for power in range(len(costs).bit_length())]
    return sum(
        play(costs[length - 1 : 2 * length - 1], float(tuned_rate(costs.shape[1], length)))
        for length in lengths
    )


def doubling_loop(costs):
    return _doubling(mwu_loop, costs)


def doubling_matrix(costs):
    return _doubling(mwu_matrix, costs)


def _mistakes(leads, outcomes):
    """A lead is the weight that is right less the weight that is wrong. A tie predicts up."""
    return int(np.count_nonzero((leads < 0) | (leads == 0) & (outcomes == 0)))


def _sides(wrong):
    return 1 - 2 * wrong.view(np.int8)


def wm_loop(advice, outcomes, beta, lazy=False):
    weights, leads = np.ones(advice.shape[1]), []
    for chunk, ends in zip(_chunks(_wrong(advice, outcomes)), _chunks(outcomes), strict=True):
        sides = _sides(chunk).astype(float)
        all_factors = sides * ((1 - beta) / 2)
        all_factors += (1 + beta) / 2
        for day, factors, up in zip(sides, all_factors, ends.tolist(), strict=True):
            leads.append(lead := weights.dot(day))
            if not lazy or lead < 0 or (lead == 0 and not up):
                weights *= factors
        weights /= weights.max()
    return _mistakes(np.array(leads), outcomes)


def lazy_loop(advice, outcomes, beta):
    """Each day hangs on the votes before it, so there is no way on the whole matrix."""
    return wm_loop(advice, outcomes, beta, lazy=True)


def wm_matrix(advice, outcomes, beta):
    wrong = _wrong(advice, outcomes)
    levels = np.zeros(wrong.shape, np.int32)
    levels[1:] = wrong[:-1]
    np.cumsum(levels, axis=0, out=levels)
    levels -= levels.min(axis=1, keepdims=True)
    powers = beta ** np.arange(-700 / math.log(beta))
    weights = powers.take(levels, mode="clip")
    return _mistakes(np.einsum("ti,ti->t", weights, _sides(wrong)), outcomes)


def halving_loop(advice, outcomes):
    return wm_loop(advice, outcomes, 0.0)


def halving_matrix(advice, outcomes):
    wrong = _wrong(advice, outcomes)
    weights = np.ones(wrong.shape)
    weights[1:] = ~wrong[:-1]
    np.cumprod(weights, axis=0, out=weights)
    return _mistakes(np.einsum("ti,ti->t", weights, _sides(wrong)), outcomes)
