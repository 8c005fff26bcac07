"""Steps, the events that they form, creep and flakiness."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from benchcompare.analysis.trends.timeline import Timeline, ends
from benchcompare.core import phrases
from benchcompare.core.model import Bools, Floats
from benchcompare.core.notes import Note
from benchcompare.core.samples import median
from benchcompare.reports.report import Gate, Reason
from benchcompare.reports.trends import ChangePoint, Creep, Event, Flaky
from benchcompare.stats.levels import middle
from benchcompare.stats.steps import MIN_RUNS, rank_sum_chance

_CREEP_SDS = 5.0
_CREEP_CHANCE = 0.001
_FLAKY_SHARE = 0.1
_CROWD = 3  # kernels; a step one run away from so many is taken to be the same event


def change_points(timeline: Timeline) -> list[ChangePoint]:
    data, points = timeline.data, []
    for column, steps in timeline.steps.items():
        measured = np.flatnonzero(np.isfinite(timeline.costs[:, column]))
        for step in steps:
            previous = int(measured[measured.searchsorted(step.run) - 1])
            sign = math.copysign(1, step.after - step.before)
            # Taken back if the level ever returned to within the threshold of the old one.
            left = (sign * (timeline.levels[step.run :, column] - step.before)).min()
            now = middle(timeline.costs[measured[-MIN_RUNS:], column])
            left = min(left, sign * (now - step.before))
            edges = timeline.costs[[previous, step.run], column] - (step.before, step.after)
            points.append(
                ChangePoint(
                    data.suites[column],
                    data.kernels[column],
                    step.run,
                    timeline.ratio(column, step.after - step.before),
                    "regressed" if sign > 0 else "improved",
                    data.units[column],
                    timeline.ratio(column, step.before),
                    timeline.ratio(column, step.after),
                    previous,
                    timeline.run(column, previous).commit,
                    timeline.run(column, step.run).commit,
                    timeline.run_name(column, previous),
                    timeline.run_name(column, step.run),
                    sharp=bool(np.abs(edges).max() < abs(step.after - step.before) / 5),
                    stands=bool(left > timeline.threshold[column] / 2),
                    muted=bool(timeline.muted[column]),
                )
            )
    return points


def events(points: list[ChangePoint]) -> list[Event]:
    crowds = Counter[tuple[str, str, int]](
        (point.suite, point.verdict, point.run) for point in points
    )
    example = {(point.suite, point.run): point for point in points}
    members: dict[tuple[int, str], list[int]] = defaultdict(list)
    leaders: dict[tuple[int, str], ChangePoint] = {}
    for index, point in enumerate(points):
        leader = example[point.suite, _likeliest_run(point, crowds)]
        leaders.setdefault(key := (leader.run, leader.commit), leader)
        members[key].append(index)
    found = []
    for key, indexes in sorted(members.items(), reverse=True):
        indexes.sort(
            key=lambda i: (points[i].verdict != "regressed", -abs(math.log(points[i].ratio)))
        )
        regressed = sum(points[index].verdict == "regressed" for index in indexes)
        names = leaders[key].previous_name, leaders[key].name
        found.append(Event(key[0], *names, regressed, len(indexes) - regressed, indexes))
    return found


def _likeliest_run(point: ChangePoint, crowds: Counter[tuple[str, str, int]]) -> int:
    """A gap may hide where a step fell, and noise may misplace it by a run."""

    def crowd(run: int) -> int:
        return crowds[point.suite, point.verdict, run]

    runs = [point.run, *range(point.previous_run + 1, point.run)]
    if not point.sharp:
        large = max(_CROWD, 2 * crowd(point.run))
        runs += (run for run in (point.previous_run, point.run + 1) if crowd(run) >= large)
    return max(reversed(runs), key=crowd)


def creep(timeline: Timeline) -> list[Creep]:
    """What is left of the change from first to last once every step is accounted for."""
    without_steps = timeline.costs.copy()
    for column, steps in timeline.steps.items():
        for step in steps:
            without_steps[step.run :, column] -= step.after - step.before
    first, last, window = ends(without_steps)
    # Each step's size is an estimate, and adds its error to what is left.
    steps_made = np.array([len(timeline.steps.get(c, ())) for c in range(len(first))])
    error = timeline.noise * np.sqrt(2 * (1 + steps_made) / window)
    lost: Floats = last - first
    columns = np.flatnonzero((lost > timeline.threshold) & (lost > _CREEP_SDS * error))
    runs = np.isfinite(timeline.costs).sum(axis=0)
    data = timeline.data
    return [
        Creep(data.suites[c], data.kernels[c], timeline.ratio(c, float(lost[c])), int(runs[c]))
        for c in columns[np.argsort(-lost[columns], kind="stable")].tolist()
        if _rises(without_steps[:, c])
    ]


def _rises(costs: Floats) -> bool:
    """Is the last third above the first? A kernel that flips between two speeds is not creeping."""
    costs = costs[np.isfinite(costs)]
    early, late = costs[: len(costs) // 3], costs[-(len(costs) // 3) :]
    return bool(late.min() > early.max()) or rank_sum_chance(early, late) < _CREEP_CHANCE


def flaky(timeline: Timeline) -> list[Flaky]:
    strays, data = timeline.costs - timeline.levels, timeline.data
    runs = np.isfinite(strays).sum(axis=0)
    far = (np.abs(strays) > timeline.threshold).sum(axis=0)
    share = far / np.maximum(runs, 1)
    high, low = np.fmax.reduce(strays), np.fmin.reduce(strays)
    worst = np.array(np.where(high >= -low, high, low))
    columns = np.flatnonzero((far >= 2) & (share >= _FLAKY_SHARE) & (runs >= 2 * MIN_RUNS))
    return [
        Flaky(
            data.suites[c],
            data.kernels[c],
            float(share[c]),
            timeline.ratio(c, float(worst[c])),
            int(runs[c]),
        )
        for c in sorted(columns.tolist(), key=lambda c: (-share[c], -abs(worst[c])))
    ]


def fresh_slowdowns(timeline: Timeline) -> Bools:
    """Too new to be a step: the last two runs are slow beyond anything earlier."""
    strays = timeline.costs - timeline.levels
    present = np.isfinite(strays)
    latest = present.cumsum(axis=0) > present.sum(axis=0) - (MIN_RUNS - 1)
    recent = np.fmin.reduce(np.where(latest, strays, np.nan))
    earlier = np.where(latest, np.nan, np.abs(strays))
    bar = np.maximum(
        timeline.threshold, np.maximum(1.5 * np.fmax.reduce(earlier), 8 * median(earlier))
    )
    return (recent > bar) & (present.sum(axis=0) >= 2 * MIN_RUNS)


def notes_on(timeline: Timeline, fresh: Bools) -> Iterator[Note]:
    data = timeline.data
    if fresh.any():
        names = phrases.listed(data.labels[fresh].tolist())
        yield Note(
            "fresh_slowdown", f"Slower in the last two runs, too new to be a step: {names}.", True
        )
    last_rows = np.repeat(
        [len(data.head.runs[group]) - 1 for group in data.groups],
        [columns.stop - columns.start for columns in data.groups.values()],
    )
    if (gone := np.isnan(timeline.costs[last_rows, np.arange(len(last_rows))])).any():
        names = phrases.listed(data.labels[gone].tolist())
        yield Note("absent_now", f"Failed or absent in the latest run: {names}.")


def gate(timeline: Timeline, points: list[ChangePoint], fresh: Bools, recent: int | None) -> Gate:
    if recent is None:
        return Gate(True, [])
    data = timeline.data
    names = [
        f"{point.kernel} ({phrases.change(point.ratio)} at {point.name})"
        for point in points
        if point.verdict == "regressed"
        and point.stands
        and not point.muted
        and point.run >= max(map(len, data.head.runs.values())) - recent
    ] + data.labels[fresh & ~timeline.muted].tolist()
    if not names:
        return Gate(True, [])
    within = phrases.counted(recent, "run")
    count = phrases.counted(len(names), "regression")
    message = f"{count} in the last {within}: {phrases.listed(names)}."
    return Gate(False, [Reason("regressed", message)])
