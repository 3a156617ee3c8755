"""The vector interface of `rules` on NumPy arrays, for many runs at once."""

from typing import Any

import numpy as np


class Batch(np.ndarray[Any, Any]):
    """A row an expert and a column a run, so that a scalar of `rules` is a row of numbers."""

    def total(self) -> Any:
        return np.asarray(self).sum(axis=0)

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.asarray(self * other).sum(axis=0)
