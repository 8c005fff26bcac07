"""A history's runs: their order, their machines and their names."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from pathlib import PurePath

from benchcompare.core.model import Dataset, Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.reports.trends import RunName
from benchcompare.sources.selection import everything, of_machine
from benchcompare.sources.sides import SideInput, SideReader

_FULL_HASH, _SHORT_HASH = 40, 10  # In hexadecimal digits.
_FEWEST_PASSING_HOSTS = 3
_SHORTEST_SILENCE = timedelta(days=3)  # A weekend is no sign that a suite has stopped.


def read_runs(history: SideInput, options: ReadOptions) -> tuple[list[Run], list[Note]]:
    """Oldest first: by time if every run states one, and otherwise as they were read."""
    reader = SideReader(options, comparable_with=[history])
    runs = reader.read(history, everything, keep_copies=True)
    if any(run.machine_name for run in runs):
        runs = of_machine(runs, options)
    runs = _without_passing_hosts(runs, reader.notes)
    if all(moments := [run.moment for run in runs]):
        runs = [runs[index] for _, index in sorted(zip(moments, range(len(runs)), strict=True))]
    return runs, reader.notes


def _without_passing_hosts(runs: list[Run], notes: list[Note]) -> list[Run]:
    """A hosted runner has a new name for each job, which would leave no series to look at."""
    jobs = {(run.machine, run.commit or run.time or index) for index, run in enumerate(runs)}
    jobs_by_name = Counter(name for name, _ in jobs if name)
    devices = {run.environment.get("device") for run in runs}
    passing = {name for name, count in jobs_by_name.items() if count <= 2} - devices
    # A matrix of machines with a short history is different: its names share their commits.
    commits = {job for name, job in jobs if name in passing}
    if len(passing) < _FEWEST_PASSING_HOSTS or len(commits) < max(len(passing) / 2, 6):
        return runs
    message = (
        f"{len(passing):,} machine names ({listed(sorted(passing))}) have only a job or two each, "
        "so they are taken to be one pool of runners. Name a machine with record --machine."
    )
    notes.append(Note("pooled_machines", message))
    return [replace(run, machine="") if run.machine in passing else run for run in runs]


def name_of(run: Run, index: int) -> RunName:
    moment = run.moment
    if run.commit:
        name = run.commit[:_SHORT_HASH] if len(run.commit) >= _FULL_HASH else run.commit
    elif run.source.endswith(".parquet"):
        name = run.label or run.time[:16]
    else:
        name = run.label or PurePath(run.source).name
    time = moment.isoformat(timespec="seconds") if moment else ""
    return RunName(run=index, name=name, commit=run.commit, time=time)


def names_of_sources(history: SideInput) -> list[str]:
    many = isinstance(history, Sequence) and not isinstance(history, str)
    parts = history if many else [history]
    return [os.fspath(p) if isinstance(p, str | os.PathLike) else "a DataFrame" for p in parts]  # type: ignore[union-attr]


def stale_suites(data: Dataset) -> Iterator[Note]:
    """A suite or a machine that stopped reporting has no latest run in which to be missed."""
    moments = {
        group: [run.moment for run in runs if run.moment] for group, runs in data.head.runs.items()
    }
    ends = [times[-1] for times in moments.values() if times]
    for group, times in moments.items():
        pauses = [later - earlier for earlier, later in pairwise(times)]
        if pauses and max(ends) - times[-1] > max(2 * max(pauses), _SHORTEST_SILENCE):
            subject = " on ".join(filter(None, (group.suite, group.machine))) or "One suite"
            message = f"{subject} has had no run since {times[-1]:%Y-%m-%d}, though others have."
            yield Note("stale_suite", message, prominent=True, subject=subject)
