"""Hedge with an adapter: `mwu verify hedge --python hedge.py:answer`, or `-- python3 hedge.py`."""

import json
import math
import random
import sys


def answer(case):
    generator = random.Random(case["seed"])
    totals = [0.0] * case["n"]
    probabilities, choices, expected_cost = [], [], 0.0
    for costs in case["costs"]:
        least = min(totals)  # the shift keeps the largest weight at 1
        weights = [math.exp(-case["eta"] * (total - least)) for total in totals]
        potential = sum(weights)
        shares = [weight / potential for weight in weights]
        probabilities.append(shares)
        choices.append(generator.choices(range(case["n"]), weights)[0])
        for expert, cost in enumerate(costs):
            expected_cost += shares[expert] * cost
            totals[expert] += cost
    return {"probabilities": probabilities, "choices": choices, "expected_cost": expected_cost}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
