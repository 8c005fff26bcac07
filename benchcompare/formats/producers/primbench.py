"""primbench, the harness of current rocPRIM."""

from __future__ import annotations

from typing import Any

import numpy as np
from msgspec import Struct, field

from benchcompare.core.model import Run
from benchcompare.core.settings import ReadOptions
from benchcompare.formats.columnar import described, measured, summary
from benchcompare.formats.document import Document
from benchcompare.formats.fields import OCCURRENCE, as_columns, has_keys, occurrences


class _Specialization(Struct, gc=False):
    name: str
    items: int
    items_per_second: float | None
    meta: dict[str, Any] | None = None


class _Context(Struct):
    general: dict[str, Any] = field(default_factory=dict)


class _Report(Struct):
    specializations: list[_Specialization]
    context: _Context = field(default_factory=_Context)


def read(document: Document, options: ReadOptions) -> list[Run] | None:
    if not has_keys(document, "specializations"):
        return None
    report = document.decode(_Report)
    general, rows = report.context.general, report.specializations
    names = [row.name for row in rows]
    items = [row.items for row in rows]
    with np.errstate(all="ignore"):
        seconds = np.array(items, float) / np.array([row.items_per_second for row in rows], float)
    attributes = as_columns([row.meta for row in rows])
    blocks = measured(
        names,
        summary(seconds),
        "s",
        suite=str(general.get("algorithm") or ""),
        attributes=attributes | {"items": list(map(str, items)), OCCURRENCE: occurrences(names)},
        parameters=(OCCURRENCE,),
    )
    gpu = general["gpu"] if isinstance(general.get("gpu"), dict) else {}  # Since version 4.
    environment = described(
        device=gpu.get("name") or general.get("gpu_name"),
        hip=general.get("hip_version"),
        library_build=general.get("library_build_type"),
    )
    return [Run(blocks, environment)]
