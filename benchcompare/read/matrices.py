"""Fill one side's run-by-kernel matrices from its sheets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchcompare.errors import InputError
from benchcompare.model import Bools, Floats, Ints, Run, Sheet, Side, Values
from benchcompare.read.samples import pool, usable

MAX_CELLS = 50_000_000  # runs x kernels on one side; about 1 GB of matrices


class Placed(NamedTuple):
    run: Run
    columns: list[Ints]  # for each sheet, each row's column, or -1

    def pairs(self) -> Iterator[tuple[Sheet, Ints]]:
        return zip(self.run.sheets, self.columns, strict=True)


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
        origin = replace(placed.run, sheets=[])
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
        samples=Values(*np.full((3, size), np.nan)),
        baseline_samples=Values(*np.full((3, size), np.nan)),
        resolution=np.zeros(size),
        calls=np.zeros(size),
        runs=origins,
    )
    for placed, suite_rows in zip(runs, rows_by_run, strict=True):
        row_offset = suite_rows[suite_of] * size
        for sheet, columns in placed.pairs():
            _fill(side, sheet, columns, row_offset)
    measured = np.maximum(np.isfinite(side.values).sum(axis=0), 1)
    return replace(side, calls=np.where(side.calls > 0, side.calls / measured, np.nan))


def _fill(side: Side, sheet: Sheet, columns: Ints, row_offset: Ints) -> None:
    wanted = columns >= 0
    failed = ~usable(sheet.values.typical)
    if sheet.baseline:
        failed |= ~usable(sheet.baseline.typical)
    failed[list(sheet.failures)] = True
    failed &= wanted
    for row in np.flatnonzero(failed).tolist():
        side.failures.setdefault(int(columns[row]), sheet.failures.get(row) or _why(sheet, row))
    rows: Bools | slice = slice(None) if wanted.all() else wanted
    at = columns[rows]
    cells = row_offset[at] + at
    side.present.reshape(-1)[cells] = True
    repeated = len(at) > 1 and np.bincount(at - at.min()).max() > 1
    for matrix, samples, values in (
        (side.values, side.samples, sheet.values),
        (side.baseline, side.baseline_samples, sheet.baseline or sheet.values),
    ):
        if repeated:
            distinct, groups = np.unique(at, return_inverse=True)
            values = pool(groups, values.typical[rows], len(distinct))
            _store(matrix, samples, row_offset[distinct] + distinct, distinct, values, slice(None))
        else:
            _store(matrix, samples, cells, at, values, rows)
        matrix.reshape(-1)[cells[failed[rows]]] = np.nan
    if sheet.recommended is not None:
        side.paired.reshape(-1)[cells] = True
        side.recommended.reshape(-1)[cells[sheet.recommended[rows]]] = True
    if sheet.resolution is not None:
        np.fmax.at(side.resolution, at, sheet.resolution[rows])
    if sheet.calls is not None:
        np.add.at(side.calls, at, np.where(usable(sheet.calls), sheet.calls, 0)[rows])


def _store(
    matrix: Floats, samples: Values, cells: Ints, at: Ints, values: Values, rows: Bools | slice
) -> None:
    matrix.reshape(-1)[cells] = values.typical[rows]
    for target, source in ((samples.spread, values.spread), (samples.count, values.count)):
        if target is not None and source is not None:
            target[at] = source[rows]


def _why(sheet: Sheet, row: int) -> str:
    what, value = "the value", sheet.values.typical[row : row + 1]
    if sheet.baseline:
        what = "the optimized time"
        if not usable(baseline := sheet.baseline.typical[row : row + 1])[0]:
            what, value = "the baseline time", baseline
    elif sheet.unit.name == "ns":
        what = "the time"
    return f"{what} is {'null or not a number' if np.isnan(value[0]) else f'{value[0]:g}'}"
