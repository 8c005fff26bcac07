"""What stands in the way of an answer: kernels that are absent or flaky, and too few runs."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.core import phrases
from benchcompare.core.model import Floats
from benchcompare.core.notes import Note
from benchcompare.reports.trends import Absent, Flaky
from benchcompare.stats.cuts import MIN_RUNS
from benchcompare.stats.excursions import follows_suite
from benchcompare.stats.latest import latest_shifts

_RECENT_RUNS = 30
_FLAKY_SHARE = 0.1
_MUCH_FASTER = np.log(1.2)
_FEWEST_STRAYS = 3
_CALM_RUNS = 10  # A kernel that has not strayed for so long is flaky no more.


def absent(timeline: Timeline) -> dict[int, Absent]:
    """By column: failing kernels first, and then the newest."""
    measured, limits = np.isfinite(timeline.costs), timeline.limits
    latest = timeline.lengths - 1, np.arange(len(timeline.lengths))
    found = {}
    for column in np.flatnonzero(~measured[latest]).tolist():
        length = int(timeline.lengths[column])
        reported = np.flatnonzero(timeline.data.head.present[:, column])
        failing = not len(reported) or not measured[reported[-1], column]
        pauses = np.diff(reported)
        # A kernel that is only run now and then is not gone until it has missed its turn.
        usual_pause = np.sort(pauses)[-2] if len(pauses) >= 2 else 1
        overdue = not len(reported) or length - 1 - reported[-1] >= usual_pause
        if not failing and not overdue:
            continue
        failing = failing and not overdue
        runs = np.flatnonzero(measured[:, column])
        first = int(runs[-1]) + 1 if len(runs) else int(reported.min(initial=length - 1))
        found[column] = Absent(
            **timeline.subject(column),
            state="failing" if failing else "gone",
            since=timeline.run(column, first),
            runs_ago=length - first,
            muted=bool(limits.muted[column] or (limits.may_be_missing[column] and not failing)),
        )
    return dict(sorted(found.items(), key=lambda item: (item[1].state, item[1].runs_ago)))


def flaky(timeline: Timeline) -> list[Flaky]:
    """Kernels that stray from their level in recent runs, on their own."""
    strays = _own_strays(timeline)
    runs = np.isfinite(strays).sum(axis=0)
    far = np.abs(strays) > timeline.threshold
    share = far.sum(axis=0) / np.maximum(runs, 1)
    high, low = np.fmax.reduce(strays), np.fmin.reduce(strays)
    worst = np.where(high >= -low, high, low)
    often = (far.sum(axis=0) >= _FEWEST_STRAYS) & (share >= _FLAKY_SHARE)
    chosen = often & far[-_CALM_RUNS:].any(axis=0) & (runs >= 2 * MIN_RUNS)
    return [
        Flaky(
            **timeline.subject(column),
            share=float(share[column]),
            worst=timeline.ratio(column, float(worst[column])),
            runs=int(runs[column]),
        )
        for column in sorted(
            np.flatnonzero(chosen).tolist(), key=lambda c: (-share[c], -abs(worst[c]))
        )
    ]


def _own_strays(timeline: Timeline) -> Floats:
    """Each kernel's recent distances from its level, with NaN where something else explains them.

    The last row is the latest run of every suite.
    """
    strays = timeline.costs - timeline.levels
    for column, latest in timeline.latest.items():
        strays[latest.run :, column] = np.nan
    for column, steps in timeline.steps.items():
        if timeline.lengths[column] - steps[-1].run >= _CALM_RUNS:  # That was other code.
            strays[: steps[-1].run, column] = np.nan
    recent = np.full((_RECENT_RUNS, strays.shape[1]), np.nan)
    for group, columns in timeline.data.groups.items():
        stop = len(timeline.run_names[group])
        start = max(stop - _RECENT_RUNS, 0)
        cells = np.s_[start:stop, columns]
        excursions = [e for e in timeline.excursions[group] if e.runs[-1] >= start]
        explained = timeline.aside[cells] | follows_suite(strays[cells], excursions)
        recent[_RECENT_RUNS - (stop - start) :, columns] = np.where(
            explained, np.nan, strays[cells]
        )
    return recent


def doubts(timeline: Timeline) -> list[Note]:
    """Each of these leaves the gate undecided."""
    return [*_few_runs(timeline), *_faster_at_first(timeline), *_suites_slowed(timeline)]


def _few_runs(timeline: Timeline) -> Iterator[Note]:
    short = [group for group, runs in timeline.run_names.items() if len(runs) < 2 * MIN_RUNS]
    if short:
        message = f"Finding a step takes at least {2 * MIN_RUNS} runs, {MIN_RUNS} at each level."
        if len(short) < len(timeline.run_names):
            names = [" on ".join(filter(None, (g.suite, g.machine))) or "unnamed" for g in short]
            message += f" There are fewer of {phrases.listed(names)}."
        yield Note("few_runs", message, prominent=True)


def _faster_at_first(timeline: Timeline) -> Iterator[Note]:
    """The start of a history, read backwards, is like its end."""
    at_first = latest_shifts(timeline.costs[::-1], timeline.levels[::-1], timeline.threshold)
    faster = [
        column
        for column, first in at_first.items()
        if first.level < timeline.levels[:, column].min() - _MUCH_FASTER
        and not timeline.limits.muted[column]
    ]
    if faster:
        names = phrases.listed(timeline.data.labels[faster].tolist())
        message = f"Much faster in the first runs, which are too few to be a level: {names}."
        yield Note("faster_at_first", message, prominent=True)


def _suites_slowed(timeline: Timeline) -> Iterator[Note]:
    for group, excursions in timeline.excursions.items():
        for excursion in [e for e in excursions if not e.ended and e.shift > 0][:1]:
            first = timeline.run_names[group][excursion.runs[0]]
            message = (
                f"{phrases.counted(int(excursion.moved.sum()), 'kernel')} slowed together at "
                f"{first.name}, typically by {phrases.change(float(np.exp(excursion.shift)))}, "
                "and are not back. Check the machine as well as the code."
            )
            yield Note("suite_slowed", message, prominent=True, subject=group.machine or None)
