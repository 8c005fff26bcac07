"""Composable Kernel tile-engine results: the executables' output and the scripts' files."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Floats, Measurements, Run, Summary
from benchcompare.core.phrases import counted
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import in_runs, measured, numbered
from benchcompare.formats.document import Document
from benchcompare.formats.outcomes import failures_in
from benchcompare.formats.producers.composable_kernel_problems import Problems
from benchcompare.formats.table import Table, records_table

_TWO_DECIMALS, _FOUR_DECIMALS = 1e-2, 1e-4
_NO_SIZES = "?x?x?"
_RESULT = re.compile(r'(The best kernel instance is: *)?(\{\s*"name")')
_UNVERIFIED = re.compile(
    r"^Verification failed, skip kernel: (\S+)"
    r"|^For ([^\s\[]+).*\nThe verification result is: ?fail",
    re.MULTILINE,
)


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
    if re.search(rb'"perf_result"|"kernel_results"|The verification result is:', document.start):
        if not document.is_json or re.search(rb"\n(For |The |Verif|\*\*\*)", document.data):
            return [Run(_console(document))]
        records = document.fields.get("kernel_results", document.records)
        return [Run(_from_records(document, records))]
    if document.is_json:
        return None
    if table := document.table("kernel", "problem_idx", "latency_ms"):
        return [Run(_full_benchmark(table))]
    if table := document.table("name", "latency(ms)"):
        return _best_kernels(document, table)
    if table := document.table("name", "problem", "time_ms"):
        return [Run(_script_table(table))]
    return None


def from_version_1(run: Run) -> list[Run]:
    """A problem without m, n and k was then named `?x?x?`."""

    def renamed(block: Measurements) -> Measurements:
        words = (name.split(" ") for name in block.kernels)
        names = [" ".join(word for word in name if word != _NO_SIZES) for name in words]
        return replace(block, kernels=names)

    return [replace(run, measurements=list(map(renamed, run.measurements)))]


def _console(document: Document) -> list[Measurements]:
    """Results come among lines of text. A kernel that fails verification may print none."""
    text, decoder = document.text.replace("\r", ""), json.JSONDecoder()
    records: list[Any] = []
    for match in _RESULT.finditer(text):
        try:
            record = decoder.raw_decode(text, match.start(2))[0]
            json.dumps(record, ensure_ascii=False).encode()  # Half of a surrogate pair fails here.
        except ValueError:
            line = text.count("\n", 0, match.start()) + 1
            raise document.error("invalid JSON; is the file truncated?", f"line {line}") from None
        if not (match[1] and record in records):  # The best of those logged is printed again.
            records.append(record)
    wrong = dict.fromkeys(skipped or named for skipped, named in _UNVERIFIED.findall(text))
    printed = [record.get("name") for record in records]
    records += [{"name": name, "problem": {}} for name in wrong if name not in printed]
    for record in records:
        if isinstance(name := record.get("name"), str) and name in wrong:
            record["error"] = "wrong output: the verification failed"
    return _from_records(document, records)


def _from_records(document: Document, records: Any) -> list[Measurements]:
    results = document.convert(records, list[_Result])
    figures = [r.perf_result or _Performance(r.time_ms, r.tflops) for r in results]
    problems = Problems.of(records_table(document.name, [result.problem for result in results]))
    ms = np.array([figure.ms for figure in figures], float)
    tflops = np.array([figure.tflops for figure in figures], float)
    failures = failures_in(records_table(document.name, records))
    return _rounded([result.name for result in results], problems, ms, tflops, failures)


def _script_table(table: Table) -> list[Measurements]:
    """`gemm_benchmark.py` writes each problem as the text of a Python dict."""
    table.load("name", "problem", "time_ms", "tflops")
    texts, text_of = numbered(table.text("problem"))
    pair = re.compile(r"""['"](\w+)['"]: *(?:['"]([^'"]*)|(\w+))""")
    parsed = [{key: text or word for key, text, word in pair.findall(one)} for one in texts]
    problems = Problems.of(records_table(table.name, [parsed[at] for at in text_of.tolist()]))
    ms = table.numbers("time_ms")
    tflops = table.numbers("tflops") if table.has("tflops") else np.zeros(len(ms))
    return _rounded(table.names("name"), problems, ms, tflops, failures_in(table))


def _rounded(
    kernels: list[str], problems: Problems, ms: Floats, tflops: Floats, failures: dict[int, str]
) -> list[Measurements]:
    """Both figures have two decimals, so the larger one holds more of the time's digits."""
    with np.errstate(all="ignore"):
        step = np.where(ms == ms.round(2), _TWO_DECIMALS, 0)
        from_rate = problems.operations(len(ms)) / (1e9 * tflops)
        finer = from_rate * _TWO_DECIMALS / tflops
        # If they disagree, the kernel counts its operations in some other way.
        agrees = np.abs(from_rate - ms) <= (step + finer) * 0.501
        better = (step > 0) & (ms >= 0) & (tflops > ms) & agrees
    values, step = np.where(better, from_rate, ms), np.where(better, finer, step)
    return _measured(kernels, problems, values, failures, step)


def _full_benchmark(table: Table) -> list[Measurements]:
    """`gemm_full_benchmark.py` keeps the time of a wrong result."""
    table.load(*table.header)
    failures = dict.fromkeys(failures_in(table, filter(table.has, ["verified"])), "wrong output")
    if table.has("non_zero"):
        all_zero = np.flatnonzero(table.numbers("non_zero") == 0).tolist()
        failures |= dict.fromkeys(all_zero, "wrong output")
    ms = table.numbers("latency_ms")
    return _measured(table.names("kernel"), Problems.of(table), ms, failures_in(table) | failures)


def _best_kernels(document: Document, table: Table) -> list[Run]:
    """`gemm_profiler.hpp` appends each problem's winner, whose name may change between runs."""
    table.load(*table.header)
    ms, problems = table.numbers("latency(ms)"), Problems.of(table)
    labels = {
        "name": table.text("name"),
        "device": table.optional("device_name", len(ms)),
        "rocm": table.optional("rocm_version", len(ms)),
    }
    keys = zip(labels["device"], *problems.fields.values(), strict=True)
    last = sorted({key: row for row, key in enumerate(keys)}.values())
    if earlier := len(ms) - len(last):
        document.leave_out(counted(earlier, "row"), "a later row is for the same problem")
    blocks = _measured([""] * len(ms), problems, ms, failures_in(table), _FOUR_DECIMALS, labels)
    return in_runs([block.at(np.array(last)) for block in blocks], ("device", "rocm"))


def _measured(
    kernels: list[str],
    problems: Problems,
    ms: Floats,
    failures: dict[int, str],
    step: Floats | float | None = None,
    labels: Mapping[str, Sequence[str]] | None = None,
) -> list[Measurements]:
    return measured(
        problems.names(kernels),
        Summary(ms),
        "ms",
        failures=failures,
        resolution=step,
        attributes={**problems.fields, **(labels or {})},
        parameters=problems.parameters,
    )
