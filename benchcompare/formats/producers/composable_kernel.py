"""Composable Kernel tile-engine results: the executable's JSON and the three scripts' files."""

from __future__ import annotations

import re
from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.numbers import plain_size
from benchcompare.formats.rows import Measurement, Reading, described, reading, to_measurements
from benchcompare.formats.table import Table

_TYPES = ("dtype_a", "dtype_b", "dtype_c", "layout_a", "layout_b", "layout_c")
_TWO_DECIMALS = 0.01


class _Performance(Struct):
    ms: float | None = field(default=None, name="latency(ms)")
    tflops: float | None = field(default=None, name="tflops(TFlops)")


class _Result(Struct):
    name: str
    problem: dict[str, Any]
    perf_result: _Performance | None = None
    time_ms: float | None = None
    tflops: float | None = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if document.is_json:
        if b'"perf_result"' not in document.data and b'"kernel_results"' not in document.data:
            return None
        records = document.fields.get("kernel_results", document.records)
        return [Run(to_measurements(map(_measurement, document.convert(records, list[_Result]))))]
    if table := document.table("kernel", "problem_idx", "latency_ms"):
        return [_full_benchmark(table)]
    if table := document.table("name", "latency(ms)"):
        return [_best_kernels(table)]
    if table := document.table("name", "problem", "time_ms"):
        return [Run(to_measurements(map(_measurement, _script_results(table))))]
    return None


def _measurement(result: _Result) -> Measurement:
    performance = result.perf_result or _Performance(result.time_ms, result.tflops)
    ms, step = reading(performance.ms).value, _TWO_DECIMALS
    sizes = [str(result.problem.get(size)) for size in "mnk"]
    # Both figures have two decimals, so the larger one holds more of the time's digits.
    if (tflops := performance.tflops or 0) > ms >= 0 and all(map(str.isdecimal, sizes)):
        m, n, k = map(float, sizes)
        from_rate = 2 * m * n * k / (1e9 * tflops)
        if ms == round(ms, 2) and abs(from_rate - ms) <= _TWO_DECIMALS:
            ms, step = from_rate, from_rate * _TWO_DECIMALS / tflops
    step = step if performance.ms == round(performance.ms or 0, 2) else 0
    return Measurement(_name(result.name, result.problem), Reading(ms), "ms", resolution=step)


def _name(kernel: str, problem: dict[str, Any]) -> str:
    parts = [kernel, "x".join(plain_size(problem.get(size, "?")) for size in "mnk")]
    if (split := plain_size(problem.get("split_k") or 1)) != "1":
        parts.append(f"split_k={split}")
    if not re.match(r"gemm_\w+?_[rc]{3,4}_", kernel):  # such a name already gives these
        parts += (str(problem[key]) for key in _TYPES if problem.get(key))
    return " ".join(filter(None, parts))


def _script_results(table: Table) -> list[_Result]:
    """`gemm_benchmark.py` writes each problem as the text of a Python dict."""
    rates = table.numbers("tflops").tolist() if table.has("tflops") else None
    return [
        _Result(
            name,
            dict(re.findall(r"['\"](\w+)['\"]: *['\"]?(\w+)", problem)),
            time_ms=ms,
            tflops=rates[row] if rates else None,
        )
        for row, (name, problem, ms) in enumerate(
            zip(
                table.names("name"),
                table.text("problem"),
                table.numbers("time_ms").tolist(),
                strict=True,
            )
        )
    ]


def _full_benchmark(table: Table) -> Run:
    rows = []
    for row, ms in zip(table.records(), table.numbers("latency_ms").tolist(), strict=True):
        wrong = row.get("verified", "").lower() in ("false", "0") or row.get("non_zero") in (
            "0",
            "0.0",
        )
        failure = "wrong output" if wrong else None
        rows.append(Measurement(_name(row["kernel"], row), Reading(ms), "ms", failure=failure))
    return Run(to_measurements(rows))


def _best_kernels(table: Table) -> Run:
    """`gemm_profiler.hpp` appends each problem's winner, whose name may change between runs."""
    records = table.records()
    latest = {
        (name := _name("", row)): Measurement(
            name, Reading(ms), "ms", resolution=1e-4, attributes={"name": row["name"]}
        )
        for row, ms in zip(records, table.numbers("latency(ms)").tolist(), strict=True)
    }
    notes = []
    if len(latest) < len(records):
        message = f"{table.name} repeats problems; only the last row of each is used."
        notes.append(Note("last_row", message))
    last = records[-1] if records else {}
    environment = described(device=last.get("device_name"), rocm=last.get("rocm_version"))
    return Run(to_measurements(latest.values()), environment, notes)
