"""Turn what a benchmark wrote into the runs of one round, and keep them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from benchcompare.core import progress
from benchcompare.core.errors import BenchcompareError, EmptyResultsError
from benchcompare.core.model import Case, Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted
from benchcompare.core.settings import Settings
from benchcompare.formats.document import Document
from benchcompare.formats.producers import rounds
from benchcompare.formats.registry import reconciled
from benchcompare.measuring.failures import with_dropouts, with_failed_tests
from benchcompare.measuring.workspace import Workspace
from benchcompare.sources.files import Part
from benchcompare.sources.sides import SideReader


class Request(NamedTuple):
    """Measure one version of the code once."""

    version: str  # A side, or a commit.
    cases: Sequence[Case] | None  # None is all of them.
    title: str  # For progress and errors.
    scratch: Path | None = None  # An empty folder, where the job has a workspace.
    filter: re.Pattern[str] | None = None  # Cases that do not match it need not be run.

    @property
    def names(self) -> list[str] | None:
        return None if self.cases is None else sorted({case.name for case in self.cases})


class Output(NamedTuple):
    results: Sequence[Part]  # Each has different kernels.
    failures: Mapping[str, str] = {}  # Why a case failed, where its result does not say.
    format: str = ""  # Of the harness, if it is known.
    notes: Sequence[Note] = ()
    # The command said that something failed. This is the error if no result explains that.
    complaint: BenchcompareError | None = None


Bench = Callable[[Request], Output]


@dataclass(frozen=True)
class Recorder:
    bench: Bench
    reader: SideReader
    workspace: Workspace | None
    settings: Settings

    def measure(self, request: Request, side: str, round: int, first: Sequence[Run]) -> list[Run]:
        """`first` are earlier runs of every kernel, against which dropouts are found."""
        cases = request.cases
        scope = "every kernel" if cases is None else counted(len(cases), "kernel")
        progress.report(f"{request.title}: measuring {scope}", lasting=True)
        scratch = self.workspace.scratch(side, round) if self.workspace else None
        # Under an old name, a renamed kernel would not match the filter.
        narrowing = None if self.settings.rename else self.settings.filter
        request = request._replace(scratch=scratch, filter=narrowing)
        runs = self._run(request)
        if not runs and not cases:  # The filter may match only parameters, which are no names.
            runs = self._run(request._replace(filter=None))
        if cases:
            why = f"left out of rerun {round}; it may have crashed"
            first, runs = reconciled(first, runs)  # A few names alone may be read differently.
            runs = with_dropouts(runs, first, cases, why)
        return [
            replace(
                run,
                round=round,
                # Without a label of its own, a round that repeats another's bytes would be a copy.
                label=f"round {round}" + f".{index + 1}" * (len(runs) > 1),
                source=str(self.workspace.path(side, round)) if self.workspace else run.source,
            )
            for index, run in enumerate(runs)
        ]

    def keep(self, runs: list[Run], side: str, round: int, asked: object) -> None:
        if self.workspace:
            self.workspace.keep(side, round, asked, rounds.encode(runs, self.reader.options))

    def kept(self, side: str, round: int, asked: object) -> list[Run] | None:
        path = self.workspace and self.workspace.kept(side, round, asked)
        return rounds.read(Document.open(path), self.reader.options) if path else None

    def _run(self, request: Request) -> list[Run]:
        output = self.bench(request)
        partial = request.cases or request.filter or output.failures or output.complaint
        runs = self._read(output, may_be_empty=bool(partial))
        if output.failures:
            runs = with_failed_tests(runs or [Run([], format=output.format)], output.failures)
        elif output.complaint and not _explain_a_complaint(runs, whole=not request.cases):
            raise output.complaint
        return [replace(run, notes=[*run.notes, *output.notes]) for run in runs]

    def _read(self, output: Output, may_be_empty: bool) -> list[Run]:
        runs = []
        for part in output.results:
            try:
                runs += self.reader.read_head(part)
            except EmptyResultsError:
                if not may_be_empty:
                    raise
            except BenchcompareError as error:
                raise output.complaint or error from None
        return runs


def _explain_a_complaint(runs: list[Run], whole: bool) -> bool:
    """A whole suite of nothing but failures did not build, and only its output says why."""
    blocks = [block for run in runs for block in run.measurements]
    failed = sum(len(block.failures) for block in blocks)
    return failed > 0 and not (whole and failed == sum(len(block.kernels) for block in blocks))
