"""github-action-benchmark's custom JSON, which does not say which way is better."""

from __future__ import annotations

import re
from typing import Any

from msgspec import Struct

from benchcompare.core.errors import SettingsError
from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit, undirected
from benchcompare.formats.columnar import measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, has_keys, occurrences

# An entry has no object inside it, unlike the files of other producers with these keys.
_FLAT_START = re.compile(rb'\s*\[?\s*\{("(\\.|[^"\\])*+"|[^"{}])*+\}')


class _Entry(Struct, gc=False):
    name: str
    unit: str
    value: float | None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "name", "unit", "value") or has_keys(document, "kernel"):
        return None
    if not _FLAT_START.match(document.start):
        return None
    content: Any = document.decode(list[_Entry] | _Entry)  # type: ignore[arg-type]
    entries = content if isinstance(content, list) else [content]
    names = [entry.name for entry in entries]
    units = [entry.unit for entry in entries]
    for unit in () if options.better else sorted(set(units)):
        if not _settles_direction(unit):
            raise document.error(f"a github-action-benchmark file: {undirected(unit)}")
    blocks = measured(
        names,
        summary([entry.value for entry in entries]),
        units,
        better=options.better,
        attributes={OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )
    return [Run(blocks)]


def _settles_direction(unit: str) -> bool:
    try:
        return parse_unit(unit)[0].family != "bytes"  # It may be memory used, or memory free.
    except SettingsError:
        return False
