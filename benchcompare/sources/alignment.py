"""Put every side's runs on the same columns: one for each suite and kernel name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count, repeat

import numpy as np

from benchcompare.core.errors import InputError
from benchcompare.core.model import Dataset, Floats, Ints, Measurements, Run
from benchcompare.core.notes import Note
from benchcompare.core.settings import Settings
from benchcompare.core.units import NS, Unit
from benchcompare.sources.identities import aligned
from benchcompare.sources.matrices import Placed, build_side


@dataclass(frozen=True)
class _Listing:
    """One distinct list of names, which many runs may share."""

    suite: str
    kernels: list[str]  # after renames
    unit: Unit
    source: str
    compared: bool  # history adds no columns of its own


_ListingKey = tuple[int, str, Unit, str]


def tabulate(
    head: Sequence[Run],
    base: Sequence[Run] | None,
    settings: Settings,
    history: Sequence[Run] | None = None,
    expected: Sequence[str] = (),
) -> Dataset:
    """`expected` names kernels that get a column even if no run has them."""
    sides = dict(
        zip(("head", "base", "history"), aligned(head, base or (), history or ()), strict=True)
    )
    listings: dict[_ListingKey, _Listing] = {}
    renamed: set[str] = set()
    for side, runs in sides.items():
        for run in runs:
            for block in run.measurements:
                if (key := _key(block, side)) not in listings:
                    names = block.kernels
                    if side != "head" and settings.rename:
                        names = _rename(block, settings.rename, renamed)
                    listings[key] = _Listing(
                        block.suite, names, block.unit, run.source, side != "history"
                    )
    index = _Index(list(listings.values()), expected, settings)
    columns = {key: index.columns(listing) for key, listing in listings.items()}
    placed = {
        side: [index.place(run, [columns[_key(s, side)] for s in run.measurements]) for run in runs]
        for side, runs in sides.items()
    }
    built = {
        side: build_side(runs, index.slices, len(index.kernels))
        for side, runs in placed.items()
        if runs
    }
    described = [pair for side in ("base", "head") for p in placed[side] for pair in p.pairs()]
    return Dataset(
        suites=index.suites,
        kernels=index.kernels,
        units=np.array([unit.name for unit in index.known_units], object)[index.unit_of],
        higher_is_better=np.array([u.higher_is_better for u in index.known_units])[index.unit_of],
        suite_columns=index.slices,
        attributes={
            int(at[row]): fields
            for block, at in described
            for row, fields in block.attributes.items()
            if at[row] >= 0
        },
        fast_p_suites=frozenset(block.suite for block, _ in described if block.fast_p),
        head=built["head"],
        base=built.get("base"),
        history=built.get("history"),
        notes=[
            Note("unused_rename", f"--rename {old}={new} matches no kernel in base.")
            for old, new in settings.rename.items()
            if old not in renamed and base
        ],
    )


def _key(block: Measurements, side: str) -> _ListingKey:
    return id(block.kernels), block.suite, block.unit, side


def _rename(block: Measurements, rename: Mapping[str, str], used: set[str]) -> list[str]:
    present = set(block.kernels)
    prefix = f"{block.suite}/"
    new_names = {}
    for old, new in rename.items():
        short = old if old in present else old.removeprefix(prefix)
        if short in present:
            used.add(old)
            new_names[short] = new.removeprefix(prefix)
    names = list(map(new_names.get, block.kernels, block.kernels))
    if len(set(names)) < len(present):
        raise InputError(f"--rename would merge two kernels of base: {', '.join(new_names)}")
    return names


class _Index:
    """Decides the columns, and maps each listing's names to them (-1 if left out)."""

    def __init__(self, listings: list[_Listing], expected: Sequence[str], settings: Settings):
        names: dict[str, dict[str, None]] = defaultdict(dict)
        last: dict[str, list[str]] = {}
        for listing in listings:
            if listing.compared and last.get(listing.suite) is not listing.kernels:
                names[listing.suite].update(dict.fromkeys(listing.kernels))
                last[listing.suite] = listing.kernels
        if settings.suites and (unknown := set(settings.suites) - set(names)) and "" not in names:
            raise InputError(f"--suite {min(unknown)}: the suites are {', '.join(sorted(names))}")
        self._homes = _homes(names, listings, settings.suites)
        unnamed = [name for name in names.pop("", ()) if name not in self._homes]
        if settings.suites:
            if not set(settings.suites) & set(names):
                raise InputError(f"--suite {settings.suites[0]}: no file names that suite")
            unnamed = []
        unnamed += (n for n in expected if not any(n in known for known in names.values()))
        names[""] = dict.fromkeys(unnamed)
        self._column: dict[str, dict[str, int]] = {}
        self.slices: dict[str, slice] = {}
        kernels: list[str] = []
        for suite in sorted(names):
            kept = sorted(names[suite]) if suite in (settings.suites or names) else []
            if settings.filter:
                kept = list(compress(kept, map(settings.filter.search, kept)))
            if kept:
                self._column[suite] = dict(zip(kept, count(len(kernels))))
                self.slices[suite] = slice(len(kernels), len(kernels) + len(kept))
                kernels += kept
        if not kernels:
            cause = f"--filter {settings.filter.pattern}" if settings.filter else "the input"
            raise InputError(f"{cause} matches no kernel, so there is nothing to compare")
        self.kernels = np.array(kernels, object)
        self.suites = np.repeat(
            np.array(list(self._column), object), list(map(len, self._column.values()))
        )
        self.known_units = [NS]
        self.unit_of = np.zeros(len(kernels), np.intp)
        self._has_unit = np.zeros(len(kernels), bool)

    def columns(self, listing: _Listing) -> Ints:
        unnamed = self._column.get("", {})
        if listing.suite:
            # History may name a suite that the compared files leave out.
            lookup = self._column.get(listing.suite, {} if listing.compared else unnamed)
        else:
            lookup = unnamed | {
                name: self._column.get(suite, {}).get(name, -1)
                for name, suite in self._homes.items()
            }
        size = len(listing.kernels)
        columns = np.fromiter(map(lookup.get, listing.kernels, repeat(-1)), np.intp, size)
        self._claim_unit(columns[columns >= 0], listing)
        return columns

    def _claim_unit(self, columns: Ints, listing: _Listing) -> None:
        if listing.unit not in self.known_units:
            self.known_units.append(listing.unit)
        convertible = np.array([_kind(unit) == _kind(listing.unit) for unit in self.known_units])
        for column in columns[self._has_unit[columns] & ~convertible[self.unit_of[columns]]]:
            raise InputError(
                f"{listing.source}: {self.kernels[column]} is in {listing.unit.name} here and in "
                f"{self.known_units[self.unit_of[column]].name} elsewhere; they cannot be compared"
            )
        new = columns[~self._has_unit[columns]]
        self.unit_of[new], self._has_unit[new] = self.known_units.index(listing.unit), True

    def place(self, run: Run, columns: list[Ints]) -> Placed:
        """The run with each value in its column's unit, where one file has MB and another GB."""
        blocks = list(run.measurements)
        for index, (block, at) in enumerate(zip(run.measurements, columns, strict=True)):
            if block.unit.family:
                sizes = np.array([unit.size for unit in self.known_units])
                blocks[index] = _scaled(block, block.unit.size / sizes[self.unit_of[at]])
        return Placed(replace(run, measurements=blocks), columns)


def _kind(unit: Unit) -> tuple[str, bool]:
    return unit.family or unit.name, unit.higher_is_better


def _scaled(block: Measurements, factors: Floats) -> Measurements:
    baseline = block.baseline
    with np.errstate(over="ignore"):
        return replace(
            block,
            values=replace(block.values, typical=block.values.typical * factors),
            baseline=baseline and replace(baseline, typical=baseline.typical * factors),
            resolution=None if block.resolution is None else block.resolution * factors,
        )


def _homes(
    names: Mapping[str, Mapping[str, None]], listings: list[_Listing], chosen: Sequence[str]
) -> dict[str, str]:
    """The suite of each kernel that some file lists without one."""
    homeless = [listing for listing in listings if not listing.suite]
    homes: dict[str, str] = {}
    if not homeless or not any(names):
        return homes
    sources = {name: listing.source for listing in homeless for name in listing.kernels}
    for suite in sorted(filter(None, names), key=lambda suite: suite not in chosen):
        for name in names[suite].keys() & sources.keys():
            if homes.setdefault(name, suite) != suite and (not chosen or suite in chosen):
                raise InputError(
                    f"{sources[name]}: names no suite, and {name} is in both {homes[name]} and "
                    f"{suite}; choose one with --suite, or add a suite column"
                )
    return homes
