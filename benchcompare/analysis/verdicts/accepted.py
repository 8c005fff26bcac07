"""Which regressions the configuration lets through."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchcompare.analysis.verdicts.change import Change
from benchcompare.core.model import Bools, Dataset
from benchcompare.core.notes import Note
from benchcompare.core.settings import Acceptance
from benchcompare.sources.machines import same_machine


class Accepted(NamedTuple):
    kernels: Bools
    reasons: dict[int, str]
    notes: list[Note]


def accepted_regressions(data: Dataset, change: Change, entries: Sequence[Acceptance]) -> Accepted:
    columns: dict[str, list[int]] = defaultdict(list)
    for column, kernel in enumerate(data.kernels if entries and data.base else ()):
        columns[kernel].append(column)
    reasons, notes = {}, []
    for entry in entries:
        for column in columns[entry.kernel]:
            if not change.matched[column] or entry.suite not in (None, data.suites[column]):
                continue
            if entry.machine and not same_machine(data.machines[column], entry.machine):
                continue
            if not (problem := _problem(entry, data, change, column)):
                reasons[column] = entry.reason
                continue
            label = data.labels[column]
            message = f"The accepted regression of {label} no longer applies: {problem}."
            notes.append(Note("acceptance_expired", message, subject=label))
    kernels = np.zeros(len(data.kernels), bool)
    kernels[list(reasons)] = True
    return Accepted(kernels, reasons, notes)


def _problem(entry: Acceptance, data: Dataset, change: Change, column: int) -> str | None:
    """Why the entry does not cover this kernel. Each end may be off by the threshold."""
    sign = -1 if data.higher_is_better[column] else 1
    old, new = (sign * math.log(value or data.zero[column]) for value in (entry.base, entry.head))
    contrast, slack = change.decision.contrast, change.decision.samples.threshold[column]
    base, head = contrast.before[column], contrast.after[column]
    if base > (old + new) / 2:
        return "base has the change now, so the entry can go"
    if not abs(base - old) <= 2 * slack:  # Twice, since the two are measured on different days.
        return "base has moved since it was accepted"
    if head > new + slack:
        return "head is slower than was accepted"
    if change.verdict[column] not in ("regressed", "inconclusive"):
        return "head is not slower, so the entry can go"
    return None
