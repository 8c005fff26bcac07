"""pyperf JSON. Each worker process is a run of its own."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Measurements, Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.document import Document
from benchcompare.formats.rows import described


class _Process(Struct, gc=False):
    values: list[float] | None = None
    samples: list[float] | None = None  # format version 5


class _Benchmark(Struct):
    runs: list[_Process]
    metadata: dict[str, Any] = field(default_factory=dict)


class _Suite(Struct):
    benchmarks: list[_Benchmark]
    metadata: dict[str, Any] = field(default_factory=dict)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if "benchmarks" not in document.keys or b'"runs"' not in document.data:
        return None
    suite = document.decode(_Suite)
    # Process -> unit -> the benchmarks that it ran, and their means.
    processes: dict[int, dict[str, tuple[list[str], list[float]]]] = defaultdict(
        lambda: defaultdict(lambda: ([], []))
    )
    for index, benchmark in enumerate(suite.benchmarks):
        metadata = suite.metadata | benchmark.metadata
        if benchmark.runs and "name" not in metadata:
            first = document.fields["benchmarks"][index]["runs"][0].get("metadata", {})
            metadata |= document.convert(first, dict[str, Any], f"benchmark {index + 1}")
        name = str(metadata.get("name", f"benchmark {index + 1}"))
        unit = str(metadata.get("unit", "second"))
        # Calibration processes have no values.
        measured = filter(None, (run.values or run.samples for run in benchmark.runs))
        for position, values in enumerate(measured):
            names, means = processes[position][unit]
            names.append(name)
            means.append(sum(values) / len(values))
    environment = described(
        host=suite.metadata.get("hostname"),
        cpu=suite.metadata.get("cpu_model_name"),
        python=suite.metadata.get("python_version"),
    )
    return [
        Run(
            [_block(unit, *rows, options) for unit, rows in units.items()],
            environment,
            label=str(n),
        )
        for n, units in processes.items()
    ]


def _block(
    spelling: str, names: list[str], means: list[float], options: ReadOptions
) -> Measurements:
    unit, scale = parse_unit("bytes" if spelling == "byte" else spelling, options.better)
    with np.errstate(over="ignore"):
        return Measurements("", names, Summary(np.array(means) * scale), unit=unit)
