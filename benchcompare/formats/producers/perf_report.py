"""`triton.testing.perf_report` tables: sizes, then a column for each provider."""

from __future__ import annotations

import re
from dataclasses import replace
from shlex import quote

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.headers import split_unit
from benchcompare.formats.table import Table
from benchcompare.formats.tables.by_keys import keyed_runs
from benchcompare.formats.tables.roles import Role, role_of

OPTIONS = ("keys", "unit", "baseline")
_NUMBERS = re.compile(r"\d+\.\d+(,(\d+\.\d+|nan|))+")
_WITH_UNIT = re.compile(r"[^,;\t|\"]+ \([^()]+\)")
_BOUND = re.compile(r".*-(min|max)")  # The quantiles around a provider's own column.


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    """Newer versions put the unit in each provider's title. Older ones do not state it."""
    if document.is_json:
        return None
    text = document.start[:4096].decode(errors="replace")
    for title in _WITH_UNIT.findall(text.replace("\n", ",").replace("\r", ","))[:20]:
        if split_unit(title.strip())[1] and (table := document.table(title)):
            return _with_units(document, table, options)
    header, first, *_ = *text.splitlines(), "", ""
    key, *providers = header.split(",")
    if _NUMBERS.fullmatch(first) and providers and not _NUMBERS.fullmatch(header):
        raise document.error(
            "a table of numbers with no unit, as triton.testing.perf_report writes. Say what it "
            f"holds: --key {quote(key)} --value {quote(','.join(providers))} "
            "--unit UNIT (ms, GB/s, TFLOPS, ...)"
        )
    return None


def _with_units(document: Document, table: Table, options: ReadOptions) -> list[Run] | None:
    """The providers are the last columns, and all have the same unit."""
    titles = list(filter(None, table.header))
    ending = titles[-1][len(split_unit(titles[-1])[0]) :]
    columns = [title for title in titles if ending.startswith(" (") and title.endswith(ending)]
    keys = titles[: len(titles) - len(columns)]
    if not columns or not keys or set(keys) & set(columns):
        return None
    if not options.keys and any(role_of(table, key) is not Role.PARAMETER for key in keys):
        return None
    names = {title: title.removesuffix(ending) for title in columns}
    providers = {title: name for title, name in names.items() if not _BOUND.fullmatch(name)}
    options = replace(options, keys=options.keys or tuple(keys))
    return keyed_runs(document, table, options, providers or names, also_used=columns)
