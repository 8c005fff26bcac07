"""Each kernel's own threshold and exemptions, from the rules that match its name."""

from __future__ import annotations

import fnmatch
import re
from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Bools, Dataset, Floats
from benchcompare.core.notes import Note
from benchcompare.core.settings import Settings


@dataclass(frozen=True)
class Limits:
    threshold: Floats  # a fraction
    floor_ns: Floats
    muted: Bools
    may_be_missing: Bools
    matches: list[tuple[str, Bools]]  # each pattern that allows kernels to be missing
    notes: list[Note]

    def in_log(self, *times: Floats) -> Floats:
        """The threshold as a log cost, raised where the floor is the larger at these times."""
        floor = np.nan_to_num(self.floor_ns / np.fmin.reduce(times))
        return np.log1p(np.maximum(self.threshold, floor))


def limits_for(data: Dataset, settings: Settings) -> Limits:
    size = len(data.kernels)
    threshold, floor = np.full(size, settings.threshold), np.full(size, settings.floor_ns)
    muted, may_be_missing = np.zeros((2, size), bool)
    matches, notes = [], []
    for rule in settings.kernel_rules:
        chosen = _matching(data, rule.match)
        for column, value in (
            (threshold, rule.threshold),
            (floor, rule.floor_ns),
            (muted, rule.mute),
            (may_be_missing, rule.allow_missing),
        ):
            if value is not None:
                column[chosen] = value
        if rule.allow_missing:
            matches.append((rule.match, chosen))
        elif not chosen.any() and not (settings.filter or settings.suites):
            notes.append(Note("unused_rule", f"The rule for {rule.match} matches no kernel."))
    floor[data.units != "ns"] = 0
    return Limits(threshold, floor, muted, may_be_missing, matches, notes)


def _matching(data: Dataset, pattern: str) -> Bools:
    """An exact name if there is one, else a shell pattern, for `kernel` or `suite/kernel`."""
    if (exact := (data.kernels == pattern) | (data.labels == pattern)).any():
        return exact
    match = re.compile(fnmatch.translate(pattern)).match
    found = list(map(match, data.kernels))
    if "/" in pattern:
        named = zip(found, data.suites, data.kernels, strict=True)
        found = [hit or match(f"{suite}/{kernel}") for hit, suite, kernel in named]
    return np.fromiter(map(bool, found), bool, len(found))
