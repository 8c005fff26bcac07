"""A table's column of dates, which says when each run was and may be all that tells them apart."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime


def iso_dates(cells: list[str]) -> list[str]:
    """The cells in ISO 8601, or nothing unless all are dates that begin with their year."""
    if not cells or cells[0][4:5] != "-":
        return []
    try:
        spelling = {cell: datetime.fromisoformat(cell).isoformat() for cell in set(cells)}
    except ValueError:
        return []
    return list(map(spelling.__getitem__, cells))


def marks_runs(dates: list[str], names: Sequence[str]) -> bool:
    """A day is a run, and so is a moment at which each of several kernels has a row."""
    moments, kernels = set(dates), set(names)
    if all(moment.endswith("T00:00:00") for moment in moments):
        return True
    pairs = set(zip(dates, names, strict=True))
    return len(kernels) > 1 and len(pairs) == len(moments) * len(kernels)


def first_of_each(dates: list[str], runs: Sequence[Sequence[str]]) -> list[str]:
    """For each row, the first date of its run. `runs` are the columns that tell runs apart."""
    first: dict[tuple[str, ...], str] = {}
    return list(map(first.setdefault, zip(*runs, strict=True), dates))
