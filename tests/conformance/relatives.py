"""Other algorithms that people run, and their near misses, written apart from the reference."""

import math

from tests.conformance.learners import Logs


class Hedge(Logs):
    """Whichever algorithm the case names."""

    def __init__(self, case):
        super().__init__(case | {"algorithm": "hedge"})


class FixedShare(Hedge):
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


class SharesFirst(FixedShare):
    def update(self, costs):
        self.state = [math.log(self.shared(share)) for share in self.probabilities()]
        Logs.update(self, costs)


class SharesTooMuch(FixedShare):
    def shared(self, share):
        return (1 - self.alpha) * share + self.alpha


class SharesLinearly(FixedShare):
    def factor(self, cost):
        return 1 - self.eta * cost


class IgnoresAlpha(FixedShare):
    def __init__(self, case):
        super().__init__(case | {"alpha": 0.2})


class Anytime(Hedge):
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


class DailyRate(Hedge):
    power = 1 / 2

    def update(self, costs):
        super().update([cost / self.day**self.power for cost in costs])


class SlowDailyRate(DailyRate):
    power = 1 / 5


class Floored(Hedge):
    def update(self, costs):
        super().update(costs)
        self.state = [math.log(max(share, 0.002)) for share in self.probabilities()]


class Optimistic(Hedge):
    def update(self, costs):
        latest, self.latest = getattr(self, "latest", [0] * self.n), costs
        super().update([2 * cost - old for cost, old in zip(costs, latest, strict=True)])


class Discounted(Logs):
    def update(self, costs):
        self.state = [0.99 * log for log in self.state]
        super().update(costs)


class FromAPrior(Hedge):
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


class UnshiftedAnytime(Anytime):
    def weights(self):
        return [math.exp(log) for log in self.state]


class UnscaledShare(FixedShare):
    """The formula as it is printed, on weights that are never rescaled."""

    def start(self, weights):
        return [1.0] * self.n

    def weights(self):
        return self.state

    def update(self, costs):
        kept = [w * self.factor(cost) for w, cost in zip(self.state, costs, strict=True)]
        self.state = [(1 - self.alpha) * w + self.alpha * sum(kept) / self.n for w in kept]


class ShareOfTheMean(UnscaledShare):
    """Its last bits round otherwise, so that it runs out of weight a day sooner."""

    def update(self, costs):
        kept = [w * self.factor(cost) for w, cost in zip(self.state, costs, strict=True)]
        self.state = [(1 - self.alpha) * w + self.alpha * (sum(kept) / self.n) for w in kept]


class Blend:
    """The weighted mean of forecasts, with weights that are divided by their sum each day."""

    def __init__(self, case):
        self.case, self.n = case, case["n"]
        self.weights = self.start()

    def start(self):
        return [1 / self.n] * self.n

    def loss(self, error):
        return error**2 if self.case["loss"] == "square" else abs(error)

    def cost(self, forecast, blend, outcome):
        return self.loss(forecast - outcome)

    def play(self):
        for forecasts, outcome in zip(self.case["forecasts"], self.case["outcomes"], strict=True):
            blend = sum(w * forecast for w, forecast in zip(self.weights, forecasts, strict=True))
            yield blend, self.loss(blend - outcome)
            costs = [self.cost(forecast, blend, outcome) for forecast in forecasts]
            factors = [math.exp(-self.case["eta"] * (cost - min(costs))) for cost in costs]
            kept = [w * factor for w, factor in zip(self.weights, factors, strict=True)]
            total = sum(kept) or 1
            self.weights = [w / total for w in kept]

    @classmethod
    def giving(cls, fields):
        def answer(case):
            blends, losses = zip(*cls(case).play(), strict=True)
            given = {"predictions": blends, "total_loss": sum(losses)}
            return {name: given[name] for name in fields.split()}

        return answer


class BlendFromOnes(Blend):
    def start(self):
        return [1.0] * self.n


class AbsoluteBlend(Blend):
    def loss(self, error):
        return abs(error)


class HalfSquareBlend(Blend):
    def cost(self, forecast, blend, outcome):
        return super().cost(forecast, blend, outcome) / 2


class GradientBlend(Blend):
    def cost(self, forecast, blend, outcome):
        return 2 * (blend - outcome) * forecast
