"""Wave and iree-kernel-benchmark: CSV, result JSON and tuning results."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
from msgspec import Struct

from benchcompare.core.model import Run, Summary
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import in_runs, measured, on_each_device
from benchcompare.formats.document import Document
from benchcompare.formats.headers import column_key, letters
from benchcompare.formats.outcomes import failures_in, is_outcome
from benchcompare.formats.table import Table, records_table
from benchcompare.formats.text_columns import joined, respelled, same_for_each_run, tells_apart

_TIME = "mean_microseconds"
_LABELS = ("kernel_type", "backend", "tag")
_NOT_SHAPE = frozenset(
    map(letters, (_TIME, *_LABELS, "", "index", "name", "machine", "vmfb_hash", "dims"))
) | {"arithmeticintensity", "tflops", "tuningconfig", "timestamp", "notes", "comment", "remarks"}
_ROWS_THAT_SHOW_ROUNDING = 20  # IREE's runner reports whole microseconds.
# Backends spell the same things differently.
_SHAPE_KEYS = {"ta": "a", "tb": "b"}
_FLOAT_TYPE = re.compile(r"^fp?(8|16|32|64)(e4m3fnuz)?$", re.IGNORECASE)


class _Tuning(Struct):
    benchmark: dict[str, Any]
    speedup: float | None = None


class _ListedTuning(Struct, rename="camel"):
    kernel_name: str
    result: _Tuning


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.is_json:
        if not (table := document.table(_TIME)):
            return None
        table.load(*table.header)
        titles = [t for t in table.header if letters(t) not in _NOT_SHAPE and not is_outcome(t)]
        return _runs(table, {title: table.fields(title) for title in titles})
    if not re.search(rb'"mean(_m|M)icroseconds"', document.start):
        return None
    if document.table(_TIME):
        return _from_records(document, document.records)
    if isinstance(document.json, list):
        entries = document.convert(document.json, list[_ListedTuning])
        tuned = [(entry.kernel_name, entry.result) for entry in entries]
    else:
        tuned = list(document.convert(document.json, dict[str, _Tuning]).items())
    records = [{"name": name, **one.benchmark} for name, one in tuned]
    return _from_records(document, records, [one.speedup for _, one in tuned])


def from_version_1(run: Run) -> list[Run]:
    """A file's machines and backends were then its suites."""
    blocks = []
    for block in run.measurements:
        attributes = dict(block.attributes)
        if "machine" in attributes:
            attributes["device"] = attributes.pop("machine")
        parameters = ("backend",) if "backend" in attributes else ()
        blocks.append(replace(block, suite="", attributes=attributes, parameters=parameters))
    return on_each_device(run, blocks)


def _from_records(
    document: Document, records: list[dict[str, Any]], speedups: Sequence[float | None] = ()
) -> list[Run]:
    table = records_table(document.name, records)
    stated: Sequence[Any] = table.cells("shape") if table.has("shape") else [None]
    if set(map(type, stated)) != {dict} or not all(stated):
        stated = [_shape(table, row, record) for row, record in enumerate(records)]
    shapes = records_table(document.name, stated)
    return _runs(table, {title: shapes.fields(title) for title in shapes.header}, speedups)


def _shape(table: Table, row: int, record: dict[str, Any]) -> dict[str, Any]:
    shape = record.get("shape") or record.get("problem") or {}
    if isinstance(shape, dict):
        return shape
    dims = record.get("dims") or []
    if not isinstance(shape, list) or not isinstance(dims, list):
        raise table.error(row, "shape is neither an object nor a list of sizes")
    return dict(zip(map(str, dims or range(len(shape))), shape, strict=False))


def _runs(
    table: Table, shape: dict[str, list[str]], speedups: Sequence[float | None] = ()
) -> list[Run]:
    times = table.numbers(_TIME)
    size = len(times)
    shape = {title: respelled(cells, _plain_type) for title, cells in shape.items()}
    stated = table.optional("name", size)
    problems = _problems(shape, stated)
    labels = {name: table.optional(name, size) for name in _LABELS}
    labels |= {"device": table.optional("machine", size), "configuration": _tunings(table, size)}
    names = _names(stated, problems)
    parameters = ["backend"]
    for name, column in (
        ("name", stated),
        *((n, labels[n]) for n in ("kernel_type", "configuration")),
    ):
        if tells_apart(column, [problems, labels["device"], *map(labels.__getitem__, parameters)]):
            labels[name] = column
            parameters.append(name)
    # A speedup of 0 says that tuning found nothing, and is not a measurement.
    gains = np.array(speedups or [None] * size, float)
    with np.errstate(all="ignore"):
        untuned = np.where(gains > 0, times * gains, np.nan)
        is_rounded = size >= _ROWS_THAT_SHOW_ROUNDING and not (times % 1 > 0).any()
    blocks = measured(
        names,
        Summary(times),
        "us",
        failures=failures_in(table),
        baseline=Summary(untuned),
        resolution=1.0 if is_rounded else None,
        attributes={**shape, **labels, **({"input": problems} if any(labels["backend"]) else {})},
        parameters=parameters,
        identities=problems,
    )
    backends = set(labels["backend"]) - {""}
    return in_runs(blocks, environment={"backend": backends.pop()} if len(backends) == 1 else {})


def _plain_type(text: str) -> str:
    return _FLOAT_TYPE.sub(r"f\1", text)


@same_for_each_run
def _problems(shape: dict[str, list[str]], names: list[str]) -> list[str]:
    """Each row's shape as `m=64 n=64 k=32 dtype=f16`, in one order whatever the file's."""
    parts = []
    for title, cells in shape.items():
        key = _SHAPE_KEYS.get(title.lower(), column_key(title))
        distinct = set(cells) - {""}
        sizes = set(filter(str.isdigit, distinct))
        for is_text, values in enumerate((sizes, distinct - sizes)):
            if spelling := {value: f"{key}={value.lower()}" for value in values}:
                column = list(map(spelling.get, cells, repeat("")))
                parts.append(((is_text, key[:1] == "k", key), column))
    problems = joined([column for _, column in sorted(parts)]) if parts else [""] * len(names)
    if all(problems):
        return problems
    return [problem or name or "unnamed" for problem, name in zip(problems, names, strict=True)]


@same_for_each_run
def _names(stated: list[str], problems: list[str]) -> list[str]:
    """A name may be just the library's, the same on every row. Then the shape is the name."""
    if all(stated) and len(set(stated)) == len(stated):
        return stated
    shapes = Counter(name for name, _ in set(zip(stated, problems, strict=True)))
    pairs = zip(stated, problems, strict=True)
    return [name if name and shapes[name] == 1 else problem for name, problem in pairs]


def _tunings(table: Table, size: int) -> list[str]:
    if not table.has("tuning_config") or not any(table.cells("tuning_config")):
        return [""] * size
    return [
        ", ".join(f"{key}={cell[key]}" for key in sorted(cell))
        if isinstance(cell, dict)
        else str(cell or "")
        for cell in table.cells("tuning_config")
    ]
