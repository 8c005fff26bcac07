"""Files that describe kernels without timing them, given as a side by mistake."""

from __future__ import annotations

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.context import recognise
from benchcompare.formats.document import Document


def read(document: Document, options: ReadOptions) -> None:
    if found := recognise(document):
        raise NoTimingsError(f"{document.name}: {found[0]}, with no timings; give it to --context")
