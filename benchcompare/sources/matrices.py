"""Fill one side's run-by-kernel matrices from its measurements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Floats, Group, Ints, Measurements, Run, Side, Summary
from benchcompare.core.samples import pool, usable

MAX_CELLS = 50_000_000  # Runs x kernels on one side, which is about 1 GB of matrices.
# Runs that share few kernels leave a large matrix nearly empty, and are refused sooner.
_MAX_SPARSE_CELLS = 5_000_000
_SPARSE = 20  # Cells for each measurement.
_ZERO = 1e-90  # Marks a count of 0 until `stand_in_for_zero` has seen every side.


class Placed(NamedTuple):
    run: Run
    columns: list[Ints]  # For each block of measurements, each row's column, or -1.

    def pairs(self) -> Iterator[tuple[Measurements, Ints]]:
        return zip(self.run.measurements, self.columns, strict=True)


def build_side(
    runs: Sequence[Placed], groups: Mapping[Group, slice], size: int, over_time: bool
) -> Side:
    sources = [replace(placed.run, measurements=[]) for placed in runs]
    origins, rows = _rows(runs, sources, groups, size, over_time)
    shape = (max(1, *map(len, origins.values())), size)
    _check_size(shape, runs)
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
        sources=sources,
    )
    for placed, its_rows in zip(runs, rows, strict=True):
        for (block, columns), row in zip(placed.pairs(), its_rows, strict=True):
            _fill(side, _with_zeros_marked(block), columns, row)
    measured = np.maximum(np.isfinite(side.values).sum(axis=0), 1)
    return replace(side, calls=np.where(side.calls > 0, side.calls / measured, np.nan))


def stand_in_for_zero(sides: Sequence[Side]) -> Floats:
    """Replace each count of 0 with half of its column's least other value, and at most 1/2."""
    least = np.fmin.reduce([np.fmin.reduce(side.values) for side in sides])
    zero = np.full(len(least), np.nan)
    if len(columns := np.flatnonzero(least <= _ZERO)):
        values = np.concatenate([side.values[:, columns] for side in sides])
        zero[columns] = np.fmin.reduce(np.where(values > _ZERO, values, 1), initial=1) / 2
        for side in sides:
            for matrix in (side.values, side.baseline):
                np.copyto(matrix, zero, where=matrix <= _ZERO)
    return zero


def _rows(
    runs: Sequence[Placed],
    sources: list[Run],
    groups: Mapping[Group, slice],
    size: int,
    over_time: bool,
) -> tuple[dict[Group, list[Run]], list[list[int]]]:
    """Each group's run in each row, and the row of each block of each run.

    A run takes the first row in which its kernels are still free, so files with different
    kernels are parts of one run. In a history they must also be of one commit.
    """
    keys, starts = list(groups), [columns.start for columns in groups.values()]
    origins: dict[Group, list[Run]] = {group: [] for group in groups}
    free = np.zeros(size, np.intp)  # Each column's first empty row.
    rows = []
    for placed, source in zip(runs, sources, strict=True):
        used = [columns[columns >= 0] for columns in placed.columns]
        homes = [
            keys[np.searchsorted(starts, at[0], "right") - 1] if len(at) else None for at in used
        ]
        row_of: dict[Group | None, int] = {}
        for group, at in zip(homes, used, strict=True):
            row_of[group] = max(row_of.get(group, 0), int(free[at].max(initial=0)))
        for group in filter(None, row_of):
            earlier = origins[group]
            if over_time and earlier:
                continues = bool(source.commit) and source.commit == earlier[-1].commit
                row_of[group] = max(row_of[group], len(earlier) - continues)
            if row_of[group] == len(earlier):
                earlier.append(source)
        for group, at in zip(homes, used, strict=True):
            free[at] = row_of[group] + 1
        rows.append([row_of[group] for group in homes])
    return origins, rows


def _check_size(shape: tuple[int, int], runs: Sequence[Placed]) -> None:
    cells = shape[0] * shape[1]
    measurements = sum(len(columns) for placed in runs for columns in placed.columns)
    limit = min(MAX_CELLS, max(_MAX_SPARSE_CELLS, _SPARSE * measurements))
    if cells > limit:
        sparse = "" if limit == MAX_CELLS else " for runs that share so few kernels"
        raise InputError(
            f"{runs[0].run.source}: {shape[0]:,} runs of {shape[1]:,} kernels is over the limit of "
            f"{limit:,} measurements a side{sparse}; use fewer runs, --suite or --filter"
        )


def _with_zeros_marked(block: Measurements) -> Measurements:
    """No time and no rate can be 0, but a count of allocations or of bytes can."""
    if block.unit.name == "ns" or block.unit.higher_is_better or block.baseline:
        return block
    typical = np.where(block.values.typical == 0, _ZERO, block.values.typical)
    return replace(block, values=replace(block.values, typical=typical))


def _fill(side: Side, block: Measurements, columns: Ints, row: int) -> None:
    wanted = columns >= 0
    failed = ~usable(block.values.typical)
    if block.baseline:
        failed |= ~usable(block.baseline.typical)
    failed[list(block.failures)] = True
    failed &= wanted
    for index in np.flatnonzero(failed).tolist():
        why = block.failures.get(index) or _why(block, index)
        side.failures.setdefault(int(columns[index]), why)
    kept: Bools | slice = slice(None) if wanted.all() else wanted
    at = columns[kept]
    side.present[row, at] = True
    calls = None if block.calls is None else np.where(usable(block.calls), block.calls, 1)[kept]
    repeated = len(at) > 1 and np.bincount(at - at.min()).max() > 1
    for matrix, samples, values in (
        (side.values, side.samples, block.values),
        (side.baseline, side.baseline_samples, block.baseline or block.values),
    ):
        distinct, values = at, values.at(kept)  # type: ignore[arg-type]
        if repeated:
            distinct, values = _merged(at, values, calls)
        matrix[row, distinct] = values.typical
        matrix[row, columns[failed]] = np.nan
        for target, source in ((samples.spread, values.spread), (samples.count, values.count)):
            if target is not None and source is not None:
                target[distinct] = source
    if block.recommended is not None:
        side.paired[row, at] = True
        side.recommended[row, at[block.recommended[kept]]] = True
    if block.resolution is not None:
        np.fmax.at(side.resolution, at, block.resolution[kept])
    if calls is not None:
        np.add.at(side.calls, at, calls)


def _merged(at: Ints, values: Summary, calls: Floats | None) -> tuple[Ints, Summary]:
    """Repeats give their median. A profile's launch shapes give their mean, by calls."""
    distinct, first, groups = np.unique(at, return_index=True, return_inverse=True)
    merged = pool(groups, values.typical, len(distinct))
    assert merged.spread is not None and merged.count is not None
    alone = merged.count == 1
    if calls is not None:
        total = np.bincount(groups, calls)
        with np.errstate(all="ignore"):
            mean = np.bincount(groups, values.typical * calls) / total
            # Shapes differ by design, so only the scatter inside each is noise.
            spread = np.nan if values.spread is None else np.where(calls > 1, values.spread, 0)
            squares = np.bincount(groups, np.square(spread * values.typical) * (calls - 1))
            deviation = np.sqrt(squares / np.bincount(groups, calls - 1))
            return distinct, Summary(mean, deviation / mean, total)
    if values.spread is not None and values.count is not None:
        merged.spread[alone] = values.spread[first[alone]]
        merged.count[alone] = values.count[first[alone]]
    return distinct, merged


def _why(block: Measurements, row: int) -> str:
    what, value = "the value", block.values.typical[row : row + 1]
    if block.baseline:
        what = "the optimized time"
        if not usable(baseline := block.baseline.typical[row : row + 1])[0]:
            what, value = "the baseline time", baseline
    elif block.unit.name == "ns":
        what = "the time"
    return f"{what} is {'null or not a number' if np.isnan(value[0]) else f'{value[0]:g}'}"
