"""pytest-benchmark JSON, with or without raw data."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, described, reading, to_measurements


class _Stats(Struct, gc=False):
    mean: float | None
    stddev: float | None = None
    rounds: float | None = None


class _Benchmark(Struct, gc=False):
    fullname: str
    stats: _Stats


class _Report(Struct):
    benchmarks: list[_Benchmark]
    machine_info: dict[str, Any] = field(default_factory=dict)
    commit_info: dict[str, Any] = field(default_factory=dict)
    datetime: str | None = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if "benchmarks" not in document.keys or b'"fullname"' not in document.data:
        return None
    report = document.decode(_Report)
    rows = (
        Measurement(one.fullname, reading(one.stats.mean, one.stats.stddev, one.stats.rounds), "s")
        for one in report.benchmarks
    )
    machine, commit = report.machine_info, report.commit_info
    cpu = machine["cpu"] if isinstance(machine.get("cpu"), dict) else {}
    environment = described(
        host=machine.get("node"),
        cpu=cpu.get("brand_raw") or cpu.get("brand"),
        python=machine.get("python_version"),
    )
    return [
        Run(
            to_measurements(rows),
            environment,
            commit=str(commit.get("id") or "").replace("unversioned", ""),
            branch=str(commit.get("branch") or "").replace("(unknown)", ""),
            time=report.datetime or "",
        )
    ]
