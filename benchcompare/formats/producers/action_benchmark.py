"""github-action-benchmark's custom JSON, which does not say which way is better."""

from __future__ import annotations

from msgspec import Struct

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.core.units import parse_unit, undirected
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, reading, to_measurements


class _Entry(Struct, gc=False):
    name: str
    unit: str
    value: float | None


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not document.records or not {"name", "unit", "value"} <= document.records[0].keys():
        return None
    entries = document.convert(document.records, list[_Entry])
    for unit in sorted({entry.unit for entry in entries}) if not options.better else ():
        try:
            unsettled = parse_unit(unit)[0].family == "bytes"  # memory used, or memory free?
        except ValueError:
            unsettled = True
        if unsettled:
            raise document.error(f"a github-action-benchmark file: {undirected(unit)}")
    rows = (Measurement(e.name, reading(e.value), e.unit, better=options.better) for e in entries)
    return [Run(to_measurements(rows))]
