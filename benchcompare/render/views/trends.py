"""The report of `trends`."""

from __future__ import annotations

from benchcompare.core import phrases
from benchcompare.render.view import Column, Headline, Page, Table
from benchcompare.reports.trends import ChangePoint, Trends


def page(result: Trends) -> Page:
    steps: Table[ChangePoint] = Table(
        key="steps",
        title="Steps",
        tone="warn",
        items=result.change_points,
        name=lambda point: point.kernel,
        columns=[
            Column("change", lambda point: phrases.change(point.ratio)),
            Column("range", lambda point: f"{point.previous_name}..{point.name}"),
        ],
    )
    detail = phrases.counted(len(result.change_points), "step")
    return Page(
        headline=Headline("TRENDS" if result.gate.passed else "FAIL", detail, "warn"),
        findings=[reason.message for reason in result.gate.reasons],
        notes=result.notes,
        tables=[steps],
    )
