"""benchcompare's own JSON and CSV reports, which must never be taken for measurements."""

from __future__ import annotations

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document


def read(document: Document, options: ReadOptions) -> None:
    if document.is_json:
        keys = document.keys if b'"schema_version"' in document.data else ()
        ours = "schema_version" in keys and ("gate" in keys or "by_runs" in keys)
    else:
        ours = bool(document.table("kernel", "verdict", "ratio"))
    if ours:
        raise NoTimingsError(f"{document.name}: a benchcompare report, not benchmark results")
