"""The records that TritonBench's and Helion's CI upload to the PyTorch benchmark database."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

import msgspec
from msgspec import Struct

from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described
from benchcompare.formats.document import Document
from benchcompare.formats.fields import has_keys
from benchcompare.formats.producers.tritonbench_cells import (
    crashed,
    measurements,
    with_metrics_by_unit,
)
from benchcompare.formats.producers.tritonbench_layout import UNITS, Label


class _Extra(Struct, gc=False, frozen=True):
    input_shape: Any = None
    aggregation: Any = None
    device: Any = None  # Helion names it here.


class _Benchmark(Struct, gc=False, frozen=True):
    mode: Any = None
    dtype: Any = None
    extra_info: _Extra | None = None


class _Model(Struct, gc=False):
    name: str
    backend: str | None = None


class _Metric(Struct, gc=False):
    name: str
    benchmark_values: tuple[float | None, ...]
    extra_info: _Extra | None = None


class _Runner(Struct, gc=False):
    gpu_info: Any = None
    type: Any = None  # Its name is not used, because every job may get a new one.


class _Record(Struct, gc=False):
    model: _Model
    metric: _Metric
    benchmark: _Benchmark = _Benchmark()
    runners: tuple[_Runner, ...] = ()


_NO_EXTRA = _Extra()


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "model", "metric", "benchmark_values"):
        return None
    by_device: dict[str, list[_Record]] = defaultdict(list)
    for record in _records(document):
        by_device[_device(record)].append(record)
    return [
        _run(document, records, device, device if len(by_device) > 1 else "", options)
        for device, records in by_device.items()
    ]


def from_version_1(run: Run) -> list[Run]:
    return [with_metrics_by_unit(run)]


def _records(document: Document) -> list[_Record]:
    if document.start.lstrip().startswith(b"["):
        return document.decode(list[_Record])
    try:
        return msgspec.json.Decoder(_Record, strict=False).decode_lines(document.data)
    except msgspec.DecodeError:
        return document.convert(document.records, list[_Record])  # This way names the place.


def _device(record: _Record) -> str:
    if record.runners:
        return str(record.runners[0].gpu_info or record.runners[0].type or "")
    return str((record.benchmark.extra_info or _NO_EXTRA).device or "")


def _run(
    document: Document, records: list[_Record], device: str, label: str, options: ReadOptions
) -> Run:
    labels, values, failed = [], [], []
    positions: Counter[tuple[str, str, str]] = Counter()
    for record in records:
        operator, backend, metric = _subject(record)
        extra, numbers = record.metric.extra_info or _NO_EXTRA, record.metric.benchmark_values
        if record.metric.name.endswith("pass"):
            failed += [operator] if 0 in numbers else []
            continue
        if metric.endswith("-avg") or (extra.aggregation and not extra.input_shape):
            continue  # It sums up the records of single inputs.
        if extra.aggregation not in (None, "p50"):
            backend = f"{backend} {extra.aggregation}"
        for number in numbers:  # There is one for each input; they are not repeats.
            shape = extra.input_shape
            if not shape or len(numbers) > 1:
                positions[operator, backend, metric] += 1
                shape = f"input {positions[operator, backend, metric]}"
            labels.append(Label(operator, str(shape), backend, metric))
            values.append(number)
    notes = []
    if any(metric in UNITS for _, _, metric in positions):
        message = f"{document.name} does not name its inputs, so they are matched by position."
        notes.append(Note("matched_by_position", message))
    blocks = measurements(document, tuple(labels), values, options) + crashed(failed)
    return Run(blocks, described(device=device), notes, label=label)


def _subject(record: _Record) -> tuple[str, str, str]:
    """The operator, the backend and the metric."""
    operator = record.model.name
    for part in (record.benchmark.mode, record.benchmark.dtype):
        if part and part != "unknown":
            operator = f"{operator}_{part}"
    if record.model.backend:
        return operator, record.model.backend, record.metric.name
    # Helion writes `helion_latency_ms`.
    backend, _, metric = record.metric.name.removesuffix("_ms").rpartition("_")
    return operator, backend, metric
