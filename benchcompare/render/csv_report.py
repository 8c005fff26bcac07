"""The CSV report: a row for each kernel."""

from __future__ import annotations

import csv
import io
from operator import attrgetter

from benchcompare.render.escaping import printable
from benchcompare.reports.comparison import Result, Row

_TEXT = ("suite", "kernel", "unit", "reason", "fails")
_NOT_SCALAR = (
    "attributes",
    "remarks",
    "differences",
    "predicted_speedup",
    "base_values",
    "head_values",
    "baseline_values",
)
_FIGURES = [name for name in Row.__struct_fields__ if name not in _TEXT + _NOT_SCALAR]


def render(result: Result) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*_TEXT[:3], *_FIGURES, *_TEXT[3:]])
    figures = attrgetter(*_FIGURES)
    writer.writerows(
        (
            _inert(row.suite),
            _inert(row.kernel),
            _inert(row.unit),
            *figures(row),
            _inert(row.reason or ""),
            " ".join(row.fails),
        )
        for row in result.kernels
    )
    return stream.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "::")) else text
