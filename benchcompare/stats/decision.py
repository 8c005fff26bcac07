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
from benchcompare.stats.levels import MAD_TO_SD, middle
from benchcompare.stats.lone_run import against_history, may_be_spike
from benchcompare.stats.significance import (
    FALSE_ALARM_BUDGET,
    Significance,
    significance,
    suite_level,
)
from benchcompare.stats.student import critical

NOTHING, SAME, WORSE, BETTER, UNSURE = range(5)

CONFIRMING_RUNS = 4  # a side; with fewer, two spikes in a row pass for a regression
BLATANT = math.log(1.2)  # every run against every run
_BLATANT_ALONE = math.log(2)
_UNCHANGED_BOUND = 1.8  # thresholds, which a change must be 90% sure to stay within
_RUNS_TO_HALVE = 10  # a side; with fewer, one slow spell too often covers a whole side
_MOST_RUNS_ADVISED = 30
_EPSILON = 1e-12  # so that exactly 5% is not "more than 5%" by a rounding error
# Each round is another look at the same kernels, and those that are rerun were picked for
# looking slow. Both give noise extra chances, so each look gets a share of the budget.
BUDGET_PER_LOOK = FALSE_ALARM_BUDGET / 8

# In thresholds:
_SOUGHT = 1.2  # the first round must not let a slowdown of this size pass
_ALWAYS_RERUN = 0.6  # a first look past this is never trusted
_NEAR = 0.6  # an unchanged kernel past this is measured until it is surely below 1
_QUIET_SUITE = 0.6  # where noise is lower than this,
_NEVER_RERUN = 0.4  # a first look within this is settled

_SMALLEST_SUITE = 3  # that can reveal its own noise from one round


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
    sequential: bool = False  # `measure` chose what to rerun, and looks after every round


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
    suspect: Bools  # undecided, but worse by so much that the gate must stop
    confirmed: Bools  # noise was estimated from separate runs or from history
    set_aside: Ints  # runs that were left out of the estimate
    beyond_past: Bools  # further than the kernel's history reaches
    level: float  # the one-sided p-value that this suite demands
    more_runs: Floats  # a side, to settle or confirm; NaN if none are needed

    @property
    def alarming(self) -> Bools:
        """Worse, or undecided and blatantly so."""
        return (self.outcome == WORSE) | self.suspect


class _Test(NamedTuple):
    contrast: Contrast
    evidence: Objects
    significance: Significance
    real: Bools  # more than noise, or there is no telling
    beyond_past: Bools


def decide(samples: Samples) -> Decision:
    budget = BUDGET_PER_LOOK if samples.sequential else FALSE_ALARM_BUDGET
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
    decision = Decision(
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
        suspect=(outcome == UNSURE) & crossed & (least > np.maximum(far, samples.rounding)),
        confirmed=(evidence == "runs") | (evidence == "history"),
        set_aside=np.zeros(len(runs), int),
        beyond_past=beyond_past,
        level=test.level,
        more_runs=np.where(rerun, _more_runs(contrast, threshold, runs, test.level), np.nan),
    )
    if not samples.sequential:
        return decision
    rounds = min(len(before), len(after))
    always_slower = np.fmin.reduce(after[:rounds] - before[:rounds]) > threshold
    return replace(
        decision,
        suspect=decision.suspect | ((outcome == UNSURE) & always_slower),
        more_runs=np.where(_undecided(decision), np.fmax(decision.more_runs, 1), np.nan),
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


def _undecided(decision: Decision) -> Bools:
    change, threshold = decision.contrast.change, decision.samples.threshold
    # Repeats inside one run say nothing of the next run, so they cannot settle a kernel.
    first_look = (decision.evidence == "single") | (decision.evidence == "samples")
    noise = _first_look_noise(decision)
    floor = np.where(noise < _QUIET_SUITE * threshold, _NEVER_RERUN * threshold, 0)
    # Either way: a spike in base looks like a gain, and can hide a real slowdown.
    doubtful = np.abs(change) >= np.clip(
        _SOUGHT * threshold - 2 * noise, floor, _ALWAYS_RERUN * threshold
    )
    near = (change > _NEAR * threshold) & (change + decision.likely_margin > threshold)
    near |= (decision.evidence == "history") & (change < -_ALWAYS_RERUN * threshold)
    same = (decision.outcome == SAME) & np.where(first_look, doubtful, near)
    return same | _unsure(decision) | _unconfirmed(decision)


def _unsure(decision: Decision) -> Bools:
    return (decision.outcome == UNSURE) & np.isfinite(decision.more_runs)


def _unconfirmed(decision: Decision) -> Bools:
    """A change needs enough runs that spikes cannot have made it. A large one needs fewer."""
    needed = np.select(
        [decision.beyond_past, decision.most < -BLATANT, decision.least > BLATANT],
        [2, 2, CONFIRMING_RUNS - 1],
        CONFIRMING_RUNS,
    )
    return np.isin(decision.outcome, (WORSE, BETTER)) & (decision.runs < needed)


def _first_look_noise(decision: Decision) -> float:
    """The scatter of changes across the suite, most of whose kernels did not change."""
    changes = (decision.samples.after[0] - decision.samples.before[0])[decision.runs > 0]
    changes = changes[np.isfinite(changes)]
    if len(changes) < _SMALLEST_SUITE:
        return np.inf
    scatter = MAD_TO_SD * middle(np.abs(changes - middle(changes)))
    return scatter * (1 + 4 / len(changes))  # few kernels give a poor estimate
