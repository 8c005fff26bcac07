"""The CSV report: a row for each kernel."""

from __future__ import annotations

import csv
import io
from operator import attrgetter

from benchcompare.render.escaping import printable
from benchcompare.reports.comparison import Result, Row

_NAMES = ("suite", "kernel", "unit")
# The scalar fields of a row, from `higher_is_better` to `cancelled`.
_FIGURES = [
    name
    for name in Row.__struct_fields__[len(_NAMES) : Row.__struct_fields__.index("machine")]
    if name != "reason"
]
_REST = ("reason", "fails", "machine", "confirmed", "accepted", "attributes", "differences")


def render(result: Result) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*_NAMES, *_FIGURES, *_REST])
    figures = attrgetter(*_FIGURES)
    writer.writerows(
        (_inert(row.suite), _inert(row.kernel), _inert(row.unit), *figures(row), *_rest(row))
        for row in result.kernels
    )
    return stream.getvalue()


def _rest(row: Row) -> tuple[object, ...]:
    attributes = row.attributes and " ".join(map("=".join, row.attributes.items()))
    differences = row.differences and ", ".join(
        f"{name} {old} to {new}" for name, (old, new) in row.differences.items()
    )
    return (
        row.reason and _inert(row.reason),
        " ".join(row.fails),
        row.machine and _inert(row.machine),
        row.confirmed,
        row.accepted and _inert(row.accepted),
        _inert(attributes) if attributes else None,
        _inert(differences) if differences else None,
    )


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "::")) else text
