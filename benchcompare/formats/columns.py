"""Runs from a table with a kernel a row: the perfxpert columns, or a plain `kernel,ns`."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from itertools import chain, count

import numpy as np

from benchcompare.core.model import Bools, Ints, Measurements, Run, Summary
from benchcompare.core.phrases import natural_order
from benchcompare.core.samples import pool
from benchcompare.core.units import parse_unit
from benchcompare.formats.numbers import parse_number
from benchcompare.formats.table import Table, column_key

FLAG = "perfxpert_recommended"
_TIME_COLUMN = re.compile(
    r"(?P<role>baseline|optimized|time|duration|latency|)_?[(\[]?(?P<unit>ns|us|µs|ms|s)[)\]]?"
)


def table_runs(table: Table, suite: str = "") -> list[Run] | None:
    """The table's runs, or None if it lacks a kernel column or a time column."""
    times = _time_columns(table)
    only = times.get("baseline") or times.get("time") or times.get("optimized")
    if not table.has("kernel") or only is None:
        return None
    table.load("kernel", "suite", "run", "commit", "error", FLAG, *(c for c, _ in times.values()))
    block = Measurements(suite, table.names("kernel"), _values(table, *only))
    if table.has("error") and any(errors := table.cells("error")):
        # perfxpert also reports here that its analysis failed, which leaves the time valid.
        unusable = np.flatnonzero(~(block.values.typical > 0)).tolist()
        block = replace(block, failures={i: str(errors[i]) for i in unusable if errors[i]})
    if "baseline" in times and "optimized" in times:
        optimized = _values(table, *times["optimized"])
        recommended = _recommended(table, block.values, optimized)
        if recommended.any() or not np.isnan(optimized.typical).all():
            block = replace(block, values=optimized, baseline=block.values, recommended=recommended)
    return split_runs(table, block)


def split_runs(table: Table, block: Measurements) -> list[Run]:
    """`block`, which has a row for each of the table's, divided by its suite and run columns."""
    if not table.has("suite") and not table.has("run"):
        return [Run([block])]
    suites, suite_of = _codes(table, "suite", block.suite, len(block.kernels))
    labels, run_of = _codes(table, "run", "", len(block.kernels))
    group_of = run_of * len(suites) + suite_of
    order = np.argsort(group_of, kind="stable")
    commits = table.text("commit") if table.has("commit") else None
    runs: dict[str, Run] = {}
    for rows in np.split(order, np.flatnonzero(np.diff(group_of[order])) + 1) if len(order) else ():
        label = labels[run_of[rows[0]]]
        run = runs.setdefault(
            label, Run([], label=label, commit=commits[rows[0]] if commits else "")
        )
        run.measurements.append(replace(block.at(rows), suite=suites[suite_of[rows[0]]]))
    return [runs[label] for label in sorted(runs, key=natural_order)]


def _time_columns(table: Table) -> dict[str, tuple[str, float]]:
    """Role -> (column, ns per unit)."""
    found: dict[str, tuple[str, float]] = {}
    for title in table.header:
        if match := _TIME_COLUMN.fullmatch(column_key(title)):
            role = match["role"] if match["role"] in ("baseline", "optimized") else "time"
            found.setdefault(role, (title, parse_unit(match["unit"])[1]))
    return found


def _values(table: Table, column: str, scale: float) -> Summary:
    cells = table.cells(column)
    kinds = set(map(type, cells))
    with np.errstate(over="ignore"):
        if kinds.isdisjoint((list, tuple, np.ndarray, bool)):
            return Summary(table.numbers(column) * scale)
        lists = [cell if isinstance(cell, list | tuple | np.ndarray) else [cell] for cell in cells]
        rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        samples = list(chain.from_iterable(lists))
        if not set(map(type, samples)) <= {int, float}:
            for index, sample in enumerate(samples):
                try:
                    samples[index] = parse_number(sample)
                except ValueError:
                    cause = f"{column} holds {sample!r:.60}, not a number"
                    raise table.error(int(rows[index]), cause) from None
        return pool(rows, np.array(samples, float) * scale, len(lists))


def _recommended(table: Table, baseline: Summary, optimized: Summary) -> Bools:
    if table.has(FLAG) and any(cell is not None for cell in table.cells(FLAG)):
        return table.flags(FLAG)
    # Without a recommendation, the producer copies the baseline into the optimized column.
    return ~np.isnan(optimized.typical) & (optimized.typical != baseline.typical)


def _codes(table: Table, column: str, default: str, size: int) -> tuple[list[str], Ints]:
    if not table.has(column):
        return [default], np.zeros(size, np.intp)
    code: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code.__getitem__, table.text(column)), np.intp, size)
    return [name or default for name in code], codes
