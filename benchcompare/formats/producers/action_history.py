"""The history that github-action-benchmark keeps: `data.js`, or the same JSON in a file."""

from __future__ import annotations

import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
from msgspec import Struct

from benchcompare.core.model import Measurements, Run
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import Better
from benchcompare.formats.columnar import chosen_metric, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, has_keys, occurrences

_ASSIGNMENT = re.compile(rb"\s*window\.BENCHMARK_DATA\s*=")
_BIGGER_IS_BETTER = ("benchmarkjs", "pytest", "customBiggerIsBetter")
_EPOCH = datetime.fromtimestamp(0, UTC)


class _Bench(Struct, gc=False):
    name: str
    value: float | None = None
    unit: str = ""


class _Commit(Struct):
    id: str = ""


class _Entry(Struct):
    commit: _Commit
    date: float  # When it was measured, in ms since 1970.
    tool: str
    benches: list[_Bench]


class _History(Struct):
    entries: dict[str, list[_Entry]]


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if assignment := _ASSIGNMENT.match(document.start):
        content = document.data[assignment.end() :].rstrip().removesuffix(b";")
        document = Document(document.name, content)
    elif not has_keys(document, "entries", "benches"):
        return None
    suites = document.decode(_History).entries
    entries = [(suite, entry) for suite, its_entries in suites.items() for entry in its_entries]
    runs = []
    uses: Counter[str] = Counter()
    for suite, entry in sorted(entries, key=lambda pair: pair[1].date):
        label = f"{suite if len(suites) > 1 else ''} {entry.commit.id[:7]}".strip()
        uses[label] += 1
        run = Run(
            _measurements(suite, entry, options),
            label=label if uses[label] == 1 else f"{label} #{uses[label]}",
            commit=entry.commit.id,
            time=_time(document, entry),
        )
        runs.append(run)
    return runs


def _time(document: Document, entry: _Entry) -> str:
    try:
        return (_EPOCH + timedelta(milliseconds=entry.date)).isoformat(timespec="milliseconds")
    except (ValueError, OverflowError):
        raise document.error(f"{entry.date} is not a date", f"commit {entry.commit.id}") from None


def _measurements(suite: str, entry: _Entry, options: ReadOptions) -> list[Measurements]:
    benches = entry.benches
    if entry.tool == "go":
        benches = _go_benches(benches)
    elif entry.tool == "googlecpp":
        benches = _google_benches(benches)
    names = [bench.name for bench in benches]
    values = np.array([bench.value for bench in benches], float)
    units = [bench.unit for bench in benches]
    if entry.tool == "pytest" and set(units) == {"iter/sec"}:
        # As a time, the series goes on in pytest-benchmark's own files.
        metric = chosen_metric(options, "action-history", ("mean",))
        with np.errstate(all="ignore"):
            return measured(names, summary(1 / values), "s", suite=suite, metric=metric)
    better: Better = "higher" if entry.tool in _BIGGER_IS_BETTER else "lower"
    # Only Go and Google Benchmark list a benchmark again for each repetition.
    repeats = entry.tool in ("go", "googlecpp")
    return measured(
        names,
        summary(values),
        units,
        suite=suite,
        better=better,
        attributes={} if repeats else {OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )


def _go_benches(benches: list[_Bench]) -> list[_Bench]:
    """A line with several values is kept whole, with the rest of the line as its unit, and
    then once more for each value. The first value would count twice."""
    trimmed = [_Bench(b.name, b.value, "".join(b.unit.split()[:1])) for b in benches]
    repeats = {f"{bench.name} - {bench.unit}" for bench in trimmed}
    return [bench for bench in trimmed if bench.name not in repeats]


def _google_benches(benches: list[_Bench]) -> list[_Bench]:
    """Of the statistics over repetitions, only the median is kept, as the benchmark's time."""
    repeated = {b.name.removesuffix("_stddev") for b in benches if b.name.endswith("_stddev")}
    kept = []
    for bench in benches:
        stem, _, statistic = bench.name.rpartition("_")
        if stem in repeated and statistic == "median":
            kept.append(_Bench(stem, bench.value, bench.unit))
        elif stem in repeated and statistic in ("mean", "stddev", "cv"):
            continue
        elif statistic not in ("BigO", "RMS"):
            kept.append(bench)
    return kept
