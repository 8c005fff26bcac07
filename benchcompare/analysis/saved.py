"""A comparison's result, read back from its JSON report."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import msgspec

from benchcompare.core.inputs import note_read
from benchcompare.formats.document import Document
from benchcompare.formats.registry import located_errors
from benchcompare.reports.comparison import Result


def load_result(path: str | os.PathLike[str]) -> Result:
    """On a fork's pull request the file is untrusted, so every field is checked."""
    if path == "-":
        document = Document.from_stream("standard input", sys.stdin.buffer)
    else:
        document = Document.open(Path(path))
    note_read(document.path)
    with located_errors(document):
        try:
            return msgspec.json.decode(document.data, type=Result)
        except msgspec.DecodeError as error:
            cause = f"not the result of a comparison, as -o result.json writes it: {error}"
            raise document.error(cause) from None
