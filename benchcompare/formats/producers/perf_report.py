"""`triton.testing.perf_report` tables: sizes, then a column for each provider."""

from __future__ import annotations

import re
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
    """The providers all have the same unit, and at least one other column holds sizes."""
    titles = list(filter(None, table.header))
    names = {title: stem for title in titles if (stem := split_unit(title)[0]) != title}
    if len({title.removeprefix(stem) for title, stem in names.items()}) != 1:
        return None
    others = [title for title in titles if title not in names]
    keys = options.keys or [title for title in others if role_of(table, title) is Role.PARAMETER]
    if not options.keys and not any(all(map(str.isdecimal, table.fields(key))) for key in keys):
        return None
    providers = {title: name for title, name in names.items() if not _BOUND.fullmatch(name)}
    return keyed_runs(document, table, options, keys, providers or names, also_used=list(names))
