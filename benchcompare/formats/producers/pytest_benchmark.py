"""pytest-benchmark JSON, with or without raw data. A benchmark's name is its node id."""

from __future__ import annotations

import re
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, as_columns, has_keys, occurrences, with_metric
from benchcompare.formats.repeats import stated_median

_FORMAT = "pytest-benchmark"
_METRICS = ("median", "mean", "min")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # In an object's repr. It is new in every process.


class _Stats(Struct, gc=False):
    mean: float | None
    median: float | None = None
    min: float | None = None
    stddev: float | None = None
    iqr: float | None = None
    rounds: float | None = None


class _Benchmark(Struct, gc=False):
    fullname: str
    stats: _Stats
    group: Any = None
    params: dict[str, Any] | None = None


class _Report(Struct):
    benchmarks: list[_Benchmark]
    machine_info: dict[str, Any] = field(default_factory=dict)
    commit_info: dict[str, Any] = field(default_factory=dict)
    datetime: str | None = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "benchmarks", "fullname"):
        return None
    report = document.decode(_Report)
    names = [benchmark.fullname for benchmark in report.benchmarks]
    stats = [benchmark.stats for benchmark in report.benchmarks]
    metric = _metric(stats, options)
    blocks = measured(
        names,
        _values(stats, metric),
        "s",
        metric=metric,
        attributes=_attributes(report.benchmarks) | {OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )
    run = Run(
        blocks,
        _environment(report.machine_info),
        commit=_commit(report.commit_info),
        branch=str(report.commit_info.get("branch") or "").replace("(unknown)", ""),
        time=report.datetime or "",
    )
    return [run]


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _metric(stats: list[_Stats], options: ReadOptions) -> str:
    offered = [name for name in _METRICS if any(map(attrgetter(name), stats))] or _METRICS
    # A series that github-action-benchmark began goes on with its metric.
    continued = "action-history" if _FORMAT not in options.stored_metrics else _FORMAT
    return chosen_metric(options, continued, offered)


def _values(stats: list[_Stats], metric: str) -> Summary:
    values = list(map(attrgetter(metric), stats))
    rounds = [one.rounds for one in stats]
    if metric == "median":
        return stated_median(values, [one.iqr for one in stats], rounds)  # type: ignore[arg-type]
    if metric == "mean":
        return summary(values, [one.stddev for one in stats], rounds)  # type: ignore[arg-type]
    return summary(values)


def _attributes(benchmarks: list[_Benchmark]) -> dict[str, list[str]]:
    columns = {"group": [str(benchmark.group or "") for benchmark in benchmarks]}
    for name, texts in as_columns([benchmark.params for benchmark in benchmarks]).items():
        plain = {text: _ADDRESS.sub("", text) for text in set(texts)}
        columns[name] = list(map(plain.__getitem__, texts))
    return columns


def _environment(machine: dict[str, Any]) -> dict[str, str]:
    cpu = machine["cpu"] if isinstance(machine.get("cpu"), dict) else {}
    return described(
        host=machine.get("node"),
        cpu=cpu.get("brand_raw") or cpu.get("brand"),
        python=machine.get("python_version"),
    )


def _commit(info: dict[str, Any]) -> str:
    """With uncommitted changes, what was measured is not that commit."""
    commit = str(info.get("id") or "")
    return "" if info.get("dirty") or commit in ("unversioned", "unknown") else commit
