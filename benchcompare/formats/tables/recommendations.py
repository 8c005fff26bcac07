"""The kind of each row's recommendation and the speedup that was predicted for it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from benchcompare.core.errors import InputError
from benchcompare.core.inputs import note_read
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted, listed
from benchcompare.formats.analysis_report import Advice, Prediction, advice_in, prediction_of
from benchcompare.formats.document import Document
from benchcompare.formats.table import Table

_PREDICTIONS = ("predicted_speedup", "predicted_speedup_range", "predicted_impact_range")
COLUMNS = ("analysis_succeeded", "recommendation_count", "report_path", *_PREDICTIONS)
_NUMBER = re.compile(r"\d*\.?\d+")
_MAX_PARTS = 40  # Of a path.


def describe(
    document: Document, table: Table, attributes: dict[str, Sequence[str]]
) -> dict[int, Prediction]:
    """The predictions by row. `attributes` gains the categories that only reports give."""
    _note_failed_analyses(document, table)
    advice = _reports(document, table) if table.has("report_path") else {}
    if advice:
        own = attributes.get("category", [""] * len(table.cells("kernel")))
        attributes["category"] = [
            category or (advice[row].category if row in advice else "")
            for row, category in enumerate(own)
        ]
    predictions = {row: one.prediction for row, one in advice.items() if one.prediction}
    for title in filter(table.has, _PREDICTIONS):
        for row, text in enumerate(table.text(title)):
            if prediction := prediction_of(list(map(float, _NUMBER.findall(text)))):
                predictions[row] = prediction
            elif text:
                raise table.error(row, f"{title} is {text!r:.60}, not a speedup such as [1.2, 1.5]")
    return predictions


def _note_failed_analyses(document: Document, table: Table) -> None:
    if not table.has(title := "analysis_succeeded"):
        return
    rows = zip(table.text("kernel"), table.text(title), table.flags(title), strict=True)
    if failed := [kernel for kernel, stated, succeeded in rows if stated and not succeeded]:
        message = (
            f"The analysis failed for {counted(len(failed), 'kernel')}, so nothing was "
            f"recommended there: {listed(failed)}."
        )
        document.notes.append(Note("analysis_failed", message, prominent=True))


def _reports(document: Document, table: Table) -> dict[int, Advice]:
    """What the report that each row names advises."""
    paths = table.text("report_path")
    found = {stated: _advice_at(document, stated) for stated in dict.fromkeys(paths) if stated}
    if unread := [stated for stated, advice in found.items() if advice is None]:
        message = (
            f"{counted(len(unread), 'analysis report')} could not be read from the results' own "
            f"folder: {listed(unread)}. Copy them below it, or give them to --context."
        )
        document.notes.append(Note("unread_report", message))
    return {row: advice for row, stated in enumerate(paths) if (advice := found.get(stated))}


def _advice_at(document: Document, stated: str) -> Advice | None:
    path = document.path and _inside(document.path.absolute().parent, stated)
    try:
        advice = advice_in(Document.open(path)) if path else None
    except (InputError, UnicodeError, RecursionError):
        return None
    note_read(path)
    return advice


def _inside(folder: Path, stated: str) -> Path | None:
    """The file below `folder` that a result names. A result may not point anywhere else.

    perfxpert states the path as it was on the machine that ran it, so the longest end of it that
    exists here is taken. A file's bare name would fit every kernel, and counts only if it is all.
    """
    parts = PurePosixPath(stated.replace("\\", "/")).parts
    if "\0" in stated:
        return None
    root = os.path.realpath(folder)
    # perfxpert's own layout is KERNEL/.perfxpert/analysis.json.
    shortest = 3 if parts[-2:-1] == (".perfxpert",) else 2
    endings = 1 if ".." in parts else max(1, len(parts) - shortest + 1)
    for start in range(min(endings, _MAX_PARTS)):
        path = Path(os.path.realpath(folder.joinpath(*parts[start:])))
        if path.is_relative_to(root) and os.path.isfile(path):  # noqa: PTH113 (A long name is no error.)
            return path
    return None
