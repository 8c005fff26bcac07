"""What the reports of `trends` say, as plain cells that each format lays out."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchcompare.core import phrases
from benchcompare.core.phrases import counted
from benchcompare.render.answer import Headline, Tone
from benchcompare.reports.trends import ChangePoint, Event, Payoffs, Trends


class Table(NamedTuple):
    title: str
    tone: Tone
    columns: list[str]
    rows: list[list[str]]  # each starts with a kernel's name


def headline(result: Trends) -> Headline:
    regressions = [point for point in result.change_points if point.verdict == "regressed"]
    standing = sum(point.stands for point in regressions)
    counts = {
        "regression": len(regressions),
        "improvement": len(result.change_points) - len(regressions),
    }
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    if standing < len(regressions):
        parts[0] += f" ({standing:,} still there)"
    parts += [f"{len(result.creep):,} creeping"] * bool(result.creep)
    detail = ", ".join(parts) or f"no lasting change in {counted(result.runs, 'run')}"
    if not result.gate.passed:
        return Headline("FAIL", detail if parts else "slower in the last two runs", "bad")
    caveat = any(note.prominent for note in result.notes)
    return Headline("TRENDS", detail, "warn" if standing or result.creep or caveat else "good")


def facts(result: Trends) -> Iterator[tuple[str, str]]:
    limit = phrases.percent(result.threshold)
    yield (
        "History",
        f"{counted(result.kernels, 'kernel')}, {counted(result.runs, 'run')}; threshold {limit}",
    )
    for series in result.geomeans[:8]:
        if last := median(filter(None, series.values[-3:])):
            yield (
                "Geomean",
                f"{phrases.change(last)} since the start {series.suite and 'in ' + series.suite}",
            )
    if by_run := [run for run in result.recommendations.by_run if run.recommended]:
        quarter = max(1, len(by_run) // 4)
        early, late = _share(by_run[:quarter]), _share(by_run[-quarter:])
        yield (
            "Payoff",
            f"{_share(by_run)} of recommendations paid off: {early} at first, {late} lately",
        )


def event_tables(result: Trends) -> list[Table]:
    """Newest first."""
    return [
        Table(
            _event_title(event),
            "bad" if event.regressed else "good",
            ["before", "after", "change", "since"],
            [_step_row(result, result.change_points[index]) for index in event.change_points],
        )
        for event in result.events
    ]


def other_tables(result: Trends) -> list[Table]:
    record = result.recommendations
    tables = [
        Table(
            "Slow creep: small losses that add up",
            "bad",
            ["change", "runs"],
            [
                [name(result, c.suite, c.kernel), phrases.change(c.ratio), str(c.runs)]
                for c in result.creep
            ],
        ),
        Table(
            "Gains that wore away",
            "warn",
            ["at first", "lately"],
            [
                [
                    name(result, w.suite, w.kernel),
                    *map(phrases.factor, (w.first_speedup, w.last_speedup)),
                ]
                for w in record.worn
            ],
        ),
        Table(
            "Recommendations that keep not paying off",
            "warn",
            ["recommended", "backfired", "no gain"],
            [
                [
                    name(result, o.suite, o.kernel),
                    *map(str, (o.recommended, o.backfired, o.no_gain)),
                ]
                for o in record.repeat_offenders
            ],
        ),
        Table(
            "Flaky kernels",
            "warn",
            ["runs past the threshold", "furthest"],
            [
                [name(result, f.suite, f.kernel), f"{f.share:.0%}", phrases.change(f.worst)]
                for f in result.flaky
            ],
        ),
    ]
    return [table for table in tables if table.rows]


def name(result: Trends, suite: str, kernel: str) -> str:
    return f"{suite}/{kernel}" if suite and len(result.geomeans) > 1 else kernel


def _event_title(event: Event) -> str:
    counts = {"regressed": event.regressed, "improved": event.improved}
    what = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)
    span = "" if event.name == str(event.run) else f" ({event.previous_name}..{event.name})"
    return f"Run {event.run}{span}: {what}"


def _step_row(result: Trends, point: ChangePoint) -> list[str]:
    return [
        name(result, point.suite, point.kernel),
        phrases.quantity(point.before, point.unit),
        phrases.quantity(point.after, point.unit),
        phrases.change(point.ratio),
        "stands" if point.stands else "undone",
    ]


def _share(runs: list[Payoffs]) -> str:
    return f"{sum(run.paid_off for run in runs) / sum(run.recommended for run in runs):.0%}"
