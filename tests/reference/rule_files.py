"""Rule files as users write them, each with separate mpmath code for its probabilities."""

from mpmath import mp

HEAD = "import numpy as np\n\n"
PLAIN = """
def start(ones):
    return ones


def probabilities(state):
    return state / state.sum()

"""

SHARE = f"""{HEAD}{PLAIN}
def update(state, costs, n, eta, alpha):
    moved = state * np.exp(-eta * costs)
    return alpha * moved.mean() + (1 - alpha) * moved
"""

OPTIMISTIC = f"""{HEAD}
def start(ones):
    return np.zeros_like(ones), np.zeros_like(ones)


def probabilities(state, eta):
    totals, latest = state
    guess = totals + latest
    weights = np.exp(-eta * (guess - guess.min()))
    return weights / np.sum(weights)


def update(state, costs):
    return state[0] + costs, costs
"""

FLOOR = f"""{HEAD}
def normalised(weights):
    return weights / weights.sum()


def start(ones, n):
    return ones / n


def probabilities(state):
    return state


def update(state, costs, eta, floor=0.01):
    state *= np.exp(-eta * costs)
    return normalised(np.maximum(normalised(state), floor))
"""

FALLING = f"""{HEAD}
def start(ones):
    return 0 * ones


def probabilities(state):
    return np.exp(state) / np.exp(state).sum()


def update(state, costs, t, eta):
    state = state - eta / t**0.5 * costs
    return state - state.max()
"""

LINEAR = f"""{HEAD}{PLAIN}
def update(state, costs, eta):
    state = state * (1 - eta * costs)
    return state / sum(state)
"""


def _normalised(weights):
    whole = mp.fsum(weights)
    return [weight / whole for weight in weights]


def _hedged(weights, costs, eta):
    return _normalised([w * mp.exp(-eta * c) for w, c in zip(weights, costs, strict=True)])


def share(rows, eta, alpha):
    n = len(rows[0])
    yield (p := [mp.one / n] * n)
    for costs in rows:
        yield (p := [(1 - alpha) * each + alpha / n for each in _hedged(p, costs, eta)])


def optimistic(rows, eta):
    yield (p := _normalised([1] * len(rows[0])))
    for costs in rows:
        p = _hedged(p, costs, eta)
        yield _hedged(p, costs, eta)


def floor(rows, eta, floor=None):
    yield (p := _normalised([1] * len(rows[0])))
    for costs in rows:
        least = mp.one / 100 if floor is None else floor
        yield (p := _normalised([max(each, least) for each in _hedged(p, costs, eta)]))


def falling(rows, eta):
    yield (p := _normalised([1] * len(rows[0])))
    for day, costs in enumerate(rows, 1):
        yield (p := _hedged(p, costs, eta / mp.sqrt(day)))


RULES = {
    "share": (SHARE, share, {"eta": "2", "alpha": "0.01"}),
    "optimistic": (OPTIMISTIC, optimistic, {"eta": "0.7"}),
    "floor": (FLOOR, floor, {"eta": "1.5"}),
    "falling": (FALLING, falling, {"eta": "1"}),
}
