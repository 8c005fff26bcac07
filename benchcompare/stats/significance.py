"""Which changes are more than noise, with the false-alarm rate held for the whole suite."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.stats.contrast import Contrast
from benchcompare.stats.student import critical, tail

# The chance that an unchanged suite gets any false regression, if noise were normal. Real
# noise has heavier tails; docs/method.md has the measured rates.
FALSE_ALARM_BUDGET = 0.02
_TAIL_95 = 0.025


@dataclass(frozen=True)
class Significance:
    """NaN, or false, where noise cannot be estimated."""

    margin: Floats  # half the width of the 95% interval
    p_value: Floats  # two-sided, for this kernel alone
    beyond_noise: Bools
    level: float  # the one-sided p-value that a kernel of this suite must get under


def significance(contrast: Contrast, level: float) -> Significance:
    known = _testable(contrast)
    margin, chance = np.full((2, len(known)), np.nan)
    if known.any():
        error, df = contrast.error[known], contrast.df[known]
        margin[known] = critical(df) * error
        chance[known] = tail(df, np.abs(contrast.change[known]) / error)
    return Significance(margin, np.minimum(2 * chance, 1), chance < level, level)


def suite_level(contrast: Contrast, threshold: Floats, budget: float) -> float:
    """The one-sided p-value that each kernel must get under, given how noisy they all are."""
    if not (known := _testable(contrast)).any():
        return _TAIL_95
    return shared_level(tail(contrast.df[known], threshold[known] / contrast.error[known]), budget)


def _testable(contrast: Contrast) -> Bools:
    return np.isfinite(contrast.error) & np.isfinite(contrast.change)


def shared_level(crossing: Floats, budget: float) -> float:
    """The largest p-value cut that keeps the suite's summed false-alarm chance within `budget`.

    A false alarm needs noise both to pass the cut and to cross the threshold, which it does
    with chance `crossing`. So a quiet kernel uses almost none of the budget, and the noisy ones
    share the rest equally.
    """
    ordered = np.sort(crossing)
    spent_by_quieter = np.cumsum(ordered) - ordered
    shares = (budget - spent_by_quieter) / np.arange(len(ordered), 0, -1)
    binding = shares <= ordered
    return min(float(shares[binding.argmax()]), _TAIL_95) if binding.any() else _TAIL_95
