"""Did a side's recommendations work? A payoff for every kernel with a baseline."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.model import Bools, Floats, Grid, Objects, Side
from benchcompare.verdicts.limits import Limits
from benchcompare.verdicts.ruling import IMPLAUSIBLE, Question, Ruling, rule

_PAYOFFS = np.array([None, "no_gain", "backfired", "paid_off", "inconclusive"], object)


@dataclass(frozen=True)
class Payoffs:
    payoff: Objects
    baseline: Floats
    optimized: Floats
    speedup: Floats  # above 1 is a gain, for rates too
    counted: Bools  # recommended and plausible, so part of the geomeans
    baseline_values: Floats  # the runs in which a recommendation was applied
    ruling: Ruling


def judge_payoffs(grid: Grid, side: Side, limits: Limits, budget: float) -> Payoffs:
    applied = side.recommended & np.isfinite(side.values)
    applied[:, list(side.failures)] = False
    runs = slice(None) if applied.any() else slice(1)  # nothing to audit: keep the work small
    before, after = (np.where(applied, m, np.nan)[runs] for m in (side.baseline, side.values))
    fastest = np.fmin(np.fmin.reduce(before), np.fmin.reduce(after))
    question = Question(
        grid.cost(before),
        grid.cost(after),
        limits.in_log(fastest),
        paired=True,
        samples=(side.baseline_samples, side.samples),
        rounding=np.log1p(1.001 * side.resolution / fastest),
    )
    ruling = rule(question, budget)
    payoff = _PAYOFFS[ruling.outcome]
    untouched = np.asarray(side.paired.any(axis=0) & ~side.recommended.any(axis=0))
    untouched[list(side.failures)] = False
    payoff[untouched] = "not_recommended"
    implausible = np.fmin.reduce(question.after - question.before) < -IMPLAUSIBLE
    payoff[implausible] = "implausible"
    baseline = grid.typical(before, ruling.contrast.before)
    optimized = grid.typical(after, ruling.contrast.after)
    speedup = np.where(grid.higher_is_better, optimized / baseline, baseline / optimized)
    counted = (ruling.runs > 0) & ~implausible
    return Payoffs(payoff, baseline, optimized, speedup, counted, before, ruling)


def judge_speedup_drop(grid: Grid, base: Side, limit: float, budget: float) -> Ruling:
    """Worse where a kernel's speedup fell by more than `limit`. No recommendation is 1.0."""
    before, after = (
        np.where(side.paired, grid.cost(side.values) - grid.cost(side.baseline), np.nan)
        for side in (base, grid.head)
    )
    for costs, side in ((before, base), (after, grid.head)):
        costs[side.paired & ~side.recommended & np.isfinite(costs)] = 0
    before[:, ~base.recommended.any(axis=0) & ~grid.head.recommended.any(axis=0)] = np.nan
    threshold = np.full(len(grid.kernels), -np.log1p(-min(limit, 1 - 1e-12)))
    return rule(Question(before, after, threshold), budget)
