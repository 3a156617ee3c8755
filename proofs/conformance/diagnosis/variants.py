"""What a known departure from an algorithm is, as something that can be played on a scene."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from proofs.conformance.diagnosis.scenes import Model, Scene
from proofs.conformance.suite.rates import Array

RULE_FILE = ("RULE.py",)  # as a variant's `checked_as`

Reshape = Callable[[Array, Scene], Array]


def _same(shares: Array, _: Scene) -> Array:
    return shares


@dataclass(frozen=True)
class Variant:
    """A departure from the algorithm: in its shares, or in how they are shown or used."""

    cause: str
    text: str
    shares: Callable[[Scene], Array] = lambda scene: scene.right.shown
    shown: Reshape = _same
    acting: Reshape = _same
    scoring: Reshape = _same
    seen: Callable[[Scene], Scene] = lambda scene: scene  # the case as it is taken to be
    checked_as: tuple[str, ...] = ()  # for a valid variant, what `mwu verify` needs to be told

    def model(self, scene: Scene) -> Model:
        scene = self.seen(scene)
        shares = self.shares(scene)
        acting, scoring = self.acting(shares, scene), self.scoring(shares, scene)
        return Model(self.shown(shares, scene), acting[: scene.days], scene.scores(scoring))


RIGHT = Variant("right", "")


class VariantFamily(NamedTuple):
    """Variants that differ in one positive number, which the answers may give away."""

    at: Callable[[float], Variant]
    lowest: float
    highest: float
    usual: tuple[float, ...] = ()  # tried where only votes or samples are given
