"""A side as a user gives it (files, folders, globs, `-`, DataFrames) to its runs."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from benchcompare.core.errors import InputError, NoTimingsError, UnknownFormatError
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.samples import usable
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columns import natural_order
from benchcompare.formats.document import Document
from benchcompare.formats.registry import read_document
from benchcompare.sources.selection import find_store, latest, on_branch

if TYPE_CHECKING:
    import pandas as pd

Part: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
SideInput: TypeAlias = "Part | Sequence[Part]"
Chooser: TypeAlias = Callable[[list[Run]], list[Run]]

# In a folder, a file with one of these endings must be readable; any other may be a bystander.
_RESULT_SUFFIXES = frozenset((".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".gz", ".db"))


class SideReader:
    """Reads sides, and collects notes on what it left out."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.notes: list[Note] = []
        self._names: dict[tuple[str, int], list[str]] = {}

    def read(
        self,
        side: SideInput,
        choose: Chooser | None = None,
        *,
        keep_copies: bool = False,
        may_be_empty: bool = False,
    ) -> list[Run]:
        """`choose` picks among a store's runs; by default, those of its latest commits."""
        parts = side if isinstance(side, Sequence) and not isinstance(side, str) else [side]
        stored: list[Run] = []
        runs: list[Run] = []
        for part in parts:
            if store := find_store(part):
                stored += map(self._share_names, self._read_store(*store, choose))
            else:
                runs += map(self._share_names, self._read_part(part))
        if not runs and not stored and not may_be_empty:
            raise InputError(f"{', '.join(map(str, parts)) or 'a side'}: no result files there")
        runs = stored + (runs if keep_copies else self._without_copies(runs))
        self.notes += (note for run in runs for note in run.notes)
        return runs

    def _read_store(self, folder: Path, ref: str | None, choose: Chooser | None) -> Iterator[Run]:
        from benchcompare.store.reading import list_runs, load_run

        listed = on_branch(list_runs(folder), ref, str(folder), self.notes)
        chosen = choose(listed) if choose else latest(listed, [], self.options, self.notes)
        return map(load_run, chosen)

    def _read_part(self, part: Part) -> Iterator[Run]:
        if not isinstance(part, str | os.PathLike):
            from benchcompare.formats.frames import read_frame

            yield from read_frame(part, self.options)
        elif part == "-":
            document = Document.from_stream("standard input", sys.stdin.buffer)
            yield from read_document(document, self.options)
        elif not os.fspath(part):
            raise InputError("a side is an empty string; is a variable unset?")
        elif os.path.isdir(part):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            yield from self._read_folder(Path(part))
        elif os.path.lexists(part) or not glob.has_magic(pattern := os.fspath(part)):
            yield from read_document(Document.open(Path(part)), self.options)
        else:
            if not (matches := glob.glob(pattern, recursive=True)):  # noqa: PTH207
                raise InputError(f"{pattern}: no file matches")
            yield from self._read_found(list(map(Path, matches)))

    def _read_folder(self, folder: Path) -> Iterator[Run]:
        try:
            entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}") from None
        yield from self._read_found(entries)

    def _read_found(self, paths: list[Path]) -> Iterator[Run]:
        """Files that the user did not name one by one, so bystanders may be among them."""
        for path in sorted(paths, key=lambda path: (natural_order(str(path)), path)):
            if path.is_dir():
                if path.resolve() not in map(Path.resolve, path.absolute().parents):  # a loop
                    yield from self._read_folder(path)
                continue
            must_read = path.suffix.lower() in _RESULT_SUFFIXES
            try:
                if must_read or (path.is_file() and path.stat().st_size):
                    yield from read_document(Document.open(path), self.options)
            except NoTimingsError as error:
                self.notes.append(Note("skipped_file", f"Skipped {error}."))
            except UnknownFormatError:
                if must_read:
                    raise
                self.notes.append(Note("skipped_file", f"Skipped {path}: not a result file."))

    def _share_names(self, run: Run) -> Run:
        """Runs of a suite mostly list the same names, so keep one list and look it up once."""
        blocks = []
        for block in run.measurements:
            key = (block.suite, len(block.kernels))
            if self._names.get(key) != block.kernels:
                self._names[key] = block.kernels
            blocks.append(replace(block, kernels=self._names[key]))
        return replace(run, measurements=blocks)

    def _without_copies(self, runs: list[Run]) -> list[Run]:
        """Count a run once, though its file was copied or saved in a second format."""
        mixed = len(set(map(_kind, runs))) > 1
        by_content: dict[tuple[str, str], Run] = {}
        by_numbers: dict[tuple[int, float], Run] = {}
        copies: dict[str, str] = {}
        kept = []
        for run in runs:
            first = by_content.setdefault((run.digest, run.label), run)
            if first is run and mixed:
                twin = by_numbers.setdefault(_fingerprint(run), run)
                first = twin if _kind(twin) != _kind(run) and _same_suites(twin, run) else run
            if first is run:
                kept.append(run)
            else:
                copies[run.source] = first.source
        self.notes += (
            Note("duplicate_file", f"{copy} is a copy of {original}, and counts once.")
            for copy, original in copies.items()
        )
        return kept


def _kind(run: Run) -> tuple[str, str]:
    return run.format, Path(run.source.removesuffix(".gz")).suffix


def _fingerprint(run: Run) -> tuple[int, float]:
    values = np.concatenate([block.values.typical for block in run.measurements] or [np.empty(0)])
    return len(values), round(float(np.log(values[usable(values)]).sum()), 8)


def _same_suites(one: Run, other: Run) -> bool:
    suites = [{block.suite for block in run.measurements} for run in (one, other)]
    names = [{name for block in run.measurements for name in block.kernels} for run in (one, other)]
    return (suites[0] == suites[1] or {""} in suites) and names[0] == names[1]
