"""The tables of `trends`, most urgent first."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from benchcompare.core import phrases
from benchcompare.core.phrases import change, counted, quantity
from benchcompare.render.view import Column, Table
from benchcompare.render.views.trends_words import (
    anchor,
    date_of,
    explanation,
    labeller,
    range_name,
    run_name,
)
from benchcompare.reports.trends import Event, Finding, Span, Standing, Trends

_REMARK_LENGTH = 240  # A longer remark is cut, which would spoil a command.


def tables(result: Trends) -> list[Table[Any]]:
    label, record = labeller(result), result.recommendations
    of_kernels: Callable[..., Table[Any]] = partial(Table, name=label, anchor=anchor)
    standing = of_kernels(
        key="standing",
        title="Slow today",
        tone="bad",
        items=result.standing,
        lead="Each kernel is compared with its own best lasting level.",
        columns=[
            Column("was", lambda row: quantity(row.was, row.unit)),
            Column("now", lambda row: quantity(row.now, row.unit)),
            Column("change", _change, lambda row: "bad" if row.confirmed else "warn"),
            Column("since", lambda row: range_name(row.since)),
            Column("date", lambda row: date_of(row.since.by), minor=True),
        ],
        remark=explanation,
        size=lambda row: math.log(row.ratio),
        only_in=("markdown",),
    )
    return [
        standing,
        # A terminal has no room for the column of dates.
        replace(standing, columns=standing.columns[:-1], remark=_dated, only_in=("text",)),
        replace(standing, remark=_explanation_and_command, only_in=("html",)),
        of_kernels(
            key="absent",
            title="Failing or gone",
            tone="bad",
            items=result.absent,
            columns=[
                Column("state", lambda row: row.state + ", muted" * row.muted),
                Column("since", lambda row: run_name(row.since)),
                Column("date", lambda row: date_of(row.since), minor=True),
            ],
        ),
        of_kernels(
            key="offenders",
            title="Recommendations that keep not paying off",
            tone="warn",
            items=record.repeat_offenders,
            columns=[
                Column("recommended", lambda row: counted(row.recommended, "run")),
                Column("backfired", lambda row: str(row.backfired)),
                Column("no gain", lambda row: str(row.no_gain)),
                Column("lately", lambda row: "backfiring" * row.backfiring, lambda row: "bad"),
            ],
        ),
        of_kernels(
            key="worn",
            title="Gains that wore away",
            tone="warn",
            items=record.worn,
            columns=[
                Column("at first", lambda row: phrases.factor(row.first_speedup)),
                Column("lately", lambda row: phrases.factor(row.last_speedup)),
            ],
            folded=True,
        ),
        of_kernels(
            key="creep",
            title="Creep",
            tone="warn",
            items=result.creep,
            lead="These are slow today through small losses that added up.",
            columns=[
                Column("change", lambda row: change(row.ratio)),
                Column("over", lambda row: range_name(row.span)),
                Column("runs", lambda row: str(row.runs)),
            ],
            folded=True,
        ),
        of_kernels(
            key="flaky",
            title="Flaky lately",
            tone="plain",
            items=result.flaky,
            columns=[
                Column("strayed in", lambda row: f"{row.share * row.runs:.0f} of {row.runs} runs"),
                Column("furthest", lambda row: change(row.worst)),
            ],
            folded=True,
        ),
        _events(result, label),
    ]


def _change(row: Standing) -> str:
    return change(row.ratio) if row.was else "from 0"


def _dated(row: Standing) -> str:
    date = date_of(row.since.by)
    return "; ".join(filter(None, (date and f"by {date}", explanation(row))))


def _explanation_and_command(row: Standing) -> str:
    both = " · ".join(filter(None, (explanation(row), row.bisect)))
    return both if len(both) <= _REMARK_LENGTH else explanation(row)


def _events(result: Trends, label: Callable[[Finding], str]) -> Table[Event]:
    several_machines = len({suite.machine for suite in result.suites}) > 1

    def name(event: Event) -> str:
        spans: list[Span] = [result.change_points[index].span for index in event.change_points]
        surest = min(spans, key=lambda span: span.by.run - span.after.run)
        machine = f" on {event.machine}" if event.machine and several_machines else ""
        return range_name(surest) + machine

    def largest(event: Event) -> str:
        point = result.change_points[event.change_points[0]]
        return f"{label(point)} {change(point.ratio)}{'' if point.stands else ', since undone'}"

    return Table(
        key="events",
        title="All steps, newest first",
        tone="plain",
        items=result.events,
        name=name,
        columns=[
            Column("date", lambda event: event.time[:10]),
            Column("regressed", lambda event: f"{event.regressed:,}"),
            Column("improved", lambda event: f"{event.improved:,}"),
        ],
        remark=largest,
        anchor=lambda event: anchor(result.change_points[event.change_points[0]]),
        noun="range",
        folded=True,
    )
