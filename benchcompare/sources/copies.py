"""Count a measurement once, though it was copied, recorded twice or saved in a second form."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np

from benchcompare.core.model import Floats, Run
from benchcompare.core.notes import Note
from benchcompare.core.samples import usable

# Separate runs do not agree in this many values of four digits or more, unless every one is round.
_TELLING_VALUES = 3
_SUMMARY_FORMAT = "profiler-stats"


def without_copies(runs: list[Run], notes: list[Note]) -> list[Run]:
    by_content: dict[tuple[str, str, str], Run] = {}
    by_numbers: dict[tuple[int, float], Run] = {}
    copies: dict[str, str] = {}
    kept = []
    for run in _without_summaries(runs, notes):
        first = by_content.setdefault((run.digest, run.label, run.device), run)
        if first is run and len(runs) > 1 and not run.round:
            values = _values(run)
            twin = by_numbers.setdefault((len(values), round(np.log(values).sum(), 8)), run)
            first = twin if twin is not run and _same_measurement(twin, run, values) else run
        if first is run:
            kept.append(run)
        else:
            copies[run.source] = first.source
    notes += (
        Note("duplicate_file", f"{copy} is a copy of {original}, and counts once.", subject=copy)
        for copy, original in copies.items()
    )
    return kept


def _values(run: Run) -> Floats:
    values = np.concatenate([np.empty(0), *(block.values.typical for block in run.measurements)])
    return values[usable(values)]


def _same_measurement(one: Run, other: Run, values: Floats) -> bool:
    """Their numbers add up to the same. Is that more than a coincidence?"""
    suites = [{block.suite for block in run.measurements} for run in (one, other)]
    if one.digest == other.digest or (suites[0] != suites[1] and {""} not in suites):
        return False
    stated = zip((one.device, one.commit), (other.device, other.commit), strict=True)
    if any(first and second and first != second for first, second in stated):
        return False
    if _rows(one) != _rows(other):
        return False
    leading = values / 10 ** (np.floor(np.log10(values)) - 2)
    telling = (np.abs(leading - leading.round()) > 1e-6).sum() >= _TELLING_VALUES
    return bool(telling) or _form(one) != _form(other)


def _rows(run: Run) -> Counter[tuple[str, str, bool]]:
    return Counter(
        (name, f"{value:.9g}", row in block.failures)
        for block in run.measurements
        for row, (name, value) in enumerate(zip(block.kernels, block.values.typical, strict=True))
    )


def _form(run: Run) -> tuple[str, str]:
    return run.format, Path(run.source.removesuffix(".gz")).suffix


def _without_summaries(runs: list[Run], notes: list[Note]) -> list[Run]:
    """A profiler writes its statistics beside the trace that they sum up."""
    if not any(run.format == _SUMMARY_FORMAT for run in runs):
        return runs

    def key(run: Run) -> tuple[Path, frozenset[str]]:
        names = frozenset(name for block in run.measurements for name in block.kernels)
        return Path(run.source).parent, names

    traces = Counter(
        key(run)
        for run in runs
        if run.format != _SUMMARY_FORMAT and any(b.calls is not None for b in run.measurements)
    )
    kept = []
    for run in runs:
        if run.format == _SUMMARY_FORMAT and traces[key(run)]:
            traces[key(run)] -= 1
            message = f"{run.source} sums up the trace beside it, so the two are one run."
            notes.append(Note("duplicate_file", message, subject=run.source))
        else:
            kept.append(run)
    return kept
