"""Which commit to measure next, and what the runs so far prove of each kernel.

Commits are positions, and 0 is the good end. Everything here depends only on the runs so far, so
a search can be taken up again from its kept runs.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats, Ints
from benchcompare.stats.machine_drift import drift_found
from benchcompare.stats.step_search import Gap, Series, Standing, standing

_OPENING_RUNS = 4  # Good, bad, bad, good: then neither one spike nor a drift hides a slowdown.
_WORTH_A_LOOK = 0.25  # Of the threshold, between the fastest good run and the slowest bad one.
_SMALLEST_THRESHOLD = 0.002  # The model needs some scale, even with a threshold of 0.
_DETOUR = 0.2  # Of a gap: how far to stray for a built commit, or from a broken one.


class Probe(NamedTuple):
    commit: int
    kernels: list[int] | None  # None is all of them.


@dataclass(frozen=True)
class Search:
    """Matrices have a row for each run, in time order, and a column for each kernel.

    The first two runs are of every kernel, at the good end and at the bad end.
    """

    last: int  # The bad end.
    at: Ints  # The commit of each run.
    costs: Floats  # Logarithms; NaN where there is no value.
    failed: Bools  # The kernel was asked for, and gave no value.
    thresholds: Floats  # By kernel, as logarithms.

    def next_probe(self, built: Collection[int] = ()) -> Probe | None:
        """None when more runs would not help."""
        runs = len(self.at)
        if runs < _OPENING_RUNS and (self.costs[1] - self.costs[0] <= self.thresholds).any():
            return Probe(self.last if runs == 2 else 0, None)
        gaps = {kernel: one.gap for kernel, one in self.standings.items() if one.gap}
        if not gaps:
            return None
        # One kernel leads, and the others that can learn from its commit are measured with it.
        # Those that may not be slower at all go first, since their runs need no new build.
        leader = min(gaps, key=lambda kernel: gaps[kernel].best not in (0, self.last))
        commit = _nearest(gaps[leader], self.skipped(leader), built)
        kernels = [kernel for kernel, gap in gaps.items() if gap.good <= commit <= gap.bad]
        needs_reference = self.drifted is not None and (runs - self.drifted) % 2 == 0
        return Probe(0 if needs_reference else commit, kernels)

    @cached_property
    def drifted(self) -> int | None:
        """From this run on, every second run is of the good end, and only differences count."""
        return drift_found(self.at, self.costs, least=float(np.median(self.thresholds)) / 2)

    @cached_property
    def standings(self) -> dict[int, Standing]:
        """Of each kernel that looked slower in the opening runs."""
        opening, is_good = self.costs[:_OPENING_RUNS], self.at[:_OPENING_RUNS] == 0
        worst = np.fmax.reduce(opening[~is_good]) - np.fmin.reduce(opening[is_good])
        suspects = np.flatnonzero(worst > _WORTH_A_LOOK * self.thresholds)
        return {kernel: self._standing(kernel) for kernel in suspects.tolist()}

    def points(self, kernels: list[int], before: int) -> list[tuple[int, float]]:
        """The commit of each run of these kernels, and their mean cost above that at `before`."""
        costs, start = self.costs[:, kernels], self.drifted or len(self.at)
        above = costs - np.nanmedian(costs[:start][self.at[:start] == 0], axis=0)
        above[start + 1 :: 2] -= above[start::2][: len(above[start + 1 :: 2])]
        above[start::2] = np.nan
        runs = np.flatnonzero(np.isfinite(above).any(axis=1))
        at, means = self.at[runs], np.nanmean(above[runs], axis=1)
        level = np.median(means[at == before]) if before in at else 0
        return list(zip(at.tolist(), (means - level).tolist(), strict=True))

    def suspects(self) -> int:
        """How many commits may still turn out to be a culprit."""
        steps = [one.unproven for one in self.standings.values() if one.gap and one.unproven]
        spans = {(step.good + 1, step.bad + 1) for step in steps}
        return len({commit for span in spans for commit in range(*span)})

    def skipped(self, kernel: int) -> frozenset[int]:
        """Commits that cannot be measured. One that has given a value gets a second chance."""
        failures = self.at[self.failed[:, kernel] | self._gave_nothing]
        worked = np.isin(failures, self.at[np.isfinite(self.costs[:, kernel])])
        twice = np.bincount(failures, minlength=1)[failures] > 1
        return frozenset(failures[~worked | twice].tolist())

    @cached_property
    def _gave_nothing(self) -> Bools:
        return np.asarray(~(np.isfinite(self.costs) | self.failed).any(axis=1))

    def _standing(self, kernel: int) -> Standing:
        threshold = max(float(self.thresholds[kernel]), _SMALLEST_THRESHOLD)
        known = (self.last, self.skipped(kernel), threshold, len(self.thresholds))
        at, costs, start = self.at, self.costs[:, kernel], self.drifted
        before = standing(_series(at[:start], costs[:start], paired=False), *known)
        if start is None or not before.gap:
            return before
        measured = costs[start + 1 :: 2]
        differences = measured - costs[start::2][: len(measured)]
        return standing(_series(at[start + 1 :: 2], differences, paired=True), *known)


def _series(at: Ints, costs: Floats, paired: bool) -> Series:
    known = np.isfinite(costs)
    return Series(tuple(at[known].tolist()), tuple(costs[known].tolist()), paired)


def _nearest(gap: Gap, skipped: frozenset[int], built: Collection[int]) -> int:
    """The commit to measure. The neighbours of a broken one are often broken too."""
    if gap.best in (gap.good, gap.bad):
        return int(gap.best)
    commits = np.setdiff1d(np.arange(gap.good + 1, gap.bad), [*skipped])
    distance = np.abs(commits - gap.best) / (gap.bad - gap.good)
    distance -= _DETOUR * np.isin(commits, [*built])
    if broken := [commit for commit in skipped if gap.good < commit < gap.bad]:
        distance += _DETOUR / np.abs(commits[:, None] - broken).min(axis=1)
    return int(commits[distance.argmin()])
