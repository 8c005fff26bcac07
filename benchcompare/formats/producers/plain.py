"""A table of `kernel,ns` or of perfxpert's columns, as CSV, JSON records or JSON Lines."""

from __future__ import annotations

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columns import table_runs
from benchcompare.formats.document import Document
from benchcompare.formats.table import records_table


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if table := document.table("kernel"):
        return table_runs(table)
    if isinstance(rows := document.fields.get("results"), list):
        records = [row for row in rows if isinstance(row, dict)]
        suite = str(document.fields.get("suite") or "")
        return table_runs(records_table(document.name, records), suite)
    return None
