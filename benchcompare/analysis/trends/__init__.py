"""`trends`: what is slow today, and what changed over a history of runs."""

from __future__ import annotations

from typing import Unpack

from benchcompare.analysis.trends import changes, health, series
from benchcompare.analysis.trends.gate import gate_of
from benchcompare.analysis.trends.runs import names_of_sources, read_runs, stale_suites
from benchcompare.analysis.trends.standing import slow_today
from benchcompare.analysis.trends.timeline import Timeline
from benchcompare.analysis.trends.track_record import track_record
from benchcompare.analysis.verdicts.limits import limits_for
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import SettingsError
from benchcompare.core.settings import Options
from benchcompare.reports.trends import Trends
from benchcompare.sources.alignment import align
from benchcompare.sources.sides import SideInput

__all__ = ["Trends", "trends"]


def trends(
    history: SideInput,
    *,
    fail_on_recent: int | None = None,
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Trends:
    """What is slower today than it has been, with steps, creep, flaky kernels and payoffs.

    The gate fails only with `fail_on_recent`: on a kernel that became slower, began to fail or
    went missing within that many runs, and is so still.
    """
    if fail_on_recent is not None and fail_on_recent < 1:
        raise SettingsError("fail-on-recent: give a number of runs, 1 or more")
    settings = load_settings(config, options)
    runs, notes = read_runs(history, settings.reading)
    progress.report("looking for steps")
    data = align(runs, None, settings, over_time=True)
    timeline = Timeline.of(data, limits_for(data, settings))

    absent = health.absent(timeline)
    standing, creep = slow_today(timeline, skipped=absent)
    points = changes.change_points(timeline)
    flaky = health.flaky(timeline)
    record = track_record(timeline)
    doubts = [*health.doubts(timeline), *stale_suites(data)]
    result = Trends(
        schema_version=1,
        gate=gate_of(standing, list(absent.values()), record, doubts, fail_on_recent),
        sources=names_of_sources(history),
        runs=len(timeline.costs),
        kernels=len(data.kernels),
        threshold=settings.threshold,
        standing=standing,
        absent=list(absent.values()),
        change_points=points,
        events=changes.events(points, timeline),
        machine_events=changes.machine_events(timeline),
        creep=creep,
        flaky=flaky,
        recommendations=record,
        suites=series.suite_runs(timeline),
        geomeans=series.geomeans(timeline),
        series=series.of_kernels(timeline, [standing, points, flaky]),
        notes=list(dict.fromkeys([*doubts, *notes, *timeline.limits.notes])),
    )
    result.histories = series.histories(timeline)
    return result
