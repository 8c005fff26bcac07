"""TritonBench: the `;` CSV, the console table, `--output-json` and nightly JSON."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.numbers import parse_number
from benchcompare.formats.rows import NO_READING, Measurement, Reading, described, to_measurements
from benchcompare.formats.table import HEADER_WITHIN_BYTES

UNITS = {"latency": "ms", "tflops": "TFLOPS", "gbps": "GB/s"}  # in order of preference
_METRICS = "|".join((*UNITS, "speedup", "accuracy"))
_COLUMN = re.compile(rf"[\w.]-({_METRICS})\b", re.IGNORECASE)
_KEY = re.compile(r"tritonbench_([^\[]+)\[x_(.*)-([^-]+)\]_(\w+)")
_OLD_KEY = re.compile(rf"tritonbench_([^\[]+)\[x_(.*)-([^-]+)[-_]({_METRICS})\]")
_RULE = re.compile(r"^ *-{3,}(?: +-{3,})+ *\r?$", re.MULTILINE)
_NOT_INPUTS = ("average", "hashes", "total", "")


class Cell(NamedTuple):
    operator: str
    input: str
    backend: str
    metric: str
    value: Any


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    metrics = document.fields.get("metrics", document.fields)
    if document.is_json:
        cells = list(_json_cells(metrics)) if isinstance(metrics, dict) else []
    else:
        cells = list(_csv_cells(document)) or list(_console_cells(document))
    if not cells:
        return None
    env = document.convert(document.fields.get("env") or {}, dict[str, Any], "env")
    notes = [
        Note("operator_failed", f"{document.name}: {key.removesuffix('-pass')} did not pass.", True)
        for key, passed in metrics.items()
        if key.endswith("-pass") and passed in (0, "0")
    ]
    environment = described(
        device=env.get("device"),
        cuda=env.get("cuda_version"),
        triton=env.get("triton_commit"),
        pytorch=env.get("pytorch_commit"),
    )
    return [Run(to_measurements(measurements(cells, options.baseline)), environment, notes)]


def measurements(cells: Iterable[Cell], baseline: str | None) -> Iterator[Measurement]:
    """With a `baseline` backend, each other backend is a recommendation against it."""
    inputs: dict[tuple[str, str], dict[str, dict[str, Any]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    offered: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        if cell.input.lower() not in _NOT_INPUTS:
            inputs[cell.operator, cell.input][cell.backend][cell.metric.lower()] = cell.value
            offered[cell.operator].add(cell.metric.lower())
    backends = sorted({backend for row in inputs.values() for backend in row})
    if baseline and baseline not in backends:
        raise SettingsError(f"--baseline {baseline}: the backends are {', '.join(backends)}")
    for (operator, shape), row in inputs.items():
        if (metric := next((name for name in UNITS if name in offered[operator]), None)) is None:
            raise SettingsError(f"TritonBench results need one of the metrics {', '.join(UNITS)}")
        results = {backend: _result(values, metric, row) for backend, values in row.items()}
        against, broken = results.get(baseline or "", (NO_READING, "absent"))
        for backend, (reading, failure) in results.items():
            yield Measurement(
                f"{backend} {shape}",
                reading,
                UNITS[metric],
                operator,
                failure,
                against if backend != baseline and not broken and against.value > 0 else None,
                attributes={"backend": backend, "input": shape},
            )


def _result(
    values: dict[str, Any], metric: str, row: dict[str, dict[str, Any]]
) -> tuple[Reading, str | None]:
    numbers = {name: _number(value) for name, value in values.items()}
    if numbers.get("accuracy") == 0:
        return NO_READING, "wrong output (accuracy is 0)"
    if (value := numbers.get(metric)) is not None and not math.isnan(value):
        return Reading(value), None
    error = next((values[name] for name in values if numbers[name] is None), "no result")
    for backend, other in row.items() if "speedup" in values else ():
        if "speedup" not in other and error in other.values():
            return NO_READING, f"not measured, because the baseline {backend} failed: {error}"
    return NO_READING, str(error)


def _number(cell: Any) -> float | None:
    """None for error text. The console's `(±22.97%)` is a range, not a deviation: drop it."""
    if str(cell).lower() in ("true", "false"):
        return float(str(cell).lower() == "true")
    try:
        text = str(cell).partition("(±")[0]
        # TritonBench never groups thousands, so a last comma is a spreadsheet's decimal mark.
        return parse_number(text, "," if text.rfind(",") > text.rfind(".") else ".")
    except ValueError:
        return None


def _json_cells(metrics: dict[str, Any]) -> Iterator[Cell]:
    for key, value in metrics.items():
        if match := _KEY.fullmatch(key) or _OLD_KEY.fullmatch(key):
            yield Cell(match[1], match[2], match[3], match[4], value)


def _table_cells(header: list[str], rows: Iterable[Iterable[str]]) -> Iterator[Cell]:
    columns = [title.rpartition("-") for title in header[1:]]
    for shape, *cells in rows:
        for (backend, _, metric), cell in zip(columns, cells, strict=True):
            if backend:
                yield Cell("", shape, backend, metric, cell)


def _csv_cells(document: Document) -> Iterator[Cell]:
    start = document.data[:HEADER_WITHIN_BYTES].decode(errors="replace")
    title = re.search(rf"[;,\t] *\"?([\w.-]+-({_METRICS}))\b", start, re.IGNORECASE)
    if title and (table := document.table(title[1])):
        header = list(filter(None, table.header))
        header.sort(key=lambda title: "-" in title)  # the input first
        table.load(*header)
        yield from _table_cells(header, zip(*map(table.text, header), strict=True))


def _console_cells(document: Document) -> Iterator[Cell]:
    """Tables amid log lines. Each dashed rule gives its table's column widths."""
    if b"---  ---" not in document.data:
        return
    lines = document.data.decode(errors="replace").splitlines()
    seen: dict[tuple[str, str, str], int] = defaultdict(int)
    for number, line in enumerate(lines):
        if number and _RULE.fullmatch(line) and _COLUMN.search(lines[number - 1]):
            spans = [dashes.span() for dashes in re.finditer("-+", line)]
            header, *rows = _aligned_rows(lines, number, spans)
            for cell in _table_cells(header, rows):
                # The log does not name operators, so keep apart tables that would collide.
                seen[key := (cell.input, cell.backend, cell.metric)] += 1
                yield cell._replace(operator=f"table {seen[key]}") if seen[key] > 1 else cell


def _aligned_rows(lines: list[str], rule: int, spans: list[tuple[int, int]]) -> list[list[str]]:
    rows = [[lines[rule - 1][start:stop].strip() for start, stop in spans]]
    for number in range(rule + 1, len(lines)):
        if not (line := lines[number]).strip():
            continue
        gaps = "".join(line[stop : stop + 2] for _, stop in spans) + line[spans[-1][1] :]
        cells = [line[start:stop].strip() for start, stop in spans]
        next_header = number + 1 < len(lines) and _RULE.fullmatch(lines[number + 1])
        if gaps.strip() or not cells[0] or not any(cells[1:]) or next_header:
            break
        rows.append(cells)
    return rows
