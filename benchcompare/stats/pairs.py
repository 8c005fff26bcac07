"""Evidence from pairs measured in the same run, so that whatever moved a whole run cancels."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.levels import level
from benchcompare.stats.significance import suite_alpha
from benchcompare.stats.spikes import kept_runs, spike_height
from benchcompare.stats.student import critical
from benchcompare.stats.variance import suite_prior


def applies(samples: Samples) -> Bools:
    if not samples.paired:
        return np.zeros(len(samples.threshold), bool)
    return _pairs(samples) > 1


def estimate(samples: Samples) -> Contrast:
    before, after = samples.before, samples.after
    height = spike_height(before, after)
    start, change, squares, pairs = by_blocks(_summary, before, after, height, samples.threshold)
    own = squares / (pairs - 1)
    variance, df = suite_prior(own, pairs - 1).moderate(own, pairs - 1)
    error = np.sqrt(variance / pairs)
    return Contrast(
        before=start,
        after=start + change,
        error=error,
        df=df,
        critical_change=critical(df, suite_alpha(samples, error, df)) * error,
        set_aside=_pairs(samples) - pairs,
    )


def _pairs(samples: Samples) -> Floats:
    return (np.isfinite(samples.before) & np.isfinite(samples.after)).sum(axis=0)


def _summary(before: Floats, after: Floats, height: Floats, threshold: Floats) -> list[Floats]:
    """The mean of `before`, then the level of the changes."""
    changes = after - before
    paired = np.isfinite(changes)
    kept = np.logical_and(*kept_runs(before, after, height, threshold))
    # Spikes on the two sides may fall in different runs, and most of the pairs must remain.
    kept = np.where(2 * kept.sum(axis=0) > paired.sum(axis=0), kept, paired)
    return [level(before, kept).mean, *level(changes, kept)]
