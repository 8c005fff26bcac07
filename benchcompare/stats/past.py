"""What a kernel's earlier runs say of how far one run strays when nothing has changed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.core.samples import ranked
from benchcompare.stats.levels import NOISE_FLOOR
from benchcompare.stats.steps import segment

MIN_PAST_RUNS = 5
MAX_PAST_RUNS = 60
_QUARTILE_TO_SD = 1 / 1.15  # three quarters of a normal's values lie within 1.15 sd
_ORDINARY_SDS = 3.5
_SPIKE_SDS = 5.0
_EXCEEDED_SHARE = 0.1  # of past runs, which would themselves have raised an alarm
_SAFETY = 1.1
_NEIGHBOURHOODS = (0.0, 0.1, 0.25)  # shares of the suite, by duration
_MAX_NEIGHBOURS = 101


@dataclass(frozen=True)
class Past:
    """NaN for kernels with too few earlier runs."""

    level: Floats  # since the last lasting step
    noise: Floats  # standard deviation of one run, spikes aside
    reach: Floats  # no run of the suite is expected to stray further from its level
    residuals: Floats  # each run's distance from the level of its own time

    @property
    def runs(self) -> Floats:
        return np.asarray(np.isfinite(self.residuals).sum(axis=0), float)


def learn(costs: Floats, threshold: Floats) -> Past:
    """`costs` has a row a run, oldest first."""
    known = np.isfinite(costs).sum(axis=0) >= MIN_PAST_RUNS
    level, noise, reach = np.full((3, len(known)), np.nan)
    residuals = np.full(costs.shape, np.nan)
    if known.any():
        levels = segment(costs[:, known], threshold[known]).levels
        residuals[:, known] = strays = costs[:, known] - levels
        count = np.isfinite(strays).sum(axis=0)
        own = _QUARTILE_TO_SD * ranked(np.sort(np.abs(strays), axis=0), count * 3 // 4)
        level[known] = levels[-1]
        noise[known] = np.hypot(own, max(float(np.median(own)) / 2, NOISE_FLOOR))
        reach[known] = _reach(np.nan_to_num(strays), levels[-1], noise[known], threshold[known])
    return Past(level, noise, reach, residuals)


def _reach(strays: Floats, level: Floats, noise: Floats, threshold: Floats) -> Floats:
    """Each kernel's worst past spike, scaled until few past runs would have exceeded theirs.

    An interruption of fixed length hits kernels of like duration alike, and each too rarely for
    its own past to show it. So spikes are also shared among neighbours in duration, where that
    leaves smaller slowdowns detectable.
    """
    from scipy.ndimage import maximum_filter1d

    order = np.argsort(level, kind="stable")
    spikes = np.where(strays > _SPIKE_SDS * noise, strays, 0)[:, order]
    options = []
    for half in {min(int(share * len(level)), _MAX_NEIGHBOURS) // 2 for share in _NEIGHBOURHOODS}:
        nearby = np.empty_like(spikes)
        nearby[:, order] = maximum_filter1d(spikes, 2 * half + 1, axis=1)
        bound = np.maximum(np.maximum(nearby, strays), _ORDINARY_SDS * noise)
        runner_up, worst = np.sort(bound, axis=0)[-2:]
        by_the_others = np.where(bound >= worst, runner_up, worst)
        scores = np.sort(np.where(strays > threshold, strays / by_the_others, 0).max(axis=1))
        cut = scores[-max(1, int((len(scores) + 1) * _EXCEEDED_SHARE))]
        options.append(_SAFETY * max(float(cut), 1.0) * worst)
    return max(options, key=lambda reach: float(np.mean(1 / np.maximum(reach, threshold))))
