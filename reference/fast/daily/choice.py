"""Which player an algorithm gets. Floats serve only those that their bound was derived for."""

from reference.algorithm import Algorithm
from reference.fast import paths
from reference.fast.daily.blending import Blending
from reference.fast.daily.drawing import Following, Paying
from reference.fast.daily.players import Player
from reference.fast.daily.voting import Voting
from reference.fast.daily.weighers import Falling, Shared, multiplying
from reference.fast.isolation import isolated


@isolated
def player_for(rule: Algorithm) -> Player:
    if paths.is_majority(rule):
        return Voting(rule)
    if paths.is_blend(rule):
        return Blending(rule, multiplying(rule))
    if paths.is_product(rule):
        return (Following if rule.takes_advice else Paying)(rule, multiplying(rule))
    if paths.is_anytime(rule):
        return Paying(rule, Falling(rule))
    if paths.is_share(rule):
        return Paying(rule, Shared(rule))
    return Player(rule)
