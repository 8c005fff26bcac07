"""Google Benchmark JSON. `real_time` is read, because `cpu_time` misses work on the GPU."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, described, reading, to_measurements


class _Row(Struct, gc=False):
    name: str
    run_name: str = ""
    run_type: str = "iteration"
    aggregate_name: str = ""
    real_time: float | None = None
    time_unit: str = "ns"
    repetitions: float | None = None
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""


class _Report(Struct):
    benchmarks: list[_Row]
    context: dict[str, Any] = field(default_factory=dict)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if "benchmarks" not in document.keys or b'"real_time"' not in document.data:
        return None
    report = document.decode(_Report)
    context = report.context
    environment = described(
        device=context.get("hdp_name"),  # rocPRIM's addition
        host=context.get("host_name"),
        cpus=context.get("num_cpus"),
        library_build=context.get("library_build_type"),
    )
    blocks = to_measurements(_measurements(report.benchmarks))
    return [Run(blocks, environment, time=str(context.get("date") or ""))]


def _measurements(rows: list[_Row]) -> Iterator[Measurement]:
    aggregates: dict[str, dict[str, _Row]] = defaultdict(dict)
    repeated = set()
    for row in rows:
        name = row.run_name or row.name
        if row.run_type == "aggregate":
            aggregates[name][row.aggregate_name] = row
        elif row.real_time is not None or not row.name.endswith(("_BigO", "_RMS")):
            repeated.add(name)
            failure = (row.error_message or "an error occurred") if row.error_occurred else None
            if row.skipped:
                failure = f"skipped: {row.skip_message or 'no reason given'}"
            yield Measurement(name, reading(row.real_time), row.time_unit, failure=failure)
    for name, of in aggregates.items():
        if name not in repeated and (middle := of.get("median") or of.get("mean")):
            deviation = of["stddev"].real_time if "stddev" in of else None
            value = reading(middle.real_time, deviation, middle.repetitions)
            yield Measurement(name, value, middle.time_unit)
