"""One value a side says nothing of noise, so the threshold alone decides."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools
from benchcompare.core.samples import median
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.contrast import Contrast, Samples


def applies(samples: Samples) -> Bools:
    return samples.runs > 0


def estimate(samples: Samples) -> Contrast:
    kernels = len(samples.threshold)
    return Contrast(
        before=by_blocks(median, samples.before),
        after=by_blocks(median, samples.after),
        error=np.full(kernels, np.nan),
        df=np.full(kernels, np.nan),
        critical_change=np.zeros(kernels),
        set_aside=np.zeros(kernels, int),
    )
