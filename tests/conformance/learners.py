"""Correct implementations of all five algorithms, written apart from the reference."""

import math
import random
from fractions import Fraction

from gmpy2 import mpq

ROWS = ("probabilities", "weights", "log_weights")


class Logs:
    """Plain Python on logarithms. Every step is a method, for a fault to replace."""

    number = float

    def __init__(self, case):
        self.case, self.n, self.algorithm = case, case["n"], case["algorithm"]
        self.votes = self.algorithm in ("halving", "wm")
        self.eta = 1 - self.read(case.get("beta", 0)) if self.votes else self.read(case["eta"])
        self.random = random.Random(case["seed"])
        self.state = self.start([self.read(share) for share in case.get("prior", [1] * self.n)])
        self.day = 0

    def read(self, value):
        return self.number(Fraction(value) if isinstance(value, str) else value)

    def start(self, weights):
        return [math.log(weight) for weight in weights]

    def factor(self, cost):
        return math.exp(-self.eta * cost) if self.algorithm == "hedge" else 1 - self.eta * cost

    def scaled(self, state, factor):
        return state + math.log(factor) if factor > 0 else -math.inf

    def update(self, costs):
        self.state = [self.moved(s, c) for s, c in zip(self.state, costs, strict=True)]

    def moved(self, state, cost):
        factor = self.factor(cost)
        if self.algorithm == "hedge" and factor < 1e-300:  # a large rate's factor is no double
            return self.scaled(state, 1) - self.eta * cost
        return self.scaled(state, factor)

    def weights(self):
        top = max(self.state)
        return [math.exp(log - top) for log in self.state]

    def log_weights(self):
        return self.state

    def probabilities(self):
        weights = self.weights()
        total = sum(weights)
        return [weight / total if total else math.nan for weight in weights]

    def tie(self):
        return 1

    def vote(self, shares, advice):
        up = sum(share for share, said in zip(shares, advice, strict=True) if said)
        down = sum(share for share, said in zip(shares, advice, strict=True) if not said)
        return self.tie() if up == down else int(up > down)

    def choose(self, shares):
        point = self.random.random()
        for expert, share in enumerate(shares):
            point -= share
            if point < 0:
                return expert
        return self.n - 1

    def pay(self, shares, costs):
        return sum(share * cost for share, cost in zip(shares, costs, strict=True))

    def is_lazy(self):
        return self.case.get("lazy", False)

    def days(self):
        """Each day's costs, advice and outcome."""
        case = self.case
        if "advice" in case:
            pairs = zip(case["advice"], case["outcomes"], strict=True)
            return [([int(said != came) for said in row], row, came) for row, came in pairs]
        sign, rows = (-1, case["gains"]) if "gains" in case else (1, case["costs"])
        return [([sign * self.read(value) for value in row], None, None) for row in rows]

    def play(self, fields):
        given = {name: [] for name in (*ROWS, "predictions", "choices", "expected_costs")}
        rows, mistakes = [name for name in ROWS if name in fields], 0
        acts = bool({"predictions", "choices", "mistakes"} & set(fields)) or self.votes
        for costs, advice, outcome in self.days():
            self.costs, self.day = costs, self.day + 1
            for name in rows:
                given[name].append(getattr(self, name)())
            shares, self.erred = self.probabilities(), False
            if acts and not self.votes:
                self.choice = self.choose(shares)
                given["choices"].append(self.choice)
            if acts and advice:
                said = self.vote(shares, advice) if self.votes else advice[self.choice]
                given["predictions"].append(said)
                self.erred = said != outcome
                mistakes += self.erred
            if {"expected_cost", "expected_costs"} & set(fields):
                given["expected_costs"].append(self.pay(shares, self.costs))
            if self.erred or not self.is_lazy():
                self.update(self.costs)
        for name in rows:
            given[name].append(getattr(self, name)())
        given |= {"mistakes": mistakes, "expected_cost": sum(given["expected_costs"])}
        return {name: given[name] for name in fields}

    @classmethod
    def giving(cls, fields):
        """A function from a case to an answer with these fields."""
        return lambda case: cls(case).play(fields.split())


class Products(Logs):
    """The textbook's products, which are right until they leave the range of floats."""

    def start(self, weights):
        return weights

    def scaled(self, state, factor):
        return state * factor

    def weights(self):
        return self.state


class Fractions(Products):
    number = mpq

    def read(self, value):
        return mpq(Fraction(str(value)))


class TiesDown(Logs):
    def tie(self):
        return 0


class RandomTies(Logs):
    def tie(self):
        return self.random.randrange(2)


class UnseededTies(Logs):
    def tie(self):
        return random.SystemRandom().randrange(2)


class NormalisedLogs(Logs):
    """Rounding goes another way when the logarithm of the total is taken off every day."""

    def update(self, costs):
        super().update(costs)
        total = max(self.state) + math.log(sum(self.weights()))
        self.state = [log - total for log in self.state]


class NoisyTies(Logs):
    """Takes every freedom that the tolerance gives."""

    def vote(self, shares, advice):
        lead = 2 * self.pay(shares, advice) - 1
        return self.random.randrange(2) if abs(lead) < 9e-10 else int(lead > 0)


class WanderingScale(Logs):
    def weights(self):
        scale = 10.0 ** (self.day * 37 % 500 - 250)
        return [scale * weight for weight in super().weights()]


class FixedSeed(Logs):
    def __init__(self, case):
        super().__init__(case | {"seed": 42})


class Gumbel(Logs):
    def choose(self, shares):
        noisy = [log - math.log(self.random.expovariate(1)) for log in self.state]
        return noisy.index(max(noisy))
