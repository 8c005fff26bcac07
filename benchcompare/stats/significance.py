"""Alpha: the one-sided p-value that each kernel of a suite must get under."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.stats.contrast import Samples
from benchcompare.stats.student import TAIL_95, tail


def suite_alpha(samples: Samples, error: Floats, df: Floats) -> float:
    """The largest alpha that keeps the summed chance of a false regression within the budget.

    A false alarm needs noise both to pass the test and to cross the threshold. So a quiet kernel
    uses almost none of the budget, and the noisy ones share the rest equally.
    """
    crossing = np.sort(tail(df, samples.threshold / error))
    spent_by_quieter = np.cumsum(crossing) - crossing
    shares = (samples.budget - spent_by_quieter) / np.arange(len(crossing), 0, -1)
    binding = shares <= crossing
    # Alpha is never above TAIL_95, so the interval of a change always excludes zero.
    return min(float(shares[binding.argmax()]), TAIL_95) if binding.any() else TAIL_95
