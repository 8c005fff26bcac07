"""A side as a user gives it, which may be files or a store, to its runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from benchcompare.core.errors import InputError
from benchcompare.core.model import Measurements, Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.registry import from_version_1
from benchcompare.sources.copies import without_copies
from benchcompare.sources.earlier import kernels_from_earlier
from benchcompare.sources.files import RESULT_SUFFIXES, Part, read_part
from benchcompare.sources.machines import machine_of, machines_in, named_machine
from benchcompare.sources.selection import find_store, latest, of_machine, on_branch, usable_as_base

SideInput: TypeAlias = "Part | Sequence[Part]"
Chooser: TypeAlias = Callable[[list[Run]], list[Run]]

_EARLIER_RUNS = 60  # How far back a store is searched for a kernel that its latest commit lacks.


class SideReader:
    """Reads sides, and collects notes on what it left out.

    Files are read with the metric that any store among `comparable_with` has for their format.
    """

    def __init__(
        self, options: ReadOptions, comparable_with: Iterable[SideInput | None] = ()
    ) -> None:
        self.notes: list[Note] = []
        self._lists: dict[tuple[str, str, int], Sequence[str]] = {}
        self._stores: dict[Path, list[Run]] = {}
        parts = (part for side in comparable_with if side is not None for part in _parts(side))
        stored = (run for store in map(find_store, parts) if store for run in self._list(store[0]))
        newest = _newest_metrics(stored)
        metrics = {format: metric for (format, _), metric in newest.items()}
        # Where suites differ, each had only one to offer, and the reader will find it again.
        mixed = {format for (format, _), metric in newest.items() if metric != metrics[format]}
        agreed = {format: metric for format, metric in metrics.items() if format not in mixed}
        self.options = replace(options, stored_metrics=agreed)

    def read_head(self, side: SideInput) -> list[Run]:
        """From a store, head is the latest commit alone."""
        for folder, _ in filter(None, map(find_store, _parts(side))):
            if loose := _loose_results(folder):
                raise InputError(f"{folder} is a store, but also holds {loose}; record or move it")
        runs = self.read(side, lambda stored: latest(of_machine(stored, self.options), 1))
        runs = self._of_named_machine(runs)
        if mixed := _mixed_commits(runs):
            raise InputError(
                f"head holds runs of several commits, which are not repeats of one measurement: "
                f"{mixed}. Give the runs of one commit, or use benchcompare trends"
            )
        return runs

    def read_base(self, side: SideInput, head: list[Run]) -> list[Run]:
        passed_over: list[Run] = []

        def choose(stored: list[Run]) -> list[Run]:
            usable = usable_as_base(stored, head, self.options, self.notes)
            chosen = latest(usable, self.options.last)
            sources = {run.source for run in chosen}
            passed_over.extend(run for run in usable if run.source not in sources)
            return chosen

        runs = self._of_named_machine(self.read(side, choose))
        if self.options.last == 1 and (mixed := _mixed_commits(runs)):
            message = f"Base holds runs of several commits, and they count as repeats: {mixed}."
            self.notes.append(Note("base_commits", message, prominent=True))
        if passed_over:
            earlier = self._loaded(reversed(passed_over[-_EARLIER_RUNS:]))
            if older := list(kernels_from_earlier(head, runs, earlier)):
                names = listed(
                    sorted({k for r in older for b in r.measurements for k in b.kernels})
                )
                message = (
                    f"The store's latest commit lacks {names}, so an earlier one is their base."
                )
                self.notes.append(Note("earlier_base", message, prominent=True))
                runs += older
        return runs

    def read(
        self,
        side: SideInput,
        choose: Chooser | None = None,
        *,
        keep_copies: bool = False,
        may_be_empty: bool = False,
    ) -> list[Run]:
        """`choose` picks among a store's runs; by default, those of its latest commits."""
        stored: list[Run] = []
        files: list[Run] = []
        for part in _parts(side):
            if store := find_store(part):
                stored += map(self._share_lists, self._read_store(*store, choose))
            else:
                files += map(self._share_lists, read_part(part, self.options, self.notes))
        if not (runs := stored + files) and not may_be_empty:
            named = ", ".join(map(str, _parts(side))) or "a side"
            raise InputError(f"{named}: no result files there")
        self._check_metric(runs)
        runs = runs if keep_copies else without_copies(runs, self.notes)
        self.notes += (note for run in runs for note in run.notes)
        return runs

    def _list(self, folder: Path) -> list[Run]:
        from benchcompare.store.reading import list_runs

        if folder not in self._stores:
            self._stores[folder] = list_runs(folder, from_version_1)
        return self._stores[folder]

    def _read_store(self, folder: Path, ref: str | None, choose: Chooser | None) -> list[Run]:
        if loose := _loose_results(folder):
            message = f"{folder} is read as a store, so {loose} in it is not used."
            self.notes.append(Note("beside_store", message, prominent=True, subject=str(folder)))
        runs = self._of_one_metric(on_branch(self._list(folder), ref, str(folder), self.notes))
        chosen = (
            choose(runs) if choose else latest(of_machine(runs, self.options), self.options.last)
        )
        # The same bytes, recorded again for the same commit and machine, are the same run.
        distinct = {(run.digest, run.label, run.commit, run.machine): run for run in chosen}
        return list(self._loaded(distinct.values()))

    def _loaded(self, listed: Iterable[Run]) -> Iterator[Run]:
        from benchcompare.store.reading import load_run

        return (run for one in listed for run in load_run(one, from_version_1))

    def _of_one_metric(self, runs: list[Run]) -> list[Run]:
        """A stored mean is never compared with a median."""
        wanted = self.options.metric
        newest = _newest_metrics(runs)
        kept = [
            run
            for run in runs
            if _metric(run).lower() in ("", (wanted or newest[_series(run)]).lower())
        ]
        if runs and not kept:
            held = listed(sorted(set(newest.values())))
            raise InputError(f"{Path(runs[0].source).parent}: holds the {held}, not the {wanted}")
        if len(kept) < len(runs):
            message = (
                f"{len(runs) - len(kept):,} stored runs have another metric, and are not used."
            )
            self.notes.append(Note("other_metric", message, prominent=True))
        return kept

    def _check_metric(self, runs: list[Run]) -> None:
        blocks = [block for run in runs for block in run.measurements]
        if self.options.metric and blocks and not any(block.metric for block in blocks):
            raise InputError(
                f"{runs[0].source}: --metric does not apply, since it has one value a kernel"
            )

    def _of_named_machine(self, runs: list[Run]) -> list[Run]:
        """Among several machines `--machine` chooses one. Otherwise it only names the machine."""
        if (named := self.options.machine) and len(known := machines_in(runs)) > 1:
            chosen = named_machine(named, known)
            return [run for run in runs if machine_of(run) == chosen]
        return runs

    def _share_lists(self, run: Run) -> Run:
        """Runs of a suite mostly have the same names and fields, so keep one list of each."""

        def shared(block: Measurements, field: str, texts: Sequence[str]) -> list[str]:
            key = (block.suite, field, len(texts))
            if self._lists.get(key) != texts:
                self._lists[key] = texts
            return self._lists[key]  # type: ignore[return-value]

        blocks = [
            replace(
                block,
                kernels=shared(block, "", block.kernels),
                identities=block.identities and shared(block, " identities", block.identities),
                attributes={k: shared(block, k, texts) for k, texts in block.attributes.items()},
            )
            for block in run.measurements
        ]
        return replace(run, measurements=blocks)


def _parts(side: SideInput) -> Sequence[Part]:
    return side if isinstance(side, Sequence) and not isinstance(side, str) else [side]


def _series(run: Run) -> tuple[str, str]:
    return run.format, run.measurements[0].suite


def _metric(run: Run) -> str:
    """A reader puts the chosen metric first."""
    return run.measurements[0].metric


def _newest_metrics(runs: Iterable[Run]) -> dict[tuple[str, str], str]:
    return {_series(run): _metric(run) for run in runs}


def _loose_results(store: Path) -> str:
    found = (path for path in store.glob("[!.]*") if path.suffix.lower() in RESULT_SUFFIXES)
    return listed(sorted(path.name for path in found if not _is_report(path)))


def _is_report(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(40).startswith(b'{\n  "schema_version"')
    except OSError:
        return False


def _mixed_commits(runs: list[Run]) -> str:
    """Names the commits, if a suite has several on one machine."""
    commits: dict[tuple[str, str], dict[str, Run]] = defaultdict(dict)
    for run in runs:
        for block in run.measurements if run.commit else ():
            commits[machine_of(run), block.suite].setdefault(run.commit, run)
    for stated in commits.values():
        longest = max(stated, key=len)
        if not all(map(longest.startswith, stated)):
            return listed([f"{commit[:12]} in {run.source}" for commit, run in stated.items()], 6)
    return ""
