"""What is slower today than at its best lasting level, and since when."""

from __future__ import annotations

import re
import shlex
from collections.abc import Container, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.core.model import Floats
from benchcompare.harnesses.filters import anchored_regex
from benchcompare.reports.trends import Creep, Span, Standing
from benchcompare.stats.cuts import MIN_RUNS
from benchcompare.stats.levels import middle

# A dip is brief if it is under this share of the history, within these bounds in runs.
_DIP_SHARE, _DIP_RUNS = 0.05, (5, 15)
_CHECKED_RUNS = 10  # So many of the latest runs must bear a slowdown out.
_REVISION = re.compile(r"\w[\w./+-]*")  # Anything else must not be pasted into a shell.


class _Loss(NamedTuple):
    """A part of a slowdown. It came after the run `after`, and by the run `by`."""

    size: float
    cause: Literal["step", "creep", "latest_runs"]
    after: int
    by: int

    @classmethod
    def gradual(cls, size: float, after: int, by: int) -> _Loss:
        """Creep needs a range of runs. Without one, this is a step close to the threshold."""
        return cls(size, "creep" if by - after >= MIN_RUNS else "step", after, by)


def slow_today(timeline: Timeline, skipped: Container[int]) -> tuple[list[Standing], list[Creep]]:
    """Both lists are worst first. Creep is the part of a standing slowdown that no step made."""
    risen = timeline.levels[-1] - np.fmin.reduce(timeline.levels) > timeline.threshold
    columns = sorted({*np.flatnonzero(risen).tolist(), *timeline.latest})
    standing, creep = [], []
    for column in columns:
        if column not in skipped and (slowdown := _Slowdown(timeline, column)).stands():
            standing.append(slowdown.row())
            creep += slowdown.creep()
    standing.sort(key=lambda row: -abs(np.log(row.ratio)))
    creep.sort(key=lambda row: -abs(np.log(row.ratio)))
    return standing, creep


def taken_back(levels: Floats, before: float, after: float, threshold: float) -> bool:
    """Did `levels` ever undo most of a step, and come within the threshold of where it began?"""
    left = float((np.sign(after - before) * (levels - before)).min())
    return left <= min(threshold, abs(after - before) / 2)


class _Slowdown:
    """One kernel's level today, against its best."""

    def __init__(self, timeline: Timeline, column: int) -> None:
        self.timeline, self.column = timeline, column
        self.levels = timeline.levels_to_date(column)
        self.latest = timeline.latest.get(column)
        self.runs = timeline.kept_runs(column)
        self._fill_dips()
        self.best_run = self._best_run()
        self.best, self.now = float(self.levels[self.best_run]), float(self.levels[-1])
        floor = timeline.limits.floor_ns[column] / timeline.ratio(column, self.best)
        self.threshold = float(np.log1p(max(timeline.limits.threshold[column], floor)))

    def _fill_dips(self) -> None:
        """A brief dip between slower levels is luck, and not a level to regain."""
        brief = np.clip(_DIP_SHARE * len(self.runs), *_DIP_RUNS)
        for start, stop in pairwise(self.timeline.cuts.get(self.column, ())):
            if ((self.runs >= start) & (self.runs < stop)).sum() < brief:
                rim = min(self.levels[start - 1], self.levels[stop])
                self.levels[start:stop] = np.maximum(self.levels[start:stop], rim)

    def _best_run(self) -> int:
        """The last run at the best level."""
        newest_first = self.runs[::-1]
        return int(newest_first[self.levels[newest_first].argmin()])

    def stands(self) -> bool:
        """Is the level past the threshold, and do the latest runs themselves bear that out?"""
        if self.now - self.best <= self.threshold:
            return False
        if self.latest:
            return True
        start = self.timeline.cuts.get(self.column, [0])[-1]
        recent = self.timeline.costs[self.runs[self.runs >= start][-_CHECKED_RUNS:], self.column]
        if recent[-MIN_RUNS:].max() < (self.best + self.now) / 2:
            return False
        return middle(recent) - self.best > self.threshold / 2

    def row(self) -> Standing:
        timeline, column = self.timeline, self.column
        losses = [*self._sudden_losses(), *self._gradual_losses()]
        rest = _Loss.gradual(self.now - self.best, self.best_run, self._passed_threshold())
        main = max(losses, default=rest)
        since = timeline.span(column, main.after, main.by)
        return Standing(
            **timeline.subject(column),
            was=timeline.value(column, self.best),
            now=timeline.value(column, self.now),
            ratio=timeline.ratio(column, self.now - self.best),
            confirmed=not any(loss.cause == "latest_runs" for loss in losses),
            unit=timeline.data.units[column],
            cause=main.cause,
            since=since,
            part=timeline.ratio(column, main.size),
            since_start=timeline.ratio(column, self.now - float(self.levels[0])),
            runs_ago=len(self.levels) - self._newest_loss(),
            bisect=_bisect_command(since, timeline.data.names[column]),
            muted=bool(timeline.limits.muted[column]),
        )

    def creep(self) -> list[Creep]:
        """The largest gradual loss, unless the kernel is still faster than it began."""
        if self.now < self.levels[0]:
            return []
        return [
            Creep(
                **self.timeline.subject(self.column),
                ratio=self.timeline.ratio(self.column, loss.size),
                runs=int(((self.runs >= loss.after) & (self.runs <= loss.by)).sum()),
                span=self.timeline.span(self.column, loss.after, loss.by),
            )
            for loss in sorted(self._gradual_losses())[-1:]
            if loss.cause == "creep"
        ]

    def _sudden_losses(self) -> Iterator[_Loss]:
        """Each is as large as what later runs have left of it."""
        for step in self.timeline.steps.get(self.column, ()):
            later = self.levels[step.run :]
            before = float(self.levels[step.run - 1])
            if step.run <= self.best_run or later[0] - before <= self.threshold / 2:
                continue
            if not taken_back(later, before, later[0], self.threshold):
                size = float(later.min()) - before
                yield _Loss(size, "step", step.last_old, step.first_new)
        if (latest := self.latest) and (size := self.now - self.levels[latest.previous]) > 0:
            yield _Loss(float(size), "latest_runs", latest.previous, latest.run)

    def _gradual_losses(self) -> Iterator[_Loss]:
        """The rise between two steps, from the lowest level there to the last."""
        jumps = [step.run for step in self.timeline.steps.get(self.column, ())]
        jumps += [self.latest.run] if self.latest else []
        edges = [self.best_run, *sorted(j for j in jumps if j > self.best_run), len(self.levels)]
        for start, stop in pairwise(edges):
            runs = self.runs[(self.runs >= start) & (self.runs < stop)]
            if not len(runs):
                continue
            levels = self.levels[runs]
            lowest = len(runs) - 1 - int(levels[::-1].argmin())
            reached = lowest + int((levels[lowest:] >= levels[-1]).argmax())
            size = float(min(levels[-1], self.now) - levels[lowest])
            if size > self.threshold:
                yield _Loss.gradual(size, int(runs[lowest]), int(runs[reached]))

    def _passed_threshold(self) -> int:
        """The run since which the kernel has been slower than its best."""
        return int(np.flatnonzero(self.levels <= self.best + self.threshold)[-1]) + 1

    def _newest_loss(self) -> int:
        """The latest run that began this slowdown, or since which it grew by the threshold."""
        faster = np.flatnonzero(self.levels < self.now - self.threshold)
        return max(self._passed_threshold(), int(faster[-1]) + 1)


def _bisect_command(since: Span, name: str) -> str | None:
    good, bad = since.after, since.by
    if good.commit == bad.commit or not all(_REVISION.fullmatch(r.commit) for r in (good, bad)):
        return None
    chosen = f" --filter {shlex.quote(anchored_regex([name]))}" if name.isprintable() else ""
    return f"benchcompare bisect {good.name}..{bad.name}{chosen} -- COMMAND"
