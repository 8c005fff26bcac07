"""Files, folders, globs, standard input and DataFrames, to their runs."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from benchcompare.core.errors import InputError, NoTimingsError, UnknownFormatError
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.phrases import natural_order
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.registry import read_document

if TYPE_CHECKING:
    import pandas as pd

Part: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

# In a folder, a file with one of these endings must be readable; any other may be a bystander.
RESULT_SUFFIXES = frozenset((".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".gz", ".db"))


def read_part(part: Part, options: ReadOptions, notes: list[Note]) -> Iterator[Run]:
    if not isinstance(part, str | os.PathLike):
        from benchcompare.formats.frames import read_frame

        yield from read_frame(part, options)
    elif part == "-":
        yield from read_document(_standard_input(sys.stdin), options)
    elif not os.fspath(part):
        raise InputError("a side is an empty string; is a variable unset?")
    elif os.path.isdir(part):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        yield from _read_found(_entries(Path(part)), options, notes)
    elif os.path.lexists(part) or not glob.has_magic(pattern := os.fspath(part)):
        yield from read_document(Document.open(Path(part)), options)
    else:
        if not (matches := glob.glob(pattern, recursive=True)):  # noqa: PTH207
            raise InputError(f"{pattern}: no file matches")
        yield from _read_found(list(map(Path, matches)), options, notes)


@cache
def _standard_input(stream: object) -> Document:
    """Kept, because a side may be read again with another metric."""
    return Document.from_stream("standard input", sys.stdin.buffer)


def _entries(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None


def _read_found(paths: list[Path], options: ReadOptions, notes: list[Note]) -> Iterator[Run]:
    """Files that the user did not name one by one, so bystanders may be among them."""
    endings, strangers = set(), []
    for path in sorted(paths, key=lambda path: (natural_order(str(path)), path)):
        if path.is_dir():
            if path.resolve() not in map(Path.resolve, path.absolute().parents):  # A loop.
                yield from _read_found(_entries(path), options, notes)
            continue
        must_read = path.suffix.lower() in RESULT_SUFFIXES
        try:
            if not must_read and not (path.is_file() and path.stat().st_size):
                raise UnknownFormatError(f"{path}: the file is empty")
            yield from read_document(Document.open(path), options)
            endings.add(path.suffix.lower())
        except NoTimingsError as error:
            notes.append(Note("skipped_file", f"Skipped {error}.", subject=str(path)))
        except UnknownFormatError as error:
            if must_read:
                raise
            strangers.append((path, error))
    for path, why in strangers:
        # A file that is named like the results beside it is a run that went wrong.
        if _pattern(path) in {_pattern(other) for other in paths if other not in dict(strangers)}:
            raise InputError(f"{why}. It is named like the runs beside it; did it crash?")
        message = f"Skipped {path}: not a result file."
        notes.append(Note("skipped_file", message, path.suffix.lower() in endings, str(path)))


def _pattern(path: Path) -> str:
    return "".join(character for character in path.name if not character.isdigit())
