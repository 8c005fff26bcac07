"""Decide a dataset's columns, and what each of them is measured in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count, repeat
from typing import Any

import numpy as np

from benchcompare.core.errors import InputError, MetricError
from benchcompare.core.model import Floats, Group, Ints, Objects
from benchcompare.core.settings import Settings
from benchcompare.core.units import NS, Unit
from benchcompare.sources.parameters import Listing


class Index:
    """`kernels` has the unique name of each row of each of `listings`, under the same keys."""

    def __init__(
        self,
        listings: Mapping[Group, Mapping[object, Listing]],
        kernels: Mapping[Group, Mapping[object, list[str]]],
        expected: Sequence[str],
        settings: Settings,
    ) -> None:
        self._listings, self._kernels = listings, kernels
        known = {group: self._names_in(group) for group in listings}
        if absent := [name for name in expected if not any(name in k for k in known.values())]:
            spelled = {name for names in known.values() for name in names.values()}
            group = Group(next(iter(listings)).machine, "")
            known.setdefault(group, {}).update((n, n) for n in absent if n not in spelled)

        self.groups: dict[Group, slice] = {}
        self._column: dict[Group, dict[str, int]] = {}
        labels: list[str] = []
        names: list[str] = []
        for group in sorted(known):
            if kept := _chosen(group, known[group], settings):
                self._column[group] = dict(zip(kept, count(len(labels))))
                self.groups[group] = slice(len(labels), len(labels) + len(kept))
                labels += kept
                names += map(known[group].__getitem__, kept)
        if not labels:
            cause = f"--filter {settings.filter.pattern}" if settings.filter else "the input"
            raise InputError(f"{cause} matches no kernel, so there is nothing to compare")
        self.kernels, self.names = np.array(labels, object), np.array(names, object)
        sizes = list(map(len, self._column.values()))
        self.machines = np.repeat(np.array([g.machine for g in self.groups], object), sizes)
        self.suites = np.repeat(np.array([g.suite for g in self.groups], object), sizes)

        self._quantities: list[tuple[Unit, str]] = [(NS, "")]  # Each is a unit and a metric.
        self._quantity_of = np.zeros(len(labels), np.intp)
        self._claimed = np.zeros(len(labels), bool)
        self._found: dict[tuple[Group, object], Ints] = {}

    @property
    def units(self) -> list[Unit]:
        return [unit for unit, _ in self._quantities]

    def per_column(self, by_unit: list[Any], kind: type) -> Objects:
        return np.array(by_unit, kind)[self._quantity_of]

    def columns(self, group: Group, key: object, source: str) -> Ints:
        """The column of each row of a listing, or -1 where it is left out."""
        if (group, key) not in self._found:
            kernels, lookup = self._kernels[group][key], self._column.get(group, {})
            at = np.fromiter(map(lookup.get, kernels, repeat(-1)), np.intp, len(kernels))
            block = self._listings[group][key].block
            self._claim(at[at >= 0], block.unit, block.metric, source)
            self._found[group, key] = at
        return self._found[group, key]

    def factors(self, unit: Unit, columns: Ints) -> Floats | None:
        """What turns `unit` into each column's own, where one file has MB and another GB."""
        if not unit.family:
            return None
        return unit.size / np.array([own.size for own in self.units])[self._quantity_of[columns]]

    def _names_in(self, group: Group) -> dict[str, str]:
        """Each unique name, with the producer's own. History adds no kernels."""
        names: dict[str, str] = {}
        previous = None
        for key, listing in self._listings[group].items():
            kernels = self._kernels[group][key]
            if listing.side != "history" and kernels is not previous:
                names.update(zip(kernels, listing.block.kernels, strict=True))
                previous = kernels
        return names

    def _claim(self, columns: Ints, unit: Unit, metric: str, source: str) -> None:
        if (unit, metric) not in self._quantities:
            self._quantities.append((unit, metric))
        comparable = np.array(
            [
                _kind(other) == _kind(unit) and (its == metric or not its or not metric)
                for other, its in self._quantities
            ]
        )
        for column in columns[self._claimed[columns] & ~comparable[self._quantity_of[columns]]]:
            other, its = self._quantities[self._quantity_of[column]]
            kind, here, there = InputError, f"in {unit.name}", f"in {other.name}"
            if _kind(other) == _kind(unit):
                kind, here, there = MetricError, f"the {metric}", f"the {its}"
            raise kind(
                f"{source}: {self.kernels[column]} is {here} here and {there} elsewhere; "
                "they cannot be compared"
            )
        new = columns[~self._claimed[columns]]
        self._quantity_of[new] = self._quantities.index((unit, metric))
        self._claimed[new] = True


def _chosen(group: Group, names: Mapping[str, str], settings: Settings) -> list[str]:
    if settings.suites and group.suite not in settings.suites:
        return []
    if not settings.filter:
        return sorted(names)
    search = settings.filter.search
    return sorted(kernel for kernel, name in names.items() if search(kernel) or search(name))


def _kind(unit: Unit) -> tuple[str, bool]:
    return unit.family or unit.name, unit.higher_is_better
