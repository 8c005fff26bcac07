"""Test one run, which has no scatter of its own, against many earlier ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.stats.contrast import Contrast
from benchcompare.stats.past import MAX_PAST_RUNS, MIN_PAST_RUNS, learn


class ByHistory(NamedTuple):
    known: Bools  # the kernel has enough of a past
    contrast: Contrast  # with the past's noise as its error
    beyond: Bools  # every run after is further out than past runs have strayed
    least_p_value: Floats  # a normal tail makes spikes look impossible; this counts those seen


def against_history(
    history: Floats, before: Floats, after: Floats, contrast: Contrast, threshold: Floats
) -> ByHistory:
    past = learn(_latest(np.concatenate([history, before])), threshold)
    known = np.isfinite(history).sum(axis=0) >= MIN_PAST_RUNS - 1
    known &= np.isfinite(contrast.change)
    base = contrast.before
    # A base outside the past's range may be a new level, so it is taken at its word. But some
    # kernels have lucky runs, and a return from one of those is no slowdown.
    luck = -np.fmin.reduce(past.residuals[: len(history)], initial=0)
    unusual_start = np.fmax(base, np.fmin(base + 2 * luck, past.level))
    start = np.where(np.abs(base - past.level) <= past.reach, past.level, unusual_start)
    worse = np.fmin.reduce(after) - start
    better = np.fmin(past.level, base) - np.fmax.reduce(after)
    weight = sum(1 / np.maximum(np.isfinite(side).sum(axis=0), 1) for side in (before, after))
    return ByHistory(
        known,
        Contrast(base, contrast.after, past.noise * np.sqrt(weight), past.runs - 1),
        known & (np.where(contrast.change > 0, worse, better) > past.reach),
        (np.abs(past.residuals) >= np.abs(contrast.change)).sum(axis=0) / (past.runs + 1),
    )


def may_be_spike(lone: Floats, many: Floats, threshold: Floats) -> Bools:
    """Where `lone` has one run, and it is slow by no more than the spikes of `many`."""
    chosen = (np.isfinite(lone).sum(axis=0) == 1) & (np.isfinite(many).sum(axis=0) >= MIN_PAST_RUNS)
    spike = np.zeros(len(threshold), bool)
    if chosen.any():
        past = learn(_latest(many[:, chosen]), threshold[chosen])
        excess = np.fmax.reduce(lone[:, chosen]) - past.level
        spike[chosen] = (excess > 0) & (excess <= past.reach)
    return spike


def _latest(costs: Floats) -> Floats:
    """Each kernel's own latest runs; the rest become gaps."""
    from_end = np.isfinite(costs)[::-1].cumsum(axis=0)[::-1]
    return np.where(from_end <= MAX_PAST_RUNS, costs, np.nan)
