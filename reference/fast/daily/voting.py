"""The player of a weighted majority: floats vote where the lead is clear, and else integers."""

from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy import frombuffer, multiply
from numpy.typing import NDArray

from reference.algorithm import Algorithm
from reference.arithmetic.vectors import Vector
from reference.errors import InputError
from reference.fast import isolated
from reference.fast.daily.players import Player
from reference.fast.daily.rows import labels
from reference.fast.paths import PROBABILITY_ERROR
from reference.fast.scaled import Floats
from reference.fast.voters import NEGLIGIBLE, Voters
from reference.feedback import DOWN, UP, wrong

_MOST_PENALTIES = 256  # before the weights are looked up afresh
_BYTE = np.dtype(np.uint8)
_SIDES = np.array([-1.0, 1.0])  # of advice that is down, and up


class Voting(Player):
    def __init__(self, settings: Algorithm) -> None:
        super().__init__(settings)
        self._rule, self._voters, self._mistakes = settings, Voters(settings), 0
        self._columns, self._is_halving = settings.columns, self._voters.beta == 0
        factors = np.array([1.0, float(self._voters.beta)])
        self._factors = [factors[wrong(np.array([DOWN, UP]), outcome)] for outcome in (DOWN, UP)]
        self._levels = np.zeros(settings.columns, np.int64)
        self._penalised: list[bytes] = []  # each row with its outcome, that `_levels` does not show
        self._asked: bytes | None = None  # the advice of today's last vote
        self._days = 0  # the levels are all that it keeps of them
        self._weigh()

    @property
    def days(self) -> int:
        return self._days

    def _weigh(self) -> None:
        if self._penalised:
            rows = np.frombuffer(b"".join(self._penalised), np.uint8).reshape(-1, self._columns + 1)
            self._levels += (rows[:, :-1] ^ rows[:, -1:]).sum(axis=0, dtype=np.uint16)
            self._penalised.clear()
        self._weights = self._voters.weigh(self._levels)
        self._doubt = float(self._voters.doubt(self._weights, _MOST_PENALTIES))

    def vote(self, advice: Any) -> int:
        return self._vote(labels(advice, self._columns) or self.advice(advice))

    def _vote(self, row: bytes) -> int:
        self._advice = advice = frombuffer(row, _BYTE)
        lead = self._weights.dot(_SIDES.take(advice))
        if lead > self._doubt:
            said = UP
        else:
            said = DOWN if lead < -self._doubt else self._settle(lead, advice)
        self._asked, self._said = row, said
        return said

    def _settle(self, lead: float, advice: NDArray[Any]) -> int:
        self._doubt = float(self._voters.doubt(self._weights, _MOST_PENALTIES))  # it has shrunk
        if abs(lead) > self._doubt > NEGLIGIBLE**0.5:
            return UP if lead > 0 else DOWN
        self._weigh()
        if abs(lead := self._weights.dot(_SIDES.take(advice))) > self._doubt:
            return UP if lead > 0 else DOWN
        # If the outcome were down, the experts who say up would be wrong.
        return UP if self._voters.errs_once(self._levels, advice, DOWN) else DOWN

    def update(self, values: Any, outcome: Any) -> None:
        row = labels(values, self._columns) or self.advice(values)
        outcome = self._rule.feedback.outcome(self._rule, outcome)
        erred = (self._said if row == self._asked else self._vote(row)) != outcome
        if erred or not self._voters.lazy:
            factors = self._factors[outcome].take(self._advice)
            if self._is_halving and not self._weights.dot(factors):
                self._weigh()
                if self._voters.are_gone(self._levels + (self._advice != outcome)):
                    raise InputError(self._rule.why_no_weight())
            multiply(self._weights, factors, self._weights)
            self._penalised.append(row + (b"\1" if outcome else b"\0"))
            if len(self._penalised) == _MOST_PENALTIES:
                self._weigh()
        self._days += 1
        self._mistakes += erred
        self._asked = None

    @isolated
    def weights(self, days: int, bits: int) -> Vector:
        """Of today, since exact weights are never asked for later."""
        self._weigh()
        beta, levels = mpq(self._voters.beta), self._levels.tolist()
        pairs = zip(self._rule.starting_weights, levels, strict=True)
        return Vector([count * beta**level for count, level in pairs])

    def score(self) -> int:
        return self._mistakes

    def shares(self) -> Floats:
        for _ in range(2):
            total = self._weights.sum()
            if 2 * self._voters.doubt(self._weights, _MOST_PENALTIES) <= PROBABILITY_ERROR * total:
                return np.asarray(self._weights / total)
            self._weigh()
        return super().shares()
