"""The one rule behind verdicts and payoffs: past the threshold, and more than noise."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints, Objects, Summary
from benchcompare.stats.contrast import (
    Contrast,
    between_faster_halves,
    between_runs,
    between_samples,
    within_runs,
)
from benchcompare.stats.lone_run import against_history, may_be_spike
from benchcompare.stats.significance import Significance, significance, suite_level
from benchcompare.stats.student import critical

NOTHING, SAME, WORSE, BETTER, UNSURE = range(5)

CONFIRMING_RUNS = 4  # a side; with fewer, two spikes in a row pass for a regression
IMPLAUSIBLE = math.log(50)
BLATANT = math.log(1.2)  # every run against every run
_BLATANT_ALONE = math.log(2)
_UNCHANGED_BOUND = 1.8  # thresholds, which a change must be 90% sure to stay within
_RUNS_TO_HALVE = 10  # a side; with fewer, one slow spell too often covers a whole side
_MOST_RUNS_ADVISED = 30
_EPSILON = 1e-12  # so that exactly 5% is not "more than 5%" by a rounding error


@dataclass(frozen=True)
class Samples:
    """Log costs, a row a run and a column a kernel."""

    before: Floats
    after: Floats
    threshold: Floats
    paired: bool = False  # rows of `before` and `after` come from the same runs
    repeats: tuple[Summary, Summary] | None = None
    rounding: Floats | float = 0.0  # a change this small may be the source's rounding
    history: Floats | None = None


@dataclass(frozen=True)
class Decision:
    samples: Samples
    contrast: Contrast
    outcome: Ints
    evidence: Objects
    margin: Floats  # half the width of the 95% interval
    likely_margin: Floats  # one-sided, 90%
    p_value: Floats
    runs: Ints  # on the side that has fewer
    least: Floats  # the change from the worst run before to the best run after
    most: Floats  # and from the best before to the worst after
    blatant: Bools  # worse by so much that it matters even if noise is not ruled out
    beyond_past: Bools  # further than the kernel's history reaches
    level: float  # the one-sided p-value that this suite demands
    more_runs: Floats  # a side, to settle or confirm; NaN if none are needed

    @property
    def alarming(self) -> Bools:
        """Worse, or undecided and blatantly so."""
        return (self.outcome == WORSE) | ((self.outcome == UNSURE) & self.blatant)


class _Test(NamedTuple):
    contrast: Contrast
    evidence: Objects
    significance: Significance
    real: Bools  # more than noise, or there is no telling
    beyond_past: Bools


def decide(samples: Samples, budget: float) -> Decision:
    """`budget` is the whole suite's chance of a false alarm."""
    before, after, threshold = samples.before, samples.after, samples.threshold
    runs_after = np.isfinite(after).sum(axis=0)
    runs = np.minimum(np.isfinite(before).sum(axis=0), runs_after)
    contrast, evidence, test, real, beyond_past = _test(samples, runs, runs_after, budget)
    evidence[runs == 0] = None
    size, likely = np.abs(contrast.change), _likely_margin(contrast)
    crossed, resolved = size > threshold + _EPSILON, size > samples.rounding
    outcome = np.select(
        [runs == 0, crossed & real & resolved, crossed | _may_hide_change(samples, size + likely)],
        [NOTHING, np.where(contrast.change > 0, WORSE, BETTER), UNSURE],
        SAME,
    )
    least = np.fmin.reduce(after) - np.fmax.reduce(before)
    far = np.where(runs_after >= 2, BLATANT, _BLATANT_ALONE - _EPSILON)
    unconfirmed = (outcome == WORSE) & ((evidence == "single") | (evidence == "samples"))
    rerun = unconfirmed | ((outcome == UNSURE) & (resolved | ~crossed))
    return Decision(
        samples=samples,
        contrast=contrast,
        outcome=outcome,
        evidence=evidence,
        margin=test.margin,
        likely_margin=likely,
        p_value=test.p_value,
        runs=runs,
        least=least,
        most=np.fmax.reduce(after) - np.fmin.reduce(before),
        blatant=crossed & (least > np.maximum(far, samples.rounding)),
        beyond_past=beyond_past,
        level=test.level,
        more_runs=np.where(rerun, _more_runs(contrast, threshold, runs, test.level), np.nan),
    )


def _test(samples: Samples, runs: Ints, runs_after: Ints, budget: float) -> _Test:
    """Take each kernel's noise from the best evidence that it has."""
    before, after, threshold = samples.before, samples.after, samples.threshold
    contrast = (within_runs if samples.paired else between_runs)(before, after)
    evidence = np.where(np.isfinite(contrast.error), "runs", "single").astype(object)
    if samples.repeats and (single := evidence == "single").any():
        by_samples = between_samples(contrast, *samples.repeats)
        sampled = single & np.isfinite(by_samples.error)
        contrast, evidence[sampled] = contrast.where(sampled, by_samples), "samples"
    past, lone = None, np.zeros(len(threshold), bool)
    if samples.history is not None:
        past = against_history(samples.history, before, after, contrast, threshold)
        lone = past.known & (runs_after == 1)
        contrast = contrast.where(lone, past.contrast)
    test = significance(contrast, suite_level(contrast, threshold, budget))
    noisy = (runs >= _RUNS_TO_HALVE) & (test.margin > threshold)
    if noisy.any() and not samples.paired:
        contrast = _past_slow_spells(samples, contrast, noisy)
        # Kernels that now look quiet had their chance of a false alarm, so they free no budget.
        test = significance(contrast, test.level)
    spike = may_be_spike(after, before, threshold) | may_be_spike(before, after, threshold)
    real = (test.beyond_noise & ~spike) | (evidence == "single")
    if past is None:
        return _Test(contrast, evidence, test, real, lone)
    evidence[lone | (past.beyond & ~real)] = "history"
    p_value = np.where(lone, np.fmax(test.p_value, past.least_p_value), test.p_value)
    real = past.beyond | (real & ~lone)
    return _Test(contrast, evidence, replace(test, p_value=p_value), real, past.beyond)


def _past_slow_spells(samples: Samples, whole: Contrast, noisy: Bools) -> Contrast:
    """Compare only the faster half of the runs, where that halves the error.

    It never explains a change away, because being slow more often is a change too.
    """
    half = between_faster_halves(samples.before, samples.after, noisy)
    confirms = np.sign(whole.change) * half.change > samples.threshold
    within = np.abs(whole.change) <= samples.threshold
    return whole.where((half.error < whole.error / 2) & (confirms | within), half)


def _likely_margin(contrast: Contrast) -> Floats:
    margin = np.zeros(len(contrast.error))
    if (known := np.isfinite(contrast.error)).any():
        margin[known] = critical(contrast.df[known], 0.1) * contrast.error[known]
    return margin


def _may_hide_change(samples: Samples, bound: Floats) -> Bools:
    """Too noisy to call unchanged, or slow in too many runs for those to be spikes."""
    hidden = bound > _UNCHANGED_BOUND * samples.threshold + _EPSILON
    if max(len(samples.before), len(samples.after)) < 3:
        return hidden
    margin = np.maximum(samples.threshold, BLATANT)
    for one, other in ((samples.after, samples.before), (samples.before, samples.after)):
        slow = (one > np.fmax.reduce(other) + margin).sum(axis=0)
        hidden |= (slow >= 2) & (3 * slow >= np.isfinite(one).sum(axis=0))
    return hidden


def _more_runs(contrast: Contrast, threshold: Floats, runs: Ints, level: float) -> Floats:
    """Roughly, if the change and the noise are as they now appear."""
    size = np.abs(contrast.change)
    z = 1.15 * np.sqrt(-2 * np.log(3 * level))  # a little above the normal quantile, for few runs
    with np.errstate(all="ignore"):
        wanted = np.where(size > threshold, size / z, (_UNCHANGED_BOUND * threshold - size) / 1.4)
        needed = np.ceil(runs * np.square(contrast.error / wanted))
    return np.clip(np.fmax(needed, CONFIRMING_RUNS) - runs, 1, _MOST_RUNS_ADVISED)
