"""Which runs to leave out of an estimate.

Interference only ever slows a kernel, so a run far above its side's median says little about
the code. A side always keeps the majority of its runs.
"""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.core.samples import median, ranked
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.constants import NOISE_FLOOR, RECURRING_SHARE, SPIKE_SDS
from benchcompare.stats.levels import MAD_TO_SD, level, middle


def spike_height(before: Floats, after: Floats) -> Floats:
    """How far above its side's median a run must be to count as a spike."""
    own = MAD_TO_SD * by_blocks(_median_deviation, before, after)
    # A few runs can agree closely by luck, so no kernel is taken to be quieter than most.
    return SPIKE_SDS * np.maximum(own, max(middle(own), NOISE_FLOOR))


def _median_deviation(*sides: Floats) -> Floats:
    """Of the runs from their own side's middle run, which is itself not counted."""
    deviations = []
    for costs in sides:
        ordered = np.sort(costs, axis=0)
        rank = (np.isfinite(costs).sum(axis=0) - 1) // 2
        others = np.arange(len(costs))[:, None] != rank
        deviations.append(np.where(others, np.abs(ordered - ranked(ordered, rank)), np.nan))
    return median(np.concatenate(deviations))


def kept_runs(
    before: Floats, after: Floats, height: Floats, threshold: Floats
) -> tuple[Bools, Bools]:
    """For each side, the runs that are no spikes."""
    usual_before, usual_after = _usual(before, height), _usual(after, height)
    # A run at a speed that is usual on the other side is no spike. The kernel has two speeds, and
    # taking the slow one out of one side alone would make a change out of nothing.
    slack = height / 2
    kept_before = usual_before | _near(before, np.where(usual_after, after, np.nan), slack)
    kept_after = usual_after | _near(after, np.where(usual_before, before, np.nan), slack)

    # Being slow more often is a change too, so spikes that recur must not leave it "unchanged".
    first, second = level(before, kept_before), level(after, kept_after)
    all_before, all_after = np.isfinite(before), np.isfinite(after)
    runs_before, runs_after = all_before.sum(axis=0), all_after.sum(axis=0)
    recurring = np.maximum(runs_before - first.runs, runs_after - second.runs) > 1
    recurring &= np.abs(first.runs / runs_before - second.runs / runs_after) >= RECURRING_SHARE
    recurring &= np.abs(second.mean - first.mean) <= threshold
    return np.where(recurring, all_before, kept_before), np.where(recurring, all_after, kept_after)


def _usual(costs: Floats, height: Floats) -> Bools:
    ordered, runs = np.sort(costs, axis=0), np.isfinite(costs).sum(axis=0)
    lower, upper = ranked(ordered, (runs - 1) // 2), ranked(ordered, runs // 2)
    return costs <= np.maximum(upper, (lower + upper) / 2 + height)


def _near(costs: Floats, others: Floats, slack: Floats) -> Bools:
    return (costs >= np.fmin.reduce(others) - slack) & (costs <= np.fmax.reduce(others) + slack)
