"""Every kernel's series of runs, cut into stretches of one level."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from benchcompare.core.model import Bools, Dataset, Floats, Run
from benchcompare.core.samples import median
from benchcompare.reports.trends import ChangePoint, Creep, Flaky, Series
from benchcompare.stats.levels import MAD_TO_SD, NOISE_FLOOR, middle
from benchcompare.stats.steps import MIN_RUNS, Step, segment

_CHARTED = {"steps": 24, "creep": 8, "flaky": 4}
_LONGEST_END = 20  # runs


@dataclass(frozen=True)
class Timeline:
    data: Dataset
    costs: Floats
    levels: Floats
    steps: dict[int, list[Step]]
    threshold: Floats
    muted: Bools

    @classmethod
    def of(cls, data: Dataset, threshold: Floats, muted: Bools) -> Timeline:
        costs = data.cost(data.head.values)
        return cls(data, costs, *segment(costs, threshold), threshold, muted)

    @property
    def noise(self) -> Floats:
        return np.fmax(MAD_TO_SD * median(np.abs(self.costs - self.levels)), NOISE_FLOOR)

    def run(self, column: int, index: int) -> Run:
        return self.data.head.runs[self.data.group_of(column)][index]

    def run_name(self, column: int, index: int) -> str:
        run = self.run(column, index)
        if run.commit:
            return run.commit[:10] if len(run.commit) >= 40 else run.commit
        if run.source.endswith(".parquet"):
            return run.label or run.time[:16]
        return run.label or PurePath(run.source).name

    def ratio(self, column: int, cost: float) -> float:
        return float(np.exp(-cost if self.data.higher_is_better[column] else cost))

    def geomeans(self) -> list[Series]:
        """A kernel's gaps are filled with its level, so that they move nothing."""
        filled = np.where(np.isfinite(self.costs), self.costs, self.levels) - self.levels[0]
        found = []
        for group, columns in self.data.groups.items():
            part = filled[: len(self.data.head.runs[group]), columns]
            if (measured := np.isfinite(part[0])).any():
                means = part[:, measured].mean(axis=1)
                values = np.exp(means - middle(means[:MIN_RUNS])).tolist()
                found.append(Series(group.suite, "", "", values, [], []))
        return found

    def series_of(
        self, points: Sequence[ChangePoint], creep: Sequence[Creep], flaky: Sequence[Flaky]
    ) -> list[Series]:
        worst_first = sorted(
            points, key=lambda p: (p.verdict != "regressed", not p.stands, -abs(np.log(p.ratio)))
        )
        chosen: dict[tuple[str, str], None] = {}
        for kind, items in (("steps", worst_first), ("creep", creep), ("flaky", flaky)):
            names = dict.fromkeys((item.suite, item.kernel) for item in items)
            chosen |= dict.fromkeys(list(names)[: _CHARTED[kind]])
        return [self._series(suite, kernel) for suite, kernel in chosen]

    def _series(self, suite: str, kernel: str) -> Series:
        column = int(np.argmax((self.data.suites == suite) & (self.data.kernels == kernel)))
        runs = int(np.flatnonzero(np.isfinite(self.costs[:, column]))[-1]) + 1
        values = self.data.head.values[:runs, column].tolist()
        return Series(
            suite,
            kernel,
            self.data.units[column],
            [None if np.isnan(value) else value for value in values],
            [self.ratio(column, level) for level in self.levels[:runs, column].tolist()],
            [step.run for step in self.steps.get(column, ())],
        )


def ends(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The median of each column's first runs and of its last, and how many runs each took."""
    present = np.isfinite(values)
    seen, total = present.cumsum(axis=0), present.sum(axis=0)
    window = np.clip(total // 8, MIN_RUNS, _LONGEST_END)
    first, last = (
        np.where(total >= 2 * MIN_RUNS, median(np.where(chosen, values, np.nan)), np.nan)
        for chosen in (seen <= window, seen > total - window)
    )
    return first, last, window.astype(float)
