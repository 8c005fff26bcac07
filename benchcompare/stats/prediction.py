"""What many runs of a kernel say of how far one more can stray when nothing has changed.

Residuals are each run's distance from the kernel's level, with a row for each run.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.stats.constants import (
    BAD_RUN_RATIO,
    BAD_RUN_SHARE,
    MAX_REFERENCE_RUNS,
    NEIGHBOUR_SHARE,
    NOISE_FLOOR,
    PREDICTION_TAIL,
    SPIKE_HEADROOM,
    SUITE_NOISE_SHARE,
)
from benchcompare.stats.levels import middle
from benchcompare.stats.student import critical


class Prediction(NamedTuple):
    noise: Floats  # The standard deviation of one run, spikes aside.
    df: Floats
    ordinary: Floats  # How far that noise alone can take one run from its level.
    slower: Floats  # The prediction limit: no kernel is expected further above its level.

    def faster(self, residuals: Floats) -> Floats:
        """The limit below the level, which allows for the luckiest of these runs."""
        return np.fmax(self.ordinary, -SPIKE_HEADROOM * np.fmin.reduce(residuals))


def latest_runs(*parts: Floats) -> Floats:
    """Each kernel's own latest runs, in order, with any gaps moved to the top."""
    costs = np.concatenate(parts)
    order = np.argsort(np.isfinite(costs), axis=0, kind="stable")
    return np.take_along_axis(costs, order[-MAX_REFERENCE_RUNS:], axis=0)


def predict(residuals: Floats, own_noise: Floats, levels: Floats, threshold: Floats) -> Prediction:
    noise = np.hypot(own_noise, max(SUITE_NOISE_SHARE * middle(own_noise), NOISE_FLOOR))
    df = np.isfinite(residuals).sum(axis=0) - 1.0
    ordinary = critical(df, PREDICTION_TAIL) * noise
    residuals = np.nan_to_num(residuals[np.isfinite(residuals).any(axis=1)])
    good = _without_bad_runs(residuals, ordinary)
    options = [
        _limit(good, spikes, ordinary, threshold)
        for spikes in (good, _shared_spikes(good, ordinary, levels))
    ]
    # Both raise equally few alarms, so take the one that leaves smaller slowdowns detectable.
    slower = max(options, key=lambda limit: float(np.mean(1 / np.maximum(limit, threshold))))
    return Prediction(noise=noise, df=df, ordinary=ordinary, slower=slower)


def _without_bad_runs(residuals: Floats, ordinary: Floats) -> Floats:
    """One run in which everything was slow must not blind the test for every kernel."""
    badness = np.clip(residuals / ordinary, 0, 1).mean(axis=1)
    most = int(BAD_RUN_SHARE * len(residuals))
    worst_kept = np.sort(badness)[-most - 1]
    return residuals[badness <= max(worst_kept, BAD_RUN_RATIO * middle(badness))]


def _shared_spikes(residuals: Floats, ordinary: Floats, levels: Floats) -> Floats:
    """An interruption hits kernels of like duration alike, and each too seldom to show it."""
    from scipy.ndimage import maximum_filter1d

    order = np.argsort(levels, kind="stable")
    spikes = np.where(residuals > ordinary, residuals, 0)[:, order]
    width = int(NEIGHBOUR_SHARE * len(levels)) // 2 * 2 + 1
    nearby = maximum_filter1d(spikes, width, axis=1)[:, np.argsort(order)]
    return np.maximum(residuals, nearby)


def _limit(residuals: Floats, spikes: Floats, ordinary: Floats, threshold: Floats) -> Floats:
    """Room for each kernel's worst spike, scaled until few past runs would have raised an alarm."""
    limits = np.maximum(SPIKE_HEADROOM * spikes, ordinary)
    runner_up, worst = np.sort(limits, axis=0)[-2:]
    from_other_runs = np.where(limits == worst, runner_up, worst)
    scores = np.where(residuals > threshold, residuals / from_other_runs, 0).max(axis=1)
    return worst * max(float(np.quantile(scores, 1 - BAD_RUN_SHARE)), 1)
