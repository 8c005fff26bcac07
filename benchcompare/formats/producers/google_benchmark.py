"""Google Benchmark JSON. The default is `real_time`, because `cpu_time` misses work on the GPU."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Floats, Run, Summary
from benchcompare.core.phrases import listed
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit
from benchcompare.formats.columnar import chosen_metric, described, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, as_columns, has_keys, occurrences, with_metric
from benchcompare.formats.repeats import summarised

# Each metric's field, and its statistic over the repetitions.
_METRICS = {
    "real_time": ("real_time", "median"),
    "cpu_time": ("cpu_time", "median"),
    "median": ("real_time", "median"),
    "mean": ("real_time", "mean"),
    "min": ("real_time", "min"),
}
_COMPLEXITY = ("_BigO", "_RMS")  # These rows fit a curve to other rows, and have no time.


class _Row(Struct, gc=False):
    name: str
    run_name: str = ""
    run_type: str = "iteration"
    aggregate_name: str = ""
    family_index: int = -1  # Written since version 1.5.4.
    per_family_instance_index: int = -1
    repetition_index: int = -1
    repetitions: float | None = None
    real_time: float | None = None
    cpu_time: float | None = None
    time_unit: str = "ns"
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""


class _Report(Struct):
    benchmarks: list[_Row]
    context: dict[str, Any] = field(default_factory=dict)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "benchmarks", "(?:real_time|run_name|error_occurred)"):
        return None
    report = document.decode(_Report)
    metric = chosen_metric(options, "google-benchmark", list(_METRICS))
    rows = [
        row
        for row in report.benchmarks
        if row.real_time is not None or not row.name.endswith(_COMPLEXITY)
    ]
    names, owners = _benchmarks(rows)
    values, lacking = _values(rows, owners, len(names), *_METRICS[metric])
    if lacking:
        what = listed([names[owner] for owner in lacking])
        raise document.error(f"{what}: only aggregates are saved, and none gives the {metric}")
    blocks = measured(
        names,
        values,
        "ns",
        metric=metric,
        failures=dict(_failures(rows, owners)),
        attributes=_arguments(tuple(names)) | {OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )
    context = report.context
    environment = described(
        device=context.get("hdp_name"),  # rocPRIM adds this.
        host=context.get("host_name"),
        cpus=context.get("num_cpus"),
        library_build=context.get("library_build_type"),
        library_version=context.get("library_version"),
    )
    return [Run(blocks, environment, time=str(context.get("date") or ""))]


def from_version_1(run: Run) -> list[Run]:
    return with_metric(run, "real_time")


def _benchmarks(rows: list[_Row]) -> tuple[list[str], list[int]]:
    """Each benchmark's name, and each row's benchmark. Two benchmarks may share a name."""
    names = [row.run_name or row.name for row in rows]
    if len(set(names)) == len(names):
        return names, list(range(len(rows)))
    seen: Counter[tuple[str, int, str]] = Counter()
    keys = []
    for name, row in zip(names, rows, strict=True):
        instance = max(row.per_family_instance_index, 0)
        if row.family_index < 0 and (row.repetition_index >= 0 or row.aggregate_name):
            # In older files, the repetitions are counted from 0 again.
            instance = seen[part := (name, row.repetition_index, row.aggregate_name)]
            seen[part] += 1
        keys.append((row.family_index, instance, name))
    # The indexes give the order of registration, even where the rows are shuffled.
    owner_of = dict(zip(sorted(set(keys)), count()))
    return [name for _, _, name in owner_of], list(map(owner_of.__getitem__, keys))


def _values(
    rows: list[_Row], owners: list[int], size: int, clock: str, statistic: str
) -> tuple[Summary, list[int]]:
    """From the repetitions, or else from the aggregates; and the benchmarks that have neither."""
    times = _nanoseconds(rows, clock)
    raw = np.array([row.run_type != "aggregate" for row in rows], bool)
    groups = np.array(owners, np.intp)
    values = summarised(groups[raw], times[raw], size, statistic)
    only_aggregates = np.bincount(groups[raw], minlength=size) == 0
    aggregates: dict[int, dict[str, int]] = defaultdict(dict)
    for index in np.flatnonzero(only_aggregates[groups]).tolist():
        aggregates[owners[index]][rows[index].aggregate_name] = index
    if not aggregates:
        return values, []
    wanted = ("median", "mean") if statistic == "median" else (statistic,)
    stated = np.full((3, size), np.nan)
    lacking = []
    for owner, row_of in aggregates.items():
        if (index := next((row_of[name] for name in wanted if name in row_of), -1)) < 0:
            lacking.append(owner)
            continue
        deviation = times[row_of["stddev"]] if "stddev" in row_of else np.nan
        stated[:, owner] = times[index], deviation, rows[index].repetitions or np.nan
    parts = {
        name: np.where(only_aggregates, column, getattr(values, name)).astype(float)
        for name, column in vars(summary(*stated)).items()
    }
    return replace(values, **parts), lacking


def _nanoseconds(rows: list[_Row], clock: str) -> Floats:
    units = [row.time_unit for row in rows]
    scales = {unit: parse_unit(unit)[1] for unit in set(units)}
    times = np.array(list(map(attrgetter(clock), rows)), float)
    with np.errstate(over="ignore"):
        return times * np.fromiter(map(scales.__getitem__, units), float)


def _failures(rows: list[_Row], owners: list[int]) -> Iterator[tuple[int, str]]:
    for row, owner in zip(rows, owners, strict=True):
        if row.error_occurred:
            yield owner, row.error_message or "an error occurred"
        elif row.skipped:
            yield owner, f"skipped: {row.skip_message or 'no reason given'}"


@lru_cache(maxsize=1)  # The runs of a suite have the same names.
def _arguments(names: tuple[str, ...]) -> dict[str, list[str]]:
    """`BM_gemm/64/128` has `arg1` and `arg2`. Named arguments are found in any kernel's name."""
    records = []
    for name in names:
        family, *parts = name.split("/")
        numbers = [part for part in parts if part.removeprefix("-").isdecimal()]
        record = {f"arg{position}": number for position, number in enumerate(numbers, 1)}
        records.append({"benchmark": family, **record} if parts else None)
    return as_columns(records)
