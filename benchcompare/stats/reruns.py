"""How many more runs a kernel needs, and when `measure` may stop running it."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.stats.constants import (
    CONFIRMING_RUNS,
    DECISIVE_ERRORS,
    LARGE_CHANGE,
    MOST_RUNS_ADVISED,
    NEAR_THRESHOLD,
    SETTLED_ERRORS,
    UNCHANGED_THRESHOLDS,
)
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.levels import MAD_TO_SD, middle


def runs_to_settle(samples: Samples, contrast: Contrast) -> Floats:
    """Roughly how many more a side, if the change and the noise are as they now appear."""
    size, threshold = np.abs(contrast.change), samples.threshold
    error_needed = np.where(
        size > threshold,
        size / DECISIVE_ERRORS,
        (UNCHANGED_THRESHOLDS * threshold - size) / SETTLED_ERRORS,
    )
    with np.errstate(all="ignore"):
        runs = np.ceil(samples.runs * np.square(contrast.error / error_needed))
    return np.clip(np.fmax(runs, CONFIRMING_RUNS) - samples.runs, 1, MOST_RUNS_ADVISED)


def too_few_to_confirm(samples: Samples, contrast: Contrast, by_history: Bools) -> Bools:
    """Two runs are enough for a large gain, or for a change that a history rules out as noise."""
    enough = np.where(by_history | (contrast.change < -LARGE_CHANGE), 2, CONFIRMING_RUNS)
    return samples.runs < enough


def near_threshold(samples: Samples, contrast: Contrast, noise_is_known: Bools) -> Bools:
    """Could a kernel that looks unchanged well be past the threshold after more runs?"""
    # A gain matters as much as a loss to a payoff, but only a slowdown matters to a verdict.
    change = np.abs(contrast.change) if samples.paired else contrast.change
    error = np.where(noise_is_known, contrast.error, _first_round_scatter(samples))
    near = change > NEAR_THRESHOLD * samples.threshold
    within_noise = change + SETTLED_ERRORS * error > samples.threshold
    # The suite's scatter is a poor guide to one kernel, so there either sign is enough.
    return np.where(noise_is_known, near & within_noise, near | within_noise)


def _first_round_scatter(samples: Samples) -> float:
    """Of the changes across the suite, most of whose kernels did not change."""
    changes = samples.after[0] - samples.before[0]
    changes = changes[np.isfinite(changes)]
    if len(changes) <= 2:
        return np.inf
    return MAD_TO_SD * middle(np.abs(changes - middle(changes)))
