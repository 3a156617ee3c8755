"""Other algorithms that people run, and their near misses, written apart from the reference."""

import math

from tests.conformance.learners import Logs


class FixedShare(Logs):
    alpha = 0.03

    def __init__(self, case):
        super().__init__(case)
        self.alpha = case.get("alpha", self.alpha)

    def shared(self, share):
        return (1 - self.alpha) * share + self.alpha / self.n

    def update(self, costs):
        super().update(costs)
        self.state = [math.log(self.shared(share)) for share in Logs.probabilities(self)]


class SharesWithOthers(FixedShare):
    def shared(self, share):
        given = self.alpha * (1 - share) / (self.n - 1) if self.n > 1 else self.alpha
        return (1 - self.alpha) * share + given


class SharesOnlyTheOutput(FixedShare):
    def update(self, costs):
        Logs.update(self, costs)

    def probabilities(self):
        return [self.shared(share) for share in super().probabilities()]


class Anytime(Logs):
    """Keeps each expert's total cost."""

    def __init__(self, case):
        super().__init__(case)
        self.totals, self.played = [0.0] * self.n, 0

    def rate(self, day):
        return self.eta / math.sqrt(day)

    def update(self, costs):
        self.totals = [total + cost for total, cost in zip(self.totals, costs, strict=True)]
        self.played += 1
        self.state = [-self.rate(self.played + 1) * total for total in self.totals]


class AnytimeADayLate(Anytime):
    def rate(self, day):
        return super().rate(day - 1)


class AnytimeTuned(Anytime):
    def rate(self, day):
        return math.sqrt(8 * math.log(self.n) / day)


class CubeRootOfTime(Anytime):
    def rate(self, day):
        return self.eta / day ** (1 / 3)


class DailyRate(Logs):
    power = 1 / 2

    def update(self, costs):
        super().update([cost / self.day**self.power for cost in costs])


class SlowDailyRate(DailyRate):
    power = 1 / 5


class Floored(Logs):
    def update(self, costs):
        super().update(costs)
        self.state = [math.log(max(share, 0.002)) for share in self.probabilities()]


class Optimistic(Logs):
    def update(self, costs):
        latest, self.latest = getattr(self, "latest", [0] * self.n), costs
        super().update([2 * cost - old for cost, old in zip(costs, latest, strict=True)])


class Discounted(Logs):
    def update(self, costs):
        self.state = [0.99 * log for log in self.state]
        super().update(costs)


class FromAPrior(Logs):
    def start(self, weights):
        return [-math.log(expert + 1) for expert in range(self.n)]


class Exp3(Logs):
    """Explores a share η of the time, and rewards the chosen expert alone."""

    def exploring(self):
        return min(self.eta, 1)

    def probabilities(self):
        gamma = self.exploring()
        return [(1 - gamma) * share + gamma / self.n for share in super().probabilities()]

    def update(self, costs):
        estimate = -costs[self.choice] / self.probabilities()[self.choice]
        self.state = list(self.state)
        self.state[self.choice] += self.exploring() * estimate / self.n

    def play(self, fields):
        answer = super().play([*fields, "choices"])
        return {name: answer[name] for name in fields}


class CautiousExp3(Exp3):
    def exploring(self):
        return 0.07


class BlendsTheAdvice(Logs):
    def vote(self, shares, advice):
        return self.pay(shares, advice)
