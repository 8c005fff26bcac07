"""A kernel's level over several runs, with one-off slow runs set aside."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.model import Bools, Floats, Ints

MAD_TO_SD = 1.4826
# Below a tenth of a percent, agreement between runs is the clock's tick and not precision.
NOISE_FLOOR = 0.001
SPIKE_SDS = 10.0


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


def ranked(ordered: Floats, rank: Ints) -> Floats:
    """Each column's value at its own rank, in a matrix sorted down its columns."""
    return np.take_along_axis(ordered, np.clip(rank, 0, len(ordered) - 1)[None], axis=0)[0]


def median(values: Floats) -> Floats:
    """Down each column, ignoring NaN; many times quicker than `np.nanmedian`."""
    ordered, count = np.sort(values, axis=0), np.isfinite(values).sum(axis=0)
    return (ranked(ordered, (count - 1) // 2) + ranked(ordered, count // 2)) / 2


def middle(values: Floats) -> float:
    """The median of a few finite values, without the overhead of `np.median`."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def without_spikes(*sides: Floats) -> list[Bools]:
    """For each side, the runs to keep.

    Interference only ever slows a GPU kernel, so a run far above its side's median says
    little about the code. A side always keeps the majority of its runs.
    """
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
    return [
        there & ((costs <= ceiling) | (costs - typical <= SPIKE_SDS * scale))
        for costs, there, ceiling, typical in zip(sides, present, ceilings, medians, strict=True)
    ]
