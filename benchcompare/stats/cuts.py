"""Where one series of runs changed level for good."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from benchcompare.core.model import Floats, Ints
from benchcompare.stats.levels import MAD_TO_SD, NOISE_FLOOR, middle

MIN_RUNS = 3  # A level takes so many runs.
SMALLEST_CUT = 0.25  # A share of the threshold. Smaller changes are not worth a cut.
_CHANCE_PER_SERIES = 0.02  # How often a flat series may be cut.
_CANDIDATE_Z = 3.0  # This is loose, because candidates are tested properly afterwards.
_CLEAN_SDS = 8.0  # Levels this far apart need no rank test, which is blind in a short series.
_SOLID_RUNS = 5  # A stretch this long is still a level if one of its runs strays.
_NEARLY_CLEAN = 10  # A split that is clean but for one run needs so much less evidence.
_MANY_ASIDE = 1 / 3  # Of the runs kept. With more set aside, it was hardly an exception.
_PLAUSIBLE = 4.0  # A cut is ruled out once it is e**4 times less likely than the best.


class CutFinder:
    """`costs` has no gaps. `aside` holds runs left out of it, each before the run in `aside_at`."""

    def __init__(self, costs: Floats, threshold: float, aside: Floats, aside_at: Ints) -> None:
        self.costs, self.threshold = costs, threshold
        self._aside, self._aside_at = aside, aside_at
        self.often_aside = len(aside) > _MANY_ASIDE * len(costs)
        self.noise = max(MAD_TO_SD * middle(np.abs(np.diff(costs))) / math.sqrt(2), NOISE_FLOOR)
        # Pull spikes back toward their neighbours, so that they do not attract a cut.
        padded = np.concatenate([costs[4:2:-1], costs, costs[-4:-6:-1]])
        local = np.sort([padded[shift : shift + len(costs)] for shift in range(5)], axis=0)[2]
        self.calm = np.clip(costs, local - 3 * self.noise, local + 3 * self.noise)
        self._sums = np.concatenate([[0], np.cumsum(self.calm - self.calm[0])])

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

    def plausible_cuts(self, start: int, cut: int, stop: int) -> tuple[int, int]:
        """The earliest and the latest place for `cut` that the runs do not rule out."""
        size = abs(self.level(cut, stop) - self.level(start, cut))
        tally = self._tally(start, cut, stop)[:-1]
        # The tally is a log likelihood, in units of noise**2 / size. One stray rules nothing out.
        slack = max(_PLAUSIBLE * self.noise**2 / size, size / 4)
        cuts = start + 1 + np.flatnonzero(tally <= tally[cut - start - 1] + slack)
        return int(cuts[0]), int(cuts[-1])

    def _candidates(self, start: int, stop: int) -> list[int]:
        """The best single cut, or else the two around a stretch that left and came back."""
        size = stop - start
        if size < 2 * MIN_RUNS:
            return []
        sums = self._sums[start : stop + 1] - self._sums[start]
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
        return score > z * self.noise and shift > SMALLEST_CUT * self.threshold

    def _pruned(self, edges: list[int]) -> list[int]:
        """Drop the least convincing cut until chance explains none of those left."""
        allowed = _CHANCE_PER_SERIES / len(self.costs)
        doubts = [self._doubt(*edges[index : index + 3]) for index in range(len(edges) - 2)]
        while doubts and (worst := max(doubts)) > allowed:
            at = doubts.index(worst)
            if self._second_look(edges, at + 1) <= allowed:
                doubts[at] = 0.0
                continue
            del doubts[at], edges[at + 1]
            for index in range(max(at - 1, 0), min(at + 1, len(doubts))):
                edges[index + 1] = self._located(*edges[index : index + 3])
            for index in range(max(at - 2, 0), min(at + 2, len(doubts))):
                doubts[index] = self._doubt(*edges[index : index + 3])
        return edges

    def _second_look(self, edges: list[int], index: int) -> float:
        """The doubt about a large cut, once it is well placed and small cuts nearby are ignored.

        A small step close to a large one must not rob the large one of its evidence.
        """
        start, cut, stop = edges[index - 1 : index + 2]
        old, new = self.level(start, cut), self.level(cut, stop)
        size = abs(new - old)
        if size <= self.threshold or min(cut - start, stop - cut) < _SOLID_RUNS:
            return 1.0
        cut = self._located(start, cut, stop)
        if index >= 2 and abs(self.level(edges[index - 2], start) - old) < size / 2:
            start = edges[index - 2]
        if index + 2 < len(edges) and abs(self.level(stop, edges[index + 2]) - new) < size / 2:
            stop = edges[index + 2]
        return self._doubt(start, cut, stop)

    def _doubt(self, start: int, cut: int, stop: int) -> float:
        """The chance that shuffled runs would be split as cleanly at this one place."""
        old, new = self.level(start, cut), self.level(cut, stop)
        if abs(new - old) <= SMALLEST_CUT * self.threshold:
            return 1.0
        before, after = self._witnesses(start, cut, new, old), self._witnesses(cut, stop, old, new)
        if new < old:
            before, after, old, new = -before, -after, -old, -new
        strays = np.sort(np.abs(np.concatenate([before - old, after - new])))
        if self._clean(strays, new - old):
            return 0.0
        chance = min(_rank_sum_chance(before, after), _split_chance(before, after, (old + new) / 2))
        solid = min(cut - start, stop - cut) >= _SOLID_RUNS
        return chance / _NEARLY_CLEAN if solid and self._clean(strays[:-1], new - old) else chance

    def _clean(self, strays: Floats, size: float) -> bool:
        """Do these distances from two levels leave a wide, empty band between the levels?"""
        scatter = max(math.sqrt(strays @ strays / (len(strays) - 2)), self.noise)
        return bool(size > _CLEAN_SDS * scatter and strays[-1] < size / 3)

    def _witnesses(self, start: int, stop: int, other: float, own: float) -> Floats:
        """A stretch's runs, and those set aside among them that are at the other side's level.

        Without these, setting runs aside would make steps of a suite that flips between hosts.
        Where many runs are set aside, those beyond the other level count too.
        """
        if not len(self._aside):
            return self.costs[start:stop]
        inside = self._aside[(self._aside_at > start) & (self._aside_at < stop)]
        toward_other = (inside - own) / (other - own)  # This is 1 at the other level.
        against = (toward_other > 0.5) & (self.often_aside | (toward_other < 1.5))
        return np.concatenate([self.costs[start:stop], inside[against]])

    def _located(self, start: int, cut: int, stop: int) -> int:
        """The cut that puts most runs nearest their own level."""
        tally = self._tally(start, cut, stop)[MIN_RUNS - 1 : stop - start - MIN_RUNS]
        return start + MIN_RUNS + int(tally.argmin())

    def _tally(self, start: int, cut: int, stop: int) -> Floats:
        """The votes for the new level, summed run by run. A spike has no more than one vote."""
        old, new = self.level(start, cut), self.level(cut, stop)
        vote = max(abs(new - old) / 2, 1.5 * self.noise)
        votes = np.clip(self.costs[start:stop] - (old + new) / 2, -vote, vote)
        return np.cumsum(votes if new > old else -votes)


# SciPy's own tests cost a millisecond a call, and a history can need a hundred thousand calls.


def _rank_sum_chance(low: Floats, high: Floats) -> float:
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
