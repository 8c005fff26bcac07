"""From TritonBench's cells, however it saved them, to each row's value or failure."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Floats, Measurements, Objects, Run
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.columnar import chosen_metric, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.numbers import parse_number
from benchcompare.formats.producers.tritonbench_layout import (
    NUMERIC,
    UNITS,
    Label,
    Layout,
    layout_of,
)

_CONFIGURATION = "best_config"


def measurements(
    document: Document,
    labels: tuple[Label | None, ...],
    values: Sequence[Any],
    options: ReadOptions,
) -> list[Measurements]:
    """A row that lacks the wanted metric is compared by the first one that it has."""
    layout = layout_of(labels)
    if not layout.kernels:
        return []
    if not (offered := [name for name in UNITS if name in layout.cells]):
        raise SettingsError(f"TritonBench results need one of the metrics {', '.join(UNITS)}")
    # Operators differ in their metrics, so what one of them stored is no guide to the rest.
    wanted = chosen_metric(replace(options, stored_metrics={}), "tritonbench", offered)
    chosen = np.full(len(layout.kernels), "", object)
    for metric in reversed((wanted, *offered)):
        chosen[layout.cells[metric] >= 0] = metric
    metrics = chosen.tolist()
    cells = np.fromiter((*values, None), object, len(values) + 1)
    columns = {metric: cells[at].tolist() for metric, at in layout.cells.items()}
    times, failures = _results(layout, columns, chosen)
    blocks = measured(
        layout.kernels,
        summary(times),
        [UNITS.get(metric, "ms") for metric in metrics],
        suite=layout.operators,
        metric=metrics,
        failures=failures,
        attributes=layout.attributes | _configurations(columns),
    )
    if untimed := [layout.kernels[row] for row in np.flatnonzero(chosen == "")]:
        document.leave_out(listed(untimed), f"there is none of {', '.join(UNITS)} to compare")
    # Of those, only the failures count.
    blocks = [b if b.metric else b.at(np.array(sorted(b.failures), np.intp)) for b in blocks]
    return sorted((block for block in blocks if block.kernels), key=lambda b: b.metric != wanted)


def crashed(operators: Iterable[str]) -> list[Measurements]:
    """A failed row for each operator that the nightly run says did not pass."""
    names = list(dict.fromkeys(operators))
    failures = dict.fromkeys(range(len(names)), "the operator did not pass")
    return measured(names, summary([math.nan] * len(names)), "ms", suite=names, failures=failures)


def with_metrics_by_unit(run: Run) -> Run:
    """Release 0.1.0 read the first three metrics, each of which has its own unit."""
    metric_of = {parse_unit(UNITS[name])[0].name: name for name in ("latency", "tflops", "gbps")}
    blocks = [replace(b, metric=metric_of.get(b.unit.name, "")) for b in run.measurements]
    return replace(run, measurements=blocks)


def _results(
    layout: Layout, columns: Mapping[str, list[Any]], chosen: Objects
) -> tuple[Floats, dict[int, str]]:
    """Each row's value, and why a row failed, whatever its value."""
    times = np.full(len(chosen), np.nan)
    failures: dict[int, str] = {}
    for metric in filter(columns.__contains__, NUMERIC):
        numbers, errors = _numbers(columns[metric])
        times = np.where(chosen == metric, numbers, times)
        failures = errors | failures
        if metric == "accuracy":
            wrong = np.flatnonzero(numbers == 0).tolist()
            failures |= dict.fromkeys(wrong, "wrong output (accuracy is 0)")
    failures |= {row: str(text) for row, text in enumerate(columns.get("error_msg", ())) if text}
    for row in np.flatnonzero(np.isnan(times) & (chosen != "")).tolist():
        # An error takes the place of a backend's first metric, whichever that is.
        errors = _numbers([column[row] for column in columns.values()])[1]
        failures.setdefault(row, next(iter(errors.values()), "no result"))
    if "speedup" in layout.cells:
        _blame_baselines(layout, failures)
    return times, failures


def _blame_baselines(layout: Layout, failures: dict[int, str]) -> None:
    """The baseline, which alone has no speedup, passes its error on to the other backends."""
    backends, inputs = layout.attributes["backend"], layout.attributes["input"]
    is_baseline = layout.cells["speedup"] < 0
    keys = {row: (layout.operators[row], inputs[row], why) for row, why in failures.items()}
    origins = {key: backends[row] for row, key in keys.items() if is_baseline[row]}
    for row, key in keys.items():
        if key in origins and not is_baseline[row]:
            failures[row] = f"not measured, because the baseline {origins[key]} failed: {key[2]}"


def _numbers(cells: list[Any]) -> tuple[Floats, dict[int, str]]:
    """The cells' numbers, and the text of those that hold none."""
    with suppress(ValueError, TypeError):
        return np.fromiter(cells, float, len(cells)), {}
    # The console's `(±22.97%)` is a range, and not a deviation.
    texts = ["" if cell is None else str(cell).partition("(±")[0] for cell in cells]
    with suppress(ValueError):
        return np.fromiter(texts, float, len(texts)), {}
    numbers, errors = np.full(len(cells), np.nan), {}
    for row, text in enumerate(texts):
        text = {"true": "1", "false": "0"}.get(text.lower(), text)
        try:
            # TritonBench never groups thousands, so a last comma is a spreadsheet's decimal mark.
            numbers[row] = parse_number(text, "," if text.rfind(",") > text.rfind(".") else ".")
        except ValueError:
            errors[row] = str(cells[row])
    return numbers, errors


def _configurations(columns: Mapping[str, list[Any]]) -> dict[str, list[str]]:
    """The autotuner's choice. A table has it in one cell, and JSON in a cell for each setting."""
    parts = {
        metric.removeprefix(_CONFIGURATION).removeprefix("-"): column
        for metric, column in columns.items()
        if metric.startswith(_CONFIGURATION)
    }
    texts = [
        " ".join(
            f"{key}={cell}" if key else str(cell)
            for key, cell in zip(parts, row, strict=True)
            if cell is not None
        )
        for row in zip(*parts.values(), strict=True)
    ]
    return {"configuration": texts} if parts else {}
