"""pyperf JSON. Each worker process is a run of its own."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from msgspec import Struct, field

from benchcompare.model import Run
from benchcompare.read.document import Document
from benchcompare.read.measurements import Measurement, Reading, described, to_sheets
from benchcompare.settings import ReadOptions

_UNITS = {"second": "s", "byte": "bytes"}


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
    if "benchmarks" not in document.fields or b'"runs"' not in document.data:
        return None
    suite = document.decode(_Suite)
    processes: dict[int, list[Measurement]] = defaultdict(list)
    for index, benchmark in enumerate(suite.benchmarks):
        metadata = suite.metadata | benchmark.metadata
        if benchmark.runs and "name" not in metadata:
            first = document.fields["benchmarks"][index]["runs"][0].get("metadata", {})
            metadata |= document.convert(first, dict[str, Any], f"benchmark {index + 1}")
        unit = str(metadata.get("unit", "second"))
        # Calibration processes have no values.
        measured = list(filter(None, (run.values or run.samples for run in benchmark.runs)))
        for position, values in enumerate(measured):
            processes[position].append(
                Measurement(
                    str(metadata.get("name", f"benchmark {index + 1}")),
                    Reading(sum(values) / len(values)),
                    _UNITS.get(unit, unit),
                    better=options.better,
                )
            )
    environment = described(
        host=suite.metadata.get("hostname"),
        cpu=suite.metadata.get("cpu_model_name"),
        python=suite.metadata.get("python_version"),
    )
    return [
        Run(to_sheets(rows), environment, label=str(position))
        for position, rows in processes.items()
    ]
