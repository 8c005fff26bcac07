"""The one rule behind verdicts and payoffs: past the threshold, and more than noise."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from benchcompare.model import Bools, Floats, Ints, Objects, Values
from benchcompare.stats.contrast import Contrast, between_runs, between_samples, within_runs
from benchcompare.stats.past import MAX_PAST_RUNS, MIN_PAST_RUNS, Past, learn
from benchcompare.stats.significance import significance
from benchcompare.stats.student import critical

NOTHING, SAME, WORSE, BETTER, UNSURE = range(5)

CONFIRMING_RUNS = 4  # a side; with fewer, two spikes in a row pass for a regression
IMPLAUSIBLE = math.log(50)
BLATANT = math.log(1.2)  # every run against every run
_BLATANT_ALONE = math.log(2)
_UNCHANGED_BOUND = 1.8  # thresholds, which a change must be 90% sure to stay within
_MOST_RUNS_ADVISED = 30
_EPSILON = 1e-12  # so that exactly 5% is not "more than 5%" by a rounding error


@dataclass(frozen=True)
class Question:
    """Log costs, a row a run and a column a kernel."""

    before: Floats
    after: Floats
    threshold: Floats
    paired: bool = False  # rows of `before` and `after` come from the same runs
    samples: tuple[Values, Values] | None = None
    rounding: Floats | float = 0.0  # a change this small may be the source's rounding
    history: Floats | None = None


@dataclass(frozen=True)
class Ruling:
    question: Question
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


def rule(question: Question, budget: float) -> Ruling:
    before, after, threshold = question.before, question.after, question.threshold
    counts = [np.isfinite(costs).sum(axis=0) for costs in (before, after)]
    runs: Ints = np.minimum(*counts)
    contrast = (within_runs if question.paired else between_runs)(before, after)
    change, size = contrast.change, np.abs(contrast.change)
    evidence = np.where(np.isfinite(contrast.error), "runs", "single").astype(object)
    if question.samples:
        by_samples = between_samples(contrast, *question.samples)
        sampled = (evidence == "single") & np.isfinite(by_samples.error)
        contrast, evidence[sampled] = contrast.where(sampled, by_samples), "samples"
    past, beyond_past = _against_history(question, contrast)
    if past:
        by_past = np.isfinite(past.level) & (counts[1] == 1) & (runs > 0)
        contrast = contrast.where(by_past, _with_noise_of(past, contrast, counts))
        evidence[by_past] = "history"
    test = significance(contrast, threshold, budget)
    real = (test.beyond_noise & _lone_run_stands_out(question, counts)) | (evidence == "single")
    real = np.where(evidence == "history", beyond_past, real | beyond_past)
    evidence[beyond_past & ~test.beyond_noise] = "history"
    likely = _likely_margin(contrast)
    crossed, resolved = size > threshold + _EPSILON, size > question.rounding
    outcome = np.select(
        [runs == 0, crossed & real & resolved, crossed | _may_hide_change(question, size + likely)],
        [NOTHING, np.where(change > 0, WORSE, BETTER), UNSURE],
        SAME,
    )
    evidence[runs == 0] = None
    least = np.fmin.reduce(after) - np.fmax.reduce(before)
    blatant = crossed & (least > np.where(runs >= 2, BLATANT, _BLATANT_ALONE - _EPSILON))
    unconfirmed = (outcome == WORSE) & ((evidence == "single") | (evidence == "samples"))
    return Ruling(
        question,
        contrast,
        outcome,
        evidence,
        test.margin,
        likely,
        _no_rarer_than_past(test.p_value, past, change, evidence == "history"),
        runs,
        least,
        np.fmax.reduce(after) - np.fmin.reduce(before),
        blatant & (least > question.rounding),
        beyond_past,
        test.level,
        np.where(
            unconfirmed | ((outcome == UNSURE) & (resolved | ~crossed)),
            _more_runs(contrast, threshold, runs, test.level),
            np.nan,
        ),
    )


def _likely_margin(contrast: Contrast) -> Floats:
    margin = np.zeros(len(contrast.error))
    if (known := np.isfinite(contrast.error)).any():
        margin[known] = critical(contrast.df[known], 0.1) * contrast.error[known]
    return margin


def _may_hide_change(question: Question, bound: Floats) -> Bools:
    """Too noisy to call unchanged, or slow in too many runs for those to be spikes."""
    hidden = bound > _UNCHANGED_BOUND * question.threshold + _EPSILON
    if len(question.after) < 3:
        return hidden
    margin = np.maximum(question.threshold, BLATANT)
    for one, other in ((question.after, question.before), (question.before, question.after)):
        slow = (one > np.fmax.reduce(other) + margin).sum(axis=0)
        hidden |= (slow >= 2) & (3 * slow >= np.isfinite(one).sum(axis=0))
    return hidden


def _against_history(question: Question, contrast: Contrast) -> tuple[Past | None, Bools]:
    """Is every run after further from the kernel's level than its past runs have strayed?"""
    if question.history is None:
        return None, np.zeros(len(contrast.before), bool)
    past = learn(_latest(np.concatenate([question.history, question.before])), question.threshold)
    # A base outside the past's range may be a new level, so it is taken at its word.
    usual = np.abs(contrast.before - past.level) <= past.reach
    # But some kernels have lucky runs, and a return from one of those is no slowdown.
    luck = -np.fmin.reduce(past.residuals[: -len(question.before)], initial=0)
    start = np.where(
        usual, past.level, np.fmax(contrast.before, np.fmin(contrast.before + 2 * luck, past.level))
    )
    worse = np.fmin.reduce(question.after) - start
    better = np.fmin(past.level, contrast.before) - np.fmax.reduce(question.after)
    has_past = np.isfinite(question.history).sum(axis=0) >= MIN_PAST_RUNS - 1
    past.level[~has_past] = np.nan
    return past, has_past & (np.where(contrast.change > 0, worse, better) > past.reach)


def _latest(costs: Floats) -> Floats:
    return costs[-MAX_PAST_RUNS:]


def _with_noise_of(past: Past, contrast: Contrast, counts: list[Ints]) -> Contrast:
    error = past.noise * np.sqrt(1 / np.maximum(counts[0], 1) + 1 / np.maximum(counts[1], 1))
    return Contrast(contrast.before, contrast.after, error, past.runs - 1)


def _no_rarer_than_past(p_value: Floats, past: Past | None, change: Floats, used: Bools) -> Floats:
    """A normal tail makes any spike look impossible, so count the spikes that happened."""
    if past is None:
        return p_value
    seen = (np.abs(past.residuals) >= np.abs(change)).sum(axis=0) / (past.runs + 1)
    return np.where(used, np.fmax(p_value, seen), p_value)


def _lone_run_stands_out(question: Question, counts: list[Ints]) -> Bools:
    """One slow run against many must be slower than their spikes, not only their scatter."""
    stands_out = np.ones(len(question.threshold), bool)
    sides = (question.before, question.after)
    for many, lone in ((0, 1), (1, 0)):
        chosen = (counts[lone] == 1) & (counts[many] >= MIN_PAST_RUNS)
        if chosen.any():
            past = learn(_latest(sides[many][:, chosen]), question.threshold[chosen])
            excess = np.fmax.reduce(sides[lone][:, chosen]) - past.level
            stands_out[chosen] = ~((excess > 0) & (excess <= past.reach))
    return stands_out


def _more_runs(contrast: Contrast, threshold: Floats, runs: Ints, level: float) -> Floats:
    """Roughly, if the change and the noise are as they now appear."""
    size = np.abs(contrast.change)
    z = 1.15 * np.sqrt(-2 * np.log(3 * level))  # a little above the normal quantile, for few runs
    with np.errstate(all="ignore"):
        wanted = np.where(size > threshold, size / z, (_UNCHANGED_BOUND * threshold - size) / 1.4)
        needed = np.ceil(runs * np.square(contrast.error / wanted))
    return np.clip(np.fmax(needed, CONFIRMING_RUNS) - runs, 1, _MOST_RUNS_ADVISED)
