"""A table of `kernel,ns` or of perfxpert's columns, as CSV, JSON records or JSON Lines."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described
from benchcompare.formats.document import Document
from benchcompare.formats.table import records_table
from benchcompare.formats.tables.by_kernel import kernel_runs

OPTIONS = ("keys", "unit", "baseline")


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if table := document.table("kernel"):
        return kernel_runs(document, table, options, "plain")
    if "results" not in document.keys or not isinstance(rows := document.fields["results"], list):
        return None
    if not rows or not isinstance(rows[0], dict) or not records_table("", rows[:1]).has("kernel"):
        return None
    table = records_table(document.name, document.convert(rows, list[dict[str, Any]], "results"))
    fields = document.fields
    runs = kernel_runs(document, table, options, "plain", str(fields.get("suite") or ""))
    stated = described(device=fields.get("device") or fields.get("gpu"))
    return runs and [replace(run, environment=stated | run.environment) for run in runs]
