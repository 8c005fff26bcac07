"""Evidence from one run against many: is it further out than the many predict?"""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.core.samples import median
from benchcompare.stats import single_value
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.constants import MIN_REFERENCE_RUNS
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.levels import MAD_TO_SD
from benchcompare.stats.prediction import latest_runs, predict


def applies(samples: Samples) -> Bools:
    most = np.maximum(samples.runs_before, samples.runs_after)
    return (samples.runs == 1) & (most >= MIN_REFERENCE_RUNS) & (not samples.paired)


def estimate(samples: Samples) -> Contrast:
    medians = single_value.estimate(samples)
    lone_head = samples.runs_after == 1
    many = by_blocks(_repeated_side, samples.before, samples.after, lone_head)
    levels = np.where(lone_head, medians.before, medians.after)
    residuals = many - levels
    noise = MAD_TO_SD * median(np.abs(residuals))
    expected = predict(residuals, noise, levels, samples.threshold)
    lone_is_slower = (medians.change > 0) == lone_head
    return Contrast(
        before=medians.before,
        after=medians.after,
        error=expected.noise * np.sqrt(1 / samples.runs_before + 1 / samples.runs_after),
        df=expected.df,
        critical_change=np.where(lone_is_slower, expected.slower, expected.faster(residuals)),
        set_aside=medians.set_aside,
    )


def _repeated_side(before: Floats, after: Floats, lone_head: Bools) -> Floats:
    return latest_runs(np.where(lone_head, before, np.nan), np.where(lone_head, np.nan, after))
