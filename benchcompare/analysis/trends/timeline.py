"""Every kernel's series of runs, with its level at each of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np

from benchcompare.analysis.trends.runs import name_of
from benchcompare.analysis.verdicts.limits import Limits
from benchcompare.core.model import Bools, Dataset, Floats, Group, Ints
from benchcompare.core.samples import median
from benchcompare.reports.trends import RunName, Span
from benchcompare.stats.excursions import Excursion, find_excursions
from benchcompare.stats.latest import Latest, latest_shifts
from benchcompare.stats.steps import Step, segment


class Subject(TypedDict):
    """The fields with which every finding begins."""

    suite: str
    kernel: str
    machine: str | None


@dataclass(frozen=True)
class Timeline:
    """Matrices have a row a run. Costs and levels are logarithms, and larger is worse."""

    data: Dataset
    limits: Limits
    threshold: Floats
    costs: Floats
    aside: Bools  # Spoiled by an excursion of the whole suite.
    excursions: dict[Group, list[Excursion]]
    levels: Floats
    cuts: dict[int, list[int]]
    steps: dict[int, list[Step]]
    latest: dict[int, Latest]  # The kernels whose last few runs have left their level.

    @classmethod
    def of(cls, data: Dataset, limits: Limits) -> Timeline:
        costs = data.cost(data.head.values)
        threshold = limits.in_log(median(data.head.values))
        aside, excursions = np.zeros(costs.shape, bool), {}
        for group, columns in data.groups.items():
            cells = np.s_[: len(data.head.runs[group]), columns]
            excursions[group], aside[cells] = find_excursions(costs[cells], threshold[columns])
        found = segment(costs, threshold, aside)
        return cls(
            data=data,
            limits=limits,
            threshold=threshold,
            costs=costs,
            aside=aside,
            excursions=excursions,
            levels=found.levels,
            cuts=found.cuts,
            steps=found.steps,
            latest=latest_shifts(costs, found.levels, threshold),
        )

    @cached_property
    def run_names(self) -> dict[Group, list[RunName]]:
        return {
            group: [name_of(run, index) for index, run in enumerate(runs)]
            for group, runs in self.data.head.runs.items()
        }

    @cached_property
    def lengths(self) -> Ints:
        """By kernel, how many runs its suite has."""
        lengths = np.zeros(len(self.data.kernels), np.intp)
        for group, columns in self.data.groups.items():
            lengths[columns] = len(self.run_names[group])
        return lengths

    def subject(self, column: int) -> Subject:
        data = self.data
        return Subject(
            suite=data.suites[column],
            kernel=data.kernels[column],
            machine=data.machines[column] or None,
        )

    def run(self, column: int, index: int) -> RunName:
        return self.run_names[self.data.group_of(column)][index]

    def span(self, column: int, after: int, by: int) -> Span:
        return Span(after=self.run(column, after), by=self.run(column, by))

    def kept_runs(self, column: int) -> Ints:
        """The runs that count toward a kernel's level."""
        return np.flatnonzero(np.isfinite(self.costs[:, column]) & ~self.aside[:, column])

    def levels_to_date(self, column: int) -> Floats:
        """A kernel's levels, ending at that of its latest runs where they have left it."""
        levels = self.levels[: self.lengths[column], column].copy()
        if latest := self.latest.get(column):
            levels[latest.run :] = latest.level
        return levels

    def ratio(self, column: int, cost: float) -> float:
        """A change in cost, as a ratio of values."""
        return float(np.exp(-cost if self.data.higher_is_better[column] else cost))

    def value(self, column: int, cost: float) -> float:
        value = self.ratio(column, cost)
        return 0.0 if value < 1.5 * self.data.zero[column] else float(f"{value:.12g}")
