"""The one rule behind verdicts and payoffs: past the threshold, and more than noise."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints, Objects
from benchcompare.stats.constants import (
    CONFIRMING_RUNS,
    LARGE_CHANGE,
    UNCHANGED_TAIL,
    UNCHANGED_THRESHOLDS,
)
from benchcompare.stats.contrast import Contrast, Samples
from benchcompare.stats.evidence import estimate
from benchcompare.stats.reruns import near_threshold, runs_to_settle, too_few_to_confirm
from benchcompare.stats.student import critical, tail

__all__ = [
    "BETTER",
    "CONFIRMING_RUNS",
    "NOTHING",
    "SAME",
    "UNSURE",
    "WORSE",
    "Decision",
    "Samples",
    "decide",
]

NOTHING, SAME, WORSE, BETTER, UNSURE = range(5)
_EPSILON = 1e-12  # So that exactly 5% is not "more than 5%" through a rounding error.


@dataclass(frozen=True)
class Decision:
    samples: Samples
    contrast: Contrast
    outcome: Ints
    evidence: Objects
    margin: Floats  # Half the width of the interval, which is at least 95%.
    p_value: Floats  # Two-sided. It is under 0.05 exactly where the interval excludes zero.
    suspect: Bools  # Undecided, but so much worse that the gate must stop.
    confirmed: Bools  # Noise was estimated from separate runs or from a history.
    more_runs: Floats  # A side, to settle or confirm the outcome; NaN if none are needed.

    @property
    def runs(self) -> Ints:
        """On the side that has fewer."""
        return self.samples.runs

    @property
    def set_aside(self) -> Ints:
        """How many runs were left out of each kernel's estimate."""
        return self.contrast.set_aside

    @property
    def alarming(self) -> Bools:
        return (self.outcome == WORSE) | self.suspect


def decide(samples: Samples) -> Decision:
    contrast, evidence = estimate(samples)
    change, error, df = contrast.change, contrast.error, contrast.df
    size, threshold = np.abs(change), samples.threshold
    explained = np.maximum(contrast.critical_change, samples.rounding)
    crossed = size > threshold + _EPSILON
    changed = crossed & (size > explained)
    likely_margin = critical(df, UNCHANGED_TAIL) * error
    may_hide = size + likely_margin > UNCHANGED_THRESHOLDS * threshold
    unsure = (crossed | may_hide) & ~changed
    outcome = np.select(
        [samples.runs == 0, changed & (change > 0), changed, unsure],
        [NOTHING, WORSE, BETTER, UNSURE],
        SAME,
    )

    # Where a change is put down to noise, the interval shows that noise, and so includes zero.
    t_95 = critical(df)
    own_margin = t_95 * error
    margin = np.where(crossed & ~changed, np.maximum(own_margin, explained), own_margin)

    confirmed = (evidence == "runs") | (evidence == "history")
    suspect = unsure & (change > LARGE_CHANGE + _EPSILON)
    # No number of runs helps where the source has rounded the change away.
    rerun = unsure & ~(crossed & (size <= samples.rounding))
    if samples.sequential:
        rerun |= changed & too_few_to_confirm(samples, contrast, evidence == "history")
        rerun |= (outcome == SAME) & near_threshold(samples, contrast, confirmed)
        # If `measure` stops here, a likely slowdown must not pass. The first rounds are too few
        # to call any slowdown unlikely.
        likely = (change > threshold + likely_margin) | (samples.runs < CONFIRMING_RUNS)
        suspect |= rerun & unsure & (change > threshold) & likely
    else:
        rerun |= (outcome == WORSE) & ~confirmed
    return Decision(
        samples=samples,
        contrast=contrast,
        outcome=outcome,
        evidence=evidence,
        margin=margin,
        p_value=2 * tail(df, t_95 * size / margin),
        suspect=suspect,
        confirmed=confirmed,
        more_runs=np.where(rerun, runs_to_settle(samples, contrast), np.nan),
    )
