"""A kernel's level over several runs, with one-off slow runs set aside."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints
from benchcompare.core.samples import median, ranked

MAD_TO_SD = 1.4826
# Below a tenth of a percent, agreement between runs is the clock's tick and not precision.
NOISE_FLOOR = 0.001
SPIKE_SDS = 10.0
_SAME_SPEED_SDS = 3.0


@dataclass(frozen=True)
class Level:
    mean: Floats
    squares: Floats  # summed squared distance from the mean
    runs: Ints


def level(costs: Floats, kept: Bools) -> Level:
    runs = kept.sum(axis=0)
    with np.errstate(invalid="ignore"):
        mean = np.where(kept, costs, 0).sum(axis=0) / runs
    return Level(mean, np.square(np.where(kept, costs - mean, 0)).sum(axis=0), runs)


def middle(values: Floats) -> float:
    """The median of a few finite values, without the overhead of `np.median`."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def without_spikes(before: Floats, after: Floats) -> list[Bools]:
    """For each side, the runs to keep.

    Interference only ever slows a GPU kernel, so a run far above its side's median says
    little about the code. A side always keeps the majority of its runs.
    """
    sides = before, after
    present = [np.isfinite(costs) for costs in sides]
    if max(map(len, sides)) < 3:
        return present
    ceilings, medians, excesses = [], [], []
    for costs, there in zip(sides, present, strict=True):
        ordered, count = np.sort(costs, axis=0), there.sum(axis=0)
        ceilings.append(ranked(ordered, count // 2))
        lower = ranked(ordered, rank := (count - 1) // 2)
        medians.append((lower + ceilings[-1]) / 2)
        excess = np.abs(ordered - lower)
        np.put_along_axis(excess, np.maximum(rank, 0)[None], np.nan, axis=0)
        excesses.append(excess)
    own = MAD_TO_SD * median(np.concatenate(excesses))
    if np.isnan(own).all():
        return present
    scale = np.fmax(own, max(middle(own[np.isfinite(own)]), NOISE_FLOOR))
    first, second = (
        there & ((costs <= ceiling) | (costs - typical <= SPIKE_SDS * scale))
        for costs, there, ceiling, typical in zip(sides, present, ceilings, medians, strict=True)
    )
    # A run at a speed that the other side keeps is no spike: the kernel has two speeds, and
    # taking the slow one out of one side alone would make a change out of nothing.
    slack = _SAME_SPEED_SDS * scale
    return [
        first | _among(before, np.where(second, after, np.nan), slack),
        second | _among(after, np.where(first, before, np.nan), slack),
    ]


def _among(costs: Floats, others: Floats, slack: Floats) -> Bools:
    return (costs >= np.fmin.reduce(others) - slack) & (costs <= np.fmax.reduce(others) + slack)


def faster_half(costs: Floats) -> Level:
    """A trimmed mean, with the winsorised squares that give its error (Yuen, 1974)."""
    ordered, runs = np.sort(costs, axis=0), (np.isfinite(costs).sum(axis=0) + 1) // 2
    trimmed = level(ordered, np.arange(len(ordered))[:, None] < runs)
    winsorised = level(np.minimum(ordered, ranked(ordered, runs - 1)), np.isfinite(ordered))
    return Level(trimmed.mean, winsorised.squares, runs)
