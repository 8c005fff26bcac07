"""A kernel's level, which is its typical log cost over several runs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.stats.constants import NOISE_FLOOR

__all__ = ["MAD_TO_SD", "NOISE_FLOOR", "Level", "level", "middle"]

MAD_TO_SD = 1.4826  # For normal noise, the standard deviation over the median absolute deviation.


class Level(NamedTuple):
    mean: Floats
    squares: Floats  # The summed squared distances of the runs from the mean.
    runs: Floats


def level(costs: Floats, kept: Bools) -> Level:
    """Of the `kept` runs in each column. The mean of none is NaN."""
    runs = kept.sum(axis=0)
    with np.errstate(invalid="ignore"):
        mean = np.where(kept, costs, 0).sum(axis=0) / runs
    squares = np.square(np.where(kept, costs - mean, 0)).sum(axis=0)
    return Level(mean=mean, squares=squares, runs=runs)


def middle(values: Floats) -> float:
    """The median of a few finite values, without the overhead of `np.median`."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
