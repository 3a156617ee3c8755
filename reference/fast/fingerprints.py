"""Shows whether an array has changed, short of a 128-bit collision."""

from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

_COPIED_BYTES = 2**20  # at a time, of an array with gaps


class Fingerprint:
    """Taken along with a run's own pass, so that the array is fetched from memory only once."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self._digest, self._rows = array, xxhash.xxh3_128(), 0
        if array.flags.f_contiguous and not array.flags.c_contiguous:
            self._digest.update(array.T.data)
            self._rows = len(array)

    def take(self, stop: int) -> bytes:
        """Of the rows before `stop`, each as it was when it was first taken."""
        step = max(1, _COPIED_BYTES // self._array[:1].nbytes)
        for first in range(self._rows, stop, step):
            self._rows = min(first + step, stop)
            self._digest.update(np.ascontiguousarray(self._array[first : self._rows]).data)
        return self._digest.digest()

    def still_fits(self) -> bool:
        return Fingerprint(self._array).take(len(self._array)) == self._digest.digest()
