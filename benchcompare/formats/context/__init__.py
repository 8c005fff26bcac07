"""Files that hold no timings, but describe kernels or say why they are absent."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from benchcompare.core.inputs import note_read
from benchcompare.core.model import Context
from benchcompare.formats.context import (
    actions_jobs,
    analysis_reports,
    build_events,
    ck_registry,
    wave_requests,
)
from benchcompare.formats.document import Document
from benchcompare.formats.registry import located_errors

_READERS = {
    "a perfxpert analysis report": analysis_reports.read,
    "a Composable Kernel registry": ck_registry.read,
    "a Wave tuning request": wave_requests.read,
    "a list of kernel build events": build_events.read,
    "a GitHub Actions job list": actions_jobs.read,
}


def recognise(document: Document) -> tuple[str, Context] | None:
    """What kind of context file this is, and what it says."""
    for kind, read in _READERS.items():
        if (context := read(document)) is not None:
            return kind, context
    return None


def read_context(paths: Sequence[str | os.PathLike[str]]) -> Context:
    merged = Context()
    for path in paths:
        document = Document.open(Path(path))
        with located_errors(document):
            if not (found := recognise(document)):
                raise document.error(f"--context takes {', or '.join(_READERS)}")
        note_read(document.path)
        context = found[1]
        for kernel, fields in context.attributes.items():
            merged.attributes[kernel] = merged.attributes.get(kernel, {}) | fields
        merged.predictions.update(context.predictions)
        merged.unnamed.extend(context.unnamed)
        merged.requested.extend(context.requested)
        merged.builds.extend(context.builds)
    return merged
