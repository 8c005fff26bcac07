"""perfxpert JSON: published baselines, one suite, nightly reports and analysis summaries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described
from benchcompare.formats.document import Document
from benchcompare.formats.table import (
    FLAGS,
    HEADER_WITHIN_BYTES,
    Table,
    columns_table,
    records_table,
)
from benchcompare.formats.tables.by_kernel import FLAG, kernel_runs

OPTIONS = ("keys", "baseline")
Row = TypeVar("Row")


class _PairedRow(Struct, gc=False, forbid_unknown_fields=True):
    """What the paired driver writes. It decodes twice as fast as a dictionary does."""

    kernel: str
    baseline_ns: float
    optimized_ns: float
    perfxpert_recommended: bool


class _Suite(Struct, Generic[Row]):
    suite: str | None = None
    results: list[Row] | None = None
    per_kernel: list[Row] | None = None
    suites: dict[str, _Suite[Row]] | None = None
    version: Any = None
    generated_at: Any = None
    device: Any = None
    gpu: Any = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    start = document.start
    if not document.is_json or (b'"results"' not in start and b'"per_kernel"' not in start):
        return None
    if b'"baseline_ns"' not in start:
        return [] if len(start) < HEADER_WITHIN_BYTES and _is_empty(document.fields) else None
    data = document.data
    if b'"wall_delta_pct"' in data[:2000] + data[-2000:] and "wall_delta_pct" in document.fields:
        raise NoTimingsError(
            f"{document.name}: a perfxpert diff, which lists only the kernels that moved most; "
            "compare the two rocpd databases that it was made from"
        )
    runs: dict[tuple[int, str, str, str], Run] = {}
    seen: Counter[tuple[str, str]] = Counter()  # In JSON Lines, a suite's second line is a run.
    for top in _decoded(document):
        for name, suite in (top.suites or {top.suite or "": top}).items():
            parts = _suite_runs(document, options, name, suite, top)
            for part in parts:
                key = (seen[name, part.device], part.device, part.commit, part.label)
                if (run := runs.setdefault(key, part)) is not part:
                    run.measurements.extend(part.measurements)
            seen.update({(name, part.device) for part in parts})
    return _labelled(runs)


def _is_empty(fields: dict[str, Any]) -> bool:
    suites = fields.get("suites")
    parts = suites.values() if isinstance(suites, dict) else [fields]
    return all(isinstance(s, dict) and s.get("results", s.get("per_kernel")) == [] for s in parts)


def _decoded(document: Document) -> list[_Suite[Any]]:
    with suppress(msgspec.DecodeError):
        return [msgspec.json.decode(document.data, type=_Suite[_PairedRow])]
    shape: Any = _Suite[dict[str, Any]] | list[_Suite[dict[str, Any]]]
    content = document.decode(shape)
    return content if isinstance(content, list) else [content]


def _suite_runs(
    document: Document, options: ReadOptions, name: str, suite: _Suite[Any], top: _Suite[Any]
) -> list[Run]:
    rows = suite.per_kernel if suite.results is None else suite.results
    if rows is None:
        raise document.error("no 'results' list", f"suite {name!r}")
    table = _table(document, name, rows) if rows else None
    runs = table and kernel_runs(document, table, options, "perfxpert", name)
    device = suite.device or suite.gpu or top.device or top.gpu
    environment = described(device=device, suite_version=suite.version)
    return [
        replace(run, environment=environment | run.environment, time=str(top.generated_at or ""))
        for run in runs or ()
    ]


def _table(document: Document, suite: str, rows: list[Any]) -> Table:
    def place(row: int) -> str:
        return f"{suite} results[{row}]".lstrip()

    if isinstance(rows[0], _PairedRow):
        return columns_table(document.name, _paired_columns(rows), place)
    records = records_table(document.name, rows)
    columns: dict[str, Sequence[Any]] = {title: records.cells(title) for title in records.header}
    for title in ("kernel", "baseline_ns"):
        columns.setdefault(title, [None] * len(rows))
    if "optimized_ns" in columns or FLAG in columns:
        columns["optimized_ns"] = list(map(_delivered, rows))
    return columns_table(document.name, columns, place)


def _paired_columns(rows: list[_PairedRow]) -> dict[str, Any]:
    return {
        "kernel": [row.kernel for row in rows],
        "baseline_ns": np.fromiter(map(attrgetter("baseline_ns"), rows), float, len(rows)),
        "optimized_ns": np.fromiter(map(attrgetter("optimized_ns"), rows), float, len(rows)),
        FLAG: np.fromiter(map(attrgetter(FLAG), rows), bool, len(rows)),
    }


def _delivered(row: dict[str, Any]) -> Any:
    """A null is a failure. No field at all is one only where a recommendation was applied."""
    if "optimized_ns" in row:
        return row["optimized_ns"]
    return None if FLAGS.get(str(row.get(FLAG)).lower()) else row.get("baseline_ns")


def _labelled(runs: dict[tuple[int, str, str, str], Run]) -> list[Run]:
    several_machines = len({run.device for run in runs.values()}) > 1
    labelled = []
    for (line, device, _, label), run in runs.items():
        parts = (str(line or ""), label, device if several_machines and device not in label else "")
        labelled.append(replace(run, label=" ".join(filter(None, parts))))
    return labelled
