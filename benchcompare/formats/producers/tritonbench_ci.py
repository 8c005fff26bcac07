"""The records that TritonBench's and Helion's CI upload to the PyTorch benchmark database."""

from __future__ import annotations

from collections import Counter
from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.producers.tritonbench import UNITS, Cell, measurements
from benchcompare.formats.rows import to_measurements


class _Model(Struct):
    name: str
    backend: str | None = None


class _Metric(Struct):
    name: str
    benchmark_values: list[float | None]
    extra_info: dict[str, Any] | None = None


class _Record(Struct):
    model: _Model
    metric: _Metric
    benchmark: dict[str, Any] = field(default_factory=dict)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.records or not {"model", "metric"} <= document.records[0].keys():
        return None
    cells, positions = [], Counter[tuple[str, str, str]]()
    for record in document.convert(document.records, list[_Record]):
        extra = record.metric.extra_info or {}
        if extra.get("aggregation") or record.metric.name.endswith(("-avg", "pass")):
            continue
        parts = (record.model.name, record.benchmark.get("mode"), record.benchmark.get("dtype"))
        operator = "_".join(str(part) for part in parts if part and part != "unknown")
        backend, metric = record.model.backend or "", record.metric.name
        if not backend:  # Helion: `helion_latency_ms`
            backend, _, metric = metric.removesuffix("_ms").rpartition("_")
        for value in record.metric.benchmark_values:  # one a shape, not repeats
            if not (shape := extra.get("input_shape")) or len(record.metric.benchmark_values) > 1:
                positions[operator, backend, metric] += 1
                shape = f"input {positions[operator, backend, metric]}"
            cells.append(Cell(operator, str(shape), backend, metric, value))
    message = f"{document.name} does not name its inputs, so they are matched by position."
    timed = any(metric in UNITS for _, _, metric in positions)
    notes = [Note("matched_by_position", message)] if timed else []
    return [Run(to_measurements(measurements(cells, options.baseline)), notes=notes)]
