"""The change from before to after, and its standard error, for every kernel at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints, Summary
from benchcompare.stats.levels import NOISE_FLOOR, Level, faster_half, level, without_spikes
from benchcompare.stats.student import digamma, trigamma

MAX_PRIOR_DF = 4.0
MIN_PRIOR_DF = 0.5


@dataclass(frozen=True)
class Contrast:
    before: Floats
    after: Floats
    error: Floats  # of `change`; NaN where noise cannot be estimated
    df: Floats  # degrees of freedom of `error`

    @property
    def change(self) -> Floats:
        return self.after - self.before

    def at(self, columns: Ints) -> Contrast:
        return Contrast(*(values[columns] for values in vars(self).values()))

    def where(self, chosen: Bools, other: Contrast) -> Contrast:
        """`other` for the chosen kernels, and this for the rest."""
        pairs = zip(vars(other).values(), vars(self).values(), strict=True)
        return Contrast(*(np.where(chosen, theirs, ours) for theirs, ours in pairs))


def between_runs(before: Floats, after: Floats) -> Contrast:
    """Separate runs on each side. One side may have a single run."""
    return _between(*map(level, (before, after), without_spikes(before, after)))


def between_faster_halves(before: Floats, after: Floats, chosen: Bools) -> Contrast:
    """Blind to a slow spell that takes up to half of each side. NaN unless `chosen`."""
    some = _between(faster_half(before[:, chosen]), faster_half(after[:, chosen]))
    every = np.full((len(vars(some)), len(chosen)), np.nan)
    every[:, chosen] = list(vars(some).values())
    return Contrast(*every)


def _between(first: Level, second: Level) -> Contrast:
    df = np.where((first.runs > 0) & (second.runs > 0), first.runs + second.runs - 2, 0)
    variance, total_df = _moderated(first.squares + second.squares, df.astype(float))
    with np.errstate(divide="ignore"):
        error = np.sqrt(variance * (1 / first.runs + 1 / second.runs))
    return Contrast(first.mean, second.mean, error, total_df)


def within_runs(before: Floats, after: Floats) -> Contrast:
    """Pairs from the same run, so that whatever moved the whole run cancels."""
    changes = after - before
    paired = np.isfinite(changes)
    kept = np.logical_and(*without_spikes(before, after)) & paired
    kept |= paired & (2 * kept.sum(axis=0) <= paired.sum(axis=0))
    change, start = level(changes, kept), level(before, kept).mean
    variance, df = _moderated(change.squares, np.maximum(change.runs - 1.0, 0))
    return Contrast(start, start + change.mean, np.sqrt(variance / change.runs), df)


def between_samples(change: Contrast, before: Summary, after: Summary) -> Contrast:
    """`change` with Welch's error from the repeats inside one run a side, where both have some."""
    parts, weights = [], []
    for side in (before, after):
        assert side.spread is not None and side.count is not None
        count = np.where(
            (side.count > 1) & np.isfinite(side.spread), np.minimum(side.count, 1e12), np.nan
        )
        parts.append(np.square(np.clip(side.spread, NOISE_FLOOR, 1e3)) / count)
        weights.append(parts[-1] ** 2 / (count - 1))
    variance = parts[0] + parts[1]
    with np.errstate(all="ignore"):
        df = np.clip(variance**2 / (weights[0] + weights[1]), 1, 1000)
    variance, df = _moderated(variance * df, np.nan_to_num(df))
    return Contrast(change.before, change.after, np.sqrt(variance), df)


def _moderated(squares: Floats, df: Floats) -> tuple[Floats, Floats]:
    """Each kernel's variance pulled toward the suite's, and the degrees of freedom it then has.

    This is the moderated t statistic of Smyth (2004): the suite counts as a few more runs, and
    as fewer the more its kernels differ in noise.
    """
    known = df > 0
    variance = np.full(len(df), np.nan)
    if not known.any():
        return variance, variance

    half = df[known] / 2
    own = np.maximum(squares[known] / df[known], NOISE_FLOOR**2)
    logs = np.log(own) - digamma(half) + np.log(half)
    scatter = logs.var() - trigamma(half).mean()
    candidates = np.linspace(MAX_PRIOR_DF, MIN_PRIOR_DF, 64)
    prior_df = float(np.interp(scatter, trigamma(candidates / 2), candidates))
    prior = np.exp(logs.mean() + digamma(prior_df / 2) - np.log(prior_df / 2))
    prior_df *= (len(own) - 1) / (len(own) + 3)  # a few kernels say little about each other
    variance[known] = (df[known] * own + prior_df * prior) / (df[known] + prior_df)
    return variance, np.where(known, df + prior_df, np.nan)
