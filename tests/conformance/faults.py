"""Faulty implementations, each with how it is shown to the suite and the cause to be named."""

import copy
import math
import random
import struct
from typing import NamedTuple

from tests.conformance.learners import Logs, Products


class Fault(NamedTuple):
    learner: type
    algorithm: str
    fields: str
    group: str
    causes: tuple  # any of these is right; none means that no diagnosis is
    options: dict

    def __str__(self):
        return (
            f"{self.learner.__name__}-{self.algorithm}-{self.fields.replace(' ', '+')}"
            + "".join(f"-{name}" for name in self.options)
        )


FAULTS = []


def fault(algorithm, fields, group, causes="", **options):
    def register(learner):
        FAULTS.append(Fault(learner, algorithm, fields, group, tuple(causes.split()), options))
        return learner

    return register


def tomorrow(learner):
    """The shares that the day's update will leave."""
    ahead = copy.copy(learner)
    ahead.update(learner.costs)
    return ahead.probabilities()


def single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


# Range


@fault("wm", "predictions", "range", "all-underflow")
@fault("mwu", "probabilities", "range", "overflow", gains=True)
@fault("hedge", "weights", "range", "subnormal", eta="1/2")
class NeverRescaled(Products):
    pass


@fault("hedge", "expected_cost", "range", "one-underflow")
@fault("mwu", "choices", "range", "one-underflow")
class NormalisedDaily(Products):
    def update(self, costs):
        super().update(costs)
        self.state = self.probabilities()


@fault("hedge", "probabilities", "range", "all-underflow")
class Unshifted(Logs):
    def weights(self):
        return [math.exp(log) for log in self.state]


@fault("mwu", "probabilities", "logic", "single-precision")
class SinglePrecision(Logs):
    def probabilities(self):
        return [single(share) for share in super().probabilities()]


@fault("wm", "weights", "logic", "integers")
class IntegerStorage(Products):
    def scaled(self, state, factor):
        return int(state * factor)


# Timing


@fault("mwu", "choices", "sampling", "late-choice")
@fault("wm", "predictions", "logic", "late-choice")
class ActsAfterUpdate(Logs):
    def choose(self, shares):
        return super().choose(tomorrow(self))

    def vote(self, shares, advice):
        return super().vote(tomorrow(self), advice)


@fault("hedge", "expected_cost", "logic", "late-score")
class ScoresAfterUpdate(Logs):
    def pay(self, shares, costs):
        return super().pay(tomorrow(self), costs)


@fault("mwu", "weights", "logic", "no-update")
class NeverUpdates(Logs):
    def update(self, costs):
        pass


@fault("mwu", "probabilities choices", "logic", "only-chosen")
class UpdatesOnlyTheChosen(Logs):
    def update(self, costs):
        super().update([cost * (expert == self.choice) for expert, cost in enumerate(costs)])


@fault("rwm", "weights predictions", "logic", "own-mistakes")
@fault("wm", "mistakes", "logic", "lazy")
@fault("halving", "predictions", "logic", "lazy")
class UpdatesOnOwnMistakes(Logs):
    def is_lazy(self):
        return True


@fault("wm", "log_weights", "logic", "all-penalised")
class PenalisesEveryone(Logs):
    def update(self, costs):
        super().update([1] * self.n)


# Rule


@fault("mwu", "expected_cost", "logic", "exponential")
@fault("mwu", "choices", "logic", "exponential")
@fault("hedge", "weights", "logic", "linear")
class OtherRule(Logs):
    def factor(self, cost):
        return 1 - self.eta * cost if self.algorithm == "hedge" else math.exp(-self.eta * cost)


@fault("wm", "predictions", "logic", "divide")
@fault("rwm", "predictions", "logic", "divide")
class Divides(Logs):
    def factor(self, cost):
        return 1 / (1 + self.eta * cost)


@fault("wm", "mistakes", "logic", "beta-for-eta")
class BetaForEta(Logs):
    def factor(self, cost):
        return self.eta if cost else 1


@fault("hedge", "expected_costs", "logic", "sign")
class SignFlipped(Logs):
    def factor(self, cost):
        return super().factor(-cost)


@fault("mwu", "probabilities", "logic", "sign")
class CostInverted(Logs):
    def factor(self, cost):
        return super().factor(1 - cost)


@fault("mwu", "weights", "logic", "rate")
class RateIgnored(Logs):
    def __init__(self, case):
        super().__init__(case | {"eta": 0.07, "beta": 0.93})


@fault("hedge", "expected_cost", "logic", "rate")
class RateOverwritten(Logs):
    def __init__(self, case):
        super().__init__(case)
        self.eta = min(1 / 2, math.sqrt(math.log(self.n) / len(self.days())))


@fault("wm", "predictions", "logic", "last-expert")
class LastExpertSkipped(Logs):
    def update(self, costs):
        super().update([*costs[:-1], 0])


@fault("mwu", "expected_cost", "logic", "last-day")
@fault("wm", "predictions", "logic", "last-day")
class LastDaySkipped(Logs):
    def days(self):
        return super().days()[:-1]


# Vote


@fault("wm", "mistakes", "logic", "head-count")
class CountsHeads(Logs):
    def vote(self, shares, advice):
        return super().vote([1] * self.n, advice)


@fault("wm", "predictions", "logic", "tie-label", n=5, eta="0.1")
@fault("wm", "predictions", "logic", "tie-label")
class ThirdLabel(Logs):
    def tie(self):
        return 0.5


@fault("halving", "predictions", "logic", "keeps-wrong")
class KeepsWrongExperts(Logs):
    def factor(self, cost):
        return 1 - cost / 2


@fault("halving", "weights", "logic", "keeps-wrong")
class KeepsALittle(Logs):
    def factor(self, cost):
        return 0.037 if cost else 1


@fault("hedge", "weights", "logic", "wrong-expert")
class ShiftsTheCosts(Logs):
    def update(self, costs):
        super().update(costs[1:] + costs[:1])


# Sampling


@fault("hedge", "choices", "sampling", "fresh-random")
class FreshRandomNumbers(Logs):
    def choose(self, shares):
        reached = (e for e in range(self.n) if self.random.random() < sum(shares[: e + 1]))
        return next(reached, self.n - 1)


@fault("mwu", "probabilities choices", "sampling", "restarts")
class GeneratorRestarts(Logs):
    def choose(self, shares):
        self.random.seed(self.case["seed"])
        return super().choose(shares)


@fault("mwu", "choices", "sampling", "truncated")
class DrawsFromIntegers(Logs):
    def choose(self, shares):
        whole = [int(math.exp(log)) for log in self.state]
        return self.random.choices(range(self.n), whole)[0] if any(whole) else 0


@fault("rwm", "mistakes", "sampling", "heaviest")
@fault("mwu", "choices", "sampling", "heaviest")
class TakesTheHeaviest(Logs):
    def choose(self, shares):
        return max(range(self.n), key=lambda expert: round(shares[expert], 12))


@fault("hedge", "weights choices", "sampling", "non-index")
class ReturnsTheShare(Logs):
    def choose(self, shares):
        return shares[super().choose(shares)]


# Edges


@fault("hedge", "expected_costs", "logic", "day-one")
@fault("hedge", "probabilities", "logic", "day-one")
class DayOneNotNormalised(Logs):
    def probabilities(self):
        return super().probabilities() if self.day > 1 else [1.0] * self.n

    def update(self, costs):
        super().update(costs)
        self.day += 1


@fault("mwu", "probabilities", "logic", "one-expert")
class NeedsTwoExperts(Logs):
    def __init__(self, case):
        super().__init__(case)
        self.horizon_scale = 1 / math.log(self.n)


@fault("mwu", "expected_cost", "range", "horizon")
class HardCodedHorizon(Logs):
    def update(self, costs):
        range(1000)[self.day - 1]
        super().update(costs)


# Kinds that no survey lists. Those without a cause fit no known variant.


@fault("hedge", "probabilities", "range", "floor")
class FlooredWeights(NormalisedDaily):
    def update(self, costs):
        super().update(costs)
        self.state = [max(weight, 1e-100) for weight in self.state]


@fault("hedge", "probabilities", "range", "pruned")
class DropsSmallWeights(NormalisedDaily):
    def update(self, costs):
        super().update(costs)
        self.state = [weight * (weight > 1e-100) for weight in self.state]


@fault("mwu", "probabilities", "logic", "mixed")
class Explores(Logs):
    def probabilities(self):
        return [0.999999 * share + 0.000001 / self.n for share in super().probabilities()]


@fault("mwu", "expected_cost", "logic", "power")
class PowerRule(Logs):
    def factor(self, cost):
        return (1 - self.eta) ** cost


@fault("hedge", "expected_cost", "logic", "costs-changed", signed=True)
class DropsNegativeCosts(Logs):
    def factor(self, cost):
        return super().factor(max(cost, 0))


@fault("hedge", "log_weights", "logic", "rate")
class BaseTwo(Logs):
    def factor(self, cost):
        return 2 ** (-self.eta * cost)


@fault("wm", "predictions", "logic", "eager", lazy=True)
class IgnoresLazy(Logs):
    def is_lazy(self):
        return False


@fault("hedge", "probabilities", "logic", "rounded")
class PrintsSixDecimals(Logs):
    def probabilities(self):
        return [round(share, 6) for share in super().probabilities()]


@fault("wm", "predictions", "logic", "size")
class SixtyFourBitMask(Logs):
    def vote(self, shares, advice):
        return super().vote(shares[:64], advice[:64])


@fault("wm", "mistakes", "logic", "narrow-lead")
class WideTies(Logs):
    def vote(self, shares, advice):
        lead = 2 * self.pay(shares, advice) - 1
        return 1 if abs(lead) < 1e-7 else int(lead > 0)


@fault("mwu", "expected_cost", "logic")
class GuardedDivision(Products):
    def probabilities(self):
        return [weight / (sum(self.state) + 1e-12) for weight in self.state]


@fault("wm", "predictions", "range", "reset")
class ForgetsNowAndThen(Logs):
    def update(self, costs):
        super().update(costs)
        if self.day % 500 == 0:
            self.state = [0.0] * self.n


@fault("mwu", "choices", "sampling")
class TakesTurns(Logs):
    """Right on average, but not random."""

    def choose(self, shares):
        self.random.random = lambda: self.day * 0.6180339887 % 1
        return super().choose(shares)


@fault("hedge", "choices", "sampling")
class DrawsWholePercents(Logs):
    def choose(self, shares):
        percents = [int(100 * share) for share in shares]
        return self.random.choices(range(self.n), percents if any(percents) else None)[0]


class DrawsAByte(Logs):
    def choose(self, shares):
        self.random.random = lambda: self.random.getrandbits(8) / 256
        return super().choose(shares)


@fault("mwu", "choices", "sampling")
class StartsWithExpertZero(Logs):
    def choose(self, shares):
        return 0 if self.day == 1 else super().choose(shares)


@fault("rwm", "choices predictions", "logic")
class DrawsTwice(Logs):
    """Reports one expert, and follows another."""

    def play(self, fields):
        other = Logs(self.case)
        other.random = random.Random(1)
        return super().play(fields) | other.play(["predictions"])


@fault("rwm", "mistakes", "sampling", "rate")
class AlwaysHalves(Logs):
    def __init__(self, case):
        super().__init__(case | {"eta": 0.5})


@fault("mwu", "probabilities", "logic", "rate")
class ClampsTheRate(Logs):
    def __init__(self, case):
        super().__init__(case | {"eta": min(case["eta"], 0.3)})


@fault("mwu", "probabilities", "logic", "prior", prior=[2, 1, 1])
class IgnoresThePrior(Logs):
    def start(self, weights):
        return [0.0] * self.n


@fault("mwu", "expected_cost", "logic", "mean")
class Averages(Logs):
    def pay(self, shares, costs):
        return super().pay(shares, costs) / len(self.case["costs"])


@fault("mwu", "expected_cost", "logic", "gain-for-cost", gains=True)
class ReportsTheGain(Logs):
    def pay(self, shares, costs):
        return -super().pay(shares, costs)


@fault("mwu", "weights", "logic", "layout", n=3)
class GivesFinalWeights(Logs):
    def play(self, fields):
        return {"weights": super().play(fields)["weights"][-1]}


@fault("mwu", "weights", "logic", "layout")
class GivesOneRow(Logs):
    def play(self, fields):
        return {"weights": super().play(fields)["weights"][:1]}


@fault("hedge", "expected_costs", "range", "horizon")
class StopsLearning(Logs):
    def update(self, costs):
        super().update(costs if self.day <= 2000 else [0] * self.n)
