"""Playing one day at a time."""

from reference.algorithm import Algorithm
from reference.fast import isolated
from reference.fast.daily.players import Player
from reference.fast.daily.voting import Voting
from reference.fast.daily.weighing import Blending, Following, Paying
from reference.fast.paths import check_form
from reference.fast.tracing import NoBoundError
from reference.feedback import ADVICE, FORECASTS


@isolated
def player_for(rule: Algorithm) -> Player:
    weighing = {ADVICE: Following, FORECASTS: Blending}.get(rule.feedback, Paying)
    try:
        check_form(rule)
        return (Voting if rule.votes else weighing)(rule)
    except NoBoundError:
        return Player(rule)
