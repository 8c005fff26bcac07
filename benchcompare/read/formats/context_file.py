"""Files that describe kernels without timing them, given as a side by mistake."""

from __future__ import annotations

from benchcompare.errors import NoTimingsError
from benchcompare.read.context import recognise
from benchcompare.read.document import Document
from benchcompare.settings import ReadOptions


def read(document: Document, options: ReadOptions) -> None:
    if found := recognise(document):
        raise NoTimingsError(f"{document.name}: {found[0]}, with no timings; give it to --context")
