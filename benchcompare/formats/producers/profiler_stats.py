"""Per-kernel summaries: rocprof v1 and rocprofv3 stats, and nsys `cuda_gpu_kern_sum`."""

from __future__ import annotations

import re

import numpy as np

from benchcompare.core.errors import NoTimingsError
from benchcompare.core.model import Floats, Run
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.document import Document
from benchcompare.formats.profiles import profile
from benchcompare.formats.table import HEADER_WITHIN_BYTES, Table

_NSYS_TOTAL = re.compile(rb"Total[ _]Time[ _]\((\S{1,3})\)", re.IGNORECASE)
_API_CALL = re.compile(r"(__)?(hip|cuda|cu|nccl)[A-Z]\w*|hsa_\w+|MEMORY_COPY_\w+")


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if document.is_json:
        return None
    if table := document.table("Name", "Calls", "AverageNs"):
        table.load("Name", "Calls", "AverageNs", "StdDev")
        names = table.names("Name")
        if names and all(map(_API_CALL.fullmatch, names)):
            raise NoTimingsError(
                f"{document.name}: rocprof statistics of HIP or HSA API calls ({names[0]}), not "
                "of kernels; use the kernel_stats.csv of the same run"
            )
        deviation = table.numbers("StdDev") if table.has("StdDev") else None
        return [profile(names, table.numbers("AverageNs"), deviation, table.numbers("Calls"))]
    if total := _NSYS_TOTAL.search(document.data[:HEADER_WITHIN_BYTES]):
        return [_nsys(document, total[0].decode())]
    return None


def _nsys(document: Document, total: str) -> Run:
    table = _console_table(document) or document.table(total, "Instances", "Name")
    if not table or not table.has("Name"):
        raise NoTimingsError(
            f"{document.name}: an nsys summary of API calls, copies or NVTX ranges, not of "
            "kernels; use nsys stats --report cuda_gpu_kern_sum"
        )
    table.load(*table.header)
    mean, calls = _times(table, "avg"), table.numbers("Instances")
    if mean is None:
        raise document.error("an nsys kernel summary without its Avg column")
    return profile(table.names("Name"), mean, _times(table, "stddev"), calls)


def _times(table: Table, name: str) -> Floats | None:
    for title in table.header:
        if match := re.fullmatch(rf"{name}[ _]\((\S+)\)", title, re.IGNORECASE):
            with np.errstate(over="ignore"):
                return table.numbers(title) * parse_unit(match[1])[1]
    return None


def _console_table(document: Document) -> Table | None:
    """The kernel summary among the space-aligned reports that `nsys stats` prints."""
    match = re.search(r"^(.* Instances .* Name) *\r?\n[- ]+\r?\n", document.text, re.MULTILINE)
    if not match:
        return None
    header = re.split(r" {2,}", match[1].strip())
    first_line = document.text.count("\n", 0, match.end()) + 1
    rows = []
    for line in document.text[match.end() :].splitlines():
        if len(cells := re.split(r" {2,}", line.strip(), maxsplit=len(header) - 1)) < len(header):
            break
        rows.append(cells)
    return Table(
        document.name,
        header,
        lambda columns: [[row[column] for row in rows] for column in columns],
        lambda row: f"line {first_line + row}",
    )
