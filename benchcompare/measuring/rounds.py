"""The loop of rounds."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Unpack

import numpy as np

from benchcompare.analysis.comparison import conclude
from benchcompare.analysis.context import with_context
from benchcompare.analysis.gate import rules_in_force
from benchcompare.analysis.rerun import runs_wanted
from benchcompare.analysis.verdicts.findings import Findings, assess
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Case, Context, Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.settings import Options, Settings
from benchcompare.core.units import parse_duration
from benchcompare.measuring.recorder import Bench, Output, Recorder, Request
from benchcompare.measuring.workspace import Job, Kind, Workspace, open_workspace
from benchcompare.reports.comparison import Cost, Result
from benchcompare.sources.alignment import align
from benchcompare.sources.context import ContextInput, load_context
from benchcompare.sources.files import Part
from benchcompare.sources.history import read_history
from benchcompare.sources.sides import SideInput, SideReader

Stopped = Literal["settled", "max_rounds", "budget"]

_FIXED_RUNS = 10  # What peers ask for.


@dataclass(frozen=True)
class Allowance:
    max_rounds: int
    seconds: float

    @classmethod
    def parse(
        cls, max_rounds: int, budget: str | float | None, option: str = "max-rounds"
    ) -> Allowance:
        if max_rounds < 1:
            raise SettingsError(f"{option}: give 1 or more")
        if isinstance(budget, str):
            budget = parse_duration(budget, "budget") / 1e9
        return cls(max_rounds, math.inf if budget is None else budget)


def measure(
    base: Callable[[list[str] | None], Part] | None,
    head: Callable[[list[str] | None], Part] | None = None,
    *,
    max_rounds: int = 15,
    budget: str | float | None = None,
    folder: str | os.PathLike[str] | None = None,
    resume: bool = False,
    history: SideInput | None = None,
    context: ContextInput = (),
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Result:
    """Measure until each kernel is settled; given one side, until each payoff is.

    A side takes the names of the kernels to run, or None for all, and returns the path of a
    result file or a DataFrame. `budget` is a time such as `"10m"`, or seconds. Rounds are kept in
    `folder`, and `resume` takes up those that are there. The rest is as for `compare`.
    """
    given = [side for side in (base, head) if side is not None]
    if not given:
        raise SettingsError("measure needs a function for head")
    sides = dict(zip(("base", "head")[-len(given) :], given, strict=True))
    settings, allowance = load_settings(config, options), Allowance.parse(max_rounds, budget)
    session = Session(settings, load_context(context), list(sides), history)

    def bench(request: Request) -> Output:
        return Output([sides[request.version](request.names)])

    with python_workspace("measure", folder, (list(sides), scope_of(settings)), resume) as kept:
        return session.run(bench, allowance, kept)


def python_workspace(
    kind: Kind, folder: str | os.PathLike[str] | None, identity: object, resume: bool
) -> AbstractContextManager[Workspace | None]:
    """Nothing shows that a function still measures the same code, so it resumes only if asked."""
    if folder is not None:
        return open_workspace(Path(folder), Job(kind, identity, resume))
    if resume:
        raise SettingsError("resume needs the folder in which the rounds were kept")
    return nullcontext()


def scope_of(settings: Settings) -> object:
    """The settings that decide what a round holds."""
    return settings.reading, settings.filter and settings.filter.pattern


class Session:
    def __init__(
        self, settings: Settings, context: Context, sides: Sequence[str], history: SideInput | None
    ) -> None:
        self.settings, self._context, self._history = settings, context, history
        self._reader = SideReader(settings.reading, comparable_with=[history])
        self._runs: dict[str, list[Run]] = {side: [] for side in sides}
        self._past: list[Run] | None = None
        rules_in_force(settings)
        if history is not None:  # A mistyped path must not cost a round.
            SideReader(settings.reading).read(history, lambda runs: [], may_be_empty=True)

    def run(self, bench: Bench, allowance: Allowance, workspace: Workspace | None) -> Result:
        recorder = Recorder(bench, self._reader, workspace, self.settings)
        start, round, undecided = time.monotonic(), 0, np.empty(0, np.intp)
        findings: Findings | None = None
        while True:
            round += 1
            # Alternate who goes first, so that a machine warming up favours neither side.
            for side in list(self._runs)[:: 1 if round % 2 else -1]:
                cases = self._as_known_to(side, findings, undecided.tolist()) if findings else None
                self._measure(recorder, Request(side, cases, f"round {round}, {side}"), round)
            findings = self._assess()
            undecided = np.flatnonzero(np.isfinite(runs_wanted(findings)))
            left = f"{len(undecided):,} of {counted(len(findings.data.kernels), 'kernel')}"
            progress.report(f"round {round}: {left} undecided", lasting=True)
            if not len(undecided):
                return self._conclude(findings, round, "settled", 0)
            if time.monotonic() - start >= allowance.seconds:
                return self._conclude(findings, round, "budget", len(undecided))
            if round == allowance.max_rounds:
                return self._conclude(findings, round, "max_rounds", len(undecided))

    def _measure(self, recorder: Recorder, request: Request, round: int) -> None:
        side = request.version
        if request.cases == []:
            return
        if (runs := recorder.kept(side, round, request.cases)) is None:
            first = [run for run in self._runs[side] if run.round == 1]
            runs = recorder.measure(request, side, round, first)
            recorder.keep(runs, side, round, request.cases)
        self._runs[side] += runs

    def _as_known_to(self, side: str, findings: Findings, columns: list[int]) -> list[Case]:
        """The cases that this side has, under its own names."""
        data = findings.data
        if side == "head" or data.base is None:
            return data.cases(columns)
        in_base, cases = data.base.reported, []
        runs = self._runs[side] if self.settings.rename else ()
        own = {name for run in runs for block in run.measurements for name in block.kernels}
        old_names = {
            new_name: old_name
            for old, new in self.settings.rename.items()
            for old_name, new_name in ((old, new), (old.partition("/")[2], new.rpartition("/")[2]))
            if old_name in own
        }
        for column, case in zip(columns, data.cases(columns), strict=True):
            if in_base[column]:
                old = {name: pair[0] for name, pair in data.differences.get(column, {}).items()}
                name = old_names.get(case.name, case.name)
                cases.append(Case(case.suite, name, {**case.attributes, **old}))
        return cases

    def _assess(self) -> Findings:
        head, base = self._runs["head"], self._runs.get("base")
        if self._history is not None and self._past is None:
            self._past = read_history(self._reader, self._history, head, base or ())
        data = align(head, base, self.settings, self._past, self._context.requested)
        return assess(with_context(data, self._context), self.settings)

    def _conclude(self, findings: Findings, rounds: int, stopped: Stopped, left: int) -> Result:
        notes = [note for runs in self._runs.values() for run in runs for note in run.notes]
        notes += (*self._reader.notes, *self._cached_sides(findings))
        if left:
            limit = "--budget" if stopped == "budget" else "--max-rounds"
            message = f"{limit} ran out with {counted(left, 'kernel')} not settled."
            notes.append(Note("stopped_early", message, prominent=True))
        result = conclude(findings, self._context, notes)
        sides = [side for side in (findings.data.base, findings.data.head) if side]
        measurements = sum(int(side.present.sum()) for side in sides)
        whole = sum(int(side.reported.sum()) for side in sides)
        result.cost = Cost(
            rounds=rounds,
            measurements=measurements,
            measurements_at_ten_runs=_FIXED_RUNS * whole,
            runs_per_side=measurements / whole,
            stopped=stopped,
        )
        return result

    def _cached_sides(self, findings: Findings) -> Iterator[Note]:
        for side, runs in () if findings.identical else self._runs.items():
            if len({run.digest for run in runs}) == 1 and runs[-1].round > 1:
                message = (
                    f"Every round of {side} gave the same bytes. If its results are cached, "
                    "nothing new was measured."
                )
                yield Note("cached_results", message, prominent=True, subject=side)
