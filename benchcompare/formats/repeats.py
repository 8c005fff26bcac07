"""One value for the repeats that a harness or a profiler made inside one run."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from benchcompare.core.model import Floats, Ints, Summary
from benchcompare.core.samples import pool, usable
from benchcompare.formats.columnar import summary

CAPPED_MEAN = "capped_mean"
# A median is 1.253 times as noisy as a mean, and a normal's quartile range is 1.349 deviations.
MEDIAN_NOISE = 1.253
_QUARTILE_RANGE = 1.349


def summarised(groups: Ints, samples: Floats, size: int, statistic: str) -> Summary:
    """The median, min, mean or capped mean of each of `size` groups. A bad sample spoils one."""
    if statistic == "median":
        return pool(groups, samples, size)
    count = np.bincount(groups, minlength=size)
    bad = ~usable(samples)
    with np.errstate(all="ignore"):
        if statistic == "min":
            result = Summary(np.full(size, np.nan))
            np.fmin.at(result.typical, groups, samples)
        elif statistic == CAPPED_MEAN:
            result = _capped_mean(groups, samples, count)
        else:
            result = _mean(groups, samples, count)
    result.typical[groups[bad]] = samples[bad]
    return result


def summarised_lists(lists: Sequence[Sequence[float | None]], statistic: str) -> Summary:
    groups = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    samples = np.array(list(chain.from_iterable(lists)), float)
    return summarised(groups, samples, len(lists), statistic)


def stated_median(median: ArrayLike, quartile_range: ArrayLike, repeats: ArrayLike) -> Summary:
    """A median that the producer worked out, with the noise that its quartiles imply."""
    with np.errstate(over="ignore"):
        deviation = np.array(quartile_range, float) * (MEDIAN_NOISE / _QUARTILE_RANGE)
    return summary(median, deviation, repeats)


def _mean(groups: Ints, samples: Floats, count: Ints) -> Summary:
    mean = np.bincount(groups, samples, len(count)) / count
    squares = np.bincount(groups, np.square(samples - mean[groups]), len(count))
    return summary(mean, np.sqrt(squares / (count - 1)), count)


def _capped_mean(groups: Ints, samples: Floats, count: Ints) -> Summary:
    """The winsorized mean: the few most extreme samples count as the next most extreme.

    Half the square root of the count is capped at each end: 1 of 4, 5 of 100, 50 of 10,000. So
    a warm-up or a stall cannot carry the mean, while a slowdown in a third of the samples, or
    in a rare large shape, counts in full. A median would hide those.
    """
    ordered = np.append(samples[np.lexsort((samples, groups))], np.nan)
    capped = (np.sqrt(count) / 2).astype(np.intp)
    end = np.cumsum(count)
    low, high = ordered[end - count + capped], ordered[end - 1 - capped]
    result = _mean(groups, np.clip(samples, low[groups], high[groups]), count)
    assert result.spread is not None
    # The error of a winsorized mean, by Dixon and Tukey (1968).
    spread = result.spread * (count - 1) / (count - 1 - 2 * capped)
    return Summary(result.typical, spread, result.count)
