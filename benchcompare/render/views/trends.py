"""The report of `trends`: what is slow today, and then the rest of the history."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from benchcompare.core import phrases
from benchcompare.core.phrases import counted
from benchcompare.render.view import Fact, Headline, Html, Page, Step, Tone
from benchcompare.render.views.trends_tables import tables
from benchcompare.render.views.trends_words import date_of, labeller, run_name, suite_name
from benchcompare.reports.trends import MachineEvent, Span, Standing, Trends

_BISECTIONS = 5
_SUITES = 6


def page(result: Trends) -> Page:
    events = [_machine_event(result, event) for event in result.machine_events[:_SUITES]]
    return Page(
        headline=_headline(result),
        findings=[*(reason.message for reason in result.gate.reasons), *events],
        notes=result.notes,
        tables=tables(result),
        facts=list(_facts(result)),
        steps=list(_bisections(result)),
        html=lambda: _html(result),
    )


def _headline(result: Trends) -> Headline:
    slower = [row for row in result.standing if not row.muted]
    absent = [row.state for row in result.absent if not row.muted]
    offenders = result.recommendations.repeat_offenders
    counts = {
        "unconfirmed": sum(not row.confirmed for row in slower),
        "failing": absent.count("failing"),
        "gone": absent.count("gone"),
        "backfiring": sum(row.backfiring for row in offenders),
        "muted": len(result.standing) + len(result.absent) - len(slower) - len(absent),
    }
    parts = [f"{count:,} {word}" for word, count in counts.items() if count]
    if slower:
        parts.insert(0, f"{counted(len(slower), 'kernel')} slower than before")
    elif any(note.code == "few_runs" for note in result.notes):
        parts.insert(0, "too few runs to tell")
    elif not parts:
        parts = [f"nothing is slower than before, over {counted(result.runs, 'run')}"]
    if not result.gate.passed:
        return Headline(result.gate.status.upper(), ", ".join(parts), "bad")
    is_clean = result.gate.status == "pass" and not slower and not any(counts.values())
    tone: Tone = "good" if is_clean and not any(n.prominent for n in result.notes) else "warn"
    return Headline("TRENDS", ", ".join(parts), tone)


def _machine_event(result: Trends, event: MachineEvent) -> str:
    extremes = [phrases.change(ratio) for ratio in (event.fastest, event.slowest) if ratio != 1]
    where = f" of {suite_name(event)}" if len(result.suites) > 1 else ""
    runs = phrases.listed([run_name(run) for run in reversed(event.runs)])
    return (
        f"In {counted(len(event.runs), 'run')}{where}, up to {counted(event.kernels, 'kernel')} "
        f"moved together ({' to '.join(extremes)}) and came back: {runs}. That is probably the "
        "machine, or a change that was reverted, so it is set aside."
    )


def _facts(result: Trends) -> Iterator[Fact]:
    branches = sorted({branch for suite in result.suites for branch in suite.branches})
    machines = sorted({suite.machine for suite in result.suites if suite.machine})
    dates = sorted(date_of(run) for suite in result.suites for run in suite.runs if run.time)
    branch = f"branch {phrases.listed(branches)}" if branches else ""
    yield Fact("Source", phrases.listed(result.sources), branch)
    if machines:
        yield Fact("Machine", phrases.listed(machines, _SUITES))
    size = f"{counted(result.kernels, 'kernel')}, {counted(result.runs, 'run')}"
    period = [f"{dates[0]} to {dates[-1]}"] if dates else []
    yield Fact(
        "History", size, "; ".join([*period, f"threshold {phrases.percent(result.threshold)}"])
    )
    for series in result.geomeans[:_SUITES]:
        latest = median(value for value in series.values[-3:] if value is not None)
        where = suite_name(series) if len(result.suites) > 1 else "higher is worse"
        yield Fact("Geomean", f"{phrases.change(latest)} since the start", where)
    record = result.recommendations
    if record.paid_lately is not None:
        at_first = "" if record.paid_at_first is None else f"{record.paid_at_first:.0%} at first"
        yield Fact(
            "Payoff", f"{record.paid_lately:.0%} of recommendations pay off lately", at_first
        )


def _bisections(result: Trends) -> Iterator[Step]:
    """One line for each range of commits, since kernels that slowed there likely share a cause."""
    label = labeller(result)
    by_range: dict[Span, list[Standing]] = defaultdict(list)
    for row in result.standing:
        if row.bisect and not row.muted:
            by_range[row.since].append(row)
    for worst, *others in list(by_range.values())[:_BISECTIONS]:
        more = f" (and {len(others):,} more in that range)" if others else ""
        name = phrases.listed([label(worst)])
        yield Step(f"Find the commit that slowed {name}{more}", worst.bisect or "")


def _html(result: Trends) -> Html:
    from benchcompare.render.views.trends_explorer import extras

    return extras(result)
