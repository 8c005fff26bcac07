"""`compare`: read both sides, judge every kernel, apply the gate, and assemble the result."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from benchcompare.analysis import gate
from benchcompare.analysis.rerun import advise
from benchcompare.analysis.verdicts import context as described
from benchcompare.analysis.verdicts import totals
from benchcompare.analysis.verdicts.findings import Findings, assess
from benchcompare.analysis.verdicts.notes import notes_on
from benchcompare.analysis.verdicts.rows import rows_of
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.model import Bools, Context, Run, Side
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import Options, Settings
from benchcompare.reports.comparison import Result, Source
from benchcompare.sources.alignment import tabulate
from benchcompare.sources.history import read_history
from benchcompare.sources.selection import find_store, latest
from benchcompare.sources.sides import SideInput, SideReader

ContextInput = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class Background:
    """What a result draws on besides its findings."""

    settings: Settings
    context: Context
    notes: list[Note] = field(default_factory=list)
    identical: bool = False  # both sides are the same bytes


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
    reader = SideReader(settings.reading)
    head_runs = reader.read(base if head is None else head)
    base_runs = None if head is None else _read_base(reader, base, head_runs)
    past = None if history is None else read_history(reader, history, head_runs, base_runs or ())
    described_by = load_context(context)
    data = tabulate(head_runs, base_runs, settings, past, described_by.requested)
    identical = base_runs is not None and _contents(base_runs) == _contents(head_runs)
    del head_runs, base_runs, past  # the data has their numbers, and large suites need the room
    return conclude(
        assess(data, settings), Background(settings, described_by, reader.notes, identical)
    )


def load_context(paths: ContextInput) -> Context:
    if not paths:
        return Context()
    from benchcompare.formats.context import read_context

    return read_context([paths] if isinstance(paths, str | os.PathLike) else paths)


def conclude(findings: Findings, background: Background, suspect: Bools | None = None) -> Result:
    """`suspect` adds to the kernels that break the rule of that name, if they are undecided."""
    data, settings, context = findings.data, background.settings, background.context
    builds = described.builds_of(data, findings.presence.missing, context)
    attributes = described.attributes_of(data, context)
    summary = totals.totals(findings, "all", np.arange(len(data.kernels)))
    broken = gate.broken_rules(findings, settings, background.identical, suspect)
    base, head = _source(data.base) if data.base else None, _source(data.head)
    notes = [
        *notes_on(findings, settings, base, head, background.identical),
        *background.notes,
        *described.build_notes(context, builds),
    ]
    groups = settings.group_by and described.groups_of(data, attributes, settings.group_by)
    return Result(
        schema_version=1,
        gate=gate.decide(findings, broken, summary, settings, builds),
        summary=summary,
        suites=totals.by_suite(findings, summary),
        groups=totals.by_group(findings, groups) if groups else [],
        kernels=rows_of(findings, broken, builds, attributes),
        notes=sorted(dict.fromkeys(notes), key=lambda note: not note.prominent),
        base=base,
        head=head,
        threshold=settings.threshold,
        settings=dict(settings.shown),
        rerun=None if background.identical else advise(findings),
    )


def _read_base(reader: SideReader, base: SideInput, head: list[Run]) -> list[Run]:
    parts = base if isinstance(base, list | tuple) else [base]
    if not any(map(find_store, parts)):
        return reader.read(base)
    return reader.read(base, lambda runs: latest(runs, head, reader.options, reader.notes))


def _contents(runs: list[Run]) -> set[tuple[str, str]]:
    return {(run.digest, run.label) for run in runs}


def _source(side: Side) -> Source:
    runs = [run for of_suite in side.runs.values() for run in of_suite]
    environment: dict[str, dict[str, None]] = {}
    for run in runs:
        stored = {"machine": run.machine} if run.machine else {}
        for key, value in (run.environment | stored).items():
            environment.setdefault(key, {})[value] = None
    return Source(
        list(dict.fromkeys(run.source for run in runs)),
        sorted({run.format for run in runs}),
        max(map(len, side.runs.values())),
        {key: listed(sorted(values)) for key, values in environment.items()},
    )
