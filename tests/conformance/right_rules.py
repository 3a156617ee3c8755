"""Correct rule files, each written in another way, by the algorithm that they are."""

ONES = "def start(ones): return ones\n"
ZEROS = "def start(ones): return np.zeros_like(ones)\n"
EVEN = "def start(ones, n): return ones / n\n"
NORMALISED = "def probabilities(state): return state / state.sum()\n"
AS_IT_IS = "def probabilities(state): return state\n"
SOFTMAX = """
def softmax(x):
    e = np.exp(x - x.max())
    return e / np.sum(e)
"""

RIGHT = {
    "hedge/raw": f"""{ONES}{NORMALISED}
def update(state, costs, eta): return state * np.exp(-eta * costs)
""",
    "hedge/normalised": f"""{EVEN}{AS_IT_IS}
def update(state, costs, eta):
    w = state / np.exp(costs * eta)
    return w / w.sum()
""",
    "hedge/shifted": f"""{ZEROS}
def probabilities(state): return np.exp(state) / np.exp(state).sum()
def update(state, costs, eta):
    logs = state - eta * costs
    return logs - np.max(logs)
""",
    "hedge/log_sum_exp": """
def start(ones, n): return -np.log(n) * ones
def probabilities(state): return np.exp(state)
def update(state, costs, eta):
    z = state - eta * costs
    top = z.max()
    return z - (top + np.log(np.exp(z - top).sum()))
""",
    "hedge/totals": f"""{ZEROS}
def probabilities(state, eta):
    w = np.exp(-eta * (state - state.min()))
    return w / w.sum()
def update(state, costs):
    state += costs
    return state
""",
    "hedge/regrets": f"""{ZEROS}{SOFTMAX}
def probabilities(state, eta): return softmax(eta * state)
def update(state, costs, eta): return state + probabilities(state, eta) @ costs - costs
""",
    "hedge/gains": f"""{ONES}{NORMALISED}
def update(state, costs, eta):
    state *= np.exp(eta) ** (1 - costs)
    state /= state.max()
    return state
""",
    "mwu/raw": f"""{ONES}{NORMALISED}
def update(state, costs, eta): return state - eta * state * costs
""",
    "mwu/log1p": f"""{ZEROS}{SOFTMAX}
def probabilities(state): return softmax(state)
def update(state, costs, eta): return state + np.log1p(-eta * costs)
""",
    "mwu/by_expected_cost": f"""{EVEN}{AS_IT_IS}
def update(state, costs, eta): return state * (1 - eta * costs) / (1 - eta * np.dot(state, costs))
""",
    "anytime/totals": f"""{ZEROS}{SOFTMAX}
def probabilities(state, eta, t): return softmax(-eta / np.sqrt(t) * state)
def update(state, costs): return state + costs
""",
    "anytime/own_counter": f"""{SOFTMAX}
def start(ones): return 0 * ones, 1
def probabilities(state, eta): return softmax(-state[0] * eta * state[1] ** -0.5)
def update(state, costs):
    totals, day = state
    return totals + costs, day + 1
""",
    "anytime/rescaled": f"""{ZEROS}{SOFTMAX}
def probabilities(state): return softmax(state)
def update(state, costs, eta, t): return state * np.sqrt(t / (t + 1)) - eta * costs / np.sqrt(t + 1)
""",
    "share/raw": f"""{ONES}{NORMALISED}
def update(state, costs, eta, alpha):
    kept = np.exp(-costs * eta) * state
    return kept + alpha * (kept.mean() - kept)
""",
    "share/normalised": f"""{EVEN}{AS_IT_IS}
def update(state, costs, n, eta, alpha):
    v = state * np.exp(-eta * costs)
    return alpha / n + (1 - alpha) * v / v.sum()
""",
    "share/logarithms": f"""{ZEROS}{SOFTMAX}
def probabilities(state): return softmax(state)
def update(state, costs, n, eta, alpha):
    return np.log((1 - alpha) * softmax(state - eta * costs) + alpha / n)
""",
    "hedge/cached": f"""{SOFTMAX}
def start(ones, n): return np.zeros_like(ones), ones / n
def probabilities(state): return state[1].copy()
def update(state, costs, eta):
    totals = state[0] + costs
    return totals, softmax(-eta * totals)
""",
}


def written(folder, source, name="mine"):
    (path := folder / f"{name}.py").write_text(f"import numpy as np\n{source}", encoding="utf-8")
    return path
