"""Which kernels came, went or broke. These verdicts need no statistics."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Dataset, Group, Run, Side
from benchcompare.core.notes import Note
from benchcompare.core.phrases import listed

WHOLE_RUN_SHARE = 0.9  # Of its suite. A file with fewer kernels may be a rerun of some.


@dataclass(frozen=True)
class Presence:
    added: Bools
    missing: Bools
    failed: Bools
    worked_in_base: Bools
    never_worked: Bools  # It failed in base too, in every run.
    reasons: dict[int, str]
    notes: list[Note]


def presence(data: Dataset) -> Presence:
    head, base = data.head, data.base
    in_head = head.reported
    reasons = dict(head.failures)
    notes: list[Note] = []
    worked, failed, failed_in_base = np.zeros((3, len(in_head)), bool)
    if base:
        worked = np.isfinite(np.fmin.reduce(base.values))
        failed_in_base[list(base.failures)] = True
        _require_something_to_compare(data, base, worked)
        notes += _flaky_in_base(data, base, worked & failed_in_base)
    for group, columns in data.groups.items():
        notes += _find_dropouts(data, group, columns, reasons)
    for run in head.sources if base else ():
        for column in np.flatnonzero(worked).tolist() if run.skipped else ():
            if why := run.skipped.get(data.names[column]):
                reasons.setdefault(column, f"skipped: {why}")
    failed[list(reasons)] = True
    added = in_head & ~worked & ~failed & bool(base)
    for column in np.flatnonzero(added & failed_in_base).tolist():
        assert base
        reasons[column] = f"failed in base: {base.failures[column]}"
    return Presence(
        added=added,
        missing=~in_head & ~failed,
        failed=failed,
        worked_in_base=worked,
        never_worked=failed_in_base & ~worked,
        reasons=reasons,
        notes=notes,
    )


def _require_something_to_compare(data: Dataset, base: Side, worked: Bools) -> None:
    in_base, in_head = base.reported, data.head.reported
    if not (in_base & in_head).any():
        labels = data.labels
        raise InputError(
            f"{base.sources[0].source} and {data.head.sources[0].source} have no kernel in "
            f"common: base has {listed(labels[in_base].tolist(), 2) or 'none'}, and head has "
            f"{listed(labels[in_head].tolist(), 2) or 'none'}"
        )
    if not worked.any():
        column, why = next(iter(base.failures.items()))
        raise InputError(
            f"{base.sources[0].source}: no kernel in base has a usable result, so there is "
            f"nothing to compare ({data.kernels[column]}: {why})"
        )


def _flaky_in_base(data: Dataset, base: Side, flaky: Bools) -> Iterator[Note]:
    if len(columns := np.flatnonzero(flaky)):
        names, why = listed(data.labels[columns].tolist()), base.failures[int(columns[0])]
        message = f"Some runs of base failed for {names} ({why}). Its other runs are used."
        yield Note("base_run_failed", message, prominent=True, subject=names)


def _whole_runs(present: Bools) -> Bools:
    held = present.sum(axis=1)
    return (held > 0) & (held >= WHOLE_RUN_SHARE * present.any(axis=0).sum() - 1e-9)


def _find_dropouts(
    data: Dataset, group: Group, columns: slice, reasons: dict[int, str]
) -> Iterator[Note]:
    """Producers leave out a kernel that crashed, so an absence from a whole run is a failure.

    A smaller run is a rerun where base has one like it, or where `measure` asked for it.
    """
    runs = data.head.runs[group]
    if len(runs) < 2 or runs[0].round:
        return
    in_head = data.head.present[: len(runs), columns]
    whole = _whole_runs(in_head)
    expected = in_head.any(axis=0)
    reruns: set[bytes] = set()
    if data.base:
        in_base = data.base.present[:, columns]
        whole_in_base = _whole_runs(in_base)
        expected &= in_base[whole_in_base].all(axis=0) & whole_in_base.any()
        reruns = {(row & expected).tobytes() for row in in_base[~whole_in_base]}
    # A profile lists whatever its program launched, which may vary from run to run.
    expected &= np.isnan(data.head.calls[columns])
    absent = ~in_head & expected
    for offset in np.flatnonzero(absent[whole].any(axis=0)).tolist():
        lacking = absent[:, offset] & whole
        reasons.setdefault(
            columns.start + offset,
            f"absent from {int(lacking.sum())} of {int(whole.sum())} head runs "
            f"({runs[int(lacking.argmax())].source}); it may have crashed",
        )
    partial = [
        row
        for row in np.flatnonzero(~whole & absent.any(axis=1)).tolist()
        if (in_head[row] & expected).tobytes() not in reruns
    ]
    if partial:
        yield _partial_runs([runs[row] for row in partial], in_head[partial[0]])


def _partial_runs(runs: list[Run], held: Bools) -> Note:
    sources = listed(list(dict.fromkeys(run.source for run in runs)))
    message = (
        f"Some head runs hold only a part of their suite, such as {int(held.sum()):,} of "
        f"{len(held):,} kernels: {sources}. They are read as reruns; check that they did not crash."
    )
    return Note("partial_run", message, prominent=True, subject=runs[0].source)
