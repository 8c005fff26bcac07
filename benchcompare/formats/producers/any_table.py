"""Any table whose key columns, value columns and unit the user names."""

from __future__ import annotations

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Run
from benchcompare.core.phrases import natural_order
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.numbers import last_digit, plain_size
from benchcompare.formats.rows import Measurement, Reading, described, to_measurements
from benchcompare.formats.table import Table, column_key


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not options.keys and not options.values:
        return None
    if not (options.keys and options.values and options.unit):
        raise SettingsError("to read a table by its columns, give --key, --value and --unit")
    columns = (*options.keys, *options.values)
    if not (table := document.table(*columns)):
        absent = [column for column in columns if not document.table(column)] or columns
        raise document.error(f"no table with a column {', '.join(absent)}")
    rows = measurements(table, options)
    by_run: dict[str, list[Measurement]] = {}
    split = table.has("run") and "run" not in map(column_key, options.keys)
    labels = table.text("run") * len(options.values) if split else [""] * len(rows)
    for label, row in zip(labels, rows, strict=True):
        by_run.setdefault(label, []).append(row)
    return [
        Run(to_measurements(by_run[run]), label=run) for run in sorted(by_run, key=natural_order)
    ]


def measurements(table: Table, options: ReadOptions) -> list[Measurement]:
    """A row for each cell of each value column. `options.unit` may name a column of units."""
    unit = options.unit or ""
    table.load(*options.keys, *options.values, unit, "run")
    keys = list(zip(*(map(plain_size, table.text(key)) for key in options.keys), strict=True))
    names = [" ".join(filter(None, map(_labelled, options.keys, cells))) for cells in keys]
    if not all(names):
        raise table.error(names.index(""), "the key columns are blank")
    has_units = table.has(unit) and column_key(unit) not in map(column_key, options.values)
    units = table.names(unit) if has_units else [unit] * len(names)
    baselines: list[Reading | None] = [None] * len(names)
    if options.baseline:
        baselines = list(map(Reading, table.numbers(options.baseline).tolist()))
    rows = []
    for column in options.values:
        prefix = f"{column} " if len(options.values) > 1 else ""
        audited = column_key(column) != column_key(options.baseline or "")
        step = last_digit(table.cells(column))
        rows += [
            Measurement(
                prefix + name,
                Reading(value),
                row_unit,
                baseline=baseline if audited else None,
                resolution=step,
                attributes=dict(zip(options.keys, cells, strict=True))
                | described(column=prefix[:-1]),
                better=options.better,
            )
            for name, value, row_unit, baseline, cells in zip(
                names, table.numbers(column).tolist(), units, baselines, keys, strict=True
            )
        ]
    return rows


def _labelled(key: str, cell: str) -> str:
    return f"{key}={cell}" if cell.isdigit() else cell
