"""Evidence from repeats inside one run a side: Welch's test.

Repeats share their run's clocks and memory layout, so they understate noise.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from benchcompare.core.model import Bools, Floats, Summary
from benchcompare.stats import single_value
from benchcompare.stats.constants import NOISE_FLOOR
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.significance import suite_alpha
from benchcompare.stats.student import critical
from benchcompare.stats.variance import suite_prior

# A file may state any spread and count. Within these, the arithmetic cannot overflow.
_MAX_SPREAD = 1e3
_MAX_COUNT = 1e12
_NORMAL_DF = 1000  # Beyond this, the t distribution no longer changes.


def applies(samples: Samples) -> Bools:
    if samples.repeats is None:
        return np.zeros(len(samples.threshold), bool)
    first, second = (_variance_of_mean(side)[0] for side in samples.repeats)
    return np.isfinite(first + second)


def estimate(samples: Samples) -> Contrast:
    assert samples.repeats
    (first, first_df), (second, second_df) = map(_variance_of_mean, samples.repeats)
    own = first + second
    welch_df = own**2 / (first**2 / first_df + second**2 / second_df)
    own_df = np.clip(np.round(welch_df), 1, _NORMAL_DF)
    variance, df = suite_prior(own, own_df).moderate(own, own_df)
    error = np.sqrt(variance)
    return replace(
        single_value.estimate(samples),
        error=error,
        df=df,
        critical_change=critical(df, suite_alpha(samples, error, df)) * error,
    )


def _variance_of_mean(side: Summary) -> tuple[Floats, Floats]:
    """With its degrees of freedom. Both are NaN where there are no repeats."""
    assert side.spread is not None and side.count is not None
    repeated = (side.count > 1) & np.isfinite(side.spread)
    count = np.where(repeated, np.minimum(side.count, _MAX_COUNT), np.nan)
    return np.square(np.clip(side.spread, NOISE_FLOOR, _MAX_SPREAD)) / count, count - 1
