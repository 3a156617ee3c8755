"""A round of a zero-sum game: the rows play MWU, and the columns give their best reply.

Like an algorithm's day, this also runs on symbols, for `game.minimax`.
"""

from typing import Any, NamedTuple

from reference.algorithm import State
from reference.algorithms.linear import LinearRule
from reference.bounds import Math
from reference.feedback import Day, PerExpert


class GameState(NamedTuple):
    weights: PerExpert  # of the rows
    rows: PerExpert  # the sum of the row player's strategies so far
    columns: PerExpert  # and of the column player's


def normalised(weights: PerExpert) -> PerExpert:
    return weights / weights.total()


def best_reply(payoffs: PerExpert, math: Math) -> PerExpert:
    """The columns that pay the most, in equal shares."""
    return normalised(math.where(payoffs >= payoffs.largest(), 1, 0))


def game_round(state: GameState, matrix: Any, rule: LinearRule, math: Math) -> GameState:
    """`matrix` holds the row player's costs, and multiplies a strategy on either side with @."""
    row = normalised(state.weights)
    column = best_reply(row @ matrix, math)
    weights = rule.day(State(state.weights, 0), Day(matrix @ column), math).weights
    return GameState(weights, state.rows + row, state.columns + column)
