"""Failures that a result file does not show: kernels that dropped out, and failed tests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from benchcompare.core.model import Case, Measurements, Run, Summary

Variant = frozenset[tuple[str, str]]  # The parameters of a row.
Kernel = tuple[str, str, str]  # The device, the suite and the name.


def with_failed_tests(runs: list[Run], failures: Mapping[str, str]) -> list[Run]:
    """`failures` has a reason for each name. A test may have failed before it was timed."""
    if not failures:
        return runs

    def marked(block: Measurements) -> Measurements:
        rows = enumerate(block.kernels)
        failed = {row: failures[name] for row, name in rows if name in failures}
        return replace(block, failures=block.failures | failed)

    timed = {name for run in runs for block in run.measurements for name in block.kernels}
    untimed = [name for name in failures if name not in timed]
    extra = [Measurements("", untimed, Summary(np.full(len(untimed), np.nan)))] if untimed else []
    blocks = [[*runs[0].measurements, *extra], *(run.measurements for run in runs[1:])]
    return [
        replace(run, measurements=list(map(marked, its)))
        for run, its in zip(runs, blocks, strict=True)
    ]


def with_dropouts(
    runs: list[Run], first: Sequence[Run], asked: Sequence[Case], why: str
) -> list[Run]:
    """A row of `first` that was asked for and is not in `runs` has crashed."""
    wanted: dict[str, list[Case]] = defaultdict(list)
    doubtful = _doubtful_names(runs, first)
    for case in asked:
        if case.name in doubtful:
            wanted[case.name].append(case)
    known, returned = _variants(first, wanted), _variants(runs, wanted)
    runs = list(runs)
    for run in first:
        for block in run.measurements:
            rows = [
                row
                for row, kernel, variant in _rows(run, block, wanted)
                if variant not in returned[kernel]
                and returned[kernel] <= known[kernel]  # Otherwise it was only tuned differently.
                and any(_selects(case, block.suite, variant) for case in wanted[kernel[2]])
            ]
            if rows:
                _add(runs, run, _failed(block.at(np.array(rows)), why))
    return runs


def _doubtful_names(runs: Sequence[Run], first: Sequence[Run]) -> set[str]:
    """A quick test, which spares most rows of a large suite the slow one."""
    returned: dict[tuple[str, str], set[str]] = defaultdict(set)
    for run in runs:
        for block in run.measurements:
            returned[run.device, block.suite].update(() if block.placeholders else block.kernels)
    doubtful: set[str] = set()
    for run in first:
        for block in run.measurements:
            safe = set() if block.parameters else returned[run.device, block.suite]
            doubtful |= set(block.kernels) - safe
    return doubtful


def _variants(runs: Sequence[Run], names: Mapping[str, object]) -> dict[Kernel, set[Variant]]:
    found: dict[Kernel, set[Variant]] = defaultdict(set)
    for run in runs:
        for block in run.measurements:
            for _, kernel, variant in _rows(run, block, names):
                found[kernel].add(variant)
    return found


def _rows(
    run: Run, block: Measurements, names: Mapping[str, object]
) -> Iterator[tuple[int, Kernel, Variant]]:
    """A profile's launch shapes may vary from run to run, so only its names count."""
    fields = block.parameters if block.calls is None else ()
    for row, name in enumerate(() if block.placeholders else block.kernels):
        if name in names:
            values = ((field, block.attributes[field][row]) for field in fields)
            yield row, (run.device, block.suite, name), frozenset(v for v in values if v[1])


def _selects(case: Case, suite: str, variant: Variant) -> bool:
    """A comparison may have given a suite to a file that has none, or taken its level away."""
    same_suite = not suite or case.suite in (suite, suite.partition(":")[0])
    return same_suite and all(case.attributes.get(name, value) == value for name, value in variant)


def _failed(block: Measurements, why: str) -> Measurements:
    nothing = Summary(np.full(len(block.kernels), np.nan))
    failures = dict.fromkeys(range(len(block.kernels)), why)
    return replace(block, values=nothing, baseline=block.baseline and nothing, failures=failures)


def _add(runs: list[Run], origin: Run, block: Measurements) -> None:
    """To the run of the same machine, or to a new one if that machine gave nothing."""
    for index, run in enumerate(runs):
        if run.device == origin.device:
            runs[index] = replace(run, measurements=[*run.measurements, block])
            return
    runs.append(replace(origin, measurements=[block], notes=[], skipped={}))
