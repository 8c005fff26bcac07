"""primbench, the harness of current rocPRIM."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.document import Document
from benchcompare.formats.rows import Measurement, described, reading, to_measurements


class _Specialization(Struct):
    name: str
    items: float
    items_per_second: float | None


class _Context(Struct):
    general: dict[str, Any] = field(default_factory=dict)


class _Report(Struct):
    specializations: list[_Specialization]
    context: _Context = field(default_factory=_Context)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if "specializations" not in document.fields:
        return None
    report = document.decode(_Report)
    general = report.context.general
    rows = (
        Measurement(
            one.name,
            reading(one.items / one.items_per_second if one.items_per_second else None),
            "s",
            str(general.get("algorithm") or ""),
        )
        for one in report.specializations
    )
    return [Run(to_measurements(rows), described(device=general.get("gpu_name")))]
