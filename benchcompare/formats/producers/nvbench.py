"""NVBench JSON, current and from 2021."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Measurements, Run, Summary
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted, listed
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import chosen_metric, described, measured
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, as_columns, has_keys, occurrences, with_metric
from benchcompare.formats.producers.nvbench_summaries import METRICS, Summaries, Times

_DEVICE = re.compile(r"(?<!\S)Device=(\d{1,9})(?!\S)")
# Version 1 of the store did not record which of a file's GPU models had which index. To be
# compared with such a run, a file is read as it was then: as one machine, with its own indexes.
_MEAN_BY_INDEX = "mean, by device index"


class _Axis(Struct, gc=False):
    name: str = ""
    value: Any = None


class _State(Struct, gc=False):
    name: str = ""
    axis_values: list[_Axis] | dict[str, _Axis] | None = None
    is_skipped: bool = False
    skip_reason: str = ""
    summaries: Summaries = None
    benchmark: str = ""  # This is filled in from the benchmark that holds the state.


class _Benchmark(Struct):
    name: str
    states: list[_State] | dict[str, _State] | None = None


class _Device(Struct):
    name: str = ""
    id: int | None = None


class _Report(Struct):
    benchmarks: list[_Benchmark]
    devices: list[_Device] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)


class _Layout(NamedTuple):
    names: list[str]
    rows_of: dict[str, list[int]]  # By GPU model.


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "benchmarks", "(?:states|axes)"):
        return None
    report = document.decode(_Report)
    states = _states(report)
    times = Times(document, [state.summaries for state in states])
    metric = chosen_metric(options, "nvbench", times.offered() or list(METRICS))
    models = {
        str(n if one.id is None else one.id): one.name for n, one in enumerate(report.devices)
    }
    names = [f"{state.benchmark} {state.name}" for state in states]
    layout = _layout(tuple(names), tuple(models.items()))
    by_index = options.stored_metrics.get("nvbench") == _MEAN_BY_INDEX and not options.metric
    if by_index:
        metric = "mean"
        layout = _Layout(names, {", ".join(sorted({*models.values()})): [*range(len(names))]})
    values, metrics = times.values(metric)
    runs = []
    for model, rows in layout.rows_of.items():
        kept = [row for row in rows if not _is_skip(states[row])]
        blocks = _blocks(
            [layout.names[row] for row in kept],
            [states[row] for row in kept],
            [metrics[row] for row in kept],
            values.at(np.array(kept, np.intp)),
        )
        skipped = {
            layout.names[row]: states[row].skip_reason or "no reason given"
            for row in sorted({*rows} - {*kept})
        }
        run = Run(
            # A store takes the first block's metric for the run's.
            sorted(blocks, key=lambda block: block.metric != metric),
            described(device=model, nvbench=_nvbench_version(report.meta.get("version"))),
            notes=_skip_notes(skipped),
            skipped=skipped,
            label=model if len(layout.rows_of) > 1 else "",
        )
        runs.append(_as_mean_by_index(run) if by_index else run)
    return runs


def from_version_1(run: Run) -> list[Run]:
    (run,) = with_metric(run, "mean")
    if ", " in run.environment.get("device", ""):
        return [_as_mean_by_index(run)]
    stored = [name for block in run.measurements for name in block.kernels]
    old = (*stored, *run.skipped)
    new = dict(zip(old, _layout(old, ()).names, strict=True))
    blocks = [replace(b, kernels=[new[name] for name in b.kernels]) for b in run.measurements]
    skipped = {new[name]: why for name, why in run.skipped.items()}
    return [replace(run, measurements=blocks, skipped=skipped)]


def _as_mean_by_index(run: Run) -> Run:
    blocks = [
        replace(b, metric=_MEAN_BY_INDEX) if b.metric == "mean" else b for b in run.measurements
    ]
    return replace(run, measurements=blocks)


def _states(report: _Report) -> list[_State]:
    states = []
    for benchmark in report.benchmarks:
        found = benchmark.states or []
        # In 2021 a state's name was its key.
        named = found.items() if isinstance(found, dict) else ((one.name, one) for one in found)
        for name, state in named:
            state.name, state.benchmark = name, benchmark.name
            states.append(state)
    return states


@lru_cache(maxsize=1)  # The runs of a suite have the same names.
def _layout(names: tuple[str, ...], devices: tuple[tuple[str, str], ...]) -> _Layout:
    """The GPUs of each model are counted from 0, because a job gets whichever one is free."""
    models = dict(devices)
    indexes = [match[1] if (match := _DEVICE.search(name)) else "" for name in names]
    used: dict[str, list[str]] = defaultdict(list)
    for index in sorted(set(indexes) - {""}, key=int):
        used[models.get(index, "")].append(index)
    first = next(iter(used or models.values()), "")  # It also gets the states that use no GPU.
    layout = _Layout([], defaultdict(list))
    for row, (name, index) in enumerate(zip(names, indexes, strict=True)):
        model = models.get(index, "") if index else first
        if index:
            name = _DEVICE.sub(f"Device={used[model].index(index)}", name, count=1)
        layout.names.append(name)
        layout.rows_of[model].append(row)
    return layout


def _is_skip(state: _State) -> bool:
    """NVBench reports an error as a skip too."""
    return state.is_skipped and not state.skip_reason.startswith("Unexpected error")


def _blocks(
    names: list[str], states: list[_State], metrics: list[str], values: Summary
) -> list[Measurements]:
    failures = {
        row: state.skip_reason or "no time was measured"
        for row, (state, metric) in enumerate(zip(states, metrics, strict=True))
        if state.is_skipped or not metric
    }
    attributes = as_columns(list(map(_axes, states)))
    attributes["benchmark"] = [state.benchmark for state in states]
    return measured(
        names,
        values,
        "s",
        metric=metrics,
        failures=failures,
        attributes=attributes | {OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )


def _axes(state: _State) -> dict[str, Any] | None:
    if isinstance(state.axis_values, dict):
        return {name: axis.value for name, axis in state.axis_values.items()}
    return {axis.name: axis.value for axis in state.axis_values} if state.axis_values else None


def _nvbench_version(version: Any) -> object:
    nvbench = version.get("nvbench") if isinstance(version, dict) else None
    return nvbench.get("string") if isinstance(nvbench, dict) else None


def _skip_notes(reasons: dict[str, str]) -> list[Note]:
    if not reasons:
        return []
    why = listed([reason.rstrip(".") for reason in dict.fromkeys(reasons.values())])
    return [Note("skipped_states", f"NVBench skipped {counted(len(reasons), 'state')}: {why}.")]
