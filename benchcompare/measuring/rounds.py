"""The loop of rounds."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol, Unpack

import numpy as np

from benchcompare.analysis.comparison import conclude
from benchcompare.analysis.context import with_context
from benchcompare.analysis.gate import rules_in_force
from benchcompare.analysis.rerun import runs_wanted
from benchcompare.analysis.verdicts.findings import Findings, assess
from benchcompare.core import progress
from benchcompare.core.config import ConfigPath, load_settings
from benchcompare.core.errors import EmptyResultsError, SettingsError
from benchcompare.core.model import Context, Dataset, Measurements, Run, Summary
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.settings import Options, Settings
from benchcompare.core.units import parse_duration
from benchcompare.reports.comparison import Cost, Result
from benchcompare.sources.alignment import align
from benchcompare.sources.context import ContextInput, load_context
from benchcompare.sources.history import read_history
from benchcompare.sources.sides import SideInput, SideReader

Runner = Callable[[list[str] | None], str | os.PathLike[str]]
Stopped = Literal["settled", "max_rounds", "budget"]

_FIXED_RUNS = 10  # what peers ask for


class Bench(Protocol):
    """Measures one side once, and returns the result file."""

    def __call__(
        self, round: int, side: str, kernels: list[str] | None
    ) -> str | os.PathLike[str]: ...


@dataclass(frozen=True)
class Allowance:
    max_rounds: int
    seconds: float

    @classmethod
    def parse(cls, max_rounds: int, budget: str | float | None) -> Allowance:
        if max_rounds < 1:
            raise SettingsError("max-rounds: give 1 or more")
        if isinstance(budget, str):
            budget = parse_duration(budget, "budget") / 1e9
        return cls(max_rounds, math.inf if budget is None else budget)


def measure(
    base: Runner | None,
    head: Runner | None = None,
    *,
    max_rounds: int = 15,
    budget: str | float | None = None,
    history: SideInput | None = None,
    context: ContextInput = (),
    config: ConfigPath = None,
    **options: Unpack[Options],
) -> Result:
    """Measure until each kernel is settled; given one side, until each payoff is.

    A side takes the names of the kernels to run, or None for all, and returns the path of a
    result file. `budget` is a time such as `"10m"`, or seconds. The rest is as for `compare`.
    """
    given = [runner for runner in (base, head) if runner is not None]
    if not given:
        raise SettingsError("measure needs a function for head")
    runners = dict(zip(("base", "head")[-len(given) :], given, strict=True))
    session = Session(load_settings(config, options), load_context(context), list(runners), history)
    return session.run(
        lambda _, side, kernels: runners[side](kernels), Allowance.parse(max_rounds, budget)
    )


class Session:
    def __init__(
        self, settings: Settings, context: Context, sides: Sequence[str], history: SideInput | None
    ) -> None:
        self._settings, self._context, self._history = settings, context, history
        self._reader = SideReader(settings.reading, comparable_with=[history])
        self._runs: dict[str, list[Run]] = {side: [] for side in sides}
        self._past: list[Run] | None = None
        self._measurements = 0
        rules_in_force(settings)
        if history is not None:  # a mistyped path must not cost a round
            SideReader(settings.reading).read(history, lambda runs: [], may_be_empty=True)

    def run(self, bench: Bench, allowance: Allowance) -> Result:
        start, wanted, findings = time.monotonic(), None, None
        stopped: Stopped = "max_rounds"
        for round in range(1, allowance.max_rounds + 1):
            # Alternate who goes first, so that a machine warming up favours neither side.
            for side in list(self._runs)[:: 1 if round % 2 else -1]:
                self._measure(bench, round, side, wanted)
            findings = self._assess()
            undecided = np.isfinite(runs_wanted(findings))
            left = f"{int(undecided.sum()):,} of {counted(len(undecided), 'kernel')}"
            progress.report(f"round {round}: {left} undecided", lasting=True)
            if not undecided.any():
                stopped = "settled"
                break
            if time.monotonic() - start >= allowance.seconds:
                stopped = "budget"
                break
            wanted = sorted(set(findings.data.names[undecided]))
        assert findings
        return self._conclude(findings, round, stopped)

    def _measure(self, bench: Bench, round: int, side: str, wanted: list[str] | None) -> None:
        asked = wanted and self._known_to(side, wanted)
        path = bench(round, side, asked)
        try:
            # Every call is a new run, even if its bytes repeat an earlier one's.
            runs = self._reader.read(Path(path), keep_copies=True)
        except EmptyResultsError:
            if not asked:
                raise
            runs = [Run([], source=os.fspath(path), format=self._runs[side][0].format)]
        self._measurements += len(
            {(s.suite, k) for run in runs for s in run.measurements for k in s.kernels}
        )
        if asked:
            runs[0] = self._with_dropouts(runs[0], runs, side, asked, round)
        self._runs[side] += (replace(run, round=round) for run in runs)

    def _known_to(self, side: str, names: list[str]) -> list[str]:
        """Head's names as this side spells them."""
        if side == "head" or not self._settings.rename:
            return names
        own = {name for block in self._runs[side][0].measurements for name in block.kernels}
        old_names = {
            new_name: old_name
            for old, new in self._settings.rename.items()
            for old_name, new_name in ((old, new), (old.partition("/")[2], new.rpartition("/")[2]))
            if old_name in own
        }
        return [old_names.get(name, name) for name in names]

    def _with_dropouts(
        self, run: Run, runs: list[Run], side: str, asked: list[str], round: int
    ) -> Run:
        """A kernel that was asked for and did not come back has crashed."""
        returned = {(s.suite, name) for one in runs for s in one.measurements for name in s.kernels}
        asked_for, blocks, seen = set(asked), list(run.measurements), set(returned)
        for block in (block for first in self._runs[side] for block in first.measurements):
            lost = [
                k
                for k in dict.fromkeys(block.kernels)
                if k in asked_for and (block.suite, k) not in seen
            ]
            if lost:
                seen.update((block.suite, name) for name in lost)
                why = dict.fromkeys(
                    range(len(lost)), f"left out of rerun {round}; it may have crashed"
                )
                nothing = Summary(np.full(len(lost), np.nan))
                blocks.append(
                    Measurements(block.suite, lost, nothing, unit=block.unit, failures=why)
                )
        return replace(run, measurements=blocks)

    def _assess(self) -> Findings:
        head, base = self._runs["head"], self._runs.get("base")
        if self._history is not None and self._past is None:
            self._past = read_history(self._reader, self._history, head, base or ())
        data = align(head, base, self._settings, self._past, self._context.requested)
        return assess(with_context(data, self._context), self._settings)

    def _conclude(self, findings: Findings, rounds: int, stopped: Stopped) -> Result:
        notes, undecided = list(self._reader.notes), np.isfinite(runs_wanted(findings))
        if stopped != "settled":
            left = counted(int(undecided.sum()), "kernel")
            limit = "--budget" if stopped == "budget" else "--max-rounds"
            notes.append(Note("stopped_early", f"{limit} ran out with {left} not settled.", True))
        result = conclude(findings, self._context, notes)
        whole = _kernels_measured(findings.data)
        result.cost = Cost(
            rounds, self._measurements, _FIXED_RUNS * whole, self._measurements / whole, stopped
        )
        return result


def _kernels_measured(data: Dataset) -> int:
    return sum(int(side.reported.sum()) for side in (data.base, data.head) if side)
