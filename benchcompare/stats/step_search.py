"""For one kernel of a bisection: which steps are proven, and where to look next."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Floats
from benchcompare.stats.step_posterior import step_posterior

_SURE = 0.999  # The chance of a step at which its commit may be named.
_NEARLY_SURE = 0.9  # From here on, the two sides of a step are measured in turn.
_LIKELY = 0.7  # Below this chance of any step, only the ends are worth measuring.
_CLEAR_WINS = 0.8  # Of all pairs of a run of the culprit and one of its parent.
_FEWEST_PAIRS, _PAIRED_T = 8, 4.5  # Noise gives such a t about once in a thousand tries.
_CLEARED = 0.02  # Below this chance of a slowdown, a kernel is left alone.
_POSSIBLE = 0.01  # Of the likeliest gap's chance. A range covers every gap that has this much.
_UNEXPLAINED = 0.6  # Of the threshold. A smaller remainder of a slowdown is not searched for.
_ENOUGH_REPEATS = 3  # Of one end of a gap, before the other end or the inside gets its turn.
_MOST_REPEATS = 24  # Of each end of one gap.
_MOST_RUNS = 100  # Of one kernel.


class Series(NamedTuple):
    """One kernel's runs, in time order."""

    at: tuple[int, ...]  # The commit of each.
    costs: tuple[float, ...]  # Logarithms.
    paired: bool  # Each is a difference from a run of the good end.


class Step(NamedTuple):
    """A slowdown after commit `good`, and no later than `bad`. Its size is a logarithm."""

    good: int
    bad: int
    size: float


class Gap(NamedTuple):
    """Two measured commits, and the position from one to the other where a run tells most."""

    good: int
    bad: int
    best: float


class Standing(NamedTuple):
    proven: tuple[Step, ...] = ()
    unproven: Step | None = None  # It is likely slower, by more than `proven` explains.
    noisy: bool = False  # It is not known whether it is slower at all.
    gap: Gap | None = None  # Where to measure next; None when the search is over.


@lru_cache(maxsize=1 << 14)  # A run changes the series of only some kernels.
def standing(
    series: Series, last: int, skipped: frozenset[int], threshold: float, kernels: int
) -> Standing:
    """`last` is the bad end, and `kernels` is the size of the whole suite."""
    if not {0, last} <= {*series.at}:
        return Standing(noisy=True, gap=_in_turn(series, 0, last, skipped))
    found = step_posterior(np.array(series.at), np.array(series.costs), threshold, series.paired)
    # Among many kernels, each is less likely to have a step, and some look slower by chance.
    chance = found.chance / (1 + found.flat * (kernels - 1))
    if found.slower / (1 + found.flat * (np.sqrt(kernels) - 1)) < _CLEARED:
        # The latest runs of the two ends must agree, or the machine may have changed instead.
        good, bad = (-1 - _runs_since(series, end) for end in (0, last))
        agree = abs(good - bad) <= 2 and series.costs[bad] - series.costs[good] <= threshold
        return Standing(gap=None if agree else _in_turn(series, 0, last, skipped))
    if chance.sum() < _LIKELY:
        return Standing(noisy=True, gap=_in_turn(series, 0, last, skipped))

    ends = found.commits.tolist()
    steps = list(map(Step, ends, ends[1:], found.size.tolist()))
    proven = [
        index
        for index, step in enumerate(steps)
        if _is_closed(step, skipped) and _is_proven(series, step, chance[index])
    ]
    doubted = None if skipped & {0, last} else _doubted_end(series, steps, chance, threshold)
    chance[proven] = 0
    named = tuple(steps[index] for index in proven)
    if proven and chance @ found.size < _UNEXPLAINED * threshold:
        return Standing(proven=named, gap=doubted)
    possible = np.flatnonzero(chance >= _POSSIBLE * chance.max())
    size = float(chance @ found.size / min(chance.sum(), 1))
    gap = doubted or _next_gap(series, steps, chance, skipped)
    return Standing(
        proven=named,
        unproven=Step(steps[possible[0]].good, steps[possible[-1]].bad, size),
        gap=gap if len(series.at) < _MOST_RUNS else None,
    )


def _next_gap(
    series: Series, steps: list[Step], chance: Floats, skipped: frozenset[int]
) -> Gap | None:
    """The commit that is as likely to be slow as not tells most."""
    below, half = chance.cumsum(), min(chance.sum(), 1) / 2
    index = int(np.searchsorted(below, half))
    good, bad, _ = steps[index]
    best = bad - (below[index] - half) / chance[index] * (bad - good)
    nearer, other = sorted((good, bad), key=lambda end: abs(end - best))
    runs, others = series.at.count(nearer), series.at.count(other)
    if not _is_closed(steps[index], skipped):
        repeat = abs(nearer - best) < 0.5 and runs < _ENOUGH_REPEATS and nearer not in skipped
        return Gap(good, bad, nearer if repeat else min(max(best, good + 1), bad - 1))
    in_turn = _in_turn(series, good, bad, skipped)
    if in_turn and chance[index] < _NEARLY_SURE and runs < others + _ENOUGH_REPEATS:
        return Gap(good, bad, nearer)
    return in_turn


def _doubted_end(series: Series, steps: list[Step], chance: Floats, threshold: float) -> Gap | None:
    """An end whose only run is far from its neighbour's: a spike, or one more step?"""
    at, costs = np.array(series.at), np.array(series.costs)
    for index, end in ((0, steps[0].good), (-1, steps[-1].bad)):
        good, bad, _ = steps[index]
        rise = np.median(costs[at == bad]) - np.median(costs[at == good])
        if series.at.count(end) == 1 and rise > threshold and chance[index] < _LIKELY:
            return Gap(good, bad, end)
    return None


def _in_turn(series: Series, good: int, bad: int, skipped: frozenset[int]) -> Gap | None:
    """Measure the end that has waited longer, unless both have been measured enough."""
    usable = [end for end in (good, bad) if end not in skipped]
    if len(usable) < 2 or min(map(series.at.count, usable)) >= _MOST_REPEATS:
        return None
    return Gap(good, bad, max(usable, key=lambda end: _runs_since(series, end)))


def _runs_since(series: Series, commit: int) -> int:
    return (*series.at[::-1], commit).index(commit)


def _is_closed(step: Step, skipped: frozenset[int]) -> bool:
    return skipped.issuperset(range(step.good + 1, step.bad))


def _is_proven(series: Series, step: Step, chance: float) -> bool:
    """Back-to-back runs must go both up and down the step, which no drift of the machine does."""
    at, costs, change = np.array(series.at), np.array(series.costs), np.diff(series.costs)
    ups = change[(at[:-1] == step.good) & (at[1:] == step.bad)]
    downs = -change[(at[:-1] == step.bad) & (at[1:] == step.good)]
    if min(ups.max(initial=0), downs.max(initial=0)) <= step.size / 2:
        return False
    if chance > _LIKELY and (_plainly_positive(ups) or _plainly_positive(downs)):
        return True
    # Where a kernel has several speeds, the model may take either side's for spikes.
    wins = costs[at == step.bad, None] - costs[at == step.good] > step.size / 4
    return bool(chance > _SURE and wins.mean() >= _CLEAR_WINS)


def _plainly_positive(differences: Floats) -> bool:
    """A paired t test. Where the load wanders, neighbours in time agree better than the rest."""
    if len(differences) < _FEWEST_PAIRS:
        return False
    return bool(
        differences.mean() * np.sqrt(len(differences)) > _PAIRED_T * differences.std(ddof=1)
    )
