"""Recognise a document by its content and hand it to its reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from benchcompare.core.errors import EmptyResultsError, SettingsError, UnknownFormatError
from benchcompare.core.inputs import note_read
from benchcompare.core.model import Run
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.alternatives import against_baseline
from benchcompare.formats.document import Document
from benchcompare.formats.producers import READERS

# These say how to read a file, so a reader that does not list one in its `OPTIONS` refuses it.
_READING_OPTIONS = {"level": "--level", "keys": "--key", "values": "--value", "unit": "--unit"}


def read_document(
    document: Document, options: ReadOptions, readers: Sequence[str] = READERS
) -> list[Run]:
    with located_errors(document):
        for name in readers:
            reader = _reader(name)
            if (runs := reader.read(document, options)) is not None:
                note_read(document.path)
                if runs and runs[0].format:  # These were read before, and kept by `measure`.
                    return runs
                runs = _stamped(runs, document, name.replace("_", "-"))
                return _with_options(runs, options, getattr(reader, "OPTIONS", ()))
    if not document.is_json and re.search(rb'\n[\[{]\s*[{"]', document.start[:4096]):
        raise UnknownFormatError(f"{document.name}: line 1: text before the JSON; remove it")
    raise UnknownFormatError(
        f"{document.name}: no benchmark results in a known format. A table needs the columns "
        "kernel and ns (or us, ms, s); for any other, name its columns with --key, --value and "
        "--unit"
    )


def reconciled(*sides: Sequence[Run]) -> list[list[Run]]:
    """The sides, with the names that one file alone could not settle.

    A reader with such names has a `reconciled(runs)`, which sees all runs of its format.
    """
    settled: dict[int, Run] = {}
    every = [run for side in sides for run in side]
    for format in {run.format for run in every}:
        if settle := _hook(format, "reconciled"):
            runs = [run for run in every if run.format == format]
            settled |= dict(zip(map(id, runs), settle(runs), strict=True))
    return [[settled.get(id(run), run) for run in side] for side in sides]


def from_version_1(run: Run) -> list[Run]:
    """A run from version 1 of the store, with the metric and names that its reader gives now.

    A reader that has changed either has a `from_version_1` of its own. It is also given runs
    whose blocks have no rows yet.
    """
    migrate = _hook(run.format, "from_version_1")
    return migrate(run) if migrate else [run]


def _reader(name: str) -> Any:
    return import_module(f"benchcompare.formats.producers.{name}")


def _hook(format: str, function: str) -> Callable[..., list[Run]] | None:
    name = format.replace("-", "_")
    return getattr(_reader(name), function, None) if name in READERS else None


def _with_options(runs: list[Run], options: ReadOptions, handled: Sequence[str]) -> list[Run]:
    """Apply or refuse each option that the reader does not handle itself."""
    for field, option in _READING_OPTIONS.items():
        if getattr(options, field) and field not in handled:
            raise SettingsError(f"{option} does not apply to a file read as {runs[0].format}")
    metrics = {block.metric.lower() for run in runs for block in run.measurements} - {""}
    if options.metric and metrics and options.metric.lower() not in metrics:
        raise SettingsError(f"--metric {options.metric}: it has only {listed(sorted(metrics))}")
    if options.baseline and "baseline" not in handled:
        return against_baseline(runs, options.baseline)
    return runs


@contextmanager
def located_errors(document: Document) -> Iterator[None]:
    """Name the file in the faults that any reader can meet."""
    try:
        yield
    except SettingsError as error:
        raise document.error(str(error)) from None
    except RecursionError:
        raise document.error("nested more deeply than the limit of about 900 levels") from None
    except OverflowError:
        raise document.error("holds a number that is too large to be a measurement") from None
    except UnicodeDecodeError:
        line = document.data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise UnknownFormatError(
            f"{document.name}: line {line}: not UTF-8 text; save the file as UTF-8"
        ) from None


def _stamped(runs: list[Run], document: Document, format: str) -> list[Run]:
    if not any(block.kernels for run in runs for block in run.measurements):
        raise EmptyResultsError(f"{document.name}: no results in it (read as {format})")
    digest = document.digest()
    runs[0] = replace(runs[0], notes=[*runs[0].notes, *document.notes])
    return [replace(run, source=document.name, format=format, digest=digest) for run in runs]
