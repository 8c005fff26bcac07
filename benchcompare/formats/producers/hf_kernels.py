"""The JSON of Hugging Face's `kernels benchmark`."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, field
from msgspec.structs import astuple

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, described, reading, to_measurements


class _Timing(Struct):
    mean_ms: float | None
    std_ms: float | None = None
    iterations: float | None = None


class _Result(Struct, rename="camel"):
    workload: str
    timing_results: _Timing
    verified: bool | None = None


class _Report(Struct, rename="camel"):
    results: list[_Result]
    machine_info: dict[str, Any] = field(default_factory=dict)
    kernel_commit_sha: str | None = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.is_json or b'"timingResults"' not in document.data:
        return None
    report = document.decode(_Report)
    rows = (
        Measurement(
            result.workload,
            reading(*astuple(result.timing_results)),
            "ms",
            failure="wrong output" if result.verified is False else None,
            resolution=1e-4,
        )
        for result in report.results
    )
    info = report.machine_info
    environment = described(
        device=info.get("gpu"), backend=info.get("backend"), pytorch=info.get("pytorchVersion")
    )
    return [Run(to_measurements(rows), environment, commit=report.kernel_commit_sha or "")]
