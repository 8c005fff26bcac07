"""`compare`: read both sides, judge every kernel, apply the gate, and assemble the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from benchcompare.analysis import gate
from benchcompare.analysis.caveats import caveats_on, environment_of
from benchcompare.analysis.context import build_notes, builds_of, field_named, with_context
from benchcompare.analysis.rerun import advise, runs_wanted
from benchcompare.analysis.rows import rows_of
from benchcompare.analysis.rules import LIMITS
from benchcompare.analysis.totals import most_lost_first, totals, totals_by, worst_first
from benchcompare.analysis.verdicts.findings import Findings, assess
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import BenchcompareError, MetricError, SettingsError
from benchcompare.core.model import Context, Dataset, Side
from benchcompare.core.notes import Note
from benchcompare.core.settings import Options, Settings
from benchcompare.reports.comparison import Pattern, Result, Source, Totals
from benchcompare.sources.alignment import align
from benchcompare.sources.context import ContextInput, load_context
from benchcompare.sources.history import read_history
from benchcompare.sources.sides import SideInput, SideReader


def compare(
    base: SideInput,
    head: SideInput | None = None,
    *,
    history: SideInput | None = None,
    context: ContextInput = (),
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Result:
    """Compare `head` with `base`; given one side, audit its recommendations.

    A side is a file, folder, glob, store, DataFrame, or a list of them. `options` are those of
    the command line, such as `threshold="3%"` or `fail_on="backfired"`, and override the TOML
    file `config`. Bad input raises `BenchcompareError`.
    """
    settings = load_settings(config, options)
    gate.rules_in_force(settings)
    if head is None and settings.reading.last > 1 and "last" in options:
        raise SettingsError("--last applies to a store as base, and an audit has no base")
    described = load_context(context)
    try:
        data, notes = _read(base, head, history, described, settings)
    except MetricError as mismatch:
        if settings.reading.metric:
            raise
        # A profiler's summary has only the mean, which a trace can give too.
        settings = replace(settings, reading=replace(settings.reading, metric="mean"))
        try:
            data, notes = _read(base, head, history, described, settings)
        except BenchcompareError:
            raise mismatch from None
    return conclude(assess(data, settings), described, notes)


def _read(
    base: SideInput,
    head: SideInput | None,
    history: SideInput | None,
    context: Context,
    settings: Settings,
) -> tuple[Dataset, list[Note]]:
    reader = SideReader(settings.reading, comparable_with=(history, base, head))
    head_runs = reader.read_head(base if head is None else head)
    base_runs = None if head is None else reader.read_base(base, head_runs)
    past = None if history is None else read_history(reader, history, head_runs, base_runs or ())
    data = align(head_runs, base_runs, settings, past, context.requested)
    return with_context(data, context), reader.notes


def conclude(findings: Findings, context: Context, notes: Sequence[Note]) -> Result:
    """`notes` are those made while reading."""
    data, settings = findings.data, findings.settings
    builds = builds_of(data, findings.presence.missing, context)
    rows = rows_of(findings, gate.broken_rules(findings), builds)
    summary = totals(findings, "all", np.arange(len(rows)))
    machines = totals_by(findings, data.machines, summary)
    breaches = {
        name: breach
        for name, limit in LIMITS.items()
        # Each machine must keep a limit on its own, or a fast one could hide a slow one.
        for part in reversed(machines)
        if (breach := limit(findings, part))
    }
    notes = [*caveats_on(findings), *notes, *build_notes(context, builds)]
    return Result(
        schema_version=1,
        gate=gate.gate_of(rows, breaches, _is_open(findings)),
        summary=summary,
        suites=totals_by(findings, data.suites, summary),
        groups=_groups(findings, summary),
        kernels=rows,
        notes=sorted(dict.fromkeys(notes), key=lambda note: not note.prominent),
        base=_source(data.base) if data.base else None,
        head=_source(data.head),
        threshold=settings.threshold,
        settings={
            **settings.shown,
            "fail_on": ", ".join(gate.rules_in_force(settings)) or "nothing",
        },
        rerun=advise(findings),
        metrics=data.metrics,
        machines=machines if len(machines) > 1 else [],
        categories=_categories(findings, summary),
        patterns=_patterns(findings),
    )


def _is_open(findings: Findings) -> bool:
    undecided = findings.payoffs.payoff == "inconclusive"
    undecided |= (findings.change.verdict == "inconclusive") & ~findings.accepted.kernels
    if findings.sequential:
        undecided |= np.isfinite(runs_wanted(findings))
    return bool((undecided & ~findings.limits.muted).any()) and not findings.identical


def _groups(findings: Findings, summary: Totals) -> list[Totals]:
    if not (field := findings.settings.group_by):
        return []
    values = field_named(findings.data, field)
    groups = totals_by(findings, np.where(values == "", "(none)", values), summary)
    return sorted(groups, key=worst_first)


def _categories(findings: Findings, summary: Totals) -> list[Totals]:
    """Payoffs by kind of recommendation, those that lost most time first."""
    if (categories := findings.data.attributes.get("category")) is None:
        return []
    applied = np.where(findings.payoffs.decision.runs > 0, categories, "")
    found = [part for part in totals_by(findings, applied, summary) if part.name]
    return sorted(found, key=most_lost_first)


def _patterns(findings: Findings) -> list[Pattern]:
    data, change, payoffs = findings.data, findings.change, findings.payoffs
    if not data.attributes and len(data.groups) == 1:
        return []
    from benchcompare.analysis.patterns import patterns_in

    fields = {"machine": data.machines, "suite": data.suites} | data.attributes
    threshold = findings.settings.threshold
    slowdown = np.where(change.implausible, np.nan, change.decision.contrast.change)
    loss = np.where(payoffs.counted, payoffs.decision.contrast.change, np.nan)
    unpaid = (payoffs.payoff == "backfired") | (payoffs.payoff == "no_gain")
    return [
        *patterns_in(fields, slowdown, change.verdict == "regressed", "verdict", threshold),
        *patterns_in(fields, loss, unpaid, "payoff", threshold),
    ]


def _source(side: Side) -> Source:
    return Source(
        files=list(dict.fromkeys(run.source for run in side.sources)),
        formats=sorted({run.format for run in side.sources}),
        runs=max(map(len, side.runs.values())),
        environment=environment_of(side.sources),
    )
