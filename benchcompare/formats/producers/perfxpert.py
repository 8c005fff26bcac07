"""perfxpert JSON: published baselines, one suite, nightly reports and analysis summaries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from msgspec import Struct

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columns import table_runs
from benchcompare.formats.document import Document
from benchcompare.formats.table import Table

_ABSENT = ()  # JSON has no tuples, so this differs from a null, which is a failure


class _Row(Struct, gc=False):
    kernel: Any
    baseline_ns: Any
    optimized_ns: Any = _ABSENT
    perfxpert_recommended: Any = None
    error: Any = None


class _Suite(Struct):
    suite: str | None = None
    results: list[_Row] | None = None
    per_kernel: list[_Row] | None = None
    suites: dict[str, _Suite] | None = None
    version: Any = None
    generated_at: Any = None
    device: Any = None
    gpu: Any = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    data = document.data
    if not document.is_json or (b'"results"' not in data and b'"per_kernel"' not in data):
        return None
    if b'"baseline_ns"' not in data:
        suites = document.fields.get("suites")
        parts = suites.values() if isinstance(suites, dict) else [document.fields]
        empty = all(
            isinstance(s, dict) and s.get("results", s.get("per_kernel")) == [] for s in parts
        )
        return [] if empty else None
    if b'"wall_delta_pct"' in data[:2000] + data[-2000:] and "wall_delta_pct" in document.fields:
        raise NoTimingsError(
            f"{document.name}: a perfxpert diff, which lists only the kernels that moved most; "
            "compare the two rocpd databases that it was made from"
        )
    content: Any = document.decode(_Suite | list[_Suite])  # type: ignore[arg-type]
    runs: list[Run] = []
    seen: Counter[str] = Counter()  # in JSON Lines, a suite's second line is its second run
    for top in content if isinstance(content, list) else [content]:
        for name, suite in (top.suites or {top.suite or "": top}).items():
            rows = suite.per_kernel if suite.results is None else suite.results
            if rows is None:
                raise document.error("no 'results' list", f"suite {name!r}")
            if seen[name] == len(runs):
                runs.append(_empty_run(top, suite, str(len(runs)) if runs else ""))
            for run in table_runs(_table(document, name, rows), name) or ():
                runs[seen[name]].measurements.extend(run.measurements)
            seen[name] += 1
    return runs


def _empty_run(top: _Suite, suite: _Suite, label: str) -> Run:
    device = suite.device or suite.gpu or top.device or top.gpu
    environment = {"device": device, "suite version": suite.version}
    return Run(
        [],
        {key: str(value) for key, value in environment.items() if value},
        label=label,
        time=str(top.generated_at or ""),
    )


def _table(document: Document, suite: str, rows: list[_Row]) -> Table:
    columns: dict[str, Sequence[Any]] = {
        name: list(map(attrgetter(name), rows)) for name in _Row.__struct_fields__
    }
    if (absent := columns["optimized_ns"].count(_ABSENT)) == len(rows):
        del columns["optimized_ns"]
    elif absent:
        columns["optimized_ns"] = list(map(_delivered, rows))
    cells = list(columns.values())
    return Table(
        document.name,
        list(columns),
        lambda wanted: [cells[index] for index in wanted],
        lambda row: f"{suite} result {row + 1}".lstrip(),
    )


def _delivered(row: _Row) -> Any:
    if row.optimized_ns is not _ABSENT:
        return row.optimized_ns
    applied = str(row.perfxpert_recommended).lower() in ("true", "yes", "1")
    return None if applied else row.baseline_ns
