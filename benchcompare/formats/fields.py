"""What the readers of harnesses' JSON share: finding its keys, and turning fields into columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from benchcompare.core.model import Run
from benchcompare.formats.document import Document

# The parameter that tells apart benchmarks to which their author gave the same name.
OCCURRENCE = "occurrence"


def has_keys(document: Document, *keys: str) -> bool:
    """Are all these JSON keys near the start? It takes no longer for a large file."""
    patterns = (rb'"%b"\s*:' % key.encode() for key in keys)
    return document.is_json and all(re.search(pattern, document.start) for pattern in patterns)


def as_columns(records: Sequence[Mapping[str, Any] | None]) -> dict[str, list[str]]:
    """A column of text for each key, empty where a record lacks it."""
    if not any(records):
        return {}
    filled = [record or {} for record in records]
    keys = dict.fromkeys(chain.from_iterable(filled))
    return {key: [str(record.get(key, "")) for record in filled] for key in keys}


def occurrences(names: Sequence[Hashable]) -> list[str]:
    """1, 2 and so on for the rows of a name that has several, and empty for the rest."""
    if len(set(names)) == len(names):
        return [""] * len(names)
    total = Counter(names)
    seen: Counter[Hashable] = Counter()
    numbers = []
    for name in names:
        seen[name] += 1
        numbers.append(str(seen[name]) if total[name] > 1 else "")
    return numbers


def with_metric(run: Run, metric: str) -> list[Run]:
    """For `from_version_1`: a stored run, with the metric that release 0.1.0 read."""
    blocks = [replace(block, metric=metric) for block in run.measurements]
    return [replace(run, measurements=blocks)]
