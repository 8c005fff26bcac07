"""Each kernel's own threshold and exemptions, from the rules that match its name."""

from __future__ import annotations

import fnmatch
import math
import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchcompare.core.model import Bools, Dataset, Floats, Ints
from benchcompare.core.notes import Note
from benchcompare.core.settings import Settings
from benchcompare.sources.machines import same_machine


@dataclass(frozen=True)
class Limits:
    threshold: Floats  # a fraction
    floor_ns: Floats
    muted: Bools
    may_be_missing: Bools
    matches: list[tuple[str, Ints]]  # each pattern that allows kernels to be missing
    implausible: float  # the log of the largest speedup that is believed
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
    names = _Names(data if settings.kernel_rules else None)
    for rule in settings.kernel_rules:
        chosen = names.matching(rule.match)
        if rule.machine is not None:
            chosen = chosen[
                np.array([same_machine(m, rule.machine) for m in data.machines[chosen]], bool)
            ]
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
        elif not len(chosen) and not (settings.filter or settings.suites or rule.machine):
            notes.append(Note("unused_rule", f"The rule for {rule.match} matches no kernel."))
    floor[data.units != "ns"] = 0
    return Limits(
        threshold, floor, muted, may_be_missing, matches, math.log(settings.implausible), notes
    )


class _Names:
    """Finds the kernels that a pattern names, without trying it on every one."""

    def __init__(self, data: Dataset | None) -> None:
        self._plain: dict[str, list[int]] = defaultdict(list)
        self._in_suite: dict[str, list[int]] = defaultdict(list)
        rows = zip(data.suites, data.kernels, data.names, strict=True) if data else ()
        for column, (suite, kernel, name) in enumerate(rows):
            for spelling in {kernel, name}:
                self._plain[spelling].append(column)
                self._in_suite[f"{suite}/{spelling}"].append(column)
        self._sorted = sorted(self._plain), sorted(self._in_suite)

    def matching(self, pattern: str) -> Ints:
        """An exact name if there is one, else a shell pattern, for `kernel` or `suite/kernel`."""
        if exact := self._plain.get(pattern, []) + self._in_suite.get(pattern, []):
            return np.array(exact)
        start = re.split(r"[*?[]", pattern)[0]
        found: list[int] = []
        for columns, names in zip((self._plain, self._in_suite), self._sorted, strict=True):
            if columns is self._plain or "/" in pattern:
                first, last = bisect_left(names, start), bisect_left(names, start + "\U0010ffff")
                for name in names[first:last]:
                    found += columns[name] if fnmatch.fnmatchcase(name, pattern) else ()
        return np.array(found, np.intp)
