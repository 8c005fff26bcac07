"""Which of several candidates cannot be told from the fastest, kernel by kernel and overall."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints, Summary
from benchcompare.stats.decision import WORSE, Samples, decide
from benchcompare.stats.means import mean_change

_FALSE_WINNER_BUDGET = 0.02  # Of a sole winner overall, among candidates that are all the same.


class Timings(NamedTuple):
    """The first axis of each array is the candidate, and the last is the kernel."""

    costs: Floats  # Logarithms, with the runs along the middle axis. NaN is absent or failed.
    typical: Floats
    spread: Floats  # Of the repeats inside a run.
    repeats: Floats
    rounding: Floats  # A difference in cost this small may be the source's rounding.


def best_for_each(timings: Timings, threshold: Floats) -> Bools:
    """By candidate and kernel: is it the fastest, or not shown to be slower than that?"""
    measured = np.isfinite(timings.typical)
    fastest = np.where(measured, timings.typical, np.inf).argmin(axis=0)
    kernels = np.arange(len(fastest))
    best = measured.copy()
    for candidate in range(len(best)):
        others = np.where(fastest == candidate, np.nan, timings.costs[candidate])
        samples = Samples(
            before=timings.costs[fastest, :, kernels].T,
            after=others,
            threshold=threshold,
            repeats=(_repeats(timings, (fastest, kernels)), _repeats(timings, candidate)),
            rounding=np.maximum(timings.rounding[fastest, kernels], timings.rounding[candidate]),
        )
        best[candidate] &= decide(samples).outcome != WORSE
    return best


def is_slower(timings: Timings, candidate: int, leader: int, threshold: float) -> bool:
    """Is its geomean behind the leader's by more than the threshold, and than noise explains?

    The leader was picked for looking fastest, so every pair that it could have been counts.
    """
    both = np.isfinite(timings.typical[candidate] - timings.typical[leader])
    if not both.any():
        return False
    before, after = (timings.costs[one][:, both] for one in (leader, candidate))
    contrast = decide(Samples(before, after, np.full(both.sum(), threshold))).contrast
    mean = mean_change(contrast.change, contrast.error, np.ones(both.sum()), before, after)
    pairs = len(timings.costs) * (len(timings.costs) - 1)
    # With one run each there is no margin, and the threshold alone decides.
    return mean.value > np.fmax(threshold, mean.margin(_FALSE_WINNER_BUDGET / pairs))


def _repeats(timings: Timings, at: int | tuple[Ints, Ints]) -> Summary:
    return Summary(timings.typical[at], timings.spread[at], timings.repeats[at])
