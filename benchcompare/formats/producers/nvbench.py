"""NVBench JSON, current and from 2021. Only cold GPU times are read."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, described, reading, to_measurements

# The current tag, then the 2021 name.
_MEAN = ("nv/cold/time/gpu/mean", "Average GPU Time (Cold)")
_SPREAD = ("nv/cold/time/gpu/stdev/relative", "GPU Relative Standard Deviation (Cold)")
_COUNT = ("nv/cold/sample_size", "Number of Samples (Cold)")


class _Datum(Struct):
    name: str = "value"
    value: Any = None


class _Summary(Struct):
    tag: str = ""
    data: list[_Datum] | None = None
    value: _Datum | None = None


class _State(Struct):
    name: str = ""
    is_skipped: bool = False
    skip_reason: str = ""
    summaries: list[_Summary] | dict[str, _Summary] | None = None


class _Benchmark(Struct):
    name: str
    states: list[_State] | dict[str, _State]


class _Report(Struct):
    benchmarks: list[_Benchmark]
    devices: list[dict[str, Any]] = field(default_factory=list)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if "benchmarks" not in document.keys or b'"states"' not in document.data:
        return None
    report = document.decode(_Report)
    rows, skipped = [], {}
    for benchmark in report.benchmarks:
        states = benchmark.states
        for key, state in (
            states.items() if isinstance(states, dict) else ((s.name, s) for s in states)
        ):
            name = f"{benchmark.name} {key}"
            if state.is_skipped and not state.skip_reason.startswith("Unexpected error"):
                skipped[name] = state.skip_reason or "no reason given"
                continue
            values = _values(state)
            mean, spread, count = (
                document.convert(values.get(new, values.get(old)), float | None, name)  # type: ignore[arg-type]
                for new, old in (_MEAN, _SPREAD, _COUNT)
            )
            failure = state.skip_reason or ("no cold GPU time" if mean is None else None)
            deviation = spread * mean if spread is not None and mean else None
            rows.append(Measurement(name, reading(mean, deviation, count), "s", failure=failure))
    devices = sorted({str(device.get("name")) for device in report.devices})
    return [Run(to_measurements(rows), described(device=", ".join(devices)), skipped=skipped)]


def _values(state: _State) -> dict[str, Any]:
    if isinstance(state.summaries, dict):
        return {name: one.value.value for name, one in state.summaries.items() if one.value}
    return {
        summary.tag: datum.value
        for summary in state.summaries or ()
        for datum in summary.data or ()
        if datum.name == "value"
    }
