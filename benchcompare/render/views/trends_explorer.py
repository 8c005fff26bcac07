"""The data from which `templates/trends.js` draws every kernel's history."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from benchcompare.core.model import Floats
from benchcompare.core.phrases import change, quantity
from benchcompare.render.escaping import printable
from benchcompare.render.view import Html
from benchcompare.render.views.trends_words import (
    anchor,
    explanation,
    labeller,
    range_name,
    run_name,
    suite_name,
)
from benchcompare.reports.trends import Finding, SuiteHistory, Trends

_MOST_VALUES = 1_000_000  # Each takes about 6 bytes of the page.
_FEWEST_RUNS = 10
_WHOLE_KERNELS = 100  # So many of the worst keep every run, however long the history.
_DIGITS = 5


class _Kernel(msgspec.Struct, omit_defaults=True):
    """Values and levels are whole numbers of `tick`, which keeps them short."""

    id: str
    name: str
    suite: int
    unit: str
    tick: float
    values: list[int | bool | None]  # Null is absent, false is failed, and negative is set aside.
    levels: list[tuple[int, int]]  # The corners of the line, as run and level.
    start: int = 0  # The run of the first value.
    was: float | None = None
    tags: list[str] = []
    said: list[str] = []
    steps: list[tuple[int, bool]] = []  # The run, and whether it regressed.
    bisect: str | None = None


def extras(result: Trends) -> Html:
    cells = sum(history.values.size for history in result.histories)
    most_runs = max(_MOST_VALUES // result.kernels, _FEWEST_RUNS) if cells > _MOST_VALUES else None
    kernels = {kernel.id: kernel for kernel in _kernels(result, most_runs)}
    _annotate(kernels, result)
    flagged_first = dict.fromkeys([*map(anchor, (*result.standing, *result.absent)), *kernels])
    suites = [
        {
            "name": printable(suite_name(suite)),
            "runs": [(printable(run_name(r)), printable(r.commit), r.time) for r in suite.runs],
        }
        for suite in result.suites
    ]
    data = {
        "suites": suites,
        "kernels": [kernels[key] for key in flagged_first if key in kernels],
        "overview": list(_overview(result)),
    }
    # With no `<` in it, no name can end the script element that holds it.
    text = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    values = {
        "data": Markup(text),
        "kernels": result.kernels,
        "most_runs": most_runs if most_runs and most_runs < result.runs else None,
        "whole_kernels": _WHOLE_KERNELS,
    }
    return Html(template="trends.html.j2", script="trends.js", values=values)


def _kernels(result: Trends, most_runs: int | None) -> Iterator[_Kernel]:
    label = labeller(result)
    whole = set(map(anchor, result.standing[:_WHOLE_KERNELS]))
    for index, (suite, history) in enumerate(zip(result.suites, result.histories, strict=False)):
        for column, name in enumerate(history.kernels):
            subject = Finding(suite=suite.suite, kernel=name, machine=suite.machine)
            key = anchor(subject)
            start = max(len(suite.runs) - most_runs, 0) if most_runs and key not in whole else 0
            tick = _tick(history.values[start:, column])
            yield _Kernel(
                id=key,
                name=printable(label(subject)),
                suite=index,
                unit=printable(history.units[column]),
                tick=tick,
                values=_values(history, start, column, tick),
                levels=_corners(history, start, column, tick),
                start=start,
            )


def _tick(values: Floats) -> float:
    if not len(positive := values[values > 0]):
        return 1.0
    smallest = max(positive.min(), positive.max() / 1e9)
    return float(10.0 ** (np.floor(np.log10(smallest)) + 1 - _DIGITS))


def _values(history: SuiteHistory, start: int, column: int, tick: float) -> list[int | bool | None]:
    cells = np.s_[start:, column]
    ticks = np.round(history.values[cells] / tick) * np.where(history.aside[cells], -1, 1)
    values = np.nan_to_num(ticks).astype(np.int64).astype(object)
    values[np.isnan(ticks)] = None
    values[history.failed[cells]] = False
    return values.tolist()


def _corners(history: SuiteHistory, start: int, column: int, tick: float) -> list[tuple[int, int]]:
    runs = start + np.flatnonzero(np.isfinite(history.values[start:, column]))
    levels = history.levels[runs, column]
    is_corner = np.ones(len(runs), bool)
    is_corner[1:-1] = np.abs(np.diff(np.log(levels + tick * 1e-9), 2)) > 1e-6
    corners = zip(runs[is_corner].tolist(), levels[is_corner].tolist(), strict=True)
    return [(run, round(level / tick)) for run, level in corners]


def _annotate(kernels: dict[str, _Kernel], result: Trends) -> None:
    """Give each kernel what the report's tables say of it."""

    def say(row: Finding, tag: str, sentence: str) -> _Kernel:
        kernel = kernels[anchor(row)]
        kernel.said.append(printable(sentence))
        if tag not in kernel.tags:
            kernel.tags.append(tag)
        return kernel

    if not kernels:
        return
    for row in result.standing:
        was, now = quantity(row.was, row.unit), quantity(row.now, row.unit)
        story = f"Was {was} and is {now} ({change(row.ratio)}), since {range_name(row.since)}"
        kernel = say(row, "slow today", "; ".join(filter(None, (story, explanation(row)))) + ".")
        kernel.was, kernel.bisect = row.was, row.bisect and printable(row.bisect)
    for absent in result.absent:
        say(absent, absent.state, f"{absent.state.capitalize()} since {run_name(absent.since)}.")
    for offender in result.recommendations.repeat_offenders:
        counts = f"{offender.backfired} and gained nothing in {offender.no_gain}"
        say(
            offender,
            "unpaid",
            f"Recommended in {offender.recommended} runs; backfired in {counts}.",
        )
    for creep in result.creep:
        say(creep, "creep", f"Crept {change(creep.ratio)} over {range_name(creep.span)}.")
    for flaky in result.flaky:
        say(flaky, "flaky", f"Strayed in {flaky.share:.0%} of its last {flaky.runs} runs.")
    for point in result.change_points:
        undone = "" if point.stands else ", since undone"
        kernel = say(
            point, "stepped", f"{change(point.ratio)} at {range_name(point.span)}{undone}."
        )
        kernel.steps.append((point.run, point.verdict == "regressed"))


def _overview(result: Trends) -> Iterator[dict[str, Any]]:
    index_of = {(suite.suite, suite.machine): index for index, suite in enumerate(result.suites)}
    for series in result.geomeans:
        yield {
            "name": printable(f"Geomean of {suite_name(series)}"),
            "caption": "Against the start; higher is worse.",
            "suite": index_of[series.suite, series.machine],
            "unit": "x",
            "values": [value and float(f"{value:.5g}") for value in series.values],
        }
    by_run = result.recommendations.by_run
    if by_run and len(result.suites) == 1:
        yield {
            "name": "Recommendations that paid off",
            "caption": "Each run is judged by the threshold.",
            "suite": 0,
            "unit": "%",
            "range": [0, 105],
            "values": [100 * r.paid_off / r.recommended if r.recommended else None for r in by_run],
        }
