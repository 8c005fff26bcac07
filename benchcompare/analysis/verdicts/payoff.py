"""Did a side's recommendations work? A payoff for every kernel with a baseline."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.analysis.verdicts.limits import Limits
from benchcompare.core.model import Bools, Dataset, Floats, Objects, Side
from benchcompare.stats.decision import Decision, Samples, decide

_PAYOFFS = np.array([None, "no_gain", "backfired", "paid_off", "inconclusive"], object)


@dataclass(frozen=True)
class Payoffs:
    payoff: Objects
    baseline: Floats
    optimized: Floats
    speedup: Floats  # above 1 is a gain, for rates too
    counted: Bools  # recommended and plausible, so part of the geomeans
    baseline_values: Floats  # the runs in which a recommendation was applied
    decision: Decision


def judge_payoffs(data: Dataset, side: Side, limits: Limits, sequential: bool) -> Payoffs:
    applied = side.recommended & np.isfinite(side.values)
    applied[:, list(side.failures)] = False
    runs = slice(None) if applied.any() else slice(1)  # nothing to audit: keep the work small
    before, after = (np.where(applied, m, np.nan)[runs] for m in (side.baseline, side.values))
    fastest = np.fmin(np.fmin.reduce(before), np.fmin.reduce(after))
    samples = Samples(
        data.cost(before),
        data.cost(after),
        limits.in_log(fastest),
        paired=True,
        sequential=sequential,
        repeats=(side.baseline_samples, side.samples),
        rounding=np.log1p(1.001 * side.resolution / fastest),
    )
    decision = decide(samples)
    payoff = _PAYOFFS[decision.outcome]
    untouched = np.asarray(side.paired.any(axis=0) & ~side.recommended.any(axis=0))
    untouched[list(side.failures)] = False
    payoff[untouched] = "not_recommended"
    implausible = np.fmin.reduce(samples.after - samples.before) < -limits.implausible
    payoff[implausible] = "implausible"
    baseline = data.typical(before, decision.contrast.before)
    optimized = data.typical(after, decision.contrast.after)
    speedup = np.where(data.higher_is_better, optimized / baseline, baseline / optimized)
    counted = (decision.runs > 0) & ~implausible
    return Payoffs(payoff, baseline, optimized, speedup, counted, before, decision)


def judge_speedup_drop(data: Dataset, base: Side, limit: float, sequential: bool) -> Decision:
    """Worse where a kernel's speedup fell by more than `limit`. No recommendation is 1.0."""
    before, after = (
        np.where(side.paired, data.cost(side.values) - data.cost(side.baseline), np.nan)
        for side in (base, data.head)
    )
    for costs, side in ((before, base), (after, data.head)):
        costs[side.paired & ~side.recommended & np.isfinite(costs)] = 0
    before[:, ~base.recommended.any(axis=0) & ~data.head.recommended.any(axis=0)] = np.nan
    threshold = np.full(len(data.kernels), -np.log1p(-min(limit, 1 - 1e-12)))
    return decide(Samples(before, after, threshold, sequential=sequential))
