"""`trends`: what changed over a history of runs."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from benchcompare.analysis.trends import changes, track_record
from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.analysis.verdicts.limits import limits_for
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import SettingsError
from benchcompare.core.notes import Note
from benchcompare.core.settings import Options
from benchcompare.reports.trends import Trends
from benchcompare.sources.alignment import align
from benchcompare.sources.selection import everything, of_machine
from benchcompare.sources.sides import SideInput, SideReader
from benchcompare.stats.steps import MIN_RUNS

__all__ = ["Trends", "trends"]


def trends(
    history: SideInput,
    *,
    fail_on_recent: int | None = None,
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Trends:
    """Steps, creep, flaky kernels and the recommendations' record.

    The gate fails only with `fail_on_recent`: on a regression that began within that many runs
    and still stands.
    """
    if fail_on_recent is not None and fail_on_recent < 1:
        raise SettingsError("fail-on-recent: give a number of runs, 1 or more")
    settings = load_settings(config, options)
    reader = SideReader(settings.reading, comparable_with=[history])
    runs = of_machine(reader.read(history, everything, keep_copies=True), settings.reading)
    progress.report("looking for steps")
    data = align(runs, None, settings, over_time=True)
    limits = limits_for(data, settings)
    timeline = Timeline.of(data, limits.in_log(np.fmin.reduce(data.head.values)), limits.muted)
    points, creep = changes.change_points(timeline), changes.creep(timeline)
    events, flaky = changes.events(points), changes.flaky(timeline)
    if len(timeline.costs) < 2 * MIN_RUNS:
        message = f"Finding a step takes at least {2 * MIN_RUNS} runs, {MIN_RUNS} at each level."
        reader.notes.append(Note("few_runs", message, prominent=True))
    fresh = changes.fresh_slowdowns(timeline)
    notes = [*changes.notes_on(timeline, fresh), *reader.notes]
    return Trends(
        schema_version=1,
        gate=changes.gate(timeline, points, fresh, fail_on_recent),
        runs=len(timeline.costs),
        kernels=len(data.kernels),
        threshold=settings.threshold,
        change_points=points,
        events=events,
        creep=creep,
        flaky=flaky,
        recommendations=track_record.of(timeline),
        geomeans=timeline.geomeans(),
        series=timeline.series_of(points, creep, flaky),
        notes=list(dict.fromkeys(notes)),
    )
