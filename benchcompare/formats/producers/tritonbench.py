"""TritonBench: the `;` CSV, the console table, `--output-json` and nightly JSON."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from benchcompare.core.model import Measurements, Run
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described
from benchcompare.formats.document import Document
from benchcompare.formats.fields import has_keys
from benchcompare.formats.numbers import plain_size
from benchcompare.formats.producers.tritonbench_cells import (
    crashed,
    measurements,
    with_metrics_by_unit,
)
from benchcompare.formats.producers.tritonbench_layout import NUMERIC, Label
from benchcompare.formats.producers.tritonbench_tables import Printed, find_tables

_PREFIX = "tritonbench_"
_METRIC = "|".join((*NUMERIC, "error_msg", "best_config(?:-.*)?"))
# TritonBench splits a backend at its first hyphen, so `OSS-FAv4` is written `-OSS]_FAv4-latency`.
_KEY = re.compile(rf"{_PREFIX}([^\[]+)\[x_(.*)-([^-]+)\]_(?:(.+?)-(?=(?:{_METRIC})$))?(.+)")
_OLD_KEY = re.compile(rf"{_PREFIX}([^\[]+)\[x_(.*)-([^-]+)()[-_]({_METRIC})\]")
_BACKEND_TITLE = re.compile(r"(.+)-(\w+)")


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if has_keys(document, rf'{_PREFIX}[^"]*(?:\[x_[^"]*|-pass)'):
        records = enumerate(document.records)
        return [_json_run(document, record, str(at or ""), options) for at, record in records]
    if document.is_json or not (tables := find_tables(document)):
        return None
    return [Run(_table_blocks(document, tables, options))]


def from_version_1(run: Run) -> list[Run]:
    """A log's first table had no suite, while a later one with the same kernels had."""
    later = {
        name for block in run.measurements if block.suite == "table 2" for name in block.kernels
    }
    blocks = [
        replace(block, suite="table 1") if not block.suite and later & {*block.kernels} else block
        for block in run.measurements
    ]
    return [with_metrics_by_unit(replace(run, measurements=blocks))]


def _json_run(document: Document, record: dict[str, Any], label: str, options: ReadOptions) -> Run:
    metrics = record["metrics"] if isinstance(record.get("metrics"), dict) else record
    labels, others = _key_labels(tuple(metrics))
    if unread := [key for key in others if "[x_" in key]:
        document.leave_out(listed(unread), "the key is not in a form that TritonBench writes")
    blocks = measurements(document, labels, list(metrics.values()), options)
    blocks += crashed(
        key.removeprefix(_PREFIX).removesuffix("-pass")
        for key in others
        if key.endswith("-pass") and metrics[key] in (0, "0")
    )
    env = document.convert(record.get("env") or {}, dict[str, Any], "env")
    environment = described(
        device=env.get("device"),
        cuda=env.get("cuda_version"),
        triton=env.get("triton_commit"),
        pytorch=env.get("pytorch_commit"),
    )
    return Run(blocks, environment, label=label)


@lru_cache(maxsize=1)  # The runs of a suite have the same keys.
def _key_labels(keys: tuple[str, ...]) -> tuple[tuple[Label | None, ...], list[str]]:
    """Each key's label, and the keys that have none."""
    labels = []
    for key in keys:
        label = None
        if match := _KEY.fullmatch(key) or _OLD_KEY.fullmatch(key):
            operator, shape, backend, rest, metric = match.groups()
            label = Label(operator, shape, f"{backend}-{rest}" if rest else backend, metric)
        labels.append(label)
    return tuple(labels), [key for key, label in zip(keys, labels, strict=True) if not label]


def _table_blocks(
    document: Document, tables: list[Printed], options: ReadOptions
) -> list[Measurements]:
    outlines = []
    values: list[str] = []
    for header, rows in tables:
        columns = [at for at, title in enumerate(header) if _BACKEND_TITLE.fullmatch(title)]
        first = next((at for at, title in enumerate(header) if title and at not in columns), 0)
        # A row with no cell filled is a line of log, which a spreadsheet has padded.
        rows = [row for row in rows if any(row[first + 1 :]) or any(row[:first])]
        titles = tuple(header[at] for at in columns)
        outlines.append((header[first], titles, tuple(row[first] for row in rows)))
        values += [row[at] for row in rows for at in columns]
    return measurements(document, _table_labels(tuple(outlines)), values, options)


@lru_cache(maxsize=1)
def _table_labels(
    outlines: tuple[tuple[str, Sequence[str], Sequence[str]], ...],
) -> tuple[Label, ...]:
    """An outline is a table's first title, its other titles and its inputs.

    Tables do not name their operators. Where they share an input, their positions stand in.
    """
    inputs = [{*shapes} - {"average", "hashes"} for _, _, shapes in outlines]
    shared = sum(map(len, inputs)) > len(set().union(*inputs))
    labels = []
    for number, (dimensions, titles, shapes) in enumerate(outlines, 1):
        operator = f"table {number}" if shared else ""
        columns = [title.rpartition("-") for title in titles]
        labels += [
            Label(operator, shape, backend, metric.lower(), dimensions)
            for shape in map(plain_size, map(str.strip, shapes))
            for backend, _, metric in columns
        ]
    return tuple(labels)
