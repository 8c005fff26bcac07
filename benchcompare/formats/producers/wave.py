"""Wave and iree-kernel-benchmark: CSV, result JSON and tuning results."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from msgspec import Struct

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.numbers import plain_size
from benchcompare.formats.rows import Measurement, Reading, described, reading, to_measurements
from benchcompare.formats.table import Table

_TIME = "mean_microseconds"
_NOT_SHAPE = frozenset(
    ("index", "tag", "name", "machine", "kernel_type", "backend", "ok", "vmfb_hash", "dims")
) | {_TIME, "arithmetic_intensity", "tflops", "tuning_config", "error_msg", "timestamp"}
_ROWS_THAT_SHOW_ROUNDING = 20  # IREE's runner reports whole microseconds
# Backends spell the same things differently.
_SHAPE_KEYS = {"ta": "a", "tb": "b"}
_FLOAT_TYPE = re.compile(r"^fp?(8|16|32|64)(e4m3fnuz)?$")


class _Result(Struct):
    mean_microseconds: float | None
    name: str = ""
    ok: bool = True
    machine: str | None = None
    kernel_type: str | None = None
    backend: str | None = None
    tag: str | None = None
    shape: dict[str, Any] | list[Any] | None = None
    dims: list[str] | None = None
    problem: dict[str, Any] | None = None


class _Tuning(Struct):
    benchmark: dict[str, Any]
    speedup: float | None = None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    speedups: list[float | None] = []
    if not document.is_json:
        if not (table := document.table(_TIME)):
            return None
        results = _csv_results(table)
    elif not re.search(rb'"mean(_m|M)icroseconds"', document.data):
        return None
    elif {_TIME, "meanMicroseconds"} & {key for record in document.records[:1] for key in record}:
        results = document.convert(list(map(_snake_case, document.records)), list[_Result])
    else:
        tuned = document.convert(document.json, dict[str, _Tuning])
        records = [{"name": name, **_snake_case(one.benchmark)} for name, one in tuned.items()]
        results = document.convert(records, list[_Result])
        speedups = [one.speedup for one in tuned.values()]
    return [_run(results, speedups or [None] * len(results))]


def _csv_results(table: Table) -> list[_Result]:
    records = table.records()
    flags = table.flags("ok").tolist() if table.has("ok") else [True] * len(records)
    return [
        _Result(
            time,
            row.get("name", ""),
            ok,
            row.get("machine"),
            row.get("kernel_type"),
            row.get("backend"),
            row.get("tag"),
            {key: value for key, value in row.items() if key not in _NOT_SHAPE and value},
        )
        for row, time, ok in zip(records, table.numbers(_TIME).tolist(), flags, strict=True)
    ]


def _run(results: list[_Result], speedups: list[float | None]) -> Run:
    shapes = list(map(_shape, results))
    shapes_named: dict[str, set[str]] = defaultdict(set)
    for result, shape in zip(results, shapes, strict=True):
        shapes_named[result.name].add(shape)
    machines, backends = {r.machine for r in results}, {r.backend for r in results}
    times = [result.mean_microseconds or 0 for result in results]
    rounded = len(times) >= _ROWS_THAT_SHOW_ROUNDING and all(time % 1 == 0 for time in times)
    rows = []
    for result, shape, speedup in zip(results, shapes, speedups, strict=True):
        time = reading(result.mean_microseconds)
        # A name may be just the library's, the same on every row: then the shape is the name.
        named = result.name and len(shapes_named[result.name]) == 1
        suite = [result.machine] * (len(machines) > 1) + [result.backend] * (len(backends) > 1)
        rows.append(
            Measurement(
                result.name if named else shape,
                time,
                "us",
                " ".join(filter(None, suite)),
                None if result.ok else "the benchmark reported ok = false",
                # A speedup of 0 says that tuning found nothing; it is not a measurement.
                Reading(time.value * speedup) if speedup and speedup > 0 else None,
                resolution=1.0 if rounded else 0.0,
                attributes=described(machine=result.machine, backend=result.backend, tag=result.tag)
                | ({"kernel_type": result.kernel_type} if result.kernel_type else {}),
                identity=shape,
            )
        )
    device, backend = (one.pop() if len(one) == 1 else None for one in (machines, backends))
    return Run(to_measurements(rows), described(device=device, backend=backend))


def _shape(result: _Result) -> str:
    shape = result.shape or result.problem or {}
    if isinstance(shape, list):
        shape = dict(zip(result.dims or map(str, range(len(shape))), shape, strict=False))
    fields = {
        _SHAPE_KEYS.get(key.lower(), key.lower()): _FLOAT_TYPE.sub(
            r"f\1", plain_size(value).lower()
        )
        for key, value in shape.items()
    }
    order = sorted(fields, key=lambda key: (not fields[key].isdigit(), key[:1] == "k", key))
    return " ".join(f"{key}={fields[key]}" for key in order) or result.name or "unnamed"


def _snake_case(record: dict[str, Any]) -> dict[str, Any]:
    return {re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower(): value for key, value in record.items()}
