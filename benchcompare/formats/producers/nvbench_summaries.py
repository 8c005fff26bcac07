"""The times among the summaries of NVBench's states."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct

from benchcompare.core.model import Floats, Summary
from benchcompare.formats.document import Document
from benchcompare.formats.repeats import stated_median


class _Tags(NamedTuple):
    value: str
    spread: str = ""  # Relative: the quartile range of a median, or the deviation of a mean.
    samples: str = ""


_GPU, _CPU, _CPU_ONLY = "nv/cold/time/gpu", "nv/cold/time/cpu", "nv/cpu_only/time/cpu"
_COLD_COUNT = "nv/cold/sample_size"
# In order of preference, each with the current tags and then any names from 2021.
METRICS = {
    "median": [_Tags(f"{_GPU}/median", f"{_GPU}/iqr/relative", _COLD_COUNT)],
    "mean": [
        _Tags(f"{_GPU}/mean", f"{_GPU}/stdev/relative", _COLD_COUNT),
        _Tags(
            "Average GPU Time (Cold)",
            "GPU Relative Standard Deviation (Cold)",
            "Number of Samples (Cold)",
        ),
    ],
    "batch": [_Tags("nv/batch/time/gpu/mean"), _Tags("Average GPU Time (Batch)")],
    "cpu_time": [
        _Tags(f"{_CPU}/mean", f"{_CPU}/stdev/relative", _COLD_COUNT),
        _Tags(f"{_CPU_ONLY}/mean", f"{_CPU_ONLY}/stdev/relative", "nv/cpu_only/sample_size"),
        _Tags("Average CPU Time (Cold)"),
    ],
    "min": [_Tags(f"{_GPU}/min")],
}


class _Datum(Struct, gc=False):
    name: str = "value"
    value: Any = None


class _Summary(Struct, gc=False):
    tag: str = ""
    data: tuple[_Datum, ...] | None = None
    value: _Datum | None = None  # In 2021.


Summaries: TypeAlias = list[_Summary] | dict[str, _Summary] | None


class Times:
    """The summaries of all of a file's states, by tag."""

    def __init__(self, document: Document, states: list[Summaries]) -> None:
        self._document = document
        self._size = len(states)
        self._cells: dict[str, dict[int, Any]] = defaultdict(dict)
        for row, summaries in enumerate(states):
            if isinstance(summaries, dict):
                for name, summary in summaries.items():
                    self._cells[name][row] = summary.value and summary.value.value
                continue
            for summary in summaries or ():
                for datum in summary.data or ():
                    if datum.name == "value":
                        self._cells[summary.tag][row] = datum.value

    def offered(self) -> list[str]:
        return [
            metric
            for metric, spellings in METRICS.items()
            if any(tags.value in self._cells for tags in spellings)
        ]

    def values(self, wanted: str) -> tuple[Summary, list[str]]:
        """Each state's time in seconds and its metric, which is empty if it has no time.

        A state that lacks the wanted metric, as one that runs only on the CPU does, gets its own.
        """
        parts = np.full((3, self._size), np.nan)
        metrics = np.full(self._size, "", object)
        for metric in (wanted, *METRICS):
            for tags in METRICS[metric]:
                rows = np.fromiter(self._cells.get(tags.value, ()), np.intp)
                if len(rows := rows[metrics[rows] == ""]):
                    value, spread, count = (self._column(tag)[rows] for tag in tags)
                    if metric == "median":
                        spread = stated_median(np.ones(len(rows)), spread, count).spread
                    parts[:, rows] = value, spread, count
                    metrics[rows] = metric
        return Summary(*parts), metrics.tolist()

    def _column(self, tag: str) -> Floats:
        column = np.full(self._size, np.nan)
        if tag and (cells := self._cells.get(tag)):
            numbers = self._document.convert(list(cells.values()), list[float | None], tag)
            column[list(cells)] = np.array(numbers, float)
        return column
