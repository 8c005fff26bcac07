"""Alpha: the one-sided p-value that each kernel of a suite must get under."""

from __future__ import annotations

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.stats.blocks import by_blocks
from benchcompare.stats.constants import FALSE_ALARM_BUDGET
from benchcompare.stats.contrast import Samples
from benchcompare.stats.levels import Level, level
from benchcompare.stats.student import TAIL_95, tail
from benchcompare.stats.variance import Prior


def suite_alpha(samples: Samples, error: Floats, df: Floats) -> float:
    """The largest alpha that keeps the summed chance of a false regression within the budget.

    A false alarm needs noise both to pass the test and to cross the threshold. So a quiet kernel
    uses almost none of the budget, and the noisy ones share the rest equally.
    """
    crossing = np.sort(tail(df, samples.threshold / error))
    spent_by_quieter = np.cumsum(crossing) - crossing
    shares = (samples.budget - spent_by_quieter) / np.arange(len(crossing), 0, -1)
    binding = shares <= crossing
    # Alpha is never above TAIL_95, so the interval of a change always excludes zero.
    return min(float(shares[binding.argmax()]), TAIL_95) if binding.any() else TAIL_95


def permutation_alpha(samples: Samples, prior: Prior) -> float:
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

    error, df = prior.error_between(fast, slow)
    p_values = np.clip(tail(df[alarms], (gap / error)[alarms]), np.finfo(float).tiny, TAIL_95)
    chances = 1 / binom(fast.runs + slow.runs, fast.runs)[alarms]
    order = np.argsort(p_values)
    spent = np.append(0, np.cumsum(chances[order]))
    log_alphas = np.log(np.append(p_values[order], TAIL_95))
    return float(np.exp(np.interp(FALSE_ALARM_BUDGET, spent, log_alphas)))


def _halves(before: Floats, after: Floats) -> list[Level]:
    ordered = np.sort(np.concatenate([before, after]), axis=0)
    present = np.isfinite(ordered)
    faster = np.arange(len(ordered))[:, None] < present.sum(axis=0) // 2
    return [level(ordered, faster), level(ordered, present & ~faster)]
