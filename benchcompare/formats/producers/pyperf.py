"""pyperf JSON. Each worker process is a run of its own."""

from __future__ import annotations

from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, measured
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, has_keys, occurrences, with_metric
from benchcompare.formats.repeats import summarised_lists


class _Metadata(Struct, gc=False, frozen=True):
    """A field may be stated for the file, for a benchmark or for a process."""

    name: Any = None
    unit: Any = None
    hostname: Any = None
    cpu_model_name: Any = None
    python_version: Any = None


class _Process(Struct, gc=False):
    values: tuple[float, ...] | None = None  # A process that only calibrates has none.
    samples: tuple[float, ...] | None = None  # The same, in version 5 of the format.
    metadata: _Metadata = _Metadata()


class _Benchmark(Struct, gc=False):
    runs: list[_Process] = field(default_factory=list)
    metadata: _Metadata = _Metadata()


class _Suite(Struct):
    benchmarks: list[_Benchmark]
    metadata: _Metadata = _Metadata()


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "benchmarks", "runs", "(?:values|samples|warmups)"):
        return None
    suite = document.decode(_Suite)
    metric = chosen_metric(options, "pyperf", ("median", "mean", "min"))
    names = [name or f"benchmark {n}" for n, name in enumerate(_stated(suite, "name"), 1)]
    units = [{"": "s", "byte": "bytes"}.get(unit, unit) for unit in _stated(suite, "unit")]
    numbers = occurrences(names)
    # A benchmark with no values gets one empty process, and so fails.
    by_benchmark = [
        [values for run in benchmark.runs if (values := run.values or run.samples)] or [()]
        for benchmark in suite.benchmarks
    ]
    typical = summarised_lists([values for its in by_benchmark for values in its], metric).typical
    processes = np.array(list(map(len, by_benchmark)), np.intp)
    first = np.cumsum(processes) - processes
    environment = described(
        host=suite.metadata.hostname,
        cpu=suite.metadata.cpu_model_name,
        python=suite.metadata.python_version,
    )
    runs = []
    for position in range(processes.max(initial=0)):
        rows = np.flatnonzero(processes > position).tolist()
        blocks = measured(
            [names[row] for row in rows],
            Summary(typical[first[rows] + position]),
            [units[row] for row in rows],
            metric=metric,
            better=options.better,
            attributes={OCCURRENCE: [numbers[row] for row in rows]},
            parameters=(OCCURRENCE,),
        )
        runs.append(Run(blocks, environment, label=str(position)))
    return runs


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _stated(suite: _Suite, key: str) -> list[str]:
    """For each benchmark, the value that it, its first process or the file gives."""
    shared = getattr(suite.metadata, key) or ""
    return [
        str(
            getattr(one.metadata, key)
            or (one.runs and getattr(one.runs[0].metadata, key))
            or shared
        )
        for one in suite.benchmarks
    ]
