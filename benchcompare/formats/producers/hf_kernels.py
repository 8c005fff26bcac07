"""The JSON of Hugging Face's `kernels benchmark`."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Floats, Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, has_keys, occurrences, with_metric
from benchcompare.formats.repeats import CAPPED_MEAN

_RESOLUTION_MS = 1e-4
_STALL = 2.0  # In upper quartiles. The slowest iteration counts for no more than this.


class _Timing(Struct, gc=False):
    mean_ms: float | None
    std_ms: float | None = None
    min_ms: float | None = None
    max_ms: float | None = None
    q3_ms: float | None = None
    iterations: float | None = None


class _Result(Struct, rename="camel", gc=False):
    workload: str
    timing_results: _Timing
    verified: bool | None = None


class _Report(Struct, rename="camel"):
    results: list[_Result]
    machine_info: dict[str, Any] = field(default_factory=dict)
    kernel_commit_sha: str | None = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "timingResults"):
        return None
    report = document.decode(_Report)
    metric = chosen_metric(options, "hf-kernels", (CAPPED_MEAN, "mean", "min"))
    results = report.results
    names = [result.workload for result in results]
    blocks = measured(
        names,
        _values([result.timing_results for result in results], metric),
        "ms",
        metric=metric,
        failures={row: "wrong output" for row, one in enumerate(results) if one.verified is False},
        resolution=_RESOLUTION_MS,
        attributes={OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )
    info = report.machine_info
    environment = described(
        device=info.get("gpu"),
        backend=info.get("backend") or info.get("cudaVersion"),
        pytorch=info.get("pytorchVersion"),
    )
    commit = report.kernel_commit_sha or ""
    return [Run(blocks, environment, commit="" if "dirty" in commit else commit)]


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _values(timings: list[_Timing], metric: str) -> Summary:
    def column(key: str) -> Floats:
        return np.array(list(map(attrgetter(key), timings)), float)

    if metric == "min":
        return summary(column("min_ms"))
    mean, deviation, count = column("mean_ms"), column("std_ms"), column("iterations")
    if metric == "mean":
        return summary(mean, deviation, count)
    # The file has no median. But it has the slowest time, which can be taken out of the sums.
    with np.errstate(all="ignore"):
        slowest, cap = column("max_ms"), _STALL * column("q3_ms")
        capped = mean - (slowest - cap) / count
        squares = deviation**2 + mean**2 - (slowest**2 - cap**2) / count
        stalled = (slowest > cap) & (cap > 0) & (capped > 0)
        deviation = np.where(stalled, np.sqrt(squares - capped**2), deviation)
    return summary(np.where(stalled, capped, mean), deviation, count)
