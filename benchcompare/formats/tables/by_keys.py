"""Runs from a table in which key columns name a problem, and each value column is a backend."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.alternatives import against_baseline
from benchcompare.formats.columnar import in_runs, measured
from benchcompare.formats.document import Document
from benchcompare.formats.headers import letters
from benchcompare.formats.numbers import last_digit
from benchcompare.formats.table import Table
from benchcompare.formats.tables.further import RUN_FIELDS, further_columns
from benchcompare.formats.tables.measures import unit_of, values_of
from benchcompare.formats.text_columns import names_of, spelled


def keyed_runs(
    document: Document,
    table: Table,
    options: ReadOptions,
    key_titles: Sequence[str],
    backends: Mapping[str, str],
    also_used: Sequence[str] = (),
) -> list[Run]:
    """`backends` gives the name of each value column."""
    table.load(*table.header)
    keys = {key: table.fields(key) for key in key_titles}
    names = names_of(keys, key_titles)
    if not all(names):
        raise table.error(names.index(""), "the key columns are blank")
    # A baseline that is not among the values is no kernel itself.
    apart = options.baseline or ""
    if not table.has(apart) or letters(apart) in map(letters, backends):
        apart = ""
    used = [*keys, *backends, *also_used, options.unit or "", apart]
    further = further_columns(table, used, keys, () if options.keys else None)
    document.notes += further.notes
    problems = spelled({name: further.attributes[name] for name in further.parameters}, names)
    blocks = []
    for title, backend in backends.items():
        if not (unit := unit_of(table, title, options)):
            raise SettingsError(f"{title} has no unit; give --unit, such as ms, GB/s or TFLOPS")
        attributes = {**keys, **further.attributes}
        if several := len(options.values) != 1:
            column = [backend] * len(names)
            attributes |= {"column": column, "backend": column, "input": problems}
        blocks += measured(
            [f"{backend} {name}" for name in names] if several else names,
            values_of(table, title),
            unit,
            better=options.better,
            failures=further.failures,
            baseline=values_of(table, apart) if apart else None,
            resolution=last_digit(table.cells(title)),
            attributes=attributes,
            parameters=further.parameters,
        )
    runs = in_runs(blocks, [name for name in RUN_FIELDS if name not in keys])
    return against_baseline(runs, options.baseline) if options.baseline and not apart else runs
