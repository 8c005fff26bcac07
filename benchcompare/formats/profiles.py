"""What profiler formats share: a mean for each kernel, with the calls behind it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from benchcompare.core.model import Floats, Measurements, Run, Summary
from benchcompare.core.samples import usable


def profile(
    names: Sequence[str],
    mean_ns: Floats,
    deviation_ns: Floats | None,
    calls: Floats,
    environment: dict[str, str] | None = None,
) -> Run:
    """Rows of one name, such as one for each launch shape, are merged by their calls.

    The deviation is the one within rows: shapes differ by design, and that is not noise.
    """
    index: dict[str, int] = {}
    kernel = np.array(
        [index.setdefault(name.removesuffix(".kd"), len(index)) for name in names], int
    )
    calls = np.where(usable(calls), calls, 1)

    def summed(values: Floats) -> Floats:
        return np.bincount(kernel, values, len(index)).astype(float)

    with np.errstate(all="ignore"):
        total = summed(calls)
        mean = summed(mean_ns * (calls / total[kernel]))
        spread = None
        if deviation_ns is not None:
            squares = summed(np.where(calls > 1, np.square(deviation_ns) * (calls - 1), 0))
            spread = np.sqrt(squares / summed(calls - 1)) / mean
    return Run(
        [Measurements("", list(index), Summary(mean, spread, total), calls=total)],
        environment or {},
    )
