"""Work on a wide matrix a few columns at a time, so that temporary arrays stay small."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from benchcompare.core.model import Floats

_BLOCK_CELLS = 100_000


def by_blocks(summarise: Callable[..., ArrayLike], *arrays: Floats) -> Floats:
    """`summarise(*arrays)`, where the last axis of every argument and of the result is kernels."""
    kernels = arrays[0].shape[-1]
    width = max(1, _BLOCK_CELLS * kernels // max(array.size for array in arrays))
    blocks = (slice(start, start + width) for start in range(0, kernels, width))
    parts = [summarise(*(array[..., block] for array in arrays)) for block in blocks]
    return np.concatenate(parts, axis=-1)
