"""The runs and values behind the findings, for charts."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.reports.trends import Finding, Series, SuiteHistory, SuiteRuns
from benchcompare.stats.cuts import MIN_RUNS
from benchcompare.stats.levels import middle

_SERIES_OF_A_KIND = 12  # In the JSON report.


def suite_runs(timeline: Timeline) -> list[SuiteRuns]:
    return [
        SuiteRuns(
            suite=group.suite,
            machine=group.machine or None,
            branches=sorted({run.branch for run in timeline.data.head.runs[group]} - {""}),
            runs=timeline.run_names[group],
        )
        for group in timeline.data.groups
    ]


def histories(timeline: Timeline) -> list[SuiteHistory]:
    """In the order of `suite_runs`."""
    data = timeline.data
    values, levels = data.head.values.copy(), data.value(timeline.levels)
    for column in timeline.latest:
        costs = timeline.levels_to_date(column)
        levels[: len(costs), column] = [timeline.ratio(column, cost) for cost in costs.tolist()]
    for matrix in (values, levels):
        matrix[matrix < 1.5 * data.zero] = 0
    found = []
    for group, columns in data.groups.items():
        cells = np.s_[: len(timeline.run_names[group]), columns]
        found.append(
            SuiteHistory(
                kernels=data.kernels[columns].tolist(),
                units=data.units[columns].tolist(),
                values=values[cells],
                levels=levels[cells],
                failed=data.head.present[cells] & np.isnan(values[cells]),
                aside=timeline.aside[cells],
            )
        )
    return found


def geomeans(timeline: Timeline) -> list[Series]:
    """A kernel's gaps are filled with its level, so that they move nothing."""
    costs, levels = timeline.costs, timeline.levels
    filled = np.where(np.isfinite(costs), costs, levels) - levels[0]
    found = []
    for group, columns in timeline.data.groups.items():
        part = filled[: len(timeline.run_names[group]), columns]
        if len(part) and (measured := np.isfinite(part[0])).any():
            means = part[:, measured].mean(axis=1)
            found.append(
                Series(
                    suite=group.suite,
                    kernel="",
                    machine=group.machine or None,
                    unit="",
                    values=np.exp(means - middle(means[:MIN_RUNS])).tolist(),
                    levels=[],
                    steps=[],
                )
            )
    return found


def of_kernels(timeline: Timeline, kinds: Sequence[Sequence[Finding]]) -> list[Series]:
    """The series of the first few kernels in each list of findings."""
    data = timeline.data
    keys = zip(data.machines, data.suites, data.kernels, strict=True)
    column_of = {key: column for column, key in enumerate(keys)}
    chosen = []
    for rows in kinds:
        columns = dict.fromkeys(column_of[r.machine or "", r.suite, r.kernel] for r in rows)
        chosen += list(columns)[:_SERIES_OF_A_KIND]
    return [_series(timeline, column) for column in dict.fromkeys(chosen)]


def _series(timeline: Timeline, column: int) -> Series:
    runs = int(np.flatnonzero(np.isfinite(timeline.costs[:, column]))[-1]) + 1
    values = timeline.data.head.values[:runs, column]
    levels = timeline.levels_to_date(column)[:runs].tolist()
    value_of = {level: timeline.value(column, level) for level in set(levels)}
    values = np.where(values == timeline.data.zero[column], 0, values)
    return Series(
        **timeline.subject(column),
        unit=timeline.data.units[column],
        values=[None if math.isnan(value) else value for value in values.tolist()],
        levels=[value_of[level] for level in levels],
        steps=[step.run for step in timeline.steps.get(column, ())],
    )
