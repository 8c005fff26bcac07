"""Cut a series of runs where its level changed for good. docs/method.md gives the reasoning."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from benchcompare.core.model import Bools, Floats
from benchcompare.core.samples import median
from benchcompare.stats.levels import MAD_TO_SD, NOISE_FLOOR, middle

MIN_RUNS = 3  # at a level, before it counts as lasting
_CHANCE_PER_SERIES = 0.02  # of a cut in a series that is flat
_CANDIDATE_Z = 3.0  # loose: candidates are tested properly afterwards
_CLEAN_SDS = 8.0  # levels this far apart need no rank test, which is blind in a short series
_SMALLEST_CUT = 0.25  # of the threshold; smaller changes only add up to creep
_NEARBY_RUNS = 40  # on each side of a step, for its size


class Step(NamedTuple):
    run: int  # the first at the new level
    before: float
    after: float


class Segmented(NamedTuple):
    levels: Floats  # shaped like the costs: the level of the stretch that each run is in
    steps: dict[int, list[Step]]  # column -> its abrupt changes larger than the threshold


def segment(costs: Floats, threshold: Floats) -> Segmented:
    """Each column of `costs` is a series, oldest run first. Gaps are NaN and are passed over."""
    levels = np.tile(median(costs), (len(costs), 1))
    steps: dict[int, list[Step]] = {}
    for column in np.flatnonzero(_may_step(costs, threshold)).tolist():
        runs = np.flatnonzero(np.isfinite(costs[:, column]))
        series = _Series(costs[runs, column], float(threshold[column]))
        edges = series.edges()
        if len(edges) > 2:
            for start, stop in pairwise(edges):
                levels[runs[start] if start else 0 :, column] = series.level(start, stop)
            if found := series.steps(edges):
                steps[column] = [step._replace(run=int(runs[step.run])) for step in found]
    return Segmented(levels, steps)


def _may_step(costs: Floats, threshold: Floats) -> Bools:
    """Most series never move by the threshold, and need no closer look."""
    if len(costs) < 2 * MIN_RUNS:
        return np.zeros(costs.shape[1], bool)
    present = np.isfinite(costs)
    if not present.all():
        costs = np.take_along_axis(costs, np.argsort(~present, axis=0, kind="stable"), axis=0)
    first, second, third = costs[:-2], costs[1:-1], costs[2:]
    of_three = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))
    span = np.fmax.reduce(of_three) - np.fmin.reduce(of_three)
    return (span > threshold) & (present.sum(axis=0) >= 2 * MIN_RUNS)


class _Series:
    def __init__(self, costs: Floats, threshold: float) -> None:
        self.costs = costs
        self.threshold = threshold
        self.noise = max(MAD_TO_SD * middle(np.abs(np.diff(costs))) / math.sqrt(2), NOISE_FLOOR)
        # Pull spikes back toward their neighbours, so that they do not attract a cut.
        padded = np.concatenate([costs[4:2:-1], costs, costs[-4:-6:-1]])
        local = np.sort([padded[shift : shift + len(costs)] for shift in range(5)], axis=0)[2]
        self.calm = np.clip(costs, local - 3 * self.noise, local + 3 * self.noise)
        self.sums = np.concatenate([[0], np.cumsum(self.calm - self.calm[0])])

    def level(self, start: int, stop: int) -> float:
        return middle(self.costs[start:stop])

    def edges(self) -> list[int]:
        """Where stretches begin, and the end of the last one."""
        edges, pending = [0, len(self.costs)], [(0, len(self.costs))]
        while pending:
            start, stop = pending.pop()
            if cuts := self._candidates(start, stop):
                edges += cuts
                pending += pairwise([start, *cuts, stop])
        edges = self._pruned(sorted(edges))
        for index in range(1, len(edges) - 1):
            edges[index] = self._located(*edges[index - 1 : index + 2])
        return edges

    def steps(self, edges: list[int]) -> list[Step]:
        found = []
        for start, cut, stop in zip(edges, edges[1:], edges[2:], strict=False):
            start, stop = max(start, cut - _NEARBY_RUNS), min(stop, cut + _NEARBY_RUNS)
            step = Step(cut, self.level(start, cut), self.level(cut, stop))
            if abs(step.after - step.before) > self.threshold and not self._ramp(start, step, stop):
                found.append(step)
        return found

    def _candidates(self, start: int, stop: int) -> list[int]:
        """The best single cut, or else the two around a stretch that left and came back."""
        size = stop - start
        if size < 2 * MIN_RUNS:
            return []
        sums = self.sums[start : stop + 1] - self.sums[start]
        sums = sums - np.arange(size + 1) * (sums[-1] / size)
        left = np.arange(MIN_RUNS, size - MIN_RUNS + 1)
        scores = np.abs(sums[left]) / np.sqrt(left * (size - left) / size)
        cut = int(left[scores.argmax()])
        if self._worth_testing(float(scores.max()), cut, size, _CANDIDATE_Z):
            return [start + cut]
        best, cuts, width = 0.0, [], MIN_RUNS
        while width <= (size - 2 * MIN_RUNS + 1) // 2 + 1 and width <= size - 2 * MIN_RUNS:
            inner = sums[MIN_RUNS : size - MIN_RUNS + 1]
            bumps = np.abs(inner[width:] - inner[:-width])
            at = int(bumps.argmax())
            score = float(bumps[at]) / math.sqrt(width * (size - width) / size)
            if score > best and self._worth_testing(score, width, size, _CANDIDATE_Z + 1):
                best, cuts = score, [start + MIN_RUNS + at, start + MIN_RUNS + at + width]
            width *= 2
        return cuts

    def _worth_testing(self, score: float, part: int, size: int, z: float) -> bool:
        shift = score / math.sqrt(part * (size - part) / size)
        return score > z * self.noise and shift > _SMALLEST_CUT * self.threshold

    def _pruned(self, edges: list[int]) -> list[int]:
        """Drop the least convincing cut until chance explains none of those left."""
        doubts = [self._doubt(*edges[index : index + 3]) for index in range(len(edges) - 2)]
        while doubts and (worst := max(doubts)) > _CHANCE_PER_SERIES / len(self.costs):
            at = doubts.index(worst)
            del doubts[at], edges[at + 1]
            for index in range(max(at - 1, 0), min(at + 1, len(doubts))):
                edges[index + 1] = self._located(*edges[index : index + 3])
            for index in range(max(at - 2, 0), min(at + 2, len(doubts))):
                doubts[index] = self._doubt(*edges[index : index + 3])
        return edges

    def _doubt(self, start: int, cut: int, stop: int) -> float:
        """The chance that shuffled runs would be split as cleanly at this one place."""
        before, after = self.costs[start:cut], self.costs[cut:stop]
        old, new = middle(before), middle(after)
        if abs(new - old) <= _SMALLEST_CUT * self.threshold:
            return 1.0
        if new < old:
            before, after, old, new = -before, -after, -old, -new
        scatter = math.sqrt(np.square(before - old).sum() + np.square(after - new).sum())
        scatter = max(scatter / math.sqrt(stop - start - 2), self.noise)
        if new - old > _CLEAN_SDS * scatter and after.min() - before.max() > (new - old) / 2:
            return 0.0
        return min(rank_sum_chance(before, after), _split_chance(before, after, (old + new) / 2))

    def _located(self, start: int, cut: int, stop: int) -> int:
        """The cut that puts most runs nearest their own level. A spike counts as one vote."""
        old, new = self.level(start, cut), self.level(cut, stop)
        reach = max(abs(new - old) / 2, 1.5 * self.noise)
        votes = np.clip(self.costs[start:stop] - (old + new) / 2, -reach, reach)
        tally = np.cumsum(votes if new > old else -votes)[MIN_RUNS - 1 : stop - start - MIN_RUNS]
        return start + MIN_RUNS + int(tally.argmin())

    def _ramp(self, start: int, step: Step, stop: int) -> bool:
        """Does a straight line fit clearly better than the step?"""
        calm, at = self.calm[start:stop], np.arange(start, stop) - (start + stop - 1) / 2
        line = calm.mean() + at * (at @ calm) / (at @ at)
        stair = np.where(np.arange(start, stop) < step.run, step.before, step.after)
        return bool(np.abs(calm - line).sum() < 0.8 * np.abs(calm - stair).sum())


def rank_sum_chance(low: Floats, high: Floats) -> float:
    """Mann-Whitney, one-sided, by the normal approximation."""
    ordered = np.sort(low)
    wins = (ordered.searchsorted(high, "left") + ordered.searchsorted(high, "right")).sum() / 2
    pairs = len(low) * len(high)
    return math.erfc((wins - pairs / 2) / math.sqrt(pairs * (len(low) + len(high) + 1) / 6)) / 2


def _split_chance(low: Floats, high: Floats, divide: float) -> float:
    """Fisher's exact test of the runs above `divide`, sharper than ranks for a short stretch."""
    size, part, hits = len(low) + len(high), len(high), int((high > divide).sum())
    above = hits + int((low > divide).sum())
    if hits * size <= above * part:
        return 1.0
    total = _log_choose(size, part)
    return sum(
        math.exp(_log_choose(above, k) + _log_choose(size - above, part - k) - total)
        for k in range(hits, min(above, part, hits + 20) + 1)
    )


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
