"""Evidence from separate runs on each side: a moderated two-sample t test."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.constants import PERMUTATION_BUDGET
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.levels import Level, level
from benchcompare.stats.significance import suite_alpha
from benchcompare.stats.spikes import kept_runs, spike_height
from benchcompare.stats.student import TAIL_95, critical, tail
from benchcompare.stats.variance import Prior, suite_prior


def applies(samples: Samples) -> Bools:
    return (samples.runs_before + samples.runs_after > 2) & (not samples.paired)


def estimate(samples: Samples) -> Contrast:
    before, after = samples.before, samples.after
    levels = by_blocks(_levels, before, after, spike_height(before, after), samples.threshold)
    first, second = (Level(*side) for side in levels)
    prior = suite_prior(*_pooled_variance(first, second))
    error, df = _error(first, second, prior)
    alpha = min(suite_alpha(samples, error, df), _permutation_alpha(samples, prior))
    return Contrast(
        before=first.mean,
        after=second.mean,
        error=error,
        df=df,
        critical_change=critical(df, alpha) * error,
        set_aside=samples.runs_before + samples.runs_after - first.runs - second.runs,
    )


def _levels(before: Floats, after: Floats, height: Floats, threshold: Floats) -> list[Level]:
    kept_before, kept_after = kept_runs(before, after, height, threshold)
    return [level(before, kept_before), level(after, kept_after)]


def _pooled_variance(first: Level, second: Level) -> tuple[Floats, Floats]:
    df = first.runs + second.runs - 2
    return (first.squares + second.squares) / df, df


def _error(first: Level, second: Level, prior: Prior) -> tuple[Floats, Floats]:
    variance, df = prior.moderate(*_pooled_variance(first, second))
    return np.sqrt(variance * (1 / first.runs + 1 / second.runs)), df


def _permutation_alpha(samples: Samples, prior: Prior) -> float:
    """Alpha for noise that is far from normal, as when kernels have two speeds.

    Where a kernel's sides overlap, its faster half against its slower half is a change that
    noise made. One of the ways to split the runs into sides would have reported it. Adding up
    those chances, smallest p-value first, shows where the budget is spent.
    """
    from scipy.special import binom

    before, after = samples.before, samples.after
    fast, slow = (Level(*half) for half in by_blocks(_halves, before, after))
    gap = slow.mean - fast.mean
    overlap = np.fmin.reduce(after) < np.fmax.reduce(before)
    overlap &= np.fmin.reduce(before) < np.fmax.reduce(after)
    alarms = overlap & (gap > samples.threshold)

    error, df = _error(fast, slow, prior)
    p_values = np.clip(tail(df[alarms], (gap / error)[alarms]), np.finfo(float).tiny, TAIL_95)
    chances = 1 / binom(fast.runs + slow.runs, fast.runs)[alarms]
    order = np.argsort(p_values)
    spent = np.append(0, np.cumsum(chances[order]))
    log_alphas = np.log(np.append(p_values[order], TAIL_95))
    return float(np.exp(np.interp(PERMUTATION_BUDGET, spent, log_alphas)))


def _halves(before: Floats, after: Floats) -> list[Level]:
    ordered = np.sort(np.concatenate([before, after]), axis=0)
    present = np.isfinite(ordered)
    faster = np.arange(len(ordered))[:, None] < present.sum(axis=0) // 2
    return [level(ordered, faster), level(ordered, present & ~faster)]
