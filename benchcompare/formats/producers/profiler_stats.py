"""Per-kernel summaries: the statistics of rocprof v1 and v3, and nsys's `cuda_gpu_kern_sum`."""

from __future__ import annotations

import re
from pathlib import PurePath

import numpy as np

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.model import Floats, Run
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.columnar import chosen_metric, described, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, occurrences, with_metric
from benchcompare.formats.producers.nsys_console import console_tables
from benchcompare.formats.producers.rocprof_folder import gpu_models, not_kernels
from benchcompare.formats.profiles import extent, kernel_name
from benchcompare.formats.table import Table

_NSYS_TOTAL = re.compile(rb"Total[ _]Time[ _]\((\S{1,3})\)", re.IGNORECASE)
_NSYS_TITLES = {
    "mean": "avg|average",
    "median": "med|median",
    "min": "min|minimum",
    "max": "max|maximum",
    "deviation": "stddev",
}
_ROCPROF_TITLES = {"mean": "AverageNs", "min": "MinNs", "max": "MaxNs", "deviation": "StdDev"}
# rocprof gives all its statistics the same header, so the rest are known by these names.
_OTHER_FILE = re.compile(
    r"(api|domain|copy|memory|allocation|marker|[._]hip|[._]hsa|roctx)_stats\.csv(\.gz)?$"
)
_OTHER_ROW = re.compile(
    r"(__)?(hip|cuda|cu|nccl|rocDec|rocJpeg)[A-Z]\w*|hsa_\w+|async-copy|Copy(Host|Device)To\w+"
    r"|(MEMORY|SCRATCH)_[A-Z_]+|[A-Z_]+_API|KERNEL_DISPATCH"
)
_MIXED_SHAPES = 0.25  # One launch shape's relative deviation stays under this, but for stalls.


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if document.is_json:
        return None
    if table := document.table("Name", "Calls", "AverageNs"):
        return [_rocprof(document, table, options)]
    if not (total := _NSYS_TOTAL.search(document.start)):
        return None
    tables = console_tables(document)
    if not tables and (table := document.table(total[0].decode(), "Instances", "Name")):
        tables = [table]
    runs = []
    for number, table in enumerate(tables):
        table.load(*table.header)
        times = _nsys_times(table, total[1].decode())
        if "mean" not in times:
            raise document.error("an nsys kernel summary without its Avg column")
        runs.append(_run(table, times, "Instances", options, label=str(number or "")))
    if not runs:
        raise NoTimingsError(
            f"{document.name}: an nsys summary of API calls, copies or NVTX ranges, not of "
            "kernels; use nsys stats --report cuda_gpu_kern_sum"
        )
    return runs


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "mean")


def _rocprof(document: Document, table: Table, options: ReadOptions) -> Run:
    table.load("Name", "Calls", *_ROCPROF_TITLES.values())
    names, file = table.names("Name"), PurePath(document.name).name
    is_other = _OTHER_FILE.search(file) or all(map(_OTHER_ROW.fullmatch, names))
    if names and is_other and "kernel_stats" not in file:
        raise not_kernels(document, f"statistics of API calls, copies or markers ({names[0]})")
    times = {
        key: table.numbers(title) for key, title in _ROCPROF_TITLES.items() if table.has(title)
    }
    models = set(gpu_models(document).values())
    return _run(table, times, "Calls", options, device=models.pop() if len(models) == 1 else "")


def _nsys_times(table: Table, usual_unit: str) -> dict[str, Floats]:
    """In ns. Older versions state a unit only for the total."""
    times = {}
    for key, words in _NSYS_TITLES.items():
        for title in table.header:
            if match := re.fullmatch(rf"(?:{words})(?:[ _]\((\S+)\))?", title, re.IGNORECASE):
                with np.errstate(over="ignore"):
                    times[key] = table.numbers(title) * parse_unit(match[1] or usual_unit)[1]
    return times


def _run(
    table: Table,
    times: dict[str, Floats],
    count: str,
    options: ReadOptions,
    device: str = "",
    label: str = "",
) -> Run:
    offered = [name for name in ("mean", "median", "min") if name in times]
    metric = chosen_metric(options, "profiler-stats", offered)
    names = list(map(kernel_name, table.names("Name")))
    calls = table.numbers(count)
    # nsys's `cuda_gpu_kern_gb_sum` has a row for each launch shape.
    shapes = {
        field: [extent(sizes.split()) for sizes in table.text(title)]
        for field, title in (("grid", "GridXYZ"), ("workgroup", "BlockXYZ"))
        if table.has(title)
    }
    keys = list(zip(names, *shapes.values(), strict=True)) if shapes else names
    blocks = measured(
        names,
        summary(times[metric], _noise(times, calls) if metric == "mean" else None, calls),
        "ns",
        metric=metric,
        calls=calls,
        attributes=shapes | {OCCURRENCE: _ranks(keys, calls, times["mean"])},
        parameters=(*shapes, OCCURRENCE),
    )
    return Run(blocks, described(device=device), label=label)


def _ranks(keys: list[str] | list[tuple[str, ...]], calls: Floats, mean: Floats) -> list[str]:
    """The console cuts long names, so different kernels may share one. They are numbered by
    their calls, because the file's own order is by time and changes when one slows down."""
    if len(set(keys)) == len(keys):
        return [""] * len(keys)
    order = np.lexsort((mean, -calls))
    numbers = occurrences([keys[row] for row in order])
    return [numbers[position] for position in np.argsort(order)]


def _noise(times: dict[str, Floats], calls: Floats) -> Floats | None:
    """The deviation, where it may be noise.

    A summary pools a kernel's launch shapes. A wide deviation that no single stall explains is
    mostly their difference, which is the same in every run and would hide a slowdown.
    """
    if (deviation := times.get("deviation")) is None or "max" not in times:
        return deviation
    with np.errstate(all="ignore"):
        stalled = 2 * (times["max"] - times["mean"]) ** 2 > deviation**2 * (calls - 1)
        mixed = (deviation > _MIXED_SHAPES * times["mean"]) & ~stalled
    return np.where(mixed, np.nan, deviation)
