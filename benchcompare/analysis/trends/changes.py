"""The log of a history: steps, the events that they form, and events of the machine."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

import numpy as np

from benchcompare.analysis.trends.standing import taken_back
from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.core.model import Group
from benchcompare.reports.trends import ChangePoint, Event, MachineEvent, RunName

_CROWD = 3  # A step that may lie where so many others do is taken to be of their event.
_SHARP = 0.2  # The runs beside a sharp step are within this share of its size from their levels.

_Occasion = tuple[str, str, str, int]  # The machine, then the commit, name and index of a run.


def change_points(timeline: Timeline) -> list[ChangePoint]:
    points = []
    for column, steps in timeline.steps.items():
        runs, levels = timeline.kept_runs(column), timeline.levels_to_date(column)
        threshold = float(timeline.threshold[column])
        for step in steps:
            previous = timeline.run(column, int(runs[runs.searchsorted(step.run) - 1]))
            first = timeline.run(column, step.run)
            size = step.after - step.before
            strays = timeline.costs[[previous.run, step.run], column] - (step.before, step.after)
            points.append(
                ChangePoint(
                    **timeline.subject(column),
                    run=step.run,
                    ratio=timeline.ratio(column, size),
                    verdict="regressed" if size > 0 else "improved",
                    unit=timeline.data.units[column],
                    before=timeline.value(column, step.before),
                    after=timeline.value(column, step.after),
                    previous_run=previous.run,
                    previous_commit=previous.commit,
                    commit=first.commit,
                    previous_name=previous.name,
                    name=first.name,
                    sharp=bool(np.abs(strays).max() < _SHARP * abs(size))
                    and (step.last_old, step.first_new) == (previous.run, step.run),
                    stands=not taken_back(levels[step.run :], step.before, step.after, threshold),
                    muted=bool(timeline.limits.muted[column]),
                    span=timeline.span(column, step.last_old, step.first_new),
                )
            )
    return points


def events(points: list[ChangePoint], timeline: Timeline) -> list[Event]:
    """Newest first. The suites of a machine share an event where they share the run."""
    crowds = Counter[tuple[Group, str, int]]((_group(p), p.verdict, p.run) for p in points)
    members: dict[_Occasion, list[int]] = defaultdict(list)
    homes: dict[_Occasion, tuple[ChangePoint, RunName]] = {}
    for index, point in enumerate(points):
        names, run = timeline.run_names[_group(point)], _likeliest_run(point, crowds)
        key = (point.machine or "", names[run].commit, names[run].name, run)
        members[key].append(index)
        if run == point.run:
            homes.setdefault(key, (point, names[run]))
    found = []
    for key, indexes in members.items():
        indexes.sort(key=lambda index: _rank(points[index]))
        regressed = sum(points[index].verdict == "regressed" for index in indexes)
        leader, first = homes.get(key) or (points[indexes[0]], points[indexes[0]].span.by)
        found.append(
            Event(
                run=first.run,
                previous_name=leader.previous_name,
                name=first.name,
                regressed=regressed,
                improved=len(indexes) - regressed,
                change_points=indexes,
                machine=leader.machine,
                time=first.time,
            )
        )
    return sorted(found, key=lambda event: (event.time, event.run), reverse=True)


def _group(point: ChangePoint) -> Group:
    return Group(point.machine or "", point.suite)


def _rank(point: ChangePoint) -> tuple[bool, float]:
    return point.verdict != "regressed", -abs(math.log(point.ratio))


def _likeliest_run(point: ChangePoint, crowds: Counter[tuple[Group, str, int]]) -> int:
    """A gap may hide where a step fell, and noise may misplace it."""

    def crowd(run: int) -> int:
        return crowds[_group(point), point.verdict, run]

    large = max(_CROWD, 2 * crowd(point.run))
    possible = range(point.span.after.run + 1, point.span.by.run + 1)
    in_gap = range(point.previous_run + 1, point.run)
    runs = [*in_gap, *(run for run in possible if crowd(run) >= large), point.run]
    return max(runs, key=crowd)


def machine_events(timeline: Timeline) -> list[MachineEvent]:
    """One for each suite and machine that had any excursion."""
    found = []
    for group, excursions in timeline.excursions.items():
        if ended := [excursion for excursion in excursions if excursion.ended]:
            runs = sorted({run for excursion in ended for run in excursion.runs})
            shifts = [0.0, *(excursion.shift for excursion in ended)]
            found.append(
                MachineEvent(
                    suite=group.suite,
                    machine=group.machine or None,
                    runs=[timeline.run_names[group][run] for run in runs],
                    kernels=max(int(excursion.moved.sum()) for excursion in ended),
                    slowest=math.exp(max(shifts)),
                    fastest=math.exp(min(shifts)),
                )
            )
    return found
