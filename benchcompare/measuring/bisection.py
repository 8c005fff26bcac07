"""`bisect`: measure commits until it is plain which of them made kernels slower."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from benchcompare.analysis.verdicts.limits import limits_for
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import CommandError, InputError, SettingsError
from benchcompare.core.model import Dataset, Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.settings import Options, Settings
from benchcompare.measuring.culprits import conclude
from benchcompare.measuring.process import Interrupted
from benchcompare.measuring.recorder import Bench, Output, Recorder, Request
from benchcompare.measuring.rounds import Allowance, Stopped, python_workspace, scope_of
from benchcompare.measuring.workspace import Workspace
from benchcompare.reports.bisection import Bisection
from benchcompare.sources.alignment import align
from benchcompare.sources.files import Part
from benchcompare.sources.sides import SideReader
from benchcompare.stats.bisection import Probe, Search

MAX_RUNS = 200
_SIDE = "commits"  # The workspace's folder for the runs.


def bisect(
    run: Callable[[str, list[str] | None], Part | None],
    commits: Iterable[str],
    *,
    max_runs: int = MAX_RUNS,
    budget: str | float | None = None,
    folder: str | os.PathLike[str] | None = None,
    resume: bool = False,
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Bisection:
    """Find the commits at which kernels got slower. `commits` are names, oldest first.

    `run(commit, kernels)` measures one commit once. It returns a result file or a DataFrame, or
    None if that commit cannot be measured. `kernels` is a list of names, or None for all. The
    rest is as for `measure`.
    """
    names, settings = list(commits), load_settings(config, options)
    if len(names) < 2 or len(set(names)) < len(names):
        raise SettingsError("bisect needs two or more different commits, oldest first")
    allowance = Allowance.parse(max_runs, budget, "max-runs")

    def bench(request: Request) -> Output:
        if (result := run(request.version, request.names)) is None:
            raise CommandError(f"{request.title}: it cannot be measured.")
        return Output([result])

    with python_workspace("bisect", folder, (names, scope_of(settings)), resume) as kept:
        return Bisector(settings, dict.fromkeys(names), bench, kept).run(allowance)


class Bisector:
    """`subjects` has each commit, oldest first. `built` tells which are cheap to measure."""

    def __init__(
        self,
        settings: Settings,
        subjects: Mapping[str, str | None],
        bench: Bench,
        workspace: Workspace | None,
        built: Callable[[], Collection[str]] = tuple,
    ) -> None:
        self._settings, self._subjects, self._built = settings, subjects, built
        self._commits = list(subjects)
        self._position = {commit: position for position, commit in enumerate(subjects)}
        self._recorder = Recorder(bench, SideReader(settings.reading), workspace, settings)
        self._rounds: list[list[Run]] = []  # Each measured one commit once.

    def run(self, allowance: Allowance, notes: Sequence[Note] = ()) -> Bisection:
        start = time.monotonic()
        while kept := self._recorder.kept(_SIDE, len(self._rounds) + 1, None):
            self._rounds.append(kept)
        for end in (0, len(self._commits) - 1)[len(self._rounds) :]:
            self._measure(Probe(end, None), None, len(self._commits) - 1)
        stopped: Stopped = "settled"
        while True:
            data, search = self._search()
            built = [self._position[commit] for commit in self._built()]
            if (probe := search.next_probe(built)) is None:
                break
            if time.monotonic() - start >= allowance.seconds:
                stopped = "budget"
                break
            if len(self._rounds) >= allowance.max_rounds:
                stopped = "max_rounds"
                break
            self._measure(probe, data, search.suspects())
        notes = [*notes, *(note for runs in self._rounds for run in runs for note in run.notes)]
        return conclude(data, search, self._subjects, self._settings, stopped, notes)

    def _measure(self, probe: Probe, data: Dataset | None, suspects: int) -> None:
        round, commit = len(self._rounds) + 1, self._commits[probe.commit]
        shown = commit if self._subjects[commit] is None else commit[:7]
        title = f"run {round}, {shown}" + f" ({counted(suspects, 'commit')} left)" * bool(suspects)
        cases = data.cases(probe.kernels) if data and probe.kernels else None
        first = self._rounds[1] if cases else ()
        try:
            runs = self._recorder.measure(Request(commit, cases, title), _SIDE, round, first)
        except (CommandError, InputError) as error:
            if data is None or isinstance(error, Interrupted):
                raise  # Without its ends, there is no search.
            why = str(error).splitlines()[0].removeprefix(title).lstrip(": ")
            message = f"Skipped {shown}: {why}"
            progress.report(message, lasting=True)
            runs = [Run([], notes=[Note("skipped_commit", message, subject=commit)], round=round)]
        runs = [replace(run, commit=commit) for run in runs]
        self._recorder.keep(runs, _SIDE, round, None)
        self._rounds.append(runs)

    def _search(self) -> tuple[Dataset, Search]:
        # In a history each commit is a row. Here each round must be one.
        runs = [replace(run, commit=str(run.round)) for runs in self._rounds for run in runs]
        data = align(
            [run for run in runs if run.measurements], None, self._settings, over_time=True
        )
        measured = data.cost(data.head.values)
        costs = np.full((len(self._rounds), len(data.kernels)), np.nan)
        present = np.zeros(costs.shape, bool)
        for group, columns in data.groups.items():
            rows = [run.round - 1 for run in data.head.runs[group]]
            # Where one file holds several runs, the best of them stands for the round.
            np.fmin.at(costs[:, columns], rows, measured[: len(rows), columns])
            np.logical_or.at(present[:, columns], rows, data.head.present[: len(rows), columns])
        if not np.isfinite(costs[:2]).all(axis=0).any():
            ends = f"{self._commits[0]} and {self._commits[-1]}"
            raise InputError(f"{ends} have no kernel in common that gave a result")
        limits = limits_for(data, self._settings)
        return data, Search(
            last=len(self._commits) - 1,
            at=np.array([self._position[runs[0].commit] for runs in self._rounds]),
            costs=costs,
            failed=present & np.isnan(costs),
            thresholds=np.where(limits.muted, np.inf, limits.in_log(*data.value(costs[:2]))),
        )
