"""Any table whose key columns and value columns the user names."""

from __future__ import annotations

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document

OPTIONS = ("keys", "values", "unit", "baseline")


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not options.values:
        return None
    from benchcompare.formats.tables.by_keys import keyed_runs

    if not options.keys:
        raise SettingsError("to read a table by its columns, give --key, --value and --unit")
    columns = (*options.keys, *options.values)
    if not (table := document.table(*columns)):
        absent = [column for column in columns if not document.table(column)] or columns
        raise document.error(f"no table with a column {', '.join(absent)}")
    backends = {title: title for title in options.values}
    return keyed_runs(document, table, options, options.keys, backends)
