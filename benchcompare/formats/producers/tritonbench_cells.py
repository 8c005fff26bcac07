"""From TritonBench's cells, however it saved them, to a row for each backend and input."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Floats, Ints, Measurements, Objects, Run
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.columnar import chosen_metric, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import as_columns
from benchcompare.formats.numbers import parse_number

# The metrics that can be compared, in order of preference.
UNITS = {"latency": "ms", "tflops": "TFLOPS", "gbps": "GB/s", "walltime": "ms", "cuda_time": "ms"}
NUMERIC = (*UNITS, "speedup", "accuracy")  # Any text in one of these is an error.
_CONFIGURATION = "best_config"
_NOT_INPUTS = ("average", "hashes", "total", "")
_BRACKETS = "()[] "


class Label(NamedTuple):
    """What one cell holds."""

    operator: str
    input: str
    backend: str
    metric: str
    dimensions: str = ""  # The title of the input's column, such as `(M, N, K)`.


@dataclass(frozen=True)
class _Layout:
    kernels: list[str]
    operators: list[str]
    attributes: dict[str, list[str]]
    cells: dict[str, Ints]  # For each metric, each row's cell, or -1.


def measurements(
    document: Document,
    labels: tuple[Label | None, ...],
    values: Sequence[Any],
    options: ReadOptions,
) -> list[Measurements]:
    """An operator that lacks the wanted metric is compared by the first one that it has."""
    layout = _layout(labels)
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


@lru_cache(maxsize=1)  # The runs of a suite have the same cells.
def _layout(labels: tuple[Label | None, ...]) -> _Layout:
    found: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    titles: dict[str, str] = {}
    seen: Counter[Label] = Counter()
    for cell, label in enumerate(labels):
        if label is None or label.input.lower() in _NOT_INPUTS:
            continue
        operator, shape, backend, metric, titles[label.input] = label
        if metric in found[operator, shape, backend]:
            # An operator may run one shape twice, with options that it does not print.
            seen[label] += 1
            shape = f"{shape} #{seen[label] + 1}"
        found[operator, shape, backend][metric] = cell
    rows = {key: its for key, its in found.items() if not its.keys().isdisjoint(NUMERIC)} or found
    inputs = [shape for _, shape, _ in rows]
    dimensions = {shape: _dimensions(shape, titles.get(shape, "")) for shape in set(inputs)}
    attributes = as_columns([dimensions[shape] for shape in inputs])
    return _Layout(
        kernels=[f"{backend} {shape}" for _, shape, backend in rows],
        operators=[operator for operator, _, _ in rows],
        attributes=attributes | {"backend": [backend for _, _, backend in rows], "input": inputs},
        cells={
            metric: np.array([its.get(metric, -1) for its in rows.values()], np.intp)
            for metric in sorted(set().union(*rows.values()))
        },
    )


def _dimensions(shape: str, title: str) -> dict[str, str]:
    """`(64, 128)` under `(M, N)` has M and N. Without such a title it has dim1 and dim2."""
    sizes, names = (
        [part.strip(_BRACKETS) for part in re.split("[,|]", text.partition(" #")[0])]
        for text in (shape, title)
    )
    if len(names) == len(sizes) and all(names) and title != "x_val":
        return dict(zip(names, sizes, strict=True))
    return {f"dim{n}": size for n, size in enumerate(sizes, 1) if len(sizes) > 1}


def _results(
    layout: _Layout, columns: Mapping[str, list[Any]], chosen: Objects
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


def _blame_baselines(layout: _Layout, failures: dict[int, str]) -> None:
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
