"""Recognise a document by its content and hand it to its reader."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from benchcompare.core.errors import EmptyResultsError, SettingsError, UnknownFormatError
from benchcompare.core.inputs import note_read
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.producers import READERS


def read_document(document: Document, options: ReadOptions) -> list[Run]:
    with located_errors(document):
        for name in READERS:
            runs = import_module(f"benchcompare.formats.producers.{name}").read(document, options)
            if runs is not None:
                note_read(document.path)
                return _stamped(runs, document, name.replace("_", "-"))
    if not document.is_json and re.search(rb'\n[\[{]\s*[{"]', document.data[:4096]):
        raise UnknownFormatError(f"{document.name}: line 1: text before the JSON; remove it")
    raise UnknownFormatError(
        f"{document.name}: no benchmark results in a known format. A table needs the columns "
        "kernel and ns; for any other, name its columns with --key, --value and --unit"
    )


def from_version_1(run: Run) -> list[Run]:
    """A run from version 1 of the store, with the metric and names that its reader gives now.

    A reader that has changed either has a `from_version_1` of its own. It is also given runs
    whose blocks have no rows yet.
    """
    name = run.format.replace("-", "_")
    module = import_module(f"benchcompare.formats.producers.{name}") if name in READERS else None
    return module.from_version_1(run) if hasattr(module, "from_version_1") else [run]  # type: ignore[union-attr]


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
    digest = hashlib.sha256(document.data).hexdigest()
    runs[0] = replace(runs[0], notes=[*runs[0].notes, *document.notes])
    return [replace(run, source=document.name, format=format, digest=digest) for run in runs]
