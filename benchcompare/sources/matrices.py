"""Fill one side's run-by-kernel matrices from its blocks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Floats, Ints, Measurements, Run, Side, Summary
from benchcompare.core.samples import pool, usable

MAX_CELLS = 50_000_000  # runs x kernels on one side; about 1 GB of matrices


class Placed(NamedTuple):
    run: Run
    columns: list[Ints]  # for each block, each row's column, or -1

    def pairs(self) -> Iterator[tuple[Measurements, Ints]]:
        return zip(self.run.measurements, self.columns, strict=True)


def build_side(runs: Sequence[Placed], suite_columns: Mapping[str, slice], size: int) -> Side:
    """Each suite's runs fill rows from the top, so files of different suites share a row."""
    suites = list(suite_columns)
    suite_of = np.repeat(np.arange(len(suites)), [s.stop - s.start for s in suite_columns.values()])
    origins: dict[str, list[Run]] = {suite: [] for suite in suites}
    next_row = np.zeros(len(suites), np.intp)
    rows_by_run = []
    for placed in runs:
        touched = np.zeros(len(suites), bool)
        for columns in placed.columns:
            touched[suite_of[columns[columns >= 0]]] = True
        rows_by_run.append(next_row.copy())
        next_row += touched
        origin = replace(placed.run, measurements=[])
        for suite in np.flatnonzero(touched):
            origins[suites[suite]].append(origin)
    shape = (max(1, int(next_row.max())), size)
    if shape[0] * size > MAX_CELLS:
        raise InputError(
            f"{runs[0].run.source}: {shape[0]:,} runs of {size:,} kernels is over the limit of "
            f"{MAX_CELLS:,} measurements a side; use fewer runs, --suite or --filter"
        )
    side = Side(
        values=np.full(shape, np.nan),
        baseline=np.full(shape, np.nan),
        paired=np.zeros(shape, bool),
        recommended=np.zeros(shape, bool),
        present=np.zeros(shape, bool),
        failures={},
        samples=Summary(*np.full((3, size), np.nan)),
        baseline_samples=Summary(*np.full((3, size), np.nan)),
        resolution=np.zeros(size),
        calls=np.zeros(size),
        runs=origins,
    )
    for placed, suite_rows in zip(runs, rows_by_run, strict=True):
        row_offset = suite_rows[suite_of] * size
        for block, columns in placed.pairs():
            _fill(side, block, columns, row_offset)
    measured = np.maximum(np.isfinite(side.values).sum(axis=0), 1)
    return replace(side, calls=np.where(side.calls > 0, side.calls / measured, np.nan))


def _fill(side: Side, block: Measurements, columns: Ints, row_offset: Ints) -> None:
    wanted = columns >= 0
    failed = ~usable(block.values.typical)
    if block.baseline:
        failed |= ~usable(block.baseline.typical)
    failed[list(block.failures)] = True
    failed &= wanted
    for row in np.flatnonzero(failed).tolist():
        side.failures.setdefault(int(columns[row]), block.failures.get(row) or _why(block, row))
    rows: Bools | slice = slice(None) if wanted.all() else wanted
    at = columns[rows]
    cells = row_offset[at] + at
    side.present.reshape(-1)[cells] = True
    repeated = len(at) > 1 and np.bincount(at - at.min()).max() > 1
    for matrix, samples, values in (
        (side.values, side.samples, block.values),
        (side.baseline, side.baseline_samples, block.baseline or block.values),
    ):
        if repeated:
            distinct, groups = np.unique(at, return_inverse=True)
            values = pool(groups, values.typical[rows], len(distinct))
            _store(matrix, samples, row_offset[distinct] + distinct, distinct, values, slice(None))
        else:
            _store(matrix, samples, cells, at, values, rows)
        matrix.reshape(-1)[cells[failed[rows]]] = np.nan
    if block.recommended is not None:
        side.paired.reshape(-1)[cells] = True
        side.recommended.reshape(-1)[cells[block.recommended[rows]]] = True
    if block.resolution is not None:
        np.fmax.at(side.resolution, at, block.resolution[rows])
    if block.calls is not None:
        np.add.at(side.calls, at, np.where(usable(block.calls), block.calls, 0)[rows])


def _store(
    matrix: Floats, samples: Summary, cells: Ints, at: Ints, values: Summary, rows: Bools | slice
) -> None:
    matrix.reshape(-1)[cells] = values.typical[rows]
    for target, source in ((samples.spread, values.spread), (samples.count, values.count)):
        if target is not None and source is not None:
            target[at] = source[rows]


def _why(block: Measurements, row: int) -> str:
    what, value = "the value", block.values.typical[row : row + 1]
    if block.baseline:
        what = "the optimized time"
        if not usable(baseline := block.baseline.typical[row : row + 1])[0]:
            what, value = "the baseline time", baseline
    elif block.unit.name == "ns":
        what = "the time"
    return f"{what} is {'null or not a number' if np.isnan(value[0]) else f'{value[0]:g}'}"
