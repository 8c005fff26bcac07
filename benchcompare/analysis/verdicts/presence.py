"""Which kernels came, went or broke. These verdicts need no statistics."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Bools, Dataset, Side
from benchcompare.core.notes import Note
from benchcompare.core.phrases import counted, listed

WHOLE_RUN_SHARE = 0.9  # of its suite; a file with fewer kernels is a rerun of some


@dataclass(frozen=True)
class Presence:
    added: Bools
    missing: Bools
    failed: Bools
    worked_in_base: Bools
    reasons: dict[int, str]
    notes: list[Note]


def presence(data: Dataset) -> Presence:
    head, base = data.head, data.base
    in_head = head.reported
    reasons, notes = dict(head.failures), []
    added: Bools = np.zeros(len(in_head), bool)
    worked: Bools = np.zeros(len(in_head), bool)
    if base:
        _require_common_kernels(data, base)
        worked = np.isfinite(np.fmin.reduce(base.values))
        for suite, columns in data.suite_columns.items():
            notes += _find_dropouts(suite, columns, base, head, reasons)
            for run in head.runs[suite]:
                for column in range(columns.start, columns.stop) if run.skipped else ():
                    if why := run.skipped.get(data.kernels[column]):
                        reasons.setdefault(column, f"skipped: {why}")
    failed: Bools = np.zeros(len(in_head), bool)
    failed[list(reasons)] = True
    if base:
        added = in_head & ~worked & ~failed
        for column in np.flatnonzero(added).tolist():
            if column in base.failures:
                reasons[column] = f"failed in base: {base.failures[column]}"
    if not (worked if base else in_head & ~failed).any():
        side = "base" if base else "head"
        column, why = next(iter((base or head).failures.items()), (0, "no result"))
        raise InputError(
            f"{_source(base or head)}: no kernel in {side} has a usable result, so there is "
            f"nothing to compare ({data.kernels[column]}: {why})"
        )
    return Presence(added, ~in_head & ~failed, failed, worked, reasons, notes)


def _require_common_kernels(data: Dataset, base: Side) -> None:
    in_base, in_head = base.reported, data.head.reported
    if not (in_base & in_head).any():
        labels = data.labels
        raise InputError(
            f"{_source(base)} and {_source(data.head)} have no kernel in common: base has "
            f"{listed(labels[in_base].tolist(), 2) or 'none'}, and head has "
            f"{listed(labels[in_head].tolist(), 2) or 'none'}"
        )


def _source(side: Side) -> str:
    return next((run.source for runs in side.runs.values() for run in runs), "the input")


def _whole_runs(present: Bools) -> Bools:
    held = present.sum(axis=1)
    return (held > 0) & (held >= WHOLE_RUN_SHARE * present.any(axis=0).sum() - 1e-9)


def _find_dropouts(
    suite: str, columns: slice, base: Side, head: Side, reasons: dict[int, str]
) -> list[Note]:
    """The producer leaves out a kernel that crashed, so an absence from one run is a failure."""
    in_base, in_head = base.present[:, columns], head.present[:, columns]
    if len(head.runs[suite]) < 2 or not (base_runs := _whole_runs(in_base)).any():
        return []
    expected = in_base[base_runs].all(axis=0) & in_head.any(axis=0)
    whole = _whole_runs(in_head)
    absent = ~in_head & whole[:, None] & expected
    for offset in np.flatnonzero(absent.any(axis=0)).tolist():
        source = head.runs[suite][int(absent[:, offset].argmax())].source
        reasons.setdefault(
            columns.start + offset,
            f"absent from {int(absent[:, offset].sum())} of {int(whole.sum())} head runs "
            f"({source}); it may have crashed",
        )
    # In a small suite, one crash is enough to make a whole run look like a rerun.
    lacking = (~in_head & expected).sum(axis=1)
    doubtful = np.flatnonzero(~whole & (lacking == 1) & (in_head.sum(axis=1) > 2)).tolist()
    return [
        Note(
            "partial_run",
            f"{head.runs[suite][row].source} lacks {counted(1, 'kernel')} of its suite. It is "
            "read as a rerun of the others; check that the kernel did not crash.",
        )
        for row in doubtful[:3]
    ]
