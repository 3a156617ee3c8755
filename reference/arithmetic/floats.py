"""The `Math` of plain doubles, to propose with. It bounds no error, so it decides nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np


class FloatVector(np.ndarray[Any, Any]):
    """An expert along the first axis. Further axes hold runs that are played side by side."""

    def total(self) -> Any:
        return np.add.reduce(self.view(np.ndarray))

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return (self * other).total()

    def largest(self) -> Any:
        return np.maximum.reduce(self.view(np.ndarray))


def vector(values: Any) -> FloatVector:
    return np.asarray(values, float).view(FloatVector)


def number(value: Any, /) -> Any:
    return np.float64(value)


def tabulated(function: Callable[..., Any], *counts: Any) -> Any:
    return np.vectorize(lambda *each: float(function(*map(int, each))))(*counts)[()]


def where(condition: Any, then: Any, otherwise: Any, /) -> Any:
    chosen = np.where(condition, then, otherwise)
    is_vector = any(isinstance(each, FloatVector) for each in (condition, then, otherwise))
    return chosen.view(FloatVector) if is_vector else chosen[()]


exp, ln, log2, sqrt, power, equal = np.exp, np.log, np.log2, np.sqrt, np.power, np.equal
