"""Evidence from a history: is head further out than the earlier runs predict?"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchcompare.core.model import Bools, Floats
from benchcompare.core.samples import median
from benchcompare.stats import single_value
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.constants import LEVEL_RUNS, MIN_REFERENCE_RUNS, NEAR_THRESHOLD
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.levels import MAD_TO_SD
from benchcompare.stats.prediction import latest_runs, predict
from benchcompare.stats.student import critical


def applies(samples: Samples) -> Bools:
    """From three runs on, head shows its own spikes."""
    if samples.history is None:
        return np.zeros(len(samples.threshold), bool)
    earlier = np.isfinite(samples.history).sum(axis=0) + samples.runs_before
    has_past = (earlier >= MIN_REFERENCE_RUNS) & (earlier > samples.runs_before)
    return has_past & (samples.runs_after <= 2)


def estimate(samples: Samples) -> Contrast:
    assert samples.history is not None
    medians, threshold = single_value.estimate(samples), samples.threshold
    base, head = medians.before, medians.after
    past = by_blocks(latest_runs, samples.history, samples.before)
    recent = median(past[-LEVEL_RUNS:])
    # Neither measure of noise is inflated by an old step, which was a real change.
    residuals = past - by_blocks(_running_median, past)
    noise = MAD_TO_SD * median(np.abs(np.diff(past, axis=0))) / np.sqrt(2)
    expected = predict(residuals, noise, recent, threshold)

    # The last few runs may be a real gain that the running median has yet to follow, not luck.
    faster = expected.faster(residuals[: -(LEVEL_RUNS // 2)])

    # A base outside the prediction limits may be a new level, so it is taken at its word.
    predictable = (base - recent <= expected.slower) & (recent - base <= faster)
    start = np.where(predictable, recent, base)
    # One run of base that strayed as earlier ones did must not make a change out of nothing.
    stray = predictable & (samples.runs_before == 1) & (np.abs(head - base) > threshold)
    stray &= np.abs(base - recent) > NEAR_THRESHOLD * threshold
    base = np.where(stray, recent, base)

    # It is more than noise only if every run of head is past the limit.
    above = np.fmin.reduce(samples.after) - (start + expected.slower)
    below = (start - faster) - np.fmax.reduce(samples.after)
    to_limit = np.abs(head - base) - np.where(head > base, above, below)
    error = expected.noise * np.sqrt(1 / samples.runs_before + 1 / samples.runs_after)
    return Contrast(
        before=base,
        after=head,
        error=error,
        df=expected.df,
        critical_change=np.maximum(to_limit, critical(expected.df) * error),
        set_aside=stray.astype(int),
    )


def _running_median(costs: Floats) -> Floats:
    gaps = np.full((LEVEL_RUNS // 2, costs.shape[1]), np.nan)
    windows = sliding_window_view(np.concatenate([gaps, costs, gaps]), LEVEL_RUNS, axis=0)
    return median(np.moveaxis(windows, -1, 0))
