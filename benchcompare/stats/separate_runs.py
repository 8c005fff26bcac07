"""Evidence from separate runs on each side: a moderated two-sample t test."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.core.samples import ranked
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.constants import SLOW_SPELL_RUNS
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.levels import Level, level
from benchcompare.stats.significance import permutation_alpha, suite_alpha
from benchcompare.stats.spikes import kept_runs, spike_height
from benchcompare.stats.student import critical
from benchcompare.stats.variance import pooled_variance, suite_prior


def applies(samples: Samples) -> Bools:
    return (samples.runs_before + samples.runs_after > 2) & (not samples.paired)


def estimate(samples: Samples) -> Contrast:
    before, after, threshold = samples.before, samples.after, samples.threshold
    levels = by_blocks(_without_spikes, before, after, spike_height(before, after), threshold)
    first, second = (Level(*side) for side in levels)
    prior = suite_prior(*pooled_variance(first, second))
    error, df = prior.error_between(first, second)
    alpha = min(suite_alpha(samples, error, df), permutation_alpha(samples, prior))
    whole = _contrast(samples, first, second, error, df, alpha)

    noisy = (samples.runs >= SLOW_SPELL_RUNS) & (critical(df) * error > threshold)
    if not len(columns := np.flatnonzero(noisy)):
        return whole
    return whole.replaced(columns, _past_slow_spells(samples.at(columns), whole.at(columns), alpha))


def _past_slow_spells(samples: Samples, whole: Contrast, alpha: float) -> Contrast:
    """Compare only the faster half of each side's runs, where that halves the error.

    It never explains a change away, because being slow more often is a change too.
    """
    first, second = (
        Level(*by_blocks(_faster_half, costs)) for costs in (samples.before, samples.after)
    )
    error, df = suite_prior(*pooled_variance(first, second)).error_between(first, second)
    half = _contrast(samples, first, second, error, df, alpha)
    confirms = np.sign(whole.change) * half.change > samples.threshold
    within = np.abs(whole.change) <= samples.threshold
    better = np.flatnonzero((half.error < whole.error / 2) & (confirms | within))
    return whole.replaced(better, half.at(better))


def _contrast(
    samples: Samples, first: Level, second: Level, error: Floats, df: Floats, alpha: float
) -> Contrast:
    kept = (first.runs + second.runs).astype(int)
    return Contrast(
        before=first.mean,
        after=second.mean,
        error=error,
        df=df,
        critical_change=critical(df, alpha) * error,
        set_aside=samples.runs_before + samples.runs_after - kept,
    )


def _without_spikes(
    before: Floats, after: Floats, height: Floats, threshold: Floats
) -> list[Level]:
    kept_before, kept_after = kept_runs(before, after, height, threshold)
    return [level(before, kept_before), level(after, kept_after)]


def _faster_half(costs: Floats) -> Level:
    """A trimmed mean, with the winsorised squares that give its error (Yuen, 1974)."""
    ordered, runs = np.sort(costs, axis=0), (np.isfinite(costs).sum(axis=0) + 1) // 2
    trimmed = level(ordered, np.arange(len(ordered))[:, None] < runs)
    winsorised = level(np.minimum(ordered, ranked(ordered, runs - 1)), np.isfinite(ordered))
    return Level(mean=trimmed.mean, squares=winsorised.squares, runs=runs)
