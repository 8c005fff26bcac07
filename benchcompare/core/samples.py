"""Medians and spreads of many groups of samples at once."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints, Summary

# The quartile range of a normal is 1.349 sd, and a median is 1.253 times as noisy as a mean.
_SPREAD_PER_QUARTILE_RANGE = 1.253 / 1.349


def usable(values: Floats) -> Bools:
    """Positive and finite, with room to take any ratio or sum without overflow."""
    return (values > 1e-100) & (values < 1e100)


def pool(groups: Ints, samples: Floats, size: int) -> Summary:
    """One value for each of `size` groups. An empty group, or one bad sample, spoils it."""
    count = np.bincount(groups, minlength=size)
    if len(samples) and count.min() == count.max():  # Rows of one length sort much faster.
        ordered = np.sort(samples[np.argsort(groups, kind="stable")].reshape(size, -1))
    else:
        ordered = samples[np.lexsort((samples, groups))]
    ordered = np.append(ordered, np.nan)
    first = np.where(count > 0, np.cumsum(count) - count, -1)
    last = first + np.maximum(count - 1, 0)
    half, quarter = (last - first) // 2, (last - first) // 4
    with np.errstate(all="ignore"):
        typical = (ordered[first + half] + ordered[last - half]) / 2
        spread = np.log(ordered[last - quarter] / ordered[first + quarter])
    bad = ~usable(samples)
    typical[groups[bad]] = samples[bad]
    return Summary(typical, spread * _SPREAD_PER_QUARTILE_RANGE, count.astype(float))


def ranked(ordered: Floats, rank: Ints) -> Floats:
    """Each column's value at its own rank, in a matrix sorted down its columns."""
    return np.take_along_axis(ordered, np.clip(rank, 0, len(ordered) - 1)[None], axis=0)[0]


def median(values: Floats) -> Floats:
    """Down each column, ignoring NaN. It is many times quicker than `np.nanmedian`."""
    ordered, count = np.sort(values, axis=0), np.isfinite(values).sum(axis=0)
    return (ranked(ordered, (count - 1) // 2) + ranked(ordered, count // 2)) / 2
